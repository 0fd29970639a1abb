package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/quotas"
)

// remedies is the shape of an incident's traffic and what would have prevented it.
type remedies struct {
	pattern         Pattern
	fixes           []fix // best first
	needsQuota      bool
	wanted          quotas.Limit
	fitted          quotas.Limit // set if the fixes were checked against this and not the assumed limit
	peak, sustained float64
}

// fix is a change that has been checked. It becomes a sentence once the privacy is known.
// It must hold no traffic, since it is kept for a day.
type fix func(Privacy) string

// rehearsal plays an incident's first attempts again with changes. Its seconds count from the start of the traffic.
type rehearsal struct {
	bucket    quotas.Bucket
	lane      int
	limits    []quotas.Limit
	during    [2]int // the throttles
	refusals  []float64
	allowance float64 // taken from the capacity in limits
	culprit   []*routine
	others    []*routine
	sessions  int
}

func (s *series) remedy(d *diagnosis, key incidentKey, stretch interval, fit Fit) (r remedies) {
	during := key.span.clip(stretch)
	if during.empty() {
		return r
	}
	if fit == LimitLooksHigher || fit == LimitLooksLower {
		if r.fitted = s.fittedLimit(key.lane, stretch); r.fitted.Capacity == 0 && fit == LimitLooksLower {
			return r // the calls shown cannot have caused it, so no change to them can be checked
		}
	}
	routines := s.routines(stretch)
	h := &rehearsal{
		bucket: s.buckets[key.lane], lane: key.lane, limits: slices.Clone(s.limits), sessions: d.sessions,
		during: [2]int{int(during.from - stretch.from), int(during.to - stretch.from)},
	}
	if r.fitted.Capacity > 0 {
		h.limits[key.lane] = r.fitted
	}
	for _, routine := range routines {
		if d.share > 0 && !routine.pooled && routine.caller == d.culprit && routine.cost[key.lane] > 0 {
			h.culprit = append(h.culprit, routine)
		} else {
			h.others = append(h.others, routine)
		}
	}
	h.allowForTiming()
	h.refusals = h.refusedSeconds()
	demand := h.tokens(routines)
	r.peak, r.sustained = math.Round(slices.Max(demand)), math.Round(10*busiestMean(demand, 60))/10
	r.wanted = h.wantedLimit(r.sustained)
	higher := r.wanted != h.limits[key.lane]
	r.wanted.Capacity += h.allowance
	if len(h.culprit) == 0 {
		return r
	}
	r.pattern = h.pattern()
	if r.fixes = h.fixes(r.pattern); len(r.fixes) == 0 {
		r.fixes = h.fixesIfOthersRetried(r.pattern)
	}
	if higher {
		r.needsQuota = len(r.fixes) == 0
		r.fixes = append(r.fixes, h.askForQuota(r.wanted, r.needsQuota))
	}
	return r
}

// allowForTiming takes tokens away until the rehearsal throttles as AWS did. A burst that was quicker
// than guessed is worth up to a second's refill, and without this any change would seem to be a fix.
func (h *rehearsal) allowForTiming() {
	limit := h.limits[h.lane]
	tokens, _ := smallest(0, int(min(limit.Refill, limit.Capacity-1)), func(tokens int) bool {
		h.limits[h.lane].Capacity = limit.Capacity - float64(tokens)
		return !h.holds(unchanged, unchanged)
	})
	h.limits[h.lane].Capacity, h.allowance = limit.Capacity-float64(tokens), float64(tokens)
}

// tokens returns what the routines' first attempts ask of the lane in each second.
func (h *rehearsal) tokens(routines []*routine) []float64 {
	demand := make([]float64, h.seconds())
	for _, r := range routines {
		for i, calls := range r.calls {
			demand[i] += calls * float64(r.cost[h.lane])
		}
	}
	return demand
}

func (h *rehearsal) seconds() int {
	if len(h.culprit) > 0 {
		return len(h.culprit[0].calls)
	}
	return len(h.others[0].calls)
}

// busiestMean returns the highest mean over so many seconds in a row.
func busiestMean(values []float64, seconds int) (highest float64) {
	running := 0.0
	for i, v := range values {
		running += v
		if i >= seconds {
			running -= values[i-seconds]
		}
		highest = max(highest, running)
	}
	return highest / float64(seconds)
}

// change rewrites one routine's calls. They may run on past the end of the traffic.
type change func(*routine) flow

func unchanged(r *routine) flow { return flow{r.cost, r.calls} }

// holds reports whether the buckets refuse nothing once the culprit and the others have changed.
func (h *rehearsal) holds(culprit, others change) bool {
	var changed []flow
	for _, r := range h.culprit {
		changed = append(changed, culprit(r))
	}
	for _, r := range h.others {
		changed = append(changed, others(r))
	}
	seconds := len(slices.MaxFunc(changed, func(a, b flow) int { return len(a.calls) - len(b.calls) }).calls)
	var flows []flow
	for _, f := range changed {
		flows = addFlow(flows, seconds, f.cost, f.calls, 0, 1)
	}
	// Throttles well before the incident are another's. Those in a tied lane count: a fix must not just move them.
	const lead = 60
	held := true
	newGate(h.limits).play(flows, func(second int, refused [maxLanes]int) bool {
		held = second < h.during[0]-lead || refused == [maxLanes]int{}
		return held
	})
	return held
}

