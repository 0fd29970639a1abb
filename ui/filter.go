package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// filter is the words by which a screen's rows are narrowed down.
type filter struct {
	terms     field
	filtering bool // keys go to the terms
}

func (f *filter) typing() bool { return f.filtering }

func (f *filter) filtered() bool { return strings.TrimSpace(f.terms.value()) != "" }

func (f *filter) clearFilter() { *f = filter{} }

// matches reports whether the texts hold every term, and none of those that start with "!".
func (f *filter) matches(texts []string) bool {
	all := strings.ToLower(strings.Join(texts, "\n"))
	for term := range strings.FieldsSeq(strings.ToLower(f.terms.value())) {
		if wanted, excluded := strings.CutPrefix(term, "!"); wanted != "" && strings.Contains(all, wanted) == excluded {
			return false
		}
	}
	return true
}

// editFilter takes what opens, edits or closes the filter. It leaves clicks and arrows to the rows.
func (f *filter) editFilter(msg tea.Msg) (used bool) {
	press, _ := msg.(tea.KeyPressMsg)
	_, clicked := msg.(pickMsg)
	switch {
	case key.Matches(press, keys.back) && (f.filtering || f.filtered()):
		f.clearFilter()
	case f.filtering && key.Matches(press, keys.open):
		f.filtering = false
	case f.filtering && !clicked && !isVerticalArrow(press):
		f.terms.edit(msg)
	case key.Matches(press, keys.filter):
		f.terms, f.filtering = newField(longestPaste, f.terms.value()), true
	default:
		return false
	}
	return true
}

// filterHints sets the filter's keys among a screen's own, or in their place while it is typed.
func (f *filter) filterHints(own []hint) []hint {
	if f.filtering {
		return []hint{hintFor(keys.open, "keep filter"), hintFor(keys.back, "clear"), selectHint, {"!word", "leaves out"}}
	}
	if f.filtered() {
		own = slices.Insert(slices.DeleteFunc(own, func(h hint) bool { return h == backHint }), 0, hintFor(keys.back, "clear filter"))
	}
	return append(own, hintFor(keys.filter, "filter"))
}

// query shows the filter, if there is one.
func (f *filter) query(width int) draw.Line {
	switch {
	case f.filtering:
		return draw.Concat(draw.Text(draw.Accent|draw.Bold, "/"), f.terms.line(width-1))
	case f.filtered():
		return draw.Text(draw.Accent|draw.Bold, "/").Add(draw.Plain, model.ShowPeople.Text(f.terms.value())).Clip(width)
	}
	return nil
}
