package forecast

import (
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/quotas"
)

// storms returns the minutes from each in which the bucket gave all its refill, until it clearly gave less.
func (t Totals) storms(limit quotas.Limit) span.Set {
	const all = 0.99
	var minutes []span.Interval
	raging := false
	for i, calls := range t.Calls {
		if share := calls / (minute * limit.Refill); share >= all || share < fallenTo {
			raging = share >= all
		}
		if raging {
			minutes = append(minutes, t.seconds(i, i+1))
		}
	}
	return span.Of(minutes...)
}

// stormBefore returns when the storm began that the totals show to lead up to a second, through a gap.
func (q Question) stormBefore(second int) (began int, ok bool) {
	for bucket, t := range q.Totals {
		for _, storm := range slices.Backward(t.storms(q.Limits[bucket])) {
			// The minute in which it ended may look calm, and one that has not ended goes on past the totals.
			until := storm.To + minute
			if storm.To == t.seconds(0, len(t.Calls)).To {
				until = int64(q.Past)
			}
			if int64(second) <= until && q.Gaps.Overlaps(span.New(storm.From, int64(second))) {
				return int(storm.From), true
			}
		}
	}
	return second, false
}

// storming returns the outlook that the storms in the bucket's totals give, of which only a part was read.
func (p *past) storming(q Question) (o BucketOutlook) {
	if len(q.Totals) == 0 {
		return o
	}
	storms := q.Totals[p.bucket].storms(q.Limits[p.bucket]).Clip(span.New(0, int64(len(p.refused))))
	var seconds []int
	for _, storm := range storms {
		for second := storm.From; second < storm.To; second++ {
			seconds = append(seconds, int(second))
		}
	}
	// Without a throttle in any of them, the limit may be higher than assumed.
	if len(storms.Within(q.Gaps)) == 0 || !slices.ContainsFunc(seconds, func(second int) bool { return p.refused[second] }) {
		return o
	}
	return p.outlookOf(q, seconds, rhythmOf(seconds, q.Past))
}
