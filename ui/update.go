package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/screen"
)

// newApp takes the first snapshot itself, so that the first frame has data.
func newApp(ctx context.Context, engine Engine, opts Options) *App {
	a := &App{
		engine: engine, opts: opts, theme: draw.NewTheme(opts.ASCII), every: tea.Every,
		cursor: newCursor(opts), focus: opts.View.Focus, tabs: newTabs(opts), trend: newTrendJob(ctx, opts),
	}
	a.buckets = screenOf[*screen.Buckets](a.tabs)
	a.stack = []screen.Screen{a.buckets}
	if a.keepPace(); opts.Demo != nil {
		a.buckets.Show(opts.Demo.Bucket)
	}
	a.cursor.learn(a.survey())
	a.accept(engine.Snapshot(a.view()))
	a.readNotices()
	return a
}

// Init starts the refresh, and asks for the terminal's background without waiting for the answer.
func (a *App) Init() tea.Cmd {
	cmds := []tea.Cmd{tea.RequestBackgroundColor, a.nextTick(), a.track()}
	if a.opts.TrendAtStart {
		cmds = append(cmds, a.trend.start(a.snapshot.Now))
	}
	return tea.Batch(cmds...)
}

// Update handles one message.
func (a *App) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if _, tick := msg.(tickMsg); !tick {
		a.drawn = false // most ticks change nothing until their snapshot arrives
	}
	before := a.view()
	cmd := a.handle(msg)
	// Live, each snapshot slides the window on; asking again for that alone would never stop.
	if _, slid := msg.(snapshotMsg); !slid && a.view() != before {
		cmd = tea.Batch(cmd, a.ask())
	}
	a.tellInterest()
	a.keepPace()
	return a, cmd
}

func (a *App) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.size = draw.Area{Width: msg.Width, Height: msg.Height}
	case tea.BackgroundColorMsg:
		a.theme.SetBackground(msg.IsDark())
	case tickMsg:
		return a.tick(time.Time(msg))
	case snapshotMsg:
		return a.receive(msg)
	case foundMsg:
		if finder, open := a.top().(*screen.Find); open {
			finder.Answer(msg.query, msg.matches)
		}
	case trendMsg:
		a.trend.finish(msg)
	case copyMsg:
		return a.copy(msg)
	case doneMsg:
		a.show(draw.Line(msg))
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		return a.input(msg)
	}
	return nil
}

func (a *App) tellInterest() {
	now := Interest{Bucket: a.buckets.Chosen(), Text: a.lookedUp}
	if a.opts.Watch != nil && now != a.interest {
		a.interest = now
		a.opts.Watch(now)
	}
}
