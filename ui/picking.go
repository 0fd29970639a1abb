package ui

import (
	"context"
	"errors"
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/screen"
)

// Picker offers other subjects for the console to show. None of its methods may block.
type Picker interface {
	// Opened is told each time that the picker comes on screen.
	Opened()
	// Menu returns the choices as they now stand. What is typed may add to them.
	Menu(typed string) screen.Menu
	// Current returns the subject to show. Only opening a choice changes it.
	Current() *Subject
}

// picking is the picker, from when it opens until it closes.
type picking struct {
	list   *screen.Picker
	menu   screen.Menu // as on screen
	frame  []draw.Line
	giveUp context.CancelFunc // set while a choice is being opened
}

type (
	pollMsg     struct{ of *picking }
	switchedMsg struct {
		subject *Subject
		app     *App // nil unless the subject is new and has an engine
		err     error
	}
)

func (c *console) openPicker() tea.Cmd {
	c.picking = &picking{list: screen.NewPicker(c.subject.View.Privacy)}
	c.picker.Opened()
	return c.poll(pollMsg{c.picking})
}

// poll keeps the menu fresh for as long as the picker is open.
func (c *console) poll(msg pollMsg) tea.Cmd {
	const interval = 200 * time.Millisecond
	if msg.of != c.picking {
		return nil
	}
	c.picking.menu = c.picker.Menu(c.picking.list.Typed())
	return c.every(interval, func(time.Time) tea.Msg { return msg })
}

// pick handles input while the picker is open.
func (c *console) pick(msg tea.Msg) tea.Cmd {
	p := c.picking
	msg = resolveMouse(msg, p.frame)
	press, _ := msg.(tea.KeyPressMsg)
	switch back := key.Matches(press, keys.Back); {
	case key.Matches(press, keys.Interrupt), p.giveUp != nil && key.Matches(press, keys.Quit):
		return tea.Quit
	case key.Matches(press, keys.Suspend):
		return tea.Suspend
	case back && p.giveUp != nil:
		p.giveUp()
	case back && c.app != nil:
		c.picking = nil
	case back:
		p.list = screen.NewPicker(c.subject.View.Privacy)
	case key.Matches(press, keys.Switch) && p.list.Typed() == "": // out of habit, when it opened by itself
	case p.giveUp == nil && msg != nil:
		choice := p.list.Handle(msg, p.menu)
		if choice != nil {
			return c.startSwitch(*choice)
		}
		if key.Matches(press, keys.Open) && p.list.Typed() == keys.Quit.Help().Key { // as in vi and k9s
			return tea.Quit
		}
		p.menu = c.picker.Menu(p.list.Typed())
	}
	return nil
}

func (c *console) startSwitch(to screen.Choice) tea.Cmd {
	ctx, cancel := context.WithCancel(c.ctx)
	c.picking.giveUp = cancel
	from := c.subject
	return func() tea.Msg {
		defer cancel()
		msg := switchedMsg{err: to.Open(ctx), subject: c.picker.Current()}
		if msg.subject != from {
			msg.app = c.appFor(msg.subject)
		}
		return msg
	}
}

func (c *console) finishSwitch(msg switchedMsg) tea.Cmd {
	c.picking.giveUp, c.subject = nil, msg.subject
	switch {
	case msg.app != nil:
		c.app, c.picking = msg.app, nil
		return tea.Batch(c.pass(tea.WindowSizeMsg{Width: c.size.Width, Height: c.size.Height}), tag(c.app, c.app.Init()))
	case errors.Is(msg.err, context.Canceled):
		c.picking.list.Resume()
	case msg.err != nil:
		c.picking.list.Fail(msg.err)
	case c.app == nil: // there is more to pick, such as a profile's Region
		return c.openPicker()
	default:
		c.picking = nil
	}
	return nil
}

// drawPicker keeps the first row of the App's header, which says what is still being watched.
func (c *console) drawPicker() []draw.Line {
	head := draw.Text(draw.Accent|draw.Bold, " headroom")
	if c.app != nil && len(c.app.frame) > 0 {
		head = c.app.frame[0]
	}
	body := c.picking.list.Draw(c.picking.menu, c.size.WithHeight(max(c.size.Height-2, 0)), roomForBoxes(c.size))
	return c.size.Block(slices.Concat([]draw.Line{head}, body, []draw.Line{c.pickerFooter()}))
}

func (c *console) pickerFooter() draw.Line {
	left, quit := []keys.Hint{keys.HintFor(keys.Open, "switch"), keys.SelectHint, keys.BackHint}, keys.HintFor(keys.Interrupt, "quit")
	if c.subject.ASCII {
		left[1].Key = "up/down"
	}
	switch {
	case c.picking.giveUp != nil:
		left = []keys.Hint{keys.HintFor(keys.Back, "cancel")}
	case c.app == nil:
		left = left[:2]
	}
	var hints []draw.Line
	for _, h := range left {
		hints = append(hints, h.Line())
	}
	return draw.Concat(draw.Blank(1), draw.Spread(draw.Joined("  ", hints...), quit.Line(), c.size.Width-2))
}
