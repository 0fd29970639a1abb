package ui

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

const (
	chartGutter    = 8 // labels and the upright axis
	minChartHeight = 4
)

// chart is a bucket's tokens above its calls, on one time axis.
type chart struct {
	clock
	unit   string       // what the bars count
	limit  quotas.Limit // with no refill, there is no line for it
	end    time.Time
	span   time.Duration
	sample func(timeScale) []sample
	peak   float64 // the least top of the calls' scale, so that two charts can share one
	cursor tick    // the moment on show; zero if it has no place on the chart

	scale   timeScale // a slot for each cell
	samples []sample
	divider int // the cell in which observation ends; -1 if nothing is projected
}

// drawChart draws a bucket's history, running on into its forecast.
func drawChart(s scene, b *model.Bucket, a draw.Area) []draw.Line {
	if !hasHistory(b) {
		why := "No calls in this window: the bucket is full."
		if b.State != model.StateIdle {
			why = "Nothing is known of this bucket's calls."
		}
		return draw.Centred(a, draw.Text(draw.Muted, why))
	}
	ahead := lookAhead(s, b)
	c := chart{
		clock: s.clock, unit: words.Unit(b.ID) + "s", limit: b.Limit, end: s.at().Add(ahead), span: s.zoom + ahead, cursor: s.cursorTick(),
		sample: func(scale timeScale) []sample { return s.resample(b, scale) },
	}
	return c.draw(a)
}

func (s scene) cursorTick() tick {
	if s.rewound {
		return tick{s.at(), s.stamp(s.at())}
	}
	return tick{s.at(), "now"}
}

func (c chart) draw(a draw.Area) []draw.Line {
	if a.Height < minChartHeight || a.Width < 2*chartGutter {
		return nil
	}
	c.scale = timeScale{c.end, c.span, a.Width - chartGutter}
	c.samples, c.divider = c.sample(c.scale), -1
	if !c.cursor.at.IsZero() {
		c.divider = slices.IndexFunc(c.samples, func(s sample) bool { return s.level.Basis == model.Projected })
	}

	axis := c.axis(a.Height > 7)
	plots := a.Height - len(axis)
	if !slices.ContainsFunc(c.samples, func(s sample) bool { return s.level.Basis != model.Unknown }) {
		return slices.Concat(c.calls(plots), axis) // minute totals give no level
	}
	calls := max(plots*2/5, 1)
	if plots >= 4 {
		calls = max(calls, 2)
	}
	var spacer []draw.Line
	if plots >= 12 {
		spacer = []draw.Line{gutter("", false)}
	}
	return slices.Concat(c.tokens(plots-calls-len(spacer)), spacer, c.calls(calls), axis)
}

// lookAhead is a third of the zoom, or as many thirds as bring the next throttle into view.
func lookAhead(s scene, b *model.Bucket) time.Duration {
	third, thirds := s.zoom/3, time.Duration(1)
	if until := b.Forecast.At.Sub(s.at()); expectsThrottle(b) && until < s.zoom {
		thirds += max(until, 0) / third
	}
	return min(time.Duration(len(b.Ahead))*time.Second, thirds*third)
}

func hasHistory(b *model.Bucket) bool {
	return slices.ContainsFunc(b.Points, func(p model.Point) bool { return p.Basis != model.Unknown })
}

func gutter(label string, tick bool) draw.Line {
	edge := "│"
	if tick {
		edge = "┤"
	}
	return draw.Text(draw.Muted, label).AlignRight(chartGutter-1).Add(draw.Faint, edge)
}

// backdrop is what an empty cell of a plot shows.
func (c chart) backdrop(x int) (rune, draw.Ink) {
	switch s := c.samples[x]; {
	case x == c.divider:
		return '┊', draw.Faint
	case s.gap && s.basis == model.Unknown:
		return '░', draw.Faint
	}
	return ' ', draw.Faint
}

