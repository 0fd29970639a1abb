package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/screen"
)

// Simulation is the demo's AWS, which keys can change. Its methods do not block, and most answer with a sentence for the footer.
type Simulation interface {
	// Fix reports false if the remedy has been applied already.
	Fix(in *model.Incident, remedy model.Remedy) (said string, fresh bool)
	// Relieve follows the advice for some other limits.
	Relieve(t model.Target, kinds []model.OtherLimit) string
	Raise(t model.Target, bucket quotas.ID) string
	ScaleTraffic(steps int) string
	Wave(t model.Target) string
	Sweep(t model.Target) string
	// Changes lists what the methods above have changed, in a few words each.
	Changes(t model.Target) []string

	Pause(paused bool)
	SpeedUp(steps int)
	Speed() float64
}

// Demo is a simulation, and how its story opens.
type Demo struct {
	Simulation
	Bucket quotas.ID // to select; empty follows the worst
	Watch  string    // what to watch for
}

// withDemoHints puts the simulation's keys before the main screen's own, while the present is on show.
func (a *App) withDemoHints(hints []keys.Hint) []keys.Hint {
	if a.opts.Demo == nil || !a.cursor.following() {
		return hints
	}
	hints = slices.DeleteFunc(hints, func(h keys.Hint) bool { return h.Key == keys.Pause.Help().Key })
	pause := keys.HintFor(keys.Pause, "pause")
	if a.cursor.held {
		pause.Does = "play"
	}
	return append([]keys.Hint{
		keys.HintFor(keys.Fix, "fix"), keys.HintFor(keys.Raise, "limit"), {Key: "( )", Does: "traffic"}, pause, {Key: "< >", Does: "speed"},
		keys.HintFor(keys.Wave, "launch wave"), keys.HintFor(keys.Sweep, "sweep"),
	}, hints...)
}

// steer handles the simulation's keys. In the past, those of time move the cursor as they always do.
func (a *App) steer(msg tea.KeyPressMsg) (used bool) {
	sim, target, present := a.opts.Demo, a.scene().Board.Target, a.cursor.following()
	switch {
	case sim == nil:
		return false
	case key.Matches(msg, keys.Pause) && present:
		a.cursor.held = !a.cursor.held
	case key.Matches(msg, keys.Slower) && present:
		sim.SpeedUp(-1)
	case key.Matches(msg, keys.Faster) && present:
		sim.SpeedUp(1)
	case key.Matches(msg, keys.Fix):
		a.fix()
	case key.Matches(msg, keys.Raise):
		a.raise()
	case key.Matches(msg, keys.LessTraffic):
		a.changed(sim.ScaleTraffic(-1))
	case key.Matches(msg, keys.MoreTraffic):
		a.changed(sim.ScaleTraffic(1))
	case key.Matches(msg, keys.Wave):
		a.changed(sim.Wave(target))
		a.buckets.Show(quotas.FargateOnDemand)
	case key.Matches(msg, keys.Sweep):
		a.changed(sim.Sweep(target))
		a.buckets.Show("task-definition-read")
	default:
		return false
	}
	return true
}

// changed says what a key did, and leaves the past, where that cannot be seen.
func (a *App) changed(sentence string) {
	if a.show(draw.Text(draw.Accent|draw.Bold, sentence)); !a.cursor.following() {
		a.cursor.toLatest()
	}
}

// subject returns what the screen on show is about, or else the main screen.
func (a *App) subject() screen.Subject {
	if p, ok := a.top().(screen.Pointer); ok {
		return p.Subject(a.scene())
	}
	return a.buckets.Subject(a.scene())
}

// fix applies the fix on show, and goes to the gauge that will recover.
func (a *App) fix() {
	switch s := a.subject(); {
	case s.Remedy != nil:
		for _, in := range s.Incidents[1:] {
			a.opts.Demo.Fix(in, *s.Remedy)
		}
		said, fresh := a.opts.Demo.Fix(s.Incidents[0], *s.Remedy)
		if !fresh && len(s.Others) > 0 {
			said = a.opts.Demo.Relieve(s.Target, s.Others)
		}
		a.changed(said)
		a.visit(screen.Visit{Target: s.Incidents[0].Target, Bucket: s.Incidents[0].Bucket})
	case len(s.Others) > 0:
		a.changed(a.opts.Demo.Relieve(s.Target, s.Others))
	case len(s.Incidents) > 0:
		a.say("headroom has found no fix for this incident yet.")
	default:
		a.say("There is no fix yet. headroom advises one once a call is throttled.")
	}
}

func (a *App) raise() {
	s := a.subject()
	if s.Bucket == "" {
		a.say("Select one of ECS's buckets to raise its limit.")
		return
	}
	a.changed(a.opts.Demo.Raise(s.Target, s.Bucket))
}

// keepPace stops the simulation while it is paused, and while the user looks back.
func (a *App) keepPace() {
	if a.opts.Demo != nil {
		a.opts.Demo.Pause(a.cursor.held || !a.cursor.following())
		a.cursor.pace = a.opts.Demo.Speed()
	}
}

// guideFrom is the height from which the demo's guide gets a row.
const guideFrom = 16

// guide says what to watch for and, once a key has changed something, what that is and whether it has helped.
func (a *App) guide(s screen.Scene) []draw.Line {
	if a.opts.Demo == nil || a.size.Height < guideFrom || a.openTab().key == screen.HelpKey {
		return nil
	}
	labelled := func(label, text string) draw.Line {
		return draw.Text(draw.Projected|draw.Bold, " "+label+": ").Add(draw.Plain, text)
	}
	changes := a.opts.Demo.Changes(s.Board.Target)
	if len(changes) == 0 {
		return []draw.Line{labelled("Watch", a.opts.Demo.Watch).Clip(a.size.Width)}
	}
	changed := labelled("Changed", strings.Join(changes, ", "))
	return []draw.Line{draw.FirstFitting(a.size.Width, draw.Joined(" · ", changed, calm(s.Board)), changed).Clip(a.size.Width)}
}

// calm counts the time since the last trouble, which shows a cure well before the verdict can be sure of it.
func calm(board *model.Board) draw.Line {
	switch calm, troubled := present.CalmFor(board); {
	case !troubled:
		return nil
	case calm <= present.JustNow:
		return draw.Text(draw.Bad, "just throttled")
	default:
		return draw.Text(draw.Good, "no throttle for "+words.Duration(calm))
	}
}
