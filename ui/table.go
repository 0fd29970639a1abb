package ui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// column describes one column of a table of T. It has either text or graphic.
type column[T any] struct {
	title string
	short string // the title in a narrow table, if it has another
	right bool   // align to the right
	from  int    // shed the column when the table is narrower than this

	// text is given the width of its widest cell, but no less than least.
	// When room is short it is cut, as far as squeeze if that is set.
	text           func(T) line
	least, squeeze int

	// graphic takes a width from least to most.
	graphic func(item T, width int) line
	most    int
}

// narrowTable is the width under which tables use short titles, and single gaps if they must.
const narrowTable = 100

// table lays out items under a heading, shedding and squeezing columns to fit a width.
func table[T any](columns []column[T], items []T, width int) (heading line, rows []line) {
	columns = slices.DeleteFunc(columns, func(c column[T]) bool { return c.from > width })
	texts := make([][]line, len(columns))
	widths, wants := make([]int, len(columns)), make([]int, len(columns))
	for x := range columns {
		c := &columns[x]
		if width < narrowTable && c.short != "" {
			c.title = c.short
		}
		if c.graphic != nil {
			widths[x], wants[x] = c.least, c.most
			continue
		}
		wants[x] = max(c.least, text(plain, c.title).width())
		for _, item := range items {
			cell := c.text(item)
			texts[x], wants[x] = append(texts[x], cell), max(wants[x], cell.width())
		}
		if widths[x] = wants[x]; c.squeeze > 0 {
			widths[x] = min(wants[x], c.squeeze)
		}
	}
	gap := 2
	if width < narrowTable && sum(wants)+gap*(len(columns)-1) > width {
		gap = 1
	}
	grow(widths, wants, width-sum(widths)-gap*(len(columns)-1))

	rows = make([]line, len(items))
	for x, c := range columns {
		if widths[x] == 0 {
			continue
		}
		place := func(row, cell line) line {
			if x > 0 {
				row = append(row, blank(gap)...)
			}
			if c.right {
				return append(row, cell.alignRight(widths[x])...)
			}
			return append(row, cell.fit(widths[x])...)
		}
		heading = place(heading, text(muted, c.title))
		for y, item := range items {
			if c.graphic != nil {
				rows[y] = place(rows[y], c.graphic(item, widths[x]))
			} else {
				rows[y] = place(rows[y], texts[x][y])
			}
		}
	}
	return heading, rows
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
	return clamp(selected, 0, length-1), open, used
}

// listRow gives a row of a list its margin, which holds the mark of the selected one.
func listRow(row line, index, selected, width int) line {
	if index == selected {
		return concat(text(accent|bold, "›"), row).fit(width).with(highlighted).onClick(pickMsg(index))
	}
	return concat(blank(1), row).fit(width).onClick(pickMsg(index))
}

// list draws a table with one row selected, scrolled to keep that row in view.
func list[T any](columns []column[T], items []T, selected int, a area) (rows []line, note line) {
	heading, body := table(columns, items, a.width-1)
	rows = []line{concat(blank(1), heading)}
	from, to := around(selected, len(items), a.height-1)
	for y := from; y < to; y++ {
		rows = append(rows, listRow(body[y], y, selected, a.width))
	}
	return rows, outOfView(from, len(items)-to)
}
