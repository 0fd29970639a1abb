package screen

import (
	"cmp"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/widget"
)

// callers puts the culprit first: it may have taken little of the whole window's tokens.
func (s Scene) callers(b *model.Bucket) []model.CallerStats {
	in := s.worstIncident(b.ID)
	if in == nil {
		return b.Callers
	}
	i := callerIndex(b.Callers, in.Culprit)
	if i <= 0 {
		return b.Callers
	}
	return slices.Concat(b.Callers[i:i+1], b.Callers[:i], b.Callers[i+1:])
}

// callersPanel shows as many of a bucket's callers as fit. A click opens them all.
func callersPanel(s Scene, b *model.Bucket, a draw.Area) []draw.Line {
	p := s.panel(a, "Callers")
	if len(b.Callers) == 0 {
		return p.Draw(muted(noCallers(b)).Wrap(p.Inner().Width))
	}
	shown := s.callers(b)[:draw.Clamp(p.Inner().Height-1, 0, len(b.Callers))]
	heading, rows := draw.Table(bucketCallerColumns(s, b, "SHARE", a.Width), shown, p.Inner().Width)
	for y := range rows {
		rows[y] = rows[y].OnClick(tea.KeyPressMsg{Code: tea.KeyEnter})
	}
	p.Note = draw.Joined(" · ", widget.OutOfView(0, len(b.Callers)-len(shown)), muted("over the whole window, "+s.period()))
	return p.Draw(slices.Insert(rows, 0, heading))
}

func bucketCallerColumns(s Scene, b *model.Bucket, shareTitle string, width int) []draw.Column[model.CallerStats] {
	type caller = model.CallerStats
	return []draw.Column[caller]{
		{Title: "CALLER", Squeeze: draw.Clamp(width-52, 22, 34), Text: func(c caller) draw.Line { return plain(c.Name) }},
		{Text: func(c caller) draw.Line { return role(s, b.ID, c.Name) }},
		{Title: shareTitle, Short: "SHARE", Right: true, Text: func(c caller) draw.Line { return plain(words.Percent(c.Share)) }},
		{From: 104, Least: 6, Most: 14, Graphic: func(c caller, w int) draw.Line { return chart.ShareBar(c.Share, w) }},
		{Title: "TOKENS", Right: true, Text: func(c caller) draw.Line { return plain(count(c.Admitted)) }},
		throttledColumn(func(c caller) draw.Line { return number(present.CallerThrottled(b, c.Throttled)) }),
		{Title: "SESSIONS", Right: true, From: 134, Text: func(c caller) draw.Line { return muted(count(c.SessionCount)) }},
		{Title: "PATTERN", From: 70, Squeeze: 12, Text: func(c caller) draw.Line { return muted(c.Pattern) }},
	}
}

// partNames are a caller's actions, clusters and busiest sessions.
func partNames(c model.CallerStats) (names []string) {
	for _, part := range slices.Concat(c.Actions, c.Clusters, c.Sessions) {
		names = append(names, part.Name)
	}
	return names
}

func noCallers(b *model.Bucket) string {
	switch {
	case b.EstimatedLaunches > 0:
		return "No callers are known: these launches are estimated from network interfaces."
	case b.DemandBasis == model.Estimated:
		return "No callers are known: CloudWatch counts calls, but does not say who made them."
	case b.State == model.StateIdle:
		return "There were no calls in this window."
	}
	return "No callers are known."
}

// partWidth is what a list of actions, clusters or sessions needs.
const partWidth = 38

// breakdown lists a caller's actions, sessions and clusters, in columns if there is room.
func breakdown(b *model.Bucket, c *model.CallerStats, width int) []draw.Line {
	const gap = 3
	columns := 1
	if width >= 3*partWidth {
		columns = 3
	}
	width = min((width-gap*(columns-1))/columns, 2*partWidth)
	blocks := [][]draw.Line{
		parts(b.Observed.Basis, "ACTION", c.Actions, 0, width),
		parts(b.Observed.Basis, "CLUSTER", clustersOf(*c), 0, width),
		parts(b.Observed.Basis, "SESSION", c.Sessions, c.SessionCount, width),
	}
	if columns == 1 {
		return slices.Concat(blocks[0], []draw.Line{nil}, blocks[1], []draw.Line{nil}, blocks[2])
	}
	a := draw.Area{Width: width + gap, Height: max(len(blocks[0]), len(blocks[1]), len(blocks[2]))}
	return draw.Beside(a.Block(blocks[0]), a.Block(blocks[1]), a.WithWidth(width).Block(blocks[2]))
}

