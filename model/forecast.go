package model

import (
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/forecast"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/streams"
	"github.com/headroom/headroom/model/internal/wording"
)

// forecastTurn is how many seconds a board out of focus keeps its forecast.
const forecastTurn = 15

// outlook returns a series' forecast, or nil if it needs none or has no calls to learn from.
func (in *boardInput) outlook(s *store.Series, gauges []gauge) *forecast.Outlook {
	// A feed may show launches and no calls, so the bucket that sees most sets the time to learn from.
	calls, near := gauges[0].calls, false
	for i := range gauges {
		if gauges[i].calls.Watermark > calls.Watermark {
			calls = gauges[i].calls
		}
		near = near || forecast.NearLimit(gauges[i].minutes, gauges[i].calls.Gaps, gauges[i].limit)
	}
	if !near && !in.detail || !calls.Fresh {
		return nil
	}
	held := span.New(in.frame.detailed().From, calls.Watermark)
	began := calls.Covered.Plus(calls.Gaps...).Extent().From
	past := span.New(max(held.From, began, held.To-streams.LongestPast), held.To)
	if past.To-s.Restarted >= streams.LeastPast {
		past.From = max(past.From, s.Restarted)
	}
	read := calls.Covered.Clip(past)
	if read.Seconds() < streams.LeastPast || !s.HasSeconds(past) {
		return nil
	}
	request := forecast.Request{
		Past: past, Gaps: read.Missing(past), InPart: calls.InPart,
		Now: in.frame.window.To, Horizon: in.frame.horizonSeconds(), Near: near, Paths: in.charted(),
	}
	for i := 0; i < len(gauges) && len(request.Gaps) > 0; i++ {
		request.Totals = append(request.Totals, gauges[i].latestTotals(past))
	}
	if in.detail {
		unbroken := calls.Covered.Clip(held)
		request.Window, request.Read = in.frame.window, unbroken[len(unbroken)-1]
	} else { // each takes its own turn, so that they are not all forecast at once
		turn := int64(crc32.ChecksumIEEE([]byte(in.ledger.Target.Account + in.ledger.Target.Region)))
		request.Since = request.Now - (request.Now+turn)%forecastTurn
	}
	return in.analyses.of(s).outlook.Of(s, request)
}

// latestTotals returns the last unbroken run of minutes in iv that CloudWatch has counted. It counts no launches.
func (g *gauge) latestTotals(iv span.Interval) (t forecast.Totals) {
	counted := g.totals.Covered.Clip(iv)
	if len(counted) == 0 || g.bucket.ID.Fargate() {
		return t
	}
	last := counted[len(counted)-1]
	calls := g.usage.PerMinute(g.bucket.Actions, last)
	first := span.MinuteOf(last.From)
	t.From = first*60 - iv.From
	for minute := first; minute < span.MinuteOf(last.To); minute++ {
		t.Calls = append(t.Calls, float64(calls[minute]))
	}
	return t
}

func (in *boardInput) callerNames(g *gauge, o *forecast.Outlook) callerNames {
	names := callerNames{bucket: g.bucket.ID, member: g.member, style: in.frame.style, sessions: in.sessions}
	earlier := in.frame.window.Clip(in.frame.detailed())
	if o != nil {
		names.learned, earlier.To = slices.Clip(o.Callers), o.Past.From
	}
	names.learned = append(names.learned, in.analyses.of(g.series).outlook.Archive.Throttled(g.series, earlier, g.notWhole(), g.calls.InPart)...)
	return names
}

