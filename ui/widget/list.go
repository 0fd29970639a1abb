package widget

import (
	"cmp"
	"slices"
	"strconv"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
)

// Order is a way to sort a list.
type Order[T any] struct {
	Name    string
	compare func(a, b T) int // nil keeps the order given
}

// By is an order by a key, least first.
func By[T any, K cmp.Ordered](name string, key func(T) K) Order[T] {
	return Order[T]{name, func(a, b T) int { return cmp.Compare(key(a), key(b)) }}
}

// List is the selection, filter and order of a list of T. It is given the items afresh with each snapshot.
type List[T any] struct {
	Noun   string
	ID     func(T) string   // the same from one snapshot to the next
	Texts  func(T) []string // that the filter searches
	Orders []Order[T]
	Part   func(T) int // if set, items stay with their part of the list in any order

	Selected string // empty follows the first row
	order    int
	reversed bool
	Filter   Filter
}

// Arrange returns the rows on show in order, and the index of the selected one.
func (l *List[T]) Arrange(items []T) (rows []T, selected int) {
	rows = slices.Clone(items)
	if l.Filter.Active() {
		rows = slices.DeleteFunc(rows, func(item T) bool { return !l.Filter.Matches(l.Texts(item)) })
	}
	if compare := l.Orders[l.order].compare; compare != nil {
		slices.SortStableFunc(rows, compare)
	}
	if l.reversed {
		slices.Reverse(rows)
	}
	if l.Part != nil {
		slices.SortStableFunc(rows, func(a, b T) int { return l.Part(a) - l.Part(b) })
	}
	return rows, max(l.Index(rows, l.Selected), 0)
}

// Index returns the place of the item with an ID, or -1.
func (l *List[T]) Index(items []T, id string) int {
	return slices.IndexFunc(items, func(item T) bool { return l.ID(item) == id })
}

// Current returns the selected item, unless no row is on show.
func (l *List[T]) Current(items []T) (item T, ok bool) {
	rows, selected := l.Arrange(items)
	if len(rows) == 0 {
		return item, false
	}
	return rows[selected], true
}

// React applies a key, a paste or a click, and reports whether it opens the selected row.
func (l *List[T]) React(msg tea.Msg, items []T) (open, used bool) {
	press, _ := msg.(tea.KeyPressMsg)
	switch {
	case l.Filter.Edit(msg):
	case key.Matches(press, keys.Sort):
		l.order, l.reversed = (l.order+1)%len(l.Orders), false
	case key.Matches(press, keys.Reverse):
		l.reversed = !l.reversed
	default:
		rows, selected := l.Arrange(items)
		if len(rows) == 0 {
			return false, false
		}
		if selected, open, used = Choose(msg, selected, len(rows)); used {
			l.Selected = l.ID(rows[selected])
		}
		return open, used
	}
	return false, true
}

// Hints returns the list's own keys among those of its screen.
func (l *List[T]) Hints(first ...keys.Hint) []keys.Hint {
	if l.Filter.Typing {
		return l.Filter.Hints(first)
	}
	return append(l.Filter.Hints(first), keys.HintFor(keys.Sort, "sort"), keys.HintFor(keys.Copy, "copy"))
}

// Ordering names the order, loudly if the user chose it.
func (l *List[T]) Ordering() draw.Line {
	switch name := l.Orders[l.order].Name; {
	case l.reversed:
		return draw.Text(draw.Accent, name+", reversed")
	case l.order > 0:
		return draw.Text(draw.Accent, name)
	default:
		return draw.Text(draw.Muted, name)
	}
}

// Label adds the count, the filter and the order to a panel's edge.
func (l *List[T]) Label(p draw.Panel, shown, all int, more draw.Line) draw.Panel {
	size := strconv.Itoa(all)
	if l.Filter.Active() {
		size = strconv.Itoa(shown) + " of " + size
	}
	p.Title = draw.Joined(" ", p.Title, draw.Text(draw.Muted, size), l.Filter.Line(p.Width/3))
	p.Note = draw.FirstFitting(p.Width-p.Title.Width()-9, draw.Joined(" · ", p.Note, more, l.Ordering()), draw.Joined(" · ", more, l.Ordering()), l.Ordering())
	return p
}

// Sorted reports whether the user chose the order.
func (l *List[T]) Sorted() bool { return l.order > 0 || l.reversed }

// Show selects a row, or the first if the ID is empty, and lifts any filter that might hide it.
func (l *List[T]) Show(id string) {
	l.Selected = id
	l.Filter.Clear()
}

func (l *List[T]) nothingMatches() draw.Line {
	return draw.Text(draw.Warning, " No "+l.Noun+" matches the filter. Press esc to clear it.")
}

// Table draws the list in no more of a panel's height than it needs.
func (l *List[T]) Table(p draw.Panel, columns []draw.Column[T], items []T) []draw.Line {
	rows, selected := l.Arrange(items)
	p.Height = min(p.Height, p.RowsFor(max(len(rows), 1)+1))
	body, more := Rows(columns, rows, 0, selected, p.Inner())
	if len(rows) == 0 {
		body = []draw.Line{l.nothingMatches()}
	}
	return l.Label(p, len(rows), len(items), more).Draw(body)
}
