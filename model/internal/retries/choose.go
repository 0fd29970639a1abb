package retries

import (
	"math"
	"slices"

	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// Choose returns the rule under which the first attempts of like clients are simplest: with a wrong one they
// climb or dip when throttling begins, or trail on after it.
func Choose(agent Agent, clients ...Counts) work.Retry {
	rules := likelyRules(agent)
	var excerpts []Counts
	for _, c := range clients {
		if stats.Sum(c.Throttled) >= fewestToStop {
			rules = slices.DeleteFunc(rules, func(rule candidate) bool { return c.stopsDead(rule.Retry) })
		}
		if c.telling() {
			excerpts = append(excerpts, c.aroundThrottles())
		}
	}
	best, least := rules[0].Retry, math.Inf(1)
	for i, rule := range rules {
		if len(excerpts) == 0 || slices.ContainsFunc(rules[:i], func(c candidate) bool { return c.Retry == rule.Retry }) {
			continue
		}
		if rule.Fixed && !slices.ContainsFunc(excerpts, func(e Counts) bool { return e.storms(2 * rule.doubt) }) {
			continue
		}
		if rule.Attempts < 2 && slices.ContainsFunc(excerpts, func(e Counts) bool { return e.neglect() > 2*rule.handicap }) {
			return rule.Retry
		}
		cost := rule.handicap
		for _, e := range excerpts {
			if cost < least {
				cost += rule.doubt * e.misfit(rule.Retry)
			}
		}
		if cost < least {
			best, least = rule.Retry, cost
		}
	}
	return best
}

// fewestToStop is the throttles that a run must end with for its retries to be missed.
const fewestToStop = 15

// stopsDead reports whether most short runs of throttles end at full strength, where under a rule their retries would
// trail on. A long run may end so because its program was stopped.
func (c Counts) stopsDead(rule work.Retry) bool {
	const slowBase, longestRun, silence = 0.5, 10, 4 // seconds
	const missed = 0.15                              // share of the last throttles; a quick rule leaves fewer retries than that to miss
	const strong, few = 0.8, 0.1                     // share of the busiest second; share of the last throttles
	const quiet = 0.25                               // share of the last throttles; more steady calls could hide their retries
	if rule.Attempts < 2 || rule.Base < slowBase {
		return false
	}
	admitted := func(from int) float64 {
		return stats.Sum(c.Admitted[max(0, from):max(0, min(len(c.Admitted), from+silence))])
	}
	dead, ends, spent := 0, 0, 0.0 // earlier runs spend the budget too
	for end := 0; end+silence < len(c.Throttled); end++ {
		if spent += c.Throttled[end]; c.Throttled[end] == 0 || stats.Sum(c.Throttled[end+1:end+1+silence]) > 0 {
			continue
		}
		ends++
		run := c.Throttled[max(0, end-longestRun) : end+1]
		short, affordable := end < longestRun || run[0] == 0, rule.Budget == 0 || spent < rule.Budget
		ending := run[max(0, len(run)-2):]
		last, came := stats.Sum(ending), admitted(end+1)
		// What the caller sends both before and after is no retry.
		usual := min(admitted(end-longestRun-silence), admitted(end+1+silence), quiet*last)
		abrupt := last >= fewestToStop && came-usual < few*last && slices.Max(ending) >= strong*slices.Max(run)
		if short && affordable && abrupt && Separate(Counts{c.Admitted[end+1-len(run) : end+1], run}, rule).Waiting[len(run)-1] >= missed*last {
			dead++
		}
	}
	return 2*dead > ends
}

// telling reports whether there are enough throttles for their retries to show among the other calls.
func (c Counts) telling() bool {
	const share, fewest, together = 0.05, 4, 5 // of the admitted calls; throttles in so many seconds
	throttled := stats.Sum(c.Throttled)
	return throttled > share*stats.Sum(c.Admitted) || throttled >= fewest && together*stats.BusiestMean(c.Throttled, together) >= fewest
}

// storms reports whether many times more attempts were ever refused than admitted, as a tight loop's are.
// Without that sign such a rule is not tried, since it would fit any noise.
func (c Counts) storms(timesAdmitted float64) bool {
	const fewest = 15
	for i := 1; i+1 < len(c.Throttled); i++ {
		whole := c.Throttled[i-1] > 0 && c.Throttled[i+1] > 0 // in part of a second, any quick burst is mostly refused
		if refused := c.Throttled[i]; whole && refused >= fewest && refused > timesAdmitted*c.Admitted[i] {
			return true
		}
	}
	return false
}

// neglect is the odds, as a log, that sparse calls are never retried: a second after a throttle is then like any other.
// Their rate is too uneven to show it.
func (c Counts) neglect() (odds float64) {
	const sparse, nextSecond = 1.5, 0.5 // calls a second; the share of first retries that come in the next second
	refused := stats.Mean(c.Throttled)
	mean := stats.Mean(c.Admitted) + refused
	for i := 1; i < len(c.Throttled) && mean < sparse; i++ {
		ifRetried := mean + nextSecond*(c.Throttled[i-1]-refused)
		odds += (c.Admitted[i]+c.Throttled[i])*math.Log(mean/ifRetried) + ifRetried - mean
	}
	return odds
}

// aroundThrottles returns the first few minutes' worth of the seconds that throttles and their retries touch.
func (c Counts) aroundThrottles() Counts {
	const before, after, most = 10, 16, 400 // seconds
	e, taken := Counts{}, 0
	for i, n := range c.Throttled {
		if n == 0 {
			continue
		}
		if len(e.Admitted) < most {
			from, to := max(taken, i-before), min(len(c.Throttled), i+after)
			// What is left out earned retries, which the excerpt must not lose.
			if from > taken && taken > 0 {
				for _, skipped := range c.Admitted[taken:from] {
					e.Admitted[len(e.Admitted)-1] += skipped
				}
			}
			e.Admitted, e.Throttled = append(e.Admitted, c.Admitted[from:to]...), append(e.Throttled, c.Throttled[from:to]...)
			taken = to
		} else {
			return Counts{e.Admitted[:most-after], e.Throttled[:most-after]}
		}
	}
	return e
}

// misfit is the least cost, as a log of odds, of explaining the attempts by their retries and by
// first attempts whose rate seldom changes.
func (c Counts) misfit(rule work.Retry) float64 {
	a, mistimed, punctual := separate(c, rule, slices.Repeat([]float64{1}, len(c.Admitted))), 0.04, 0.8
	if rule.Fixed {
		mistimed, punctual = 0.15, 0 // such loops differ in how long they go on, and their retries come in clumps
	}
	const levels, change, climbOn, tolerated = 24, 5, 1, 0.5
	var rates, costs, climbing [levels]float64 // the costs of ending at each rate, and of doing so in a climb
	busiest, weights := 0.0, c.weights()
	for i, admitted := range c.Admitted {
		busiest = max(busiest, admitted+c.Throttled[i])
	}
	step := math.Sqrt(busiest) / (levels - 1)
	for i := range rates {
		rates[i] = math.Pow(float64(i)*step, 2)
	}
	least, late := 0.0, 0.0
	for second := range c.Admitted {
		seen, next := math.Sqrt(c.Admitted[second]+c.Throttled[second]), math.Inf(1)
		// Retries that are late have been missed once already, and the rest may have come a little early.
		surely := punctual * max(0, a.Due[second]-late)
		late = patience * max(0, a.Due[second]-seen*seen)
		below := math.Inf(1)
		for i, rate := range rates {
			off := seen - math.Sqrt(a.Due[second]+rate*a.gain[second])
			if off < 0 {
				off = min(0, seen-math.Sqrt(surely+rate*a.gain[second]))
			}
			// Rates lie between the levels, and timing within seconds moves retries by a share of their number.
			off = max(0, math.Abs(off)-min(float64(i), 0.5)*step-mistimed*math.Sqrt(a.Due[second]+rate*(a.gain[second]-1)))
			cost := weights[second] * max(0, 2*off*off-tolerated)
			climbing[i], below = min(below+climbOn, least+change)+cost, min(below, climbing[i])
			costs[i] = min(costs[i]+cost, climbing[i])
			next = min(next, costs[i])
		}
		least = next
	}
	return least
}

// weights returns how much each second's misfit counts. Once throttling has settled, every rule can explain it, with fewer or
// more first attempts, and one that retries more also fits the noise. Minutes of that must not outweigh how it began.
func (c Counts) weights() []float64 {
	const before, after, worth = 20, 10, 30 // seconds; the last is what all the settled ones count for
	n := len(c.Throttled)
	throttledBy := make([]int, n+1) // the seconds with a throttle before each
	for i, calls := range c.Throttled {
		throttledBy[i+1] = throttledBy[i] + int(min(1, math.Ceil(calls)))
	}
	mostly := func(from, to int) bool { return 2*(throttledBy[to]-throttledBy[from]) >= to-from }
	var settled []int
	for i := before; i < n; i++ {
		if mostly(i-before, i) && mostly(i, min(n, i+after)) {
			settled = append(settled, i)
		}
	}
	weights := slices.Repeat([]float64{1}, n)
	for _, i := range settled {
		weights[i] = min(1, worth/float64(len(settled)))
	}
	return weights
}
