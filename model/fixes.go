package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

// fixes returns the changes that suit the pattern and prevent the incident, smallest first.
func (h *rehearsal) fixes(pattern Pattern) []fix {
	batch, batchClause := h.batch()
	var tried []fix
	switch pattern {
	case RetryStorm:
		tried = []fix{h.backOff(), batch}
	case SteadyOverload:
		tried = []fix{h.slowDown(batchClause), batch}
	default:
		tried = []fix{h.stagger(), h.spread(), batch}
		if tried[1] == nil {
			tried[1] = h.slowDown("")
		}
	}
	tried = slices.DeleteFunc(tried, func(f fix) bool { return f == nil })
	// The caller that takes most tokens may be steady, and another's burst the last straw.
	const othersTried = 3
	for _, r := range h.others[:min(len(h.others), othersTried)] {
		if len(tried) > 0 && pattern != SteadyOverload {
			break
		}
		if r.pooled || r.cost[h.lane] == 0 {
			continue
		}
		if f := h.blaming(r).spread(); f != nil {
			return append([]fix{f}, tried...)
		}
	}
	return tried
}

// fixesIfOthersRetried is for victims with too few calls to show their retries, which then count as demand.
func (h *rehearsal) fixesIfOthersRetried(pattern Pattern) (fixes []fix) {
	assumed := *h
	assumed.others = slices.Clone(h.others)
	for i, r := range h.others {
		if !r.retrying && sum(r.throttled) > sum(r.admitted) {
			assumed.others[i] = &routine{stream: r.stream, calls: r.discounted(1.0 / sdkAttempts)}
		}
	}
	if slices.Equal(assumed.others, h.others) {
		return nil
	}
	for _, f := range assumed.fixes(pattern) {
		fixes = append(fixes, func(p Privacy) string {
			return strings.TrimSuffix(f(p), ".") + ", if the other callers retry as SDKs do."
		})
	}
	return fixes
}

// main returns the culprit's busiest routine in the lane.
func (h *rehearsal) main() *routine {
	tokens := func(r *routine) float64 { return sum(r.calls) * float64(r.cost[h.lane]) }
	return slices.MaxFunc(h.culprit, func(a, b *routine) int { return cmp.Compare(tokens(a), tokens(b)) })
}

// spread finds the shortest time over which the culprit's bursts could be paced.
func (h *rehearsal) spread() fix {
	r, worst, of, ok := h.worstBurst()
	if !ok {
		return nil
	}
	longest, noun := 3600, "burst"
	if of != nil {
		longest, noun = int(of.period), "sweep"
	}
	seconds, ok := smallest(1, longest, func(seconds int) bool { return h.holds(pacedOver(seconds, worst.size), unchanged) })
	if !ok || seconds == 1 {
		return nil
	}
	w, calls := r.who(), int(math.Round(worst.size))
	if r.action == "" {
		return func(p Privacy) string {
			return fmt.Sprintf("Spreading %s's %s over %d s stops it.", w.name(p), words.Count(calls, "launch"), seconds)
		}
	}
	clause := h.launchTimes(r.cost, calls)
	switch {
	case clause != "":
	case of != nil && of.growth > 0:
		clause = " until it grows further"
	case !r.retrying && r.mostlyRefused(worst.start, worst.end()):
		// Whole seconds cannot tell a loop that gives up within seconds from a larger burst.
		clause = "; if most are retries in a tight loop, backoff with jitter may be enough"
	}
	return func(p Privacy) string {
		return fmt.Sprintf("Spreading %s's %d-call %s over %d s stops it%s.", w.name(p), calls, noun, seconds, clause)
	}
}

// pacedOver slows every burst to the pace at which one of the given size lasts so many seconds.
func pacedOver(seconds int, size float64) change {
	return func(r *routine) flow {
		bursts := r.episodes()
		calls := append(without(r.calls, bursts), make([]float64, seconds)...)
		for _, b := range bursts {
			length := max(1, min(seconds, int(math.Ceil(float64(seconds)*b.size/size-epsilon))))
			for i := range length {
				calls[b.start+i] += b.size / float64(length)
			}
		}
		return flow{r.cost, calls}
	}
}

