package model

import (
	"math"

	"github.com/headroom/headroom/quotas"
)

// pulse is the tokens that one second asked of a bucket, and when in the second.
type pulse struct {
	at     int64
	tokens int
	timing timing
}

// headroom returns how many times over a bucket could hold the traffic, with its timing unchanged.
// Scaling the traffic up is the same as scaling the limit down, which keeps calls whole.
func headroom(limit quotas.Limit, pulses []pulse) float64 {
	if len(pulses) == 0 || limit.Capacity == 0 {
		return 0
	}
	// Start from a bound that the busiest second sets, then lower it at each stretch that does not fit.
	peak := 0
	for _, p := range pulses {
		peak = max(peak, p.tokens)
	}
	factor := min(limit.Capacity, (limit.Capacity+limit.Refill)/float64(peak))
	for range 20 {
		tokens, seconds, fits := deepestDraw(quotas.Limit{Capacity: limit.Capacity / factor, Refill: limit.Refill / factor}, pulses)
		if fits {
			break
		}
		factor = (limit.Capacity + limit.Refill*seconds) / tokens
	}
	return math.Floor(factor*100+epsilon) / 100
}

// deepestDraw finds the stretch that takes a bucket furthest down from full, and whether it stays out of debt.
func deepestDraw(limit quotas.Limit, pulses []pulse) (tokens, seconds float64, fits bool) {
	b := tokenBucket{Limit: limit, tokens: limit.Capacity}
	deepest, drawn, began, at := limit.Capacity, 0.0, 0.0, pulses[0].at
	var runs []run
	for _, p := range pulses {
		b.clock -= float64(p.at - at)
		began -= float64(p.at - at)
		at = p.at
		runs = p.timing.appendRuns(runs[:0], load{oneCall, p.tokens})
		for _, r := range runs {
			if b.advance(r.first); b.tokens >= limit.Capacity {
				drawn, began = 0, r.first
			}
			before := drawn
			drawn += float64(r.calls)
			if lowest := b.take(r, 1); lowest < deepest {
				deepest, tokens, seconds = lowest, drawn, r.last()-began
				if lowest < b.tokens { // the run's first call was the lowest point
					tokens, seconds = before+1, r.first-began
				}
			}
			if b.tokens >= limit.Capacity-1 {
				drawn, began = 1, r.last()
			}
		}
	}
	return tokens, seconds, deepest > -epsilon
}
