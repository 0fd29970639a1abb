package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/words"
)

// who names a stream in a sentence.
type who struct {
	caller Caller
	action string
	pooled bool
}

func (s *stream) who() who { return who{s.caller, s.action, s.pooled} }

func (w who) name(p Privacy) string {
	if w.pooled {
		return "many small callers"
	}
	// The principal alone reads better in a sentence; lists of callers give the whole name.
	c := p.Caller(w.caller)
	if c.Principal != "" {
		c.Service, c.Tool = "", ""
	}
	return c.Name()
}

// calls returns a phrase such as "airflow's DescribeTasks".
func (w who) calls(p Privacy) string {
	switch {
	case w.pooled:
		return "the traffic of many small callers"
	case w.action == "":
		return w.name(p) + "'s launch rate"
	}
	return w.name(p) + "'s " + p.Text(w.action)
}

type causeKind uint8

const (
	causeOverload causeKind = iota
	causeSpread
	causeTrend
	causeSweep
	causeGrowingSweep
	causeCoincidence
	causeSpurts
	causeUnexplained
)

// cause is why a throttle is expected. It becomes words only once the privacy is known.
type cause struct {
	kind          causeKind
	first, second who
	amount        float64 // tokens a second, or in a burst
	other         float64 // the refill, a period or a growth, by kind
}

// causeOf explains one future's first throttle.
func (p *projector) causeOf(f future, lane int) cause {
	at, limit := f.first[lane], p.limits[lane]
	var busiest, steepest *routine
	rate := 0.0
	rateOf := func(r *routine) float64 {
		return float64(r.cost[lane]) * max(0, r.steady.rate+r.steady.slope*float64(at))
	}
	slopeOf := func(r *routine) float64 { return float64(r.cost[lane]) * r.steady.slope }
	for _, r := range p.routines {
		rate += rateOf(r)
		if busiest == nil || rateOf(r) > rateOf(busiest) {
			busiest = r
		}
		if steepest == nil || slopeOf(r) > slopeOf(steepest) {
			steepest = r
		}
	}
	if c, ok := p.burstCause(f, lane); ok && rate < limit.Refill {
		return c
	}
	switch {
	case slopeOf(steepest)*float64(at) > 0.02*limit.Refill:
		return cause{kind: causeTrend, first: steepest.who(), amount: 60 * slopeOf(steepest)}
	case rate >= limit.Refill:
		return cause{kind: causeOverload, first: busiest.who(), amount: rate, other: limit.Refill}
	}
	return cause{kind: causeSpread, first: busiest.who(), amount: rate, other: limit.Refill}
}

func (p *projector) burstCause(f future, lane int) (cause, bool) {
	at, limit := f.first[lane], p.limits[lane]
	tokens := func(b placed) float64 { return b.size * float64(b.routine.cost[lane]) }
	near := slices.DeleteFunc(slices.Clone(f.bursts), func(b placed) bool {
		// A burst counts for as long as the bucket takes to make it good.
		return b.from > at || float64(at-b.to)*limit.Refill > tokens(b) || tokens(b) < limit.Capacity/10
	})
	if len(near) == 0 {
		return cause{}, false
	}
	slices.SortStableFunc(near, func(a, b placed) int { return cmp.Compare(tokens(b), tokens(a)) })
	largest := near[0]
	c := cause{kind: causeSpurts, first: largest.routine.who(), amount: tokens(largest)}
	other := slices.IndexFunc(near, func(b placed) bool { return b.sweep != largest.sweep && b.sweep != nil })
	switch s := largest.sweep; {
	case s == nil:
	case other > 0 && tokens(largest) <= limit.Capacity:
		c.kind, c.second = causeCoincidence, near[other].routine.who()
		c.amount += tokens(near[other])
	case s.growth > 0:
		price := float64(largest.routine.cost[lane])
		c.kind, c.amount, c.other = causeGrowingSweep, s.size*price, 60*s.growth*price
	default:
		c.kind, c.other = causeSweep, s.period
	}
	return c, true
}

