package draw

import "slices"

// Area is the room that a pane is given, in cells.
type Area struct{ Width, Height int }

// Block returns exactly the area's rows, each exactly its width.
func (a Area) Block(rows []Line) []Line {
	out := make([]Line, max(a.Height, 0))
	for y := range out {
		if y < len(rows) {
			out[y] = rows[y]
		}
		out[y] = out[y].Fit(a.Width)
	}
	return out
}

// Beside joins blocks of one height from left to right.
func Beside(blocks ...[]Line) []Line {
	out := slices.Clone(blocks[0])
	for _, b := range blocks[1:] {
		for y := range b {
			out[y] = Concat(out[y], b[y])
		}
	}
	return out
}

// Hang wraps a body under its first word's column, after a lead such as a glyph or a label.
func Hang(lead, body Line, width int) []Line {
	rows := body.Wrap(width - lead.Width())
	for y := range rows {
		if y > 0 {
			lead = Blank(lead.Width())
		}
		rows[y] = Concat(lead, rows[y])
	}
	return rows
}

// AtMost keeps the first n rows, and marks the last if there were more.
func AtMost(n, width int, rows []Line) []Line {
	if len(rows) <= n {
		return rows
	}
	rows = slices.Clone(rows[:max(n, 0)])
	if n > 0 {
		rows[n-1] = rows[n-1].Add(Muted, " …").Clip(width)
	}
	return rows
}

// Fact is a labelled value in a list. One with no value is left out.
type Fact struct {
	Label string
	Value Line
}

// FactRows lists facts with their labels in one column and their values wrapped in another.
func FactRows(facts []Fact, width int) []Line {
	facts = slices.DeleteFunc(facts, func(f Fact) bool { return f.Value.Width() == 0 })
	labels := 0
	for _, f := range facts {
		labels = max(labels, len(f.Label))
	}
	var rows []Line
	for _, f := range facts {
		rows = append(rows, Hang(Text(Muted, f.Label).Fit(labels+2), f.Value, width)...)
	}
	return rows
}

// Indented moves rows one cell to the right.
func Indented(rows []Line) []Line {
	out := make([]Line, len(rows))
	for y := range rows {
		out[y] = Concat(Blank(1), rows[y])
	}
	return out
}

// Paragraphs puts an empty row between the blocks that have any.
func Paragraphs(blocks ...[]Line) (rows []Line) {
	for _, block := range blocks {
		if rows != nil && len(block) > 0 {
			rows = append(rows, nil)
		}
		rows = append(rows, block...)
	}
	return rows
}

// Section is a headed part of a page. One with no rows is left out.
type Section struct {
	Title string
	Rows  []Line
}

// Sections sets each section under its title, with an empty row between them.
func Sections(all ...Section) []Line {
	var blocks [][]Line
	for _, s := range all {
		if len(s.Rows) > 0 {
			blocks = append(blocks, append([]Line{Text(Bold, s.Title)}, s.Rows...))
		}
	}
	return Paragraphs(blocks...)
}

// Clamp limits v to the range from lo to hi; lo wins if they cross.
func Clamp[T ~int | ~int64 | ~float64](v, lo, hi T) T { return max(lo, min(v, hi)) }

// Centred sets rows in the middle of an area.
func Centred(a Area, rows ...Line) []Line {
	out := make([]Line, max((a.Height-len(rows))/2, 0))
	for _, row := range rows {
		out = append(out, Concat(Blank((a.Width-row.Width())/2), row))
	}
	return out
}

// WithHeight returns an area of the same width and another height.
func (a Area) WithHeight(height int) Area { return Area{a.Width, height} }

// WithWidth returns an area of the same height and another width.
func (a Area) WithWidth(width int) Area { return Area{width, a.Height} }
