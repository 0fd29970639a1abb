package model

import (
	"maps"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/wording"
	"github.com/headroom/headroom/quotas"
)

// atRiskShare is the share of its capacity under which a bucket is at risk.
const atRiskShare = 0.1

func fellLow(b *Bucket) bool {
	return b.Lowest.Known() && b.Lowest.Value < atRiskShare*b.Limit.Capacity
}

// overloadUnread reports whether minute totals show an overload that the calls, and so the forecast, have yet to.
func (g *gauge) overloadUnread() bool {
	return len(g.counted.Ahead) > 0 && coverage.RiskOf(g.limit, g.counted.Ahead, g.counted.Tokens) == coverage.OverLimit
}

// state judges a bucket by its figures and by how much of it was read.
func (g *gauge) state(b *Bucket) (State, wording.Note) {
	doubt := coverage.RiskOf(g.limit, g.counted.Doubted, g.counted.Tokens)
	switch {
	case b.Observed.Value > 0 && b.Inferred > 0:
		return StateThrottled, wording.BucketInferred
	case b.Observed.Value > 0:
		return StateThrottled, wording.NoNote
	case g.limit.Capacity == 0:
		return StateAtRisk, wording.PodsTakeAll
	case !b.Forecast.At.IsZero():
		return StateAtRisk, wording.ThrottleForecast
	case fellLow(b):
		return StateAtRisk, wording.FellLow
	case doubt == coverage.OverLimit:
		return StateAtRisk, wording.TotalOverLimit
	case g.overloadUnread():
		return StateAtRisk, wording.TotalsAhead
	}
	switch why := g.unread(b.Demand > 0); {
	case why != wording.NoNote:
		return StateUnknown, why
	case g.sum.NoOutcome > 0:
		return StateUnknown, wording.NoErrorCodes
	case doubt == coverage.BurstNotRuledOut:
		return StateUnknown, wording.BurstPossible
	case b.ID == quotas.FargateOnDemand && g.awaitsLaunches && !g.seesLaunches:
		return StateUnknown, wording.LaunchesUnread
	case b.ID.Fargate():
		return g.launchState(b)
	case b.Demand == 0:
		return StateIdle, wording.NoNote
	case b.DemandBasis == Estimated:
		return StateOK, wording.TooFewCalls
	}
	return StateOK, wording.NoNote
}

// unread says why part of the window is shown neither by calls nor by minute totals, if it is.
func (g *gauge) unread(hasCalls bool) wording.Note {
	calls := g.proved()
	unseen := calls.Unseen(g.frame.judged).Minus(g.totals.Covered)
	if g.totals.Fresh {
		unseen = unseen.Minus(span.Of(span.New(g.totals.Watermark, g.frame.window.To)))
	}
	switch whole := len(unseen) == 0 && (calls.Fresh || g.totals.Fresh); {
	case (whole || g.undelivered) && g.asOf() <= g.frame.judged.From && g.asOf() < g.frame.judged.To:
		return wording.NotYetDelivered
	case whole:
		return wording.NoNote
	case g.calls.SomeClients:
		return wording.OnlySomeClients
	case g.filtered:
		return wording.OnlyErrorsSaved
	case !g.calls.Fresh && !g.totals.Fresh && max(g.calls.Watermark, g.totals.Watermark) > 0:
		return wording.StaleData
	case g.calls.Watermark == 0 && g.totals.Watermark == 0 && !hasCalls:
		return wording.NoData
	}
	return wording.DataHasGaps
}

// launchState allows for RunTask calls of which only the number is known: each may have launched ten tasks.
func (g *gauge) launchState(b *Bucket) (State, wording.Note) {
	runs := map[int64]int{}
	if !b.ID.CountsTasks() || !g.seesLaunches { // or else their tasks have events of their own
		maps.Copy(runs, g.unclear)
	}
	unseen := g.proved().Unseen(g.frame.judged)
	for minute, calls := range g.usage.PerMinute([]string{quotas.LaunchAction}, g.frame.window) {
		if unseen.Overlaps(span.Minute(minute)) {
			runs[minute] = max(runs[minute], calls)
		}
	}
	if len(runs) == 0 {
		if b.Demand == 0 {
			return StateIdle, wording.NoNote
		}
		return StateOK, wording.NoNote
	}
	most := g.tokensByMinute()
	for minute, calls := range runs {
		if b.ID.CountsTasks() {
			calls *= quotas.MaxTasksPerCall
		}
		most[minute] += calls
	}
	if coverage.RiskOf(g.limit, runs, most) != coverage.Safe {
		return StateUnknown, wording.LaunchesHidden
	}
	return StateOK, wording.TooFewLaunches
}
