package chart

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// DayBars draws the load of days, to a top of so many times what the bucket holds.
func DayBars(days []trend.Day, a draw.Area, top float64) []draw.Line {
	days = tightest(days, a.Width)
	each := draw.Clamp(a.Width/max(len(days), 1), 1, 4)
	width := each * len(days)
	switch {
	case a.Height == 1:
		each, width = 1, len(days)
	case each == 1 && len(days) > 0:
		width = a.Width // with no room for gaps, the days stretch to fill it
	}
	rows := make([]draw.Line, a.Height)
	for y := range rows {
		floor := float64(a.Height - 1 - y)
		rows[y] = draw.Cells(width, func(x int) (rune, draw.Ink) {
			d := days[x*len(days)/width]
			switch kind, fill := present.KindOfDay(d), trend.Load(d.Headroom)/top*float64(a.Height)-floor; {
			case each > 1 && x%each == each-1:
			case kind == present.DayThrottled && y == 0:
				return '×', draw.Bad | draw.Bold
			case (d.LeftOut == trend.PartlyRead || d.Date.IsZero()) && a.Height == 1:
				return '·', draw.Faint // with no legend beside it, its level would pass for a quiet day's
			case d.Headroom.Basis == model.Projected && fill > 0:
				return barGlyph(model.Projected, fill), draw.Projected
			case d.Headroom.Known() && fill > 0:
				return barGlyph(model.Observed, fill), dayInk(d)
			case floor == 0 && kind == present.DayIdle:
				return '▁', draw.Faint
			case floor == 0:
				return '?', draw.Faint
			}
			return ' ', draw.Faint
		})
	}
	return rows
}

// tightest folds days into at most n, each the one of its stretch with the least headroom.
func tightest(days []trend.Day, n int) []trend.Day {
	if len(days) <= n {
		return days
	}
	headroom := func(d trend.Day) float64 {
		if !d.Headroom.Known() {
			return math.Inf(1)
		}
		return d.Headroom.Value
	}
	out := make([]trend.Day, max(n, 0))
	for i := range out {
		out[i] = slices.MinFunc(days[i*len(days)/n:(i+1)*len(days)/n], func(x, y trend.Day) int {
			return cmp.Or(cmp.Compare(y.Throttled.Value, x.Throttled.Value), cmp.Compare(headroom(x), headroom(y)))
		})
	}
	return out
}

// Days is each day's share of what the bucket holds, with the first and last date under it.
func Days(days []trend.Day, a draw.Area) []draw.Line {
	if a.Height < 2 || a.Width < 2*gutterWidth || len(days) == 0 {
		return nil
	}
	rows := DayBars(days, draw.Area{Width: a.Width - gutterWidth, Height: a.Height - 1}, 1)
	date := func(d trend.Day) draw.Line { return draw.Text(draw.Muted, d.Date.UTC().Format("Jan 2")) }
	dates := draw.Concat(draw.Blank(gutterWidth), date(days[0]))
	if last := date(days[len(days)-1]); len(days) > 1 {
		dates = draw.Concat(dates, draw.Blank(max(gutterWidth+rows[0].Width()-dates.Width()-last.Width(), 1)), last)
	}
	for y := range rows {
		var label string
		switch y {
		case 0:
			label = "100%"
		case len(rows) - 1:
			label = "0"
		}
		rows[y] = draw.Concat(gutter(label, label != ""), rows[y])
	}
	return append(rows, dates)
}

// dayInk colours the bar of a day whose load is known.
func dayInk(d trend.Day) draw.Ink {
	switch kind := present.KindOfDay(d); {
	case kind == present.DayThrottled:
		return draw.Bad
	case kind != present.DayCounted:
		return draw.Faint
	case d.Headroom.Value < trend.TightHeadroom:
		return draw.Warning
	}
	return draw.CalmAccent
}
