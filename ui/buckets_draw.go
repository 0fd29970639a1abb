package ui

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

const (
	// minGauges holds the three Fargate gauges and two others.
	minGauges = 5
	// minSelectionRows holds a title, a small chart and two callers.
	minSelectionRows = 9
)

func (m *bucketsScreen) draw(s scene, a draw.Area) []draw.Line {
	if len(s.Boards) == 0 {
		return drawWaiting(s, a)
	}
	rows, selected := m.arrange(m.items(s))
	// Beyond its rows the table has a heading, a foot and perhaps a box.
	frame := 2
	if s.boxed {
		frame = 4
	}
	least := frame + max(countOf(rows, needsAttention), minGauges)
	var trouble []launchRow
	if m.selected == "" && !m.showAll && !m.filtered() {
		trouble = launchTrouble(s.board)
	}
	notes := slices.DeleteFunc(caveats(s), func(c caveat) bool { return c.ofLaunches && len(trouble) > 0 })
	summary := drawSummary(s, notes, a, a.Height-min(least, max(a.Height*3/5, frame+minGauges)))
	left := a.Height - len(summary)
	room := left - minSelectionRows
	switch {
	case len(trouble) > 0:
		room = left / 4
	case m.showAll && left < 40:
		room = left
	case s.boxed && !m.showAll:
		room = left * 2 / 5
	}
	gauges := m.drawGauges(s, rows, selected, a.WithHeight(min(max(room, least), left)))
	switch rest := a.WithHeight(left - len(gauges)); {
	case len(trouble) > 0:
		return slices.Concat(summary, gauges, drawLaunchTrouble(s, trouble, rest))
	case len(rows) > 0:
		return slices.Concat(summary, gauges, drawSelection(s.framing(rows[selected].LastThrottle), rows[selected], rest))
	}
	return slices.Concat(summary, gauges)
}

func needsAttention(b *model.Bucket) bool {
	return b.State == model.StateThrottled || b.State == model.StateAtRisk
}

// drawSummary is the verdict and its caveats, in no more than some rows.
func drawSummary(s scene, notes []caveat, a draw.Area, room int) []draw.Line {
	width, room := a.Width-2, max(room, 1)
	rows := draw.AtMost(room, width, drawVerdict(s, width))
	if s.boxed && len(rows) == 1 {
		rows = append(rows, nil) // so that the screen does not jump when a second line comes
	}
	var others []draw.Line
	if len(s.Boards) > 1 && len(rows) < room {
		others = []draw.Line{otherBoards(s, width)}
	}
	share := draw.Clamp(a.Height/10, 1, 4)
	if s.board.State == model.StateUnknown {
		share = a.Height / 3 // why nothing is known matters more than empty charts
	}
	rows = slices.Concat(rows, caveatRows(notes, draw.Area{Width: width, Height: min(room-len(rows)-len(others), share)}), others)
	const airyFrom = 40 // the height that can spare an empty row below as well as above
	if s.boxed && a.Height >= airyFrom {
		rows = append(rows, nil)
	}
	if s.boxed {
		rows = slices.Insert(rows, 0, nil)
	}
	return draw.Indented(rows)
}

// drawGauges takes as many of the area's rows as it needs.
func (m *bucketsScreen) drawGauges(s scene, rows []*model.Bucket, selected int, a draw.Area) []draw.Line {
	p := s.panel(a, "Buckets")
	inner := a
	if s.boxed {
		inner = p.Inner()
	}
	heading, body := draw.Table(gaugeColumns(s, inner.Width-2), rows, inner.Width-2)
	out := []draw.Line{draw.Concat(draw.Blank(1), heading)}
	visible := inView(rows, selected, inner.Height-2)
	for _, y := range visible {
		out = append(out, listRow(body[y], y, selected, inner.Width))
	}
	out = append(out, draw.Concat(draw.Blank(3), m.foot(s, rows, visible, inner.Width-4)))
	if !s.boxed {
		return out
	}
	p.Height, p.Note = p.RowsFor(len(out)), draw.Joined(" · ", m.ordering(), draw.Text(draw.Muted, s.interval(s.Window)))
	return p.Draw(out)
}

// inView picks the rows to draw: the selected one, those in trouble, the Fargate gauges, and then the selection's neighbours.
func inView(rows []*model.Bucket, selected, room int) []int {
	claim := func(y int) int {
		switch {
		case y == selected:
			return 0
		case needsAttention(rows[y]):
			return 1
		case rows[y].ID.Fargate():
			return 2
		}
		return 3
	}
	distance := func(y int) int { return max(y-selected, selected-y) }
	picks := make([]int, len(rows))
	for y := range picks {
		picks[y] = y
	}
	slices.SortStableFunc(picks, func(x, y int) int { return cmp.Or(claim(x)-claim(y), distance(x)-distance(y)) })
	return slices.Sorted(slices.Values(picks[:draw.Clamp(room, 0, len(picks))]))
}

