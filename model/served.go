package model

import (
	"slices"

	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/wording"
)

// leavesOut reports whether a target is outside the view's Place.
func (f *frame) leavesOut(t call.Target) bool {
	return f.place != Target{} && !call.Target(f.place).Matches(call.Target(f.shown(t)))
}

// awaitSources makes a board that looks fine unknown while a source that may hold its traffic is loading or failing.
func (m *Mirror) awaitSources(b *Board, t call.Target, v verdict, at *frame) verdict {
	if !at.everySource || b.State.Severity() >= StateUnknown.Severity() {
		return v
	}
	if len(m.feeds) == 0 { // only the history has spoken
		b.State = StateUnknown
		return saying(wording.NoFeedYet{})
	}
	own := m.feedsOf(t)
	for _, f := range m.feeds {
		bears := slices.Contains(own, f) || f.Shows != 0 && f.Target == Target{}
		if status := f.status(at); bears && !status.Answers() && !status.NotAllowed {
			b.State = StateUnknown
			return saying(wording.SourceAwaited{}).and(status.finding(), Topic{Feed: f.Name}).then(saying(wording.SoFar{})).then(v)
		}
	}
	return v
}
