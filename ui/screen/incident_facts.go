package screen

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// throttledSeconds runs from an incident's first second to its last, as the verdict names them.
func throttledSeconds(in model.Incident) model.Span {
	return model.Span{From: in.Span.From, To: in.Span.To.Add(-time.Second)}
}

// incidentLosses is a bound if the incident holds or runs into time that was not read.
func incidentLosses(s Scene, in model.Incident) draw.Line {
	if in.Modelled {
		return lost(model.Figure{Value: float64(in.Throttled), Basis: model.Estimated})
	}
	b := cmp.Or(s.boardOf(in.Target), &model.Board{}).Bucket(in.Bucket)
	touches := func(gap model.Span) bool { return gap.To.After(in.Span.From) && !gap.From.After(in.Span.To) }
	return lostOrMore(observed(in.Throttled), b != nil && slices.ContainsFunc(b.Gaps, touches))
}

func patternName(p model.Pattern) string {
	if p == model.FanOut {
		return string(p)
	}
	return strings.ReplaceAll(string(p), "-", " ")
}

// victimsNamed is how many of those hit worst a panel names. The Callers screen has them all.
const victimsNamed = 3

func victim(in model.Incident, v model.Victim) draw.Line {
	return draw.Text(draw.Plain, v.Name).Add(draw.Muted, ": "+count(v.Throttled)+" throttled"+words.MarkIfCause(v.Name, in.OtherCauses))
}

// gaveUp shows a count of calls that failed for good.
func gaveUp(f model.Figure) draw.Line {
	if f.Known() && f.Value == 0 {
		return draw.Text(draw.Muted, "0")
	}
	return lost(f)
}

// harm says whether throttles were only a delay.
func harm(failed model.Figure) draw.Line {
	switch {
	case !failed.Known():
		return nil
	case failed.Value == 0:
		return draw.Text(draw.Plain, "delay only").Add(draw.Muted, ": the refused calls seem to have been retried until they passed")
	}
	return lost(failed).Add(draw.Plain, " failed for good").Add(draw.Muted, ": their callers gave up")
}

func culprit(in model.Incident) draw.Line {
	if in.Culprit == "" {
		return nil
	}
	return draw.Text(draw.Bold, in.Culprit).Add(draw.Muted, " took "+words.Percent(in.CulpritShare))
}

// victimFacts give each of those hit worst a row.
func victimFacts(in model.Incident) (facts []draw.Fact) {
	if len(in.Victims) == 0 && !in.Modelled {
		return []draw.Fact{{Label: "Victims", Value: draw.Text(draw.Muted, "no other caller was refused")}}
	}
	label := "Victims"
	for _, v := range in.Victims[:min(len(in.Victims), victimsNamed)] {
		facts, label = append(facts, draw.Fact{Label: label, Value: victim(in, v)}), ""
	}
	return append(facts, draw.Fact{Label: "", Value: andMore(len(in.Victims) - victimsNamed)})
}

func settings(r model.Remedy) draw.Line {
	var parts []draw.Line
	for _, s := range r.Settings {
		part := draw.Text(draw.Muted, s.Tool+" ").Add(draw.Accent|draw.Bold, s.Name)
		if s.Lists {
			parts = append(parts, part.Add(draw.Plain, " with "+s.Value+" names"))
		} else {
			parts = append(parts, part.Add(draw.Accent|draw.Bold, " "+s.Value))
		}
	}
	return draw.Joined(", ", parts...)
}

// fixFacts give one remedy in full. They come before anything that can run long, so that a short panel has them.
func fixFacts(in model.Incident, remedy int) []draw.Fact {
	if remedy >= len(in.Remedies) {
		if in.Fix == "" {
			return []draw.Fact{{Label: "Fix", Value: draw.Text(draw.Muted, "none found that the mirror shows to work")}}
		}
		return []draw.Fact{{Label: "Fix", Value: draw.Text(draw.Good|draw.Bold, in.Fix)}}
	}
	label, r := "Fix", in.Remedies[remedy]
	if len(in.Remedies) > 1 {
		label += " " + count(remedy+1)
	}
	return []draw.Fact{{Label: label, Value: draw.Text(remedyInk(r)|draw.Bold, r.Text)}, {Label: "Setting", Value: settings(r)}}
}

// remedyInk is green only for a remedy that ends the throttling.
func remedyInk(r model.Remedy) draw.Ink {
	if r.Partial {
		return draw.Warning
	}
	return draw.Good
}

// briefIncident says what stops it, who did it and who was hurt.
func briefIncident(in model.Incident) []draw.Fact {
	in.Remedies = in.Remedies[:min(len(in.Remedies), 1)]
	return slices.Concat(fixFacts(in, 0), []draw.Fact{{Label: "Culprit", Value: culprit(in)}, {Label: "Harm", Value: harm(in.Failed)}}, victimFacts(in))
}

// incidentStory is all that is known of an incident, with one remedy selected.
func incidentStory(s Scene, in model.Incident, remedy int) []draw.Fact {
	facts := fixFacts(in, remedy)
	for i, other := range in.Remedies {
		if i != remedy {
			facts = append(facts, draw.Fact{Label: "Or " + count(i+1), Value: draw.Text(draw.Plain, other.Text)})
		}
	}
	facts = append(facts, draw.Fact{Label: "What", Value: draw.Text(draw.Plain, in.Summary)}, draw.Fact{Label: "Pattern", Value: draw.Text(draw.Plain, patternName(in.Pattern))})
	facts = append(facts, victimFacts(in)...)
	if in.Modelled {
		facts = append(facts, draw.Fact{Label: "Note", Value: draw.Text(draw.Muted, "The data has no error codes, so these throttles are the mirror's.")})
	}
	if b := s.bucket(in.Bucket); b != nil {
		st := s.bucketStatus(b) // whether a fix has worked
		facts = append(facts, draw.Fact{Label: "Now", Value: draw.Joined(" · ", draw.Text(st.Ink, st.Word), forecast(s, b))})
	}
	return facts
}