// foot holds the filter, or what is known of Fargate and what is not on show.
func (m *bucketsScreen) foot(s scene, rows []*model.Bucket, visible []int, width int) draw.Line {
	var order draw.Line
	if (m.order > 0 || m.reversed) && !s.boxed {
		order = m.ordering()
	}
	pressing, calm := m.leftOut(s, rows, visible)
	also := func(counts ...draw.Line) draw.Line {
		if all := draw.Joined(", ", counts...); all != nil {
			return draw.Joined(" · ", order, draw.Concat(draw.Text(draw.Muted, "+"), all))
		}
		return order
	}
	if m.filtering || m.filtered() {
		result := draw.Text(draw.Muted, words.Count(len(rows), m.noun))
		if len(rows) == 0 {
			result = draw.Text(draw.Warning, "no bucket; enter looks it up")
		}
		right := draw.Joined(" · ", also(pressing, calm), result)
		return draw.Spread(m.query(width-right.Width()-2), right, width)
	}
	toggle := hintFor(keys.showAll, "shows all")
	if m.showAll {
		toggle.does = "folds"
	}
	long := draw.Joined(" · ", also(pressing, calm), toggle.line())
	if width >= notesFrom {
		return long
	}
	right := draw.FirstFitting(width-fargateSummary(s.board, true).Width()-2, long, also(pressing, calm), also(pressing))
	return draw.Spread(draw.FirstFitting(width-right.Width()-2, fargateSummary(s.board, false), fargateSummary(s.board, true)), right, width)
}

// leftOut counts the buckets that have no row on screen: those that want attention, and the rest.
func (m *bucketsScreen) leftOut(s scene, rows []*model.Bucket, visible []int) (pressing, calm draw.Line) {
	left := slices.DeleteFunc(pointers(s.board.Buckets), func(b *model.Bucket) bool { return !m.isFolded(b) })
	for y, b := range rows {
		if !slices.Contains(visible, y) {
			left = append(left, b)
		}
	}
	in := func(state model.State) draw.Line {
		return labelledIf(statusOf(state).ink, countOf(left, func(b *model.Bucket) bool { return b.State == state }), statusOf(state).word)
	}
	pressing = draw.Joined(", ", labelledIf(draw.Bad|draw.Bold, countOf(left, needsAttention), "in trouble"), in(model.StateUnknown))
	return pressing, draw.Joined(", ", in(model.StateOK), in(model.StateIdle))
}

// notesFrom is the table width from which each bucket's notes stand beside it.
const notesFrom = 180

func gaugeColumns(s scene, width int) []draw.Column[*model.Bucket] {
	type bucket = *model.Bucket
	tokens, names := "NOW", 23
	if width < 78 {
		names = 21
	}
	if width >= 70 && len(s.board.Buckets) > 0 && s.board.Buckets[0].Now.Basis == model.Projected {
		tokens = "*projected"
	}
	rate := "PEAK"
	if len(s.board.Buckets) > 0 && !s.board.Buckets[0].Peak.Known() && s.board.Buckets[0].Mean.Known() {
		rate = "MEAN"
	}
	charted := s.board == &s.Boards[s.Focus] // only that board has history
	columns := []draw.Column[bucket]{
		{Title: "  BUCKET", Squeeze: min(names+2, width-30), Text: func(b bucket) draw.Line { return bucketLabel(s, b) }},
		{Title: "TOKENS", Least: 8, Most: 32, Graphic: chart.Gauge},
		{Title: "LOW", Right: true, From: 56, Text: lowest},
		{Title: tokens, Right: true, Least: 7, Text: tokensOfCapacity},
		{Title: rate + "/REFILL", Short: rate + "/s", Right: true, From: 88, Text: peakAgainstRefill},
		{Title: "CALLS, " + words.Duration(s.zoom), From: draw.OnlyIf(charted, 108), Least: 10, Most: 45, Graphic: s.sparkline},
		{Title: "HEADROOM", Right: true, From: 72, Text: headroom},
		{Title: "THROTTLED", Short: "LOST", Right: true, Text: throttled},
	}
	if width < 140 {
		return append(columns, draw.Column[bucket]{Title: "WHEN", Least: min(width/8, 9), Text: func(b bucket) draw.Line { return when(s, b) }})
	}
	return append(columns,
		draw.Column[bucket]{Title: "NEXT", Least: 9, Text: func(b bucket) draw.Line {
			if expectsThrottle(b) {
				return s.nextThrottle(b).Add(draw.Muted, " "+chance(b.Forecast))
			}
			return s.nextThrottle(b)
		}},
		draw.Column[bucket]{Title: "STATE", Text: func(b bucket) draw.Line { st := s.bucketStatus(b); return draw.Text(st.ink, st.word) }},
		draw.Column[bucket]{Title: "NOTES", From: notesFrom + 3, Squeeze: 32, Text: func(b bucket) draw.Line { return bucketNotes(s.board, b) }},
	)
}

func bucketLabel(s scene, b *model.Bucket) draw.Line {
	name := draw.Plain
	if b.State == model.StateIdle {
		name = draw.Muted
	}
	return s.bucketStatus(b).mark().Add(name, b.Name)
}
