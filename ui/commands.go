package ui

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/screen"
	"github.com/headroom/headroom/ui/widget"
)

// travel handles the keys that move the cursor.
func (a *App) travel(msg tea.KeyPressMsg) (used bool) {
	c := &a.cursor
	switch {
	case key.Matches(msg, keys.Pause):
		c.togglePause()
		a.lastTick = time.Time{}
	case key.Matches(msg, keys.SecondBack):
		c.step(-time.Second)
	case key.Matches(msg, keys.SecondOn):
		c.step(time.Second)
	case key.Matches(msg, keys.MinuteBack):
		c.step(-time.Minute)
	case key.Matches(msg, keys.MinuteOn):
		c.step(time.Minute)
	case key.Matches(msg, keys.HourBack):
		c.step(-time.Hour)
	case key.Matches(msg, keys.HourOn):
		c.step(time.Hour)
	case key.Matches(msg, keys.GoTo) && a.opts.ParseTime != nil:
		prompt := widget.NewField(maxTimeLength, "")
		a.prompt = &prompt
	case key.Matches(msg, keys.NextIncident, keys.PreviousIncident):
		a.jump(key.Matches(msg, keys.NextIncident))
	case key.Matches(msg, keys.Slower, keys.Faster) && c.following():
		a.say("Speed applies only to the past. Press H or N to go back first.")
	case key.Matches(msg, keys.Slower):
		c.speedUp(-1)
	case key.Matches(msg, keys.Faster):
		c.speedUp(1)
	case key.Matches(msg, keys.Latest):
		c.toLatest()
	case key.Matches(msg, keys.ZoomIn):
		c.zoomOut(a.zoomOnShow(), -1)
	case key.Matches(msg, keys.ZoomOut):
		c.zoomOut(a.zoomOnShow(), 1)
	default:
		return false
	}
	return true
}

func (a *App) jump(forward bool) {
	in, ok := a.cursor.adjacentIncident(a.snapshot.Timeline, forward)
	switch {
	case ok:
		a.focus = in.Target
		a.buckets.Show(in.Bucket)
		a.cursor.seek(in.Span.To)
	case forward:
		a.say("There is no later incident.")
	default:
		a.say("There is no earlier incident.")
	}
}

func (a *App) switchBoard(by int) {
	boards := a.snapshot.Boards
	if len(boards) < 2 {
		a.say("There is no other account or Region.")
		return
	}
	// The focus may be ahead of the snapshot when keys come quickly.
	i := slices.IndexFunc(boards, func(b model.Board) bool { return b.Target == a.focus })
	if i < 0 {
		i = a.snapshot.Focus
	}
	a.focus = boards[(i+by+len(boards))%len(boards)].Target
	a.buckets.Show("")
}

func (a *App) zoomOnShow() time.Duration {
	if a.openTab().screen == screen.Screen(a.buckets) {
		return a.buckets.Zoom(a.scene())
	}
	return a.cursor.zoom
}

// command handles the keys that neither move the cursor nor change the screen.
func (a *App) command(msg tea.KeyPressMsg) tea.Cmd {
	switch {
	case key.Matches(msg, keys.Quit):
		return tea.Quit
	case key.Matches(msg, keys.NextBoard):
		a.switchBoard(1)
	case key.Matches(msg, keys.PreviousBoard):
		a.switchBoard(-1)
	case key.Matches(msg, keys.Save) && a.opts.Save != nil:
		return a.save()
	case key.Matches(msg, keys.Copy, keys.CopySummary):
		return a.askToCopy(key.Matches(msg, keys.CopySummary))
	}
	return nil
}