func otherLimitFacts(board *model.Board, other *model.OtherLimitCount) []draw.Fact {
	facts := []draw.Fact{{Label: "Advice", Value: draw.Text(draw.Good, other.Advice)}}
	hits := groupsHit(board, other.Kind)
	if len(hits) == 0 {
		return append(facts, draw.Fact{Label: "What", Value: draw.Text(draw.Plain, words.Count(other.Count, "error")+" in this window, apart from the calls that ECS's rate buckets refused.")})
	}
	var groups []draw.Line
	for _, hit := range hits {
		groups = append(groups, draw.Text(draw.Plain, hit.group.name()).Add(draw.Muted, " ("+count(hit.Count)+")"))
	}
	return append(facts, draw.Fact{Label: "AWS said", Value: draw.Text(draw.Plain, hits[0].Example)}, draw.Fact{Label: "Hit", Value: draw.Joined(", ", groups...)})
}

// unrefused shows the rate that callers would have had without throttles, which no record shows.
func unrefused(rate float64) draw.Line {
	return figure(model.Figure{Value: rate, Basis: model.Estimated}, "/s")
}

// supportFacts are what a request for a higher limit must state.
func supportFacts(s Scene, in model.Incident) []draw.Fact {
	needed := draw.Text(draw.Muted, "probably not: change the caller first")
	switch {
	case in.NeedsQuota:
		needed = draw.Text(draw.Warning, "yes: no change to the callers is enough")
	case len(in.Remedies) == 0:
		needed = draw.Text(draw.Muted, "not known: no change to the callers could be checked")
	}
	var current, wanted, rates draw.Line
	if b := s.bucket(in.Bucket); b != nil {
		current = draw.Concat(draw.Text(draw.Plain, limit(b.Limit)), draw.Blank(1), origin(b))
		if misfit(b) && b.Fitted.Capacity > 0 {
			current = current.Add(draw.Warning, " but the data fits "+b.Fitted.String())
		}
	}
	if in.Wanted.Capacity > 0 {
		wanted = draw.Text(draw.Plain, limit(in.Wanted))
	}
	if in.PeakRate > 0 {
		rates = draw.Concat(unrefused(in.PeakRate), draw.Text(draw.Plain, " peak, "), unrefused(in.Sustained), draw.Text(draw.Plain, " sustained")).Add(draw.Muted, ", had none been refused")
	}
	return []draw.Fact{
		{Label: "Needed", Value: needed},
		{Label: "Where", Value: draw.Text(draw.Plain, cmp.Or(in.Target.Account, "unknown account")+", "+cmp.Or(in.Target.Region, "unknown Region"))},
		{Label: "Category", Value: draw.Text(draw.Plain, string(in.Bucket))},
		{Label: "Present", Value: current},
		{Label: "Wanted", Value: wanted},
		{Label: "Rates", Value: rates},
		{Label: "Window", Value: draw.Text(draw.Plain, newClock(time.UTC, NoDay).ZonedInterval(throttledSeconds(in)))}, // Support asks for UTC
		{Label: "Requests", Value: draw.Text(draw.Plain, strings.Join(in.RequestIDs, " "))},
	}
}

// remedyCharts draws an incident's seconds, and beside them the same seconds with a remedy applied, to the same scales.
func remedyCharts(s Scene, in model.Incident, remedy int, a draw.Area) []draw.Line {
	b := s.bucket(in.Bucket)
	if b == nil || len(in.Points) == 0 {
		return nil
	}
	var fixed []model.Point
	if remedy < len(in.Remedies) {
		fixed = in.Remedies[remedy].Points
	}
	span := time.Duration(max(len(in.Points), len(fixed))) * time.Second
	before := chart.Chart{Calendar: s.Clock.Calendar, Unit: words.Unit(b.ID) + "s", Limit: b.Limit, End: in.PointsFrom.Add(span), Span: span, Series: chart.OfPoints(in.Points, in.PointsFrom)}
	for _, p := range slices.Concat(in.Points, fixed) {
		before.Peak = max(before.Peak, p.Demand)
	}
	left := s.panel(a, "As it happened")
	left.Note = outcome(incidentLosses(s, in), in.Failed, a.Width/2-left.Title.Width())
	if len(fixed) == 0 {
		return left.Draw(before.Draw(left.Inner()))
	}
	r, after := in.Remedies[remedy], before
	after.Series = chart.OfPoints(fixed, in.PointsFrom)
	if slices.ContainsFunc(r.Changes, func(c model.Change) bool { return c.Kind == "limit" }) && in.Wanted.Capacity > 0 {
		after.Limit = in.Wanted
	}
	left.Width /= 2
	right := s.panel(a.WithWidth(a.Width-left.Width), "With fix "+count(remedy+1))
	right.Note = outcome(lost(observed(r.ThrottledAfter)), observed(r.FailedAfter), right.Width-right.Title.Width())
	return draw.Beside(left.Draw(before.Draw(left.Inner())), right.Draw(after.Draw(right.Inner())))
}

// outcome counts a whole incident's throttles, and its failures if there is room.
func outcome(throttled draw.Line, failed model.Figure, room int) draw.Line {
	short := throttled.Add(draw.Muted, " throttled")
	if !failed.Known() {
		return short
	}
	const edges = 9
	return draw.FirstFitting(room-edges, draw.Joined(", ", short, gaveUp(failed).Add(draw.Muted, " failed")), short)
}
