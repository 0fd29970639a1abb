package model

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

// trials is how many futures a forecast tries. Throttling is expected if half of them throttle.
const trials = 41

// outlook is a series' forecast, from the watermark through the window's end to the horizon.
type outlook struct {
	history      interval // what was learned from; it ends at the watermark
	now, horizon int64
	version      int // of the series
	patterns     [maxLanes]map[Caller]callerPattern
	lanes        [maxLanes]laneOutlook
}

type laneOutlook struct {
	path     []Point // the future with no chance in it, a second apart from the watermark
	now      Level
	chance   float64
	expected bool
	// Seconds of the first throttle, in Unix time.
	likeliest, earliest, latest int64
	cause                       cause
}

// projector plays a series' routines forward. Its seconds count from the watermark.
type projector struct {
	routines     []*routine
	limits       []quotas.Limit
	start        []track
	history, now int // seconds learned from, and from the watermark to the window's end
	seconds      int
	allowance    [maxLanes]float64 // tokens that stand for the error in the guessed timing
}

// placed is a burst that one future holds.
type placed struct {
	routine  *routine
	sweep    *sweep // nil for a spurt
	from, to int
	size     float64
}

// future is one way that things may go.
type future struct {
	bursts []placed
	first  [maxLanes]int // second of the first throttle from now on; -1 for none
	now    [maxLanes]float64
}

func (s *series) project(history interval, now, horizon int64) *outlook {
	routines := s.routines(history)
	o := &outlook{history: history, now: now, horizon: horizon, version: s.version}
	p := projector{
		routines: routines, limits: s.limits, start: s.tracksAt(history.to),
		history: int(history.seconds()), now: int(now - history.to), seconds: int(now + horizon - history.to),
	}
	futures := []future{p.try(nil, &o.lanes)}
	recent := totalsOf(s.minutes(history))
	if p.couldThrottle() {
		p.allowForTiming(recent)
		// The seeds are fixed, so that the same data gives the same forecast.
		futures = futures[:0]
		for trial := range uint64(trials) {
			futures = append(futures, p.try(rand.New(rand.NewPCG(trial, trials)), nil))
		}
	}
	for lane, b := range s.buckets {
		p.conclude(&o.lanes[lane], lane, futures, history.to)
		if fitOf(recent[:], lane) == LimitLooksLower {
			o.persist(routines, lane, recent[lane].span.to)
		}
		o.patterns[lane] = patternsOf(routines, lane, words.Unit(b.ID))
	}
	return o
}

func (o *outlook) hasPaths() bool { return o.lanes[apiLane].path != nil }

// forgetPaths frees most of the memory of an outlook that is cached but not drawn.
func (o *outlook) forgetPaths() {
	for lane := range o.lanes {
		o.lanes[lane].path = nil
	}
}

// couldThrottle is false when the buckets would hold every burst at once, on top of a high steady rate.
func (p *projector) couldThrottle() bool {
	for lane, limit := range p.limits {
		rate, variance, bursts := 0.0, 0.0, limit.Capacity-p.start[lane].estimate
		for _, r := range p.routines {
			price := float64(r.cost[lane])
			highest := r.steady.rate + max(0, r.steady.slope)*float64(p.seconds)
			rate += price * highest
			variance += price * price * highest * r.steady.dispersion
			for _, s := range r.sweeps {
				size := s.size + max(0, s.growth)*(float64(p.seconds)+s.period)
				bursts += price * size
				rate += price * size / s.period
			}
			if len(r.spurts) > 0 && price > 0 {
				return true
			}
		}
		if rate > 0.7*limit.Refill || bursts+10*math.Sqrt(variance) > 0.7*limit.Capacity {
			return true
		}
	}
	return false
}

// allowForTiming corrects for bursts that are quicker or slower than guessed. That is worth up to a
// second's refill, and shows as more or fewer throttles in the history than the mirror expected.
func (p *projector) allowForTiming(past [maxLanes]totals) {
	for lane, limit := range p.limits {
		observed, modelled := past[lane].observed, past[lane].modelled
		if fitOf(past[:], lane) != Agrees || 5*min(observed, modelled) >= 4*max(observed, modelled) {
			continue
		}
		var flows []flow
		for _, r := range p.routines {
			flows = addFlow(flows, p.history, r.cost, r.attempts(), 0, 1)
		}
		limits, direction := slices.Clone(p.limits), math.Copysign(1, float64(modelled-observed))
		most := int(min(limit.Refill, limit.Capacity) / 2)
		tokens, ok := smallest(0, most, func(tokens int) bool {
			limits[lane].Capacity = limit.Capacity + direction*float64(tokens)
			return direction*float64(refusals(limits, flows, lane, observed+1)-observed) <= 0
		})
		if !ok {
			tokens = most
		}
		p.allowance[lane] = direction * float64(tokens)
	}
}

