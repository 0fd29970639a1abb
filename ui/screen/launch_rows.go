package screen

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// launchRow has one of its fields set.
type launchRow struct {
	group   *model.LaunchGroup
	service *model.ServiceUse
}

func actionID(service, action string) string { return service + " " + action }

func (r launchRow) id() string {
	if r.group == nil {
		return actionID(r.service.Service, r.service.Action)
	}
	return r.name()
}

// lastTrouble is when it last lost a launch or had a call refused. It is zero if it never did.
func (r launchRow) lastTrouble() (last time.Time) {
	if r.group == nil {
		return r.service.LastThrottle
	}
	for _, reason := range r.group.Reasons {
		if reason.Last.After(last) {
			last = reason.Last
		}
	}
	return last
}

func lastColumn(s Scene, from int) draw.Column[launchRow] {
	return draw.Column[launchRow]{Title: "WHEN", From: from, Text: func(r launchRow) draw.Line { return s.since(r.lastTrouble()) }}
}

func (r launchRow) name() string {
	if r.group == nil {
		return r.service.Name + " " + r.service.Action
	}
	return cmp.Or(r.group.Group, "(no service or family named)")
}

func launchRows(board *model.Board) (rows []launchRow) {
	for _, g := range pointers(board.Launches) {
		rows = append(rows, launchRow{group: g})
	}
	for _, u := range pointers(board.OtherServices) {
		rows = append(rows, launchRow{service: u})
	}
	return rows
}

func shareOfRate(u *model.ServiceUse) model.Figure {
	if !u.Peak.Known() || !u.Limit.Known() || u.Limit.Value == 0 {
		return model.Figure{}
	}
	return model.Figure{Value: u.Peak.Value / u.Limit.Value, Basis: u.Peak.Basis}
}

func (r launchRow) status() status {
	switch {
	case r.service != nil && r.service.Throttled == 0 && r.service.Near:
		return StatusOf(model.StateAtRisk)
	case r.troubled():
		return StatusOf(model.StateThrottled)
	case r.group != nil && r.group.Started == 0, r.service != nil && !shareOfRate(r.service).Known():
		return status{glyph: "○", Ink: draw.Muted} // nothing shows how they went, or how close they came
	}
	return StatusOf(model.StateOK)
}

func (r launchRow) label() draw.Line { return r.status().Mark().Add(draw.Plain, r.name()) }

// seconds writes a time to start or to pull.
func seconds(f model.Figure) draw.Line {
	if !f.Known() {
		return draw.Text(draw.Faint, "-")
	}
	return draw.Text(draw.Plain, words.Duration(time.Duration(math.Round(f.Value))*time.Second))
}

func typical(d model.Durations) draw.Line {
	if !d.P50.Known() {
		return nil
	}
	return draw.Concat(seconds(d.P50), draw.Text(draw.Muted, " at the median, "), seconds(d.P95), draw.Text(draw.Muted, " at the 95th percentile"))
}

// outcomes is a count of a group's tasks, unknown if the data shows the fate of none.
func outcomes(g *model.LaunchGroup, n int) model.Figure {
	if g.Launched > 0 && g.Started+g.Failed == 0 {
		return model.Figure{}
	}
	return observed(n)
}

func launchColumns(s Scene) []draw.Column[launchRow] {
	return []draw.Column[launchRow]{
		{Title: "  SERVICE OR FAMILY", Short: "  GROUP", Squeeze: 18, Text: launchRow.label},
		{Title: "LAUNCHED", From: 50, Right: true, Text: func(r launchRow) draw.Line { return draw.Text(draw.Plain, count(r.group.Launched)) }},
		{Title: "STARTED", From: 70, Right: true, Text: func(r launchRow) draw.Line { return figure(outcomes(r.group, r.group.Started), "") }},
		{Title: "FAILED", Right: true, Text: func(r launchRow) draw.Line { return lost(outcomes(r.group, r.group.Failed)) }},
		{Title: "REFUSED", Right: true, Text: func(r launchRow) draw.Line { return lost(observed(r.group.Refused)) }},
		lastColumn(s, 66),
		{Title: "START", From: 88, Right: true, Text: func(r launchRow) draw.Line { return seconds(r.group.Start.P50) }},
		{Title: "P95", From: 100, Right: true, Text: func(r launchRow) draw.Line { return seconds(r.group.Start.P95) }},
		{Title: "PULL", From: 110, Right: true, Text: func(r launchRow) draw.Line { return seconds(r.group.Pull.P50) }},
		{Title: "P95", From: 110, Right: true, Text: func(r launchRow) draw.Line { return seconds(r.group.Pull.P95) }},
		{Title: "MAIN REASON", Short: "REASON", From: 56, Squeeze: 10, Text: func(r launchRow) draw.Line {
			if len(r.group.Reasons) == 0 {
				return nil
			}
			main := r.group.Reasons[0]
			return draw.Joined(" ", draw.Text(draw.Warning, cmp.Or(string(main.Kind), main.Example)), plus(len(r.group.Reasons)-1))
		}},
	}
}

