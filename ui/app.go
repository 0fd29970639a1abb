package ui

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

// screen is what fills the console between its header and its footer.
type screen interface {
	// handle is offered keys, pastes and clicks before the root is. It may answer with a request.
	handle(msg tea.Msg, s scene) (request tea.Msg, used bool)
	draw(s scene, a draw.Area) []draw.Line
	hints(s scene) []hint // most useful first
}

// Requests that a screen makes of the root.
type (
	// openMsg puts a screen on top of the present one.
	openMsg struct{ screen screen }
	// visitMsg shows a board, at one of its buckets and a moment if they are set.
	visitMsg struct {
		target model.Target
		bucket quotas.ID
		at     time.Time
		launch string // the ID of a row of the Launches screen, to show in place of the buckets
	}
	// searchMsg looks up a request ID or an error text.
	searchMsg string
	// seekMsg is a click on the timeline.
	seekMsg time.Time
)

// Results of commands.
type (
	tickMsg     time.Time
	snapshotMsg struct {
		snapshot *model.Snapshot
		took     time.Duration
	}
	foundMsg struct {
		query   string
		matches []model.Match
	}
	// noticeMsg is shown in the footer for a few seconds.
	noticeMsg draw.Line
)

const (
	fastPlayInterval = 200 * time.Millisecond
	// The history and the first answers come within moments of the start, and should not wait for a full second.
	openingInterval, openingTicks = 100 * time.Millisecond, 15
	noticeLifetime                = 6 * time.Second
)

// App is the console's root model. It owns the cursor and the snapshot, and routes everything else to a screen.
//
// Deprecated: Nothing outside this package can make one. Use [Run].
type App struct {
	engine Engine
	opts   Options
	theme  *draw.Theme
	size   draw.Area
	every  func(time.Duration, func(time.Time) tea.Msg) tea.Cmd // tea.Every, except in tests

	cursor cursor
	focus  model.Target // that the user chose; zero follows the worst board
	onShow model.Target // at the last key or click

	snapshot *model.Snapshot
	took     time.Duration // to make it
	asking   bool          // the next is on its way
	askAgain bool          // and the view has changed since
	overdue  bool          // it has taken long enough to say so
	lastTick time.Time
	ticks    int
	alarms   alarms

	buckets  *bucketsScreen
	launches *launchesScreen
	trend    *trendScreen
	tabs     []tab
	stack    []screen // buckets is always the first
	prompt   *field   // for a time, while one is being typed

	lookedUp string   // the last text that was
	interest Interest // as Options.Watch was last told

	frame   []draw.Line // as last drawn, for clicks
	content string      // the frame as it is sent
	drawn   bool        // nothing has changed since

	notice     draw.Line
	noticeLeft time.Duration
	runNotices []string // of Options.Notices, masked
}

// newApp takes the first snapshot itself, so that the first frame has data.
func newApp(ctx context.Context, engine Engine, opts Options) *App {
	a := &App{
		engine: engine, opts: opts, theme: draw.NewTheme(opts.ASCII), every: tea.Every,
		cursor: newCursor(opts), focus: opts.View.Focus,
		buckets: newBucketsScreen(), launches: newLaunchesScreen(), trend: newTrendScreen(ctx, opts),
	}
	a.tabs, a.stack = a.newTabs(), []screen{a.buckets}
	a.cursor.learn(a.survey())
	a.accept(engine.Snapshot(a.view()))
	a.readNotices()
	return a
}

// survey takes the cheapest snapshot that tells the clock, what is held and a replay's worst moment.
func (a *App) survey() *model.Snapshot {
	of := func(window model.Span) *model.Snapshot {
		view := a.view()
		view.Window, view.ChartSpan = window, time.Second
		return a.engine.Snapshot(view)
	}
	s := of(model.Span{From: time.Unix(1, 0), To: time.Unix(1, 0)})
	if end := s.Held.To; a.opts.Replay && !end.IsZero() {
		// Incidents are listed for any window that holds some data, but lost launches only for the one that holds them.
		if s = of(model.Span{From: end.Add(-time.Second), To: end}); len(s.Timeline) == 0 {
			s = of(a.opts.View.Window)
		}
	}
	return s
}

// Init starts the refresh, and asks for the terminal's background without waiting for the answer.
func (a *App) Init() tea.Cmd {
	cmds := []tea.Cmd{tea.RequestBackgroundColor, a.nextTick()}
	if a.opts.TrendAtStart {
		cmds = append(cmds, a.trend.enter(a.scene()))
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
	return a, cmd
}

func (a *App) tellInterest() {
	now := Interest{Bucket: quotas.ID(a.buckets.selected), Text: a.lookedUp}
	if a.opts.Watch != nil && now != a.interest {
		a.interest = now
		a.opts.Watch(now)
	}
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
	case noticeMsg:
		a.notice, a.noticeLeft = draw.Line(msg), noticeLifetime
	case openMsg:
		a.stack = append(a.stack, msg.screen)
	case visitMsg:
		a.visit(msg)
	case seekMsg:
		a.cursor.seek(time.Time(msg))
	case searchMsg:
		return a.search(string(msg))
	case foundMsg:
		if finder, open := a.top().(*findScreen); open {
			finder.answer(msg)
		}
	case trendMsg:
		a.trend.answer(msg)
	case copyMsg:
		return a.copy(msg)
	case loan:
		return tea.Exec(msg, nil)
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg, pickMsg:
		return a.input(msg)
	}
	return nil
}

