package forecast

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/bucket"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/streams"
)

// Record is how the forecast would have done on a bucket's own past, horizon by horizon.
type Record struct {
	Foreseen, Missed  int // horizons with a throttle
	FalseAlarms, Calm int // horizons without one
}

func (r *Record) add(expected, throttled bool) {
	switch {
	case throttled && expected:
		r.Foreseen++
	case throttled:
		r.Missed++
	case expected:
		r.FalseAlarms++
	default:
		r.Calm++
	}
}

const (
	// judged is how many past horizons are forecast afresh. Each costs as much as the present forecast.
	judged = 6
	// A past forecast learns from at most so many seconds, and is not judged with fewer than the least.
	judgedPast, leastJudgedPast = 1800, 120
	// verdictLife is how many seconds a verdict is kept once the calls behind it are gone.
	verdictLife = 24 * 3600
)

// scoreCache keeps the verdicts on past forecasts, by the horizon that each looked at.
type scoreCache struct{ verdicts map[span.Interval]verdict }

type verdict struct {
	past                span.Interval
	revision            int
	expected, throttled [bucket.MaxMembers]bool
	blind               bool
}

// records judges the latest whole horizons of a stretch of data. They begin at multiples of their length, so
// a live run judges each once, and keeps the verdicts on those whose seconds it has since dropped.
func (c *scoreCache) records(s *store.Series, read span.Interval, horizon int64) (records [bucket.MaxMembers]Record) {
	if c.verdicts == nil {
		c.verdicts = map[span.Interval]verdict{}
	}
	counted := map[span.Interval]bool{}
	for to := read.To / horizon * horizon; len(counted) < judged && to-horizon >= read.From+leastJudgedPast; to -= horizon {
		ahead := span.New(to-horizon, to)
		past := span.New(max(read.From, ahead.From-judgedPast), ahead.From)
		v, ok := c.verdicts[ahead]
		if !ok || past.From < v.past.From || s.ChangedSince(v.revision, v.past.Join(ahead)) {
			c.verdicts[ahead] = judge(s, past, ahead)
		}
		counted[ahead] = true
	}
	maps.DeleteFunc(c.verdicts, func(ahead span.Interval, v verdict) bool {
		dropped := !s.HasSeconds(span.New(span.Forever.From, v.past.From+leastJudgedPast)) && v.past.From < read.From
		return !counted[ahead] && (!dropped || ahead.Seconds() != horizon || ahead.To > read.To || ahead.To < read.To-verdictLife)
	})
	for _, v := range c.verdicts {
		for member := 0; member < len(s.Limits) && !v.blind; member++ {
			records[member].add(v.expected[member], v.throttled[member])
		}
	}
	return records
}

func judge(s *store.Series, past, ahead span.Interval) verdict {
	v, doubtful := verdict{past: past, revision: s.Revision()}, false
	before, after := s.Minutes(past), level.TotalsOf(s.Minutes(ahead))
	for member, limit := range s.Limits {
		v.throttled[member], v.blind = after[member].Observed > 0, v.blind || after[member].NoOutcome > 0
		// Throttles that keep coming decide the forecast by themselves, which spares learning the callers.
		r := rhythmOf(throttledSeconds(s, before[member], past), int(past.Seconds()))
		v.expected[member] = r.unbroken() && r.chance(0, int(ahead.Seconds())) >= evenChance
		doubtful = doubtful || !v.expected[member] && NearLimit(before[member], nil, limit)
	}
	if doubtful && !v.blind {
		q := questionOf(s, past, streams.Callers(s, past, nil, nil))
		q.Horizon = int(ahead.Seconds())
		for member, o := range Answer(q) {
			v.expected[member] = o.Expected()
		}
	}
	return v
}

// throttledSeconds returns the seconds of a stretch in which AWS refused a call, given one bucket's minutes of it.
func throttledSeconds(s *store.Series, minutes []level.Summary, past span.Interval) (seconds []int) {
	for _, m := range minutes {
		if m.Trouble == nil || m.Trouble.Observed == 0 {
			continue
		}
		for at, t := range s.Tallies(m.Trouble.Span) {
			if t.Class.Outcome == call.Throttled {
				seconds = append(seconds, int(at-past.From))
			}
		}
	}
	return slices.Compact(seconds)
}
