package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui"
)

// traffic is an engine that has been given data, and the view of it that the user asked for.
type traffic struct {
	*loop.Loop
	view  model.View
	label string // where the data came from
	// cutShort says why the live sources did not read the whole window, if they did not.
	cutShort string
	// withPast, if set, stands in for the Loop in a console, and reaches back through the history.
	withPast ui.Engine
	// readPast, if set, streams all the days behind the data, for a trend.
	readPast func(ctx context.Context, progress func(share float64), emit func(model.Batch) error) error
}

func (t *traffic) engine() ui.Engine {
	if t.withPast != nil {
		return t.withPast
	}
	return t.Loop
}

// snapshot takes the view that was asked for, with the warnings that only the command line knows of.
func (t *traffic) snapshot() *model.Snapshot {
	s := *t.Snapshot(t.view)
	if t.cutShort != "" {
		s.Warnings = slices.Concat([]string{t.cutShort}, s.Warnings)
	}
	return &s
}

// readTraffic reads the inputs, or the live sources if there are none, and takes a snapshot.
func (inv *invocation) readTraffic(ctx context.Context, inputs []string) (*traffic, *model.Snapshot, error) {
	if len(inputs) == 0 {
		return inv.readLive(ctx)
	}
	t, err := inv.readSaved(ctx, inputs)
	if err != nil {
		return nil, nil, err
	}
	return t, t.snapshot(), nil
}

func (inv *invocation) mirrorOptions(regions []string, window model.Span) model.Options {
	return model.Options{
		Rules: inv.rules, Aliases: inv.aliases, Tools: inv.tools, Only: inv.only, Zone: inv.zone,
		Regions: regions, Window: window, Privacy: inv.exportPrivacy(), Each: loop.OnEveryCore,
	}
}

func (inv *invocation) newMirror(regions []string, window model.Span) *model.Mirror {
	return model.New(inv.mirrorOptions(regions, window))
}

func (inv *invocation) exportView(window model.Span) model.View {
	return model.View{
		Window: window, Horizon: inv.horizon, Privacy: inv.exportPrivacy(),
		Charts: inv.format == "html", ShortNames: inv.format == "html" || inv.format == "summary",
	}
}

// named returns a board's target for people to read: the account's alias or profile goes before its ID.
func named(b model.Board) model.Target {
	return model.Target{Account: strings.TrimSpace(cmp.Or(b.Alias, b.Profile) + " " + b.Target.Account), Region: b.Target.Region}
}

func placeOf(b model.Board) string { return words.Place(named(b).Account, b.Target.Region) }

// bareBoard returns a board with only its names, as an export shows them.
func (inv *invocation) bareBoard(t model.Target, profile string) model.Board {
	p := inv.exportPrivacy()
	return model.Board{Target: model.Target{Account: p.Text(t.Account), Region: t.Region}, Alias: p.Text(inv.aliases[t.Account]), Profile: p.Profile(profile)}
}

func (inv *invocation) warn(s *model.Snapshot) {
	for _, warning := range s.Warnings {
		inv.tell("warning: " + warning)
	}
}
