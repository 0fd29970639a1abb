package draw

import (
	"cmp"
	"math"
	"slices"
)

// Column describes one column of a table of T. It has either text or graphic.
type Column[T any] struct {
	Title string
	Short string // the title in a table that is too narrow for all the titles in full
	Right bool   // align to the right
	From  int    // shed the column when the table is narrower than this

	// Text is given the width of its widest cell, but no less than least.
	// When room is short it is cut if squeeze is set, and past that width only to keep the last columns on screen.
	Text           func(T) Line
	Least, Squeeze int

	// Graphic takes a width from least to most.
	Graphic func(item T, width int) Line
	Most    int
}

// narrowTable is the width under which a table would sooner have single gaps than cut a name.
const narrowTable = 100

// Table lays out items under a heading, shedding and squeezing columns to fit a width.
func Table[T any](columns []Column[T], items []T, width int) (heading Line, rows []Line) {
	columns = slices.DeleteFunc(columns, func(c Column[T]) bool { return c.From > width })
	texts := make([][]Line, len(columns))
	for x, c := range columns {
		for y := 0; c.Text != nil && y < len(items); y++ {
			texts[x] = append(texts[x], c.Text(items[y]))
		}
	}
	widths, wants, needed := measure(columns, texts)
	if sum(widths)+len(columns)-1 > width {
		for x, c := range columns {
			columns[x].Title = cmp.Or(c.Short, c.Title)
		}
		widths, wants, needed = measure(columns, texts)
	}
	gap := 2
	if gaps := gap * (len(columns) - 1); sum(widths)+gaps > width || (width < narrowTable && needed+gaps > width) {
		gap = 1
	}
	room := width - sum(widths) - gap*(len(columns)-1)
	grow(widths, wants, room)
	shrink(columns, widths, -room)

	rows = make([]Line, len(items))
	for x, c := range columns {
		if widths[x] == 0 {
			continue
		}
		place := func(row, cell Line) Line {
			if x > 0 {
				row = append(row, Blank(gap)...)
			}
			if c.Right {
				return append(row, cell.AlignRight(widths[x])...)
			}
			return append(row, cell.Fit(widths[x])...)
		}
		heading = place(heading, Text(Muted, c.Title))
		cutApart(texts[x], widths[x])
		for y, item := range items {
			if c.Graphic != nil {
				rows[y] = place(rows[y], c.Graphic(item, widths[x]))
			} else {
				rows[y] = place(rows[y], texts[x][y])
			}
		}
	}
	return heading, rows
}

// measure returns the least and the most width that each column asks for, and the cells that the table needs
// for all its text in full and the least of each graphic.
func measure[T any](columns []Column[T], texts [][]Line) (widths, wants []int, needed int) {
	widths, wants = make([]int, len(columns)), make([]int, len(columns))
	for x, c := range columns {
		if c.Graphic != nil {
			widths[x], wants[x] = c.Least, c.Most
			needed += c.Least
			continue
		}
		wants[x] = max(c.Least, Text(Plain, c.Title).Width())
		for _, cell := range texts[x] {
			wants[x] = max(wants[x], cell.Width())
		}
		needed += wants[x]
		if widths[x] = wants[x]; c.Squeeze > 0 {
			widths[x] = min(wants[x], c.Squeeze)
		}
	}
	return widths, wants, needed
}

func sum(widths []int) (total int) {
	for _, w := range widths {
		total += w
	}
	return total
}

// grow shares spare room evenly among the columns that want more.
func grow(widths, wants []int, room int) {
	for grew := true; grew; {
		grew = false
		for x := range widths {
			if room > 0 && widths[x] < wants[x] {
				widths[x]++
				room--
				grew = true
			}
		}
	}
}

// shrink takes the cells by which a table is too wide from its widest names, since a figure that is cut says nothing.
func shrink[T any](columns []Column[T], widths []int, over int) {
	const leastName = 8
	for ; over > 0; over-- {
		widest, most := -1, leastName
		for x, c := range columns {
			if c.Squeeze > 0 && widths[x] > most {
				widest, most = x, widths[x]
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

// OnlyIf is a column's from, for one that some data has no use for.
func OnlyIf(wanted bool, from int) int {
	if wanted {
		return from
	}
	return math.MaxInt
}
