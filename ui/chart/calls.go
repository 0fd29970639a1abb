package chart

import (
	"math"
	"slices"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

// barGlyphs are one cell of an upright bar, from nearly empty to full.
var barGlyphs = [...][]rune{
	model.Observed:  []rune("▁▂▃▄▅▆▇█"),
	model.Estimated: []rune("⣀⠤⠒⠉"),
	model.Projected: []rune("⣀⣤⣶⣿"),
}

func barGlyph(basis model.Basis, fill float64) rune {
	glyphs := barGlyphs[basis]
	return glyphs[draw.Clamp(int(math.Ceil(fill*float64(len(glyphs))))-1, 0, len(glyphs)-1)]
}

// demandInk colours a bar of calls by how it is known and what it did to the bucket.
func demandInk(s sample, limit quotas.Limit) draw.Ink {
	switch {
	case s.basis == model.Projected:
		return draw.Projected
	case s.basis == model.Estimated:
		return draw.Estimated
	case s.throttled:
		return draw.Bad
	case limit.Refill > 0 && s.demand > limit.Refill && (limit.Capacity == 0 || levelInk(s.level.Tokens/limit.Capacity) != draw.Good):
		return draw.Warning
	case s.demand == 0:
		return draw.Faint
	}
	return draw.CalmAccent
}

// scalePeak is the demand that a chart's scale must hold. A projected storm of retries runs off the top,
// or it would flatten what was seen.
func scalePeak(samples []sample, refill float64) float64 {
	const mostOverSeen = 3
	seen := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.basis == model.Projected })
	if peak := peakDemand(seen); peak > refill {
		return min(peakDemand(samples), mostOverSeen*peak)
	}
	return peakDemand(samples)
}

// calls draws each cell's busiest second as a bar, against a dashed line at the refill.
func (c plot) calls(height int) []draw.Line {
	refill := c.limit.Refill
	// The refill stays out of the top row, whose label is the scale's.
	top := max(1, c.peak, scalePeak(c.samples, refill), math.Ceil(refill*float64(height)/float64(max(height-1, 1))))
	refillRow := draw.Clamp(height-int(math.Ceil(refill*float64(height)/top)), 0, height-1)
	labels := make([]string, height)
	labels[height/2] = c.unit
	labels[0] = label(top) + "/s"
	if refill > 0 {
		labels[refillRow] = label(refill) + "/s"
	} else {
		refillRow = -1
	}
	rows := make([]draw.Line, height)
	for y := range rows {
		floor := float64(height - 1 - y)
		rows[y] = draw.Concat(gutter(labels[y], y == 0 || y == refillRow), draw.Cells(len(c.samples), func(x int) (rune, draw.Ink) {
			s := c.samples[x]
			fill := s.demand/top*float64(height) - floor
			drawn := fill > 0
			if s.basis == model.Estimated {
				drawn = fill <= 1 && (fill > 0 || floor == 0) // minute totals are a line, not a bar
			}
			if drawn && s.failed > 0 && floor+1 <= (s.demand-s.failed)/top*float64(height) {
				return barGlyph(s.basis, fill), draw.CalmAccent
			}
			if drawn {
				return barGlyph(s.basis, fill), demandInk(s, c.limit)
			}
			if glyph, i := c.backdrop(x); glyph != ' ' || y != refillRow {
				return glyph, i
			}
			return '╌', draw.Faint
		}))
	}
	return rows
}
