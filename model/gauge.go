package model

import (
	"fmt"
	"maps"
	"math"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

// atRiskShare is the share of its capacity under which a bucket is at risk.
const atRiskShare = 0.1

// gauge fills in one bucket of a board.
type gauge struct {
	*boardMaker
	series  *series
	lane    int
	minutes []summary
	sums    [maxLanes]totals // of the whole series
	calls   sight
	bucket  Bucket
	usage   reconciled
}

func (g *gauge) fill(o *outlook, c *census) Bucket {
	b := &g.bucket
	g.usage = reconcile(g.boardMaker.usage.perMinute(b.Actions, g.window), g.minutes, g.calls, g.window)
	g.seen += g.usage.seen
	g.counted += g.usage.counted
	g.count()
	g.rates()
	if g.outrun() {
		o = nil
	} else {
		g.level(o)
		g.forecast(o)
	}

	b.Fit = fitOf(g.sums[:], g.lane)
	if g.detail && (b.Fit == LimitLooksHigher || b.Fit == LimitLooksLower) {
		if held := around(g.minutes, g.window.clip(interval{g.secondsFrom, forever.to})); !held.empty() {
			b.Fitted = g.series.fittedLimit(g.lane, held)
		}
	}
	b.FitNote = fitNote(b)
	if c != nil && len(c.pulses) > 0 {
		b.Headroom = Figure{headroom(g.series.limits[g.lane], c.pulses), Observed}
		b.Callers = g.callers(c, o)
	}
	g.recur()
	b.State, b.Note = g.state()
	b.Spare = g.spare()
	if g.charted() && (b.Demand > 0 || b.State != StateIdle) {
		g.chart(o)
	}
	return *b
}

// outrun reports whether minute totals show an overload that the calls, and so the forecast, have yet to.
func (g *gauge) outrun() bool {
	return len(g.usage.ahead) > 0 && riskOf(g.series.limits[g.lane], g.usage.ahead, g.usage.tokens) == overLimit
}

// seesCalls reports whether any of the window is shown call by call.
func (g *gauge) seesCalls() bool {
	return g.sums[g.lane].demand > 0 || g.calls.covered.overlaps(g.window) || g.calls.fresh
}

func (g *gauge) count() {
	b, sum := &g.bucket, g.sums[g.lane]
	b.Demand, b.Inferred = sum.demand, sum.inferred
	if g.seesCalls() {
		b.DemandBasis = Observed
		b.Modelled, b.Peak = Figure{float64(sum.modelled), Observed}, Figure{float64(sum.peak), Observed}
		b.Lowest = Figure{g.series.limits[g.lane].Capacity, Observed}
		if sum.demand > 0 {
			b.Lowest.Value = math.Round(sum.lowest*100) / 100
		}
		if sum.demand == 0 || sum.blind < sum.demand {
			b.Observed = Figure{float64(sum.observed), Observed}
		}
	}
	if sum.observed > 0 {
		b.LastThrottle = moment(sum.span.to - 1)
	}
	if filled := sumValues(g.usage.filled); filled > 0 || (!g.seesCalls() && g.totals.watermark > 0 && !b.ID.Fargate()) {
		b.Demand, b.DemandBasis = b.Demand+filled, Estimated
		if sum.demand == 0 {
			b.Modelled, b.Peak, b.Lowest, b.Observed = Figure{}, Figure{}, Figure{}, Figure{}
		}
	}
	ever := g.series.rolled[g.lane].expired
	for m := range g.series.everSummaries(g.lane) {
		ever.add(m)
	}
	b.TotalDemand, b.TotalObserved = ever.demand, ever.observed
}

// knownUntil is the end of the part of the window whose demand is known.
func (g *gauge) knownUntil() int64 {
	until := g.calls.watermark
	if g.bucket.DemandBasis == Estimated {
		until = max(until, g.totals.watermark)
	}
	return min(g.window.to, max(until, g.window.from))
}

// tokensByMinute returns the best count of each minute's demand.
func (g *gauge) tokensByMinute() map[int64]int {
	tokens := make(map[int64]int, len(g.minutes))
	maps.Copy(tokens, g.usage.filled)
	for _, m := range g.minutes {
		tokens[int64(m.minute)] += int(m.demand)
	}
	return tokens
}

// recentMinutes is how far back the trend and the spare capacity look.
const recentMinutes = 10

func (g *gauge) rates() {
	b := &g.bucket
	known := interval{max(g.window.from, g.held.from), g.knownUntil()}
	if b.DemandBasis == Unknown || known.empty() {
		return
	}
	tokens, demand := g.tokensByMinute(), 0
	for minute, n := range tokens {
		if minute*60 < known.to {
			demand += n
		}
	}
	b.Mean = Figure{float64(demand) / float64(known.seconds()), b.DemandBasis}
	var fit line
	for minute := minuteOf(known.to) - 1; minute*60 >= known.from && fit.n < recentMinutes; minute-- {
		fit = fit.with(-fit.n, float64(tokens[minute])/60)
	}
	if fit.n >= 3 {
		b.Trend = Figure{math.Round(fit.slope()*1000) / 1000, b.DemandBasis}
	}
}

// spare returns what the last minutes' traffic leaves for a job that may start at any moment.
func (g *gauge) spare() quotas.Limit {
	spare := g.series.limits[g.lane]
	recent := interval{minuteOf(g.knownUntil()-60*recentMinutes) * 60, g.knownUntil()}.clip(g.window).clip(g.held)
	if g.bucket.Demand == 0 || recent.empty() {
		return spare
	}
	demand := 0
	for minute, tokens := range g.tokensByMinute() {
		if !minuteInterval(minute).clip(recent).empty() {
			demand += tokens
		}
	}
	for _, m := range g.minutes {
		if int64(m.minute)*60+60 > recent.from {
			spare.Capacity = min(spare.Capacity, math.Floor(float64(m.lowest)))
		}
	}
	spare.Refill = max(0, spare.Refill-float64(demand)/float64(recent.seconds()))
	return spare
}

// level finds the tokens at the window's end. Past the watermark it takes the lower of the
// forecast and of what the calls seen so far leave.
func (g *gauge) level(o *outlook) {
	if !g.calls.fresh || g.calls.gaps.holds(g.window.to-1) || !g.bucket.Lowest.Known() {
		return
	}
	if g.window.to <= g.secondsFrom && g.bucket.Demand > 0 {
		return // only minute totals are left
	}
	if g.bucket.ID.Fargate() && !g.SeesLaunches && g.unclear[minuteOf(g.window.to-1)] > 0 {
		return
	}
	seen := fullTrack(g.series.limits[g.lane])
	if len(g.series.blocks) > 0 {
		seen = g.series.tracksAt(g.window.to)[g.lane]
	}
	now := seen.level()
	if g.calls.watermark < g.window.to {
		now.Basis = Projected
		if o != nil {
			p := o.lanes[g.lane].now
			now = Level{min(now.Tokens, p.Tokens), min(now.Min, p.Min), min(now.Max, p.Max), Projected}
		}
	}
	g.bucket.Now = now
}

func (g *gauge) forecast(o *outlook) {
	f := &g.bucket.Forecast
	// With no calls to learn from, none are expected.
	f.Known = g.calls.fresh && g.bucket.Lowest.Known() && (o != nil || g.bucket.Demand == 0 || g.window.seconds() >= leastHistory)
	if o == nil || !f.Known {
		return
	}
	l := &o.lanes[g.lane]
	f.Chance = l.chance
	if l.expected {
		end := g.window.to
		f.At, f.Earliest, f.Latest = moment(max(end, l.likeliest)), moment(max(end, l.earliest)), moment(max(end, l.latest))
		f.Reason = fmt.Sprintf("%s; expect throttling %s.",
			l.cause.sentence(g.Privacy, words.Unit(g.bucket.ID)), within(l.earliest-end, l.latest-end))
	}
}

func (g *gauge) state() (State, string) {
	b, limit := &g.bucket, g.series.limits[g.lane]
	doubt := riskOf(limit, g.usage.doubted, g.usage.tokens)
	switch {
	case b.Observed.Value > 0 && b.Inferred > 0:
		return StateThrottled, "bucket inferred: a throttled RunTask names none"
	case b.Observed.Value > 0:
		return StateThrottled, ""
	case limit.Capacity == 0:
		return StateAtRisk, "EKS pods take all the refill"
	case !b.Forecast.At.IsZero():
		return StateAtRisk, "throttling is forecast"
	case b.Lowest.Known() && b.Lowest.Value < atRiskShare*b.Limit.Capacity:
		return StateAtRisk, "fell under 10% of capacity"
	case doubt == overLimit:
		return StateAtRisk, "a minute's total is over the assumed limit"
	case g.outrun():
		return StateAtRisk, "CloudWatch, which is ahead of the calls, shows a minute over the assumed limit"
	}
	if note := g.blindness(); note != "" {
		return StateUnknown, note
	}
	if doubt == burstNotRuledOut {
		return StateUnknown, "burst not ruled out"
	}
	if b.ID.Fargate() {
		return g.launchState()
	}
	switch {
	case b.Demand == 0:
		return StateIdle, ""
	case b.DemandBasis == Estimated:
		return StateOK, "too few calls to empty it"
	}
	return StateOK, ""
}

// blindness says why part of the window is shown neither by calls nor by minute totals, if it is.
func (g *gauge) blindness() string {
	unseen := g.calls.unseen(g.window).minus(g.totals.covered...)
	if g.totals.fresh {
		unseen = unseen.minus(interval{g.totals.watermark, g.window.to})
	}
	switch {
	case len(unseen) == 0 && (g.calls.fresh || g.totals.fresh):
		return ""
	case !g.calls.fresh && !g.totals.fresh && max(g.calls.watermark, g.totals.watermark) > 0:
		return "data is stale"
	case g.calls.watermark == 0 && g.totals.watermark == 0:
		return "no data"
	}
	return "data has gaps"
}

// launchState allows for RunTask calls of which only the number is known: each may have launched ten tasks.
func (g *gauge) launchState() (State, string) {
	b := &g.bucket
	runs := maps.Clone(g.unclear)
	if b.ID.CountsTasks() && g.SeesLaunches {
		clear(runs) // their tasks have events of their own
	}
	for minute, calls := range g.boardMaker.usage.perMinute([]string{"RunTask"}, g.window) {
		if g.calls.unseen(g.window).overlaps(minuteInterval(minute)) {
			runs[minute] = max(runs[minute], calls)
		}
	}
	if len(runs) == 0 {
		if b.Demand == 0 {
			return StateIdle, ""
		}
		return StateOK, ""
	}
	most := g.tokensByMinute()
	for minute, calls := range runs {
		if b.ID.CountsTasks() {
			calls *= maxTasksPerCall
		}
		most[minute] += calls
	}
	if riskOf(g.series.limits[g.lane], runs, most) != safe {
		return StateUnknown, "the data does not show what RunTask launched"
	}
	return StateOK, "too few RunTask calls to empty it"
}
