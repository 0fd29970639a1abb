package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/screen"
)

// foundMsg is the engine's answer to a search.
type foundMsg struct {
	query   string
	matches []model.Match
}

// grant does what a screen, or a click on one, asks for.
func (a *App) grant(request tea.Msg) tea.Cmd {
	switch r := request.(type) {
	case screen.Open:
		a.stack = append(a.stack, r.Screen)
	case screen.Visit:
		a.visit(r)
	case screen.Search:
		return a.search(string(r))
	case screen.WantTrend:
		return a.trend.start(a.snapshot.Now)
	case screen.Say:
		a.say(string(r))
	case seekMsg:
		a.cursor.seek(time.Time(r))
	}
	return nil
}

func (a *App) visit(to screen.Visit) {
	a.stack, a.focus = a.stack[:1], to.Target
	a.buckets.Show(to.Bucket)
	if to.Launch != "" {
		launches := screenOf[*screen.Launches](a.tabs)
		launches.Show(to.Launch)
		a.stack = append(a.stack, launches)
	}
	if !to.At.IsZero() {
		a.cursor.seek(to.At)
	}
}

func (a *App) search(query string) tea.Cmd {
	if finder := screenOf[*screen.Find](a.tabs); a.top() != screen.Screen(finder) {
		finder.Start(query)
		a.stack = append(a.stack[:1], finder)
	}
	a.lookedUp = query
	engine, privacy := a.engine, a.opts.View.Privacy
	return func() tea.Msg { return foundMsg{query, engine.Find(query, privacy)} }
}
