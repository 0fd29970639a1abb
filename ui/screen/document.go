package screen

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/widget"
)

// document is embedded by a screen that is one text, to scroll and filter it.
type document struct {
	page   widget.Page
	filter widget.Filter
}

func (d *document) Handle(msg tea.Msg, _ Scene) (tea.Msg, bool) {
	return nil, d.filter.Edit(msg) || d.page.Scroll(msg)
}

func (d *document) Typing() bool { return d.filter.Typing }

func (d *document) Hints(Scene) []keys.Hint {
	return d.filter.Hints([]keys.Hint{keys.BackHint, keys.ScrollHint})
}

// show draws the entries that pass the filter. An entry is a row and the indented ones under it.
func (d *document) show(p draw.Panel, rows []draw.Line) []draw.Line {
	p.Title = draw.Joined(" ", p.Title, d.filter.Line(p.Width/3))
	if !d.filter.Active() {
		return d.page.Show(p, rows)
	}
	var kept []draw.Line
	for len(rows) > 0 {
		entry := []string{rows[0].String()}
		for len(entry) < len(rows) && strings.HasPrefix(rows[len(entry)].String(), " ") {
			entry = append(entry, rows[len(entry)].String())
		}
		if d.filter.Matches(entry) {
			kept = append(kept, rows[:len(entry)]...)
		}
		rows = rows[len(entry):]
	}
	if len(kept) == 0 {
		kept = []draw.Line{draw.Text(draw.Warning, "Nothing here matches the filter. Press esc to clear it.")}
	}
	return d.page.Show(p, kept)
}
