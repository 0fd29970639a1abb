package ui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/screen"
	"github.com/headroom/headroom/ui/widget"
)

// input offers a message to the screen on top, and then to the console's own keys.
func (a *App) input(msg tea.Msg) tea.Cmd {
	a.onShow = a.scene().Board.Target
	switch msg := msg.(type) {
	case tea.MouseClickMsg, tea.MouseWheelMsg:
		return a.follow(resolveMouse(msg, a.frame))
	case tea.KeyPressMsg:
		a.messageLeft = 0
		switch {
		case key.Matches(msg, keys.Interrupt):
			return tea.Quit
		case key.Matches(msg, keys.Suspend):
			return tea.Suspend
		}
	}
	if a.prompt != nil {
		a.typeTime(msg)
		return nil
	}
	if request, used := a.top().Handle(msg, a.scene()); used {
		if a.buckets.Chosen() != "" && a.focus == (model.Target{}) {
			a.focus = a.scene().Board.Target // a chosen bucket must not become another account's
		}
		return a.follow(request)
	}
	switch msg := msg.(type) {
	case tea.PasteMsg:
		return a.search(msg.Content)
	case tea.KeyPressMsg:
		if cmd, used := a.switchScreen(msg); used {
			return cmd
		}
		if !a.steer(msg) && !a.travel(msg) {
			return a.command(msg)
		}
	}
	return nil
}

// resolveMouse returns what a click on a frame or a turn of the wheel stands for, which may be nil. It leaves other input as it is.
func resolveMouse(msg tea.Msg, frame []draw.Line) tea.Msg {
	switch msg := msg.(type) {
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && msg.Y >= 0 && msg.Y < len(frame) {
			return frame[msg.Y].At(msg.X).Click
		}
		return nil
	case tea.MouseWheelMsg:
		arrows := map[tea.MouseButton]rune{tea.MouseWheelUp: tea.KeyUp, tea.MouseWheelDown: tea.KeyDown}
		return tea.KeyPressMsg{Code: arrows[msg.Button]}
	}
	return msg
}

// follow takes what a screen answers with or a click stands for, which is more input or a request.
func (a *App) follow(msg tea.Msg) tea.Cmd {
	switch msg.(type) {
	case tea.KeyPressMsg, widget.Pick:
		return a.input(msg)
	}
	return a.grant(msg)
}

// switchScreen handles the keys of the tabs. That of the screen on show closes it.
func (a *App) switchScreen(msg tea.KeyPressMsg) (cmd tea.Cmd, used bool) {
	if key.Matches(msg, keys.Back) {
		if len(a.stack) == 1 {
			a.buckets.Show("")
		}
		a.stack = a.stack[:max(len(a.stack)-1, 1)]
		return nil, true
	}
	if key.Matches(msg, keys.Switch) {
		if a.wantsPicker = a.opts.Picks != ""; !a.wantsPicker {
			a.say("Saved data has no profile or Region to switch to. Press " + screen.AccountsKey + " for its accounts.")
		}
		return nil, true
	}
	i := slices.IndexFunc(a.tabs, func(t tab) bool { return t.key == msg.String() })
	if i < 0 {
		return nil, false
	}
	next := a.tabs[i].screen
	closing := next == a.stack[0] || next == a.top()
	if a.stack = a.stack[:1]; closing {
		return nil, true
	}
	a.stack = append(a.stack, next)
	if o, ok := next.(screen.Opener); ok {
		cmd = a.grant(o.Opened(a.scene()))
	}
	return cmd, true
}
