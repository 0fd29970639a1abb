package screen

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/widget"
)

// Buckets is the main screen: the verdict, a gauge for each bucket, and the selected one's chart and callers.
type Buckets struct {
	list    widget.List[*model.Bucket]
	showAll bool
}

// NewBuckets returns the main screen.
func NewBuckets(Setup) Screen {
	type bucket = *model.Bucket
	return &Buckets{list: widget.List[bucket]{
		Noun: "bucket",
		ID:   func(b bucket) string { return string(b.ID) },
		Texts: func(b bucket) []string {
			texts := append([]string{b.Name, string(b.ID), StatusOf(b.State).Word}, b.Actions...)
			for _, c := range b.Callers {
				texts = append(texts, c.Name)
			}
			return texts
		},
		Orders: []widget.Order[bucket]{
			{Name: "worst first"},
			widget.By("by name", func(b bucket) string { return strings.ToLower(b.Name) }),
			widget.By("by tokens now", func(b bucket) float64 { return rank(present.TokensNow(b).Figure, b.Limit.Capacity) }),
			widget.By("by lowest level", func(b bucket) float64 { return rank(b.Lowest, b.Limit.Capacity) }),
			widget.By("by peak", func(b bucket) float64 { return rank(b.Peak, -b.Limit.Refill) }),
			widget.By("by headroom", func(b bucket) float64 { return rank(present.Headroom(b).Figure, 1) }),
			widget.By("by throttled calls", func(b bucket) float64 { return rank(present.Throttled(b).Figure, -1) }),
		},
	}}
}

// Show selects a bucket, or the worst if the ID is empty, and lifts any filter that might hide it.
func (m *Buckets) Show(id quotas.ID) { m.list.Show(string(id)) }

// Chosen is the bucket that the user selected. It is empty while the selection follows the worst.
func (m *Buckets) Chosen() quotas.ID { return quotas.ID(m.list.Selected) }

// Zoom is how far back the selected bucket's chart goes.
func (m *Buckets) Zoom(s Scene) time.Duration {
	if b, ok := m.list.Current(m.items(s)); ok {
		return s.framing(b.LastThrottle).zoom
	}
	return s.zoom
}

func (m *Buckets) isFolded(b *model.Bucket) bool {
	return folds(b) && !m.showAll && !m.list.Filter.Active() && string(b.ID) != m.list.Selected
}

// items are worst first. Where launches fail and every bucket is fine, the bucket that most launches use leads.
func (m *Buckets) items(s Scene) []*model.Bucket {
	items := slices.DeleteFunc(everyBucket(s.Board), m.isFolded)
	if len(items) == 0 || !present.Fine(items[0].State) || present.UnsuccessfulLaunches(s.Board) == 0 {
		return items
	}
	lead, most := 0, 0
	for i, b := range items {
		if b.ID.CountsTasks() && b.Demand > most {
			lead, most = i, b.Demand
		}
	}
	return slices.Concat(items[lead:lead+1], items[:lead], items[lead+1:])
}

// Handle implements [Screen]. A filter that matches no bucket is looked up as a request ID or an error.
func (m *Buckets) Handle(msg tea.Msg, s Scene) (tea.Msg, bool) {
	press, _ := msg.(tea.KeyPressMsg)
	current, found := m.list.Current(m.items(s))
	switch {
	case m.list.Filter.Typing && m.list.Filter.Active() && !found && key.Matches(press, keys.Open):
		query := m.list.Filter.Terms.Value() // it may be a request ID or an error
		m.list.Filter.Clear()
		return Search(query), true
	case m.list.Filter.Typing:
	case key.Matches(press, keys.ShowAll):
		m.showAll = !m.showAll
		return nil, true
	case found && key.Matches(press, keys.Sort, keys.Reverse):
		m.list.Selected = string(current.ID) // the chart stays on the same bucket
	}
	open, used := m.list.React(msg, m.items(s))
	if open {
		return Open{newDetailScreen(quotas.ID(m.list.Selected))}, true
	}
	return nil, used
}

// Typing implements [Screen].
func (m *Buckets) Typing() bool { return m.list.Filter.Typing }

