package screen

import (
	"cmp"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/widget"
)

// role says what part a caller played in the bucket's incidents.
func role(s Scene, id quotas.ID, name string) (part draw.Line) {
	for _, in := range pointers(s.Board.Incidents) {
		switch {
		case in.Bucket != id:
		case in.Culprit == name:
			return draw.Text(draw.Bad|draw.Bold, "culprit")
		case slices.Contains(in.OtherCauses, name):
			part = draw.Text(draw.Bad, "cause")
		case part == nil && slices.ContainsFunc(in.Victims, func(v model.Victim) bool { return v.Name == name }):
			part = draw.Text(draw.Warning, "victim")
		}
	}
	return part
}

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

// callerLosses is unknown when the data has no error codes.
func callerLosses(b *model.Bucket, n int) draw.Line {
	return lostOrMore(model.Figure{Value: float64(n), Basis: b.Observed.Basis}, partlyRead(b))
}

// callersPanel shows as many of a bucket's callers as fit. A click opens them all.
func callersPanel(s Scene, b *model.Bucket, a draw.Area) []draw.Line {
	p := s.panel(a, "Callers")
	if len(b.Callers) == 0 {
		return p.Draw(draw.Text(draw.Muted, noCallers(b)).Wrap(p.Inner().Width))
	}
	shown := s.callers(b)[:draw.Clamp(p.Inner().Height-1, 0, len(b.Callers))]
	heading, rows := draw.Table(bucketCallerColumns(s, b, "SHARE", a.Width), shown, p.Inner().Width)
	for y := range rows {
		rows[y] = rows[y].OnClick(tea.KeyPressMsg{Code: tea.KeyEnter})
	}
	p.Note = draw.Joined(" · ", widget.OutOfView(0, len(b.Callers)-len(shown)), draw.Text(draw.Muted, "over the whole window, "+s.period()))
	return p.Draw(slices.Insert(rows, 0, heading))
}

func bucketCallerColumns(s Scene, b *model.Bucket, shareTitle string, width int) []draw.Column[model.CallerStats] {
	type caller = model.CallerStats
	return []draw.Column[caller]{
		{Title: "CALLER", Squeeze: draw.Clamp(width-52, 22, 34), Text: func(c caller) draw.Line { return draw.Text(draw.Plain, c.Name) }},
		{Text: func(c caller) draw.Line { return role(s, b.ID, c.Name) }},
		{Title: shareTitle, Right: true, Text: func(c caller) draw.Line { return draw.Text(draw.Plain, words.Percent(c.Share)) }},
		{From: 104, Least: 6, Most: 14, Graphic: func(c caller, w int) draw.Line { return chart.ShareBar(c.Share, w) }},
		{Title: "TOOK", Right: true, Text: func(c caller) draw.Line { return draw.Text(draw.Plain, count(c.Admitted)) }},
		{Title: "LOST", Right: true, Text: func(c caller) draw.Line { return callerLosses(b, c.Throttled) }},
		{Title: "SESSIONS", Right: true, From: 134, Text: func(c caller) draw.Line { return draw.Text(draw.Muted, count(c.SessionCount)) }},
		{Title: "PATTERN", From: 70, Squeeze: 12, Text: func(c caller) draw.Line { return draw.Text(draw.Muted, c.Pattern) }},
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
		return "Launches that are counted from network interfaces name no callers."
	case b.DemandBasis == model.Estimated:
		return "Minute totals name no callers."
	case b.State == model.StateIdle:
		return "Nobody called in this window."
	}
	return "No callers are known."
}

// briefCallers has no heading, so each figure carries its own word.
func briefCallers(s Scene, b *model.Bucket, a draw.Area) []draw.Line {
	type caller = model.CallerStats
	period := draw.Text(draw.Muted, " in "+s.period())
	_, rows := draw.Table([]draw.Column[caller]{
		{Right: true, Least: 4 + period.Width(), Text: func(c caller) draw.Line { return draw.Concat(draw.Text(draw.Bold, words.Percent(c.Share)), period) }},
		{Squeeze: min(30, a.Width-24-period.Width()), Text: func(c caller) draw.Line { return draw.Text(draw.Plain, c.Name) }},
		{From: 56, Text: func(c caller) draw.Line { return role(s, b.ID, c.Name) }},
		{Right: true, Text: func(c caller) draw.Line {
			if c.Throttled == 0 {
				return nil
			}
			return callerLosses(b, c.Throttled).Add(draw.Bad, " lost")
		}},
		{From: 70, Squeeze: 8, Text: func(c caller) draw.Line { return draw.Text(draw.Muted, c.Pattern) }},
	}, s.callers(b)[:min(len(b.Callers), max(a.Height, 0))], a.Width)
	return rows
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
// cluster, and without the rest every cluster would seem to have lost nothing.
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

func parts(losses model.Basis, title string, items []model.Part, total, width int) []draw.Line {
	if len(items) == 0 {
		return []draw.Line{draw.Text(draw.Muted, title), draw.Text(draw.Muted, "none recorded")}
	}
	heading, rows := draw.Table([]draw.Column[model.Part]{
		{Title: title, Least: width, Squeeze: 8, Text: func(p model.Part) draw.Line { return draw.Text(draw.Plain, p.Name) }},
		{Title: "TOOK", Right: true, Least: 6, Text: func(p model.Part) draw.Line { return draw.Text(draw.Plain, count(p.Admitted)) }},
		{Title: "LOST", Right: true, Least: 6, Text: func(p model.Part) draw.Line { return lost(model.Figure{Value: float64(p.Throttled), Basis: losses}) }},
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
