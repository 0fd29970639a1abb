package widget

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
)

// Page is the position in a text that may be longer than its panel.
type Page struct {
	top    int
	height int // as last drawn
}

// Turn handles the page keys, which is all that a text gets where the arrows belong to a list.
// It leaves the end for show to find, since only drawing knows the length.
func (pg *Page) Turn(msg tea.Msg) (used bool) {
	press, _ := msg.(tea.KeyPressMsg)
	if used = key.Matches(press, keys.PageUp, keys.PageDown); used {
		pg.top = max(pg.top+keys.Motion(press)/keys.PageRows*max(pg.height-1, 1), 0)
	}
	return used
}

// Scroll handles all the keys that move, for a text that has them to itself.
func (pg *Page) Scroll(msg tea.Msg) (used bool) {
	press, _ := msg.(tea.KeyPressMsg)
	if !pg.Turn(msg) {
		pg.top = max(pg.top+keys.Motion(press), 0)
	}
	return keys.Motion(press) != 0
}

// Show draws the rows in view, and notes in the panel's edge how many are not.
func (pg *Page) Show(p draw.Panel, rows []draw.Line) []draw.Line {
	pg.height = max(p.Inner().Height, 0)
	pg.top = draw.Clamp(pg.top, 0, len(rows)-pg.height)
	end := min(pg.top+pg.height, len(rows))
	if more := OutOfView(pg.top, len(rows)-end); more != nil {
		next := keys.PageDown
		if end == len(rows) {
			next = keys.PageUp
		}
		p.Note = more.Add(draw.Accent|draw.Bold, " "+next.Help().Key)
		p.Title = p.Title.Clip(p.Width - p.Note.Width() - 10)
	}
	return p.Draw(rows[pg.top:end])
}