// view is what to ask the engine for.
func (a *App) view() model.View {
	view := a.opts.View
	view.Window, view.ChartSpan, view.Focus = a.cursor.window(), a.cursor.widestZoom(), a.focus
	// Away from the present or the main screen the user is looking into one account, which must not turn into another.
	if !a.cursor.following() || len(a.stack) > 1 {
		view.Focus = cmp.Or(a.focus, a.onShow)
	}
	_, view.Charts = a.top().(*incidentsScreen)
	return view
}

func (a *App) scene() scene {
	s := newScene(a.snapshot, a.cursor.zoom)
	s.boxed = a.size.Width >= 100 && a.size.Height >= 34
	s.trend, s.runNotices = a.trend.rows(), a.runNotices
	s.rewound, s.widest = !a.cursor.following(), a.cursor.widestZoom()
	return s
}

func (a *App) top() screen { return a.stack[len(a.stack)-1] }

// nextTick comes each second, or twice a second if a feed is quick enough for that to show.
// It slows down when snapshots are dear, so that the feeds keep most of the engine's time.
func (a *App) nextTick() tea.Cmd {
	every := time.Second
	switch {
	case a.ticks < openingTicks && a.cursor.following():
		every = openingInterval
	case a.cursor.playing() && a.cursor.speed > 1:
		every = fastPlayInterval
	case a.cursor.playing() || a.scene().fresh():
		every = time.Second / 2
	}
	return a.every(every*(1+3*a.took/every), func(t time.Time) tea.Msg { return tickMsg(t) })
}

func (a *App) tick(now time.Time) tea.Cmd {
	a.overdue = a.asking && a.cursor.paused
	a.readNotices()
	if a.noticeLeft > 0 || a.cursor.playing() || a.cursor.fallingBehind() || a.overdue || a.trend.working {
		a.drawn = false
	}
	elapsed := now.Sub(cmp.Or(a.lastTick, now))
	a.lastTick, a.ticks, a.noticeLeft = now, a.ticks+1, a.noticeLeft-elapsed
	a.cursor.advance(elapsed)
	cmds := []tea.Cmd{a.nextTick()}
	if finder, open := a.top().(*findScreen); open && !a.cursor.replay && finder.due(elapsed) {
		cmds = append(cmds, a.search(a.lookedUp))
	}
	// A playing cursor asks by changing the view.
	if !a.asking && !a.cursor.playing() && (!a.cursor.paused || a.scene().loading()) {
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
	var cmds []tea.Cmd
	wasFollowing := a.cursor.following()
	if raised := a.accept(msg.snapshot); raised && a.opts.Bell && !a.cursor.paused {
		cmds = append(cmds, tea.Raw(string(rune(ansi.BEL))))
	}
	again := a.askAgain || wasFollowing != a.cursor.following()
	a.took, a.asking, a.askAgain, a.overdue = msg.took, false, false, false
	if again {
		cmds = append(cmds, a.ask())
	}
	return tea.Batch(cmds...)
}

// accept puts a snapshot on screen and reports whether it raises a new alarm.
func (a *App) accept(s *model.Snapshot) (raised bool) {
	a.snapshot = s
	a.cursor.learn(s)
	return a.alarms.update(s)
}

func (a *App) visit(to visitMsg) {
	a.stack, a.focus = a.stack[:1], to.target
	a.buckets.show(to.bucket)
	if to.launch != "" {
		a.launches.clearFilter()
		a.launches.selected, a.stack = to.launch, append(a.stack, a.launches)
	}
	if !to.at.IsZero() {
		a.cursor.seek(to.at)
	}
}

func (a *App) search(query string) tea.Cmd {
	if _, open := a.top().(*findScreen); !open {
		a.stack = append(a.stack[:1], newFindScreen(query, a.opts.View.Privacy))
	}
	a.lookedUp = query
	engine, privacy := a.engine, a.opts.View.Privacy
	return func() tea.Msg { return foundMsg{query, engine.Find(query, privacy)} }
}

// View draws the console.
func (a *App) View() tea.View {
	if !a.drawn {
		a.frame = a.draw()
		a.content, a.drawn = a.theme.Render(a.frame), true
	}
	view := tea.NewView(a.content)
	view.AltScreen = true
	if a.opts.Mouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}

// tabsFrom is the height from which the header can spare the tabs a row.
const tabsFrom = 20

// smallest is the least that the console is drawn in.
var smallest = draw.Area{Width: 40, Height: 10}

func (a *App) draw() []draw.Line {
	s := a.scene()
	if a.size.Width < smallest.Width || a.size.Height < smallest.Height {
		return a.size.Block(slices.Concat(
			statusOf(s.State).label().Wrap(a.size.Width),
			draw.Text(draw.Muted, "The window is too small for the console. q quits.").Wrap(a.size.Width)))
	}
	h := header{scene: s, cursor: a.cursor, label: a.opts.View.Privacy.Text(a.opts.Label), overdue: a.overdue}
	if a.size.Height >= tabsFrom {
		h.tabs = func(width int) draw.Line { return a.tabBar(s, width) }
	}
	head := h.draw(a.size.Width)
	var notices []draw.Line
	if a.top() == screen(a.buckets) {
		notices = noticeRows(a.runNotices, a.size)
	}
	body := a.size.WithHeight(a.size.Height - len(head) - len(notices) - 1)
	return a.size.Block(slices.Concat(head, body.Block(a.top().draw(s, body)), notices, []draw.Line{a.footer(s)}))
}
