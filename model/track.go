package model

import (
	"math"
	"slices"

	"github.com/headroom/headroom/quotas"
)

// track is every reckoning of one bucket's level at the start of a second.
type track struct {
	// These follow what AWS admitted: the best guess, and the band that surely holds the truth.
	estimate, low, high float64
	// These ignore error codes: the guessed timing, and the timings that refuse fewest and most.
	modelled, kindest, harshest float64
	// ambush is what the harshest timing has gained, since the bucket was last full,
	// by moving one second's calls from its end to its start.
	ambush float64
}

// position is the tracks of a series at the start of a second. With no tracks, all is full.
type position struct {
	at     int64
	tracks []track
}

func (p position) equal(o position) bool { return p.at == o.at && slices.Equal(p.tracks, o.tracks) }

func fullTrack(l quotas.Limit) track {
	c := l.Capacity
	return track{c, c, c, c, c, c, 0}
}

// rest lets seconds pass with no calls.
func (t *track) rest(l quotas.Limit, seconds int64) {
	gain := l.Refill * float64(seconds)
	for _, level := range [...]*float64{&t.estimate, &t.low, &t.high, &t.modelled, &t.kindest, &t.harshest} {
		*level = min(l.Capacity, *level+gain)
	}
}

func (t *track) level() Level { return Level{t.estimate, t.low, t.high, Observed} }

// widen moves the band over one second: its ends put the calls at the second's end and at its start.
func (t *track) widen(l quotas.Limit, taken, perhapsRefused float64) {
	high := t.high - taken + l.Refill
	if perhapsRefused > 0 && taken > t.low {
		// With no error codes, the calls may have emptied the bucket early and been refused.
		high = max(high, min(high+perhapsRefused, l.Refill+1))
	}
	t.low = max(0, min(l.Capacity, t.low+l.Refill)-taken)
	t.high = max(0, min(l.Capacity, high))
}

// emptied narrows the band after a second in which the bucket could not pay price.
// The level at the second's start, less all that was taken, is floor.
func (t *track) emptied(l quotas.Limit, price, floor float64) {
	t.high = min(t.high, price+l.Refill)
	if floor >= price || t.low > t.high {
		t.low = 0 // the assumed limit cannot explain the throttle, so it bounds nothing
	}
}

// extremes runs a second's demand with the kindest and the harshest timing, and returns the tokens each refuses.
func (t *track) extremes(l quotas.Limit, demand float64) (fewest, most float64) {
	paid := func(tokens float64) float64 { return min(demand, math.Floor(tokens+epsilon)) }

	kind := paid(t.kindest + l.Refill)
	t.kindest = min(l.Capacity, t.kindest+l.Refill-kind)

	if t.harshest >= l.Capacity {
		t.ambush = 0
	}
	atEnd := min(l.Capacity, t.harshest+l.Refill)
	harsh := paid(atEnd)
	gain := max(0, harsh-paid(t.harshest)-t.ambush)
	t.ambush += gain
	t.harshest = atEnd - harsh
	return demand - kind, demand - harsh + gain
}
