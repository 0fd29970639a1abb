package model

import (
	"maps"
	"math"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/fit"
	"github.com/headroom/headroom/model/internal/forecast"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/wording"
	"github.com/headroom/headroom/quotas"
)

// gauge is what is known of one bucket over the window. Its methods read it and change nothing.
type gauge struct {
	frame  *frame
	series *store.Series
	member int
	bucket quotas.Bucket
	limit  quotas.Limit // less what EKS pods take

	minutes       []level.Summary
	sum           level.Totals
	past          past
	earlier       []level.Incident // from before the calls that are held, oldest first
	agreement     fit.Result
	calls, totals coverage.Coverage
	usage         *store.Usage
	counted       coverage.Reconciled
	filtered      bool // the saved data holds only errors, and so does not show its calls

	undelivered bool // a feed of calls works, but is further behind than the window is long

	unclear        map[int64]int // RunTask calls, by minute, whose records do not show what they launched
	seesLaunches   bool
	awaitsLaunches bool
}

// madeBucket is a Bucket, with the findings behind its sentences.
type madeBucket struct {
	Bucket
	note             wording.Note
	expected, misfit wording.Finding // may be nil
	partly           wording.Finding // may be nil too
	series           *store.Series
	member           int
	fromTotals       bool // minute totals fill part of its demand
	past             past
	calls            coverage.Coverage
	asOf             int64
	incidents        []madeIncident
	seen, counted    int // calls shown by the feeds and counted by CloudWatch, over minutes that both cover
}

// seesCalls reports whether any of the window is shown call by call.
func (g *gauge) seesCalls() bool {
	return g.sum.Demand > 0 || g.proved().Covered.Overlaps(g.frame.window) || g.proved().Fresh
}

// count returns the bucket with its counts and rates.
func (g *gauge) count() madeBucket {
	sum := g.sum
	b := Bucket{Bucket: g.bucket, Demand: sum.Demand, Inferred: sum.Inferred, SomeClients: g.calls.SomeClients}
	if g.seesCalls() {
		b.DemandBasis = Observed
		b.Modelled, b.Peak = Figure{float64(sum.Modelled), Observed}, Figure{float64(sum.Peak), Observed}
		b.Lowest = Figure{g.limit.Capacity, Observed}
		if sum.Demand > 0 {
			b.Lowest.Value = math.Round(sum.Lowest*100) / 100
		}
		if sum.Demand == 0 || sum.NoOutcome < sum.Demand {
			b.Observed = Figure{float64(sum.Observed), Observed}
		}
	}
	if sum.Observed > 0 {
		b.LastThrottle = moment(sum.Span.To - 1)
	}
	if filled := sumValues(g.counted.Filled); filled > 0 || (!g.seesCalls() && g.totals.Watermark > 0 && !b.ID.Fargate()) {
		b.Demand, b.DemandBasis = b.Demand+filled, Estimated
		if sum.Demand == 0 {
			b.Modelled, b.Peak, b.Lowest, b.Observed = Figure{}, Figure{}, Figure{}, Figure{}
		}
	}
	b.TotalDemand, b.TotalObserved = g.past.totals.Demand, g.past.totals.Observed
	if g.member == 0 {
		b.TotalObserved -= g.series.UnlistedThrottles
	}
	b.Gaps = spansOf(g.proved().Unseen(g.frame.judged))
	b.Mean, b.Trend = g.rates(b.DemandBasis)
	b.Busiest, b.BusiestAt = g.busiestMinute()
	return madeBucket{
		Bucket: b, series: g.series, member: g.member, fromTotals: b.DemandBasis == Estimated,
		past: g.past, calls: g.calls, asOf: g.asOf(), seen: g.counted.Seen, counted: g.counted.Counted,
	}
}

// untest takes back a finding that rests on the demand alone, where that is in doubt.
func (b *madeBucket) untest() {
	if b.Fit == LimitLooksHigher || (b.Fit == Agrees && b.Observed.Value == 0) {
		b.Fit, b.Fitted, b.FitNote, b.misfit = Untested, quotas.Limit{}, "", nil
	}
}

// knownUntil is the end of the part of the window whose demand is known.
func (g *gauge) knownUntil(demand Basis) int64 {
	until := g.calls.Watermark
	if demand == Estimated {
		until = max(until, g.totals.Watermark)
	}
	return min(g.frame.window.To, max(until, g.frame.window.From))
}

