package draw

// Ink is a colour, named for what it means, and any attributes.
type Ink uint8

// The colours. An ink has one.
const (
	Plain Ink = iota
	Muted     // labels
	Faint     // rules and empty tracks
	Accent
	Good
	Warning
	Bad
	Projected
	Estimated
	CalmGood // for the bars of a bucket that needs no attention
	CalmAccent

	ColourBits Ink = 0x0f
)

// The attributes, any of which can be added to a colour.
const (
	Bold Ink = 0x10 << iota
	Italic
	Inverse
	Highlighted // the selected row
)