// clustersOf accounts for all of a caller's calls. A throttled call's record often names no
// cluster, and without the rest every cluster would seem to have had no call throttled.
func clustersOf(c model.CallerStats) []model.Part {
	rest := model.Part{Name: "(other, or not recorded)", Admitted: c.Admitted, Throttled: c.Throttled}
	for _, p := range c.Clusters {
		rest.Admitted, rest.Throttled = rest.Admitted-p.Admitted, rest.Throttled-p.Throttled
	}
	if rest.Admitted <= 0 && rest.Throttled <= 0 {
		return c.Clusters
	}
	return append(slices.Clip(c.Clusters), rest)
}

func parts(throttles model.Basis, title string, items []model.Part, total, width int) []draw.Line {
	if len(items) == 0 {
		return []draw.Line{muted(title), muted("none recorded")}
	}
	throttled := throttledColumn(func(p model.Part) draw.Line {
		return number(present.Failures(model.Figure{Value: float64(p.Throttled), Basis: throttles}))
	})
	if roomy := partWidth + 10; width < roomy {
		throttled.Title = throttled.Short // an action's name needs the room
	}
	heading, rows := draw.Table([]draw.Column[model.Part]{
		{Title: title, Least: width, Squeeze: 8, Text: func(p model.Part) draw.Line { return plain(p.Name) }},
		{Title: "TOKENS", Right: true, Least: 6, Text: func(p model.Part) draw.Line { return plain(count(p.Admitted)) }},
		throttled,
	}, items, width)
	if total > len(items) {
		rows = append(rows, andMore(total-len(items)))
	}
	return slices.Insert(rows, 0, heading)
}

func callerIndex(callers []model.CallerStats, name string) int {
	return slices.IndexFunc(callers, func(c model.CallerStats) bool { return c.Name == name })
}

// addUp totals the callers' parts of one kind by name, busiest first.
func addUp(callers []model.CallerStats, kind func(model.CallerStats) []model.Part) []model.Part {
	totals := map[string]model.Part{}
	for _, c := range callers {
		for _, p := range kind(c) {
			sum := totals[p.Name]
			totals[p.Name] = model.Part{Name: p.Name, Admitted: sum.Admitted + p.Admitted, Throttled: sum.Throttled + p.Throttled}
		}
	}
	return slices.SortedFunc(maps.Values(totals), func(x, y model.Part) int { return cmp.Or(y.Admitted-x.Admitted, cmp.Compare(x.Name, y.Name)) })
}

// The parts that a caller can play in an incident.
var (
	culpritRole = draw.Text(draw.Bad|draw.Bold, "culprit")
	causeRole   = draw.Text(draw.Bad, "cause")
	victimRole  = draw.Text(draw.Warning, "victim")
)

// role says what part a caller played in the bucket's incidents.
func role(s Scene, id quotas.ID, name string) (part draw.Line) {
	for _, in := range lists.Pointers(s.Board.Incidents) {
		switch {
		case in.Bucket != id:
		case present.Blamed(in) == name:
			return culpritRole
		case in.Culprit == name || slices.Contains(in.OtherCauses, name):
			part = causeRole
		case part == nil && slices.ContainsFunc(in.Victims, func(v model.Victim) bool { return v.Name == name }):
			part = victimRole
		}
	}
	return part
}

// briefCallers has no heading, so each figure carries its own words.
func briefCallers(s Scene, b *model.Bucket, a draw.Area) []draw.Line {
	type caller = model.CallerStats
	period := plain(" in " + s.period())
	_, rows := draw.Table([]draw.Column[caller]{
		{Squeeze: min(24, a.Width-24-period.Width()), Text: func(c caller) draw.Line { return plain(c.Name) }},
		{From: 56, Text: func(c caller) draw.Line { return role(s, b.ID, c.Name) }},
		{Text: func(c caller) draw.Line {
			return draw.Concat(plain("took ").Add(draw.Bold, words.Percent(c.Share)), period)
		}},
		{Right: true, Text: func(c caller) draw.Line {
			if c.Throttled == 0 {
				return nil
			}
			return number(present.CallerThrottled(b, c.Throttled)).Add(draw.Bad, " throttled")
		}},
		{From: 70, Squeeze: 8, Text: func(c caller) draw.Line { return muted(c.Pattern) }},
	}, s.callers(b)[:min(len(b.Callers), max(a.Height, 0))], a.Width)
	return rows
}
