package ui

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"github.com/headroom/headroom/internal/query"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/ui/draw"
)

// tab is a screen with a key of its own. It keeps its filter and order while another is on show.
type tab struct {
	key    key.Binding
	name   string // empty if the header does not list it
	screen screen
}

func (a *App) newTabs() []tab {
	return []tab{
		{keys.buckets, "buckets", a.buckets},
		{keys.callers, "callers", newCallersScreen()},
		{keys.incidents, "incidents", newIncidentsScreen()},
		{keys.launches, "launches", a.launches},
		{keys.trend, "trend", a.trend},
		{keys.plan, "plan", newPlanScreen()},
		{keys.accounts, "accounts", newAccountsScreen()},
		{keys.data, "data", &dataScreen{}},
		{keys.help, "", &helpScreen{actions: a.opts.Actions, missing: missingKeys(a.opts)}},
	}
}

// missingKeys are those that need an option which is not set.
func missingKeys(opts Options) (missing []string) {
	if opts.Save == nil {
		missing = append(missing, keys.save.Help().Key)
	}
	if opts.ParseTime == nil {
		missing = append(missing, keys.goTo.Help().Key)
	}
	return missing
}

// openTab returns the screen of the tab that is on show, or that the one on show was opened from.
func (a *App) openTab() screen {
	if len(a.stack) > 1 {
		if _, detail := a.stack[1].(*detailScreen); !detail {
			return a.stack[1]
		}
	}
	return a.buckets
}

// tabBar lists the screens in the widest form that fits, and marks the one on show.
func (a *App) tabBar(s scene, width int) draw.Line {
	counts := map[string]int{
		keys.incidents.Help().Key: len(s.board.Incidents) + len(query.OtherLimits(s.board)),
		keys.launches.Help().Key:  lostLaunches(s.board),
		keys.trend.Help().Key:     countOf(s.trend, func(r *trend.Row) bool { return r.Outlook.Alarming() }),
	}
	bar := func(spell func(h hint, open bool) draw.Line) draw.Line {
		var parts []draw.Line
		for _, t := range slices.DeleteFunc(slices.Clone(a.tabs), func(t tab) bool { return t.name == "" }) {
			h, open := hintFor(t.key, t.name), t.screen == a.openTab()
			part := spell(h, open)
			for i := 0; open && i < len(part); i++ {
				part[i].Ink = draw.Accent | draw.Inverse | draw.Bold
			}
			parts = append(parts, part.OnClick(h.press()))
		}
		return draw.Joined(" ", parts...)
	}
	name := func(h hint) draw.Ink {
		if counts[h.key] > 0 {
			return draw.Warning
		}
		return draw.Muted
	}
	roomy := func(h hint, _ bool) draw.Line {
		if n := counts[h.key]; n > 0 {
			h.does += " (" + count(n) + ")"
		}
		return draw.Text(draw.Accent|draw.Bold, " "+h.key).Add(name(h), " "+h.does+" ")
	}
	tight := func(h hint, _ bool) draw.Line {
		return draw.Text(draw.Accent|draw.Bold, h.key).Add(draw.Faint, ":").Add(name(h), h.does)
	}
	keysOnly := func(h hint, open bool) draw.Line {
		if open {
			return tight(h, open)
		}
		return draw.Text(draw.Accent|draw.Bold, h.key)
	}
	return draw.FirstFitting(width, bar(roomy), bar(tight), bar(keysOnly))
}
