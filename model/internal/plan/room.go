package plan

import (
	"cmp"
	"math"

	"github.com/headroom/headroom/model/internal/replay"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
	"github.com/headroom/headroom/quotas"
)

const (
	// presentSeconds is the stretch whose rate is taken to go on, if it is above the mean.
	presentSeconds = 60
	// stepSeconds is the stretch that a new rate must hold twice over to be more than a burst.
	stepSeconds = 5
	// halvings finds a pace to within a thousandth of the refill.
	halvings = 10
	// mostReplayed bounds a replay's work: past it, one call stands for several.
	mostReplayed = 30_000
)

// traffic is a bucket's present calls, ready to be played through a smaller bucket.
type traffic struct {
	callers []replay.Caller
	seconds int
	rate    float64 // tokens a second that it takes in the long run
}

func newTraffic(demand []float64, times float64) traffic {
	total, lately := 0.0, 0.0
	for i, tokens := range demand {
		if total += tokens * times; i >= len(demand)-presentSeconds {
			lately += tokens * times
		}
	}
	cost := max(1, total/mostReplayed)
	arrivals := make([]float64, len(demand))
	for i, tokens := range demand {
		arrivals[i] = tokens * times / cost
	}
	return traffic{
		callers: []replay.Caller{{Caller: work.Caller{Arrivals: arrivals}, Cost: []float64{cost}}}, seconds: len(demand),
		rate: max(total/float64(len(demand)), lately/float64(min(len(demand), presentSeconds)), times*newRate(demand)),
	}
}

// newRate is the rate at which the demand ends, or 0 if it has been as high before and come down, as a sweep does.
func newRate(demand []float64) float64 {
	const asHigh, down = 0.8, 0.5
	mean := func(end int) float64 { return stats.Mean(demand[end-stepSeconds : end]) }
	held := func(end int) float64 { return min(mean(end-stepSeconds), mean(end)) }
	if len(demand) < 2*stepSeconds {
		return 0
	}
	now, reached := held(len(demand)), false
	for end := 2 * stepSeconds; end < len(demand); end++ {
		if reached = reached || held(end) >= asHigh*now; reached && held(end) < down*now {
			return 0
		}
	}
	return now
}

// play reports the lowest level that the traffic leaves in a bucket, and whether all of it was admitted.
func (t traffic) play(limit quotas.Limit) (lowest float64, admitted bool) {
	result := replay.Play(replay.Scenario{
		Limits: []quotas.Limit{limit}, Callers: t.callers, To: t.seconds,
		Refused: func(float64, int, int) bool { return false },
	})
	return result.Buckets[0].Lowest, result.Throttled() == 0
}

// pace returns the most tokens a second that a job can take without a throttle, with a burst reserved for it.
// Taking both out of the bucket for the whole replay makes the answer hold whenever the job starts.
func (t traffic) pace(limit quotas.Limit, burst float64) float64 {
	fits := func(pace float64) bool {
		_, admitted := t.play(quotas.Limit{Capacity: limit.Capacity - burst, Refill: limit.Refill - pace})
		return admitted
	}
	low, high := 0.0, limit.Refill-t.rate
	if fits(high) {
		return high
	}
	for range halvings {
		if middle := (low + high) / 2; fits(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// room returns the burst and the pace with which a job takes so many tokens soonest on top of a bucket's traffic.
// It reports false if that traffic is throttled without the job.
func (b BucketUse) room(tokens, times float64) (best quotas.Limit, ok bool) {
	if b.Throttling && times >= 1 {
		return quotas.Limit{}, false
	}
	if len(b.Demand) == 0 {
		return b.Available, true
	}
	t := newTraffic(b.Demand, times)
	lowest, admitted := t.play(b.Available)
	if !admitted {
		return quotas.Limit{}, false
	}
	if t.rate >= b.Available.Refill-1e-6 { // what a job took would never come back
		return quotas.Limit{}, true
	}
	lowest = math.Floor(lowest)
	// What the job takes at once is not there to absorb the traffic's own bursts, so less at once can be faster.
	for i, burst := range []float64{lowest, max(0, lowest-1), math.Floor(0.9 * lowest), math.Floor(0.75 * lowest), math.Floor(lowest / 2), 0} {
		spare := quotas.Limit{Capacity: burst, Refill: t.pace(b.Available, burst)}
		if i == 0 || cmp.Or(cmp.Compare(timeToDraw(tokens, spare), timeToDraw(tokens, best)), cmp.Compare(best.Refill, spare.Refill)) < 0 {
			best = spare
		}
		if spare.Refill >= b.Available.Refill-t.rate {
			break
		}
	}
	return best, true
}

// timeToDraw is infinite if the tokens never come.
func timeToDraw(tokens float64, spare quotas.Limit) float64 {
	if tokens <= spare.Capacity {
		return 0
	}
	return (tokens - spare.Capacity) / spare.Refill
}
