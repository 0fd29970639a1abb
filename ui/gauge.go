package ui

import (
	"math"
	"time"

	"github.com/headroom/headroom/model"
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
var meterCell = []rune("·▁▂▃▄▅▆▆▇")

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
func gauge(b *model.Bucket, width int) line {
	share := b.Now.Tokens / b.Limit.Capacity
	i, track := levelInk(share), muted
	switch {
	case i == bad:
		track = bad // an empty gauge has no bar to carry the colour
	case b.State == model.StateIdle || (b.State == model.StateUnknown && i == good):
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
func demandInk(s sample, refill float64) ink {
	switch {
	case s.basis == model.Projected:
		return projected
	case s.basis == model.Estimated:
		return estimated
	case s.throttled:
		return bad
	case s.demand > refill:
		return warning
	case s.demand == 0:
		return faint
	}
	return accent
}

// sparkline shows the busiest second of each slice of the zoom. It is scaled to the refill, or the peak if higher.
func sparkline(b *model.Bucket, end time.Time, zoom time.Duration, width int) line {
	samples := resample(b, end, timeScale{end, zoom, width})
	top := max(peakDemand(samples), b.Limit.Refill) * 4 / 3 // a gap keeps the rows apart
	return cells(width, func(x int) (rune, ink) {
		switch s := samples[x]; {
		case b.State == model.StateIdle:
			return '▁', faint
		case s.throttled && s.basis == model.Observed:
			return '×', bad | bold
		case s.basis != model.Unknown:
			return barGlyph(s.basis, s.demand/top), demandInk(s, b.Limit.Refill)
		case s.gap:
			return '?', faint
		}
		return ' ', faint
	})
}