// try plays one future, drawing on chance if given it, and fills the lanes' paths if given them.
func (p *projector) try(chance *rand.Rand, lanes *[maxLanes]laneOutlook) future {
	f := future{first: [maxLanes]int{-1, -1, -1, -1}}
	flows := addFlow(nil, p.seconds, oneCall, nil, 0, 0)
	flows = p.addSteady(flows, chance)
	for _, r := range p.routines {
		for i := range r.sweeps {
			flows = p.addSweep(flows, &f, r, &r.sweeps[i], chance)
		}
		flows = p.addSpurts(flows, &f, r, chance)
	}
	g := newGate(p.limits)
	for lane := range g {
		g[lane].Capacity += p.allowance[lane]
		g[lane].tokens = max(0, min(g[lane].Capacity, p.start[lane].estimate*g[lane].Capacity/max(1, p.limits[lane].Capacity)))
	}
	g.play(flows, func(second int, refused [maxLanes]int) bool {
		pending := false
		for lane := range g {
			if second == p.now-1 {
				f.now[lane] = g[lane].tokens * p.limits[lane].Capacity / max(1, g[lane].Capacity)
			}
			if refused[lane] > 0 && second >= p.now && f.first[lane] < 0 {
				f.first[lane] = second
			}
			pending = pending || f.first[lane] < 0
			if lanes != nil {
				lanes[lane].path = append(lanes[lane].path, projectedPoint(flows, second, lane, g[lane].tokens, refused[lane]))
			}
		}
		return pending || lanes != nil
	})
	return f
}

func projectedPoint(flows []flow, second, lane int, tokens float64, refused int) Point {
	if refused > 0 {
		tokens = 0
	}
	point := Point{Level: Level{tokens, tokens, tokens, Projected}, Throttled: refused}
	for _, f := range flows {
		point.Demand += f.calls[second] * float64(f.cost[lane])
	}
	return point
}

// normal draws from a bell curve, or returns its middle when there is no chance.
func normal(chance *rand.Rand, deviation float64) float64 {
	if chance == nil || deviation == 0 {
		return 0
	}
	return deviation * max(-2.5, min(2.5, chance.NormFloat64()))
}

func (p *projector) addSteady(flows []flow, chance *rand.Rand) []flow {
	var variances []flow
	rates := make([]float64, p.seconds)
	for _, r := range p.routines {
		s := r.steady
		if s.rate <= 0 && s.slope <= 0 {
			continue
		}
		rate, slope := s.rate+normal(chance, s.rateError), s.slope+normal(chance, s.slopeError)
		for i := range rates {
			rates[i] = max(0, rate+slope*(float64(i)+0.5))
		}
		flows = addFlow(flows, p.seconds, r.cost, rates, 0, 1)
		if chance != nil {
			variances = addFlow(variances, p.seconds, r.cost, rates, 0, s.dispersion)
		}
	}
	for _, v := range variances {
		for i, variance := range v.calls {
			v.calls[i] = math.Sqrt(variance) * chance.NormFloat64()
		}
		flows = addFlow(flows, p.seconds, v.cost, v.calls, 0, 1)
	}
	return flows
}

func (p *projector) addSweep(flows []flow, f *future, r *routine, s *sweep, chance *rand.Rand) []flow {
	if s.stopped {
		return flows
	}
	anchor := s.anchor - float64(p.history)
	period := max(1, s.period+normal(chance, s.periodError))
	for beat, due := 0, anchor; due < float64(p.seconds); beat, due = beat+1, due+period {
		pick := len(s.samples) - 1
		if chance != nil {
			pick = chance.IntN(len(s.samples))
		}
		sample := s.samples[pick]
		scale := max(0, s.size+s.growth*(due-anchor)) * s.sampleScale[pick]
		var at int
		if beat == 0 {
			// The latest burst is past, but the end of the history may have cut it.
			latest := s.bursts[len(s.bursts)-1]
			if at = latest.start - p.history; latest.end() < p.history || latest.size > 0.9*s.size {
				continue
			}
		} else {
			stray := normal(chance, s.jitter)
			at = max(0, int(math.Round(due+stray))) // one that is overdue comes now
			if s.fixedDelay {
				due += stray
			}
		}
		calls, offset := stretched(sample.calls, scale)
		flows = addFlow(flows, p.seconds, r.cost, calls, at, offset)
		f.bursts = append(f.bursts, placed{r, s, at, at + len(calls), sample.size * scale})
	}
	return flows
}

