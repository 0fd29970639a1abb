package model

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/words"
)

// recurrence is incidents that keep a beat. It finds the jobs that run too seldom, such as hourly
// or nightly, for three of their bursts to lie in the history that a forecast learns from.
type recurrence struct {
	last           int64 // the start of the latest
	period, jitter float64
	times          int
}

// recurrenceOf looks for a beat in the latest incidents, which come oldest first.
func recurrenceOf(incidents []incidentKey) (r recurrence, ok bool) {
	const shortest, fewestGaps = 900, 2
	var gaps []float64
	for i := len(incidents) - 1; i > 0; i-- {
		gap := float64(incidents[i].span.from - incidents[i-1].span.from)
		if gap < shortest || (len(gaps) > 0 && math.Abs(gap-gaps[0]) > min(0.1*gaps[0], 600)) {
			break
		}
		gaps = append(gaps, gap)
	}
	if len(gaps) < fewestGaps {
		return r, false
	}
	return recurrence{incidents[len(incidents)-1].span.from, mean(gaps), (slices.Max(gaps) - slices.Min(gaps)) / 2, len(gaps) + 1}, true
}

// recur forecasts the bucket's next incident if they keep a beat, and gives their culprit that period.
func (g *gauge) recur() {
	b, known := &g.bucket, g.calls.watermark
	if b.TotalObserved == 0 || !b.Forecast.Known {
		return
	}
	past := slices.DeleteFunc(incidentsIn(g.series.everSummaries(g.lane), g.lane), func(k incidentKey) bool { return k.span.from >= known })
	r, ok := recurrenceOf(past)
	due, slack := r.last+int64(math.Round(r.period)), int64(2+2*r.jitter)
	if !ok || due+slack < known { // a run that passed without a throttle ends the beat
		return
	}
	every := duration(time.Duration(math.Round(r.period/60)) * time.Minute)
	for _, in := range g.Incidents {
		i := slices.IndexFunc(b.Callers, func(c CallerStats) bool { return c.Name == in.Culprit && c.Period == 0 })
		if i >= 0 && in.Bucket == b.ID && in.Span.From.Unix() == r.last {
			b.Callers[i].Period, b.Callers[i].Pattern = time.Duration(math.Round(r.period))*time.Second, "drains it every "+every
		}
	}
	end := g.window.to
	if f := &b.Forecast; f.At.IsZero() && due < end+g.horizon && due+slack >= end {
		f.At, f.Earliest, f.Latest = moment(max(end, due)), moment(max(end, due-slack)), moment(due+slack)
		f.Chance = float64(r.times) / float64(r.times+1)
		f.Reason = fmt.Sprintf("Throttling has come every %s, %s in a row; expect it again %s.",
			every, words.Count(r.times, "time"), within(max(0, due-slack-end), due+slack-end))
	}
}
