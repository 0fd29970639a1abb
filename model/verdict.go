package model

import (
	"slices"
	"time"

	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/others"
	"github.com/headroom/headroom/model/internal/wording"
)

// verdict is the findings that sum a board up, in a few sentences, and what they tell of.
type verdict struct {
	findings []wording.Finding
	topics   []Topic
}

func saying(findings ...wording.Finding) verdict { return verdict{findings: findings} }

func (v verdict) and(f wording.Finding, about Topic) verdict {
	return verdict{append(v.findings, f), append(v.topics, about)}
}

func (v verdict) then(next verdict) verdict {
	return verdict{append(v.findings, next.findings...), append(v.topics, next.topics...)}
}

// judgement is what a board's state and verdict follow from.
type judgement struct {
	buckets   []*madeBucket  // worst first
	incidents []madeIncident // likewise
	unjudged  []*madeBucket  // have no known limit, and throttled nothing
	// untied is the latest throttles of the service scheduler that no bucket explains, or nil.
	untied *wording.SchedulerThrottles
	path   *launchPath
	// unknownCost is the refusals by other services that may have cost launches which nothing shows.
	unknownCost []others.Use
	from        int64 // the start of the time that is judged
	moment      wording.Moment
	feeds       []Feed
	horizon     time.Duration
	seen        time.Duration   // the window's length, which is all that the forecast learns from
	goingOn     wording.GoingOn // what to say of an incident that has not ended
	chosen      bool            // only some buckets were asked for
}

// lastUntied returns the last second of those throttles, or 0.
func (j *judgement) lastUntied() int64 {
	if j.untied == nil {
		return 0
	}
	return j.untied.Run.Span.To - 1
}

// lastLaunchAtRisk returns the last second in which another limit cost a launch or may have, or 0.
func (j *judgement) lastLaunchAtRisk() int64 {
	last := j.path.lastLoss()
	for _, use := range j.unknownCost {
		last = max(last, use.Last)
	}
	return last
}

func (j *judgement) state() State {
	switch worst := j.buckets[0].State; {
	case j.untied != nil:
		return StateThrottled
	case j.lastLaunchAtRisk() > 0 && worst != StateThrottled:
		return StateAtRisk
	default:
		return worst
	}
}

// verdict leads with lost launches, unless they were over well before ECS's own throttles.
func (j *judgement) verdict() verdict {
	ecs, trouble := j.onECS(), j.buckets[0].State.Severity() >= StateAtRisk.Severity() || j.untied != nil
	worst, rest, lost := j.path.worstLoss()
	if !lost {
		return j.besideECS(ecs, trouble)
	}
	loss := j.path.finding(worst)
	losses := saying().and(loss, Topic{Other: OtherLimit(worst.Cause.Kind)})
	switch {
	case j.buckets[0].State != StateThrottled && j.untied == nil:
		return losses.then(saying(loss.Advice(), rest, j.path.otherFailures()))
	case max(j.buckets[0].LastThrottle.Unix(), j.lastUntied())-worst.Last >= level.IncidentPause:
		return ecs.then(losses).then(saying(rest))
	}
	return losses.then(saying(rest, j.path.otherFailures())).then(ecs)
}

// besideECS adds to the verdict on ECS the troubles that leave the state as it is. They come first where ECS has none.
func (j *judgement) besideECS(ecs verdict, ecsInTrouble bool) verdict {
	var v verdict
	var told *others.Use
	if s, more, ok := j.path.worstOther(); ok {
		f := j.path.finding(s)
		if v, told = saying(f), f.Refusing; s.Cause != nil {
			v.topics = []Topic{{Other: OtherLimit(s.Cause.Kind)}}
		}
		if !ecsInTrouble {
			v = v.then(saying(f.Advice()))
		}
		v = v.then(saying(more))
	}
	refused := slices.DeleteFunc(slices.Clone(j.path.uses), func(u others.Use) bool { return u.Throttled == 0 || told != nil && u.Is(*told) })
	if len(j.unknownCost) > 0 { // these set the state, so they lead
		worst := j.unknownCost[0]
		more := len(slices.DeleteFunc(refused, worst.Is))
		v = saying(wording.OthersRefused{Use: worst, More: more}, wording.TasksMayHaveFailed{}).then(v)
	} else if len(refused) > 0 {
		v = v.then(saying(wording.OthersRefused{Use: refused[0], More: len(refused) - 1}))
	}
	if ecsInTrouble {
		return ecs.then(v)
	}
	return v.then(ecs)
}

// onECS is the verdict on ECS's own limits.
func (j *judgement) onECS() verdict {
	worst := j.buckets[0]
	if j.untied != nil && worst.State != StateThrottled {
		return saying(*j.untied)
	}
	switch worst.State {
	case StateThrottled:
		return j.onWorstIncident()
	case StateAtRisk:
		if worst.EstimatedLaunches > 0 {
			return riskVerdict(worst, j.incidents).and(wording.EstimatedLaunches(worst.EstimatedLaunches), Topic{Estimate: worst.ID})
		}
		return riskVerdict(worst, j.incidents).then(saying(wording.Inferred{Bucket: worst.Bucket.Bucket}))
	case StateOK:
		ok := wording.AllClear{Chosen: j.chosen}
		if worst.Lowest.Known() {
			ok.Lowest, ok.Tokens = &worst.Bucket.Bucket, worst.Lowest.Value
		}
		if len(j.path.Problems)+len(j.unknownCost) == 0 && worst.Forecast.Known {
			ok.ClearAhead, ok.Seen = j.horizon, j.seen
		}
		ok.Except = j.limitNotKnown()
		return saying(ok)
	case StateIdle:
		return saying(wording.Idle{Chosen: j.chosen, From: j.from, Moment: j.moment}, j.limitNotKnown())
	}
	return unknownVerdict(j.buckets, j.feeds)
}

