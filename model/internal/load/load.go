// Package load learns the rate of calls that belong to no job: its level, trend, randomness and waves.
package load

import (
	"math"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/stats"
)

// Load is what to expect of the calls that are in no job.
type Load struct {
	Rate, RateError   float64 // calls a second at the end of the data, and its standard error
	Slope, SlopeError float64 // change in Rate each second
	Dispersion        float64 // variance over mean: 1 for random calls, 0 for clockwork
	Held              int     // seconds since it last changed clearly
	// Wave is set if the load rises and falls, and then replaces the Rate and Slope: a rate for each WaveStep, to
	// be gone round and round. If Periodic it goes on from the end of the data; otherwise it is the past, in no phase.
	Wave     []float64
	Periodic bool
}

// WaveStep is the seconds over which a load's rate is taken.
const WaveStep = 5

// recent is the steps that show the present rate.
const recent = 120 / WaveStep

// Of learns the load from the calls in each second that was read. Its trend and its waves go on through the others.
func Of(all []float64, unread span.Set) Load {
	calls := stats.Read(all, unread)
	xs, rates := stepsOf(all, unread)
	if len(rates) < 2 {
		return Load{Rate: stats.Mean(calls)}
	}
	const trickle = 0.05 // calls a second, too few to show a trend or a wave
	if mean := stats.Mean(calls); max(mean, stats.Mean(calls[max(0, len(calls)-recent*WaveStep):])) < trickle {
		return Load{Rate: mean, Dispersion: 1, Held: len(all)}
	}
	l := latestTrend(xs, rates)
	l.findWave(xs, rates)
	return l
}

// stepsOf returns the rate of each step that was read, and the seconds from the end of the data to its middle.
// A step reaches across a gap only if the stretch before is too short to hold one.
func stepsOf(all []float64, unread span.Set) (xs, rates []float64) {
	var x, calls, seconds float64
	for _, iv := range slices.Backward(unread.Missing(span.New(0, int64(len(all))))) {
		if iv.Seconds() >= WaveStep {
			x, calls, seconds = 0, 0, 0
		}
		for second := int(iv.To) - 1; second >= int(iv.From); second-- {
			if x, calls, seconds = x+float64(second-len(all))+0.5, calls+all[second], seconds+1; seconds == WaveStep {
				xs, rates = append(xs, x/WaveStep), append(rates, calls/WaveStep)
				x, calls, seconds = 0, 0, 0
			}
		}
	}
	slices.Reverse(xs)
	slices.Reverse(rates)
	return xs, rates
}

// Threshold is a count that random calls at a rate hardly ever exceed in a second.
func Threshold(rate float64) float64 { return rate + 4*math.Sqrt(rate) + 1 }

// UsualRate is the mean of the seconds that are not bursts, found by working up from the median.
func UsualRate(calls []float64) float64 {
	limit, total, seconds := Threshold(stats.Quantile(calls, 0.5)), 0.0, 0
	for _, n := range calls {
		if n <= limit {
			total += n
			seconds++
		}
	}
	return total / float64(seconds)
}

// latestTrend fits the level and slope of the rates since they last changed clearly.
func latestTrend(xs, rates []float64) Load {
	const (
		shortestTrend = 120 / WaveStep
		leastTrend    = 0.05 // of the rate, over all the time that it has held
		sure          = 3    // standard errors that a slope must lie from 0
		clockwork     = 0.25 // the least dispersion that is allowed for
	)
	steps := len(rates)
	// Random calls vary more as they rise, and that must not pass for a change.
	random := max(clockwork, min(1, dispersion(rates[max(0, steps-4*recent):])))
	floor := (0.05 + random*stats.Mean(rates[max(0, steps-recent):])) / WaveStep
	// The silence before the first call would flatten a ramp that began from nothing.
	began := max(0, min(steps-2, slices.IndexFunc(rates, func(rate float64) bool { return rate > 0 })))
	fit, changed := stats.LatestLine(xs[began:], rates[began:], floor, 2)
	first := began + changed
	if first > 0 && fit.N > 2 {
		fit = fit.Less(stats.Line{}.With(xs[first], rates[first])) // the change came part way through this step
		first++
	}
	l := Load{Rate: fit.MeanY(), Dispersion: dispersion(rates[first:]), Held: int(WaveStep/2.0 - xs[first])}
	l.RateError = math.Sqrt(l.Dispersion * l.Rate / WaveStep / fit.N)
	slope, slopeError := math.Abs(fit.Slope()), fit.SlopeError(floor/4)
	seen := xs[steps-1] - xs[first] + WaveStep
	if fit.N < shortestTrend || slope <= sure*slopeError || slope*seen <= leastTrend*l.Rate {
		return l
	}
	// A trend is followed into a last gap for no longer than it was seen.
	unread := -xs[steps-1] - WaveStep/2.0
	l.Rate, l.Slope, l.SlopeError = max(0, fit.At(min(0, seen-unread))), fit.Slope(), slopeError
	l.RateError = 2*l.RateError + unread*slopeError
	return l
}

// dispersion measures spread over about as long as a bucket remembers. It uses the differences between
// neighbouring stretches, so that a trend does not count, and the lesser of two lengths, so that pollers' beats do not.
func dispersion(rates []float64) float64 {
	least := math.Inf(1)
	for _, steps := range []int{10 / WaveStep, 30 / WaveStep} {
		squares, n := 0.0, 0.0
		for i := 0; i+2*steps <= len(rates); i++ {
			difference := WaveStep * (stats.Sum(rates[i:i+steps]) - stats.Sum(rates[i+steps:i+2*steps]))
			squares += difference * difference
			n++
		}
		if squares == 0 && math.IsInf(least, 1) {
			return 0
		}
		// The longer stretches are fewer, so they must be clearly lower to count.
		if d := squares / n / (2 * float64(steps) * WaveStep * stats.Mean(rates)); math.IsInf(least, 1) || n > 60 && d < least/2 {
			least = d
		}
	}
	return least
}

