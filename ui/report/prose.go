package report

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

// timesSign follows a headroom.
const timesSign = "x"

func field(label, text string) page.Field { return page.Field{Label: label, Text: text} }

func factField(f present.Fact) page.Field { return field(f.Label, f.Text.String()) }

func factFields(facts ...present.Fact) []page.Field { return lists.Map(facts, factField) }

// sentences joins those that are not empty.
func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func callsInWords(n present.Number) string { return n.InWords("call") }

// shortened cuts out a text's middle, since AWS's errors give their cause last.
func shortened(text string, width int) string {
	const mark = "..."
	extra := ansi.StringWidth(text) - width
	if extra <= 0 {
		return text
	}
	return ansi.Truncate(text, width/2, "") + ansi.TruncateLeft(text, width/2+extra+len(mark), mark)
}

// column is one column of a table of Ts. One with a need is shown only if some row has it.
type column[T any] struct {
	title, meaning string
	cell           func(T) string
	need           func(T) bool
}

// writeTable writes rows, and under them a note of what is missing and of what the columns and marks mean.
func writeTable[T any](p page.Page, all []column[T], items []T, missing string) {
	columns := slices.DeleteFunc(slices.Clone(all), func(c column[T]) bool { return c.need != nil && !slices.ContainsFunc(items, c.need) })
	rows := lists.Map(items, func(item T) []string {
		return lists.Map(columns, func(c column[T]) string { return c.cell(item) })
	})
	p.Table(lists.Map(columns, func(c column[T]) string { return c.title }), rows)
	if note := sentences(missing, sentences(lists.Map(columns, func(c column[T]) string { return c.meaning })...), marksIn(rows)); note != "" {
		p.Note(note)
	}
}

// marksIn explains the marks that a table's figures have.
func marksIn(rows [][]string) string {
	cells := slices.Concat(rows...)
	explain := func(meaning string, marks ...present.Bound) string {
		for _, mark := range marks {
			if slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, string(mark)) }) {
				return meaning
			}
		}
		return ""
	}
	return sentences(
		explain("A ~ marks an estimate.", "~"),
		explain("A ≥ or ≤ marks a figure that may be worse, since some calls were not read.", present.AtLeast, present.AtMost),
		explain("A ? means that this data does not show it.", "?"))
}

// notShown says how many rows a table lacks, if any.
func notShown(n int, noun string) string {
	if n <= 0 {
		return ""
	}
	return "Not shown: " + words.Count(n, noun) + "."
}
