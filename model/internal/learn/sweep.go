package learn

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// Outlook is what to expect of a timer's next jobs.
type Outlook struct {
	Due                   float64 // when the latest was due
	DueError, PeriodError float64 // standard errors
	CallsError            float64
	GrowthError           float64
	Ratios                []float64 // of recent jobs' calls to what was expected of them
	SizedSince            float64   // the start of the first job since their size last changed clearly
	Latest                work.Job  // the last whole one, for its pace and workers
	Runs                  int
}

type timer struct {
	work.Timer
	Outlook
	latest *burst
}

// timer marks the bursts as the timer's with that index, and describes it.
func (c beats) timer(index int, all []*burst, seconds int, gaps unread) (t timer) {
	tails := c.tails(all)
	for _, b := range tails {
		b.timer = index
	}
	for _, b := range c.members {
		b.timer, b.headless = index, false
	}
	if b := all[len(all)-1]; b.cut && b.timer == work.NoTimer && c.due(b) {
		b.timer = index
	}
	// A run that began as the one before it ended belongs to the same timer, off the beat.
	var runs []*burst
	for i, b := range all {
		if i > 0 && b.timer == work.NoTimer && all[i-1].timer == index && all[i-1].onset >= 0 && b.from <= all[i-1].to+1 {
			b.timer = index
		}
		if b.timer == index {
			runs = append(runs, b)
		}
	}
	first, newest := c.members[len(c.members)-1], c.members[0]
	inStep := !slices.ContainsFunc(c.members, func(b *burst) bool { return math.Abs(b.concentration()-newest.concentration()) > 0.05 }) &&
		(newest.from-first.from)%c.back[len(c.back)-1] == 0
	setPace(runs, inStep)
	c.sharpenPace(runs)
	t.fitStarts(c)
	latest := runs[len(runs)-1]
	t.Due += t.Period * max(0, math.Floor((latest.start-t.Due)/t.Period+0.1)) * bit(latest != newest)
	t.latest, t.Runs = latestWhole(runs), len(runs)
	t.carryOn(latest, seconds, gaps, c.skipped(gaps, 1+2*t.Jitter) > len(runs)-len(c.members)-len(tails))
	if t.latest.whole() {
		t.fitSizes(runs)
	} else {
		t.Calls, t.SizedSince, t.Ratios = max(t.latest.size, c.piecedSize(runs)), runs[0].start, []float64{1}
	}
	return t
}

// latestWhole returns the last run that was read whole, or else the largest.
func latestWhole(runs []*burst) *burst {
	for _, b := range slices.Backward(runs) {
		if b.whole() {
			return b
		}
	}
	return slices.MaxFunc(runs, func(a, b *burst) int { return cmp.Compare(a.size, b.size) })
}

// due reports whether a later burst began on one of the next few beats.
func (c beats) due(b *burst) bool {
	n, newest := len(c.members)-1, c.members[0]
	periods := float64(b.from-newest.from) * float64(c.back[n]) / float64(newest.from-c.members[n].from)
	return periods > 0.5 && periods < 3.5 && math.Abs(periods-math.Round(periods)) < 0.15
}

func bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (t *timer) fitStarts(c beats) {
	var starts, gaps stats.Line
	for k, b := range slices.Backward(c.members) {
		starts = starts.With(float64(-c.back[k]), b.start)
		if k+1 < len(c.members) {
			gaps = gaps.With(gaps.N, (b.start-c.members[k+1].start)/float64(c.back[k+1]-c.back[k]))
		}
	}
	// Whole seconds blur the start of a job by as much as it is shorter than one.
	newest := c.members[0]
	blur := math.Pow(max(0, 1-newest.size/newest.pace), 3) / 12
	// Jitter about a fixed rate shows twice over in the gaps. Jitter that adds up shows more in the starts.
	t.FixedDelay = gaps.N > 3 && starts.Variance() > 0.9*gaps.FlatError()/(gaps.N-1)+2*blur
	if !t.FixedDelay {
		t.Period, t.Due = starts.Slope(), starts.At(0)
		t.Jitter = math.Sqrt(max(0, starts.Variance()-blur))
		t.PeriodError = starts.SlopeError(blur) / 2 // the rest of it moves the Due too
		t.DueError = math.Sqrt(max(blur, starts.Variance()) / starts.N)
		return
	}
	t.Period, t.Due, t.DueError = gaps.MeanY(), newest.start, math.Sqrt(blur)
	if math.Abs(gaps.Slope()) > 3*gaps.SlopeError(blur+negligible) {
		t.Period = max(1, gaps.At(gaps.N))
	}
	t.Jitter = math.Sqrt(max(0, gaps.Variance()-2*blur))
	t.PeriodError = t.Jitter / math.Sqrt(gaps.N)
}

// fitSizes finds the calls of a run and their growth, leaving out those that were read only in part.
func (t *timer) fitSizes(runs []*burst) {
	var times, sizes []float64
	for _, b := range runs {
		if b.whole() {
			times, sizes = append(times, b.start-t.Due), append(sizes, b.size)
		}
	}
	times, sizes = withoutStrays(times, sizes)
	floor := 0.25 + math.Pow(0.01*stats.Mean(sizes), 2)
	fit, first := stats.LatestLine(times, sizes, floor, 2)
	expected := func(float64) float64 { return fit.MeanY() }
	t.CallsError = math.Sqrt(fit.FlatError() / max(1, fit.N-1) / fit.N)
	if fit.N >= 3 && math.Abs(fit.Slope()) > (2.5+10/fit.N)*fit.SlopeError(floor/4) {
		t.Growth, t.GrowthError, expected = fit.Slope(), fit.SlopeError(0), fit.At
		t.CallsError = 2 * math.Sqrt(fit.Variance()/fit.N)
	}
	t.Calls, t.SizedSince = expected(0), t.Due+times[first]
	const mostRatios = 40
	for i := max(first, len(sizes)-mostRatios); i < len(sizes); i++ {
		if expected(times[i]) > t.Calls/2 { // rounding swamps the ratios of runs that were much smaller
			t.Ratios = append(t.Ratios, sizes[i]/max(1, expected(times[i])))
		}
	}
	if len(t.Ratios) == 0 {
		t.Ratios = []float64{1}
	}
}

// withoutStrays drops the runs that are unlike their neighbours, if nearly all others are alike: they were
// run together or cut apart by mistake. One on the way up or down, and a latest that is larger, stay.
func withoutStrays(times, sizes []float64) (keptTimes, keptSizes []float64) {
	const fewest, alike, unlike = 5, 0.05, 0.15
	steps := make([]float64, max(1, len(sizes))-1)
	for i := range steps {
		steps[i] = math.Abs(math.Log(sizes[i+1] / sizes[i]))
	}
	if len(sizes) < fewest || stats.Quantile(steps, 0.5) > alike {
		return times, sizes
	}
	for i, size := range sizes {
		nearest := slices.Min(steps[max(0, i-1):min(len(steps), i+1)])
		onward := i > 0 && (i == len(steps) && size > sizes[i-1] || i < len(steps) && (size-sizes[i-1])*(sizes[i+1]-size) > 0)
		if nearest < unlike || onward {
			keptTimes, keptSizes = append(keptTimes, times[i]), append(keptSizes, size)
		}
	}
	return keptTimes, keptSizes
}
