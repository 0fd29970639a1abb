package present

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// The facts here come from an incident's own seconds. The same role may do something else in the rest of the window.

// Why says why an incident's culprit calls, where that is known: its calls fail, or something starts its runs.
func Why(in *model.Incident) []Fact { return []Fact{CulpritError(in), Trigger(in)} }

// Who is what it takes to find an incident's culprit.
func Who(in *model.Incident) []Fact { return []Fact{Role(in), Tool(in), Sessions(in)} }

// WhoInALine is Who for a chat.
func WhoInALine(in *model.Incident) string {
	var parts []string
	for _, fact := range Who(in) {
		if len(fact.Text) > 0 {
			parts = append(parts, strings.ToLower(fact.Label)+" "+fact.Text.String())
		}
	}
	return strings.Join(parts, "; ")
}

// CulpritError gives the error with which most of the culprit's admitted calls failed.
func CulpritError(in *model.Incident) Fact {
	fact := Fact{Label: "Error"}
	if e := in.CulpritError; e != nil {
		fact.Text = say(Plain, words.Count(e.Count, "admitted call")+" failed with ").and(Bad, cmp.Or(e.Code, "the same error"))
		if message := strings.TrimRight(strings.Join(strings.Fields(e.Message), " "), ". "); message != "" {
			fact.Text = fact.Text.and(Plain, `: "`+message+`"`)
		}
		fact.Text = fact.Text.and(Plain, ".")
	}
	return fact
}

// Trigger says what starts the culprit's runs.
func Trigger(in *model.Incident) Fact {
	fact := Fact{Label: "Trigger"}
	if t := in.Trigger; t != nil {
		fact.Text = say(Plain, "Its runs follow ").and(Strong, t.What).and(Muted, ": "+Count(t.Count).String()+" of them started a run.")
	}
	return fact
}

// Role is the ARN of the culprit's role.
func Role(in *model.Incident) Fact { return Fact{"Role", say(Plain, in.CulpritARN)} }

// Tool is the culprit's tool with its version. Without a version, the culprit's name tells all that is known.
func Tool(in *model.Incident) Fact {
	fact := Fact{Label: "Tool"}
	if in.CulpritVersion != "" {
		fact.Text = say(Plain, cmp.Or(in.CulpritTool, "version")+" "+in.CulpritVersion)
	}
	return fact
}

// sessionsNamed is how many sessions a sentence names. A task's has 32 characters.
const sessionsNamed = 3

// Sessions names the culprit's sessions that took most tokens.
func Sessions(in *model.Incident) Fact {
	if len(in.CulpritSessions) == 1 && in.CulpritSessionCount <= 1 {
		return Fact{"Session", say(Plain, in.CulpritSessions[0])}
	}
	return Fact{"Sessions", SomeOf(in.CulpritSessions, in.CulpritSessionCount, sessionsNamed)}
}

// SomeOf gives the first few of so many names, and counts the rest.
func SomeOf(names []string, all, most int) Text {
	named := lists.First(names, most)
	text := say(Plain, strings.Join(named, ", "))
	if rest := max(all, len(names)) - len(named); rest > 0 && len(named) > 0 {
		return text.and(Muted, " and "+Count(rest).String()+" more")
	}
	return text
}

// PatternName names the shape of the traffic behind an incident.
func PatternName(p model.Pattern) string {
	if p == model.FanOut {
		return string(p)
	}
	return strings.ReplaceAll(string(p), "-", " ")
}

// Pattern gives the shape of the traffic behind an incident, and what helps to find the code that makes it.
func Pattern(in *model.Incident) Fact {
	var retries Text
	if in.CulpritRetryMode != "" {
		retries = say(Plain, in.CulpritRetryMode+" retry mode")
	}
	return Fact{"Pattern", joined("; ", say(Plain, PatternName(in.Pattern)), say(Plain, in.CulpritRoutine),
		busiest("", in.CulpritActions), busiest("cluster ", in.CulpritClusters), retries)}
}

func busiest(label string, parts []model.Part) Text {
	const named = 2
	names := lists.Map(lists.First(parts, named), func(p model.Part) Text { return say(Plain, p.Name) })
	if len(names) == 0 {
		return nil
	}
	text := slices.Concat(say(Plain, label), joined(", ", names...))
	if len(parts) > named { // a snapshot has only the busiest, so their number is not known
		return text.and(Plain, " and others")
	}
	return text
}
