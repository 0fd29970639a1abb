package model

import (
	"math"
	"slices"
	"sort"
)

// sweep is a burst that a caller repeats on a schedule. Times are seconds from the start of the history.
type sweep struct {
	bursts []burst // oldest first
	period float64
	// anchor is when the latest burst was due, and jitter how far one strays from that. With a fixed
	// delay, rather than a fixed rate, each burst is timed from the one before and the jitter adds up.
	anchor, jitter, periodError float64
	fixedDelay                  bool
	size, growth                float64   // calls at the anchor, and more each second
	samples                     []burst   // recent whole bursts, to be played again
	sampleScale                 []float64 // brings each to size 1, leaving its own deviation
	stopped                     bool
}

// findSweeps takes the scheduled bursts out, and returns the rest. A burst under minor calls needs more proof.
func findSweeps(bursts []burst, seconds int, minor float64) (sweeps []sweep, rest []burst) {
	const mostPerCaller = 3
	for len(sweeps) < mostPerCaller {
		c := bestChain(bursts, minor)
		if c == nil {
			break
		}
		sweeps = append(sweeps, c.sweep(bursts, seconds))
		var others []burst
		for i, b := range bursts {
			if !slices.Contains(c.members, i) {
				others = append(others, b)
			}
		}
		bursts = others
	}
	return sweeps, bursts
}

// chain is bursts that fall on the beats of one period, newest first.
type chain struct {
	members []int   // indexes of bursts
	beats   []int   // periods back from the newest
	strayed float64 // mean distance from the beat, as a share of the period
}

func bestChain(bursts []burst, minor float64) (best *chain) {
	const anchors, reach = 4, 8
	// Small bursts would crowd a large sweep out of the few that are tried, so the large ones go first.
	var candidates [2][]int
	for i, b := range bursts {
		if b.size >= minor {
			candidates[0] = append(candidates[0], i)
		}
		candidates[1] = append(candidates[1], i)
	}
	for _, pool := range candidates {
		bestScore := 0.0
		for a := len(pool) - 1; a >= max(2, len(pool)-anchors); a-- {
			for b := a - 1; b >= max(1, a-reach); b-- {
				c := followBeat(bursts, pool[a], float64(bursts[pool[a]].start-bursts[pool[b]].start))
				missed := c.beats[len(c.beats)-1] + 1 - len(c.members)
				score := float64(len(c.members)-missed) * (1 - 4*c.strayed)
				if score > bestScore && c.convincing(bursts, minor) {
					best, bestScore = &c, score
				}
			}
		}
		if best != nil {
			return best
		}
	}
	return nil
}

func alike(a, b burst) bool { return a.size < 3*b.size && b.size < 3*a.size }

// followBeat steps back from one burst by a period, which it refines as it goes.
func followBeat(bursts []burst, from int, period float64) chain {
	c := chain{members: []int{from}, beats: []int{0}}
	for last, skipped := from, 0; skipped <= 1; {
		due := float64(bursts[last].start) - period*float64(skipped+1)
		tolerance := max(1, period/4)
		found, nearest := -1, tolerance+epsilon
		i := sort.Search(last, func(i int) bool { return float64(bursts[i].start) >= due-tolerance })
		for ; i < last && float64(bursts[i].start) <= due+tolerance; i++ {
			if off := math.Abs(float64(bursts[i].start) - due); off < nearest && alike(bursts[i], bursts[last]) {
				found, nearest = i, off
			}
		}
		if found < 0 {
			skipped++
			continue
		}
		gap := float64(bursts[last].start-bursts[found].start) / float64(skipped+1)
		c.strayed += max(0, nearest-1) / period
		period += (gap - period) / float64(min(len(c.members), 6))
		c.members, c.beats = append(c.members, found), append(c.beats, c.beats[len(c.beats)-1]+skipped+1)
		last, skipped = found, 0
	}
	c.strayed /= float64(max(1, len(c.members)-2)) // the first gap was the guess, and cannot stray
	return c
}

// convincing reports whether chance is unlikely to have lined the bursts up.
func (c chain) convincing(bursts []burst, minor float64) bool {
	n, newest, oldest := len(c.members), bursts[c.members[0]], bursts[c.members[len(c.members)-1]]
	if n < 3 || float64(n) < 0.8*float64(c.beats[n-1]+1) || (newest.size < minor && n < 5) {
		return false
	}
	const lookBack = 600
	similar := 0
	for _, b := range bursts {
		if b.start >= min(oldest.start, newest.start-lookBack) && alike(b, newest) {
			similar++
		}
	}
	share := float64(n) / float64(max(n, similar))
	exact := c.strayed < 0.02 && newest.start-oldest.start >= 10*(n-1)
	switch {
	case n < 5:
		return share >= 0.75 && c.strayed < 0.03*float64(n-1)
	case exact:
		return share >= 0.25
	}
	return share >= 0.8
}

