package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

// fitOf compares the throttles observed in one lane with what any timing of the calls could give.
// Lanes that a RunTask ties together are judged together, since its throttle names none of them.
func fitOf(lanes []totals, lane int) Fit {
	if t := lanes[lane]; (t.observed == 0 && t.modelled == 0) || t.blind > t.demand/2 {
		return Untested
	}
	observed, fewest, most := 0.0, 0.0, 0.0
	for _, t := range lanes {
		observed += float64(t.observed)
		fewest, most = max(fewest, t.fewest), most+t.most
	}
	const share, calls = 0.05, 2 // the give and take
	switch {
	case observed < fewest*(1-share)-calls:
		return LimitLooksHigher
	case observed > most*(1+share)+min(most, calls):
		return LimitLooksLower
	}
	return Agrees
}

// around returns up to an hour of iv around a lane's worst minute, leaving out idle time at the ends.
func around(minutes []summary, iv interval) interval {
	if len(minutes) == 0 {
		return interval{}
	}
	trouble := func(s summary) int {
		if s.trouble == nil {
			return 0
		}
		return max(s.trouble.observed, s.trouble.modelled)
	}
	iv = iv.clip(interval{int64(minutes[0].minute) * 60, int64(minutes[len(minutes)-1].minute)*60 + 60})
	worst := slices.MaxFunc(minutes, func(a, b summary) int { return trouble(a) - trouble(b) })
	from := max(iv.from, min(iv.to-learnFrom, int64(worst.minute)*60-learnFrom/2))
	return interval{from, min(iv.to, from+learnFrom)}
}

// evidence is what the throttled seconds of a stretch say of the real limit.
type evidence struct {
	observed int
	// refills is the tokens taken in each throttled second that followed another: the bucket
	// stayed empty, so that is what it gained.
	refills []float64
	// followsLoad is false when busier seconds than the throttled ones mostly passed, as no limit would allow.
	followsLoad bool
}

func (s *series) evidence(lane int, iv interval) (e evidence) {
	var passed, throttled []float64 // tokens asked for in each second and the one before
	var before laneSecond
	previous := int64(0)
	for sec := range s.seconds(iv, iv.to) {
		l := sec.lanes[lane]
		if sec.at != previous+1 {
			before = laneSecond{}
		}
		if load := float64(l.demand + before.demand); l.observed == 0 {
			passed = append(passed, load)
		} else {
			throttled = append(throttled, load)
			e.observed += l.observed
			if before.observed > 0 {
				e.refills = append(e.refills, float64(l.taken))
			}
		}
		before, previous = l, sec.at
	}
	if len(throttled) > 0 {
		typical := quantile(throttled, 0.5)
		passed = slices.DeleteFunc(passed, func(load float64) bool { return load < typical })
	}
	e.followsLoad = len(throttled) == 0 || len(passed) < 2*len(throttled)
	return e
}

// fittedLimit returns the limit under which the mirror refuses about as many calls in iv as AWS did.
// It is zero if no limit of at least a tenth of the assumed one explains the throttles.
func (s *series) fittedLimit(lane int, iv interval) quotas.Limit {
	if c := &s.fitted[lane]; c.version != s.version || c.stretch != iv {
		*c = fitted{s.version, iv, s.searchLimit(lane, iv)}
	}
	return s.fitted[lane].limit
}

// fitted caches a search, which a bucket and its incident mostly share.
type fitted struct {
	version int
	stretch interval
	limit   quotas.Limit
}

func (s *series) searchLimit(lane int, iv interval) quotas.Limit {
	e := s.evidence(lane, iv)
	if !e.followsLoad {
		return quotas.Limit{}
	}
	var flows []flow
	for _, st := range s.streams(iv) {
		flows = addFlow(flows, int(iv.seconds()), st.cost, st.attempts(), 0, 1)
	}
	assumed := s.buckets[lane].Limit
	pods := assumed.Refill - s.limits[lane].Refill
	const steps, enough = 100, 5
	limitAt := func(step int) quotas.Limit {
		scale := float64(step) / steps
		limit := quotas.Limit{Capacity: max(1, math.Round(assumed.Capacity*scale)), Refill: roundRate(assumed.Refill * scale)}
		if len(e.refills) >= enough {
			limit.Refill = roundRate(mean(e.refills) + pods)
		}
		return limit
	}
	limits := slices.Clone(s.limits)
	refused := func(step int) int {
		limits[lane] = limitAt(step)
		limits[lane].Refill = max(0, limits[lane].Refill-pods)
		return refusals(limits, flows, lane, e.observed+1)
	}
	step, ok := smallest(steps/10, 1000*steps, func(step int) bool { return refused(step) <= e.observed })
	if !ok || (step == steps/10 && 2*refused(step) < e.observed) {
		return quotas.Limit{}
	}
	return limitAt(step)
}

func roundRate(rate float64) float64 {
	if rate >= 5 {
		return math.Round(rate)
	}
	return max(0.01, math.Round(rate*20)/20)
}

func fitNote(b *Bucket) string {
	var note string
	switch b.Fit {
	case LimitLooksHigher:
		note = fmt.Sprintf("AWS refused %s where a limit of %s would refuse about %.0f. "+
			"The limit may have been raised, or throttled calls may be missing from the data.",
			words.Count(int(b.Observed.Value), "call"), b.Limit, b.Modelled.Value)
	case LimitLooksLower:
		note = fmt.Sprintf("AWS refused %s where a limit of %s would refuse about %.0f. "+
			"The limit may be lower, or calls that the data does not show may share it.",
			words.Count(int(b.Observed.Value), "call"), b.Limit, b.Modelled.Value)
	default:
		return ""
	}
	switch {
	case b.Fitted.Capacity == 0:
		return note
	case b.Observed.Value == 0:
		return fmt.Sprintf("%s It would have to be at least %s; to use that, pass --quota %s=%[2]s.", note, b.Fitted, b.ID)
	}
	return fmt.Sprintf("%s %s would fit; to use it, pass --quota %s=%[2]s.", note, b.Fitted, b.ID)
}
