package forecast

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
	"github.com/headroom/headroom/quotas"
)

// past is what one bucket admitted and throttled, and the limits that it bears out.
type past struct {
	bucket   int
	used     bool
	admitted []float64 // tokens, by second
	refused  []bool
	gaps     span.Set
	// The past as the futures would have it: tokens by second, and jobs at their pace until they were throttled.
	load  []float64
	edges []edge
	doubt float64 // the most seconds by which a large job's length may be off

	limits []hypothesis
}

// hypothesis is a limit under which the futures' arithmetic would have throttled as AWS did. It takes up the
// error in what was learned, such as a burst that is quicker than it looks, as well as a limit that is not the assumed one.
type hypothesis struct {
	quotas.Limit
	spent  float64 // tokens at the end of the past
	weight float64 // with those of the hypotheses before it
}

func pastsOf(q Question) []*past {
	pasts := make([]*past, len(q.Limits))
	for bucket := range pasts {
		pasts[bucket] = newPast(q, bucket)
	}
	markRefusals(q, pasts)
	for bucket, p := range pasts {
		p.weighLimits(q.Limits[bucket], q.Limits[bucket].Capacity-q.Tokens[bucket], q.Blind)
	}
	return pasts
}

func newPast(q Question, bucket int) *past {
	p := &past{bucket: bucket, gaps: q.Gaps}
	for _, c := range q.Callers {
		price := c.Cost[bucket]
		if price == 0 {
			continue
		}
		if !p.used {
			p.used, p.admitted, p.load, p.refused = true, make([]float64, q.Past), make([]float64, q.Past), make([]bool, q.Past)
		}
		for i, calls := range c.Admitted {
			p.admitted[i] += price * calls
			p.load[i] += price * min(c.Work.Arrivals[i], calls+c.Throttled[i])
		}
		for k, j := range c.Work.Jobs {
			run, end := c.Runs[k], j.Start+j.Seconds()
			if run.Onset >= 0 {
				end = min(end, float64(run.Onset+2))
			}
			p.edges = append(p.edges, edge{at: j.Start, change: price * j.Pace}, edge{at: end, change: -price * j.Pace})
			if j.Timer != work.NoTimer && price*float64(j.Calls) > q.Limits[bucket].Capacity/3 {
				p.doubt = max(p.doubt, run.Doubt)
			}
		}
	}
	slices.SortFunc(p.edges, func(a, b edge) int { return cmp.Compare(a.at, b.at) })
	return p
}

// markRefusals puts each throttle down to the bucket that could pay for fewest such calls.
func markRefusals(q Question, pasts []*past) {
	throttled := slices.DeleteFunc(slices.Clone(q.Callers), func(c Caller) bool { return slices.Max(c.Throttled) == 0 })
	spent := make([]float64, len(pasts))
	for second := 0; second < q.Past && len(throttled) > 0; second++ {
		for bucket, p := range pasts {
			if p.used {
				spent[bucket] = max(0, min(q.Limits[bucket].Capacity, spent[bucket]+p.admitted[second]-q.Limits[bucket].Refill))
			}
		}
		for _, c := range throttled {
			tightest, fewest := -1, math.Inf(1)
			for bucket := 0; bucket < len(pasts) && c.Throttled[second] > 0 && second >= q.LimitsSince; bucket++ {
				if calls := (q.Limits[bucket].Capacity - spent[bucket]) / c.Cost[bucket]; c.Cost[bucket] > 0 && calls < fewest {
					tightest, fewest = bucket, calls
				}
			}
			if tightest >= 0 {
				pasts[tightest].refused[second] = true
			}
		}
	}
}

// trial is a time when the bucket was drawn down by so many tokens, and either held or throttled.
type trial struct {
	depth     float64
	throttled bool
	proven    bool // the depth rests on counts of admitted calls alone
}

