// Package wrap breaks text into rows for a terminal.
//
// It breaks only at spaces. The wrapping in x/ansi also breaks at every hyphen, which would split
// role names, Regions, flags and request IDs, so that they could no longer be searched for or copied.
package wrap

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Row is text[From:To]. A view that styles its text can cut the styles at the same bytes.
type Row struct{ From, To int }

// Rows fills rows of a width in cells. The spaces at a break are in neither row. A word that is wider than a row
// has one to itself, and stays whole.
func Rows(text string, width int) []Row { return fill(text, width, false) }

// RowsWithin is Rows for a screen on which nothing may overhang: it cuts a word that is wider than a row.
func RowsWithin(text string, width int) []Row {
	const widestCharacter = 2
	return fill(text, max(width, widestCharacter), true)
}

func fill(text string, width int, cut bool) (rows []Row) {
	var row Row
	used := 0 // cells of the row
	for at := 0; ; {
		rest := strings.TrimLeft(text[at:], " ")
		if rest == "" {
			break
		}
		start := len(text) - len(rest)
		word, _, _ := strings.Cut(rest, " ")
		spaces, size := start-at, ansi.StringWidth(word)
		if used+spaces+size > width {
			if row.To > row.From {
				rows = append(rows, row)
			}
			row.From, used, spaces = start, 0, 0
		}
		if cut && size > width {
			if head := ansi.Truncate(word, width, ""); head != "" && strings.HasPrefix(word, head) {
				word, size = head, width // as if the row were full, so that the rest starts the next
			}
		}
		at = start + len(word)
		row.To, used = at, used+spaces+size
	}
	if row.To > row.From {
		rows = append(rows, row)
	}
	return rows
}
