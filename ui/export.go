package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/screen"
)

// Results of the commands that take something out of the console.
type (
	// copyMsg brings the snapshot that is safe to copy from.
	copyMsg struct {
		masked  *model.Snapshot
		summary bool // whatever is selected
	}
	// doneMsg says in the footer how a command ended.
	doneMsg draw.Line
)

// exportView is the view on screen, held still and with people masked.
func (a *App) exportView() model.View {
	view := a.view()
	view.Window, view.Focus, view.Charts = a.snapshot.Window, a.scene().Board.Target, false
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
	masked := screen.NewScene(msg.masked, a.cursor.zoom)
	what, copied := "the summary", factsText(screen.Summary(masked))
	if top, ok := a.top().(screen.Copier); ok && !msg.summary {
		if title, facts := top.Copy(a.scene(), masked); len(facts) > 0 {
			what, copied = "the selected row", factsText(title, facts)
		}
	}
	a.show(draw.Text(draw.Good|draw.Bold, "Copied ").Add(draw.Plain, what).Add(draw.Muted, ". If nothing pastes, allow OSC 52 in your terminal."))
	return tea.SetClipboard(copied)
}

// save writes the window on screen as a whole report. People's names stay out of a file.
func (a *App) save() tea.Cmd {
	save, view, shown := a.opts.Save, a.exportView(), a.onScreen()
	view.ChartSpan, view.Causes = 0, false
	privacy := a.opts.View.Privacy
	return func() tea.Msg {
		path, err := save(view, shown)
		if err != nil {
			return doneMsg(draw.Text(draw.Bad|draw.Bold, "The report was not saved: ").Add(draw.Plain, privacy.Text(err.Error())))
		}
		return doneMsg(draw.Text(draw.Good|draw.Bold, "Saved the report as ").Add(draw.Plain, privacy.Text(path)))
	}
}

// onScreen has the selected incident's request to AWS Support or, if none is selected, the worst one's.
func (a *App) onScreen() present.OnScreen {
	scene := a.scene()
	var in *model.Incident
	for _, t := range a.tabs {
		if drafter, ok := t.screen.(screen.Drafter); ok {
			in = drafter.Incident(scene)
		}
	}
	if in == nil && len(scene.Board.Incidents) > 0 {
		in = &scene.Board.Incidents[0]
	}
	shown := present.OnScreen{Target: scene.Board.Target}
	if in != nil {
		shown.Incident, shown.Draft = in.Span, present.IncidentDraft(scene.Snapshot, scene.Board, in)
	}
	return shown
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
