package ui

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/alert"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/screen"
	"github.com/headroom/headroom/ui/widget"
)

// App is the model of one subject. It owns the cursor and the snapshot, and routes everything else to a screen.
type App struct {
	engine Engine
	opts   Options
	theme  *draw.Theme
	size   draw.Area
	every  func(time.Duration, func(time.Time) tea.Msg) tea.Cmd // tea.Every, except in tests

	cursor cursor
	focus  model.Target // that the user chose; zero follows the worst
	onShow model.Target // at the last key or click

	snapshot *model.Snapshot
	took     time.Duration // to make it
	asking   bool          // the next is on its way
	askAgain bool          // and the view has changed since
	overdue  bool          // it has taken long enough to say so
	lastTick time.Time
	ticks    int
	tracker  *alert.Tracker // unless Options.Alerts has the events
	title    string
	trend    *trendJob

	tabs    tabs
	buckets *screen.Buckets // the main screen
	stack   []screen.Screen // the main screen, and those opened on top of it
	prompt  *widget.Field   // for a time, while one is being typed

	wantsPicker bool // its key was pressed, and the console has yet to open it

	lookedUp string   // the last text that was
	interest Interest // as Options.Watch was last told

	frame   []draw.Line // as last drawn, for clicks
	content string      // the frame as it is sent
	drawn   bool        // nothing has changed since

	message     draw.Line // in the footer
	messageLeft time.Duration
	runNotices  []string // of Options.Notices, masked
}

// view is what to ask the engine for.
func (a *App) view() model.View {
	view := a.opts.View
	view.Window, view.ChartSpan, view.Focus = a.cursor.window(), a.cursor.widestZoom(), a.focus
	// Away from the present or the main screen the user is looking into one account, which must not turn into another.
	if !a.cursor.following() || len(a.stack) > 1 {
		view.Focus = cmp.Or(a.focus, a.onShow)
	}
	view.Charts, view.Causes = a.openTab().incidentCharts, true
	return view
}

// scene is what the screens are given.
func (a *App) scene() screen.Scene {
	s := screen.NewScene(a.snapshot, a.cursor.zoom)
	s.Boxed = roomForBoxes(a.size)
	s.Trend, s.RunNotices = a.trend.state(), a.runNotices
	s.CanMove = a.opts.Picks == Places
	s.Simulated = a.opts.Demo != nil
	s.Rewound, s.Widest = !a.cursor.following(), a.cursor.widestZoom()
	return s
}

func roomForBoxes(size draw.Area) bool { return size.Width >= 100 && size.Height >= 34 }

func (a *App) top() screen.Screen { return a.stack[len(a.stack)-1] }

// openTab returns the tab that is on show, or that the screen on show was opened from.
func (a *App) openTab() tab {
	for _, t := range a.tabs {
		if len(a.stack) > 1 && t.screen == a.stack[1] {
			return t
		}
	}
	return a.tabs[0]
}

const messageLifetime = 6 * time.Second

// show puts a message in the footer for a few seconds.
func (a *App) show(message draw.Line) { a.message, a.messageLeft = message, messageLifetime }

func (a *App) say(sentence string) { a.show(draw.Text(draw.Plain, sentence)) }
