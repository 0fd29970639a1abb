package screen

import (
	"slices"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// victimsNamed is how many of those hit worst a panel names. The Callers screen has them all.
const victimsNamed = 3

func settings(r model.Remedy) draw.Line {
	var parts []draw.Line
	for _, s := range r.Settings {
		part := muted(s.Tool+" ").Add(draw.Accent|draw.Bold, s.Name)
		if s.Lists {
			parts = append(parts, part.Add(draw.Plain, " with "+s.Value+" names"))
		} else {
			parts = append(parts, part.Add(draw.Accent|draw.Bold, " "+s.Value))
		}
	}
	return draw.Joined(", ", parts...)
}

// fixFacts give one fix in full. They come before anything that can run long, so that a short panel has them.
func fixFacts(in *model.Incident, label string, chosen int) []draw.Fact {
	facts := []draw.Fact{fact(label, inked(present.Fixes(in)[chosen]).With(draw.Bold))}
	if chosen < len(in.Remedies) {
		facts = append(facts, fact("Setting", settings(in.Remedies[chosen])))
	}
	return facts
}

// briefIncident says what stops it, who did it and why, and who was hurt.
func briefIncident(s Scene, in *model.Incident) []draw.Fact {
	label := "Fix"
	if s.wideCause(in) != nil { // the verdict has the one for everywhere
		label = "Fix here"
	}
	return slices.Concat(fixFacts(in, label, 0), inkedFacts(present.Cause(in)), inkedFacts(present.Why(in)...),
		inkedFacts(present.Harm(in.Failed), present.Victims(in, victimsNamed)))
}

// incidentStory is all that is known of an incident, with one fix chosen.
func incidentStory(s Scene, in *model.Incident, chosen int) []draw.Fact {
	fixes, label := present.Fixes(in), "Fix"
	if len(fixes) > 1 {
		label += " " + count(chosen+1)
	}
	facts := append(fixFacts(in, label, chosen), inkedFacts(present.Why(in)...)...)
	for i, other := range fixes {
		if i != chosen {
			facts = append(facts, fact("Fix "+count(i+1), plain(other.String())))
		}
	}
	facts = append(facts, inkedFacts(
		present.Caution(in), present.Stopped(s.Board, in, s.Clock.Stamp), present.Cause(in), present.Harm(in.Failed),
		present.Victims(in, victimsNamed), present.Pattern(in))...)
	cause := s.Snapshot.CauseOf(in)
	facts = slices.Concat(facts, inkedFacts(present.Who(in)...), inkedFacts(present.InAll(cause), present.FixForAll(cause, in)))
	if b := s.bucket(in.Bucket); b != nil {
		facts = append(facts, inkedFacts(present.Forecast(b, s.Snapshot.Horizon, s.Clock.Stamp))...)
	}
	return append(facts, fact("Summary", plain(in.Summary)))
}

func (s Scene) incidentThrottled(in *model.Incident) draw.Line {
	return number(present.IncidentThrottled(s.Accounts().Board(in.Target), in))
}
