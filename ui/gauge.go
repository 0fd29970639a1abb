package ui

import (
	"math"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

// levelInk colours a share of capacity.
func levelInk(share float64) draw.Ink {
	switch {
	case share < 0.1:
		return draw.Bad
	case share < 0.4:
		return draw.Warning
	}
	return draw.Good
}

// meterCell fills in eighths. It stops short of full height, so that bars in adjacent rows stay apart.
var meterCell = []rune("·▁▂▂▃▄▄▅▆")

// meter is a bar from 0 to 1 on a visible track.
func meter(share float64, bar, track draw.Ink, width int) draw.Line {
	filled := int(math.Round(draw.Clamp(share, 0, 1) * float64(8*width)))
	return draw.Cells(width, func(x int) (rune, draw.Ink) {
		if eighths := min(filled-8*x, 8); eighths > 0 {
			return meterCell[eighths], bar
		}
		return meterCell[0], track
	})
}

// gauge shows a bucket's tokens as a level meter holds its peak: a full bar as far as the window's lowest level,
// and a low one from there to the tokens now. It is in pieces when projected, and has no bar when unknown.
func gauge(b *model.Bucket, width int) draw.Line {
	if b.Now.Basis == model.Unknown {
		return draw.Cells(width, func(x int) (rune, draw.Ink) { return rune("? "[x%2]), draw.Faint })
	}
	now := draw.Clamp(b.Now.Tokens/b.Limit.Capacity, 0, 1)
	low := now
	if b.Lowest.Known() {
		low = draw.Clamp(b.Lowest.Value/b.Limit.Capacity, 0, now)
	}
	kept, refilled, track := gaugeInks(b, low, now)
	glyphs := []rune("▆▂·")
	if b.Now.Basis != model.Observed {
		glyphs = []rune("■□·")
	}
	cellsOf := func(share float64) int { return int(math.Round(share * float64(width))) }
	return draw.Cells(width, func(x int) (rune, draw.Ink) {
		switch {
		case x < cellsOf(low):
			return glyphs[0], kept
		case x < cellsOf(now):
			return glyphs[1], refilled
		}
		return glyphs[2], track
	})
}

// gaugeInks are green only if the bucket is ok: one that throttles every minute is full most of the time.
func gaugeInks(b *model.Bucket, low, now float64) (kept, refilled, track draw.Ink) {
	kept, refilled, track = levelInk(low), levelInk(low), draw.Muted
	if levelInk(now) == draw.Bad {
		track = draw.Bad // an empty gauge has no bar to carry the colour
	}
	switch state := b.State; {
	case kept == draw.Bad && (track == draw.Bad || b.Ongoing || expectsThrottle(b)):
	case kept != draw.Good:
		kept, refilled = draw.Warning, draw.Warning // red is kept for trouble that is not over
	case state == model.StateAtRisk || state == model.StateThrottled:
		kept, refilled = draw.Warning, draw.Warning
	case state == model.StateOK:
		kept, refilled = draw.CalmGood, draw.CalmGood
	default:
		kept, refilled = draw.Faint, draw.Faint
	}
	return kept, refilled, track
}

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

// sparkline shows the busiest second of each slice of the zoom. It is scaled to the refill, or the peak if higher.
func (s scene) sparkline(b *model.Bucket, width int) draw.Line {
	samples := s.resample(b, timeScale{s.at(), s.zoom, width})
	top := max(peakDemand(samples), b.Limit.Refill) * 4 / 3 // a gap keeps the rows apart
	return draw.Cells(width, func(x int) (rune, draw.Ink) {
		switch s := samples[x]; {
		case b.State == model.StateIdle:
			return '▁', draw.Faint
		case s.throttled:
			return '×', draw.Bad | draw.Bold
		case s.basis != model.Unknown:
			return barGlyph(s.basis, s.demand/top), demandInk(s, b.Limit)
		case s.gap:
			return '?', draw.Faint
		}
		return ' ', draw.Faint
	})
}
