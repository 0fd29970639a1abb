package model

import (
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/plan"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/quotas"
)

// A bucket is still throttling until it has refused nothing for lullSeconds, and its incident is over after calmSeconds.
const lullSeconds, calmSeconds = 10, 60

// recentLoad is what a bucket was asked for in its last known minutes, for a plan to run on top of.
// Every bucket of every snapshot has one, so it holds no more than the seconds that had calls.
type recentLoad struct {
	limit  quotas.Limit // less what EKS pods take
	span   span.Interval
	loads  []evenLoad
	unread span.Set // neither read nor counted by totals, from the start of the span
	now    int64    // the window's end, from which the forecast runs
}

// evenLoad is so many tokens in each of some seconds, counted from the start of a recentLoad.
type evenLoad struct {
	from, to int16
	tokens   float32
}

// recentLoad is nil for a bucket with no demand and no throttle ahead.
func (g *gauge) recentLoad(b *Bucket) *recentLoad {
	unread := g.uncounted()
	recent := g.recent(b, unread)
	if (b.Demand == 0 && b.Forecast.At.IsZero()) || recent.Empty() {
		return nil
	}
	r := &recentLoad{limit: g.limit, span: recent, unread: unread.Clip(recent).CountedFrom(recent.From), now: g.frame.window.To}
	add := func(iv span.Interval, tokens float64) {
		if iv = iv.Clip(recent); !iv.Empty() {
			r.loads = append(r.loads, evenLoad{int16(iv.From - recent.From), int16(iv.To - recent.From), float32(tokens)})
		}
	}
	unplaced := g.tokensByMinute()
	if whole := span.New(span.MinuteOf(recent.From)*60, span.Minute(span.MinuteOf(recent.To-1)).To).Clip(g.frame.window); g.series.HasSeconds(whole) {
		for sec := range g.series.AskedOf(g.member, whole) {
			unplaced[span.MinuteOf(sec.At)] -= sec.Demand
			add(span.New(sec.At, sec.At+1), float64(sec.Demand))
		}
	}
	// What only a minute's total shows is spread over its unread seconds, or else over all of them.
	for minute := span.MinuteOf(recent.From); minute*60 < recent.To; minute++ {
		seconds := span.Of(span.Minute(minute))
		if unread := seconds.Minus(g.calls.Covered); len(unread) > 0 {
			seconds = unread
		}
		for _, iv := range seconds {
			if tokens := unplaced[minute]; tokens > 0 {
				add(iv, float64(tokens)/float64(seconds.Seconds()))
			}
		}
	}
	return r
}

// uncounted returns the gaps that no total fills.
func (g *gauge) uncounted() span.Set {
	if g.bucket.ID.Fargate() { // CloudWatch counts no launches
		return g.calls.Gaps
	}
	return g.calls.Gaps.Minus(g.totals.Covered)
}

// recent returns the last minutes of the window, or those before a gap if it hides them all.
func (g *gauge) recent(b *Bucket, unread span.Set) span.Interval {
	known := g.frame.window.Clip(g.frame.held)
	upTo := func(end int64) span.Interval {
		return span.New(span.MinuteOf(end-60*recentMinutes)*60, end).Clip(known)
	}
	last := upTo(g.knownUntil(b.DemandBasis))
	if before := unread.Missing(span.New(known.From, last.To)).Extent(); !before.Empty() && before.To <= last.From {
		return upTo(before.To)
	}
	return last
}

// since returns the tokens asked for in each second from one on. Each gap is made up to the mean of the other seconds.
func (r *recentLoad) since(first int64) []float64 {
	demand := make([]float64, r.span.Seconds())
	for _, load := range r.loads {
		for i := load.from; i < load.to; i++ {
			demand[i] += float64(load.tokens)
		}
	}
	demand, unread := demand[first:], r.unread.Clip(span.New(first, r.span.Seconds())).CountedFrom(first)
	mean := stats.Mean(stats.Read(demand, unread))
	for _, gap := range unread {
		missing := max(0, mean-stats.Mean(demand[gap.From:gap.To]))
		for i := gap.From; i < gap.To; i++ {
			demand[i] += missing
		}
	}
	return demand
}

// traffic returns the bucket as a plan sees it.
func (b Bucket) traffic() plan.BucketUse {
	t := plan.BucketUse{
		Bucket: b.Bucket, Available: b.Spare,
		Unknown:  b.State == StateUnknown || b.DemandBasis == Estimated || len(b.Gaps) > 0,
		Troubled: b.State == StateThrottled || b.State == StateAtRisk,
	}
	if b.recent == nil {
		return t
	}
	t.Available, t.Demand = b.recent.limit, b.recent.since(0)
	if t.Fitted = b.Fit == LimitLooksLower && b.Fitted.Capacity > 0; t.Fitted {
		t.Available = quotas.Limit{Capacity: min(t.Available.Capacity, b.Fitted.Capacity), Refill: min(t.Available.Refill, b.Fitted.Refill)}
	}
	if t.Forecast = !b.Forecast.At.IsZero(); t.Forecast {
		t.CalmFor = float64(b.Forecast.Earliest.Unix() - b.recent.now)
	}
	if b.LastThrottle.IsZero() {
		return t
	}
	after := b.LastThrottle.Unix() + 1 - b.recent.span.From
	calm := b.recent.unread.Missing(span.New(after, b.recent.span.Seconds())).Seconds()
	t.Throttling = b.Ongoing || calm < lullSeconds
	// An incident that is over, and not expected back, is no part of the present traffic.
	if calm >= calmSeconds && b.Forecast.At.IsZero() {
		t.Demand = b.recent.since(max(0, after))
	}
	return t
}
