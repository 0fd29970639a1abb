package model

import (
	"slices"
	"time"
)

// chart fills in a bucket's Points and Ahead.
func (g *gauge) chart(o *outlook) {
	b := &g.bucket
	step := int64(1)
	if g.History > time.Hour {
		step = 60
	}
	b.Step = time.Duration(step) * time.Second
	end := (g.window.to + step - 1) / step * step
	c := canvas{step: step, from: end - int64(min(g.History, rollUpLife)/b.Step)*step}
	c.points = make([]Point, (end-c.from)/step)
	shown := interval{c.from, g.window.to}

	limit := g.series.limits[g.lane]
	full := fullTrack(limit)
	for _, iv := range g.calls.covered {
		c.each(iv.clip(shown).clip(g.held), func(p *Point) { p.Level = full.level() })
	}
	byMinute := shown
	if step == 1 {
		byMinute.to = min(shown.to, g.secondsFrom)
		g.drawSeconds(&c, shown.clip(interval{g.secondsFrom, forever.to}))
	}
	minutes := g.series.minutes(interval{minuteOf(shown.from) * 60, shown.to})[g.lane]
	for _, m := range minutes {
		g.drawMinute(&c, m, byMinute)
	}
	g.drawTotals(&c, minutes, shown)
	if g.calls.fresh {
		g.drawProjection(&c, o)
	}
	b.Points = c.points
}

// canvas is points being filled in.
type canvas struct {
	points     []Point
	from, step int64
}

func (c *canvas) each(iv interval, draw func(*Point)) {
	if iv.empty() {
		return
	}
	for i := max(0, (iv.from-c.from)/c.step); i < int64(len(c.points)) && c.from+i*c.step < iv.to; i++ {
		draw(&c.points[i])
	}
}

// drawSeconds draws each second with calls, and the refill after it.
func (g *gauge) drawSeconds(c *canvas, iv interval) {
	if iv.empty() || len(g.series.blocks) == 0 {
		return
	}
	limit := g.series.limits[g.lane]
	t, at := g.series.tracksAt(iv.from)[g.lane], iv.from
	refillUntil := func(sec int64) {
		for ; at < sec && t.low < limit.Capacity; at++ {
			if p := &c.points[at-c.from]; p.Basis == Observed || at >= g.calls.watermark && g.calls.fresh {
				p.Level = t.level()
			}
			t.rest(limit, 1)
		}
	}
	for sec := range g.series.seconds(iv, iv.to) {
		l := &sec.lanes[g.lane]
		if l.demand == 0 {
			continue
		}
		refillUntil(sec.at)
		c.points[sec.at-c.from] = Point{Level{l.lowest, min(l.lowest, l.end.Min), l.end.Max, Observed}, float64(l.demand), l.observed}
		t, at = track{estimate: l.end.Tokens, low: l.end.Min, high: l.end.Max}, sec.at+1
	}
	refillUntil(iv.to)
}

// drawMinute draws a minute's summary over the part of it in iv.
func (g *gauge) drawMinute(c *canvas, m summary, iv interval) {
	lowest := float64(m.lowest)
	c.each(minuteInterval(int64(m.minute)).clip(iv), func(p *Point) {
		*p = Point{Level: Level{lowest, lowest, lowest, Observed}, Demand: float64(m.peak)}
	})
	if t := m.trouble; t != nil && t.observed > 0 {
		c.each(interval{t.span.from, t.span.from + 1}.clip(iv), func(p *Point) { p.Throttled = t.observed })
	}
}

// drawTotals draws CloudWatch's mean rate wherever there are no calls to draw.
func (g *gauge) drawTotals(c *canvas, minutes []summary, shown interval) {
	if g.totals.watermark == 0 || g.bucket.ID.Fargate() {
		return
	}
	totals := g.boardMaker.usage.perMinute(g.bucket.Actions, shown)
	for _, iv := range g.totals.covered {
		iv = iv.clip(shown)
		for minute := minuteOf(iv.from); minute*60 < iv.to; minute++ {
			c.each(minuteInterval(minute).clip(iv), func(p *Point) {
				if p.Basis == Unknown || (len(minutes) == 0 && g.bucket.DemandBasis == Estimated) {
					*p = Point{Level: Level{Basis: Estimated}, Demand: float64(totals[minute]) / 60}
				}
			})
		}
	}
}

// drawProjection draws the forecast from the watermark on. Calls already seen there are only
// a lower bound, so each point is the worse of the two.
func (g *gauge) drawProjection(c *canvas, o *outlook) {
	var path []Point
	if o != nil {
		path = o.lanes[g.lane].path
	}
	full := fullTrack(g.series.limits[g.lane])
	for sec := max(c.from, g.calls.watermark); sec < g.window.to; sec++ {
		projected := Point{Level: full.level()}
		if path != nil && sec >= o.history.to {
			projected = path[sec-o.history.to]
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
		g.bucket.Ahead = slices.Clip(path[g.window.to-o.history.to:])
	}
}
