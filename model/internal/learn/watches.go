package learn

import (
	"math"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// watches is the resources that a caller asked about again and again, at one interval.
type watches struct {
	interval float64
	spans    [][2]int // the seconds in which each was polled
	read     int      // the end of the last second that tells of them
}

// mostNamed returns the most resources that were asked about in two minutes. In one, all of a slow poller's calls may fail.
func mostNamed(readings []Reading) (most int) {
	named, oldest := map[uint16]int{}, 0
	for _, r := range readings {
		for ; readings[oldest].Second+minute < r.Second; oldest++ {
			resource := readings[oldest].Resource
			if named[resource]--; named[resource] == 0 {
				delete(named, resource)
			}
		}
		named[r.Resource]++
		most = max(most, len(named))
	}
	return most
}

// busyPart returns the seconds of a reading's minute from the caller's first answer in it to its last.
func (c Counts) busyPart(r Reading) (from, to int) {
	from, to = max(0, r.Second), min(len(c.Admitted), r.Second+minute)
	for from+1 < to && c.Admitted[from] == 0 {
		from++
	}
	for from+1 < to && c.Admitted[to-1] == 0 {
		to--
	}
	return from, to
}

func (h *Habits) watchesOf(c Counts) (w watches, ok bool) {
	byResource := map[uint16][]Reading{}
	for _, r := range c.Readings {
		if rs := byResource[r.Resource]; len(rs) > 0 && rs[len(rs)-1].Second == r.Second {
			rs[len(rs)-1].Calls += r.Calls
		} else {
			byResource[r.Resource] = append(rs, r)
		}
	}
	var wholeMinutes []float64 // the polls of one resource in a minute in which they neither began nor ended
	var changes []float64      // from one such minute to the next, squared, in units of what random calls would give
	lapses := 0
	for _, rs := range byResource {
		for i := 1; i < len(rs); i++ {
			if rs[i].Second-rs[i-1].Second > minute && !h.unread.between(rs[i-1].Second, rs[i].Second) {
				lapses, wholeMinutes = lapses+1, append(wholeMinutes, 0)
			}
			if i+1 < len(rs) && !h.unread.between(rs[i].Second, rs[i].Second+minute) {
				wholeMinutes = append(wholeMinutes, float64(rs[i].Calls))
				if now, before := float64(rs[i].Calls), float64(rs[i-1].Calls); i > 1 {
					changes = append(changes, (now-before)*(now-before)/(now+before))
				}
			}
		}
	}
	// Polls that failed name no resource, so the more of them failed, the less steady the rest look.
	const steady, lapsing = 1.6, 0.1
	calls := stats.Sum(h.First)
	answered := max(negligible, 1-stats.Sum(h.Failed)/calls)
	if len(byResource) < fewestPollers || len(wholeMinutes) < fewestPollers || float64(lapses) > (lapsing+(1-answered)/2)*float64(len(wholeMinutes)) {
		return w, false
	}
	// From one poll to the next is the interval and any wait for retries.
	polls := stats.Mean(wholeMinutes)
	round, wait := minute/polls*answered, h.waited/calls
	if !c.Waiter && !keepTime(round, wait, answered, changes) {
		return w, false
	}
	w.interval = max(1, math.Round(round-wait))
	const usual = 0.1 // how near to the SDK's delay is taken to be that
	if delay := float64(waiterDelays[c.Action]); c.Waiter && math.Abs(w.interval-delay) <= usual*delay {
		w.interval = delay
	}
	for _, rs := range byResource {
		first, last := rs[0], rs[len(rs)-1]
		lasted := func(r Reading) int { return int(float64(r.Calls) * minute / polls) }
		opens, firstEnds := c.busyPart(first)
		lastOpens, closes := c.busyPart(last)
		from, to := max(opens, firstEnds-lasted(first)), min(closes, lastOpens+lasted(last))
		if len(rs) == 1 {
			from = (opens + from) / 2
			to = min(closes, from+lasted(first))
		}
		from = min(from, len(c.Admitted)-1)
		w.spans = append(w.spans, [2]int{from, max(from, to)})
		w.read = max(w.read, closes)
	}
	return w, polls/answered >= 2 && stats.Quantile(wholeMinutes, 0.9) <= steady*polls/answered
}

// keepTime reports whether the reads of each resource could be a poller's, given the seconds from one to the next and
// those spent awaiting retries. A poller sleeps between them, and only its failures and waits make its minutes differ.
func keepTime(round, wait, answered float64, changes []float64) bool {
	const (
		quartileIfRandom = 1.32 // the upper one of the changes
		longWait         = 5    // seconds: most of the time spent on retries goes in a few such waits
		random, leeway   = 0.6, 2.5
	)
	upset := 1 - answered + answered*longWait*wait/(round*round) // the variance that they add, as a share of random calls'
	return round-wait >= shortestPoll && (len(changes) == 0 || stats.Quantile(changes, 0.75)/quartileIfRandom < max(random, leeway*upset))
}

// turnover is how many pollers came and went in one second.
type turnover struct {
	joined, left float64
	// gone may have died of a failed call: those that left while others went on, and those whose first poll failed,
	// which no record names.
	gone float64
}

func (h *Habits) turnoverOf(w watches) []turnover {
	const mostFailing = 0.75
	n := len(h.Failed)
	bySecond := make([]turnover, n)
	stopped := w.read+minute+work.MaxBackoff <= n // the readings leave out a last minute that is cut short
	for _, span := range w.spans {
		from, to := span[0], span[1]
		answered := min(n, from+int(w.interval)+work.MaxBackoff/2)
		failing := min(mostFailing, stats.Sum(h.Failed[from:answered])/max(1, stats.Sum(h.First[from:answered])))
		bySecond[from].joined++
		bySecond[from].gone += failing / (1 - failing)
		// One that was seen lately may only be waiting for a retry.
		early := to+work.MaxBackoff < w.read
		if early {
			bySecond[to].gone++
		}
		if early || stopped {
			bySecond[to].left++
		}
	}
	return bySecond
}

// population returns how many would be polling in each second if no failed call had ended any.
func (h *Habits) population(w watches) []float64 {
	bySecond, gone := h.turnoverOf(w), 0.0
	for _, now := range bySecond {
		gone += now.gone
	}
	// A waiter dies once. Where far more calls failed than pollers went, they go on after a failure.
	const farMore = 1.5
	mortal := stats.Sum(h.Failed) <= farMore*gone
	var lifetimes []float64
	for _, span := range w.spans {
		lifetimes = append(lifetimes, float64(span[1]-span[0]))
	}
	lifetime := int(stats.Quantile(lifetimes, 0.9)) // the dead would have ended as the living do
	wanted := make([]float64, len(bySecond))
	var polling, failedLately, goneLately float64
	for i, now := range bySecond {
		polling += now.joined - now.left
		failedLately, goneLately = failedLately+h.Failed[i], goneLately+now.gone
		if old := i - lifetime; old >= 0 {
			failedLately, goneLately = failedLately-h.Failed[old], goneLately-bySecond[old].gone
		}
		if wanted[i] = polling; mortal {
			wanted[i] += min(failedLately, goneLately)
		}
	}
	return wanted
}

// restoreDemand adds the polls that waiters missed while they awaited retries, and those of waiters that a failed call ended.
func (h *Habits) restoreDemand(w watches, throttled []float64) {
	pollers, seconds := h.population(w), stats.ReadSeconds(len(throttled), span.Set(h.unread))
	h.Work.Pollers, h.Work.Interval = int(math.Round(slices.Max(pollers))), w.interval
	arrivals, pollers, throttled := h.unread.without(h.Work.Arrivals), h.unread.without(pollers), h.unread.without(throttled)
	// Scaling whole rounds of polls keeps their bunching.
	round := int(w.interval * math.Ceil(10/w.interval))
	for to := len(arrivals); to > 0; to -= round {
		from := max(0, to-round)
		if seen := stats.Sum(arrivals[from:to]); stats.Sum(throttled[from:to]) > 0 && seen > 0 {
			scale := max(1, stats.Sum(pollers[from:to])/w.interval/seen)
			for i := from; i < to; i++ {
				h.Work.Arrivals[seconds[i]] *= scale
			}
		}
	}
}
