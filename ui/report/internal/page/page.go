// Package page lays out a report for people as text, Markdown or HTML, so that its content is written once.
// It does not know what the report is about.
package page

import (
	"io"
	"strings"
)

// Page takes a report's parts in order. Every string passed in is plain text.
type Page interface {
	// Lead opens the page with its answer. The state is a word such as "at-risk".
	Lead(title, state, answer string)
	Heading(level int, text string)
	Paragraph(text string)
	List(items []string)
	Fields(rows []Field)
	Table(header []string, rows [][]string)
	// Fits reports whether a table can be shown in one piece.
	Fits(header []string, rows [][]string) bool
	// Verbatim sets lines apart, to be copied as they are.
	Verbatim(lines []string)
	// Note is a paragraph that explains the part before it.
	Note(text string)
	// Charts sets pictures side by side, on a page that can hold them.
	Charts(title string, charts ...Chart)
	// Flush writes the page.
	Flush(w io.Writer) error
}

// Field is a labelled sentence. One with no text is left out.
type Field struct{ Label, Text string }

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

func (b *blocks) Charts(string, ...Chart) {}

func (b *blocks) Flush(w io.Writer) error {
	_, err := io.WriteString(w, b.String())
	return err
}
