package lookup

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/headroom/headroom/internal/span"
)

const (
	minutesInDay = 24 * 60
	// minutesEachDay are sampled of each bucket, if there is time.
	minutesEachDay = 2
	// sampleMargin is the seconds read on each side of a minute, so that a sweep across its edge is whole.
	sampleMargin = 5
	// leastSampled is the share of its capacity that a bucket must be asked for in some minute to be sampled.
	// Under it, the totals prove room for four times the traffic.
	leastSampled = 0.25
)

// sampler reads only each day's busiest minutes.
type sampler struct {
	samples          []task // those still to read, in order
	sampled, skipped int
}

// planSamples lists the busiest minutes of each UTC day. All days' busiest come before any second busiest,
// buckets in the order of how much they tell for their cost, and each one's days from coarse to fine,
// so that a read which is cut short still spans them.
func planSamples(k *knowledge) (samples []task) {
	for g := range k.buckets() {
		if g.unmapped || g.risk.load == 0 || (len(g.risk.open) == 0 && float64(g.risk.calls.at(g.risk.busiest)) < leastSampled*g.limit.Capacity) {
			continue
		}
		days := g.risk.busiestMinutes()
		for pass := range minutesEachDay {
			first, cost := len(samples), 0
			for _, minutes := range days {
				if pass < len(minutes) {
					minute := span.Minute(minutes[pass])
					part := span.Of(span.Interval{From: minute.From - sampleMargin, To: minute.To + sampleMargin}.Clip(k.window))
					samples, cost = append(samples, task{group: g, unread: part, tier: tier(pass)}), cost+k.groupCost(g, part)
				}
			}
			for i := first; i < len(samples); i++ {
				samples[i].rank = float64(cost) / g.risk.load
			}
		}
	}
	slices.SortStableFunc(samples, compareTasks)
	return samples
}

// busiestMinutes returns those of each day that had calls: the last day's, then ever closer days between it and the first.
func (r risk) busiestMinutes() [][]int64 {
	byDay := map[uint8][]int64{}
	last := r.calls.first + r.calls.minutes() - 1
	for minute := last; minute >= r.calls.first; minute-- {
		if r.calls.at(minute) == 0 {
			continue
		}
		order := bits.Reverse8(uint8(last/minutesInDay - minute/minutesInDay))
		best := slices.Concat(byDay[order], []int64{minute})
		slices.SortStableFunc(best, func(a, b int64) int { return cmp.Compare(r.calls.at(b), r.calls.at(a)) })
		byDay[order] = best[:min(len(best), minutesEachDay)]
	}
	var days [][]int64
	for _, order := range slices.Sorted(maps.Keys(byDay)) {
		days = append(days, byDay[order])
	}
	return days
}

// next drops the samples that have been read, and those that there is no time for.
func (s *sampler) next(k *knowledge, m Moment) (task, bool) {
	for ; len(s.samples) > 0; s.samples = s.samples[1:] {
		t := s.samples[0]
		if t.unread = k.unread(t.group).Within(t.unread); len(t.unread) == 0 {
			s.sampled++
		} else if t.cost = k.groupCost(t.group, t.unread); t.cost <= m.Pages {
			return t, true
		} else {
			s.skipped++
		}
	}
	return task{}, false
}

// backlog is the pages that the samples still to read will take.
func (s *sampler) backlog(k *knowledge) (pages int) {
	for _, t := range s.samples {
		pages += k.groupCost(t.group, t.unread)
	}
	return pages
}
