package ui

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// page is the position in a text that may be longer than its panel.
// A screen that is only such a text embeds it for its keys.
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

func (pg *page) handle(msg tea.Msg, _ scene) (tea.Msg, bool) {
	press, _ := msg.(tea.KeyPressMsg)
	if !pg.turn(msg) {
		pg.top = max(pg.top+motion(press), 0)
	}
	return nil, motion(press) != 0
}

func (pg *page) hints(scene) []hint { return []hint{backHint, scrollHint} }

// show draws the rows in view, and notes in the panel's edge how many are not.
func (pg *page) show(p panel, rows []line) []line {
	pg.height = max(p.inner().height, 0)
	pg.top = clamp(pg.top, 0, len(rows)-pg.height)
	end := min(pg.top+pg.height, len(rows))
	if more := outOfView(pg.top, len(rows)-end); more != nil {
		next := keys.pageDown
		if end == len(rows) {
			next = keys.pageUp
		}
		p.note = more.add(accent|bold, " "+next.Help().Key)
		p.title = p.title.clip(p.width - p.note.width() - 10)
	}
	return p.draw(rows[pg.top:end])
}
