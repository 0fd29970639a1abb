package learn

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/model/internal/load"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// typicalCall is the seconds that a worker takes over a call, where the records cannot show it.
const typicalCall = 0.05

// typicalPace is the calls a second of a few workers. Few programs are ten times quicker or slower.
const typicalPace = 150

// measuredPace returns the burst's unthrottled calls a second, if it had a whole second at that pace.
// A pool's only such seconds are those before its first throttle.
func (b *burst) measuredPace(pool bool) (pace float64, ok bool) {
	if pool && b.onset >= 0 {
		return b.freePace()
	}
	// Seconds count by their calls, so that pauses and stragglers do not.
	peak := slices.Max(b.calls)
	first := slices.IndexFunc(b.calls, func(n float64) bool { return n > peak/20 })
	last := len(b.calls) - 1
	for last > 0 && b.calls[last] <= peak/20+b.retryNoise(peak) {
		last--
	}
	if last-first < 2 {
		return 0, false
	}
	whole := b.calls[first+1 : last]
	mean, squares := stats.Mean(whole), 0.0
	for _, n := range whole {
		squares += n * (n - 1)
	}
	pace = max(mean, squares/max(1, stats.Sum(whole)))
	// A second far above the rest may hold most of a short burst. In a long one, it is only the quickest.
	const mostIfShort = 3 // times its busiest second
	long := stats.Sum(b.calls) > mostIfShort*peak
	if long && load.Threshold(pace) < peak-b.retryNoise(peak) {
		return max(pace, peak-math.Sqrt(peak)), true
	}
	return pace, long || load.Threshold(pace) >= peak
}

// retryNoise is how many retries may have been taken for first attempts in a second.
func (b *burst) retryNoise(peak float64) float64 {
	if b.onset < 0 {
		return 0
	}
	return math.Sqrt(peak)
}

// concentration is the chance that two of the burst's calls share a second.
func (b *burst) concentration() (chance float64) {
	total := max(1, stats.Sum(b.calls))
	for _, n := range b.calls {
		chance += n * n / (total * total)
	}
	return chance
}

// straddles reports whether the burst's first attempts fell in more than one second.
func (b *burst) straddles() bool {
	busiest := slices.Max(b.calls)
	return b.calls[0] < busiest || len(b.calls) > 1 && b.calls[1] > 0.5+b.retryNoise(busiest)+math.Sqrt(b.usual)
}

// shortPace estimates the pace of bursts too short to fill a second, and the standard error of their length. A burst
// straddles two seconds as often as it is long. In step, all start at the same moment of a second, and count as one.
func shortPace(bursts []*burst, inStep bool) (pace, doubt float64) {
	const shortest, longest, steps, misread = 0.04, 2.0, 40, 0.01 // seconds, seconds, count, chance
	bursts = bursts[max(0, len(bursts)-100):]
	weight, size := 1.0, 0.0
	if inStep {
		weight = 1 / float64(len(bursts))
	}
	for _, b := range bursts {
		size = max(size, b.size)
	}
	var lengths, odds [steps]float64
	for i := range lengths {
		lengths[i], odds[i] = shortest*math.Pow(longest/shortest, float64(i)/(steps-1)), 1
	}
	for _, b := range bursts {
		straddles, busiest := b.straddles(), slices.Max(b.calls)
		for i, longestRun := range lengths {
			chance := max(0, 1-longestRun*b.size/size)
			if straddles {
				chance = longestRun * b.size / size * bit(busiest <= size/longestRun+1)
			}
			odds[i] *= misread + chance
		}
	}
	total, mean, square, logMean := 0.0, 0.0, 0.0, 0.0
	for i, length := range lengths {
		unusual := math.Log(size / length / typicalPace)
		o := math.Pow(odds[i], weight) * math.Exp(-unusual*unusual/2)
		total, mean, square, logMean = total+o, mean+o*length, square+o*length*length, logMean+o*math.Log(length)
	}
	mean /= total
	return size / math.Exp(logMean/total), math.Sqrt(max(0, square/total-mean*mean))
}

