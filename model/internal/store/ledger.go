package store

import (
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/quotas"
)

// Ledger is everything held for one account and Region.
type Ledger struct {
	Target     call.Target
	Series     []*Series // the listed ones, and then those of the unlisted actions
	Unbucketed Timeline  // calls that also count outside the buckets
	Events     Timeline  // ECS's events, at the time that each was sent
	Usage      Usage
	Values     quotas.Values
	// UnmappedThrottles counts the refused calls to actions with no known bucket, also those that are no longer held.
	UnmappedThrottles int

	unlisted  unlisted
	granted   map[quotas.ID]quotas.Limit
	index     int32
	owned     span.Set // the time for which a feed of counts speaks alone
	posted    int      // records of ECS that count
	elsewhere int      // calls that other services refused
	// These say that it has had an ECS call that was throttled, and a call of any service that did not fail.
	sawThrottle, sawSuccess bool
	sawCall                 bool // of any service, with any outcome
}

// OnlyEvents reports whether it has ECS's events and no API call.
func (l *Ledger) OnlyEvents() bool { return l.HasCalls() && !l.sawCall }

// OnlyErrors reports whether it has ECS's throttles and no call that succeeded, as an export that was filtered does.
func (l *Ledger) OnlyErrors() bool { return l.sawThrottle && !l.sawSuccess }

// HasCalls reports whether any ECS record of the target has been seen.
func (l *Ledger) HasCalls() bool { return l.posted > 0 || l.SeesLaunches() }

// ThrottledElsewhere reports whether a service other than ECS has refused a call.
func (l *Ledger) ThrottledElsewhere() bool { return l.elsewhere > 0 }

// SeesLaunches reports whether a task event has been seen.
func (l *Ledger) SeesLaunches() bool { return l.Series[LaunchGroup].seesLaunches }

// NoteTaskEvent records that tasks have events of their own here.
func (l *Ledger) NoteTaskEvent() {
	if s := l.Series[LaunchGroup]; !s.seesLaunches {
		s.seesLaunches = true
		s.invalidate()
	}
}

func (l *Ledger) addUnbucketed(at call.Stamp, t *call.Class, session uint32, n int) {
	l.Unbucketed.add(at, t, session, n)
	if t.Unlisted {
		l.countUnlisted(at, t, n)
	}
}

func (l *Ledger) seriesOf(t *call.Class) *Series {
	switch {
	case t.Group != call.NoGroup:
		return l.Series[t.Group]
	case t.Unlisted:
		return l.action(t.Action).home
	}
	return nil
}

// Own gives iv over to a feed of counts, taking back what other feeds put there.
func (l *Ledger) Own(iv span.Interval) {
	takeBack := func(tl *Timeline, add func(call.Stamp, *call.Class, uint32, int)) {
		for _, b := range tl.within(iv) {
			for _, t := range slices.Clone(b.tallies) {
				if at := b.stampOf(t); t.Class.YieldsToCounts() && iv.Holds(at.Second()) {
					add(at, t.Class, t.Session, -int(t.Count))
				}
			}
		}
	}
	for _, s := range l.Series {
		takeBack(&s.Timeline, s.add)
	}
	takeBack(&l.Unbucketed, l.addUnbucketed)
	l.owned = l.owned.Plus(iv)
}
