package forecast

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/model/internal/learn"
	"github.com/headroom/headroom/model/internal/load"
	"github.com/headroom/headroom/model/internal/streams"
	"github.com/headroom/headroom/model/internal/work"
)

// CauseKind is the sort of reason for which a throttle is expected.
type CauseKind uint8

// Kinds of cause, with what a Cause's Tokens and Other then are.
const (
	Overload     CauseKind = iota // demand each second, and the refill
	RandomPeaks                   // the same, but the demand is under the refill
	Bunches                       // the same, but it is far under the refill
	Trend                         // more demand each minute
	Wave                          // demand each second at the crest, and the refill
	Sweep                         // a sweep, and its period
	GrowingSweep                  // a sweep, and more each minute
	Coincidence                   // the sweeps of First and Second together
	Unscheduled                   // a job on no timer
	Unfinished                    // demand each second with a job that is still running, or 0 if its pace is a guess, and the refill
	Recurring                     // nothing: it has throttled again and again, with no pattern that explains it
)

// Cause is why a throttle is expected.
type Cause struct {
	Kind          CauseKind
	First, Second streams.Who
	Tokens, Other float64
	// LowerLimit says that it takes a limit under the assumed one, which the throttles so far bear out.
	LowerLimit bool

	drifting bool // it takes the sweeps of separate processes, which can drift into each other
}

// commonestCause explains the likeliest throttle by most of the futures that have it in the same second.
// Any one of them may be a freak, such as one in which a running job ends at once.
func (p *player) commonestCause(likeliest future, throttling []future, bucket int) Cause {
	type story struct {
		CauseKind
		streams.Who
	}
	causes, told := []Cause{p.causeOf(likeliest, bucket)}, map[story]int{}
	for _, f := range throttling {
		if f.first[bucket] == likeliest.first[bucket] {
			c := p.causeOf(f, bucket)
			causes = append(causes, c)
			told[story{c.Kind, c.First}]++
		}
	}
	best := slices.MaxFunc(causes, func(a, b Cause) int { return told[story{a.Kind, a.First}] - told[story{b.Kind, b.First}] })
	if best.Kind == Unfinished && slices.ContainsFunc(p.Callers, func(c Caller) bool { return c.Cost[bucket] > 0 && c.runsAtGuessedPace() }) {
		best.Tokens = 0
	}
	return best
}

// causeOf explains one future's first throttle.
func (p *player) causeOf(f future, bucket int) Cause {
	const clearlyLower = 0.85
	limit, assumed := f.limits[bucket], p.Limits[bucket]
	c := p.loadCause(f.first[bucket], bucket, limit.Refill)
	if byJobs, ok := p.jobCause(f, bucket); ok && p.loadAt(f.first[bucket], bucket) < limit.Refill {
		c = byJobs
	}
	c.LowerLimit = limit.Capacity < clearlyLower*assumed.Capacity-assumed.Refill/2 || limit.Refill < clearlyLower*assumed.Refill
	return c
}

func rateAt(l load.Load, second int) float64 {
	switch {
	case l.Periodic:
		return l.Wave[second/load.WaveStep%len(l.Wave)]
	case len(l.Wave) > 0:
		return slices.Max(l.Wave)
	}
	return max(0, l.Rate+l.Slope*float64(second))
}

// loadAt returns the tokens that the caller's load takes from a bucket in a future second.
func (c Caller) loadAt(second, bucket int) float64 { return c.Cost[bucket] * rateAt(c.Load, second) }

func (p *player) loadAt(second, bucket int) (tokens float64) {
	for _, c := range p.Callers {
		tokens += c.loadAt(second, bucket)
	}
	return tokens
}

func (p *player) mostLoaded(second, bucket int) Caller {
	return p.most(func(c Caller) float64 { return c.loadAt(second, bucket) })
}

// most returns the caller with the greatest value.
func (q Question) most(value func(Caller) float64) Caller {
	return slices.MaxFunc(q.Callers, func(a, b Caller) int { return cmp.Compare(value(a), value(b)) })
}

func (p *player) loadCause(second, bucket int, refill float64) Cause {
	const telling = 0.02 // of the refill
	busiest := p.mostLoaded(second, bucket)
	slope := func(c Caller) float64 { return c.Cost[bucket] * c.Load.Slope }
	steepest := p.most(slope)
	c := Cause{Kind: RandomPeaks, First: busiest.Who, Tokens: p.loadAt(second, bucket), Other: refill}
	switch {
	case len(busiest.Load.Wave) > 0:
		c.Kind, c.Tokens = Wave, c.Tokens+busiest.Cost[bucket]*(busiest.Shape().Rate-rateAt(busiest.Load, second))
	case slope(steepest)*float64(second) > telling*refill:
		return Cause{Kind: Trend, First: steepest.Who, Tokens: 60 * slope(steepest)}
	case c.Tokens >= refill:
		c.Kind = Overload
	case c.Tokens < refill/2:
		c.Kind = Bunches
	}
	return c
}

