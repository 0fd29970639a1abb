package ui

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// input offers a message to the screen on top, and then to the console's own keys.
func (a *App) input(msg tea.Msg) tea.Cmd {
	a.onShow = a.scene().board.Target
	switch msg := msg.(type) {
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && msg.Y >= 0 && msg.Y < len(a.frame) {
			return a.handle(a.frame[msg.Y].At(msg.X).Click)
		}
		return nil
	case tea.MouseWheelMsg:
		arrows := map[tea.MouseButton]rune{tea.MouseWheelUp: tea.KeyUp, tea.MouseWheelDown: tea.KeyDown}
		return a.input(tea.KeyPressMsg{Code: arrows[msg.Button]})
	case tea.KeyPressMsg:
		a.noticeLeft = 0
		switch {
		case key.Matches(msg, keys.interrupt):
			return tea.Quit
		case key.Matches(msg, keys.suspend):
			return tea.Suspend
		}
	}
	if a.prompt != nil {
		a.typeTime(msg)
		return nil
	}
	if request, used := a.top().handle(msg, a.scene()); used {
		if a.buckets.selected != "" && a.focus == (model.Target{}) {
			a.focus = a.scene().board.Target // a chosen bucket must not become another account's
		}
		return a.handle(request)
	}
	switch msg := msg.(type) {
	case tea.PasteMsg:
		return a.search(msg.Content)
	case tea.KeyPressMsg:
		if cmd, used := a.switchScreen(msg); used {
			return cmd
		}
		if !a.travel(msg) {
			return a.command(msg)
		}
	}
	return nil
}

// switchScreen handles the keys of the tabs. That of the screen on show closes it.
func (a *App) switchScreen(msg tea.KeyPressMsg) (cmd tea.Cmd, used bool) {
	var next screen
	switch i := slices.IndexFunc(a.tabs, func(t tab) bool { return key.Matches(msg, t.key) }); {
	case key.Matches(msg, keys.back):
		if len(a.stack) == 1 {
			a.buckets.show("")
		}
		a.stack = a.stack[:max(len(a.stack)-1, 1)]
		return nil, true
	case key.Matches(msg, keys.find):
		next = newFindScreen("", a.opts.View.Privacy)
	case i < 0:
		return nil, false
	default:
		next = a.tabs[i].screen
	}
	closing := next == screen(a.buckets) || next == a.top()
	if a.stack = a.stack[:1]; closing {
		return nil, true
	}
	a.stack = append(a.stack, next)
	switch opened := next.(type) {
	case *accountsScreen:
		opened.enter(a.scene())
	case *trendScreen:
		cmd = opened.enter(a.scene())
	}
	return cmd, true
}

// travel handles the keys that move the cursor.
func (a *App) travel(msg tea.KeyPressMsg) (used bool) {
	c := &a.cursor
	switch {
	case key.Matches(msg, keys.pause):
		c.togglePause()
		a.lastTick = time.Time{}
	case key.Matches(msg, keys.secondBack):
		c.step(-time.Second)
	case key.Matches(msg, keys.secondOn):
		c.step(time.Second)
	case key.Matches(msg, keys.minuteBack):
		c.step(-time.Minute)
	case key.Matches(msg, keys.minuteOn):
		c.step(time.Minute)
	case key.Matches(msg, keys.hourBack):
		c.step(-time.Hour)
	case key.Matches(msg, keys.hourOn):
		c.step(time.Hour)
	case key.Matches(msg, keys.goTo) && a.opts.ParseTime != nil:
		prompt := newField(maxTimeLength, "")
		a.prompt = &prompt
	case key.Matches(msg, keys.nextIncident, keys.previousIncident):
		a.jump(key.Matches(msg, keys.nextIncident))
	case key.Matches(msg, keys.slower, keys.faster) && c.following():
		a.say("Speed applies to the past: go back first, with H or N.")
	case key.Matches(msg, keys.slower):
		c.speed = neighbour(speeds, c.speed, -1)
	case key.Matches(msg, keys.faster):
		c.speed = neighbour(speeds, c.speed, 1)
	case key.Matches(msg, keys.latest):
		c.toLatest()
	case key.Matches(msg, keys.zoomIn):
		c.zoomOut(a.zoomOnShow(), -1)
	case key.Matches(msg, keys.zoomOut):
		c.zoomOut(a.zoomOnShow(), 1)
	default:
		return false
	}
	return true
}

func (a *App) zoomOnShow() time.Duration {
	s := a.scene()
	if b, ok := a.buckets.current(a.buckets.items(s)); ok && a.openTab() == screen(a.buckets) {
		return s.framing(b.LastThrottle).zoom
	}
	return s.zoom
}

func (a *App) jump(forward bool) {
	in, ok := a.cursor.adjacentIncident(a.snapshot.Timeline, forward)
	switch {
	case ok:
		a.focus = in.Target
		a.buckets.show(in.Bucket)
		a.cursor.seek(in.Span.To)
	case forward:
		a.say("No later incident.")
	default:
		a.say("No earlier incident.")
	}
}

func (a *App) command(msg tea.KeyPressMsg) tea.Cmd {
	switch {
	case key.Matches(msg, keys.quit):
		return tea.Quit
	case key.Matches(msg, keys.nextBoard):
		a.switchBoard(1)
	case key.Matches(msg, keys.previousBoard):
		a.switchBoard(-1)
	case key.Matches(msg, keys.save) && a.opts.Save != nil:
		return a.save()
	case key.Matches(msg, keys.copy, keys.copySummary):
		return a.askToCopy(key.Matches(msg, keys.copySummary))
	}
	i := slices.IndexFunc(a.opts.Actions, func(action Action) bool { return action.Key == msg.String() })
	if i < 0 {
		return nil
	}
	action := a.opts.Actions[i]
	return func() tea.Msg {
		action.Do()
		return noticeMsg(draw.Text(draw.Accent|draw.Bold, "Started: ").Add(draw.Plain, action.Help))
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
	a.buckets.show("")
}

// save writes the window on screen as a whole report. People's names stay out of a file.
func (a *App) save() tea.Cmd {
	save, view := a.opts.Save, a.exportView()
	view.ChartSpan = 0
	privacy := a.opts.View.Privacy
	return func() tea.Msg {
		path, err := save(view)
		if err != nil {
			return noticeMsg(draw.Text(draw.Bad|draw.Bold, "Not saved: ").Add(draw.Plain, privacy.Text(err.Error())))
		}
		return noticeMsg(draw.Text(draw.Good|draw.Bold, "Saved ").Add(draw.Plain, privacy.Text(path)))
	}
}

func (a *App) say(s string) { a.handle(noticeMsg(draw.Text(draw.Plain, s))) }
