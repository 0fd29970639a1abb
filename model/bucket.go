package model

import (
	"math"

	"github.com/headroom/headroom/quotas"
)

// epsilon keeps rounding from refusing a call that exact arithmetic would admit.
const epsilon = 1e-6

// tokenBucket is the arithmetic that the mirror, the forecast and the fixes all share.
// Its clock counts from the start of the present second, which keeps the floats exact.
type tokenBucket struct {
	quotas.Limit
	tokens float64
	clock  float64
}

func (b *tokenBucket) advance(to float64) {
	if to > b.clock {
		b.tokens = min(b.Capacity, b.tokens+b.Refill*(to-b.clock))
		b.clock = to
	}
}

// offer admits as many of a run's calls as there are tokens for, one token each, and returns how many.
func (b *tokenBucket) offer(r run) int {
	b.advance(r.first)
	b.clock = r.last()
	gained := b.Refill * r.step * float64(r.calls-1)
	admitted := int(min(float64(r.calls), math.Floor(b.tokens+gained+epsilon)))
	if b.Refill*r.step >= 1 && b.tokens+epsilon < 1 && b.Capacity >= 1 {
		admitted = r.calls - 1 // what is gained later cannot pay for the first call
	}
	ceiling := b.Capacity
	if admitted > 0 {
		ceiling--
	}
	b.tokens = max(0, min(ceiling, b.tokens+gained-float64(admitted)))
	return admitted
}

// take charges calls that AWS is known to have admitted, into debt if need be,
// and returns the lowest level reached.
func (b *tokenBucket) take(r run, price float64) (lowest float64) {
	b.advance(r.first)
	b.clock = r.last()
	afterFirst := b.tokens - price
	b.tokens = min(b.Capacity-price, afterFirst+float64(r.calls-1)*(b.Refill*r.step-price))
	return min(afterFirst, b.tokens)
}

// maxLanes is the most buckets that one call draws on: those of a Fargate RunTask.
const maxLanes = 4

// The lanes of the group that RunTask draws on. Every other group has only the first.
const (
	apiLane = iota
	runTaskLane
	onDemandLane
	spotLane
)

// cost is the tokens that one call takes from each lane of its group.
type cost [maxLanes]uint16

var oneCall = cost{apiLane: 1}

// tightest returns the lane whose tokens pay for the fewest such calls.
func (c cost) tightest(tokens [maxLanes]float64) int {
	tightest, fewest := apiLane, math.Inf(1)
	for lane, price := range c {
		if price > 0 && tokens[lane]/float64(price) < fewest {
			tightest, fewest = lane, tokens[lane]/float64(price)
		}
	}
	return tightest
}

// gate is a group of buckets that admits a call whole or not at all.
type gate []tokenBucket

func newGate(limits []quotas.Limit) gate {
	g := make(gate, len(limits))
	for lane, limit := range limits {
		g[lane] = tokenBucket{Limit: limit, tokens: limit.Capacity}
	}
	return g
}

// second offers one second's runs, in order of time, and returns the calls refused by each lane.
func (g gate) second(runs []run) (refused [maxLanes]int) {
	for _, r := range runs {
		if r.cost == oneCall {
			refused[apiLane] += r.calls - g[apiLane].offer(r)
			continue
		}
		for i := range r.calls {
			if lane, ok := g.admit(r.first+float64(i)*r.step, r.cost); !ok {
				refused[lane]++
			}
		}
	}
	for lane := range g {
		g[lane].advance(1)
		g[lane].clock = 0
	}
	return refused
}

func (g gate) admit(at float64, c cost) (tightest int, ok bool) {
	var tokens [maxLanes]float64
	for lane := range g {
		g[lane].advance(at)
		tokens[lane] = g[lane].tokens
	}
	tightest = c.tightest(tokens)
	if tokens[tightest]+epsilon < float64(c[tightest]) {
		return tightest, false
	}
	for lane := range g {
		g[lane].tokens = max(0, g[lane].tokens-float64(c[lane]))
	}
	return tightest, true
}
