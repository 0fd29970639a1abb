package scan

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
)

// maxTitleLines is how many lines may stand above a header.
const maxTitleLines = 50

const separators = ",;\t|"

// csvShape is what it takes to read a row.
type csvShape struct {
	separator rune
	headings  []string // nil if none is known, and rows are read only by the records in their cells
	layout    *fields.Layout
	order     printed.DayOrder
}

// csvStart is what the first lines of a stream show.
type csvStart struct {
	shape    csvShape // has no layout if the stream is no CSV that is read
	firstRow int      // its offset
	// unknown is the longest line of names that are no known headings, to show if nothing is read.
	unknown []string
}

// findCSVStart finds the first row: the one after the last header above the data, or else the first that holds a record.
// A title may pass for a header, as the text of the query does.
func findCSVStart(text string) (start csvStart) {
	offset, lines := 0, 0
	for line := range strings.Lines(text) {
		readable := start.shape.layout != nil && start.shape.layout.Readable()
		if readable && holdsData(line, start.shape.separator) {
			break
		}
		if separator, ok := holdsRecord(text[offset:]); ok {
			return csvStart{shape: csvShape{separator: separator, layout: fields.LayoutOf(nil)}, firstRow: offset}
		}
		if lines++; lines > maxTitleLines || len(line) > lookahead || strings.Contains(line, `{"`) || strings.HasPrefix(line, "{") {
			break
		}
		offset += len(line)
		header, unknown := headerIn(line)
		if len(unknown) > len(start.unknown) {
			start.unknown = unknown
		}
		// A header that is enough gives way only to one that has all of a call's columns.
		if header.layout != nil && (!readable || header.layout.Missing() == "") {
			start.shape, start.firstRow = header, offset
		}
	}
	return start
}

// headerIn reads a line as a header, by the separator that gives the most headings. The shape has no layout
// unless they are known ones. Unknown has those that only look like headings.
func headerIn(line string) (best csvShape, unknown []string) {
	for _, separator := range separators {
		headings := cellsOf(line, separator)
		if l := fields.LayoutOf(headings); (l.Plausible() || l.Readable()) && len(headings) > len(best.headings) {
			best = csvShape{separator: separator, headings: headings, layout: l}
		} else if names := namesIn(headings); len(names) > max(len(unknown), 1) && !slices.ContainsFunc(names, isSource) {
			unknown = headings
		}
	}
	return best, unknown
}

// holdsRecord reports whether text begins with a row that has a record in a quoted cell.
func holdsRecord(text string) (separator rune, ok bool) {
	if line, _, _ := strings.Cut(text, "\n"); !strings.Contains(line, `"{`) || strings.HasPrefix(line, "{") {
		return 0, false
	}
	for _, separator := range separators {
		if slices.ContainsFunc(cellsOf(text, separator), func(cell string) bool { return strings.HasPrefix(cell, "{") && hasRecordMember(cell) }) {
			return separator, true
		}
	}
	return 0, false
}

// holdsData reports whether a line has an object, or a cell that is an event source and no more.
func holdsData(line string, separator rune) bool {
	return strings.Contains(line, "{") || slices.ContainsFunc(strings.Split(line, string(separator)), isSource)
}

func cellsOf(line string, separator rune) []string {
	cells, _ := newCSVParser(strings.NewReader(line), separator).Read()
	return cells
}

func newCSVParser(r io.Reader, separator rune) *csv.Reader {
	parser := csv.NewReader(r)
	parser.Comma, parser.TrimLeadingSpace, parser.FieldsPerRecord, parser.ReuseRecord = separator, separator != '\t', -1, true
	return parser
}
