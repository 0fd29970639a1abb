package learn

import (
	"math"
	"slices"

	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// findRestarts returns the seconds in which first attempts leap up after a lull, if they keep a beat. Each then begins
// a run, though retries of the run before may still be due. Workers that stall on a throttle resume at random times.
// Seconds has the time of each count by the clock, since no beat shows across a gap.
func (p *process) findRestarts(seconds []int) (onBeat []int) {
	const (
		lull, leap     = 0.2, 1.0 / 3 // shares of the busiest second
		fewest, mostly = 3, 0.75      // restarts; share of the gaps between them
		strays, blur   = 0.1, 2       // share of the period; seconds
	)
	if len(p.First) == 0 || p.retry.Adaptive { // a client that paces itself does not leap
		return nil
	}
	peak := slices.Max(p.First)
	if peak < FewestInJob {
		return nil
	}
	quiet := func(i int) bool { return i < 0 || p.First[i] <= lull*peak && p.Throttled[i] == 0 }
	var starts, ends []int // of the gaps between restarts
	last := -1
	var gaps []float64
	for i := range p.First {
		if quiet(i) || !quiet(i-1) || !quiet(i-2) || slices.Max(p.First[i:min(len(p.First), i+2)]) < leap*peak {
			continue
		}
		if i >= 2 && p.First[i-1] > p.First[i-2]+1 {
			i-- // it began late in the second before
		}
		if last >= 0 && seconds[i]-seconds[last] == i-last {
			starts, ends, gaps = append(starts, last), append(ends, i), append(gaps, float64(i-last))
		}
		last = i
	}
	if len(gaps)+1 < fewest {
		return nil
	}
	period := stats.Quantile(gaps, 0.5)
	slack := max(blur, strays*period)
	for i, gap := range gaps {
		if math.Abs(gap-period) <= slack {
			onBeat = append(onBeat, starts[i], ends[i])
		}
	}
	if float64(len(onBeat)/2) < mostly*float64(len(gaps)) {
		return nil
	}
	return slices.Compact(onBeat)
}

// rateBetweenRuns returns the load under a caller's runs, if it was there when the counts began. Nothing else
// would show it, as each run would seem to last until the next.
func (p *process) rateBetweenRuns() float64 {
	const lull, least = 2, 1 // seconds; calls a second
	var lulls []float64
	for _, restart := range p.restarts {
		lulls = append(lulls, p.First[max(0, restart-lull):restart]...)
	}
	if len(lulls) == 0 || stats.Quantile(lulls, 0.5) < least || stats.Quantile(p.First[:min(len(p.First), usualOver)], 0.5) < least {
		return 0
	}
	return stats.Mean(lulls)
}

// nextRestart returns the first restart after a second, or the end of the counts.
func (p *process) nextRestart(after int) int {
	if i, _ := slices.BinarySearch(p.restarts, after+1); i < len(p.restarts) {
		return p.restarts[i]
	}
	return len(p.First)
}

// splitOverruns cuts up the bursts that are several of the caller's usual runs back to back, because
// throttling made each last until the next was due.
func splitOverruns(bursts []*burst) (runs []*burst) {
	const fewest, same, nearly = 3, 0.06, 0.7
	var sizes, gaps []float64
	for i, b := range bursts {
		if sizes = append(sizes, b.size); i > 0 {
			gaps = append(gaps, float64(b.from-bursts[i-1].from))
		}
	}
	if len(sizes) < fewest {
		return bursts
	}
	usual, period := stats.Quantile(sizes, 0.5), stats.Quantile(gaps, 0.25)
	alike := len(slices.DeleteFunc(sizes, func(size float64) bool { return math.Abs(size/usual-1) > same }))
	for _, b := range bursts {
		times := math.Round(b.size / usual)
		if b.cut {
			times = math.Ceil(b.size/usual - same)
		}
		whole := b.cut || math.Abs(b.size/usual-times) <= 2*same
		lasted := float64(b.seconds()) >= nearly*period*(times-1) // or else the run has grown
		if alike < max(fewest, len(bursts)/2) || b.onset < 0 || times < 2 || !whole || !lasted {
			runs = append(runs, b)
		} else {
			runs = append(runs, b.split(int(times), usual)...)
		}
	}
	return runs
}

func (b *burst) split(times int, size float64) (runs []*burst) {
	if !b.cut {
		size = b.size / float64(times)
	}
	for from := 0; from < len(b.calls); {
		to := len(b.calls)
		if len(runs) < times-1 {
			to = b.endOfRun(from, size*float64(len(runs)+1))
		}
		run, last := *b, to == len(b.calls)
		run.from, run.to, run.calls, run.size = b.from+from, b.from+to, b.calls[from:to], size
		run.headless, run.lasted = b.headless && from == 0, to-from
		run.late, run.cut, run.onset = from > 0, b.cut && last, max(0, min(to-1, b.onset)-from)
		if last {
			run.size = b.size - size*float64(len(runs))
		}
		runs, from = append(runs, &run), to
	}
	return runs
}

// endOfRun returns where the run that begins at from ends: once the burst has made so many calls.
func (b *burst) endOfRun(from int, calls float64) int {
	scale := b.size / stats.Sum(b.calls)
	sofar := stats.Sum(b.calls[:from]) * scale
	for i := from; i < len(b.calls); i++ {
		if sofar += b.calls[i] * scale; sofar >= calls {
			return i + 1
		}
	}
	return len(b.calls)
}

// joinStalled makes one job of the bursts that are on no timer, and that only a stall after throttles parts.
// A remedy would otherwise be checked on each piece, and not on the job that it names.
func (p *process) joinStalled(bursts []*burst) (jobs []*burst) {
	for _, b := range bursts {
		if n := len(jobs); n > 0 && p.resumes(jobs[n-1], b) {
			before := jobs[n-1]
			b = &burst{from: before.from, to: b.to, usual: before.usual, cut: b.cut, over: b.over, headless: before.headless, onset: -1, timer: work.NoTimer}
			b.lasted = b.seconds()
			p.measure(b)
			jobs = jobs[:n-1]
		}
		jobs = append(jobs, b)
	}
	return jobs
}

func (p *process) resumes(before, b *burst) bool {
	const lately = 3 // seconds
	return p.retry.Attempts > 1 && before.timer == work.NoTimer && b.timer == work.NoTimer && !before.cut && !b.late && !b.headless &&
		b.from-before.to < longestStall && stats.Sum(p.Throttled[max(before.from, before.to-lately):before.to]) > 0
}
