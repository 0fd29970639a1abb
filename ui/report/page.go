// Package report writes a [model.Snapshot] as text, Markdown, JSON, CSV or Prometheus metrics.
//
// It masks nothing itself: take the snapshot with the [model.Privacy] that the reader should get.
package report

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// page is where a report for people is laid out, so that its content is written once for
// text and for Markdown. Every string passed in is plain text.
type page interface {
	heading(level int, text string)
	paragraph(text string)
	list(items []string)
	fields(rows []field)
	table(header []string, rows [][]string)
	// verbatim sets lines apart, to be copied as they are.
	verbatim(lines []string)
}

// field is a labelled sentence. One with no text is left out.
type field struct{ label, text string }

// blocks collects the parts of a page, with a blank line between them.
type blocks struct{ strings.Builder }

func (b *blocks) add(lines ...string) {
	if len(lines) == 0 {
		return
	}
	if b.Len() > 0 {
		b.WriteByte('\n')
	}
	for _, line := range lines {
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

func (b *blocks) flush(w io.Writer) error {
	_, err := io.WriteString(w, b.String())
	return err
}

// narrowestWrap is the least room in which wrapped text is still readable.
const narrowestWrap = 20

// textPage wraps sentences at width, or not at all when that is 0, so that a pipe can grep them.
type textPage struct {
	blocks
	width int
}

func (p *textPage) heading(level int, text string) {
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

func (p *textPage) paragraph(text string) { p.add(p.hang("", text)) }

func (p *textPage) list(items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, p.hang("- ", item))
	}
	p.add(lines...)
}

func (p *textPage) fields(rows []field) {
	widest := 0
	for _, row := range rows {
		if row.text != "" {
			widest = max(widest, ansi.StringWidth(row.label))
		}
	}
	var lines []string
	for _, row := range rows {
		if row.text != "" {
			lines = append(lines, p.hang(pad(row.label, widest+2), row.text))
		}
	}
	p.add(lines...)
}

func (p *textPage) table(header []string, rows [][]string) {
	if len(rows) > 0 {
		p.columns(append([][]string{each(header, strings.ToUpper)}, rows...))
	}
}

// columns wraps the last one. If the rest still do not fit, it makes two tables that share the first.
func (p *textPage) columns(rows [][]string) {
	const gap, fewestToSplit = 2, 6
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	last := len(widths) - 1
	needed := min(widths[last], narrowestWrap)
	for _, width := range widths[:last] {
		needed += width + gap
	}
	if half := len(widths)/2 + 1; p.width > 0 && needed > p.width && len(widths) >= fewestToSplit {
		p.columns(each(rows, func(row []string) []string { return row[:half] }))
		p.columns(each(rows, func(row []string) []string { return slices.Concat(row[:1], row[half:]) }))
		return
	}
	p.add(each(rows, func(row []string) string {
		var lead strings.Builder
		for i, cell := range row[:last] {
			lead.WriteString(pad(cell, widths[i]+gap))
		}
		return p.hang(lead.String(), row[last])
	})...)
}

func (p *textPage) verbatim(lines []string) {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = p.hang("    ", line)
	}
	p.add(indented...)
}

// hang puts text after lead, with its later lines indented to match.
func (p *textPage) hang(lead, text string) string {
	indent := ansi.StringWidth(lead)
	if p.width-indent < narrowestWrap {
		return lead + text
	}
	// ansi.Wrap would also break at hyphens, and so split role names and request IDs.
	var out strings.Builder
	out.WriteString(lead)
	column := indent
	for i, word := range strings.Fields(text) {
		size := ansi.StringWidth(word)
		switch {
		case i > 0 && column+1+size > p.width:
			out.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		case i > 0:
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += size
	}
	return out.String()
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", width-ansi.StringWidth(text))
}

type markdownPage struct{ blocks }

func (p *markdownPage) heading(level int, text string) {
	p.add(strings.Repeat("#", level) + " " + escapeMarkdown(text))
}

func (p *markdownPage) paragraph(text string) { p.add(escapeMarkdown(text)) }

func (p *markdownPage) list(items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+escapeMarkdown(item))
	}
	p.add(lines...)
}

func (p *markdownPage) fields(rows []field) {
	var lines []string
	for _, row := range rows {
		if row.text != "" {
			lines = append(lines, "- **"+escapeMarkdown(row.label)+":** "+escapeMarkdown(row.text))
		}
	}
	p.add(lines...)
}

func (p *markdownPage) table(header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	line := func(cells []string) string {
		out := "|"
		for _, cell := range cells {
			out += " " + escapeInline(cell) + " |"
		}
		return out
	}
	lines := []string{line(header), strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		lines = append(lines, line(row))
	}
	p.add(lines...)
}

// verbatim relies on each line starting with our own words, so that none can close the fence.
func (p *markdownPage) verbatim(lines []string) {
	p.add("```text\n" + strings.Join(lines, "\n") + "\n```")
}

var (
	// An underscore between letters is left as it is: it cannot start emphasis, and role names are full of them.
	markdownInline = regexp.MustCompile("[\\\\`*\\[\\]|~$#]|\\b_+|_+\\b")
	markdownBlock  = regexp.MustCompile(`^\s*(\d*)([-+.)])(\s|-|$)`)
	markdownHTML   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", `\://`, "www.", `www\.`)
)

func escapeInline(text string) string {
	return markdownHTML.Replace(markdownInline.ReplaceAllStringFunc(text, func(marks string) string {
		return strings.Repeat(`\`+marks[:1], len(marks))
	}))
}

// escapeMarkdown also keeps text at the start of a line from opening a list or a rule.
func escapeMarkdown(text string) string {
	return markdownBlock.ReplaceAllString(escapeInline(strings.TrimSpace(text)), `$1\$2$3`)
}