// setPace gives the runs of one program their pace, workers and start. What one run shows holds for those that do not.
func setPace(runs []*burst, inStep bool) {
	var measured, waiting, rates, atLeast []float64
	var short []*burst
	var kept []float64
	slowed := 0
	for _, b := range runs {
		if b.kept > 0 {
			waiting, rates, kept = append(waiting, b.waiting), append(rates, b.rate), append(kept, b.kept)
			slowed += int(bit(b.slowed))
		}
	}
	// Runs that each leave it in doubt can show it together.
	pool := 3*slowed > len(kept) || len(kept) >= 3 && stats.Quantile(kept, 0.75) < slower
	for _, b := range runs {
		switch pace, ok := b.measuredPace(pool); {
		case ok:
			b.pace, measured = pace, append(measured, pace)
		case pool && b.onset >= 0:
			atLeast = append(atLeast, pace)
		case b.whole() || len(runs) == 1:
			short = append(short, b)
		}
	}
	var pace, doubt float64
	switch {
	case len(measured) >= min(3, max(1, len(short)/8)) && (len(atLeast) == 0 || 1.15*stats.Quantile(measured, 0.5) > stats.Quantile(atLeast, 0.75)):
		pace = stats.Quantile(measured, 0.5)
	case len(short) < 2*len(atLeast):
		workers := stats.Quantile(waiting, 0.5) + stats.Quantile(rates, 0.5)*typicalCall
		pace, doubt = max(slices.Max(atLeast), math.Round(workers)/typicalCall), 0.25
	case len(short) > 0:
		pace, doubt = shortPace(short, inStep)
	default:
		pace = slices.Max(runs[0].calls)
	}
	workers := 0
	if pool {
		// Little's law: the workers that are not waiting make the first attempts.
		busy := min(0.8, stats.Quantile(rates, 0.5)/pace)
		workers = max(1, int(math.Round(stats.Quantile(waiting, 0.5)/(1-busy))))
	}
	for _, b := range runs {
		if b.pace == 0 && b.timer == work.NoTimer && !pool {
			b.pace = max(pace, slices.Max(b.calls), negligible)
		} else if b.pace == 0 || (b.pace < 1.25*pace && pace < 1.25*b.pace) {
			b.pace, b.doubt = max(pace, negligible), doubt
		}
		if b.workers = workers; pool { // it can go at least as fast as it ever did
			quickest := slices.Max(b.calls)
			b.pace = max(b.pace, quickest-math.Sqrt(quickest))
		}
		b.place()
	}
}

// shareBestPace gives replicas' like jobs the pace and workers of the one that shows them best. A replica
// that starts when the bucket is already empty never shows its own.
func shareBestPace(processes []*process) {
	const same = 0.25
	var shown []*burst // each replica's latest job, if its workers show
	for _, p := range processes {
		if n := len(p.bursts); n > 0 && len(processes) > 1 && p.bursts[n-1].workers > 0 {
			shown = append(shown, p.bursts[max(0, n-1-int(bit(p.bursts[n-1].cut)))])
		}
	}
	if len(shown) == 0 {
		return
	}
	best := *slices.MaxFunc(shown, func(a, b *burst) int {
		return cmp.Or(cmp.Compare(b.doubt, a.doubt), cmp.Compare(a.pace, b.pace)) // a measured pace before a guessed one
	})
	for _, p := range processes {
		for _, b := range p.bursts {
			if b.onset >= 0 && (b.cut || math.Abs(b.size/best.size-1) < same) && (b.pace < best.pace || b.doubt > best.doubt) {
				b.pace, b.workers, b.doubt = max(best.pace, slices.Max(b.calls)), best.workers, best.doubt
			}
		}
	}
}

// place finds the moment at which the burst began.
func (b *burst) place() {
	spare := max(0, 1-b.calls[0]/b.pace)
	if !b.straddles() || b.onset == 0 && b.slowed {
		spare /= 2
	}
	b.start = float64(b.from) + spare
}