func (c chain) sweep(all []burst, seconds int) sweep {
	var s sweep
	var starts line
	var gaps []float64
	for k, i := range slices.Backward(c.members) {
		s.bursts = append(s.bursts, all[i])
		starts = starts.with(float64(-c.beats[k]), float64(all[i].start))
		if k+1 < len(c.members) {
			gaps = append(gaps, float64(all[i].start-all[c.members[k+1]].start)/float64(c.beats[k+1]-c.beats[k]))
		}
	}
	var gapFit line
	for i, gap := range gaps {
		gapFit = gapFit.with(float64(i), gap)
	}
	// Jitter about a fixed rate shows twice over in the gaps. Jitter that adds up shows more in the starts.
	const rounding = 1.0 / 12
	last, gapVariance := s.bursts[len(s.bursts)-1], gapFit.flatError()/max(1, gapFit.n-1)
	s.fixedDelay = starts.variance() > 0.8*gapVariance+2*rounding
	if s.fixedDelay {
		s.period, s.anchor = gapFit.meanY(), float64(last.start)
		if math.Abs(gapFit.slope()) > 3*gapFit.slopeError(rounding) {
			s.period = max(1, gapFit.at(gapFit.n))
		}
		s.jitter = math.Sqrt(max(0, gapFit.variance()-2*rounding))
		s.periodError = s.jitter / math.Sqrt(gapFit.n)
	} else {
		s.period, s.anchor = starts.slope(), starts.at(0)
		s.jitter = math.Sqrt(max(0, starts.variance()-rounding))
		s.periodError = starts.slopeError(0)
	}
	patience := 1.25
	if c.beats[len(c.beats)-1] >= len(c.members) {
		patience++ // it has skipped a beat before
	}
	s.stopped = float64(seconds) > s.anchor+patience*s.period+3*s.jitter+2
	s.measure(seconds)
	return s
}

// measure finds the size and its growth, leaving out a last burst that the end of the data may have cut.
func (s *sweep) measure(seconds int) {
	whole := s.bursts
	if n := len(whole); whole[n-1].end() >= seconds && whole[n-1].size < 0.9*whole[n-2].size {
		whole = whole[:n-1]
	}
	var times, sizes []float64
	for _, b := range whole {
		times, sizes = append(times, float64(b.start)), append(sizes, b.size)
	}
	floor := 1 + math.Pow(0.01*mean(sizes), 2)
	fit, first := latestLine(times, sizes, floor, 2)
	expected := func(float64) float64 { return fit.meanY() }
	if fit.n >= 3 && math.Abs(fit.slope()) > (3+12/fit.n)*fit.slopeError(floor/4) {
		s.growth, expected = fit.slope(), fit.at
	}
	s.size = expected(s.anchor)
	const mostSamples = 10
	s.samples = whole[max(first, len(whole)-mostSamples):]
	for len(s.samples) > 1 && math.Abs(expected(float64(s.samples[0].start))/s.size-1) > 0.3 {
		s.samples = s.samples[1:] // it has changed too much since to have the same shape
	}
	s.samples = sinceSpreadOut(s.samples)
	for _, b := range s.samples {
		s.sampleScale = append(s.sampleScale, 1/max(1, expected(float64(b.start))))
	}
}

// sinceSpreadOut drops the bursts up to the last throttled one, if all since then have been paced more slowly.
func sinceSpreadOut(bursts []burst) []burst {
	const proof, paced = 2, 3 // bursts; seconds, since a quick one can straddle two
	for i, old := range slices.Backward(bursts) {
		if !old.throttled {
			continue
		}
		asQuick := func(b burst) bool { return len(b.calls) < paced || slices.Max(b.calls) > 0.8*slices.Max(old.calls) }
		if since := bursts[i+1:]; len(since) >= proof && !slices.ContainsFunc(since, asQuick) {
			return since
		}
		break
	}
	return bursts
}

// keepsThrottling reports whether the latest bursts were refused so regularly that the next will be.
func (s *sweep) keepsThrottling() bool {
	recent := s.samples[max(0, len(s.samples)-4):]
	refused := 0
	for _, b := range recent {
		if b.throttled {
			refused++
		}
	}
	return s.growth >= 0 && refused >= max(2, len(recent)-1) && recent[len(recent)-1].throttled
}