func orDash(f model.Figure, unit string) draw.Line {
	if !f.Known() {
		return draw.Text(draw.Faint, "-")
	}
	return figure(f, unit)
}

func serviceColumns(s Scene) []draw.Column[launchRow] {
	return []draw.Column[launchRow]{
		{Title: "  ACTION", Squeeze: 26, Text: launchRow.label},
		{Title: "CALLS", From: 56, Right: true, Text: func(r launchRow) draw.Line { return orDash(r.service.Calls, "") }},
		{Title: "PEAK", Right: true, Text: func(r launchRow) draw.Line { return orDash(r.service.Peak, "/s") }},
		{Title: "LIMIT", Right: true, Text: func(r launchRow) draw.Line { return orDash(r.service.Limit, "/s") }},
		{Title: "USED", From: 70, Right: true, Text: func(r launchRow) draw.Line {
			if share := shareOfRate(r.service); share.Known() {
				return draw.Text(r.status().Ink, words.Percent(share.Value))
			}
			return nil
		}},
		{Title: "THROTTLED", Short: "LOST", Right: true, Text: func(r launchRow) draw.Line { return lost(observed(r.service.Throttled)) }},
		lastColumn(s, 76),
		{Title: "MAIN CALLER", From: 96, Squeeze: 12, Text: func(r launchRow) draw.Line {
			if len(r.service.Callers) == 0 {
				return nil
			}
			return draw.Joined(" ", draw.Text(draw.Plain, r.service.Callers[0].Name), plus(len(r.service.Callers)-1))
		}},
	}
}

func (r launchRow) facts(s Scene) []draw.Fact {
	if r.group == nil {
		return serviceFacts(r.service)
	}
	g := r.group
	var facts []draw.Fact
	for _, reason := range g.Reasons {
		facts = append(facts,
			draw.Fact{Label: "Lost", Value: draw.Text(draw.Bad|draw.Bold, count(reason.Count)).Add(draw.Bold, " "+cmp.Or(string(reason.Kind), "for a reason that is no known limit")).Add(draw.Muted, ", last at "+s.Clock.Stamp(reason.Last))},
			draw.Fact{Label: "Advice", Value: draw.Text(draw.Good, reason.Advice)},
			draw.Fact{Label: "AWS said", Value: draw.Text(draw.Plain, reason.Example)})
	}
	tasks := draw.Joined(", ", labelledIf(draw.Plain, g.Launched, "launched"), labelledIf(draw.Plain, g.Started, "started"),
		labelledIf(draw.Bad, g.Failed, "failed to start"), labelledIf(draw.Bad, g.Refused, "requests refused"))
	return append(facts, draw.Fact{Label: "Tasks", Value: tasks}, draw.Fact{Label: "To start", Value: typical(g.Start)}, draw.Fact{Label: "To pull", Value: typical(g.Pull)})
}

func serviceFacts(u *model.ServiceUse) []draw.Fact {
	rate := draw.Text(draw.Muted, "no published rate applies")
	if u.Limit.Known() {
		rate = figure(u.Limit, "/s").Add(draw.Muted, " as AWS publishes it, with no burst size; yours may be raised")
	}
	var near draw.Line
	if u.Near && u.Throttled == 0 {
		near = draw.Text(draw.Warning, "The peak is near the published rate, or over it. Launch more slowly, or have the limit raised.")
	}
	facts := []draw.Fact{
		{Label: "Warning", Value: near},
		{Label: "Calls", Value: draw.Joined(", ", labelled(u.Calls, "", "in all"), labelled(u.Peak, "/s", "peak"), lost(observed(u.Throttled)).Add(draw.Muted, " throttled"))},
		{Label: "Limit", Value: rate},
	}
	for _, c := range u.Callers {
		facts = append(facts, draw.Fact{Label: "Caller", Value: draw.Joined(", ", draw.Text(draw.Plain, c.Name), labelledIf(draw.Muted, c.Admitted, "admitted"), labelledIf(draw.Bad, c.Throttled, "throttled"))})
	}
	return facts
}

func (r launchRow) troubled() bool {
	if r.group == nil {
		return r.service.Throttled > 0 || r.service.Near
	}
	return r.group.Failed+r.group.Refused > 0
}

// groupHit is what one kind of limit did to one service or family.
type groupHit struct {
	group launchRow
	model.Reason
}

func groupsHit(board *model.Board, kind model.OtherLimit) (hits []groupHit) {
	for _, g := range pointers(board.Launches) {
		for _, reason := range g.Reasons {
			switch last := len(hits) - 1; {
			case reason.Kind != kind:
			case last >= 0 && hits[last].group.group == g:
				hits[last].Count += reason.Count
			default:
				hits = append(hits, groupHit{launchRow{group: g}, reason})
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b groupHit) int { return b.Count - a.Count })
	return hits
}
