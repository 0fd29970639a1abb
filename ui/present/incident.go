package present

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// ThrottledSeconds runs from an incident's first throttled second to its last, as the verdict names them.
// Unlike that of other spans, its To is inside it.
func ThrottledSeconds(in *model.Incident) model.Span {
	return model.Span{From: in.Span.From, To: in.Span.To.Add(-time.Second)}
}

// IncidentTime names an incident's first and last throttled second, and the zone.
func IncidentTime(c words.Calendar, in *model.Incident) string {
	s := ThrottledSeconds(in)
	if !s.To.After(s.From) {
		return c.Zoned(s.From)
	}
	return c.Between(s.From, s.To)
}

// IncidentLength says how long an incident lasted, its last second included.
func IncidentLength(in *model.Incident) Text {
	length := words.Duration(in.Span.To.Sub(in.Span.From))
	if in.Ongoing {
		return say(Bad, length+" so far")
	}
	return say(Plain, length)
}

// IncidentThrottled is an incident's throttled calls: a bound if it holds or runs into time that was not read.
// The board is that of the incident, or nil.
func IncidentThrottled(board *model.Board, in *model.Incident) Number {
	if in.Modelled {
		return Failures(estimated(float64(in.Throttled)))
	}
	var gaps []model.Span
	if board != nil && board.Bucket(in.Bucket) != nil {
		gaps = board.Bucket(in.Bucket).Gaps
	}
	touches := func(gap model.Span) bool { return gap.To.After(in.Span.From) && !gap.From.After(in.Span.To) }
	return FailuresOrMore(observed(in.Throttled), slices.ContainsFunc(gaps, touches))
}

// Caution says that an incident's throttles were not seen, if so.
func Caution(in *model.Incident) Fact {
	fact := Fact{Label: "Caution"}
	if in.Modelled {
		fact.Text = say(Muted, "The data has no error codes, so these throttles are headroom's estimate.")
	}
	return fact
}

// manyCallers reports whether even the busiest caller took too little to be blamed alone.
func manyCallers(in *model.Incident) bool {
	return in.Culprit != "" && in.CulpritShare < words.LeastShareToBlame
}

// Blamed names who caused an incident, for a list. It is empty if that is not known.
func Blamed(in *model.Incident) string {
	if manyCallers(in) {
		return "many callers together"
	}
	return in.Culprit
}

// Cause says who caused an incident, and by what measure.
func Cause(in *model.Incident) Fact {
	fact := Fact{Label: "Cause"}
	took := " took " + words.Percent(in.CulpritShare) + " of the tokens as the bucket emptied."
	switch {
	case in.Culprit == "":
	case manyCallers(in):
		fact.Text = say(Plain, "Many callers together. The busiest, ").and(Strong, in.Culprit).and(Plain, ",").and(Muted, took)
	default:
		fact.Text = say(Strong, in.Culprit).and(Muted, took)
	}
	return fact
}

// Harm tells throttles that only slowed their callers from those that made calls fail, given how many did.
func Harm(failed model.Figure) Fact {
	fact := Fact{Label: "Harm"}
	switch n := Whole(failed); {
	case !n.Known():
	case n.Value == 0:
		fact.Text = say(Plain, "Only delay.").and(Muted, " Every throttled call seems to have succeeded on a retry.")
	default:
		fact.Text = say(Bad, "About "+words.Count(int(n.Value), "call")).and(Plain, " failed for good").and(Muted, ", with no retry left.")
	}
	return fact
}

// VictimSessions names the worst hit of a victim that is the culprit's own sessions. It follows the victim's name or count.
func VictimSessions(in *model.Incident, v model.Victim) Text {
	const named = 2
	if v.SessionCount == 0 || len(in.VictimSessions) == 0 {
		return nil
	}
	return say(Muted, ": "+SomeOf(in.VictimSessions, v.SessionCount, named).String())
}

// VictimName names a caller that was throttled, and says so if the fix changes it as well.
func VictimName(in *model.Incident, v model.Victim) Text {
	if slices.Contains(in.OtherCauses, v.Name) {
		return say(Plain, v.Name).and(Muted, " (also a cause)")
	}
	return say(Plain, v.Name)
}

// Victims names the other callers that an incident hit worst, and counts the rest.
func Victims(in *model.Incident, most int) Fact {
	fact := Fact{Label: "Victims"}
	if len(in.Victims) == 0 {
		if !in.Modelled && in.Culprit != "" { // else nobody is known to have been spared
			fact.Text = say(Muted, "No other caller was throttled.")
		}
		return fact
	}
	var each []Text
	for _, v := range lists.First(in.Victims, most) {
		each = append(each, slices.Concat(VictimName(in, v).and(Muted, " had "+words.Count(v.Throttled, "call")+" throttled"), VictimSessions(in, v)))
	}
	if rest := len(in.Victims) - most; rest > 0 {
		each = append(each, say(Muted, "and "+words.Count(rest, "more caller")))
	}
	fact.Text = joined("; ", each...).and(Muted, ".")
	return fact
}

// Fixes are the ways to prevent an incident, best first, and in the order of its Remedies if it has any.
// Only one that ends the throttling is Good. If there is none, one text says so.
func Fixes(in *model.Incident) (fixes []Text) {
	for _, r := range in.Remedies {
		fixes = append(fixes, Remedy(r))
	}
	switch {
	case len(fixes) > 0:
	case in.Fix == "":
		fixes = []Text{say(Muted, "None could be found from this data.")}
	default: // advice that no replay checked
		for _, advice := range slices.Concat([]string{in.Fix}, in.Alternatives) {
			fixes = append(fixes, say(Good, advice))
		}
	}
	return fixes
}

// Remedy is the text of a remedy, which is Good only if it ends the throttling.
func Remedy(r model.Remedy) Text {
	if r.Partial {
		return say(Warning, r.Text)
	}
	return say(Good, r.Text)
}

// LimitWith is the limit against which a remedy was replayed.
func LimitWith(b *model.Bucket, in *model.Incident, r model.Remedy) quotas.Limit {
	if in.Wanted.Capacity > 0 && slices.ContainsFunc(r.Changes, func(c model.Change) bool { return c.Kind == "limit" }) {
		return in.Wanted
	}
	return b.Limit
}
