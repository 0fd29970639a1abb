package forecast

import (
	"math"
	"slices"
)

// afterCalm returns the chance of an expected throttle, less what is owed to a calm under the same traffic.
// Futures can bring together what never meets, such as the many timers of one role. So where nothing is
// changing, their time between throttles is only a first guess, to which the calm so far is added.
func (p *player) afterCalm(bucket int, o BucketOutlook) float64 {
	since := p.sameSince(bucket)
	if o.Cause.drifting || o.Cause.Kind == Unfinished || since >= p.Past || slices.Contains(p.pasts[bucket].refused[since:], true) {
		return o.Chance
	}
	horizon := float64(p.Horizon)
	apart := horizon / -math.Log(1-min(o.Chance, 1-surprise)) // seconds from one throttle to the next, by the futures
	return min(o.Chance, horizon/(horizon+apart+p.readBetween(float64(since), float64(p.Past))))
}

// sameSince returns the second from which a bucket's traffic has been as it will be, or the Past if it is
// growing or slowly draining the bucket.
func (p *player) sameSince(bucket int) (since int) {
	const telling = 0.02 // of the refill or the capacity
	limit, horizon, demand := p.Limits[bucket], float64(p.Horizon), 0.0
	for _, c := range p.Callers {
		price := c.Cost[bucket]
		switch {
		case price*c.Load.Slope*horizon > telling*limit.Refill:
			return p.Past
		case len(c.Load.Wave) == 0 && price*c.Load.Rate > telling*limit.Refill:
			since, demand = max(since, p.Past-c.Load.Held), demand+price*c.Load.Rate
		}
		for timer, t := range c.Work.Timers {
			switch {
			case t.Stopped || price*t.Calls < telling*limit.Capacity:
			case price*t.Growth*horizon > telling*limit.Capacity:
				return p.Past
			default:
				since, demand = max(since, int(c.Sweeps[timer].SizedSince)), demand+price*t.Calls/t.Period
			}
		}
	}
	if demand >= (1-telling)*limit.Refill {
		return p.Past
	}
	if len(p.occasions) > 0 {
		since = max(since, int(p.occasions[0].from))
	}
	return since
}