// findWave looks for a load that has risen and fallen more than once, and is still doing so.
func (l *Load) findWave(xs, rates []float64) {
	const shortest = 30 / WaveStep
	turns := turnsOf(rates, shortest)
	if len(turns) == 0 { // sparse calls show a wave only over longer stretches
		turns = turnsOf(rates, 4*shortest)
	}
	longest := 0
	for i := 1; i < len(turns); i++ {
		longest = max(longest, turns[i]-turns[i-1])
	}
	if len(turns) == 0 || len(rates)-turns[len(turns)-1] > 2*longest {
		return
	}
	first := max(0, turns[0]-2*longest)
	rates, clocked := rates[first:], byClock(xs[first:], rates[first:])
	period, noise := bestPeriod(clocked, shortest)
	l.Slope, l.SlopeError, l.RateError = 0, 0, 0
	if l.Wave, l.Periodic = roundOf(clocked, period); !l.Periodic {
		l.Wave, l.Dispersion = rates, 0 // the past has its own noise
		return
	}
	l.Dispersion = min(1, noise*WaveStep/stats.Mean(rates))
}

// byClock returns a rate for each step up to the end of the data. Those that were not read are NaN.
func byClock(xs, rates []float64) []float64 {
	before := func(x float64) int { return int(-x / WaveStep) }
	clocked := slices.Repeat([]float64{math.NaN()}, before(xs[0])+1)
	for i, x := range xs {
		clocked[len(clocked)-1-before(x)] = rates[i]
	}
	return clocked
}

// roundOf returns the next round of a wave, from the last few that were read. It reports false if much of it never was.
func roundOf(clocked []float64, period int) (wave []float64, ok bool) {
	const mostCycles, mostUnread = 4, 0.25
	wave = make([]float64, period)
	var unread []int
	for phase := range wave {
		cycles := 0.0
		for i := len(clocked) - period + phase; i >= 0 && cycles < mostCycles; i -= period {
			if !math.IsNaN(clocked[i]) {
				cycles++
				wave[phase] += (clocked[i] - wave[phase]) / cycles
			}
		}
		if cycles == 0 {
			unread = append(unread, phase)
		}
	}
	for _, phase := range slices.Concat(unread, unread) { // twice, for those before the first that was read
		wave[phase] = wave[(phase+period-1)%period]
	}
	return wave, float64(len(unread)) < mostUnread*float64(period)
}

// turnsOf returns the crests and troughs of the rates' mean over so many steps, if they are enough for a wave.
func turnsOf(rates []float64, steps int) []int {
	// A swing is large for the load, and well beyond what its calls' randomness would make.
	const fewest, large, beyondChance = 3, 0.25, 6
	if len(rates) < 4*steps {
		return nil
	}
	smooth := make([]float64, len(rates)-steps+1)
	for i := range smooth {
		smooth[i] = stats.Mean(rates[i : i+steps])
	}
	high := slices.Max(smooth)
	chance := math.Sqrt(high * max(0.2, min(1, dispersion(rates))) / float64(steps*WaveStep))
	turns := turningPoints(smooth, max(large*high, beyondChance*chance))
	if len(turns) < fewest {
		return nil
	}
	for i := range turns {
		turns[i] += steps / 2
	}
	return turns
}

// turningPoints returns the crests and troughs from which the values moved away by at least a swing.
func turningPoints(values []float64, swing float64) (turns []int) {
	low, high, direction := 0, 0, 0
	for i, v := range values {
		if v < values[low] {
			low = i
		}
		if v > values[high] {
			high = i
		}
		switch {
		case direction <= 0 && v > values[low]+swing:
			turns, direction, high = append(turns, low), 1, i
		case direction >= 0 && v < values[high]-swing:
			turns, direction, low = append(turns, high), -1, i
		}
	}
	return turns
}

// bestPeriod returns the lag at which the rates repeat, or 0, and the variance that is then left. It passes over NaNs.
func bestPeriod(rates []float64, shortest int) (period int, noise float64) {
	differ := func(lag int) (variance float64, shown bool) {
		const enough = 24 // pairs, where gaps leave fewer than there would be
		pairs := 0
		for i := lag; i < len(rates); i++ {
			if d := rates[i] - rates[i-lag]; !math.IsNaN(d) {
				variance, pairs = variance+d*d, pairs+1
			}
		}
		return variance / 2 / float64(max(1, pairs)), pairs >= min(enough, len(rates)-lag)
	}
	// Neighbours are alike in any slow load, so a period lies beyond the lag at which the rates differ most.
	const beyond, asGood = 0.8, 1.3 // times the most variance, and the least
	most, least := 0.0, math.Inf(1)
	variances := slices.Repeat([]float64{least}, len(rates)*4/5+1)
	for lag := shortest; lag < len(variances); lag++ {
		variance, shown := differ(lag)
		if !shown {
			continue
		}
		if most = max(most, variance); variance < beyond*most {
			variances[lag], least = variance, min(least, variance)
		}
	}
	if neighbours, _ := differ(1); least > 1.5*neighbours+0.05*most {
		return 0, 0
	}
	// Its multiples repeat as well, so it is the best lag near the first that will do.
	first := slices.IndexFunc(variances, func(variance float64) bool { return variance <= asGood*least+0.02*most })
	noise = slices.Min(variances[first:min(len(variances), first*3/2)])
	return slices.Index(variances, noise), noise
}