func (j *judgement) onWorstIncident() verdict {
	in := j.incidents[max(0, slices.IndexFunc(j.incidents, func(in madeIncident) bool { return !in.Modelled }))]
	b := j.buckets[slices.IndexFunc(j.buckets, func(b *madeBucket) bool { return b.ID == in.Bucket })]
	v := saying(in.summary, in.fix, wording.Inferred{Bucket: b.Bucket.Bucket}, b.partly)
	_, onlyErrors := b.misfit.(wording.OnlyErrors)
	switch _, scheduler := in.summary.(wording.SchedulerThrottles); {
	case scheduler:
		v.topics = []Topic{{Other: SchedulerThrottled}}
	case in.fix == nil && b.Fit == LimitLooksLower:
		v = saying(in.summary, wording.Unexplained{})
	case onlyErrors:
		v.topics = []Topic{{Fit: b.ID}}
	}
	if !in.Ongoing {
		return v
	}
	goingOn := j.goingOn
	// With nothing heard for as long as ends an incident, it may be over.
	if heard := max(b.calls.Watermark, in.Span.To.Unix()) - 1; !goingOn.Live || goingOn.AsOf-heard >= level.IncidentPause {
		goingOn = wording.GoingOn{AsOf: min(heard, goingOn.AsOf)}
	}
	const lull = 5 // seconds
	goingOn.Paused, goingOn.Lull = in.paused, b.Forecast.At.IsZero() && b.calls.Watermark-in.Span.To.Unix() >= lull
	return v.then(saying(goingOn))
}

func riskVerdict(b *madeBucket, incidents []madeIncident) verdict {
	switch {
	case b.Fit == LimitLooksHigher:
		return saying(wording.CarriedMore{Bucket: b.Bucket.Bucket}).and(b.misfit, Topic{Fit: b.ID})
	case b.expected != nil:
		return saying(wording.AtRisk{Bucket: b.Bucket.Bucket}, b.expected)
	case len(incidents) > 0:
		return saying(incidents[0].summary, incidents[0].fix)
	case fellLow(&b.Bucket) && b.Demand > 0:
		low := wording.NearlyEmpty{Bucket: b.Bucket.Bucket, Tokens: b.Lowest.Value}
		if len(b.Callers) > 0 {
			low.Taker, low.Share = b.Callers[0].Name, b.Callers[0].Share
		}
		return saying(low)
	}
	return saying(wording.AtRisk{Bucket: b.Bucket.Bucket, Note: b.note}, meanFromTotals(b))
}

func meanFromTotals(b *madeBucket) wording.Finding {
	if !b.fromTotals || b.Demand == 0 || !b.Mean.Known() {
		return nil
	}
	return wording.MeanFromTotals{Mean: b.Mean.Value, Trend: b.Trend.Value, Refill: b.Limit.Refill}
}

func unknownVerdict(buckets []*madeBucket, feeds []Feed) verdict {
	b := buckets[0]
	if b.Demand > 0 && b.fromTotals || (b.ID.Fargate() && b.note == wording.LaunchesHidden) {
		return saying(wording.NotKnown{Bucket: &b.Bucket.Bucket, Note: b.note}, meanFromTotals(b))
	}
	v := saying(wording.NotKnown{Note: b.note})
	if n := slices.IndexFunc(buckets, func(b *madeBucket) bool { return b.State != StateUnknown }); n > 0 {
		v = saying(wording.PartlyKnown{Bucket: b.Bucket.Bucket, Note: b.note, MoreUnknown: n - 1, Known: len(buckets) - n})
	}
	slices.SortStableFunc(feeds, func(a, b Feed) int { return int(b.Shows&ShowsCalls) - int(a.Shows&ShowsCalls) })
	for _, f := range feeds {
		if status := f.finding(); status.Trouble != wording.FeedWorks {
			return v.and(status, Topic{Feed: f.Name})
		}
	}
	return v
}

// overall returns the state and the verdict of a whole snapshot.
func (m *Mirror) overall(boards []madeBoard, at *frame) (State, string) {
	switch {
	case len(boards) > 0:
	case at.place != Target{}:
		return StateUnknown, at.say(wording.NoSuchPlace{})
	case !at.now.IsZero():
		return StateUnknown, at.say(wording.NoFeedYet{})
	case !m.records.Empty() && at.window.Clip(at.held).Empty():
		return StateUnknown, at.say(wording.OutsideInput{Input: m.records})
	default:
		return StateUnknown, at.say(wording.NoCalls{Asked: m.options.Regions, Found: m.otherRegions})
	}
	worst := &boards[0]
	if worst.State.Severity() < StateUnknown.Severity() && m.input.Malformed > 0 && at.now.IsZero() {
		return StateUnknown, at.say(append([]wording.Finding{wording.Incomplete{}}, worst.verdict...)...)
	}
	return worst.State, worst.Verdict
}
