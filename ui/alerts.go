package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/alert"
	"github.com/headroom/headroom/ui/present"
)

// mostNotifications is how many pop up at once. The screen has the rest.
const mostNotifications = 3

// hear takes the events of a live run, which come whatever the screen shows.
func (a *App) hear() tea.Cmd {
	if a.opts.Alerts == nil {
		return nil
	}
	return a.announce(a.opts.Alerts())
}

// track finds the events in the snapshot on screen, for a replay or the demo.
// Moving through time while paused is no news, and playing on starts afresh from there.
func (a *App) track() tea.Cmd {
	if a.opts.Alerts != nil || !a.cursor.replay && !a.cursor.following() && a.tracker != nil {
		return nil
	}
	browsing := a.cursor.replay && a.cursor.paused
	if a.tracker == nil || browsing {
		a.tracker = alert.NewTracker(nil)
	}
	events := a.tracker.See(a.snapshot, func() *model.Snapshot { return a.snapshot })
	if browsing {
		events = nil
	}
	if a.opts.Demo != nil && cured(a.snapshot) {
		return a.announce(events, string(alert.Recovered))
	}
	return a.announce(events, a.tracker.Title())
}

// cured reports whether the demo's screen says recovered of all its trouble, which it does sooner than an alert may.
func cured(s *model.Snapshot) bool {
	return present.Troubled(s.State) && !slices.ContainsFunc(lists.Pointers(s.Boards), func(b *model.Board) bool {
		status, _, over := present.Recovery(b)
		return !present.Fine(b.State) && (!over || !present.Fine(status.Like))
	})
}

// announce sets the terminal's title. With the bell on, it also tells the desktop, and rings for bad news.
func (a *App) announce(events []alert.Event, title string) tea.Cmd {
	if a.title = title; !a.opts.Bell {
		return nil
	}
	cmds := lists.Map(lists.First(events, mostNotifications), func(e alert.Event) tea.Cmd {
		return func() tea.Msg { return notification{e.Headline, strings.Join(lists.First(e.Lines[1:], 2), " ")} }
	})
	if slices.ContainsFunc(events, func(e alert.Event) bool { return e.Kind != alert.Recovered }) {
		cmds = append(cmds, tea.Raw(string(rune(ansi.BEL))))
	}
	return tea.Batch(cmds...)
}

// windowTitle also names saved or simulated data, which must not pass for an account's present.
func (a *App) windowTitle() string {
	return strings.Join(lists.NonEmpty(a.title, a.opts.View.Privacy.Text(a.opts.Label), "headroom"), " - ")
}
