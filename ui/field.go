package ui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// field is a line of typed text. The bubble does the editing; it is drawn here, in the theme's inks.
type field struct {
	input   textinput.Model
	privacy model.Privacy
}

// longestPaste is as much as a search looks at. It holds a stack trace, whose last line is often the one that tells.
const longestPaste = 64 << 10

func newField(maxLength int, value string) field {
	input := textinput.New()
	input.CharLimit = maxLength
	input.KeyMap.Paste.SetEnabled(false) // it runs a clipboard program; the terminal's own paste works
	input.SetVirtualCursor(false)
	input.SetValue(value)
	input.Focus()
	return field{input, model.ShowPeople}
}

func (f *field) edit(msg tea.Msg) { f.input, _ = f.input.Update(msg) }

func (f *field) value() string { return f.input.Value() }

// line shows the text and its cursor, scrolled to keep that within a width.
func (f *field) line(width int) draw.Line {
	runes := append([]rune(f.value()), ' ')
	at := f.input.Position()
	part := func(from, to int) string { return f.privacy.Text(string(runes[from:to])) }
	const mostDrawn = 4000 // on each side of the cursor, since masking a whole log would slow each frame
	before := part(max(at-mostDrawn, 0), at)
	if over := ansi.StringWidth(before) - (width - 3); over > 0 {
		before = ansi.TruncateLeft(before, over, "…")
	}
	return draw.Text(draw.Plain, before).Add(draw.Inverse, part(at, at+1)).Add(draw.Plain, part(at+1, min(at+mostDrawn, len(runes)))).Clip(width)
}
