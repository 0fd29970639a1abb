package ui

import "slices"

var noticeStatus = status{glyph: "!", ink: accent}

// noticeRows draws what the run costs or consumes, newest first, in a sixth of the screen. Rows to spare go to
// the newest, to be read whole; the data screen has all of them.
func noticeRows(notices []string, a area) []line {
	var list []caveat
	for _, notice := range slices.Backward(notices) {
		list = append(list, caveat{status: noticeStatus, text: text(plain, notice), more: hintFor(keys.data, "data")})
	}
	return indented(caveatRows(list, area{a.width - 2, a.height / 6}))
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
