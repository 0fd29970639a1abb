package wording

// NoSuchPlace is a view of one account and Region, of which nothing has been heard.
type NoSuchPlace struct{}

func (NoSuchPlace) say(Style) Text {
	return fill("There is no data for that account and Region. Its sources may still be loading, or headroom may not be watching it.")
}

// SourceAwaited comes before the trouble of a source, on a board that is fine by what has been read.
type SourceAwaited struct{}

func (SourceAwaited) say(Style) Text { return fill("Some throttling may not have been seen.") }

// SoFar comes before the verdict of such a board.
type SoFar struct{}

func (SoFar) say(Style) Text { return fill("From what has been read:") }
