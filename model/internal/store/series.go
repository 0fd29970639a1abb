package store

import (
	"iter"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/bucket"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/level"
)

// Series is the calls on one group of buckets in one account and Region.
type Series struct {
	Timeline
	bucket.Group
	Classes int // that have drawn on it
	// UnlistedThrottles counts its throttled calls to unlisted actions, also those that are no longer held.
	UnlistedThrottles int
	// Restarted is the second from which its callers are known to have been as they are, or 0.
	Restarted int64

	rolled []rollUps      // by member; nil until it has had a call
	base   level.Position // after the rolled minutes

	eras         []era // oldest first; empty if its limits never changed at a known time
	usualCosts   map[call.Caller]*usualCost
	seesLaunches bool // task events count the tasks that RunTask's records do not show
	settled      bool // every block's sums and end are up to date
	version      int
}

func (s *Series) add(at call.Stamp, t *call.Class, session uint32, count int) {
	if s.rolled == nil {
		s.rolled = make([]rollUps, len(s.Buckets))
	}
	s.Timeline.add(at, t, session, count)
	s.settled = false
	s.version++
	if t.Outcome == call.Throttled && t.Unlisted {
		s.UnlistedThrottles += count
	} else if t.Outcome == call.Throttled {
		s.blockOf(at).throttled += count
	}
	if t.IsRunTask() {
		s.noteUsualCost(t, count)
	}
}

// Revision changes whenever the calls or the limits do, so that an analysis knows when it is out of date.
func (s *Series) Revision() int {
	s.settle()
	return s.version
}

// ChangedSince reports whether the calls or levels of any minute in iv are newer than a revision.
func (s *Series) ChangedSince(revision int, iv span.Interval) bool {
	s.settle()
	return slices.ContainsFunc(s.within(iv), func(b *block) bool { return b.revision > revision })
}

// HasSeconds reports whether any call in the minutes of iv is still held by the second.
func (s *Series) HasSeconds(iv span.Interval) bool { return len(s.within(iv)) > 0 }

// ThrottledMinutes returns the throttles of listed actions by minute, for the minutes that have their seconds.
func (s *Series) ThrottledMinutes() (throttles map[int64]int) {
	for _, b := range s.blocks {
		if b.throttled > 0 {
			if throttles == nil {
				throttles = map[int64]int{}
			}
			throttles[b.minute] = b.throttled
		}
	}
	return throttles
}

// Reading is how many admitted calls of a class named one resource in one minute.
type Reading struct {
	Minute   int64
	Class    *call.Class
	Resource uint16
	Count    int
}

// Readings yields what the reads named in the minutes that overlap iv, in order of time.
func (s *Series) Readings(iv span.Interval) iter.Seq[Reading] {
	return func(yield func(Reading) bool) {
		for _, b := range s.within(span.New(span.MinuteOf(iv.From)*60, iv.To)) {
			b.resources.fold()
			for _, t := range b.resources.tallies {
				if !yield(Reading{b.minute, t.Class, uint16(t.Session), int(t.Count)}) {
					return
				}
			}
		}
	}
}

// Expired returns the totals of one bucket's minutes that are no longer held.
func (s *Series) Expired(member int) level.Totals { return s.rolledOf(member).expired }

func (s *Series) setGroup(g bucket.Group) {
	changed := !slices.Equal(g.Limits, s.Limits)
	if s.Group = g; changed {
		s.invalidate()
	}
}

func (s *Series) invalidate() {
	for _, b := range s.blocks {
		b.changed = true
	}
	s.settled = false
	s.version++
}

// settle works out again the minutes that changed, and those after them until the levels are as they were.
func (s *Series) settle() {
	if s.settled {
		return
	}
	s.settleUsualCosts()
	blocks := s.within(span.Forever)
	for _, b := range blocks {
		b.fold()
	}
	w := newWalker(s, span.Forever.To)
	at, moved, afterChange := s.base, false, false
	for i, b := range blocks {
		// A second's timing depends on its neighbours, which may lie in the next minute.
		besideChange := afterChange || (i+1 < len(blocks) && blocks[i+1].changed)
		afterChange = b.changed
		if b.changed || besideChange || moved {
			w.Start(at)
			b.sums, b.refusals = w.summarise(b, span.Forever, b.sums)
			moved = !w.Equal(b.end)
			b.end = level.Position{At: w.At, Tracks: append(b.end.Tracks[:0], w.Tracks...)}
			b.changed, b.revision = false, s.version
		}
		at = b.end
	}
	s.settled = true
}

// positionBefore returns the position at the start of the first block that ends after sec.
func (s *Series) positionBefore(sec int64) level.Position {
	s.settle()
	if i := s.index(sec); i > 0 {
		return s.blocks[i-1].end
	}
	return s.base
}

// Unused reports whether the series has never had a call.
func (s *Series) Unused() bool { return s.byMinute == nil }
