// Package widget has the parts of a screen that keep state between keys: a list with its selection, order and
// filter, a page that scrolls, and a field of typed text.
package widget

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// Field is a line of typed text. The bubble does the editing; it is drawn here, in the theme's inks.
type Field struct {
	input   textinput.Model
	Privacy model.Privacy
}

// LongestPaste is as much as a search looks at. It holds a stack trace, whose last line is often the one that tells.
const LongestPaste = 64 << 10

// NewField returns a field that holds a value, and takes so many characters.
func NewField(maxLength int, value string) Field {
	input := textinput.New()
	input.CharLimit = maxLength
	input.KeyMap.Paste.SetEnabled(false) // it runs a clipboard program; the terminal's own paste works
	input.SetVirtualCursor(false)
	input.SetValue(value)
	input.Focus()
	return Field{input, model.ShowPeople}
}

// Edit applies a key or a paste.
func (f *Field) Edit(msg tea.Msg) { f.input, _ = f.input.Update(msg) }

// Value is the text as it was typed, unmasked.
func (f *Field) Value() string { return f.input.Value() }

// Line shows the text and its cursor, scrolled to keep that within a width.
func (f *Field) Line(width int) draw.Line {
	runes := append([]rune(f.Value()), ' ')
	at := f.input.Position()
	part := func(from, to int) string { return f.Privacy.Text(string(runes[from:to])) }
	const mostDrawn = 4000 // on each side of the cursor, since masking a whole log would slow each frame
	before := part(max(at-mostDrawn, 0), at)
	if over := ansi.StringWidth(before) - (width - 3); over > 0 {
		before = ansi.TruncateLeft(before, over, "…")
	}
	return draw.Text(draw.Plain, before).Add(draw.Inverse, part(at, at+1)).Add(draw.Plain, part(at+1, min(at+mostDrawn, len(runes)))).Clip(width)
}

// Clear empties the field.
func (f *Field) Clear() { f.input.Reset() }
