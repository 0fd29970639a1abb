package ui

import tea "charm.land/bubbletea/v2"

// page is the position in a text that may be longer than its panel.
// A screen that is only such a text embeds it for its keys.
type page struct{ top int }

// scroll leaves the end for show to find, since only drawing knows the length.
func (pg *page) scroll(by int) { pg.top = max(pg.top+by, 0) }

func (pg *page) handle(msg tea.Msg, _ scene) (tea.Msg, bool) {
	press, ok := msg.(tea.KeyPressMsg)
	if !ok || motion(press) == 0 {
		return nil, false
	}
	pg.scroll(motion(press))
	return nil, true
}

func (pg *page) hints(scene) []hint { return []hint{backHint, scrollHint} }

// show draws the rows in view, and notes in the panel's edge how many are not.
func (pg *page) show(p panel, rows []line) []line {
	height := max(p.inner().height, 0)
	pg.top = clamp(pg.top, 0, len(rows)-height)
	end := min(pg.top+height, len(rows))
	if more := outOfView(pg.top, len(rows)-end); more != nil {
		p.note = more
	}
	return p.draw(rows[pg.top:end])
}
