package model

import (
	"sort"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/wording"
)

const (
	// lookBack is how many seconds before a throttle are searched for a warning: the window of a live run.
	lookBack = int64(LiveWindow / time.Second)
	// afterIncident is the seconds after an earlier incident in which a low level is only what that left.
	afterIncident = 60
	warningStep   = 10
)

// WarningStep is the least lead at which a forecast counts as a warning. Nearer than that, the burst itself has begun.
const WarningStep = warningStep * time.Second

// firstWarning finds when the bucket turned at risk before a second, and stayed so. A forecast is dear, so it halves
// the time in question with each.
func (h *bucketHistory) firstWarning(before int64) FirstWarning {
	if h.bucket.IsUnlisted() || len(h.bucket.Guests) > 0 {
		return FirstWarning{Kind: LimitLearnedLate}
	}
	begins := max(h.all.window.From, h.all.held.From, h.all.secondsFrom)
	floor := begins
	for _, in := range h.board.Incidents {
		if in.Bucket == h.bucket.ID && in.Span.From.Unix() < before {
			floor = max(floor, in.Span.To.Unix()+afterIncident)
		}
	}
	if floor > begins && floor >= before-warningStep {
		return FirstWarning{Kind: NotLookedFor}
	}
	from := max(floor, before-lookBack)
	warning := h.firstLow(span.New(from, before-1))
	if !warning.At.IsZero() {
		before = warning.At.Unix()
	}
	times := checkTimes(from, before)
	warned := func(i int) bool {
		w := h.warningAt(span.New(max(floor, times[i]-lookBack), times[i]))
		if !w.At.IsZero() || warning.At.IsZero() {
			warning = w
		}
		return !w.At.IsZero()
	}
	throughout := len(times) == 0 || warned(0) && sort.Search(len(times)-1, func(i int) bool { return !warned(i + 1) }) == len(times)-1
	warning.Already = throughout && from > begins && !warning.At.IsZero()
	return warning
}

// checkTimes returns the times at which to look between two seconds, latest first: each step of the last minute, and then whole minutes.
func checkTimes(from, to int64) (times []int64) {
	for at := to - warningStep; at > from; at-- {
		if lead := to - at; lead <= 60 && lead%warningStep == 0 || lead > 60 && at%60 == 0 {
			times = append(times, at)
		}
	}
	return times
}

// firstLow finds the first second of iv in which the bucket fell low enough to be at risk. That needs no forecast.
func (h *bucketHistory) firstLow(iv span.Interval) FirstWarning {
	low := atRiskShare * h.bucket.Limit.Capacity
	for _, m := range h.series.Minutes(iv)[h.member] {
		if float64(m.Lowest) >= low || iv.Empty() {
			continue
		}
		for sec := range h.series.Seconds(span.Minute(int64(m.Minute)).Clip(iv), iv.To) {
			if l := &sec.Members[h.member]; l.Demand > 0 && l.Lowest < low {
				return FirstWarning{Kind: WarnedByLevel, At: moment(sec.At + 1), Tokens: l.Lowest}
			}
		}
	}
	return FirstWarning{Kind: ReadTooLate}
}

// warningAt judges the bucket as a snapshot of that window would.
func (h *bucketHistory) warningAt(window span.Interval) FirstWarning {
	at, to := *h.all, window.To
	at.window, at.judged, at.chartSpan = window, window, 0
	own := &analysis{past: h.past} // the snapshot's forecast stays cached
	in := h.mirror.inputOf(h.board.ledger, analyses{h.series: own}, &at)
	b := in.read(h.series, in.gauges(h.series))[h.member]
	h.past = own.past
	switch {
	case !b.Forecast.At.IsZero():
		return FirstWarning{Kind: WarnedByForecast, At: moment(to), Forecast: b.Forecast}
	case b.note == wording.FellLow:
		return FirstWarning{Kind: WarnedByLevel, At: moment(to), Tokens: b.Lowest.Value}
	case b.note == wording.TotalOverLimit || b.note == wording.TotalsAhead:
		return FirstWarning{Kind: WarnedByTotals, At: moment(to)}
	case b.Forecast.Known:
		return FirstWarning{Kind: NoWarning}
	}
	return FirstWarning{Kind: ReadTooLate}
}
