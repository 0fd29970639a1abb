package diagnosis

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/fit"
	"github.com/headroom/headroom/model/internal/remedy"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/streams"
	"github.com/headroom/headroom/quotas"
)

const (
	minute = 60 // seconds
	// longestStudy is the most seconds that callers are learned from, around an incident's worst moment.
	longestStudy = 3600
	// settledAfter is how long a storm must have lasted for its latest seconds to change the advice little.
	settledAfter = 240
)

// advised is what was made of the stretch of an incident that is best known.
type advised struct {
	remedy.Advice
	Callers []streams.Who // by Change.Caller
	Habit   Habit         // the culprit's
	Fitted  quotas.Limit  // set if the remedies were checked against this and not the assumed limit
	// Triggers has what starts the runs of each caller for which something does.
	Triggers map[call.Caller]*Trigger
	// MidStorm says that the stretch begins with the bucket drained, so that the callers' own rates are not known.
	MidStorm bool
	// Chart is the seconds around the worst moment, from ChartFrom on, if they were asked for.
	Chart     []ChartSecond
	ChartFrom int64

	studied span.Interval
	held    int     // records of any kind in that stretch
	refused float64 // in that stretch
	fates   streams.Fates
}

// choose returns the stretch to study, and the earliest that has throttles. Both are empty if none was read.
func (p past) choose(q Question) (chosen, earliest span.Interval) {
	runs := p.runs()
	if len(runs) == 0 {
		return chosen, earliest
	}
	chosen = slices.MaxFunc(runs, func(a, b span.Interval) int { return cmp.Compare(p.refusedIn(a), p.refusedIn(b)) })
	// A live console studies a long storm once a minute, and not at each new second.
	if whole := span.MinuteOf(chosen.To) * 60; q.Live && chosen.To < q.Incident.Span.To+aftermath && whole-max(chosen.From, q.Incident.Span.From) >= settledAfter {
		chosen.To = whole
	}
	if chosen.Seconds() > longestStudy {
		chosen.From = max(chosen.From, min(chosen.To-longestStudy, span.MinuteOf(p.worstMoment(chosen)-longestStudy/2)*60))
		chosen.To = chosen.From + longestStudy
	}
	return chosen, runs[0]
}

// limits returns those that the incident's last throttles met.
func (q Question) limits() []quotas.Limit {
	return q.Series.LimitsAt(max(q.Incident.Span.From, q.Incident.Span.To-store.Settling))
}

// advise learns the callers in a stretch, and finds what they could change.
func (p past) advise(q Question, iv, earliest span.Interval) advised {
	s, a := q.Series, advised{studied: iv, held: q.Ledger.Held(iv), refused: p.refusedIn(iv)}
	if !s.Buckets[q.Member].HasLimit() {
		return a // there are no levels to chart, and nothing to check a change against
	}
	if q.Charts {
		a.Chart, a.ChartFrom = p.chart(q.Incident.Span, iv)
	}
	limits := slices.Clone(q.limits())
	switch agreement := fit.OfRead(s.Minutes(p.stretch), q.Member, limits[q.Member], p.stretch.From, q.Unread); {
	case agreement == fit.OnlyErrors:
		return a
	case agreement.Disagrees():
		if a.Fitted = q.Fits.Limit(s, q.Member, iv); a.Fitted.Capacity > 0 {
			limits[q.Member] = a.Fitted
		} else if agreement == fit.LimitLooksLower {
			return a // the calls shown cannot have caused it, so no change to them can be checked
		}
	}
	return p.withRemedies(a, q, limits, earliest)
}

// withRemedies returns a with the callers of its stretch, and what they could change.
func (p past) withRemedies(a advised, q Question, limits []quotas.Limit, earliest span.Interval) advised {
	midStorm := fit.MidStorm(q.Series, q.Member, limits[q.Member], a.studied)
	in, learned := p.incident(q, limits, a.studied, midStorm)
	a.Triggers = findTriggers(q, learned, a.studied, &in)
	if len(a.Chart) > 0 {
		in.Chart[0] = int(a.ChartFrom - a.studied.From)
		in.Chart[1] = in.Chart[0] + len(a.Chart)
	}
	// A storm that was read in slices shows its unthrottled demand only where it began.
	if midStorm && earliest.To <= a.studied.From {
		start, _ := p.incident(q, limits, earliest, fit.MidStorm(q.Series, q.Member, limits[q.Member], earliest))
		in.Start = remedy.Advise(start).Wanted
	}
	a.Advice, a.MidStorm, a.fates = remedy.Advise(in), midStorm, fatesOf(learned, q.Member, in.Refused)
	for _, c := range learned {
		a.Callers = append(a.Callers, c.Who())
	}
	culprit, _ := p.tokens.culprit(a.blames)
	a.Habit = habitOf(learned, culprit, q.Member)
	if i := slices.IndexFunc(a.Callers, func(w streams.Who) bool { return !w.Pooled && w.Caller == culprit }); i >= 0 && in.Callers[i].Failing != nil {
		a.Advice = remedy.Mend(in, a.Advice, i)
	}
	return a
}

