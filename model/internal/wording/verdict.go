package wording

import (
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

// AllClear is a board on which no limit was hit.
type AllClear struct {
	Lowest     *quotas.Bucket // nil if no level is known
	Tokens     float64
	ClearAhead time.Duration // 0 if nothing is to be said of the future
	Seen       time.Duration // how much time that rests on
	Chosen     bool          // only some buckets were judged
	Except     LimitNotKnown // the busy actions of which this says nothing
}

func (a AllClear) say(p Style) Text {
	text := "No ECS rate limit was hit"
	if a.Chosen {
		text += " in the chosen buckets"
	}
	if b := a.Lowest; b != nil {
		text += fmt.Sprintf(": the lowest bucket, %s, kept %d of %s tokens", b.Name, words.WholeTokens(a.Tokens), capacityOf(*b))
	}
	where := ""
	if text += "."; len(a.Except.Actions) > 0 {
		text, where = text+" "+a.Except.say(p).String(), " in the known buckets"
	}
	switch {
	case a.ClearAhead == 0:
		return plain(text)
	case a.Seen < a.ClearAhead*9/10: // an export of ten minutes is a few seconds short of them
		return fill("{} No throttling is expected{} in the next {}. That rests on only {} of data, so it misses jobs that run less often.", text, where, duration(a.ClearAhead), duration(a.Seen))
	}
	return fill("{} No throttling is expected{} in the next {}.", text, where, duration(a.ClearAhead))
}

// Idle is a board with no traffic.
type Idle struct {
	Chosen bool // only some buckets were judged
	From   int64
	Moment Moment
}

func (i Idle) say(p Style) Text {
	buckets := "any ECS or Fargate bucket"
	if i.Chosen {
		buckets = "the chosen buckets"
	}
	return fill("No call used {} {}{}.", buckets, p.during(span.New(min(i.From, i.Moment.Until-1), i.Moment.Until)), i.Moment.awaited())
}

// Moment is the time that a verdict speaks for.
type Moment struct {
	Until   int64 // the end of what has been read
	Awaited int64 // seconds from then to the clock of a live run
}

func (m Moment) say(p Style) Text {
	return fill("This is as of {}{}.", p.clock(m.Until-1), m.awaited())
}

func (m Moment) awaited() string {
	const noticeable = 5 * time.Second
	awaited := time.Duration(m.Awaited) * time.Second
	if awaited < noticeable {
		return ""
	} else if awaited > 2*time.Minute {
		awaited = awaited.Round(time.Minute)
	}
	return ". AWS may not have delivered the calls of the last " + duration(awaited) + " yet"
}

// CarriedMore is a bucket that admitted more than its limit allows.
type CarriedMore struct{ Bucket quotas.Bucket }

func (c CarriedMore) say(Style) Text {
	return fill("{} accepted more calls than its assumed limit allows.", c.Bucket.Name)
}

// AtRisk is a bucket that may throttle. Without a note, the reason follows in a sentence of its own.
type AtRisk struct {
	Bucket quotas.Bucket
	Note   Note
}

func (a AtRisk) say(Style) Text {
	if a.Note == NoNote {
		return fill("{} is at risk.", a.Bucket.Name)
	}
	return fill("{} is at risk: {}.", a.Bucket.Name, a.Note)
}

// NearlyEmpty is a bucket that fell low without throttling.
type NearlyEmpty struct {
	Bucket quotas.Bucket
	Tokens float64
	Taker  string // the name, already masked, of who took most; may be empty
	Share  float64
}

func (n NearlyEmpty) say(Style) Text {
	text := fill("{} fell to about {} of {} tokens, though no call was seen to be throttled.", n.Bucket.Name, words.WholeTokens(n.Tokens), capacityOf(n.Bucket))
	if n.Taker == "" {
		return text
	}
	return fill("{} {} took {} of its tokens.", text, Text{{n.Taker, true}}, words.Percent(n.Share))
}

// MeanFromTotals is what minute totals alone say of a bucket's load.
type MeanFromTotals struct{ Mean, Trend, Refill float64 }

func (m MeanFromTotals) say(Style) Text {
	const worthTelling = 0.01 // of the refill, each minute
	trend := ""
	switch {
	case m.Trend >= worthTelling*m.Refill:
		trend = fmt.Sprintf(" The average rises by %s/s each minute.", number(m.Trend))
	case m.Trend <= -worthTelling*m.Refill:
		trend = fmt.Sprintf(" The average falls by %s/s each minute.", number(-m.Trend))
	}
	return fill("CloudWatch's totals average {}/s, and the refill rate is {}/s.{} Totals do not show throttles or callers.", number(m.Mean), number(m.Refill), trend)
}

// NotKnown is a bucket, or with none all of ECS, whose state is unknown.
type NotKnown struct {
	Bucket *quotas.Bucket
	Note   Note
}

func (n NotKnown) say(Style) Text {
	if n.Bucket == nil {
		return fill("It is not known whether ECS is throttling: {}.", n.Note)
	}
	return fill("It is not known whether {} is throttling: {}.", n.Bucket.Name, n.Note)
}

// PartlyKnown is a board of which some buckets are unknown, and the rest are fine.
type PartlyKnown struct {
	Bucket             quotas.Bucket
	Note               Note
	MoreUnknown, Known int
}

func (k PartlyKnown) say(Style) Text {
	unknown := k.Bucket.Name + " is"
	if k.MoreUnknown > 0 {
		unknown = k.Bucket.Name + " and " + words.Count(k.MoreUnknown, "other bucket") + " are"
	}
	return fill("It is not known whether {} throttling: {}. No limit was hit in the remaining {}.", unknown, k.Note, words.Count(k.Known, "bucket"))
}

// NoFeedYet is a live run that has heard nothing.
type NoFeedYet struct{}

func (NoFeedYet) say(Style) Text { return plain("No source has answered yet.") }

// OutsideInput is a window that misses the data.
type OutsideInput struct{ Input span.Interval }

func (o OutsideInput) say(p Style) Text {
	return fill("There is no data in the window: the input runs from {} to {}. Change --since or --until.", p.stamp(o.Input.From), p.stamp(o.Input.To))
}

// NoCalls is input without ECS calls, or with none in the Regions that were asked for.
type NoCalls struct{ Asked, Found []string }

func (n NoCalls) say(p Style) Text {
	if len(n.Found) == 0 {
		return plain("The input holds no ECS calls, so it cannot show throttling. Export CloudTrail events whose source is ecs.amazonaws.com.")
	}
	return fill("The input holds no ECS calls in {}. It has records from {}.",
		p.Privacy.Text(strings.Join(n.Asked, " or ")), p.Privacy.Text(strings.Join(n.Found, ", ")))
}

// Incomplete comes before a clean verdict on damaged input.
type Incomplete struct{}

func (Incomplete) say(Style) Text {
	return plain("The input is incomplete, so throttling is not ruled out. In what could be read:")
}

// GoingOn follows an incident that has not ended.
type GoingOn struct {
	Live   bool
	AsOf   int64
	Paused bool // it has been quiet for a while, and more is expected
	Lull   bool // its last throttle was some seconds ago
}

func (g GoingOn) say(p Style) Text {
	switch {
	case g.Live && g.Paused:
		return plain("The incident is not over: more throttles are expected.")
	case g.Paused:
		return fill("The incident was not over at {}: more throttles were expected.", p.clock(g.AsOf))
	case g.Live && g.Lull:
		return plain("It is too early to tell whether it has stopped.")
	case g.Live:
		return plain("Throttling is still going on.")
	}
	return fill("Throttling was still going on at {}.", p.clock(g.AsOf))
}

// PartlyRead follows an incident of which only some seconds were read.
type PartlyRead struct{ MinutesOver int }

func (r PartlyRead) say(Style) Text {
	if r.MinutesOver == 0 {
		return plain("Only part of the incident was read, so there may have been more.")
	}
	return fill("Only part of the incident was read. For the rest, CloudWatch's totals show {} over the limit.", words.Count(r.MinutesOver, "minute"))
}

// StillThrottling is the forecast for a bucket that was throttling calls when its data ended.
type StillThrottling int64

func (s StillThrottling) say(p Style) Text {
	return fill("It was still throttling when the data ends, at {}. Expect that to go on.", p.clock(int64(s)))
}