func (p *player) jobCause(f future, bucket int) (Cause, bool) {
	at, limit := float64(f.first[bucket]), f.limits[bucket]
	tokens := func(j pulse) float64 { return j.calls * p.Callers[j.caller].Cost[bucket] }
	near := slices.DeleteFunc(append(p.latestRuns(), f.pulses...), func(j pulse) bool {
		// A job counts for as long as the bucket takes to make it good.
		return j.from > at+1 || (at-j.to)*limit.Refill > tokens(j) || tokens(j) < limit.Capacity/10
	})
	if len(near) == 0 {
		return Cause{}, false
	}
	slices.SortStableFunc(near, func(a, b pulse) int { return cmp.Compare(tokens(b), tokens(a)) })
	largest := near[0]
	caller := p.Callers[largest.caller]
	price := caller.Cost[bucket]
	c := Cause{Kind: Unscheduled, First: caller.Who, Tokens: tokens(largest)}
	if largest.timer == work.NoTimer {
		if largest.from == 0 {
			return p.unfinishedCause(f, bucket, caller)
		}
		if s := caller.Shape(); s.Kind == learn.Unscheduled {
			c.Tokens = s.Calls * price
		}
		return c, true
	}
	sweep := p.sweepOf(largest)
	c.Kind, c.Tokens, c.Other = Sweep, sweep.Calls*price, sweep.Period
	other := slices.IndexFunc(near, func(j pulse) bool {
		return j.timer != work.NoTimer && (j.caller != largest.caller || p.sweepOf(j) != sweep)
	})
	c.drifting = slices.ContainsFunc(near, func(j pulse) bool {
		return j.timer != work.NoTimer && (j.caller != largest.caller || j.replica != largest.replica)
	})
	switch alone := c.Tokens - limit.Refill*(largest.to-largest.from); {
	case other > 0 && alone <= limit.Capacity:
		second := p.Callers[near[other].caller]
		c.Kind, c.Second, c.Other = Coincidence, second.Who, 0
		c.Tokens += p.sweepOf(near[other]).Calls * second.Cost[bucket]
	case sweep.Growth > 0:
		c.Kind, c.Other = GrowingSweep, sweep.Growth*price
	}
	return c, true
}

// unfinishedCause blames a job that is still running, if demand with it is over the refill.
// Where another caller's load already takes most of the refill, that caller is Second.
func (p *player) unfinishedCause(f future, bucket int, running Caller) (Cause, bool) {
	second := f.first[bucket]
	c := Cause{Kind: Unfinished, First: running.Who, Tokens: p.demandAt(f, bucket), Other: f.limits[bucket].Refill}
	if busiest := p.mostLoaded(second, bucket); busiest.Who != running.Who && busiest.loadAt(second, bucket) > c.Other/2 {
		c.Second = busiest.Who
	}
	return c, c.Tokens > c.Other
}

// runsAtGuessedPace reports whether the caller has a job still running, at a pace that none of its seconds shows.
func (c Caller) runsAtGuessedPace() bool {
	seen := streams.Stream{Admitted: c.Admitted, Throttled: c.Throttled}
	return slices.ContainsFunc(c.Work.Jobs, func(j work.Job) bool { return j.Unfinished && j.Pace > slices.Max(seen.Attempts())+1 })
}

// latestRuns returns the jobs that running timers started in their last period. The bucket may not have made them good yet.
func (p *player) latestRuns() (runs []pulse) {
	for i, c := range p.Callers {
		for _, j := range c.Work.Jobs {
			if from := j.Start - float64(p.Past); j.Timer != work.NoTimer && !c.Work.Timers[j.Timer].Stopped && -from < c.Work.Timers[j.Timer].Period {
				runs = append(runs, pulse{caller: i, timer: j.Timer, from: from, to: from + j.Seconds(), calls: float64(j.Calls), replica: j.Replica})
			}
		}
	}
	return runs
}

// demandAt returns the tokens a second that loads and jobs ask for at a future's first throttle.
func (p *player) demandAt(f future, bucket int) float64 {
	second := f.first[bucket]
	tokens := p.loadAt(second, bucket)
	for _, j := range f.pulses {
		if j.from < float64(second+1) && j.to > float64(second) {
			tokens += p.Callers[j.caller].Cost[bucket] * j.calls / (j.to - j.from)
		}
	}
	return tokens
}

// sweepOf returns the sweep that a job belongs to, as the caller's description has it.
func (p *player) sweepOf(j pulse) learn.Shape { return p.Callers[j.caller].SweepOf(j.timer) }
