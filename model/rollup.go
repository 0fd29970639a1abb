package model

import (
	"iter"
	"slices"
	"sort"
)

// rollUps is one bucket's minutes that have lost their seconds, oldest first.
// A day of many accounts has millions, and few have trouble, so that is kept apart.
type rollUps struct {
	minutes  []minuteLoad
	troubles map[int32]*trouble
	expired  totals // of minutes older still
}

func (r *rollUps) add(s summary) {
	r.minutes = append(r.minutes, s.minuteLoad)
	if s.trouble != nil {
		if r.troubles == nil {
			r.troubles = map[int32]*trouble{}
		}
		r.troubles[s.minute] = s.trouble
	}
}

// index returns the place of the first minute that starts at sec or later.
func (r *rollUps) index(sec int64) int {
	return sort.Search(len(r.minutes), func(i int) bool { return int64(r.minutes[i].minute)*60 >= sec })
}

// within yields the minutes that start in iv.
func (r *rollUps) within(iv interval) iter.Seq[summary] {
	return func(yield func(summary) bool) {
		for _, m := range r.minutes[r.index(iv.from):r.index(max(iv.from, iv.to))] {
			if !yield(summary{m, r.troubles[m.minute]}) {
				return
			}
		}
	}
}

// expire keeps only the totals of the minutes before sec.
func (r *rollUps) expire(sec int64) {
	for s := range r.within(interval{0, sec}) {
		r.expired.add(s)
		delete(r.troubles, s.minute)
	}
	r.minutes = slices.Delete(r.minutes, 0, r.index(sec))
}

// rollUp keeps only the summaries of minutes before seconds, and only the totals of those before minutes.
func (s *series) rollUp(seconds, minutes int64) {
	s.settle()
	for _, b := range s.dropBefore(seconds) {
		s.base = b.end
		for lane, sum := range b.sums {
			if sum.demand > 0 {
				s.rolled[lane].add(sum)
			}
		}
	}
	for _, b := range s.blocks[:max(0, len(s.blocks)-1)] {
		b.trim()
	}
	for lane := range s.buckets {
		s.rolled[lane].expire(minutes)
	}
	for key := range s.incidents {
		if key.span.to < minutes {
			delete(s.incidents, key)
		}
	}
}
