package ui

import (
	"math"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// levelInk colours a share of capacity.
func levelInk(share float64) ink {
	switch {
	case share < 0.1:
		return bad
	case share < 0.4:
		return warning
	}
	return good
}

// meterCell fills in eighths. It stops short of full height, so that bars in adjacent rows stay apart.
var meterCell = []rune("·▁▂▂▃▄▄▅▆")

// meter is a bar from 0 to 1 on a visible track.
func meter(share float64, bar, track ink, width int) line {
	filled := int(math.Round(clamp(share, 0, 1) * float64(8*width)))
	return cells(width, func(x int) (rune, ink) {
		if eighths := min(filled-8*x, 8); eighths > 0 {
			return meterCell[eighths], bar
		}
		return meterCell[0], track
	})
}

// gauge shows a bucket's tokens: solid when observed, in pieces when projected, and no bar when unknown.
// It is green only if the bucket is ok: one that throttles every minute is full most of the time.
func gauge(b *model.Bucket, width int) line {
	share := b.Now.Tokens / b.Limit.Capacity
	i, track := levelInk(share), muted
	switch {
	case i == bad:
		track = bad // an empty gauge has no bar to carry the colour
	case i == warning || b.State == model.StateAtRisk || b.State == model.StateThrottled:
		i = warning
	case b.State == model.StateOK:
		i = calmGood
	default:
		i = faint
	}
	switch b.Now.Basis {
	case model.Unknown:
		return cells(width, func(x int) (rune, ink) { return rune("? "[x%2]), faint })
	case model.Observed:
		return meter(share, i, track, width)
	default:
		filled := int(math.Round(clamp(share, 0, 1) * float64(width)))
		return concat(repeat(i, "■", filled), repeat(track, "·", width-filled))
	}
}

// barGlyphs are one cell of an upright bar, from nearly empty to full.
var barGlyphs = [...][]rune{
	model.Observed:  []rune("▁▂▃▄▅▆▇█"),
	model.Estimated: []rune("⣀⠤⠒⠉"),
	model.Projected: []rune("⣀⣤⣶⣿"),
}

func barGlyph(basis model.Basis, fill float64) rune {
	glyphs := barGlyphs[basis]
	return glyphs[clamp(int(math.Ceil(fill*float64(len(glyphs))))-1, 0, len(glyphs)-1)]
}

// demandInk colours a bar of calls by how it is known and what it did to the bucket.
func demandInk(s sample, limit quotas.Limit) ink {
	switch {
	case s.basis == model.Projected:
		return projected
	case s.basis == model.Estimated:
		return estimated
	case s.throttled:
		return bad
	case s.demand > limit.Refill && levelInk(s.level.Tokens/limit.Capacity) != good:
		return warning
	case s.demand == 0:
		return faint
	}
	return calmAccent
}

// sparkline shows the busiest second of each slice of the zoom. It is scaled to the refill, or the peak if higher.
func (s scene) sparkline(b *model.Bucket, width int) line {
	samples := s.resample(b, timeScale{s.at(), s.zoom, width})
	top := max(peakDemand(samples), b.Limit.Refill) * 4 / 3 // a gap keeps the rows apart
	return cells(width, func(x int) (rune, ink) {
		switch s := samples[x]; {
		case b.State == model.StateIdle:
			return '▁', faint
		case s.throttled:
			return '×', bad | bold
		case s.basis != model.Unknown:
			return barGlyph(s.basis, s.demand/top), demandInk(s, b.Limit)
		case s.gap:
			return '?', faint
		}
		return ' ', faint
	})
}