// trials replays the past at a refill, and returns a trial for each time that the bucket left full, and the tokens spent at the end.
func (p *past) trials(refill, capacity float64) (_ verdicts, spent float64) {
	var trials []trial
	var modelled, peak, proven, jobRate, rested float64
	throttled, edges := false, p.edges
	end := func() {
		if !throttled && peak > capacity/10 {
			trials = append(trials, trial{depth: peak})
		}
		if proven > capacity/10 && (throttled || proven > capacity) {
			trials = append(trials, trial{depth: proven, proven: true})
		}
		peak, proven, throttled = 0, 0, false
	}
	for second, tokens := range p.admitted {
		for at, next := float64(second), float64(second+1); at < next; {
			for ; len(edges) > 0 && edges[0].at <= at; edges = edges[1:] {
				jobRate += edges[0].change
			}
			until := next
			if len(edges) > 0 {
				until = min(next, edges[0].at)
			}
			modelled = max(0, modelled+(p.load[second]+jobRate-refill)*(until-at))
			peak, at = max(peak, modelled), until
		}
		spent = max(0, spent+tokens-refill)
		proven = max(proven, spent)
		if len(p.gaps) > 0 && p.gaps.Holds(int64(second)) {
			rested = 0
		} else if rested < capacity {
			rested = max(0, rested+refill-tokens) // until it has surely been full, what was read may have begun mid-storm
		}
		// A job that was cut off by the second's end is judged with the next.
		if onset := second > 0 && p.refused[second-1] || spent == 0 && p.refused[second]; onset && !throttled {
			if throttled = true; rested >= capacity {
				trials = append(trials, trial{depth: max(peak, proven), throttled: true})
			}
		}
		if throttled {
			modelled = spent
		}
		if spent == 0 && modelled < 1 {
			end()
		}
	}
	throttled = throttled || p.refused[len(p.refused)-1]
	end()
	return telling(trials), spent
}

// verdicts is the trials that a limit is judged by.
type verdicts struct {
	trials []trial
	// overruled says that a throttle had to be put down to another limit than the present one.
	overruled bool
}

// telling keeps the trials that bound the limit most closely, and drops those that later ones overrule: the limit has changed.
func telling(trials []trial) (v verdicts) {
	const overruledBy, clearly, most = 3, 1.3, 30
	var held, throttled []trial
	for _, t := range slices.Backward(trials) {
		same, others, sign := &held, throttled, 1.0
		if t.throttled {
			same, others, sign = &throttled, held, -1
		}
		overruled := len(others) >= overruledBy && sign*math.Log(t.depth/others[overruledBy-1].depth) > math.Log(clearly)
		v.overruled = v.overruled || overruled && t.throttled
		if i := sort.Search(len(*same), func(i int) bool { return sign*(*same)[i].depth < sign*t.depth }); !overruled && i < most {
			*same = slices.Insert(*same, i, t)[:min(most, len(*same)+1)]
		}
	}
	v.trials = slices.Concat(held, throttled)
	return v
}

// likelihood returns how well a capacity explains the trials, given the noise in each one's depth.
func likelihood(v verdicts, capacity, noise float64) float64 {
	// What was learned can be wrong, though hardly by half. Counts can hardly be.
	const misjudged, miscounted = 0.02, 1e-4
	const raisedLately = 1e-3
	product := 1.0
	if v.overruled {
		product = raisedLately
	}
	for _, t := range v.trials {
		z, floor := (capacity-t.depth)/noise, misjudged
		switch {
		case t.throttled && t.depth < capacity/2:
			z, floor = -z, miscounted
		case t.throttled:
			z = -z
		case t.proven:
			z, floor = z+2, miscounted
		}
		switch {
		case z < -4:
			product *= floor
		case z < 4:
			product *= floor + (1-floor)*math.Erfc(-z/math.Sqrt2)/2
		}
	}
	return product
}