// forecast returns a bucket's first expected throttle, and the reason if there is one.
func (g *gauge) forecast(b *Bucket, o *forecast.Outlook) (f Forecast, reason wording.Finding) {
	expected := o != nil && o.Members[g.member].Expected()
	f.Known = g.seesPresent(b) && (expected || g.readEnoughForCalm() || g.refusingAtWatermark())
	if o == nil || !f.Known {
		return f, nil
	}
	l := &o.Members[g.member]
	f.Chance, f.Record = math.Round(100*l.Chance)/100, ForecastRecord(o.Records[g.member])
	if !expected {
		f.Chance = min(f.Chance, 0.49) // rounding must not make it an even chance
	} else {
		end := g.frame.window.To
		after := func(second int) int64 { return max(0, o.Past.To+int64(second)-end) }
		f.At, f.Earliest, f.Latest = moment(end+after(l.Likeliest)), moment(end+after(l.Earliest)), moment(end+after(l.Latest))
		reason = wording.Expected{Bucket: b.ID, Cause: l.Cause, Earliest: after(l.Earliest), Latest: after(l.Latest)}
		f.Reason = g.frame.say(reason)
		if who := l.Cause.First; !who.Pooled && l.Cause.Kind != forecast.Recurring { // that names who is throttled
			f.Culprit = g.frame.style.Privacy.Caller(who.Caller).Name()
		}
	}
	return f, reason
}

// seesPresent reports whether there are fresh calls to forecast from.
func (g *gauge) seesPresent(b *Bucket) bool { return g.calls.Fresh && b.Lowest.Known() }

// To expect a calm takes the reading of a fifth of the horizon, within these bounds in seconds.
const horizonsPerReading, leastReading, mostReading = 5, 60, 600

// readEnoughForCalm reports whether enough of the last hour was read for its want of trouble to mean something.
// Totals speak for the gaps between what was read.
func (g *gauge) readEnoughForCalm() bool {
	read := g.calls.Covered.Clip(span.New(max(g.frame.held.From, g.calls.Watermark-streams.LongestPast), g.calls.Watermark))
	if read.Seconds() >= streams.LeastPast && !g.bucket.ID.Fargate() {
		read = read.Plus(g.totals.Covered.Clip(read.Extent())...)
	}
	return read.Seconds() >= max(leastReading, min(mostReading, g.frame.horizonSeconds()/horizonsPerReading))
}

// refusingAtWatermark reports whether a feed that lags ends in throttles, which withPresent expects to go on.
func (g *gauge) refusingAtWatermark() bool {
	refused, known := g.sum.Span, g.calls.Watermark
	return !refused.Empty() && known < g.frame.window.To && refused.From < known && known-refused.To < lastMoment
}

// withRecurrence forecasts the bucket's next incident if they keep a beat, and gives their culprit that period.
func (g *gauge) withRecurrence(b madeBucket) madeBucket {
	if !g.seesPresent(&b.Bucket) || g.overloadUnread() || len(g.earlier)+len(g.past.incidents) == 0 {
		return b
	}
	r, ok := forecast.RecurrenceOf(g.incidentStarts(), g.readTime())
	if !ok {
		return b
	}
	due, slack := r.Due, r.Slack
	for _, in := range b.incidents {
		i := slices.IndexFunc(b.Callers, func(c CallerStats) bool { return c.Name == in.Culprit && c.Period == 0 })
		if i >= 0 && in.Span.From.Unix() == r.Last {
			b.Callers[i].Period, b.Callers[i].Pattern = time.Duration(math.Round(r.Period))*time.Second, g.frame.say(wording.Drains{Beat: r})
		}
	}
	end := g.frame.window.To
	if f := &b.Forecast; f.At.IsZero() && due < end+g.frame.horizonSeconds() && due+slack >= end {
		f.At, f.Earliest, f.Latest = moment(max(end, due)), moment(max(end, due-slack)), moment(due+slack)
		f.Known, f.Chance = true, math.Round(100*r.Chance())/100
		b.expected = wording.Recurring{Beat: r, Earliest: max(0, due-slack-end), Latest: due + slack - end}
		f.Reason = g.frame.say(b.expected)
	}
	return b
}

// incidentStarts returns when each of the bucket's incidents before the watermark began, in order.
func (g *gauge) incidentStarts() (starts []int64) {
	for _, in := range level.Merged(g.earlier, g.past.incidents) {
		if in.Span.From < g.calls.Watermark {
			starts = append(starts, in.Span.From)
		}
	}
	return starts
}

// readTime returns the stretches before the watermark in which an incident would have been seen.
func (g *gauge) readTime() (read []span.Interval) {
	for _, iv := range g.calls.Covered {
		if iv = iv.Clip(span.New(g.frame.held.From, g.calls.Watermark)); !iv.Empty() {
			read = append(read, iv)
		}
	}
	return read
}
