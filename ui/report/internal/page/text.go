package page

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/wrap"
)

// narrowestWrap is the least room in which wrapped text is still readable.
const narrowestWrap = 20

// Text returns a page of plain text. It wraps sentences at a width, or not at all if that is 0, so that a pipe can grep them.
func Text(width int) Page { return &textPage{width: width} }

// asciiBounds spells out the marks that not every terminal or mail program has.
var asciiBounds = strings.NewReplacer("≥", ">=", "≤", "<=")

type textPage struct {
	blocks
	width int
}

func (p *textPage) Lead(_, state, answer string) { p.Paragraph(strings.ToUpper(state) + ": " + answer) }

func (p *textPage) Note(text string) { p.Paragraph(text) }

func (p *textPage) Heading(level int, text string) {
	rule := "-"
	if level <= 2 {
		rule = "="
	}
	length := ansi.StringWidth(text)
	if p.width > 0 {
		length = min(length, p.width)
	}
	p.add(p.hang("", text), strings.Repeat(rule, length))
}

func (p *textPage) Paragraph(text string) { p.add(p.hang("", text)) }

func (p *textPage) List(items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, p.hang("- ", item))
	}
	p.add(lines...)
}

func (p *textPage) Fields(rows []Field) {
	widest := 0
	for _, row := range rows {
		if row.Text != "" {
			widest = max(widest, ansi.StringWidth(row.Label))
		}
	}
	var lines []string
	for _, row := range rows {
		if row.Text != "" {
			lines = append(lines, p.hang(pad(row.Label, widest+2), row.Text))
		}
	}
	p.add(lines...)
}

func (p *textPage) Table(header []string, rows [][]string) {
	if len(rows) > 0 {
		spelled := lists.Map(rows, func(row []string) []string { return lists.Map(row, asciiBounds.Replace) })
		p.columns(append([][]string{lists.Map(header, strings.ToUpper)}, spelled...))
	}
}

func (p *textPage) Fits(header []string, rows [][]string) bool {
	_, needed := measureColumns(append([][]string{header}, rows...))
	return p.width == 0 || needed <= p.width
}

const columnGap = 2

// measureColumns returns their widths, and the room that they need when the last one wraps.
func measureColumns(rows [][]string) (widths []int, needed int) {
	widths = make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	last := len(widths) - 1
	needed = min(widths[last], narrowestWrap)
	for _, width := range widths[:last] {
		needed += width + columnGap
	}
	return widths, needed
}

// columns wraps the last one. If the rest still do not fit, it makes two tables that share the first,
// and at last narrows the first: a cell that is then too wide goes on a line above its row.
func (p *textPage) columns(rows [][]string) {
	const fewestToSplit = 6
	widths, needed := measureColumns(rows)
	last := len(widths) - 1
	if half := len(widths)/2 + 1; p.width > 0 && needed > p.width && len(widths) >= fewestToSplit {
		p.columns(lists.Map(rows, func(row []string) []string { return row[:half] }))
		p.columns(lists.Map(rows, func(row []string) []string { return slices.Concat(row[:1], row[half:]) }))
		return
	}
	if p.width > 0 && needed > p.width {
		widths[0] = max(ansi.StringWidth(rows[0][0]), widths[0]-(needed-p.width))
	}
	var lines []string
	for _, row := range rows {
		var lead strings.Builder
		for i, cell := range row[:last] {
			if ansi.StringWidth(cell) > widths[i] {
				lines, cell = append(lines, cell), ""
			}
			lead.WriteString(pad(cell, widths[i]+columnGap))
		}
		lines = append(lines, p.hang(lead.String(), row[last]))
	}
	p.add(lines...)
}

func (p *textPage) Verbatim(lines []string) {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = p.hang("    ", line)
	}
	p.add(indented...)
}

// hang puts text after lead, with its later lines indented to match.
func (p *textPage) hang(lead, text string) string {
	indent := ansi.StringWidth(lead)
	if text = asciiBounds.Replace(text); p.width-indent < narrowestWrap {
		return lead + text
	}
	rows := lists.Map(wrap.Rows(text, p.width-indent), func(r wrap.Row) string { return text[r.From:r.To] })
	return lead + strings.Join(rows, "\n"+strings.Repeat(" ", indent))
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", width-ansi.StringWidth(text))
}
