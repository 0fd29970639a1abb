package model

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/headroom/headroom/quotas"
)

// timeline is tallies by minute. Only minutes with calls exist, so time between them costs nothing.
type timeline struct {
	byMinute map[int64]*block
	blocks   []*block
	unsorted bool
}

func (tl *timeline) add(at stamp, t *trait, session uint32, count int) {
	minute := minuteOf(at.second())
	b := tl.byMinute[minute]
	if b == nil {
		if tl.byMinute == nil {
			tl.byMinute = map[int64]*block{}
		}
		b = &block{minute: minute}
		tl.byMinute[minute] = b
		tl.unsorted = tl.unsorted || (len(tl.blocks) > 0 && tl.blocks[len(tl.blocks)-1].minute > minute)
		tl.blocks = append(tl.blocks, b)
	}
	b.add(at, t, session, count)
}

// index returns the place of the first block that ends after sec.
func (tl *timeline) index(sec int64) int {
	if tl.unsorted {
		slices.SortFunc(tl.blocks, func(a, b *block) int { return cmp.Compare(a.minute, b.minute) })
		tl.unsorted = false
	}
	return sort.Search(len(tl.blocks), func(i int) bool { return tl.blocks[i].minute >= minuteOf(sec) })
}

// within returns the blocks that overlap iv, in order.
func (tl *timeline) within(iv interval) []*block {
	if iv.empty() {
		return nil
	}
	first := tl.index(iv.from)
	return tl.blocks[first:tl.index(iv.to+59)]
}

// tallies yields each tally in iv with its second, in order of time.
func (tl *timeline) tallies(iv interval) iter.Seq2[int64, tally] {
	return func(yield func(int64, tally) bool) {
		for _, b := range tl.within(iv) {
			b.fold()
			for _, t := range b.tallies {
				if sec := b.minute*60 + int64(t.at.second()); iv.holds(sec) && !yield(sec, t) {
					return
				}
			}
		}
	}
}

// dropBefore removes and returns the blocks that end by sec.
func (tl *timeline) dropBefore(sec int64) []*block {
	n := tl.index(sec)
	dropped := slices.Clone(tl.blocks[:n])
	for _, b := range dropped {
		delete(tl.byMinute, b.minute)
	}
	tl.blocks = slices.Delete(tl.blocks, 0, n)
	return dropped
}

// series is the calls on one group of buckets in one account and Region. A group is a single
// bucket, except for those that a RunTask ties together.
type series struct {
	timeline
	buckets []quotas.Bucket // by lane
	limits  []quotas.Limit  // by lane, less what EKS pods take

	rolled [maxLanes]rollUps
	base   position // after the rolled minutes

	habits  map[Caller]*habit
	settled bool // every block's sums and end are up to date
	version int  // changes with the calls or the limits, so that analyses can be cached

	outlook   *outlook
	fitted    [maxLanes]fitted
	incidents map[incidentKey]*diagnosis
}

func (s *series) add(at stamp, t *trait, session uint32, count int) {
	s.timeline.add(at, t, session, count)
	s.settled = false
	s.version++
	if t.isRunTask() {
		s.noteHabit(t, count)
	}
}

func (s *series) setLimits(buckets []quotas.Bucket, podsPerSecond float64) {
	limits := make([]quotas.Limit, len(buckets))
	for lane, b := range buckets {
		limits[lane] = b.Limit
		if b.ID == quotas.FargateOnDemand && podsPerSecond > 0 {
			limits[lane].Refill -= podsPerSecond
			if limits[lane].Refill <= 0 {
				limits[lane] = quotas.Limit{} // the pods alone keep it empty
			}
		}
	}
	s.buckets = buckets
	if !slices.Equal(limits, s.limits) {
		s.limits = limits
		s.invalidate()
	}
}

func (s *series) invalidate() {
	for _, b := range s.blocks {
		b.changed = true
	}
	s.settled = false
	s.version++
}

// settle works out again the minutes that changed, and those after them until the levels are as they were.
func (s *series) settle() {
	if s.settled {
		return
	}
	s.settleHabits()
	blocks := s.within(forever)
	for _, b := range blocks {
		b.fold()
	}
	w := newWalker(s, forever.to)
	at, moved, afterChange := s.base, false, false
	for i, b := range blocks {
		// A second's timing depends on its neighbours, which may lie in the next minute.
		besideChange := afterChange || (i+1 < len(blocks) && blocks[i+1].changed)
		afterChange = b.changed
		if b.changed || besideChange || moved {
			w.start(at)
			b.sums = w.summarise(b, forever, b.sums)
			moved = !w.equal(b.end)
			b.end = position{w.at, append(b.end.tracks[:0], w.tracks...)}
			b.changed = false
		}
		at = b.end
	}
	s.settled = true
}

// positionBefore returns the position at the start of the first block that ends after sec.
func (s *series) positionBefore(sec int64) position {
	s.settle()
	if i := s.index(sec); i > 0 {
		return s.blocks[i-1].end
	}
	return s.base
}
