package ui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/screen"
)

// tabsFrom is the height from which the header can spare the tabs a row.
const tabsFrom = 20

// smallest is the least that the console is drawn in.
var smallest = draw.Area{Width: 40, Height: 10}

// View draws the console.
func (a *App) View() tea.View {
	if !a.drawn {
		a.frame = a.draw()
		a.content, a.drawn = a.theme.Render(a.frame), true
	}
	view := fullScreen(a.content, a.opts.Mouse)
	view.WindowTitle = a.windowTitle()
	return view
}

func fullScreen(content string, mouse bool) tea.View {
	view := tea.NewView(content)
	view.AltScreen = true
	if mouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	return view
}

func (a *App) draw() []draw.Line {
	s := a.scene()
	if a.size.Width < smallest.Width || a.size.Height < smallest.Height {
		return a.size.Block(slices.Concat(
			screen.StatusOf(s.Snapshot.State).Label().Wrap(a.size.Width),
			draw.Text(draw.Muted, fmt.Sprintf("Make the window at least %d by %d, or press q to quit.", smallest.Width, smallest.Height)).Wrap(a.size.Width)))
	}
	h := header{scene: s, cursor: a.cursor, label: a.opts.View.Privacy.Text(a.opts.Label), profile: a.opts.Profile, overdue: a.overdue}
	if a.size.Height >= tabsFrom {
		h.tabs = func(width int) draw.Line { return a.tabs.bar(s, a.openTab().key, width) }
	}
	head := h.draw(a.size.Width)
	var notices []draw.Line
	if len(a.stack) == 1 {
		notices = screen.NoticeRows(a.runNotices, a.size)
	}
	notices = append(notices, a.guide(s)...)
	body := a.size.WithHeight(a.size.Height - len(head) - len(notices) - 1)
	return a.size.Block(slices.Concat(head, body.Block(a.top().Draw(s, body)), notices, []draw.Line{a.footer(s)}))
}