// runs returns the stretches with throttles in which no silence can be a gap: each second was read, or has calls.
func (p past) runs() (runs []span.Interval) {
	start, throttled := p.stretch.From, false
	for at := start; at <= p.stretch.To; at++ {
		if i := at - p.stretch.From; at < p.stretch.To && p.seconds[i].Read {
			throttled = throttled || p.refused[i] > 0
			continue
		}
		if throttled {
			runs = append(runs, span.New(start, at))
		}
		start, throttled = at+1, false
	}
	return runs
}

func within[T any](p past, values []T, iv span.Interval) []T {
	return values[iv.From-p.stretch.From : iv.To-p.stretch.From]
}

func (p past) refusedIn(iv span.Interval) float64 { return stats.Sum(within(p, p.refused, iv)) }

// worstMoment returns the first second with the most throttles.
func (p past) worstMoment(iv span.Interval) int64 {
	refused := within(p, p.refused, iv)
	return iv.From + int64(slices.Index(refused, slices.Max(refused)))
}

// chart returns an incident's seconds, with some before and after, or as many as are shown around its worst minute.
func (p past) chart(incident, studied span.Interval) (chart []ChartSecond, from int64) {
	const lead, shortest, longest = 15, 90, 600
	seconds := max(shortest, min(longest, incident.Seconds()+4*lead))
	worst := studied.From
	for at := worst; at < studied.To; at += lead {
		if p.refusedIn(span.New(at, at+minute).Clip(studied)) > p.refusedIn(span.New(worst, worst+minute).Clip(studied)) {
			worst = at
		}
	}
	from = max(p.stretch.From, incident.From-lead, min(worst-seconds/3, incident.To+3*lead-seconds))
	return slices.Clone(within(p, p.seconds, span.New(from, min(from+seconds, p.stretch.To)))), from
}

// incident learns the traffic of a stretch.
func (p past) incident(q Question, limits []quotas.Limit, iv span.Interval, midStorm bool) (remedy.Incident, []*streams.Caller) {
	s, learned := q.Series, streams.Callers(q.Series, iv, nil, nil)
	in := remedy.Incident{
		Limits: limits, Bucket: q.Member, Refused: within(p, p.refused, iv), Level: within(p, p.level, iv),
		MidStorm: midStorm, Least: s.Buckets[q.Member].Limit,
		GoesOn: iv.To < q.Incident.Span.To || (iv.To < q.Watermark && q.Unread.Holds(iv.To)),
	}
	if limits[q.Member] != q.limits()[q.Member] { // the mirror's levels are those of another limit
		in.Level = levels(limits[q.Member], within(p, p.seconds, iv))
	}
	for _, b := range s.Buckets {
		in.Names, in.CountsTasks = append(in.Names, b.Name), append(in.CountsTasks, b.ID.CountsTasks())
	}
	in.Callers = p.callersOf(q, learned, iv, in.MidStorm)
	return in, learned
}

// levels follows a bucket of some limit through seconds, and returns its tokens at the start of each.
func levels(limit quotas.Limit, seconds []ChartSecond) (tokens []float64) {
	now := limit.Capacity
	for _, s := range seconds {
		tokens = append(tokens, now)
		if now = max(0, min(limit.Capacity, now+limit.Refill-float64(s.Demand))); s.Throttled > 0 {
			now = 0
		}
	}
	return tokens
}

// fatesOf returns what became of a bucket's throttles.
func fatesOf(callers []*streams.Caller, member int, refused []float64) (fates streams.Fates) {
	for _, c := range callers {
		if c.Cost[member] == 0 {
			continue
		}
		fates.Pending += c.Pending
		for i, n := range refused {
			if n > 0 {
				fates.Throttled, fates.Failed = fates.Throttled+c.Throttled[i], fates.Failed+c.Failed[i]
			}
		}
	}
	return fates
}
