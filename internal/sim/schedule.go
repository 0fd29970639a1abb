package sim

import (
	"math"
	"math/rand/v2"
)

// Schedule returns the time of a caller's next call, or Never. Each serves one caller.
type Schedule func(chance *rand.Rand) float64

// Never is the time of a call that does not come.
var Never = math.Inf(1)

// Curve is a rate or a size that depends on the time.
type Curve func(at float64) float64

// Flat returns a curve that does not change.
func Flat(value float64) Curve { return func(float64) float64 { return value } }

// Ramp returns a curve that has a value at a time and changes by so much each minute, never going under 0.
func Ramp(at, value, perMinute float64) Curve {
	return func(t float64) float64 { return max(0, value+perMinute*(t-at)/60) }
}

// Wave returns a curve that swings between two values, and is highest at a time and every period from it.
func Wave(low, high, crest, period float64) Curve {
	return func(t float64) float64 { return low + (high-low)*(1+math.Cos(2*math.Pi*(t-crest)/period))/2 }
}

// Random returns calls that come independently, so many a second on average.
func Random(from, to float64, rate Curve) Schedule {
	return paced(from, to, rate, (*rand.Rand).ExpFloat64)
}

// Even returns calls that come like clockwork, so many a second.
func Even(from, to float64, rate Curve) Schedule {
	return paced(from, to, rate, func(*rand.Rand) float64 { return 1 })
}

// paced waits for each call until the rate has added up to the gap drawn.
func paced(at, to float64, rate Curve, gap func(*rand.Rand) float64) Schedule {
	return func(chance *rand.Rand) float64 {
		for owed := gap(chance); at < to; at++ {
			r := rate(at)
			if r >= owed && at+owed/r < to {
				at += owed / r
				return at
			}
			owed -= r
		}
		return Never
	}
}

// Sweeps are bursts of calls on a schedule.
type Sweeps struct {
	From, To float64
	Period   float64 // 0 for one burst only
	Jitter   float64 // seconds either way
	// FixedDelay waits the period after each burst ends, rather than keeping a beat.
	FixedDelay bool
	Size       Curve
	Rate       float64 // calls a second within a burst
}

// Schedule returns the times of the bursts' calls.
func (s Sweeps) Schedule() Schedule {
	due, at, left := s.From, 0.0, 0
	return func(chance *rand.Rand) float64 {
		for left <= 0 {
			if due >= s.To {
				return Never
			}
			at, left = due+s.Jitter*(2*chance.Float64()-1), int(math.Round(s.Size(due)))
			if s.FixedDelay {
				due = at + float64(left)/s.Rate
			}
			if due += s.Period; s.Period == 0 {
				due = Never
			}
		}
		left--
		at += 1 / s.Rate
		return at - 0.5/s.Rate
	}
}

// Burst returns so many calls, spread over so many seconds.
func Burst(at float64, calls int, seconds float64) Schedule {
	return Once(at, calls, seconds).Schedule()
}

// Bursts returns a burst at each time of another schedule, or as soon as the burst before it has ended.
func Bursts(starts Schedule, size Curve, rate float64) Schedule {
	at, left := math.Inf(-1), 0
	return func(chance *rand.Rand) float64 {
		for left <= 0 {
			if at = max(at, starts(chance)); at == Never {
				return Never
			}
			left = int(math.Round(size(at)))
		}
		left--
		at += 1 / rate
		return at
	}
}
