package chart

import (
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// timeScale cuts the span before an end into slots. Their edges are fixed in absolute time,
// so that a chart scrolls without changing shape.
type timeScale struct {
	end   time.Time
	span  time.Duration
	slots int
}

// slot returns where a second starts; it may lie outside the scale.
func (t timeScale) slot(second int64) int {
	slots, span := int64(t.slots), max(int64(t.span/time.Second), 1)
	// The last second fills the last slot: the one it starts in, or the last of several that it covers.
	last := max((t.end.Unix()-1)*slots/span, t.end.Unix()*slots/span-1)
	return int(second*slots/span-last) + t.slots - 1
}

// sample is the points of one slot. It keeps the lowest tokens and the most calls, so no spike is lost.
type sample struct {
	level     model.Level // its Basis is Unknown when only minute totals are known
	demand    float64
	failed    float64     // the part of demand to draw in red; all of it if 0 and throttled
	basis     model.Basis // of demand; Unknown if the slot has no data
	throttled bool        // a throttle was seen
	expected  bool        // one is forecast
	gap       bool        // data is missing for some of it
}

func (s *sample) add(p model.Point) {
	if p.Basis == model.Unknown {
		s.gap = true
		return
	}
	s.throttled = s.throttled || (p.Throttled > 0 && p.Basis == model.Observed)
	s.expected = s.expected || (p.Throttled > 0 && p.Basis == model.Projected)
	// The point that is drawn lends its basis, but a throttle that was seen outranks any forecast.
	if s.basis == model.Unknown || p.Demand > s.demand {
		s.demand, s.basis = p.Demand, p.Basis
	}
	if s.throttled {
		s.basis = model.Observed
	}
	switch {
	case p.Basis == model.Estimated:
	case s.level.Basis == model.Unknown:
		s.level = p.Level
	default:
		if p.Tokens < s.level.Tokens {
			s.level.Tokens, s.level.Basis = p.Tokens, p.Basis
		}
		s.level.Min, s.level.Max = min(s.level.Min, p.Min), min(s.level.Max, p.Max)
	}
}

// spreadPoints adds points, step seconds apart from a first second, to the slots that they cover.
func spreadPoints(samples []sample, scale timeScale, points []model.Point, second, step int64) {
	from := scale.slot(second)
	for _, p := range points {
		second += step
		next := scale.slot(second)
		for x := max(from, 0); x < min(max(next, from+1), len(samples)); x++ {
			samples[x].add(p)
		}
		from = next
	}
}

func peakDemand(samples []sample) float64 {
	peak := 0.0
	for _, s := range samples {
		peak = max(peak, s.demand)
	}
	return peak
}

// Series is what a chart draws, and can be fitted to any width.
type Series func(timeScale) []sample

// OfBucket is a bucket's seconds up to a moment, and its forecast after that. The time before the data begins is left
// blank, since it is no gap in the data.
func OfBucket(b *model.Bucket, begins, moment time.Time) Series {
	at, step := moment.Unix(), max(int64(b.Step/time.Second), 1)
	first := (at+step-1)/step*step - step*int64(len(b.Points))
	skip := draw.Clamp((begins.Unix()-first)/step, 0, int64(len(b.Points)))
	return func(scale timeScale) []sample {
		samples := make([]sample, max(scale.slots, 0))
		spreadPoints(samples, scale, b.Points[skip:], first+skip*step, step)
		spreadPoints(samples, scale, b.Ahead[:draw.Clamp(scale.end.Unix()-at, 0, int64(len(b.Ahead)))], at, 1)
		return samples
	}
}

// OfPoints is points that are a second apart, from a first on.
func OfPoints(points []model.Point, from time.Time) Series {
	return func(scale timeScale) []sample {
		samples := make([]sample, max(scale.slots, 0))
		spreadPoints(samples, scale, points, from.Unix(), 1)
		return samples
	}
}

// OfActivity is seconds of launches or of another service's calls. They have no level, since there is no bucket behind them.
func OfActivity(seconds []model.Activity) Series {
	return func(scale timeScale) []sample {
		samples := make([]sample, max(scale.slots, 0))
		for _, second := range seconds {
			from := scale.slot(second.Time.Unix())
			for x := max(from, 0); x < min(max(scale.slot(second.Time.Unix()+1), from+1), len(samples)); x++ {
				s := &samples[x]
				s.basis, s.failed = model.Observed, max(s.failed, float64(second.Lost))
				s.demand, s.throttled = max(s.demand, s.failed, float64(second.Count)), s.failed > 0
			}
		}
		return samples
	}
}
