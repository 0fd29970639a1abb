package present

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// Milestone is a row of a timeline.
type Milestone struct {
	At     time.Time // for one that did not happen, where it belongs in the order
	Absent bool      // it did not happen, or is not known to have
	Course *model.Course
	Name   string
	Detail string
}

// Timeline returns the milestones of a snapshot's courses, in order of time.
func Timeline(s *model.Snapshot, accounts *Accounts, clock Clock) (all []Milestone) {
	for i := range s.Courses {
		c := &s.Courses[i]
		for _, m := range milestones(c, accounts.Board(c.Target), clock) {
			m.Course = c
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b Milestone) int { return a.At.Compare(b.At) })
	return all
}

func milestones(c *model.Course, board *model.Board, clock Clock) (all []Milestone) {
	b, in := board.Bucket(c.Bucket), c.Incident
	if c.Warning.Kind != model.NotLookedFor {
		all = append(all, firstWarning(c, b, clock))
	}
	const firstRefusal = "First refusal"
	if in == nil {
		none := "None was seen."
		if !b.Observed.Known() {
			none = "Not known: this data does not show which calls were throttled."
		}
		return append(all, Milestone{At: board.Until, Absent: true, Name: firstRefusal, Detail: none})
	}
	if c.First.Count > 0 {
		all = append(all, Milestone{At: in.Span.From, Name: firstRefusal, Detail: throttlesThen(in, c.First) + "."})
	}
	if c.Worst.Count > 0 {
		total := ", and " + IncidentThrottled(board, in).InWords(throttleNoun(in)) + " in the whole incident."
		all = append(all, Milestone{At: c.Worst.Span.From, Name: "Worst moment", Detail: throttlesThen(in, c.Worst) + total})
	}
	if c.End.Kind != model.EndNotAsked {
		all = append(all, recoveryOf(c, clock))
	}
	return all
}

func firstWarning(c *model.Course, b *model.Bucket, clock Clock) Milestone {
	w := c.Warning
	m := Milestone{At: w.At, Name: "First warning"}
	switch w.Kind {
	case model.WarnedByForecast:
		m.Detail = "A throttle was forecast for about " + clock(w.Forecast.At) + " (" + Chance(w.Forecast) + " chance)."
	case model.WarnedByLevel:
		m.Detail = "At risk: the bucket fell to " + wholeTokens(estimated(w.Tokens)).digits() + " of " + Decimal(b.Limit.Capacity, mostDecimals) + " tokens."
	case model.WarnedByTotals:
		m.Detail = "At risk: CloudWatch counted more calls in a minute than " + limitText(b.Limit) + " allows."
	case model.ReadTooLate:
		m.Detail = "Not known: the data begins too late to forecast from."
		if slices.ContainsFunc(b.Gaps, func(gap model.Span) bool { return gap.From.Before(c.Incident.Span.From) }) {
			m.Detail = "Not known: too little of the time before it was read."
		}
	case model.LimitLearnedLate:
		m.Detail = "None: only the throttles showed which limit these calls have."
	default:
		m.Detail = "None: it came with no warning. No throttle was expected " + words.Duration(model.WarningStep) + " before it."
	}
	switch in := c.Incident; {
	case w.At.IsZero():
		m.At, m.Absent = in.Span.From, true
	case w.Already:
		m.Detail += " It may have begun earlier: headroom looked no further back."
	case in != nil && in.Span.From.After(w.At):
		m.Detail += " That is " + words.Duration(in.Span.From.Sub(w.At)) + " ahead."
	}
	return m
}

func throttleNoun(in *model.Incident) string {
	if in.Scheduler {
		return "event"
	}
	return "call"
}

// throttlesThen says how many calls one second or minute had throttled.
func throttlesThen(in *model.Incident, t model.Throttles) string {
	n, when := Count(t.Count), " in that second"
	if length := t.Span.To.Sub(t.Span.From); length > time.Second {
		when = " in " + words.Duration(length)
	}
	switch {
	case in.Scheduler:
		return n.InWords("event") + " of a throttled service scheduler" + when
	case in.Modelled:
		return "An estimated " + n.InWords("call") + " throttled" + when
	case t.Demand >= t.Count && !in.Bucket.CountsTasks():
		return n.String() + " of " + words.Count(t.Demand, "call") + " throttled" + when
	}
	return n.InWords("call") + " throttled" + when
}

func recoveryOf(c *model.Course, clock Clock) Milestone {
	calm := c.End.Calm
	length, last := words.Duration(calm.To.Sub(calm.From)), clock(ThrottledSeconds(c.Incident).To)
	m := Milestone{At: calm.To, Absent: true, Name: "Recovery"}
	switch c.End.Kind {
	case model.Recovered:
		m.At, m.Absent, m.Detail = calm.From, false, "No call was throttled in the next "+length+" of the data."
		if c.Incident.Modelled {
			m.Detail = "By headroom's estimate, no call was throttled in the next " + length + "."
		}
	case model.ExpectedAgain:
		m.Detail = "Not yet. The last throttle was at " + last + ", and more are expected."
	case model.StillGoing:
		m.Detail = "Not seen. The last throttle was at " + last + ", too soon before the data ends to tell."
		if calm.To.Sub(calm.From) < JustNow {
			m.Detail = "Not seen. It was still throttling at " + last + ", where the data ends."
		}
	case model.ThrottledAgain:
		m.Detail = "None. It throttled again at " + clock(calm.To) + "."
	case model.EndNotRead:
		m.Detail = "Not known. The last throttle seen was at " + last + ", and the time after it was not all read."
	}
	return m
}