// tokensByMinute returns the best count of each minute's demand.
func (g *gauge) tokensByMinute() map[int64]int {
	tokens := make(map[int64]int, len(g.minutes))
	maps.Copy(tokens, g.counted.Filled)
	for _, m := range g.minutes {
		tokens[int64(m.Minute)] += int(m.Demand)
	}
	return tokens
}

// busiestMinute returns the demand and the start of the first minute with most. It is unknown if there was none.
func (g *gauge) busiestMinute() (tokens Figure, start time.Time) {
	var busiest int64
	note := func(minute int64, count int, basis Basis) {
		if n := float64(count); n > tokens.Value || n == tokens.Value && n > 0 && minute < busiest {
			tokens, busiest, start = Figure{n, basis}, minute, moment(minute*60)
		}
	}
	for _, m := range g.minutes {
		note(int64(m.Minute), int(m.Demand), Observed)
	}
	for minute := range g.counted.Filled {
		note(minute, g.counted.Tokens[minute], Estimated)
	}
	return tokens, start
}

// The trend and the spare capacity look back recentMinutes, and a trend needs trendMinutes of them.
const recentMinutes, trendMinutes = 10, 3

// rates returns the mean and the trend of the seconds that were read, or counted by totals.
func (g *gauge) rates(basis Basis) (mean, trend Figure) {
	known := span.New(max(g.frame.window.From, g.frame.held.From), g.knownUntil(basis))
	if basis == Unknown || known.Empty() {
		return mean, trend
	}
	tokens, read := g.tokensByMinute(), g.uncounted().Missing(known)
	if len(read) == 0 {
		return mean, trend
	}
	// What a gap does show is only a part of its calls.
	for _, gap := range read.Missing(known) {
		for sec := range g.series.AskedOf(g.member, gap) {
			tokens[span.MinuteOf(sec.At)] -= sec.Demand
		}
	}
	demand := 0
	for minute, n := range tokens {
		if read.Overlaps(span.Minute(minute)) {
			demand += n
		}
	}
	var recent stats.Line
	last := span.MinuteOf(known.To) - 1
	for minute := last; minute*60 >= known.From && last-minute < recentMinutes; minute-- {
		if seconds := read.Clip(span.Minute(minute)).Seconds(); seconds > 0 {
			recent = recent.With(float64(minute-last), float64(tokens[minute])/float64(seconds))
		}
	}
	if recent.N >= trendMinutes {
		trend = Figure{math.Round(recent.Slope()*1000) / 1000, basis}
	}
	return Figure{float64(demand) / float64(read.Seconds()), basis}, trend
}

// spare returns what the last minutes' traffic leaves for a job that may start at any moment.
func (g *gauge) spare(b *Bucket) quotas.Limit {
	spare, until := g.limit, g.knownUntil(b.DemandBasis)
	recent := span.New(span.MinuteOf(until-60*recentMinutes)*60, until).Clip(g.frame.window).Clip(g.frame.held)
	if b.Demand == 0 || recent.Empty() {
		return spare
	}
	demand := 0
	for minute, tokens := range g.tokensByMinute() {
		if !span.Minute(minute).Clip(recent).Empty() {
			demand += tokens
		}
	}
	for _, m := range g.minutes {
		if int64(m.Minute)*60+60 > recent.From {
			spare.Capacity = min(spare.Capacity, math.Floor(float64(m.Lowest)))
		}
	}
	if b.Ongoing {
		return quotas.Limit{}
	}
	spare.Refill = max(0, spare.Refill-float64(demand)/float64(recent.Seconds()))
	return spare
}

// levelNow finds the tokens at the window's end. Past the watermark it takes the lower of the
// forecast and of what the calls seen so far leave.
func (g *gauge) levelNow(b *Bucket, o *forecast.Outlook) Level {
	end := g.frame.window.To
	switch {
	case !g.calls.Fresh || g.calls.Gaps.Holds(end-1) || !b.Lowest.Known():
		return Level{}
	case end <= g.frame.secondsFrom && b.Demand > 0:
		return Level{} // only minute totals are left
	case b.ID.Fargate() && !g.seesLaunches && g.unclear[span.MinuteOf(end-1)] > 0:
		return Level{}
	}
	seen := level.FullTrack(g.limit)
	if g.series.HasSeconds(span.Forever) {
		seen = g.series.TracksAt(end)[g.member]
	}
	now := seen.Band()
	if g.calls.Watermark >= end {
		return levelOf(now, Observed)
	}
	if o != nil {
		p := o.Members[g.member].Now
		now = level.Band{Tokens: min(now.Tokens, p.Tokens), Min: min(now.Min, p.Min), Max: min(now.Max, p.Max)}
	}
	return levelOf(now, Projected)
}
