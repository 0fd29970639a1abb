package widget

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
)

// Filter is the words by which a screen's rows are narrowed down.
type Filter struct {
	Terms  Field
	Typing bool // keys go to the terms
}

// Active reports whether any rows may be hidden.
func (f *Filter) Active() bool { return strings.TrimSpace(f.Terms.Value()) != "" }

// Clear lifts the filter.
func (f *Filter) Clear() { *f = Filter{} }

// Matches reports whether the texts hold every term, and none of those that start with "!".
func (f *Filter) Matches(texts []string) bool {
	all := strings.ToLower(strings.Join(texts, "\n"))
	for term := range strings.FieldsSeq(strings.ToLower(f.Terms.Value())) {
		if wanted, excluded := strings.CutPrefix(term, "!"); wanted != "" && strings.Contains(all, wanted) == excluded {
			return false
		}
	}
	return true
}

// Edit takes what opens, edits or closes the filter. It leaves clicks and arrows to the rows.
func (f *Filter) Edit(msg tea.Msg) (used bool) {
	press, _ := msg.(tea.KeyPressMsg)
	_, clicked := msg.(Pick)
	switch {
	case key.Matches(press, keys.Back) && (f.Typing || f.Active()):
		f.Clear()
	case f.Typing && key.Matches(press, keys.Open):
		f.Typing = false
	case f.Typing && !clicked && !keys.IsVerticalArrow(press):
		f.Terms.Edit(msg)
	case key.Matches(press, keys.Filter):
		f.Terms, f.Typing = NewField(LongestPaste, f.Terms.Value()), true
	default:
		return false
	}
	return true
}

// Hints sets the filter's keys among a screen's own, or in their place while it is typed.
func (f *Filter) Hints(own []keys.Hint) []keys.Hint {
	if f.Typing {
		return []keys.Hint{keys.HintFor(keys.Open, "keep filter"), keys.HintFor(keys.Back, "clear"), keys.SelectHint, {Key: "!word", Does: "exclude"}}
	}
	if f.Active() {
		own = slices.Insert(slices.DeleteFunc(own, func(h keys.Hint) bool { return h == keys.BackHint }), 0, keys.HintFor(keys.Back, "clear filter"))
	}
	return append(own, keys.HintFor(keys.Filter, "filter"))
}

// Line shows the filter, if there is one.
func (f *Filter) Line(width int) draw.Line {
	switch {
	case f.Typing:
		return draw.Concat(draw.Text(draw.Accent|draw.Bold, "/"), f.Terms.Line(width-1))
	case f.Active():
		return draw.Text(draw.Accent|draw.Bold, "/").Add(draw.Plain, model.ShowPeople.Text(f.Terms.Value())).Clip(width)
	}
	return nil
}
