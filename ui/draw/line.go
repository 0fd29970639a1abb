// Package draw lays out text for a terminal: lines in inks, panels, tables, and the theme that turns them into
// escape codes. It knows nothing of ECS, and has no state but the theme's.
package draw

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/internal/wrap"
)

// Span is a run of text in one ink.
type Span struct {
	Text  string
	width int // in cells
	Ink   Ink
	Click any // what a click on it sends; may be nil
}

// Line is one row of the screen, or part of one. Panes lay out lines, whose widths are
// measured once, and escape codes are added only when the frame is complete.
// Methods never change their receiver.
type Line []Span

// Text is a line in one ink.
func Text(i Ink, s string) Line { return Line{{Text: s, width: ansi.StringWidth(s), Ink: i}} }

// Blank is so many spaces.
func Blank(width int) Line {
	if width <= 0 {
		return nil
	}
	return Line{{Text: strings.Repeat(" ", width), width: width}}
}

// Repeat draws a one-cell glyph n times.
func Repeat(i Ink, glyph string, n int) Line {
	n = max(n, 0)
	return Line{{Text: strings.Repeat(glyph, n), width: n, Ink: i}}
}

// Cells builds a line from n one-cell glyphs.
func Cells(n int, at func(x int) (rune, Ink)) Line {
	var out Line
	var run strings.Builder
	var current Ink
	start := 0
	flush := func(x int) {
		if x > start {
			out = append(out, Span{Text: run.String(), width: x - start, Ink: current})
			run.Reset()
		}
		start = x
	}
	for x := range n {
		glyph, i := at(x)
		if i != current && glyph != ' ' {
			flush(x)
			current = i
		}
		run.WriteRune(glyph)
	}
	flush(n)
	return out
}

// Concat joins lines end to end.
func Concat(parts ...Line) Line { return slices.Concat(parts...) }

// Joined puts a separator between the parts that are not empty.
func Joined(separator string, parts ...Line) Line {
	var out Line
	for _, part := range parts {
		if part.Width() == 0 {
			continue
		}
		if out != nil {
			out = append(out, Text(Faint, separator)...)
		}
		out = append(out, part...)
	}
	return out
}

// Spread sets two lines at the ends of a row. The left one gives way.
func Spread(left, right Line, width int) Line {
	if right.Width() == 0 {
		return left.Fit(width)
	}
	return Concat(left.Fit(width-right.Width()-1), Blank(1), right).Clip(width)
}

// FirstFitting returns the first line that is narrow enough, or else the last.
func FirstFitting(width int, choices ...Line) Line {
	for _, l := range choices {
		if l.Width() <= width {
			return l
		}
	}
	return choices[len(choices)-1]
}

// Add returns the line with more text at its end.
func (l Line) Add(i Ink, s string) Line { return Concat(l, Text(i, s)) }

// Width is measured in cells.
func (l Line) Width() int {
	n := 0
	for _, s := range l {
		n += s.width
	}
	return n
}

// Clip cuts the line to a width, ending it with an ellipsis if anything is lost.
func (l Line) Clip(width int) Line {
	if l.Width() <= width {
		return l
	}
	var out Line
	for _, s := range l {
		if width <= 0 {
			break
		}
		if s.width >= width {
			s.Text = ansi.Truncate(s.Text, width-1, "") + "…"
			s.width = ansi.StringWidth(s.Text)
			return append(out, s)
		}
		out, width = append(out, s), width-s.width
	}
	return out
}

// Fit clips or pads the line to exactly a width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	if gap := width - l.Width(); gap > 0 {
		return Concat(l, Blank(gap))
	}
	return l
}

// AlignRight pads the line on the left to a width.
func (l Line) AlignRight(width int) Line { return Concat(Blank(width-l.Width()), l).Clip(width) }

// With adds attributes to every span.
func (l Line) With(attributes Ink) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].Ink |= attributes
	}
	return l
}

// OnClick returns the line with a message for a click on any part of it.
func (l Line) OnClick(msg any) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].Click = msg
	}
	return l
}

// At returns the span that covers a cell.
func (l Line) At(x int) Span {
	for _, s := range l {
		if x -= s.width; x < 0 {
			return s
		}
	}
	return Span{}
}

// TrimEnd drops the spaces at the end of a line that is not empty.
func (l Line) TrimEnd() Line {
	l = slices.Clone(l)
	last := &l[len(l)-1]
	trimmed := strings.TrimRight(last.Text, " ")
	last.Text, last.width = trimmed, last.width-(len(last.Text)-len(trimmed))
	return l
}

// String returns the text without its inks.
func (l Line) String() string {
	var out strings.Builder
	for _, s := range l {
		out.WriteString(s.Text)
	}
	return out.String()
}

// from drops the line's first cells.
func (l Line) from(x int) (rest Line) {
	for _, s := range l {
		skip := x
		if x -= s.width; x >= 0 {
			continue
		}
		if skip > 0 {
			s.Text = ansi.TruncateLeft(s.Text, skip, "")
			s.width = ansi.StringWidth(s.Text)
		}
		rest = append(rest, s)
	}
	return rest
}

// Wrap breaks the line at spaces. A word that is wider than a row is cut where it must be.
func (l Line) Wrap(width int) (rows []Line) {
	for _, row := range wrap.RowsWithin(l.String(), width) {
		rows = append(rows, l.between(row.From, row.To))
	}
	return rows
}

// between returns a part of the line, given in bytes of its text.
func (l Line) between(from, to int) (part Line) {
	for _, s := range l {
		length := len(s.Text)
		if start, end := max(from, 0), min(to, length); start < end {
			if end-start < length {
				s.Text = s.Text[start:end]
				s.width = ansi.StringWidth(s.Text)
			}
			part = append(part, s)
		}
		from, to = from-length, to-length
	}
	return part
}