func (c cause) sentence(p Privacy, unit string) string {
	size := words.Count(int(math.Round(c.amount)), unit)
	switch c.kind {
	case causeTrend:
		return fmt.Sprintf("%s grows by %s/s each minute", c.first.calls(p), number(c.amount))
	case causeOverload:
		return fmt.Sprintf("Demand of %s/s, most of all %s, is over the refill of %s/s", number(c.amount), c.first.calls(p), number(c.other))
	case causeSpread:
		return fmt.Sprintf("Demand of %s/s, most of all %s, is so near the refill of %s/s that random peaks will empty the bucket",
			number(c.amount), c.first.calls(p), number(c.other))
	case causeSweep:
		return fmt.Sprintf("%s sweep of %s comes every %s s", c.first.calls(p), size, number(math.Round(c.other)))
	case causeGrowingSweep:
		return fmt.Sprintf("%s sweep of %s grows by %s each minute", c.first.calls(p), size, number(c.other))
	case causeCoincidence:
		if c.first.caller == c.second.caller {
			return fmt.Sprintf("Two sweeps of %s will coincide, %s together", c.first.name(p), size)
		}
		return fmt.Sprintf("The sweeps of %s and %s will coincide, %s together", c.first.name(p), c.second.name(p), size)
	case causeSpurts:
		return fmt.Sprintf("%s keeps coming in bursts of about %s, on no schedule", c.first.calls(p), size)
	default:
		return c.first.calls(p) + " keeps being throttled, although the assumed limit would allow it"
	}
}

// within returns a phrase such as "in 3 to 5 minutes".
func within(earliest, latest int64) string {
	const inSeconds = 100
	if latest <= 2 {
		return "now"
	}
	from, to, unit := max(1, earliest), latest, "second"
	if latest >= inSeconds {
		from, to, unit = earliest/60, (latest+59)/60, "minute"
		if latest-earliest < 30 {
			from = (earliest + latest + 60) / 120
			to = from
		}
	}
	switch from {
	case to:
		return "in about " + words.Count(int(to), unit)
	case 0:
		return "within " + words.Count(int(to), unit)
	}
	return fmt.Sprintf("in %d to %s", from, words.Count(int(to), unit))
}

// callerPattern is a caller's routine in a few words, and the period of its sweep in seconds.
type callerPattern struct {
	phrase string
	period float64
}

// patternsOf describes each caller by its busiest stream in a lane.
func patternsOf(routines []*routine, lane int, unit string) map[Caller]callerPattern {
	patterns := map[Caller]callerPattern{}
	for _, r := range routines {
		if _, done := patterns[r.caller]; !done && !r.pooled && r.cost[lane] > 0 {
			phrase, period := r.pattern(lane, unit)
			patterns[r.caller] = callerPattern{phrase, period}
		}
	}
	return patterns
}

// pattern describes a routine in a few words, for one lane.
func (r *routine) pattern(lane int, unit string) (phrase string, period float64) {
	price := float64(r.cost[lane])
	if len(r.sweeps) > 0 {
		s := slices.MaxFunc(r.sweeps, func(a, b sweep) int { return cmp.Compare(a.size, b.size) })
		phrase = fmt.Sprintf("%s every %s s", words.Count(int(math.Round(s.size*price)), unit), number(math.Round(s.period)))
		switch {
		case s.stopped:
			phrase += ", stopped"
		case s.growth > 0:
			phrase += ", growing"
		case s.growth < 0:
			phrase += ", shrinking"
		}
		return phrase, s.period
	}
	rate, perMinute := r.steady.rate*price, 60*r.steady.slope*price
	switch {
	case len(r.spurts) > 0 && rate < 1:
		phrase = "bursts on no schedule"
	case rate >= 0.05 && perMinute >= 0.01:
		phrase = fmt.Sprintf("%s/s, growing by %s/s each minute", number(rate), number(perMinute))
	case rate >= 0.05 && perMinute <= -0.01:
		phrase = number(rate) + "/s, falling"
	case rate >= 0.1:
		phrase = "steady " + number(rate) + "/s"
	case len(r.bursts) > 0 && r.activeSeconds() <= 60*len(r.bursts):
		phrase = "one-off burst"
	case r.activeSeconds() >= min(60, len(r.calls)/4) && sum(r.calls[len(r.calls)-leastHistory:]) == 0:
		phrase = "stopped"
	default:
		phrase = "occasional"
	}
	if r.retrying {
		phrase += ", plus retries"
	}
	return phrase, 0
}

func (r *routine) activeSeconds() (seconds int) {
	for _, calls := range r.calls {
		if calls > 0 {
			seconds++
		}
	}
	return seconds
}
