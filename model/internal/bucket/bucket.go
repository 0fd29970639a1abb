// Package bucket is the arithmetic of token buckets: alone or tied in a group, with calls timed
// within their second, and how many times over a bucket would hold some traffic.
package bucket

import (
	"math"

	"github.com/headroom/headroom/quotas"
)

// Epsilon keeps rounding from refusing a call that exact arithmetic would admit.
const Epsilon = 1e-6

// Bucket is the arithmetic that the mirror, the forecast and the fixes all share.
// Its clock counts from the start of the present second, which keeps the floats exact.
type Bucket struct {
	quotas.Limit
	Tokens float64
	clock  float64
}

// Advance refills the bucket up to a time. An earlier time changes nothing.
func (b *Bucket) Advance(to float64) {
	if to > b.clock {
		b.Tokens = min(b.Capacity, b.Tokens+b.Refill*(to-b.clock))
		b.clock = to
	}
}

// offer admits as many of a run's calls as there are tokens for, one token each, and returns how many.
func (b *Bucket) offer(r Run) int {
	b.Advance(r.First)
	b.clock = r.Last()
	gained := b.Refill * r.step * float64(r.Calls-1)
	admitted := int(min(float64(r.Calls), math.Floor(b.Tokens+gained+Epsilon)))
	if b.Refill*r.step >= 1 && b.Tokens+Epsilon < 1 && b.Capacity >= 1 {
		admitted = r.Calls - 1 // what is gained later cannot pay for the first call
	}
	ceiling := b.Capacity
	if admitted > 0 {
		ceiling--
	}
	b.Tokens = max(0, min(ceiling, b.Tokens+gained-float64(admitted)))
	return admitted
}

// Take charges calls that AWS is known to have admitted, into debt if need be,
// and returns the lowest level reached.
func (b *Bucket) Take(r Run, price float64) (lowest float64) {
	b.Advance(r.First)
	b.clock = r.Last()
	afterFirst := b.Tokens - price
	b.Tokens = min(b.Capacity-price, afterFirst+float64(r.Calls-1)*(b.Refill*r.step-price))
	return min(afterFirst, b.Tokens)
}

// Cost is the tokens that one call takes from each member of its group.
type Cost [MaxMembers]uint16

// OneCall is one token of a group's first bucket, which is what most calls cost.
var OneCall = Cost{1}

// Counts is a number for each bucket of a group.
type Counts [MaxMembers]int

// Tightest returns the member whose tokens pay for the fewest such calls.
func (c Cost) Tightest(tokens [MaxMembers]float64) int {
	tightest, fewest := 0, math.Inf(1)
	for member, price := range c {
		if price > 0 && tokens[member]/float64(price) < fewest {
			tightest, fewest = member, tokens[member]/float64(price)
		}
	}
	return tightest
}

// Gate is a group of buckets that admits a call whole or not at all.
type Gate []Bucket

// NewGate returns a gate of full buckets.
func NewGate(limits []quotas.Limit) Gate {
	g := make(Gate, len(limits))
	for member, limit := range limits {
		g[member] = Bucket{Limit: limit, Tokens: limit.Capacity}
	}
	return g
}

// Second offers one second's runs, in order of time, and returns the calls refused by each member.
func (g Gate) Second(runs []Run) (refused Counts) {
	for _, r := range runs {
		if r.Cost == OneCall {
			refused[0] += r.Calls - g[0].offer(r)
			continue
		}
		for i := range r.Calls {
			if member, ok := g.admit(r.First+float64(i)*r.step, r.Cost); !ok {
				refused[member]++
			}
		}
	}
	for member := range g {
		g[member].Advance(1)
		g[member].clock = 0
	}
	return refused
}

// admit takes one call's cost if every member has it, and returns the member that was tightest.
func (g Gate) admit(at float64, c Cost) (tightest int, ok bool) {
	var tokens [MaxMembers]float64
	for member := range g {
		g[member].Advance(at)
		tokens[member] = g[member].Tokens
	}
	tightest = c.Tightest(tokens)
	if tokens[tightest]+Epsilon < float64(c[tightest]) {
		return tightest, false
	}
	for member := range g {
		g[member].Tokens = max(0, g[member].Tokens-float64(c[member]))
	}
	return tightest, true
}
