package model

import (
	"math"
	"slices"
)

// burst is a run of seconds in which a stream stood well above its usual rate.
type burst struct {
	start     int
	calls     []float64 // above the usual rate
	size      float64
	throttled bool
}

func (b burst) end() int { return b.start + len(b.calls) }

// burstThreshold is a rate that random traffic at the usual rate hardly ever exceeds.
func burstThreshold(usual float64) float64 { return usual + 4*math.Sqrt(usual) + 1 }

// usualRate is the mean of the seconds that are not bursts, found by working up from the lower quartile.
func usualRate(calls []float64) float64 {
	idle := 0
	for _, n := range calls {
		if n == 0 {
			idle++
		}
	}
	usual := 0.1
	if idle <= len(calls)/4 {
		usual += quantile(calls, 0.25)
	}
	for range 2 {
		limit, total, seconds := burstThreshold(usual), 0.0, 0
		for _, n := range calls {
			if n <= limit {
				total += n
				seconds++
			}
		}
		usual = total / float64(max(1, seconds))
	}
	return usual
}

func findBursts(calls, throttled []float64) (bursts []burst) {
	const stretch, margin = 120, 90 // seconds that share a usual rate, and those around them that set it
	const longestPause = 2
	usual := make([]float64, len(calls)/stretch+1)
	for i := range usual {
		to := min(len(calls), (i+1)*stretch+margin)
		usual[i] = usualRate(calls[max(0, to-stretch-2*margin):to])
	}
	above := func(i int) bool { return calls[i] > usual[i/stretch]+1 && calls[i] > burstThreshold(usual[i/stretch]) }
	for i := 0; i < len(calls); i++ {
		if !above(i) {
			continue
		}
		start := i
		for next := i + 1; next < len(calls) && next <= i+longestPause; next++ {
			if above(next) {
				i = next
			}
		}
		b := burst{start: start, calls: slices.Clone(calls[start : i+1]), throttled: sum(throttled[start:i+1]) > 0}
		for k := range b.calls {
			b.calls[k] = max(0, b.calls[k]-usual[start/stretch])
		}
		b.size = sum(b.calls)
		bursts = append(bursts, b)
	}
	return bursts
}

// without returns calls less the bursts.
func without(calls []float64, bursts []burst) []float64 {
	rest := slices.Clone(calls)
	for _, b := range bursts {
		for k, n := range b.calls {
			rest[b.start+k] -= n
		}
	}
	return rest
}

// line is a least-squares fit of y on x, built up from points.
type line struct{ n, x, y, xx, xy, yy float64 }

func (l line) with(x, y float64) line {
	return line{l.n + 1, l.x + x, l.y + y, l.xx + x*x, l.xy + x*y, l.yy + y*y}
}

// less returns the fit of the points that are in l and not in o.
func (l line) less(o line) line {
	return line{l.n - o.n, l.x - o.x, l.y - o.y, l.xx - o.xx, l.xy - o.xy, l.yy - o.yy}
}

func (l line) spreadX() float64 { return l.xx - l.x*l.x/l.n }
func (l line) meanY() float64   { return l.y / l.n }

func (l line) slope() float64 {
	if l.n < 2 || l.spreadX() <= 0 {
		return 0
	}
	return (l.xy - l.x*l.y/l.n) / l.spreadX()
}

func (l line) at(x float64) float64 { return l.meanY() + l.slope()*(x-l.x/l.n) }

// flatError and error are the sums of squares left by the mean and by the line.
func (l line) flatError() float64 { return max(0, l.yy-l.y*l.y/l.n) }
func (l line) error() float64     { return max(0, l.flatError()-l.slope()*l.slope()*l.spreadX()) }

func (l line) variance() float64 { return l.error() / max(1, l.n-2) }

// slopeError is the slope's standard error, given that a point varies by at least floor.
func (l line) slopeError(floor float64) float64 {
	return math.Sqrt(max(floor, l.variance()) / max(epsilon, l.spreadX()))
}

// latestLine fits the points since the last clear change of level or slope. A point is taken to
// vary by at least floor, and a new stretch needs at least fewest points.
func latestLine(xs, ys []float64, floor float64, fewest int) (fit line, first int) {
	prefix := make([]line, len(xs)+1)
	for i := range xs {
		prefix[i+1] = prefix[i].with(xs[i], ys[i])
	}
	const clearChange = 15 // an F statistic, set high because the best of many splits is tested
	all := prefix[len(xs)]
	for {
		fit = all.less(prefix[first])
		split, least := 0, fit.error()
		for i := first + 1; i <= len(xs)-fewest; i++ {
			if e := prefix[i].less(prefix[first]).error() + all.less(prefix[i]).error(); e < least {
				split, least = i, e
			}
		}
		if split == 0 || (fit.error()-least)/2 < clearChange*max(floor, least/max(1, fit.n-4)) {
			return fit, first
		}
		first = split
	}
}