// weighLimits finds how far the past bears out the assumed limit, and others if it does not.
func (p *past) weighLimits(assumed quotas.Limit, spent float64, blind bool) {
	p.limits = []hypothesis{{assumed, spent, 1}}
	if !p.used || assumed.Capacity < 1 || assumed.Refill <= 0 {
		return
	}
	const otherLimit, borneOut = 0.02, 0.1
	p.limits = p.limits[:0]
	p.weighNear(assumed, spent, 1, blind)
	if !blind && slices.Contains(p.refused, true) {
		// Records get lost, and the calls behind them leave that much less of the limit to those that are seen.
		for _, lost := range []struct{ share, prior float64 }{{0.03, 0.1}, {0.06, 0.05}} {
			left := quotas.Limit{Capacity: assumed.Capacity * (1 - lost.share), Refill: assumed.Refill * (1 - lost.share)}
			p.weighNear(left, spent, lost.prior, blind)
		}
	}
	if p.total() > borneOut || p.light(assumed) {
		return
	}
	for refill, prior := range p.refills(assumed.Refill) {
		trials, spent := p.trials(refill, assumed.Capacity)
		const smallest, largest, ratio, apart = 0.1, 20.0, 1.03, 0.7
		for scale := smallest; scale < largest; scale *= ratio {
			// A burst and a refill tend to be changed together.
			unlike := math.Log(scale*assumed.Refill/refill) / apart
			weight := otherLimit * prior * math.Log(ratio) * (0.02 + math.Exp(-unlike*unlike/2)) / 2
			capacity := scale * assumed.Capacity
			p.add(quotas.Limit{Capacity: capacity, Refill: refill}, spent, weight*likelihood(trials, capacity, 0.5+0.015*capacity))
		}
	}
}

// light reports whether the traffic is too slight to have been throttled under any limit that is tried.
// Skipping such a bucket changes no forecast, and saves time.
func (p *past) light(assumed quotas.Limit) bool {
	const minute, share = 60, 0.3 // seconds; of the refill
	return slices.Max(p.admitted) < min(assumed.Refill, assumed.Capacity/5) && stats.BusiestMean(stats.Read(p.admitted, p.gaps), minute) < share*assumed.Refill
}

// weighNear adds a limit, with the capacities that the doubt in what was learned puts around it.
func (p *past) weighNear(limit quotas.Limit, spent, prior float64, blind bool) {
	var trials verdicts
	if !blind {
		trials, _ = p.trials(limit.Refill, limit.Capacity)
	}
	const steps, reach = 12, 3.0 // to each side; standard deviations
	noise := 0.5 + 0.012*limit.Capacity
	doubt := min(limit.Capacity/4, math.Hypot(0.01*limit.Capacity, p.doubt*limit.Refill))
	for step := -steps; step <= steps; step++ {
		z := reach * float64(step) / steps
		near := quotas.Limit{Capacity: limit.Capacity + z*doubt, Refill: limit.Refill}
		p.add(near, spent, prior*math.Exp(-z*z/2)*reach/steps/math.Sqrt(2*math.Pi)*likelihood(trials, near.Capacity, noise))
	}
}

// refills yields those worth trying, each with its chance beforehand.
func (p *past) refills(assumed float64) iter.Seq2[float64, float64] {
	return func(yield func(refill, prior float64) bool) {
		const halvings, doublings, stepsEach = 2, 3, 4
		for step := -halvings * stepsEach; step <= doublings*stepsEach; step++ {
			prior := 0.5 / ((halvings + doublings) * stepsEach)
			if step == 0 {
				prior = 0.3
			}
			if !yield(assumed*math.Exp2(float64(step)/stepsEach), prior) {
				return
			}
		}
		// A bucket that stays empty admits just its refill.
		tokens, seconds := 0.0, 0.0
		for i := 1; i+1 < len(p.refused); i++ {
			if p.refused[i-1] && p.refused[i] && p.refused[i+1] {
				tokens, seconds = tokens+p.admitted[i], seconds+1
			}
		}
		if tokens > 0 {
			yield(tokens/seconds, 0.2)
		}
	}
}

func (p *past) total() float64 {
	if len(p.limits) == 0 {
		return 0
	}
	return p.limits[len(p.limits)-1].weight
}

func (p *past) add(limit quotas.Limit, spent, weight float64) {
	if p.refused[len(p.refused)-1] {
		spent = limit.Capacity
	}
	if total := p.total(); len(p.limits) == 0 || weight > total*1e-6 {
		p.limits = append(p.limits, hypothesis{limit, spent, total + weight})
	}
}

// quantile returns the limit at a share of the total weight.
func (p *past) quantile(share float64) hypothesis {
	at := share * p.total()
	return p.limits[sort.Search(len(p.limits)-1, func(i int) bool { return p.limits[i].weight > at })]
}
