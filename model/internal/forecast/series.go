package forecast

import (
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/bucket"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/streams"
	"github.com/headroom/headroom/quotas"
)

// Request says which forecast is wanted. Its times are Unix seconds.
type Request struct {
	Past         span.Interval // to learn from; it ends at the watermark
	Gaps         span.Set      // the parts of it that were not read
	InPart       coverage.InPart
	Totals       []Totals // by bucket, if there are Gaps; their times count from the start of the Past
	Now, Horizon int64
	// Window, if set, asks how the callers behaved in it, and how the forecast did.
	Window span.Interval
	Read   span.Interval // the latest unbroken stretch of data
	Near   bool          // a bucket is NearLimit
	Paths  bool          // the future is to be drawn, second by second
	// Since, if set, accepts a forecast that was made as of that time or later, whatever has come in since.
	Since int64
}

func (r Request) learnsFromSame(other Request) bool {
	return r.Past == other.Past && slices.Equal(r.Gaps, other.Gaps) && r.InPart.Equal(other.InPart) &&
		slices.EqualFunc(r.Totals, other.Totals, Totals.equal)
}

// Outlook is a series' forecast, from the watermark through the window's end to the horizon.
type Outlook struct {
	Past    span.Interval // what was learned from; the Members' seconds count from its end
	Members [bucket.MaxMembers]BucketOutlook
	Records [bucket.MaxMembers]Record
	Callers streams.Summary // of the part of the Window that the Past holds
}

// Cache keeps one series' latest forecast, and those that it is judged by.
type Cache struct {
	last     *Outlook
	request  Request
	revision int
	scores   scoreCache
	// Archive has the callers of the time before the Past.
	Archive streams.Archive
}

// Of returns the series' forecast.
func (c *Cache) Of(s *store.Series, r Request) *Outlook {
	if was := c.request; c.last != nil && was.Horizon == r.Horizon {
		same := c.revision == s.Revision() && was.learnsFromSame(r) && was.Now == r.Now &&
			(was.Paths || !r.Paths) && was.Near == r.Near && (was.Window == r.Window && was.Read == r.Read || r.Window.Empty())
		if same || (r.Since > 0 && r.Since <= was.Now && was.Now <= r.Now) {
			return c.last
		}
	}
	o, callers := &Outlook{Past: r.Past}, streams.Callers(s, r.Past, r.Gaps, r.InPart)
	q := questionOf(s, r.Past, callers)
	q.Now, q.Horizon, q.Paths = int(r.Now-r.Past.To), int(r.Horizon), r.Paths
	q.Gaps, q.Totals = r.Gaps.CountedFrom(r.Past.From), r.Totals
	q.Afresh = s.Restarted == r.Past.From && q.Past < relearning
	q.endInGaps()
	if r.Near || r.Paths || q.Now > 0 {
		copy(o.Members[:], Answer(q))
	} else {
		copy(o.Members[:], farFromLimits(q))
	}
	if !r.Window.Empty() {
		o.Callers = streams.Summarise(callers, int(max(0, r.Window.From-r.Past.From)))
		o.Records = c.scores.records(s, r.Read, r.Horizon)
	}
	c.last, c.request, c.revision = o, r, s.Revision()
	return o
}

func questionOf(s *store.Series, past span.Interval, callers []*streams.Caller) Question {
	q := Question{Limits: s.Limits, LimitsSince: int(max(0, s.LimitsSince()-past.From)), Past: int(past.Seconds())}
	for _, c := range callers {
		cost := make([]float64, len(s.Limits))
		for member := range cost {
			cost[member] = float64(c.Cost[member])
		}
		q.Callers = append(q.Callers, Caller{Habits: &c.Habits, Who: c.Who(), Admitted: c.Admitted, Throttled: c.Throttled, Cost: cost})
	}
	totals := level.TotalsOf(s.Minutes(past))
	for member, track := range s.TracksAt(past.To) {
		q.Tokens, q.Blind = append(q.Tokens, track.Estimate), q.Blind || totals[member].NoOutcome > 0
	}
	return q
}

// relearning is the seconds that it takes to see a few of a changed caller's runs.
const relearning = 300

// A bucket that stays this full and uses this little of its refill is expected to be calm without more study.
const staysFull, lightUse = 0.85, 0.25

// farFromLimits returns the outlooks of buckets that need no futures played.
func farFromLimits(q Question) (outlooks []BucketOutlook) {
	for bucket, limit := range q.Limits {
		o := BucketOutlook{Now: level.Band{Tokens: limit.Capacity, Min: limit.Capacity, Max: limit.Capacity}}
		if slices.ContainsFunc(q.Callers, func(c Caller) bool { return c.Cost[bucket] > 0 }) {
			o.Chance = surprise
		}
		outlooks = append(outlooks, o)
	}
	return outlooks
}

// NearLimit reports whether a bucket's minutes make a forecast worth its cost. Their rates are those of the seconds read.
func NearLimit(minutes []level.Summary, gaps span.Set, limit quotas.Limit) bool {
	return slices.ContainsFunc(minutes, func(m level.Summary) bool {
		read := gaps.Missing(span.Minute(int64(m.Minute))).Seconds()
		return m.Trouble != nil || float64(m.Lowest) < staysFull*limit.Capacity || float64(m.Demand) > lightUse*float64(read)*limit.Refill
	})
}