// Hints implements [Screen].
func (m *Buckets) Hints(s Scene) []keys.Hint {
	hints := m.list.Hints(keys.HintFor(keys.Open, "details"))
	if m.list.Filter.Typing {
		return hints
	}
	if s.Rewound {
		hints = slices.Insert(hints, 1, keys.Hint{Key: "n N", Does: "incident"}, keys.HintFor(keys.GoTo, "go to time"))
		hints = append(hints, keys.Hint{Key: "< >", Does: "speed"}, keys.Hint{Key: FindKey, Does: "find"})
	} else {
		hints = append(hints, keys.Hint{Key: FindKey, Does: "find"}, keys.TimeHint, keys.HintFor(keys.Pause, "pause"), keys.HintFor(keys.GoTo, "go to time"))
	}
	return append(hints, keys.SelectHint, keys.ZoomHint, keys.HintFor(keys.Save, "save"))
}

// Copy leaves the summary to be copied until a bucket has been selected.
func (m *Buckets) Copy(shown, masked Scene) (string, []draw.Fact) {
	if b, ok := m.list.Current(m.items(shown)); ok && (m.list.Selected != "" || m.list.Filter.Active()) {
		return copyBucket(masked, b.ID)
	}
	return "", nil
}

const (
	// minGauges holds the three Fargate gauges and two others.
	minGauges = 5
	// minSelectionRows holds a title, a small chart and two callers.
	minSelectionRows = 9
)

