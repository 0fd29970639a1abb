package ui

import (
	"cmp"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/screen"
)

// Results of the commands that keep the screen fresh.
type (
	tickMsg     time.Time
	snapshotMsg struct {
		snapshot *model.Snapshot
		took     time.Duration
	}
)

const (
	fastPlayInterval = 200 * time.Millisecond
	// The history and the first answers come within moments of the start, and should not wait for a full second.
	openingInterval, openingTicks = 100 * time.Millisecond, 15
)

// survey takes the cheapest snapshot that tells the clock, what is held and a replay's worst moment.
func (a *App) survey() *model.Snapshot {
	of := func(window model.Span) *model.Snapshot {
		view := a.view()
		view.Window, view.ChartSpan, view.Causes = window, time.Second, false
		return a.engine.Snapshot(view)
	}
	s := of(model.Span{From: time.Unix(1, 0), To: time.Unix(1, 0)})
	if end := s.Held.To; a.opts.Replay && !end.IsZero() {
		// Incidents are listed for any window that holds some data, but failed launches only for the one that holds them.
		if s = of(model.Span{From: end.Add(-time.Second), To: end}); len(s.Timeline) == 0 {
			s = of(a.opts.View.Window)
		}
	}
	return s
}

// nextTick comes each second, or twice a second if a source is quick enough for that to show.
// It slows down when snapshots are dear, so that the sources keep most of the engine's time.
func (a *App) nextTick() tea.Cmd {
	every := time.Second
	switch {
	case a.ticks < openingTicks && a.cursor.following():
		every = openingInterval
	case a.cursor.playing() && a.cursor.speed > 1:
		every = fastPlayInterval
	case a.cursor.playing() || a.scene().Fresh():
		every = time.Second / 2
	}
	return a.every(every*(1+3*a.took/every), func(t time.Time) tea.Msg { return tickMsg(t) })
}

func (a *App) tick(now time.Time) tea.Cmd {
	a.overdue = a.asking && a.cursor.paused
	a.readNotices()
	if a.messageLeft > 0 || a.cursor.playing() || a.cursor.fallingBehind() || a.overdue || a.trend.working {
		a.drawn = false
	}
	elapsed := now.Sub(cmp.Or(a.lastTick, now))
	a.lastTick, a.ticks, a.messageLeft = now, a.ticks+1, a.messageLeft-elapsed
	a.cursor.advance(elapsed)
	cmds := []tea.Cmd{a.nextTick(), a.hear()}
	if finder, open := a.top().(*screen.Find); open && !a.cursor.replay && finder.Due(elapsed) {
		cmds = append(cmds, a.search(a.lookedUp))
	}
	// A playing cursor asks by changing the view.
	if !a.asking && !a.cursor.playing() && (!a.cursor.paused || a.snapshot.Loading()) {
		cmds = append(cmds, a.ask())
	}
	return tea.Batch(cmds...)
}

// ask requests a snapshot of the present view, one at a time.
func (a *App) ask() tea.Cmd {
	if a.asking {
		a.askAgain = true
		return nil
	}
	a.asking = true
	engine, view := a.engine, a.view()
	return func() tea.Msg {
		start := time.Now()
		snapshot := engine.Snapshot(view)
		return snapshotMsg{snapshot, time.Since(start)}
	}
}

func (a *App) receive(msg snapshotMsg) tea.Cmd {
	wasFollowing := a.cursor.following()
	a.accept(msg.snapshot)
	cmds := []tea.Cmd{a.track()}
	again := a.askAgain || wasFollowing != a.cursor.following()
	a.took, a.asking, a.askAgain, a.overdue = msg.took, false, false, false
	if again {
		cmds = append(cmds, a.ask())
	}
	return tea.Batch(cmds...)
}

// accept puts a snapshot on screen.
func (a *App) accept(s *model.Snapshot) {
	a.snapshot = s
	a.cursor.learn(s)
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
