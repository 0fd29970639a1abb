package model

import (
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/forecast"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/quotas"
)

// chart returns a bucket's Points, Ahead and Step.
func (g *gauge) chart(b *Bucket, o *forecast.Outlook) (points, ahead []Point, apart time.Duration) {
	step := int64(1)
	if g.frame.chartSpan > time.Hour {
		step = 60
	}
	apart = time.Duration(step) * time.Second
	end := (g.frame.window.To + step - 1) / step * step
	c := canvas{step: step, from: end - int64(min(g.frame.chartSpan, rollUpLife)/apart)*step}
	c.points = make([]Point, (end-c.from)/step)
	c.projects = b.Now.Basis != Unknown
	shown := span.New(c.from, g.frame.window.To)

	read := g.calls.Covered
	if !g.seesCalls() {
		read = g.proved().Covered
	}
	for _, iv := range read {
		for during, limits := range g.series.Eras(iv.Clip(shown).Clip(g.frame.held)) {
			full := level.FullTrack(limits[g.member])
			c.each(during, func(p *Point) { p.Level = levelOf(full.Band(), Observed) })
		}
	}
	byMinute := shown
	if step == 1 {
		byMinute.To = min(shown.To, g.frame.secondsFrom)
		g.drawSeconds(&c, shown.Clip(span.New(g.frame.secondsFrom, span.Forever.To)))
	}
	minutes := g.series.Minutes(span.New(span.MinuteOf(shown.From)*60, shown.To))[g.member]
	for _, m := range minutes {
		g.drawMinute(&c, m, byMinute)
	}
	g.drawTotals(&c, minutes, shown, b.DemandBasis)
	if c.projects {
		ahead = g.drawProjection(&c, o)
	}
	return c.points, ahead, apart
}

// canvas is points being filled in.
type canvas struct {
	points     []Point
	from, step int64
	projects   bool // past the watermark, which it may only where the gauge has a level
}

func (c *canvas) each(iv span.Interval, draw func(*Point)) {
	if iv.Empty() {
		return
	}
	for i := max(0, (iv.From-c.from)/c.step); i < int64(len(c.points)) && c.from+i*c.step < iv.To; i++ {
		draw(&c.points[i])
	}
}

// drawSeconds draws each second with calls, and the refill after it.
func (g *gauge) drawSeconds(c *canvas, iv span.Interval) {
	if iv.Empty() || !g.series.HasSeconds(span.Forever) {
		return
	}
	limitAt := func(sec int64) quotas.Limit { return g.series.LimitsAt(sec)[g.member] }
	t, at := g.series.TracksAt(iv.From)[g.member], iv.From
	refillUntil := func(sec int64) {
		for ; at < sec && t.Low < limitAt(at).Capacity; at++ {
			if p := &c.points[at-c.from]; p.Basis == Observed || at >= g.calls.Watermark && c.projects {
				p.Level = levelOf(t.Band(), Observed)
			}
			t.Rest(limitAt(at), 1)
		}
	}
	for sec := range g.series.Seconds(iv, iv.To) {
		l := &sec.Members[g.member]
		if l.Demand == 0 {
			continue
		}
		refillUntil(sec.At)
		c.points[sec.At-c.from] = Point{Level{l.Lowest, min(l.Lowest, l.End.Min), l.End.Max, Observed}, float64(l.Demand), l.Observed}
		t, at = level.Track{Estimate: l.End.Tokens, Low: l.End.Min, High: l.End.Max}, sec.At+1
	}
	refillUntil(iv.To)
}

// drawMinute draws a minute's summary over the part of it in iv.
func (g *gauge) drawMinute(c *canvas, m level.Summary, iv span.Interval) {
	lowest := float64(m.Lowest)
	c.each(span.Minute(int64(m.Minute)).Clip(iv), func(p *Point) {
		*p = Point{Level: Level{lowest, lowest, lowest, Observed}, Demand: float64(m.Peak)}
	})
	if t := m.Trouble; t != nil && t.Observed > 0 {
		c.each(span.New(t.Span.From, t.Span.From+1).Clip(iv), func(p *Point) { p.Throttled = t.Observed })
	}
}

// drawTotals draws CloudWatch's mean rate wherever there are no calls to draw.
func (g *gauge) drawTotals(c *canvas, minutes []level.Summary, shown span.Interval, demand Basis) {
	if g.totals.Watermark == 0 || g.bucket.ID.Fargate() {
		return
	}
	totals := g.usage.PerMinute(g.bucket.Actions, shown)
	for _, iv := range g.totals.Covered {
		iv = iv.Clip(shown)
		for minute := span.MinuteOf(iv.From); minute*60 < iv.To; minute++ {
			c.each(span.Minute(minute).Clip(iv), func(p *Point) {
				if p.Basis == Unknown || (len(minutes) == 0 && demand == Estimated) {
					*p = Point{Level: Level{Basis: Estimated}, Demand: float64(totals[minute]) / 60}
				}
			})
		}
	}
}

// drawProjection draws the forecast from the watermark on. Calls already seen there are only
// a lower bound, so each point is the worse of the two. It returns the rest, past the window.
func (g *gauge) drawProjection(c *canvas, o *forecast.Outlook) (ahead []Point) {
	var path []forecast.FutureSecond
	if o != nil {
		path = o.Members[g.member].Path
	}
	full := level.FullTrack(g.series.Limits[g.member])
	for sec := max(c.from, g.calls.Watermark); sec < g.frame.window.To; sec++ {
		projected := Point{Level: levelOf(full.Band(), Observed)}
		if path != nil && sec >= o.Past.To {
			projected = projectedAt(path[sec-o.Past.To])
		}
		p := &c.points[(sec-c.from)/c.step]
		if p.Basis == Observed && p.Throttled > 0 {
			continue // a throttle is a fact, however much else has yet to arrive
		}
		if p.Basis == Unknown || p.Basis == Estimated {
			p.Level = projected.Level
		}
		p.Level = Level{min(p.Tokens, projected.Tokens), min(p.Min, projected.Min), min(p.Max, projected.Max), Projected}
		p.Demand, p.Throttled = max(p.Demand, projected.Demand), max(p.Throttled, projected.Throttled)
	}
	if path != nil {
		for _, s := range path[g.frame.window.To-o.Past.To:] {
			ahead = append(ahead, projectedAt(s))
		}
	}
	return ahead
}

func projectedAt(s forecast.FutureSecond) Point {
	return Point{Level{s.Tokens, s.Tokens, s.Tokens, Projected}, s.Demand, s.Throttled}
}
