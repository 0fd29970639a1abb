package model

import (
	"math"
	"slices"
)

const (
	// learnFrom is how many seconds of history a forecast looks at, and leastHistory how many it needs.
	learnFrom    = 3600
	leastHistory = 10
)

// routine is what one stream does, as learned from its history.
type routine struct {
	*stream
	calls    []float64 // first attempts
	retrying bool
	bursts   []burst // all that matter, scheduled or not
	sweeps   []sweep
	// spurts keep coming but on no schedule, spurtRate of them a second.
	spurts    []burst
	spurtRate float64
	steady    steady
}

// steady is traffic that is not in bursts.
type steady struct {
	rate       float64 // calls a second at the end of the history
	rateError  float64
	slope      float64 // change in rate each second
	slopeError float64
	dispersion float64 // variance over mean: 1 for random calls, 0 for clockwork
}

// routines learns each caller's routine from the calls in history.
func (s *series) routines(history interval) []*routine {
	var routines []*routine
	for _, st := range s.streams(history) {
		// A burst is minor if it takes under a tenth of every bucket that it draws on.
		minor := math.Inf(1)
		for lane, limit := range s.limits {
			if st.cost[lane] > 0 {
				minor = min(minor, limit.Capacity/10/float64(st.cost[lane]))
			}
		}
		routines = append(routines, learn(st, max(4, minor)))
	}
	return routines
}

func learn(s *stream, minor float64) *routine {
	r := &routine{stream: s}
	r.calls, r.retrying = s.firstAttempts()
	seconds := len(r.calls)
	sweeps, loose := findSweeps(findBursts(r.calls, s.throttled), seconds, minor)
	r.sweeps = sweeps
	loose = slices.DeleteFunc(loose, func(b burst) bool { return b.size < minor })

	// A long burst that is still going is a new rate, unless it is a sweep that has only begun.
	const sustained = 3
	if n := len(loose); n > 0 && loose[n-1].end() >= seconds-1 {
		last := loose[n-1]
		asLong := func(b burst) bool { return len(b.calls) >= len(last.calls) }
		switch {
		case r.adopt(last):
			loose = loose[:n-1]
		case len(last.calls) >= sustained && !slices.ContainsFunc(loose[:n-1], asLong):
			loose = loose[:n-1]
		}
	}
	r.bursts = slices.Clone(loose)
	for _, sw := range r.sweeps {
		r.bursts = append(r.bursts, sw.bursts...)
	}
	r.learnSpurts(loose, seconds)
	r.steady = learnSteady(without(r.calls, r.bursts))
	return r
}

// adopt adds a burst that the end of the data cut short to the sweep that was due then.
func (r *routine) adopt(b burst) bool {
	for i := range r.sweeps {
		s := &r.sweeps[i]
		if due := s.anchor + s.period; b.size < s.size && math.Abs(float64(b.start)-due) <= 2+3*s.jitter {
			s.bursts, s.anchor, s.stopped = append(s.bursts, b), due, false
			s.size += s.growth * s.period
			return true
		}
	}
	return false
}

// learnSpurts keeps bursts that recur. A few, or a cluster that has ended, are one-offs.
func (r *routine) learnSpurts(loose []burst, seconds int) {
	const fewest, shortest = 4, 240
	if len(loose) < fewest {
		return
	}
	first, last := loose[0].start, loose[len(loose)-1].start
	gap := float64(last-first) / float64(len(loose)-1)
	if last-first >= min(shortest, seconds/2) && float64(seconds-last) < 4*gap {
		r.spurts, r.spurtRate = loose, float64(len(loose)-1)/float64(seconds-first)
	}
}

func learnSteady(calls []float64) steady {
	const bin = 5 // seconds
	bins := len(calls) / bin
	if bins < 2 {
		return steady{rate: mean(calls)}
	}
	// Bins end with the history; x is seconds until then.
	xs, rates := make([]float64, bins), make([]float64, bins)
	for i := range rates {
		end := len(calls) - (bins-1-i)*bin
		xs[i], rates[i] = float64(end-len(calls))-bin/2.0, mean(calls[end-bin:end])
	}
	floor := (0.05 + mean(rates[max(0, bins-24):])/4) / bin
	fit, first := latestLine(xs, rates, floor, 2)
	if first > 0 && fit.n > 2 {
		fit = fit.less(line{}.with(xs[first], rates[first])) // the change came part way through this bin
		first++
	}
	s := steady{rate: fit.meanY(), dispersion: dispersion(rates[first:], bin)}
	variance := s.dispersion * s.rate / bin
	s.rateError = math.Sqrt(variance / fit.n)
	const shortestTrend = 120 / bin
	if slopeError := fit.slopeError(floor / 4); fit.n >= shortestTrend && math.Abs(fit.slope()) > 4*slopeError {
		s.rate, s.slope, s.slopeError = max(0, fit.at(0)), fit.slope(), slopeError
		s.rateError *= 2
	}
	return s
}

// dispersion measures spread over ten seconds, about as long as a bucket remembers. It uses the
// differences between neighbours, so that a trend does not count.
func dispersion(rates []float64, bin float64) float64 {
	squares, n := 0.0, 0
	for i := 0; i+4 <= len(rates); i++ {
		difference := bin * (rates[i] + rates[i+1] - rates[i+2] - rates[i+3])
		squares += difference * difference
		n++
	}
	if n == 0 || squares == 0 {
		return 0
	}
	return squares / float64(n) / (4 * bin * mean(rates))
}
