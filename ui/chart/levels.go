package chart

import (
	"math"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// tokens draws the level as a line, dotted where it is projected, over its band.
func (c plot) tokens(height int) []draw.Line {
	a, capacity := draw.Area{Width: c.scale.slots, Height: height}, c.limit.Capacity
	fine := c.series(timeScale{c.scale.end, c.scale.span, 2 * a.Width})
	dot := func(tokens float64) int {
		return int(math.Round(draw.Clamp(tokens/capacity, 0, 1) * float64(4*height-1)))
	}
	curve, band := draw.NewCanvas(a), draw.NewCanvas(a)
	for x, s := range fine {
		if s.level.Basis == model.Unknown {
			continue
		}
		for y := dot(s.level.Min); y <= dot(s.level.Max); y++ {
			if (x+y)%2 == 0 {
				band.Set(x, y)
			}
		}
		// A fall or a rise is drawn in the lower slot, so that a dip is no wider than it was.
		low, high := dot(s.level.Tokens), dot(s.level.Tokens)
		for _, beside := range fine[max(x-1, 0):min(x+2, len(fine))] {
			if beside.level.Basis != model.Unknown {
				high = max(high, dot(beside.level.Tokens)-1)
			}
		}
		for y := low; y <= high; y++ {
			if s.level.Basis == model.Observed || (x+y)%2 == 0 || (y == low && high > low) {
				curve.Set(x, y)
			}
		}
	}
	rows := make([]draw.Line, height)
	for y := range rows {
		rows[y] = draw.Concat(c.tokensLabel(y, height), draw.Cells(a.Width, func(x int) (rune, draw.Ink) {
			if dots, drawn := curve.Cell(x, y); drawn {
				return dots, curveInk(fine[2*x:2*x+2], capacity, float64(height-1-y)/float64(height))
			}
			if dots, drawn := band.Cell(x, y); drawn {
				return dots, draw.Faint
			}
			return c.backdrop(x)
		}))
	}
	return rows
}

// curveInk colours a cell by the lowest level in it. floor is the share of capacity at its lower edge.
func curveInk(halves []sample, capacity, floor float64) draw.Ink {
	lowest, seen := capacity, false
	for _, s := range halves {
		if s.level.Basis == model.Observed {
			lowest, seen = min(lowest, s.level.Tokens), true
		}
	}
	if !seen {
		return draw.Projected
	}
	return levelInk(max(lowest/capacity, floor))
}

func (c plot) tokensLabel(y, height int) draw.Line {
	switch y {
	case 0:
		return gutter(label(c.limit.Capacity), true)
	case height / 2:
		return gutter("tokens", false)
	case height - 1:
		return gutter("0", true)
	}
	return gutter("", false)
}