// Draw implements [Screen].
func (m *Buckets) Draw(s Scene, a draw.Area) []draw.Line {
	if len(s.Snapshot.Boards) == 0 {
		return drawWaiting(s, a)
	}
	rows, selected := m.list.Arrange(m.items(s))
	// Beyond its rows the table has a heading, a foot and perhaps a box.
	frame := 2
	if s.Boxed {
		frame = 4
	}
	least := frame + max(countOf(rows, needsAttention), minGauges)
	trouble := m.trouble(s)
	notes := slices.DeleteFunc(caveats(s), func(c caveat) bool { return c.ofLaunches && len(trouble) > 0 })
	summary := drawSummary(s, notes, a, a.Height-min(least, max(a.Height*3/5, frame+minGauges)))
	left := a.Height - len(summary)
	room := left - minSelectionRows
	switch {
	case len(trouble) > 0:
		room = left / 4
	case m.showAll && left < 40:
		room = left
	case s.Boxed && !m.showAll:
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

// trouble returns the launches that take the selected bucket's place, if any do.
func (m *Buckets) trouble(s Scene) []launchRow {
	if m.list.Selected != "" || m.showAll || m.list.Filter.Active() {
		return nil
	}
	return launchTrouble(s.Board)
}

// drawSummary is the verdict and its caveats, in no more than some rows.
func drawSummary(s Scene, notes []caveat, a draw.Area, room int) []draw.Line {
	width, room := a.Width-2, max(room, 1)
	rows := draw.AtMost(room, width, drawVerdict(s, width))
	if s.Boxed && len(rows) == 1 {
		rows = append(rows, nil) // so that the screen does not jump when a second line comes
	}
	var others []draw.Line
	if len(s.Snapshot.Boards) > 1 && len(rows) < room {
		others = []draw.Line{otherBoards(s, width)}
	}
	share := draw.Clamp(a.Height/10, 1, 4)
	if s.Board.State == model.StateUnknown {
		share = a.Height / 3 // why nothing is known matters more than empty charts
	}
	const quietLineFrom = 18 // under this height the selected bucket needs the row more
	if len(notes) == 0 && a.Height >= quietLineFrom {
		notes, share = optionalPermissions(s), 1
	}
	rows = slices.Concat(rows, caveatRows(notes, draw.Area{Width: width, Height: min(room-len(rows)-len(others), share)}), others)
	const airyFrom = 40 // the height that can spare an empty row below as well as above
	if s.Boxed && a.Height >= airyFrom {
		rows = append(rows, nil)
	}
	if s.Boxed {
		rows = slices.Insert(rows, 0, nil)
	}
	return draw.Indented(rows)
}

// drawGauges takes as many of the area's rows as it needs.
func (m *Buckets) drawGauges(s Scene, rows []*model.Bucket, selected int, a draw.Area) []draw.Line {
	p := s.panel(a, "Buckets")
	inner := a
	if s.Boxed {
		inner = p.Inner()
	}
	heading, body := draw.Table(gaugeColumns(s, inner.Width-2), rows, inner.Width-2)
	out := []draw.Line{draw.Concat(draw.Blank(1), heading)}
	visible := inView(rows, selected, inner.Height-2)
	for _, y := range visible {
		out = append(out, widget.Row(body[y], y, selected, inner.Width))
	}
	out = append(out, draw.Concat(draw.Blank(3), m.foot(s, rows, visible, inner.Width-4)))
	if !s.Boxed {
		return out
	}
	p.Height, p.Note = p.RowsFor(len(out)), draw.Joined(" · ", m.list.Ordering(), muted(s.Clock.interval(s.Snapshot.Window)))
	return p.Draw(out)
}

// inView picks the rows to draw: the selected one, those in trouble, the Fargate gauges and the busy actions with no limit, and then the selection's neighbours.
func inView(rows []*model.Bucket, selected, room int) []int {
	claim := func(y int) int {
		switch {
		case y == selected:
			return 0
		case needsAttention(rows[y]):
			return 1
		case rows[y].ID.Fargate() || !rows[y].HasLimit() && !rows[y].FewCalls:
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
func (m *Buckets) foot(s Scene, rows []*model.Bucket, visible []int, width int) draw.Line {
	var order draw.Line
	if m.list.Sorted() && !s.Boxed {
		order = m.list.Ordering()
	}
	pressing, calm := m.leftOut(s, rows, visible)
	also := func(counts ...draw.Line) draw.Line {
		if all := draw.Joined(", ", counts...); all != nil {
			return draw.Joined(" · ", order, draw.Concat(muted("+"), all))
		}
		return order
	}
	if m.list.Filter.Typing || m.list.Filter.Active() {
		result := muted(words.Count(len(rows), m.list.Noun))
		if len(rows) == 0 {
			result = draw.Text(draw.Warning, "No bucket matches. Press enter to search the calls.")
		}
		right := draw.Joined(" · ", also(pressing, calm), result)
		return draw.Spread(m.list.Filter.Line(width-right.Width()-2), right, width)
	}
	toggle := keys.HintFor(keys.ShowAll, "show all")
	if m.showAll {
		toggle.Does = "show fewer"
	}
	long := draw.Joined(" · ", also(pressing, calm), toggle.Line())
	if width >= notesFrom {
		return long
	}
	notes := fargateNotes(s.Board)
	first := func(n int) draw.Line { return draw.Joined(" · ", notes[:min(n, len(notes))]...) }
	short := draw.Joined(" · ", also(pressing, calm), keys.HintFor(keys.ShowAll, strings.TrimPrefix(toggle.Does, "show ")).Line())
	right := draw.FirstFitting(width-first(2).Width()-2, long, short, also(pressing, calm), nil)
	if right == nil {
		right = draw.FirstFitting(width-first(1).Width()-2, long, short, also(pressing, calm), also(pressing))
	}
	return draw.Spread(draw.FirstFitting(width-right.Width()-2, first(4), first(3), first(2), first(1)), right, width)
}

// leftOut counts the buckets that have no row on screen: those that want attention, and the rest.
func (m *Buckets) leftOut(s Scene, rows []*model.Bucket, visible []int) (pressing, calm draw.Line) {
	left := slices.DeleteFunc(lists.Pointers(s.Board.Buckets), func(b *model.Bucket) bool { return !m.isFolded(b) })
	for y, b := range rows {
		if !slices.Contains(visible, y) && (b.HasLimit() || needsAttention(b)) {
			left = append(left, b)
		}
	}
	in := func(state model.State) draw.Line {
		return labelledIf(StatusOf(state).Ink, countOf(left, func(b *model.Bucket) bool { return b.State == state }), StatusOf(state).Word)
	}
	pressing = draw.Joined(", ", labelledIf(draw.Bad|draw.Bold, countOf(left, needsAttention), "in trouble"), in(model.StateUnknown))
	return pressing, draw.Joined(", ", in(model.StateOK), in(model.StateIdle))
}
