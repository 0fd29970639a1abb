package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/load"
	"github.com/headroom/headroom/model/internal/stats"
)

// Totals is CloudWatch's count of a bucket's calls in minutes that follow one another. It is all that is known of a gap.
// It may or may not hold the throttled calls, so nothing here needs more of it than the admitted ones.
type Totals struct {
	From  int64 // the first minute's first second, from the start of the past
	Calls []float64
}

const (
	minute = 60
	// fallenTo is the share of a rate under which it has clearly changed.
	fallenTo = 0.75
	// beyondChance is the standard deviations by which a count of random calls hardly ever strays.
	beyondChance = 3
)

func (t Totals) equal(other Totals) bool {
	return t.From == other.From && slices.Equal(t.Calls, other.Calls)
}

// seconds returns the time of the minutes between two indexes.
func (t Totals) seconds(from, to int) span.Interval {
	return span.New(t.From+int64(minute*from), t.From+int64(minute*to))
}

// touched returns the indexes of the minutes that hold two times and those between. They may lie outside the Calls.
func (t Totals) touched(first, last float64) span.Interval {
	index := func(second float64) int64 { return int64(math.Floor((second - float64(t.From)) / minute)) }
	return span.New(index(first), index(last)+1)
}

// endInGaps takes out of the callers' habits the work that the totals show to have ended while nothing was read.
func (q Question) endInGaps() {
	for bucket, t := range q.Totals {
		t.endLoads(q, bucket)
		for _, c := range q.Callers {
			for timer := range c.Work.Timers {
				if c.Cost[bucket] > 0 && t.missesRun(c, timer, q.Limits[bucket].Capacity) {
					c.Work.Timers[timer].Stopped = true
				}
			}
		}
	}
}

// endLoads ends the lasting work that the latest minutes have no room for. The totals do not say whose it was,
// so the largest goes first.
func (t Totals) endLoads(q Question, bucket int) {
	const latest = 2 // minutes, as the very last may yet be added to
	n := len(t.Calls)
	if n <= latest || !q.Gaps.Overlaps(t.seconds(n-latest, n)) {
		return
	}
	lasting := func(c Caller) float64 { return minute * c.Cost[bucket] * t.lastingRate(c) }
	expected := 0.0
	for _, c := range q.Callers {
		expected += lasting(c)
	}
	// A count that was never higher has not fallen, whatever it leaves out.
	least := func() float64 {
		calls := min(expected, slices.Max(t.Calls))
		return min(fallenTo*calls, calls-beyondChance*math.Sqrt(calls))
	}
	fell := n
	for fell > 0 && t.Calls[fell-1] < least() {
		fell--
	}
	room := slices.Max(t.Calls[n-latest:])
	for _, c := range slices.SortedStableFunc(slices.Values(q.Callers), func(a, b Caller) int { return cmp.Compare(lasting(b), lasting(a)) }) {
		if room >= least() {
			return
		}
		expected -= lasting(c)
		c.Outdate(int(t.seconds(fell, fell+1).To)) // it may have gone on into that minute
	}
}

// lastingRate returns the calls a second that the caller is expected to keep up.
func (t Totals) lastingRate(c Caller) float64 {
	rate := c.Load.Rate
	if wave := c.Load.Wave; len(wave) > 0 {
		// A wave may be in its trough, but not for a whole round.
		round := len(t.Calls) - 1 - len(wave)*load.WaveStep/minute
		if rate = stats.Mean(wave); round < 0 || slices.Max(t.Calls[round:]) >= fallenTo*minute*rate {
			rate = slices.Min(wave)
		}
	}
	for _, j := range c.Work.Jobs {
		if j.Unfinished {
			rate += j.Pace
		}
	}
	return rate
}

// missesRun reports whether the totals show a timer's last run that was read, and not the last that they should.
func (t Totals) missesRun(c Caller, timer int, capacity float64) bool {
	period, s := c.Work.Timers[timer].Period, c.Sweeps[timer]
	job := slices.Index(c.Work.Jobs, s.Latest)
	if job < 0 {
		return false
	}
	run := c.Runs[job]
	stray := 1 + beyondChance*(c.Work.Timers[timer].Jitter+s.DueError)
	read, unread, runless := t.touched(float64(run.From), float64(run.To-1)), span.Interval{}, slices.Clone(t.Calls)
	for due := s.Due; due > s.Latest.Start+period/2; due -= period {
		minutes := t.touched(due-stray, due+stray+float64(run.To-run.From))
		if unread.Empty() && minutes.To <= int64(len(t.Calls)) {
			unread = minutes
		}
		for i := max(0, minutes.From); i < min(minutes.To, int64(len(runless))); i++ {
			runless[i] = math.Inf(1)
		}
	}
	if read.From < 0 || unread.From < read.To {
		return false
	}
	others, calls := slices.Min(runless[read.To:]), stats.Sum(c.Admitted[run.From:run.To])
	if math.IsInf(others, 1) {
		others = 0
	}
	// A run shows unless under half of it is left, too little to throttle, and by more than chance.
	shows := func(minutes span.Interval) bool {
		usual := others * float64(minutes.To-minutes.From)
		return stats.Sum(t.Calls[minutes.From:minutes.To])-usual >= min(calls/2, capacity, calls-beyondChance*math.Sqrt(usual+calls))
	}
	return shows(read) && !shows(unread)
}
