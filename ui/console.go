package ui

import (
	"context"
	"reflect"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
)

// console is the root model. It holds what belongs to the terminal, and gives each subject an [App] of its own,
// so that nothing of one can show under the name of the next.
type console struct {
	ctx   context.Context
	every func(time.Duration, func(time.Time) tea.Msg) tea.Cmd // tea.Every, except in tests
	theme *draw.Theme
	size  draw.Area

	desktop desktop

	subject *Subject
	app     *App // nil until a subject has an engine

	picker  Picker   // nil if there is nothing to pick
	picking *picking // while the picker is open
}

func newConsole(ctx context.Context, first *Subject, picker Picker, every func(time.Duration, func(time.Time) tea.Msg) tea.Cmd) *console {
	c := &console{ctx: ctx, every: every, theme: draw.NewTheme(first.ASCII), subject: first, picker: picker}
	c.app = c.appFor(first)
	return c
}

// appFor may be called from any goroutine.
func (c *console) appFor(s *Subject) *App {
	if s.Engine == nil {
		return nil
	}
	app := newApp(c.ctx, s.Engine, s.Options)
	app.theme, app.every = c.theme, c.every
	return app
}

// Init starts the first subject, or the picker if that has nothing to show.
func (c *console) Init() tea.Cmd {
	if c.app == nil {
		return tea.Batch(tea.RequestBackgroundColor, c.openPicker())
	}
	return tag(c.app, c.app.Init())
}

// Update handles one message. The subject on screen goes on being read while the picker covers it.
func (c *console) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tagged:
		if n, ok := msg.msg.(notification); ok {
			return c, c.desktop.notify(n)
		}
		if msg.app != c.app {
			return c, nil
		}
		return c, c.pass(msg.msg)
	case tea.WindowSizeMsg:
		c.size = draw.Area{Width: msg.Width, Height: msg.Height}
	case tea.BackgroundColorMsg:
		c.theme.SetBackground(msg.IsDark())
	case tea.EnvMsg:
		c.desktop.env = msg
	case tea.NotificationSupportMsg:
		return c, c.desktop.send(msg.Supported)
	case loan:
		return c, tea.Exec(msg, nil)
	case pollMsg:
		return c, c.poll(msg)
	case switchedMsg:
		return c, c.finishSwitch(msg)
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		if c.picking != nil {
			return c, c.pick(msg)
		}
	}
	return c, c.pass(msg)
}

// pass gives a message to the App.
func (c *console) pass(msg tea.Msg) tea.Cmd {
	if c.app == nil {
		return nil
	}
	_, cmd := c.app.Update(msg)
	// It is a flag and not a message, or the keys that are typed next could overtake it.
	if c.app.wantsPicker {
		c.app.wantsPicker = false
		return tea.Batch(tag(c.app, cmd), c.openPicker())
	}
	return tag(c.app, cmd)
}

// View draws the App, or the picker over it.
func (c *console) View() tea.View {
	view := fullScreen("", c.subject.Mouse)
	if c.app != nil {
		view = c.app.View()
	}
	if c.picking != nil {
		c.picking.frame = c.drawPicker()
		view.SetContent(c.theme.Render(c.picking.frame))
	}
	return view
}

// last returns the subject on screen, with the view that it has there.
func (c *console) last() Subject {
	last := *c.subject
	if c.app != nil {
		last.View = c.app.view()
	}
	return last
}

// tagged is the result of an App's command. It is dropped if another App has come on screen since.
type tagged struct {
	app *App
	msg tea.Msg
}

var teaPackage = reflect.TypeFor[tea.QuitMsg]().PkgPath()

// tag marks the results of a command as an App's, but for those on which Bubble Tea itself must act.
func tag(app *App, cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() tea.Msg {
		msg := cmd()
		if batch, ok := msg.(tea.BatchMsg); ok {
			for i := range batch {
				batch[i] = tag(app, batch[i])
			}
		}
		if msg == nil || reflect.TypeOf(msg).PkgPath() == teaPackage {
			return msg
		}
		return tagged{app, msg}
	}
}