// launchTimes says how long Fargate RunTask calls take at the very least, as they are and when full.
func (h *rehearsal) launchTimes(c cost, calls int) string {
	tasks := int(c[onDemandLane] + c[spotLane])
	if tasks == 0 || tasks >= maxTasksPerCall {
		return ""
	}
	var asIs, full float64
	for lane, limit := range h.limits {
		tokens := calls * int(c[lane])
		asIs = max(asIs, timeToDraw(tokens, limit).Value)
		if lane == apiLane || lane == runTaskLane {
			tokens = (tokens*tasks + maxTasksPerCall - 1) / maxTasksPerCall
		}
		full = max(full, timeToDraw(tokens, limit).Value)
	}
	if full >= asIs {
		return ""
	}
	return fmt.Sprintf("; they need at least %s s, or %s s at %d tasks a call", number(asIs), number(full), maxTasksPerCall)
}

// stagger parts callers whose bursts are harmless alone but come together.
func (h *rehearsal) stagger() fix {
	const together = 5 // seconds
	var bursting []*routine
	period := 0.0
	for _, r := range slices.Concat(h.culprit, h.others) {
		near := func(b burst) bool { return b.start <= h.during[0] && b.end()+together > h.during[0] }
		if r.pooled || r.cost[h.lane] == 0 || !slices.ContainsFunc(r.episodes(), near) {
			continue
		}
		bursting = append(bursting, r)
		for _, s := range r.sweeps {
			if period > 0 && math.Abs(s.period-period) > 0.2+2*s.periodError {
				return nil // they would drift together again
			}
			period = s.period
		}
	}
	if len(bursting) < 2 {
		return nil
	}
	if period == 0 {
		period = 600
	}
	for gap := 1; gap <= min(60, int(period)/len(bursting)); gap++ {
		shift := func(r *routine) flow {
			delay := max(0, slices.Index(bursting, r)) * gap
			return flow{r.cost, append(make([]float64, delay), r.calls...)}
		}
		if !h.holds(shift, shift) {
			continue
		}
		first, second, n := bursting[0].who(), bursting[1].who(), len(bursting)
		return func(p Privacy) string {
			if n == 2 {
				return fmt.Sprintf("Staggering them, with %s starting %d s later than now and %s unchanged, stops it.", second.name(p), gap, first.name(p))
			}
			return fmt.Sprintf("Staggering %s and the %s that burst with it, %d s apart, stops it.", first.name(p), words.Count(n-1, "caller"), gap)
		}
	}
	return nil
}

// safeRate returns the highest rate, in calls a second, at which the culprit could go on for good.
func (h *rehearsal) safeRate() (rate float64, ok bool) {
	main, all := h.main(), h.tokens(h.culprit)
	price := float64(main.cost[h.lane])
	others := h.tokens(h.others)[max(0, h.during[0]-60):]
	spare := (h.limits[h.lane].Refill - mean(others[:min(len(others), h.during[1]-h.during[0]+60)])) / price
	step := 1.0
	if spare < 10 {
		step = 0.1
	}
	most := int(spare/step + epsilon)
	cut, ok := smallest(0, most-1, func(cut int) bool {
		ceiling := float64(most-cut) * step * price
		return h.holds(func(r *routine) flow {
			calls := slices.Clone(r.calls)
			for i := range calls {
				calls[i] *= min(1, ceiling/max(epsilon, all[i]))
			}
			return flow{r.cost, calls}
		}, unchanged)
	})
	return float64(most-cut) * step, ok
}

// presentRate returns the culprit's first attempts each second while it was throttled most.
func (h *rehearsal) presentRate() float64 {
	during := h.tokens(h.culprit)[h.during[0]:h.during[1]]
	return busiestMean(during, min(60, len(during))) / float64(h.main().cost[h.lane])
}

