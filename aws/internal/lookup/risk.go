package lookup

import (
	"maps"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/quotas"
)

const (
	// fullShare of a minute's refill counts as being at the limit. It is under 1 because CloudWatch
	// may leave throttled calls out, and then no overload shows as more than the refill.
	fullShare = 0.95
	// sliceCalls is the size of a sample from a storm: enough to show who calls and how, and 11 s of look-ups.
	sliceCalls = 1000
	// glimpseCalls are enough to show that a storm was still throttling calls.
	glimpseCalls = 100
	// leadIn is how many seconds before a throttle show what emptied the bucket.
	leadIn = 10
	// mostSpikes keeps a long window's ranking quick. The rest are read with their bucket.
	mostSpikes = 30
)

// risk is what the totals say of a group.
type risk struct {
	calls  series
	open   span.Set // minutes in which some arrangement of the calls would empty a bucket
	full   span.Set // minutes at or over the limit
	spikes []spike  // highest first
	// busiest is the minute with most calls, and load its share of all that the bucket can admit in one.
	busiest int64
	load    float64
}

// spike is a minute that stands out from the usual by a good part of the bucket.
type spike struct {
	minute int64
	height float64 // in capacities
}

// judge adds what one limit makes of some calls. The worst arrangement puts a minute's calls at its
// start, and those of the minute before at its end.
func (r *risk) judge(calls series, limit quotas.Limit) {
	var open, full []span.Interval
	spikes := map[int64]float64{}
	for _, s := range r.spikes {
		spikes[s.minute] = s.height
	}
	usual, perMinute, owed := median(calls), 60*limit.Refill, 0.0
	// Steady random traffic strays from its mean by the square root of it.
	leastSpike := max(limit.Capacity/2, 3*math.Sqrt(usual))
	for minute := calls.first; minute < calls.first+calls.minutes(); minute++ {
		n := float64(calls.at(minute))
		if n > 0 && owed+n >= limit.Capacity {
			open = append(open, span.Minute(minute))
			if owed > 0 {
				open = append(open, span.Minute(minute-1))
			}
			if n-usual >= leastSpike {
				spikes[minute] = max(spikes[minute], (n-usual)/limit.Capacity)
			}
		}
		if n >= max(limit.Capacity, fullShare*perMinute) {
			full = append(full, span.Minute(minute))
		}
		if load := n / (limit.Capacity + perMinute); n > 0 && load >= r.load {
			r.busiest, r.load = minute, load
		}
		owed = max(0, owed-perMinute) + n
	}
	r.open, r.full, r.spikes = r.open.Plus(open...), r.full.Plus(full...), nil
	for _, minute := range slices.Backward(slices.Sorted(maps.Keys(spikes))) {
		r.spikes = append(r.spikes, spike{minute, spikes[minute]})
	}
	slices.SortStableFunc(r.spikes, func(a, b spike) int { return int(math.Round(b.height) - math.Round(a.height)) })
	r.spikes = r.spikes[:min(len(r.spikes), mostSpikes)]
}

func median(calls series) float64 {
	if calls.minutes() == 0 {
		return 0
	}
	sorted := make([]int, calls.minutes())
	for i := range sorted {
		sorted[i] = calls.at(calls.first + int64(i))
	}
	slices.Sort(sorted)
	return float64(sorted[(len(sorted)-1)/2])
}

// samplesOf returns a slice of a storm's worst minute and one of its start, a glimpse of its end, and then those two minutes whole.
func (r risk) samplesOf(storm span.Interval) []span.Set {
	first, worst := storm.From/60, storm.From/60
	for minute := first; minute*60 < storm.To; minute++ {
		if r.calls.at(minute) >= r.calls.at(worst) {
			worst = minute
		}
	}
	peak, seconds := span.Minute(worst), min(60, max(1, int64(60*sliceCalls/max(1, r.calls.at(worst)))))
	last, glimpse := storm.To/60-1, max(1, seconds*glimpseCalls/sliceCalls)
	onset, end := (first+1)*60-r.reach(first, -1, worst), last*60+r.reach(last, 1, worst)
	return []span.Set{
		{{From: peak.To - seconds, To: peak.To}}, {{From: onset - leadIn, To: onset + seconds}},
		{{From: end - glimpse, To: end}}, {peak}, {{From: onset - leadIn, To: onset + 60}},
	}
}

// reach estimates how many seconds a storm lasts in its first or last minute and the one beyond, from how far
// they fall short of its full pace. Outward is -1 at its start, and 1 at its end.
func (r risk) reach(edge, outward, worst int64) int64 {
	inner := edge
	if edge != worst {
		inner -= outward
	}
	calm := r.calls.at(edge + 2*outward)
	pace := r.calls.at(inner) - calm
	if pace <= 0 {
		return 60
	}
	excess := max(0, r.calls.at(edge+outward)-calm) + r.calls.at(edge) - calm
	return min(120, int64(60*excess/pace))
}
