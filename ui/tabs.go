package ui

import (
	"slices"
	"strconv"

	"charm.land/bubbles/v2/key"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/screen"
)

// tab is a row of the table of screens, and its screen. That keeps its filter and order while another is on show.
type tab struct {
	screenRow
	screen screen.Screen
}

type tabs []tab

func newTabs(opts Options) (all tabs) {
	given := screen.Setup{Privacy: opts.View.Privacy, Keys: keyGroups(opts)}
	for _, row := range screenTable {
		all = append(all, tab{row, row.create(given)})
	}
	return all
}

// screenOf returns the one screen of a type.
func screenOf[S screen.Screen](all tabs) (found S) {
	for _, t := range all {
		if s, ok := t.screen.(S); ok {
			found = s
		}
	}
	return found
}

// keyGroups are the keys that work in a run.
func keyGroups(opts Options) []keys.Group {
	var screens, actions []key.Binding
	for _, row := range screenTable {
		if row.help != "" {
			screens = append(screens, keys.Plain(row.key, row.help))
		}
	}
	if opts.Picks != "" {
		screens = append(screens, keys.Plain(keys.Switch.Help().Key, "switch "+string(opts.Picks)))
	}
	if opts.Demo != nil {
		actions = keys.Simulation()
	}
	groups := append(keys.Groups(screens), keys.Group{Title: "Simulation", Bindings: actions})
	for i, g := range groups {
		groups[i].Bindings = slices.DeleteFunc(g.Bindings, func(b key.Binding) bool { return !opts.offers(b.Help().Key) })
	}
	return groups
}

// bar lists the screens in the widest form that fits, and marks the one whose key is open.
func (all tabs) bar(s screen.Scene, open string, width int) draw.Line {
	var roomy, tight, keysOnly []draw.Line
	for _, t := range all {
		if t.tab == "" {
			continue
		}
		ink, counted := draw.Muted, t.tab
		if a, ok := t.screen.(screen.Alerter); ok {
			if n := a.Alerts(s); n > 0 {
				ink, counted = draw.Warning, t.tab+" ("+strconv.Itoa(n)+")"
			}
		}
		short := draw.Text(draw.Accent|draw.Bold, t.key)
		middle := short.Add(draw.Faint, ":").Add(ink, t.tab)
		long := draw.Text(draw.Accent|draw.Bold, " "+t.key).Add(ink, " "+counted+" ")
		if t.key == open {
			const marked = draw.Accent | draw.Inverse | draw.Bold
			long, middle = draw.Text(marked, long.String()), draw.Text(marked, middle.String())
			short = middle
		}
		press := keys.Press(t.key)
		roomy, tight, keysOnly = append(roomy, long.OnClick(press)), append(tight, middle.OnClick(press)), append(keysOnly, short.OnClick(press))
	}
	return draw.FirstFitting(width, draw.Joined(" ", roomy...), draw.Joined(" ", tight...), draw.Joined(" ", keysOnly...))
}
