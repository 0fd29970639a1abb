package ui

import (
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
)

// page is the position in a text that may be longer than its panel.
type page struct {
	top    int
	height int // as last drawn
}

// turn handles the page keys, which is all that a text gets where the arrows belong to a list.
// It leaves the end for show to find, since only drawing knows the length.
func (pg *page) turn(msg tea.Msg) (used bool) {
	press, _ := msg.(tea.KeyPressMsg)
	if used = key.Matches(press, keys.pageUp, keys.pageDown); used {
		pg.top = max(pg.top+motion(press)/pageRows*max(pg.height-1, 1), 0)
	}
	return used
}

// scroll handles all the keys that move, for a text that has them to itself.
func (pg *page) scroll(msg tea.Msg) (used bool) {
	press, _ := msg.(tea.KeyPressMsg)
	if !pg.turn(msg) {
		pg.top = max(pg.top+motion(press), 0)
	}
	return motion(press) != 0
}

// show draws the rows in view, and notes in the panel's edge how many are not.
func (pg *page) show(p draw.Panel, rows []draw.Line) []draw.Line {
	pg.height = max(p.Inner().Height, 0)
	pg.top = draw.Clamp(pg.top, 0, len(rows)-pg.height)
	end := min(pg.top+pg.height, len(rows))
	if more := outOfView(pg.top, len(rows)-end); more != nil {
		next := keys.pageDown
		if end == len(rows) {
			next = keys.pageUp
		}
		p.Note = more.Add(draw.Accent|draw.Bold, " "+next.Help().Key)
		p.Title = p.Title.Clip(p.Width - p.Note.Width() - 10)
	}
	return p.Draw(rows[pg.top:end])
}

// document is embedded by a screen that is one text, to scroll and filter it.
type document struct {
	page
	filter
}

func (d *document) handle(msg tea.Msg, _ scene) (tea.Msg, bool) { //nolint:unparam // it is a screen's method
	return nil, d.editFilter(msg) || d.scroll(msg)
}

func (d *document) hints(scene) []hint { return d.filterHints([]hint{backHint, scrollHint}) }

// present shows the entries that pass the filter. An entry is a row and the indented ones under it.
func (d *document) present(p draw.Panel, rows []draw.Line) []draw.Line {
	p.Title = draw.Joined(" ", p.Title, d.query(p.Width/3))
	if !d.filtered() {
		return d.show(p, rows)
	}
	var kept []draw.Line
	for len(rows) > 0 {
		entry := []string{rows[0].String()}
		for len(entry) < len(rows) && strings.HasPrefix(rows[len(entry)].String(), " ") {
			entry = append(entry, rows[len(entry)].String())
		}
		if d.matches(entry) {
			kept = append(kept, rows[:len(entry)]...)
		}
		rows = rows[len(entry):]
	}
	if len(kept) == 0 {
		kept = []draw.Line{draw.Text(draw.Warning, "Nothing here matches the filter.")}
	}
	return d.show(p, kept)
}
