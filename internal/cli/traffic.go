package cli

import (
	"context"
	"slices"

	"github.com/headroom/headroom/internal/feed"
	"github.com/headroom/headroom/model"
)

// traffic is an engine that has been given data, and the view of it that the user asked for.
type traffic struct {
	*feed.Loop
	view  model.View
	label string // where the data came from
	// cutShort says why the live sources did not read the whole window, if they did not.
	cutShort string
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

func (inv *invocation) newMirror(regions []string, window model.Span) *model.Mirror {
	return model.New(model.Options{Rules: inv.rules, Aliases: inv.aliases, Regions: regions, Window: window, Each: feed.OnEveryCore})
}

func (inv *invocation) exportView(window model.Span) model.View {
	return model.View{Window: window, Horizon: inv.horizon, Privacy: inv.exportPrivacy()}
}

func (inv *invocation) warn(s *model.Snapshot) {
	for _, warning := range s.Warnings {
		inv.tell("warning: " + warning)
	}
}
