package ui

import (
	"slices"

	"github.com/headroom/headroom/ui/draw"
)

var noticeStatus = status{glyph: "!", ink: draw.Accent}

// noticeRows draws what the run costs or consumes, newest first, in a sixth of the screen. Rows to spare go to
// the newest, to be read whole; the data screen has all of them.
func noticeRows(notices []string, a draw.Area) []draw.Line {
	var list []caveat
	for _, notice := range slices.Backward(notices) {
		list = append(list, caveat{status: noticeStatus, text: draw.Text(draw.Plain, notice), more: hintFor(keys.data, "data")})
	}
	return draw.Indented(caveatRows(list, draw.Area{Width: a.Width - 2, Height: a.Height / 6}))
}

func (a *App) readNotices() {
	if a.opts.Notices == nil {
		return
	}
	var masked []string
	for _, notice := range a.opts.Notices() {
		masked = append(masked, a.opts.View.Privacy.Text(notice))
	}
	a.drawn = a.drawn && slices.Equal(masked, a.runNotices)
	a.runNotices = masked
}
