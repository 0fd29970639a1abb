package ui

import (
	"math"
	"slices"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

const (
	// minGaugeRows holds a heading, the three Fargate gauges, two others and a foot.
	minGaugeRows = 7
	// minSelectionRows holds a title, a small chart and two callers.
	minSelectionRows = 9
)

func (m *bucketsScreen) draw(s scene, a area) []line {
	if len(s.Boards) == 0 {
		return drawWaiting(s, a)
	}
	summary := drawSummary(s, a)
	left := a.height - len(summary)
	room := max(left-minSelectionRows, min(minGaugeRows, left))
	switch {
	case m.showAll && left < 40:
		room = left
	case s.boxed && !m.showAll:
		room = left * 2 / 5
	}
	rows, selected := m.rows(s)
	gauges := m.drawGauges(s, rows, selected, area{a.width, room})
	if len(rows) == 0 {
		return slices.Concat(summary, gauges)
	}
	return slices.Concat(summary, gauges, drawSelection(s, rows[selected], area{a.width, left - len(gauges)}))
}

// drawSummary is the verdict and its caveats, in no more room than leaves some gauges on show.
func drawSummary(s scene, a area) []line {
	width := a.width - 2
	room := max(a.height-minGaugeRows, 1)
	rows := atMost(min(room, 5), width, drawVerdict(s, width))
	if s.boxed && len(rows) == 1 {
		rows = append(rows, nil) // so that the screen does not jump when a second line comes
	}
	if len(s.Boards) > 1 && len(rows) < room {
		rows = append(rows, otherBoards(s, width))
	}
	share := clamp(a.height/10, 1, 4)
	if s.board.State == model.StateUnknown {
		share = a.height / 3 // why nothing is known matters more than empty charts
	}
	rows = append(rows, caveatRows(caveats(s), area{width, min(room-len(rows), share)})...)
	for y := range rows {
		rows[y] = concat(blank(1), rows[y])
	}
	if s.boxed {
		rows = slices.Concat([]line{nil}, rows, []line{nil})
	}
	return rows
}

// drawGauges takes as many of the area's rows as it needs.
func (m *bucketsScreen) drawGauges(s scene, rows []*model.Bucket, selected int, a area) []line {
	p := s.panel(a, "Buckets")
	inner := a
	if s.boxed {
		inner = p.inner()
	}
	heading, body := table(gaugeColumns(s, inner.width-2), rows, inner.width-2)
	out := []line{concat(blank(1), heading)}
	visible := inView(rows, selected, inner.height-2)
	for _, y := range visible {
		out = append(out, listRow(body[y], y, selected, inner.width))
	}
	out = append(out, concat(blank(3), m.foot(s, len(rows), len(rows)-len(visible), inner.width-4)))
	if !s.boxed {
		return out
	}
	p.height, p.note = p.rowsFor(len(out)), text(muted, bucketOrders[m.order].name+" · "+interval(s.Window, s.at()))
	p.legend = joined("  ",
		text(plain, "12").add(muted, " observed"), text(estimated, "~12").add(muted, " estimated"),
		text(projected|italic, "12*").add(muted, " projected"), text(muted, "? unknown"))
	return p.draw(out)
}

// inView picks the rows to draw. The Fargate gauges stay while the others scroll past them.
func inView(rows []*model.Bucket, selected, room int) []int {
	var pinned, others []int
	for y, b := range rows {
		if b.ID.Fargate() && room > 3 {
			pinned = append(pinned, y)
		} else {
			others = append(others, y)
		}
	}
	at, _ := slices.BinarySearch(others, selected)
	from, to := around(at, len(others), room-len(pinned))
	return slices.Sorted(slices.Values(append(pinned, others[from:to]...)))
}

// foot holds the filter, or what is known of Fargate and what is not on show.
func (m *bucketsScreen) foot(s scene, shown, scrolledOff, width int) line {
	var more, order line
	if scrolledOff > 0 {
		more = text(muted, "+"+count(scrolledOff)+" more")
	}
	if m.order > 0 && !s.boxed {
		order = text(accent, bucketOrders[m.order].name)
	}
	if m.filtering || m.filter.value() != "" {
		result := text(muted, words.Count(shown, "bucket"))
		if shown == 0 {
			result = text(warning, "no bucket; enter looks it up")
		}
		right := joined(" · ", order, more, result)
		query := text(plain, model.ShowPeople.Text(m.filter.value()))
		if m.filtering {
			query = m.filter.line(width - right.width() - 3)
		}
		return spread(concat(text(accent|bold, "/"), query), right, width)
	}
	folded := m.folded(s)
	toggle := hintFor(keys.showAll, "shows all")
	if m.showAll {
		toggle.does = "folds"
	}
	long := joined(" · ", order, more, folded, toggle.line())
	if width >= notesFrom {
		return long
	}
	right := firstFitting(width-fargateSummary(s.board, true).width()-2, long, joined(" · ", order, more, folded), joined(" · ", order, more))
	return spread(firstFitting(width-right.width()-2, fargateSummary(s.board, false), fargateSummary(s.board, true)), right, width)
}

func (m *bucketsScreen) folded(s scene) line {
	states := map[model.State]int{}
	for i := range s.board.Buckets {
		if b := &s.board.Buckets[i]; folds(b) && !m.showAll && b.ID != m.selected {
			states[b.State]++
		}
	}
	var parts []line
	for _, state := range []model.State{model.StateUnknown, model.StateIdle} {
		if n, st := states[state], statusOf(state); n > 0 {
			parts = append(parts, text(st.ink, count(n)+" "+st.word))
		}
	}
	return joined(", ", parts...)
}

// notesFrom is the table width from which each bucket's notes stand beside it.
const notesFrom = 180

func gaugeColumns(s scene, width int) []column[*model.Bucket] {
	type bucket = *model.Bucket
	tokens, names := "", 23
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
	analysed := 0 // only the board in focus has history and headroom
	if s.board != &s.Boards[s.Focus] {
		analysed = math.MaxInt
	}
	columns := []column[bucket]{
		{title: "  BUCKET", squeeze: min(names+2, width-30), text: func(b bucket) line { return bucketLabel(s, b) }},
		{title: "TOKENS NOW", short: "TOKENS", least: 6, most: 32, graphic: gauge},
		{title: tokens, right: true, least: 8, text: tokensOfCapacity},
		{title: "LOW", right: true, from: 56, text: lowest},
		{title: rate + "/REFILL", short: rate + "/s", right: true, from: 72, text: peakAgainstRefill},
		{title: "CALLS, LAST " + duration(s.zoom), short: "CALLS", from: max(77, analysed), least: 7, most: 45, graphic: s.sparkline},
		{title: "HEADROOM", right: true, from: max(130, analysed), text: headroom},
		{title: "THROTTLED", short: "LOST", right: true, text: func(b bucket) line { return lost(throttles(b)) }},
	}
	if width < 140 {
		return append(columns, column[bucket]{title: "WHEN", least: min(width/8, 9), text: func(b bucket) line { return when(s, b) }})
	}
	return append(columns,
		column[bucket]{title: "NEXT", least: 9, text: s.nextThrottle},
		column[bucket]{title: "STATE", text: func(b bucket) line { st := s.bucketStatus(b); return text(st.ink, st.word) }},
		column[bucket]{title: "NOTES", from: notesFrom + 3, squeeze: 32, text: func(b bucket) line { return bucketNotes(s.board, b) }},
	)
}

func bucketLabel(s scene, b *model.Bucket) line {
	name := plain
	if b.State == model.StateIdle {
		name = muted
	}
	return s.bucketStatus(b).mark().add(name, b.Name)
}

func tokensNow(b *model.Bucket) model.Figure {
	return whole(model.Figure{Value: b.Now.Tokens, Basis: b.Now.Basis})
}

func tokensOfCapacity(b *model.Bucket) line {
	return concat(figure(tokensNow(b), ""), text(muted, "/"+number(b.Limit.Capacity)), blank(3-len(number(b.Limit.Capacity))))
}

func lowest(b *model.Bucket) line {
	l := figure(whole(b.Lowest), "")
	if i := levelInk(b.Lowest.Value / b.Limit.Capacity); b.Lowest.Basis == model.Observed && i != good {
		l[0].ink = i
	}
	return l
}

// peakAgainstRefill falls back on the mean, which is all that minute totals give.
func peakAgainstRefill(b *model.Bucket) line {
	rate := figure(b.Peak, "")
	if !b.Peak.Known() && b.Mean.Known() {
		rate = figure(b.Mean, "")
	}
	return concat(rate, text(muted, "/"+number(b.Limit.Refill)), blank(2-len(number(b.Limit.Refill))))
}

func headroom(b *model.Bucket) line {
	if b.State == model.StateIdle {
		return text(faint, "-")
	}
	l := figure(b.Headroom, "×")
	if b.Headroom.Known() && b.Headroom.Value < 1 {
		l[0].ink = warning
	}
	return l
}

// when is the nearest throttle, past or to come, for a table with room for only one.
func when(s scene, b *model.Bucket) line {
	switch since := s.at().Sub(b.LastThrottle); {
	case b.LastThrottle.IsZero():
	case since <= stillThrottling:
		return text(bad|bold, "now")
	case !expectsThrottle(b):
		return text(s.bucketStatus(b).ink, roughly(since)+" ago")
	}
	return s.nextThrottle(b)
}
