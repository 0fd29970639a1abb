package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// copier is a screen whose selected row can be copied.
type copier interface {
	// copy finds the row that is selected in one scene, and words it from the same scene with people masked.
	// It returns no facts if there is none.
	copy(shown, masked scene) (title string, facts []draw.Fact)
}

// copyMsg brings the snapshot that is safe to copy from.
type copyMsg struct {
	masked  *model.Snapshot
	summary bool // whatever is selected
}

// exportView is the view on screen, held still and with people masked.
func (a *App) exportView() model.View {
	view := a.view()
	view.Window, view.Focus, view.Charts = a.snapshot.Window, a.scene().board.Target, false
	if view.Privacy == model.ShowPeople {
		view.Privacy = model.MaskPeople
	}
	return view
}

func (a *App) askToCopy(summary bool) tea.Cmd {
	engine, view := a.engine, a.exportView()
	return func() tea.Msg { return copyMsg{engine.Snapshot(view), summary} }
}

// copy asks the terminal to set its clipboard, which works over SSH too. No terminal says whether it did.
func (a *App) copy(msg copyMsg) tea.Cmd {
	masked := newScene(msg.masked, a.cursor.zoom)
	what, copied := "the summary", summaryText(masked)
	if screen, ok := a.top().(copier); ok && !msg.summary {
		if title, facts := screen.copy(a.scene(), masked); len(facts) > 0 {
			what, copied = "the selected row", factsText(title, facts)
		}
	}
	a.handle(noticeMsg(draw.Text(draw.Good|draw.Bold, "Copied ").Add(draw.Plain, what).Add(draw.Muted, ", if the terminal allows it (OSC 52)")))
	return tea.SetClipboard(copied)
}

func factsText(title string, facts []draw.Fact) string {
	rows := []string{title}
	for _, f := range facts {
		if f.Value.Width() > 0 {
			rows = append(rows, draw.Joined(": ", draw.Text(draw.Plain, f.Label), f.Value).String())
		}
	}
	return strings.Join(rows, "\n")
}

// heading says whose figures follow, and from when.
func (s scene) heading(subject string) string {
	return draw.Joined(" · ", draw.Text(draw.Plain, subject), s.place(s.board.Target), draw.Text(draw.Plain, s.on(noDay).zonedInterval(s.Window))).String()
}

// summaryText is a few lines for an incident channel.
func summaryText(s scene) string {
	st, verdict := s.headline()
	facts := []draw.Fact{{Label: "", Value: verdict}}
	if others := troubledBoards(s); len(others) > 0 {
		const named = 5
		var names []draw.Line
		for _, b := range others[:min(len(others), named)] {
			names = append(names, draw.Text(draw.Plain, s.accountName(b.Target)+" "+b.Target.Region+" "+statusOf(b.State).word))
		}
		facts = append(facts, draw.Fact{Label: "Also", Value: draw.Joined(", ", draw.Joined(", ", names...), andMore(len(others)-named))})
	}
	if list := caveats(s); len(list) > 0 {
		facts = append(facts, draw.Fact{Label: "Note", Value: draw.Joined(" ", list[0].text, andMore(len(list)-1))})
	}
	if len(s.Boards) == 0 {
		return factsText(strings.ToUpper(st.word), facts)
	}
	return factsText(s.heading(strings.ToUpper(st.word)), facts)
}