// stretched scales a burst. One that is paced over seconds grows longer, and a short one taller.
func stretched(calls []float64, scale float64) (shape []float64, height float64) {
	const paced = 4
	if len(calls) < paced || math.Abs(scale-1) < 0.01 || slices.Max(calls) > 2*mean(calls) {
		return calls, scale
	}
	shape = make([]float64, int(math.Round(float64(len(calls))*scale)))
	for i := range shape {
		shape[i] = calls[min(len(calls)-1, int((float64(i)+0.5)/scale))]
	}
	return shape, scale * sum(calls) / max(epsilon, sum(shape))
}

func (p *projector) addSpurts(flows []flow, f *future, r *routine, chance *rand.Rand) []flow {
	if chance == nil || len(r.spurts) == 0 {
		return flows
	}
	for at := 0; ; {
		if at += int(chance.ExpFloat64() / r.spurtRate); at >= p.seconds {
			return flows
		}
		b := r.spurts[chance.IntN(len(r.spurts))]
		flows = addFlow(flows, p.seconds, r.cost, b.calls, at, 1)
		f.bursts = append(f.bursts, placed{r, nil, at, at + len(b.calls), b.size})
		at += len(b.calls) + 1 // had two overlapped, they would have been learned as one
	}
}

// conclude reads one lane's forecast off the futures.
func (p *projector) conclude(o *laneOutlook, lane int, futures []future, watermark int64) {
	o.now = p.start[lane].level()
	if p.now > 0 {
		tokens := o.path[p.now-1].Tokens
		var levels []float64
		for _, f := range futures {
			levels = append(levels, f.now[lane])
		}
		o.now = Level{tokens, min(tokens, quantile(levels, 0.1)), max(tokens, quantile(levels, 0.9)), Projected}
	}
	throttling := slices.DeleteFunc(slices.Clone(futures), func(f future) bool { return f.first[lane] < 0 })
	o.chance = float64(len(throttling)) / float64(len(futures))
	if o.chance < 0.5 {
		return
	}
	slices.SortStableFunc(throttling, func(a, b future) int { return a.first[lane] - b.first[lane] })
	n, middle := len(throttling), throttling[len(throttling)/2]
	o.expected = true
	o.likeliest = watermark + int64(middle.first[lane])
	o.earliest = watermark + int64(throttling[n/10].first[lane])
	o.latest = watermark + int64(throttling[n-1-n/10].first[lane])
	o.cause = p.causeOf(middle, lane)
}

// persist expects throttles that the assumed limit does not explain to go on while their traffic does.
// Observed throttles win over the model, in a forecast too.
func (o *outlook) persist(routines []*routine, lane int, lastThrottle int64) {
	l := &o.lanes[lane]
	expect := func(at int64, c cause) {
		if at < o.now+o.horizon && (!l.expected || at < l.likeliest) {
			l.expected, l.chance, l.cause = true, 1, c
			l.likeliest, l.earliest, l.latest = at, at, at
		}
	}
	const recent, often = 30, 10 // seconds
	for _, r := range routines {
		if r.cost[lane] == 0 {
			continue
		}
		throttledSeconds := 0
		for _, n := range r.throttled[max(0, len(r.throttled)-recent):] {
			throttledSeconds += int(min(1, n))
		}
		if throttledSeconds >= often && lastThrottle >= o.history.to-5 && r.steady.rate > 0 && len(r.sweeps) == 0 {
			expect(o.now, cause{kind: causeUnexplained, first: r.who()})
		}
		for i := range r.sweeps {
			if s := &r.sweeps[i]; !s.stopped && s.keepsThrottling() && lastThrottle >= o.history.from+int64(s.samples[len(s.samples)-1].start) {
				beats := max(1, math.Ceil((float64(o.now-o.history.from)-s.anchor)/s.period))
				expect(o.history.from+int64(math.Round(s.anchor+beats*s.period)), cause{kind: causeUnexplained, first: r.who()})
			}
		}
	}
}