// tokens draws the level as a line, dotted where it is projected, over its band.
func (c chart) tokens(height int) []draw.Line {
	a, capacity := draw.Area{Width: c.scale.slots, Height: height}, c.limit.Capacity
	fine := c.sample(timeScale{c.scale.end, c.scale.span, 2 * a.Width})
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

func (c chart) tokensLabel(y, height int) draw.Line {
	switch y {
	case 0:
		return gutter(number(c.limit.Capacity), true)
	case height / 2:
		return gutter("tokens", false)
	case height - 1:
		return gutter("0", true)
	}
	return gutter("", false)
}

// chartPeak is the demand that a chart's scale must hold. A projected storm of retries runs off the top,
// or it would flatten what was seen.
func chartPeak(samples []sample, refill float64) float64 {
	const mostOverSeen = 3
	seen := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.basis == model.Projected })
	if peak := peakDemand(seen); peak > refill {
		return min(peakDemand(samples), mostOverSeen*peak)
	}
	return peakDemand(samples)
}

// calls draws each cell's busiest second as a bar, against a dashed line at the refill.
func (c chart) calls(height int) []draw.Line {
	refill := c.limit.Refill
	// The refill stays out of the top row, whose label is the scale's.
	top := max(1, c.peak, chartPeak(c.samples, refill), math.Ceil(refill*float64(height)/float64(max(height-1, 1))))
	refillRow := draw.Clamp(height-int(math.Ceil(refill*float64(height)/top)), 0, height-1)
	labels := make([]string, height)
	labels[height/2] = c.unit
	labels[0] = number(top) + "/s"
	if refill > 0 {
		labels[refillRow] = number(refill) + "/s"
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
			if drawn && s.lost > 0 && floor+1 <= (s.demand-s.lost)/top*float64(height) {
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

// axis marks throttled and missing seconds, and gives times on a row of their own if there is one.
func (c chart) axis(twoRows bool) []draw.Line {
	marks := make([]rune, len(c.samples))
	inks := make([]draw.Ink, len(marks))
	for x, s := range c.samples {
		switch {
		case s.throttled:
			marks[x], inks[x] = '×', draw.Bad|draw.Bold
		case s.expected:
			marks[x], inks[x] = '▲', draw.Projected
		case s.gap:
			marks[x], inks[x] = '?', draw.Muted
		default:
			marks[x], inks[x] = '─', draw.Faint
		}
	}
	corner := draw.Blank(chartGutter-1).Add(draw.Faint, "└")
	if !twoRows {
		c.writeTimes(marks, inks, "─?")
		return []draw.Line{draw.Concat(corner, draw.Cells(len(marks), func(x int) (rune, draw.Ink) { return marks[x], inks[x] }))}
	}
	times, timeInks := slices.Repeat([]rune{' '}, len(marks)), make([]draw.Ink, len(marks))
	c.writeTimes(times, timeInks, " ")
	return []draw.Line{
		draw.Concat(corner, draw.Cells(len(marks), func(x int) (rune, draw.Ink) { return marks[x], inks[x] })),
		draw.Concat(draw.Blank(chartGutter), draw.Cells(len(times), func(x int) (rune, draw.Ink) { return times[x], timeInks[x] })),
	}
}

// writeTimes centres labels on their moments, wherever the row holds only fillers.
func (c chart) writeTimes(row []rune, inks []draw.Ink, fillers string) {
	write := func(row []rune, inks []draw.Ink, i draw.Ink, ticks ...tick) (written int) {
		for _, t := range ticks {
			from := min(c.scale.slot(t.at.Unix())-len(t.label)/2, len(row)-len(t.label))
			margin := row[draw.Clamp(from-1, 0, len(row)):draw.Clamp(from+len(t.label)+1, 0, len(row))]
			if from < 0 || slices.ContainsFunc(margin, func(r rune) bool { return !strings.ContainsRune(fillers, r) }) {
				continue
			}
			for x, r := range t.label {
				row[from+x], inks[from+x] = r, i
			}
			written++
		}
		return written
	}
	if !c.cursor.at.IsZero() {
		write(row, inks, draw.Bold, c.cursor)
	}
	// One label gives no scale, so where marks leave room for fewer than two, finer steps are tried.
	const cellsPerLabel, finerSteps = 14, 2
	roomy, _ := slices.BinarySearch(tickSteps[:len(tickSteps)-1], c.span*cellsPerLabel/time.Duration(len(row)))
	var best []tick
	for i, most := roomy, 0; i >= max(0, roomy-finerSteps) && most < 2; i-- {
		ticks := c.ticks(model.Span{From: c.end.Add(-c.span), To: c.end}, tickSteps[i])
		if fit := write(slices.Clone(row), slices.Clone(inks), draw.Muted, ticks...); fit > most {
			best, most = ticks, fit
		}
	}
	write(row, inks, draw.Muted, best...)
}
