// Package forecast gives the chance that a group of tied buckets will throttle within a horizon, when, and why.
//
// It plays what was learned of the callers forward many times, against the limits that the past bears out,
// and never gives a lower chance than the throttles already seen call for. Times are seconds from the end of the past.
package forecast

import (
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/learn"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/streams"
	"github.com/headroom/headroom/quotas"
)

// Caller is one caller's calls of one cost, and what was learned from them.
type Caller struct {
	*learn.Habits
	Who                 streams.Who
	Admitted, Throttled []float64 // by second
	Cost                []float64 // tokens that a call takes from each bucket
}

// Question is what to forecast.
type Question struct {
	Callers []Caller
	Limits  []quotas.Limit // as assumed
	// LimitsSince is the second from which a throttle is down to those, and not to earlier limits.
	LimitsSince int
	Tokens      []float64 // in each bucket at the end of the past
	Past        int       // seconds
	Gaps        span.Set  // those that were not read
	Totals      []Totals  // by bucket, if there are Gaps
	// Blind says that the records have no error codes, so that they prove nothing of the limits.
	Blind bool
	// Afresh says that the Past begins where the callers were changed, and so may not yet show that their runs end.
	Afresh bool
	// Now is the seconds from the end of the Past to the present, and Horizon how far beyond that to look.
	Now, Horizon int
	Paths        bool // the future is to be drawn
}

// readBetween returns how many of the seconds between two times of the past were read.
func (q Question) readBetween(from, to float64) float64 {
	return stats.ReadBetween(from, to, q.Gaps)
}

// BucketOutlook is one bucket's forecast.
type BucketOutlook struct {
	Chance float64
	// The seconds of the first throttle, and its Cause, if it is Expected.
	Likeliest, Earliest, Latest int
	Cause                       Cause
	Now                         level.Band     // with the range that holds in most futures
	Path                        []FutureSecond // from the end of the past, if the Question asked
}

// Expected reports whether a throttle is likelier than not.
func (o BucketOutlook) Expected() bool { return o.Chance >= evenChance }

const (
	evenChance = 0.5
	// futures is how many are played. After fewestFutures the rest are spared if all have ended alike and clearly.
	futures, fewestFutures = 81, 12
	// surprise is the least chance that is given to either outcome: callers start and stop without warning.
	surprise = 0.01
)

// Answer returns the outlook of each bucket. The same question has the same answer.
func Answer(q Question) []BucketOutlook {
	p := newPlayer(q)
	var played []future
	chance := rand.New(rand.NewPCG(1, futures))
	for len(played) < futures && !p.settled(played) {
		played = append(played, p.play(len(played), chance))
	}
	outlooks := make([]BucketOutlook, len(q.Limits))
	for bucket := range outlooks {
		o := p.conclude(bucket, played)
		if q.Afresh && o.Cause.Kind == Unfinished && !slices.Contains(p.pasts[bucket].refused, true) {
			o = BucketOutlook{Now: o.Now, Chance: min(o.Chance, relapse)}
		}
		if o.Expected() && !q.Blind {
			o.Chance = p.afterCalm(bucket, o)
		}
		for _, seen := range []BucketOutlook{p.pasts[bucket].recurring(q), p.pasts[bucket].storming(q)} {
			if o.Expected() {
				o.Chance = max(o.Chance, seen.Chance)
			} else if seen.Chance > o.Chance {
				seen.Now = o.Now
				o = seen
			}
		}
		if p.pasts[bucket].used {
			o.Chance = max(surprise, min(1-surprise, o.Chance))
		}
		outlooks[bucket] = o
	}
	if q.Paths {
		for bucket, path := range p.paths() {
			outlooks[bucket].Path = path
		}
	}
	return outlooks
}

// settled reports whether more futures would only say the same.
func (p *player) settled(played []future) bool {
	const farUnder, trifling, near = 0.7, 0.25, 0.02
	if len(played) != 1 && len(played) != fewestFutures {
		return false
	}
	if slices.ContainsFunc(p.Callers, func(c Caller) bool { return len(c.Load.Wave) > 0 && !c.Load.Periodic }) {
		return false // the few so far may all have fallen in its troughs
	}
	for bucket := range p.Limits {
		throttled, deepest, earliest, latest := 0, p.largestOccasion(bucket), p.Now+p.Horizon, 0
		for _, f := range played {
			if deepest = max(deepest, f.deepest[bucket]); f.first[bucket] >= 0 {
				throttled, earliest, latest = throttled+1, min(earliest, f.first[bucket]), max(latest, f.first[bucket])
			}
		}
		switch {
		case deepest < trifling:
		case len(played) == 1:
			return false
		case deepest > farUnder && (throttled < len(played) || float64(latest-earliest) > near*float64(p.Horizon)):
			return false
		}
	}
	return true
}

func (p *player) conclude(bucket int, played []future) (o BucketOutlook) {
	var levels []float64
	for _, f := range played {
		levels = append(levels, f.now[bucket])
	}
	o.Now = level.Band{Tokens: stats.Quantile(levels, 0.5), Min: stats.Quantile(levels, 0.1), Max: stats.Quantile(levels, 0.9)}
	throttling := slices.DeleteFunc(slices.Clone(played), func(f future) bool { return f.first[bucket] < 0 })
	if o.Chance = float64(len(throttling)) / float64(len(played)); !o.Expected() {
		return o
	}
	slices.SortStableFunc(throttling, func(a, b future) int { return a.first[bucket] - b.first[bucket] })
	n, middle := len(throttling), throttling[len(throttling)/2]
	o.Likeliest, o.Earliest, o.Latest = middle.first[bucket], throttling[n/10].first[bucket], throttling[n-1-n/10].first[bucket]
	o.Cause = p.commonestCause(middle, throttling, bucket)
	return o
}
