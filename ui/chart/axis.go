package chart

import (
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// tickSteps are the round intervals at which an axis may be labelled. Each divides a day.
var tickSteps = []time.Duration{
	5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute,
	10 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
}

// ticks returns the moments of a span at which the zone's clocks show a multiple of step.
func ticks(c words.Calendar, s model.Span, step time.Duration) (ticks []Tick) {
	const offsetUnit = 15 * time.Minute // every zone in use is a multiple of it from UTC
	stride := min(step, offsetUnit)
	for t := s.From.Truncate(stride); t.Before(s.To); t = t.Add(stride) {
		local := c.In(t)
		_, offset := local.Zone()
		if t.Before(s.From) || (t.Unix()+int64(offset))%int64(step/time.Second) != 0 {
			continue
		}
		layout := "15:04"
		if step < time.Minute {
			layout = time.TimeOnly
		}
		if !c.IsToday(t) {
			layout = "Jan 2 " + layout
		}
		if !c.Today.IsZero() && c.ZoneAt(t) != c.ZoneAt(c.Today) {
			layout += " MST"
		}
		ticks = append(ticks, Tick{t, local.Format(layout)})
	}
	return ticks
}

// axis marks throttled and missing seconds, and gives times on a row of their own if there is one.
func (c plot) axis(twoRows bool) []draw.Line {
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
	corner := draw.Blank(gutterWidth-1).Add(draw.Faint, "└")
	if !twoRows {
		c.writeTimes(marks, inks, "─?")
		return []draw.Line{draw.Concat(corner, draw.Cells(len(marks), func(x int) (rune, draw.Ink) { return marks[x], inks[x] }))}
	}
	times, timeInks := slices.Repeat([]rune{' '}, len(marks)), make([]draw.Ink, len(marks))
	c.writeTimes(times, timeInks, " ")
	return []draw.Line{
		draw.Concat(corner, draw.Cells(len(marks), func(x int) (rune, draw.Ink) { return marks[x], inks[x] })),
		draw.Concat(draw.Blank(gutterWidth), draw.Cells(len(times), func(x int) (rune, draw.Ink) { return times[x], timeInks[x] })),
	}
}

// writeTimes centres labels on their moments, wherever the row holds only fillers.
func (c plot) writeTimes(row []rune, inks []draw.Ink, fillers string) {
	write := func(row []rune, inks []draw.Ink, i draw.Ink, ticks ...Tick) (written int) {
		for _, t := range ticks {
			from := min(c.scale.slot(t.At.Unix())-len(t.Label)/2, len(row)-len(t.Label))
			margin := row[draw.Clamp(from-1, 0, len(row)):draw.Clamp(from+len(t.Label)+1, 0, len(row))]
			if from < 0 || slices.ContainsFunc(margin, func(r rune) bool { return !strings.ContainsRune(fillers, r) }) {
				continue
			}
			for x, r := range t.Label {
				row[from+x], inks[from+x] = r, i
			}
			written++
		}
		return written
	}
	if !c.cursor.At.IsZero() {
		write(row, inks, draw.Bold, c.cursor)
	}
	// One label gives no scale, so where marks leave room for fewer than two, finer steps are tried.
	const cellsPerLabel, finerSteps = 14, 2
	roomy, _ := slices.BinarySearch(tickSteps[:len(tickSteps)-1], c.scale.span*cellsPerLabel/time.Duration(len(row)))
	var best []Tick
	for i, most := roomy, 0; i >= max(0, roomy-finerSteps) && most < 2; i-- {
		round := ticks(c.calendar, model.Span{From: c.scale.end.Add(-c.scale.span), To: c.scale.end}, tickSteps[i])
		if fit := write(slices.Clone(row), slices.Clone(inks), draw.Muted, round...); fit > most {
			best, most = round, fit
		}
	}
	write(row, inks, draw.Muted, best...)
}
