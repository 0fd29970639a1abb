package ui

import (
	"cmp"
	"math"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// order is a way to sort a list.
type order[T any] struct {
	name    string
	compare func(a, b T) int // nil keeps the order given
}

func by[T any, K cmp.Ordered](name string, key func(T) K) order[T] {
	return order[T]{name, func(a, b T) int { return cmp.Compare(key(a), key(b)) }}
}

// rank is a sort key that puts unknown figures last. A negative scale puts the largest first.
func rank(f model.Figure, scale float64) float64 {
	if !f.Known() {
		return math.Inf(1)
	}
	return f.Value / scale
}

// listing is the selection, filter and order of a list of T. It is given the items afresh with each snapshot.
type listing[T any] struct {
	noun   string
	id     func(T) string   // the same from one snapshot to the next
	texts  func(T) []string // that the filter searches
	orders []order[T]
	part   func(T) int // if set, items stay with their part of the list in any order

	selected string // empty follows the first row
	order    int
	reversed bool
	filter
}

// arrange returns the rows on show in order, and the index of the selected one.
func (l *listing[T]) arrange(items []T) (rows []T, selected int) {
	rows = slices.Clone(items)
	if l.filtered() {
		rows = slices.DeleteFunc(rows, func(item T) bool { return !l.matches(l.texts(item)) })
	}
	if compare := l.orders[l.order].compare; compare != nil {
		slices.SortStableFunc(rows, compare)
	}
	if l.reversed {
		slices.Reverse(rows)
	}
	if l.part != nil {
		slices.SortStableFunc(rows, func(a, b T) int { return l.part(a) - l.part(b) })
	}
	return rows, max(l.index(rows, l.selected), 0)
}

func (l *listing[T]) index(items []T, id string) int {
	return slices.IndexFunc(items, func(item T) bool { return l.id(item) == id })
}

// current returns the selected item, unless no row is on show.
func (l *listing[T]) current(items []T) (item T, ok bool) {
	rows, selected := l.arrange(items)
	if len(rows) == 0 {
		return item, false
	}
	return rows[selected], true
}

// react applies a key, a paste or a click, and reports whether it opens the selected row.
func (l *listing[T]) react(msg tea.Msg, items []T) (open, used bool) {
	press, _ := msg.(tea.KeyPressMsg)
	switch {
	case l.editFilter(msg):
	case key.Matches(press, keys.sort):
		l.order, l.reversed = (l.order+1)%len(l.orders), false
	case key.Matches(press, keys.reverse):
		l.reversed = !l.reversed
	default:
		rows, selected := l.arrange(items)
		if len(rows) == 0 {
			return false, false
		}
		if selected, open, used = choose(msg, selected, len(rows)); used {
			l.selected = l.id(rows[selected])
		}
		return open, used
	}
	return false, true
}

// offer returns the list's own keys among those of its screen.
func (l *listing[T]) offer(first ...hint) []hint {
	if l.filtering {
		return l.filterHints(first)
	}
	return append(l.filterHints(first), hintFor(keys.sort, "sort"), hintFor(keys.copy, "copy"))
}

// ordering names the order, loudly if the user chose it.
func (l *listing[T]) ordering() draw.Line {
	switch name := l.orders[l.order].name; {
	case l.reversed:
		return draw.Text(draw.Accent, name+", reversed")
	case l.order > 0:
		return draw.Text(draw.Accent, name)
	default:
		return draw.Text(draw.Muted, name)
	}
}

// label adds the count, the filter and the order to a panel's edge.
func (l *listing[T]) label(p draw.Panel, shown, all int, more draw.Line) draw.Panel {
	size := count(all)
	if l.filtered() {
		size = count(shown) + " of " + size
	}
	p.Title = draw.Joined(" ", p.Title, draw.Text(draw.Muted, size), l.query(p.Width/3))
	p.Note = draw.FirstFitting(p.Width-p.Title.Width()-9, draw.Joined(" · ", p.Note, more, l.ordering()), draw.Joined(" · ", more, l.ordering()), l.ordering())
	return p
}

func (l *listing[T]) nothingMatches() draw.Line {
	return draw.Text(draw.Warning, " No "+l.noun+" matches the filter.")
}

// table draws the list in no more of a panel's height than it needs.
func (l *listing[T]) table(p draw.Panel, columns []draw.Column[T], items []T) []draw.Line {
	rows, selected := l.arrange(items)
	p.Height = min(p.Height, p.RowsFor(max(len(rows), 1)+1))
	body, more := list(columns, rows, 0, selected, p.Inner())
	if len(rows) == 0 {
		body = []draw.Line{l.nothingMatches()}
	}
	return l.label(p, len(rows), len(items), more).Draw(body)
}

// pickMsg is a click on a row of the present screen's list.
type pickMsg int

// choose applies a key or a click to the selection in a list that is not empty.
// Enter opens the selected row, and so does a click on it.
func choose(msg tea.Msg, selected, length int) (next int, open, used bool) {
	switch msg := msg.(type) {
	case pickMsg:
		selected, open, used = int(msg), int(msg) == selected, true
	case tea.KeyPressMsg:
		selected, open = selected+motion(msg), key.Matches(msg, keys.open)
		used = open || motion(msg) != 0
	}
	return draw.Clamp(selected, 0, length-1), open, used
}

// listRow gives a row of a list its margin, which holds the mark of the selected one.
func listRow(row draw.Line, index, selected, width int) draw.Line {
	if index == selected {
		return draw.Concat(draw.Text(draw.Accent|draw.Bold, "›"), row).Fit(width).With(draw.Highlighted).OnClick(pickMsg(index))
	}
	return draw.Concat(draw.Blank(1), row).Fit(width).OnClick(pickMsg(index))
}

// mostMeasured is the most rows whose widths set a table's columns. Past it the columns may shift as the list scrolls.
const mostMeasured = 200

// list draws a table, scrolled to keep the selected row in view. Its rows are numbered from first.
func list[T any](columns []draw.Column[T], items []T, first, selected int, a draw.Area) (rows []draw.Line, note draw.Line) {
	from, to := around(selected-first, len(items), a.Height-1)
	start, end := around(from+(to-from)/2, len(items), max(mostMeasured, to-from))
	heading, body := draw.Table(columns, items[start:end], a.Width-1)
	rows = []draw.Line{draw.Concat(draw.Blank(1), heading)}
	for y := from; y < to; y++ {
		rows = append(rows, listRow(body[y-start], first+y, selected, a.Width))
	}
	return rows, outOfView(from, len(items)-to)
}

// around returns the bounds of a window of a list that keeps one item in view.
func around(selected, length, room int) (from, to int) {
	room = max(room, 0)
	from = draw.Clamp(selected-room/2, 0, length-room)
	return from, min(from+room, length)
}

func outOfView(above, below int) draw.Line {
	var up, down draw.Line
	if above > 0 {
		up = draw.Text(draw.Muted, "↑ "+count(above)+" more")
	}
	if below > 0 {
		down = draw.Text(draw.Muted, "↓ "+count(below)+" more")
	}
	return draw.Joined("  ", up, down)
}