// wantedLimit returns the smallest limit that holds the traffic as it was.
func (h *rehearsal) wantedLimit(sustained float64) quotas.Limit {
	now := h.limits[h.lane]
	wanted := quotas.Limit{Capacity: now.Capacity, Refill: max(now.Refill, math.Ceil(sustained))}
	trial := *h
	trial.limits = make([]quotas.Limit, len(h.limits))
	for lane := range trial.limits {
		trial.limits[lane] = quotas.Limit{Capacity: math.MaxInt32, Refill: math.MaxInt32} // only this bucket is in question
	}
	most := int(now.Capacity + sum(h.tokens(slices.Concat(h.culprit, h.others))) + 1)
	capacity, _ := smallest(int(now.Capacity), most, func(capacity int) bool {
		trial.limits[h.lane] = quotas.Limit{Capacity: float64(capacity), Refill: wanted.Refill}
		return trial.holds(unchanged, unchanged)
	})
	wanted.Capacity = max(now.Capacity, float64(capacity))
	return wanted
}

// refusedSeconds returns the calls that the lane refuses in each second of the incident, with nothing changed.
func (h *rehearsal) refusedSeconds() []float64 {
	var flows []flow
	refusals := make([]float64, h.seconds())
	for _, r := range slices.Concat(h.culprit, h.others) {
		flows = addFlow(flows, len(refusals), r.cost, r.calls, 0, 1)
		for i := h.during[0]; i < h.during[1] && r.cost[h.lane] > 0; i++ {
			refusals[i] += r.throttled[i]
		}
	}
	if sum(refusals) == 0 { // the data has no error codes
		newGate(h.limits).play(flows, func(second int, refused [maxLanes]int) bool {
			refusals[second] = float64(refused[h.lane])
			return true
		})
	}
	return refusals
}

// worstBurst returns the culprit's largest burst that led to throttles, and its sweep if it has one.
// It reports false if most throttles came outside the culprit's bursts.
func (h *rehearsal) worstBurst() (r *routine, worst burst, of *sweep, ok bool) {
	const longest, wake = 120, 5 // seconds: anything longer is an overload, and its effect outlasts it a little
	unexplained := slices.Clone(h.refusals)
	for _, candidate := range h.culprit {
		for _, b := range candidate.episodes() {
			end := min(len(unexplained), b.end()+wake)
			if len(b.calls) > longest || sum(h.refusals[b.start:end]) == 0 {
				continue
			}
			clear(unexplained[b.start:end])
			if r == nil || b.size*float64(candidate.cost[h.lane]) > worst.size*float64(r.cost[h.lane]) {
				r, worst = candidate, b
			}
		}
	}
	if r == nil || sum(unexplained) > sum(h.refusals)/2 {
		return nil, burst{}, nil, false
	}
	for i, s := range r.sweeps {
		if slices.ContainsFunc(s.bursts, func(b burst) bool { return b.start == worst.start }) {
			of = &r.sweeps[i]
		}
	}
	return r, worst, of, true
}

// blaming returns the rehearsal with another routine as the one to change.
func (h *rehearsal) blaming(r *routine) *rehearsal {
	other := *h
	other.culprit, other.sessions = []*routine{r}, 0
	other.others = slices.DeleteFunc(slices.Concat(h.culprit, h.others), func(o *routine) bool { return o == r })
	return &other
}

// episodes returns a routine's bursts. Traffic that is all of a short record has no usual rate
// to stand out from, and is one burst.
func (r *routine) episodes() []burst {
	const short = 45
	first := slices.IndexFunc(r.calls, func(n float64) bool { return n > 0 })
	last := len(r.calls)
	for last > 0 && r.calls[last-1] == 0 {
		last--
	}
	if first < 0 || last-first > short || len(r.sweeps) > 0 {
		return r.bursts
	}
	return []burst{{start: first, calls: r.calls[first:last], size: sum(r.calls[first:last])}}
}

func (h *rehearsal) pattern() Pattern {
	// SDKs stop after three to five attempts, so traffic multiplied further comes from a loop.
	const beyondSDKs = 5
	main := slices.MaxFunc(h.culprit, func(a, b *routine) int { return cmp.Compare(sum(a.calls), sum(b.calls)) })
	from, to := h.during[0], h.during[1]
	if main.retrying && sum(main.attempts()[from:to]) > beyondSDKs*sum(main.calls[from:to]) {
		return RetryStorm
	}
	r, worst, of, bursty := h.worstBurst()
	const crowd, flurry = 10, 10 // sessions, and seconds
	switch {
	case !bursty:
		return SteadyOverload
	case of != nil:
		return Sweep
	case h.sessions >= crowd && len(worst.calls) > flurry && slices.Max(worst.calls) < 2*mean(worst.calls):
		return SteadyOverload
	case h.sessions >= crowd || r.cost != oneCall || r.action == "RunTask":
		return FanOut
	}
	return Sweep
}
