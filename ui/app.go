package ui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// screen is what fills the console between its header and its footer.
type screen interface {
	// handle is offered keys, pastes and clicks before the root is. It may answer with a request.
	handle(msg tea.Msg, s scene) (request tea.Msg, used bool)
	draw(s scene, a area) []line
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
	noticeMsg line
)

const (
	fastPlayInterval = 200 * time.Millisecond
	noticeLifetime   = 6 * time.Second
)

// App is the console's root model. It owns the cursor and the snapshot, and routes everything else to a screen.
type App struct {
	engine Engine
	opts   Options
	theme  *theme
	size   area
	every  func(time.Duration, func(time.Time) tea.Msg) tea.Cmd // tea.Every, except in tests

	cursor cursor
	focus  model.Target // zero follows the worst board

	snapshot *model.Snapshot
	took     time.Duration // to make it
	asking   bool          // the next is on its way
	askAgain bool          // and the view has changed since
	lastTick time.Time
	alarms   alarms

	buckets *bucketsScreen
	plan    *planScreen
	stack   []screen // buckets is always the first

	frame   []line // as last drawn, for clicks
	content string // the frame as it is sent
	drawn   bool   // nothing has changed since

	notice     line
	noticeLeft time.Duration
}

// newApp takes the first snapshot itself, so that the first frame has data.
func newApp(engine Engine, opts Options) *App {
	a := &App{
		engine: engine, opts: opts, theme: newTheme(opts.ASCII), every: tea.Every,
		cursor: newCursor(opts), focus: opts.View.Focus,
		buckets: newBucketsScreen(), plan: newPlanScreen(),
	}
	a.stack = []screen{a.buckets}
	// The window depends on the clock and on what is held, which an empty one tells at next to no cost.
	probe := a.view()
	probe.Window, probe.History = model.Span{From: time.Unix(1, 0), To: time.Unix(1, 0)}, time.Second
	a.cursor.learn(engine.Snapshot(probe))
	a.accept(engine.Snapshot(a.view()))
	return a
}

// Init starts the refresh, and asks for the terminal's background without waiting for the answer.
func (a *App) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, a.nextTick()) }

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
	return a, cmd
}

func (a *App) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.size = area{msg.Width, msg.Height}
	case tea.BackgroundColorMsg:
		a.theme.setBackground(msg.IsDark())
	case tickMsg:
		return a.tick(time.Time(msg))
	case snapshotMsg:
		return a.receive(msg)
	case noticeMsg:
		a.notice, a.noticeLeft = line(msg), noticeLifetime
	case openMsg:
		a.focus = a.scene().board.Target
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
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg, pickMsg:
		return a.input(msg)
	}
	return nil
}

// view is what to ask the engine for.
func (a *App) view() model.View {
	view := a.opts.View
	view.Window, view.History, view.Focus = a.cursor.window(), a.cursor.zoom, a.focus
	return view
}

func (a *App) scene() scene {
	s := newScene(a.snapshot, a.cursor.zoom)
	s.boxed = a.size.width >= 100 && a.size.height >= 34
	s.rewound = !a.cursor.following()
	return s
}

func (a *App) top() screen { return a.stack[len(a.stack)-1] }

// nextTick comes each second, or twice a second if a feed is quick enough for that to show.
// It slows down when snapshots are dear, so that the feeds keep most of the engine's time.
func (a *App) nextTick() tea.Cmd {
	every := time.Second
	switch {
	case a.cursor.playing() && a.cursor.speed > 1:
		every = fastPlayInterval
	case a.cursor.playing() || a.scene().fresh():
		every = time.Second / 2
	}
	return a.every(every*(1+3*a.took/every), func(t time.Time) tea.Msg { return tickMsg(t) })
}

func (a *App) tick(now time.Time) tea.Cmd {
	if a.noticeLeft > 0 || a.cursor.playing() {
		a.drawn = false
	}
	if !a.lastTick.IsZero() {
		elapsed := now.Sub(a.lastTick)
		a.noticeLeft -= elapsed
		a.cursor.advance(elapsed)
	}
	a.lastTick = now
	if a.asking || a.cursor.playing() || (a.cursor.paused && !a.scene().loading()) {
		return a.nextTick() // a playing cursor asks by changing the view
	}
	return tea.Batch(a.ask(), a.nextTick())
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
	a.took, a.asking, a.askAgain = msg.took, false, false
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
	if !to.at.IsZero() {
		a.cursor.seek(to.at)
	}
}

func (a *App) search(query string) tea.Cmd {
	if _, open := a.top().(*findScreen); !open {
		a.stack = append(a.stack[:1], newFindScreen(query))
	}
	engine, privacy := a.engine, a.opts.View.Privacy
	return func() tea.Msg { return foundMsg{query, engine.Find(query, privacy)} }
}

// View draws the console.
func (a *App) View() tea.View {
	if !a.drawn {
		a.frame = a.draw()
		a.content, a.drawn = a.theme.render(a.frame), true
	}
	view := tea.NewView(a.content)
	view.AltScreen = true
	if a.opts.Mouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}

// smallest is the least that the console is drawn in.
var smallest = area{40, 10}

func (a *App) draw() []line {
	s := a.scene()
	if a.size.width < smallest.width || a.size.height < smallest.height {
		return a.size.block(slices.Concat(
			statusOf(s.State).label().wrap(a.size.width),
			text(muted, "The window is too small for the console. q quits.").wrap(a.size.width)))
	}
	head := header{scene: s, cursor: a.cursor, label: a.opts.View.Privacy.Text(a.opts.Label), tab: tabOf(a.top())}.draw(a.size.width)
	body := area{a.size.width, a.size.height - len(head) - 1}
	return a.size.block(slices.Concat(head, body.block(a.top().draw(s, body)), []line{a.footer(s)}))
}