// slowDown finds the rate to hold a steady caller to.
func (h *rehearsal) slowDown(batchClause string) fix {
	rate, ok := h.safeRate()
	if !ok {
		return nil
	}
	main, present := h.main(), h.presentRate()
	w, over, each := main.who(), "", ""
	if times := present * float64(main.cost[h.lane]) / h.limits[h.lane].Refill; times >= 1.5 {
		over = fmt.Sprintf(", %s times the refill,", number(math.Round(times*2)/2))
	}
	// Sessions that each call again and again are pollers, whose interval is what can be changed.
	if sessions := float64(h.sessions); sessions > 1 && present > rate && sum(main.calls) > 3*sessions {
		each = fmt.Sprintf(" (each of its %d sessions every %s s)", h.sessions, number(math.Ceil(10*sessions/rate-epsilon)/10))
	}
	if present <= rate {
		return func(p Privacy) string {
			return fmt.Sprintf("Pacing %s evenly, at no more than %s a second, stops it%s.", w.name(p), someCalls(rate), batchClause)
		}
	}
	return func(p Privacy) string {
		return fmt.Sprintf("Slowing %s from %s a second%s to %s%s stops it%s.", w.name(p), someCalls(present), over, number(rate), each, batchClause)
	}
}

// batchable is how many resources one call of an action can name.
var batchable = map[string]struct {
	most int
	noun string
}{
	"DescribeTasks": {100, "task"}, "DescribeServices": {10, "service"}, "DescribeClusters": {100, "cluster"},
	"DescribeContainerInstances": {100, "instance"}, "DeleteTaskDefinitions": {10, "revision"},
	"RunTask": {maxTasksPerCall, "task"},
}

// batch finds the smallest batch that is enough. The clause says what a full one would do.
func (h *rehearsal) batch() (f fix, clause string) {
	main := h.main()
	can, ok := batchable[main.action]
	present := max(1, main.items, int(main.cost[onDemandLane]+main.cost[spotLane]))
	if !ok || present >= can.most {
		return nil, ""
	}
	times, ok := smallest(2, can.most/present, func(times int) bool {
		return h.holds(func(r *routine) flow {
			if r != main {
				return unchanged(r)
			}
			batched := addFlow(nil, len(r.calls), r.cost, r.calls, 0, 1/float64(times))[0]
			batched.cost[onDemandLane] *= uint16(times)
			batched.cost[spotLane] *= uint16(times)
			return batched
		}, unchanged)
	})
	if !ok {
		return nil, ""
	}
	w, assumed := main.who(), ""
	if main.items == 0 && main.cost == oneCall {
		assumed = ", if each now names one"
	}
	fewest := max(1, math.Round(h.presentRate()*float64(present)/float64(can.most)))
	clause = fmt.Sprintf("; better, batching %s into each %s needs only %s a second%s",
		words.Count(can.most, can.noun), main.action, words.Count(int(fewest), "call"), assumed)
	return func(p Privacy) string {
		return fmt.Sprintf("Batching %s into each of %s calls stops it%s; one call can name %d.",
			words.Count(times*present, can.noun), w.calls(p), assumed, can.most)
	}, clause
}

func (h *rehearsal) askForQuota(wanted quotas.Limit, onlyWay bool) fix {
	sentence := fmt.Sprintf("A burst of %s and a refill of %s a second for %s would hold this traffic as it is.",
		number(wanted.Capacity), number(wanted.Refill), h.bucket.Name)
	if onlyWay {
		sentence = fmt.Sprintf("No change to one caller is enough: ask AWS to raise %s from %s to a burst of %s and a refill of %s a second.",
			h.bucket.Name, h.bucket.Limit, number(wanted.Capacity), number(wanted.Refill))
	}
	return func(Privacy) string { return sentence }
}
