package find

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/fields"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/aws/trail/internal/records"
)

// table reads a CSV file. After a stray quote it starts a new reader, so that the quote costs one line.
type table struct {
	*window
	*finder
	tableShape
	reader   *csv.Reader // nil unless it stands at the start of text
	source   windowReader
	buffer   *bufio.Reader
	named    fields.Row
	patience patience
	blocks   blockPace
	held     []heldRow // waiting for a date that shows whether the day or the month comes first
}

// tableShape is what it takes to read a row.
type tableShape struct {
	separator rune
	headings  []string // nil if none is known, and rows are read only by the records in their cells
	layout    *fields.Layout
	order     printed.DayOrder
}

type heldRow struct {
	place string
	cells []string
}

// table reads the stream as CSV if it begins with a header of known columns or with cells that hold records, and reports whether it did.
func (f *finder) table(w *window) bool {
	t := table{window: w, finder: f}
	if !t.findStart() {
		return false
	}
	f.to.Familiar, f.Columns = f.to.Familiar || t.layout.Plausible(), namesIn(t.headings)
	if t.headings != nil && !t.layout.Readable() {
		f.Unreadable = t.layout.Missing()
		return true
	}
	lost := t.readRows()
	if t.err != nil && lost {
		f.explainEnd(w)
	} else if t.err != nil {
		f.damage(w, t.err)
	}
	t.release()
	return true
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.TrimLeadingSpace, reader.FieldsPerRecord, reader.ReuseRecord = separator, separator != '\t', -1, true
	return reader
}

func (t *table) goOn() bool { return t.patience.holds(t.finder, t.window) }

// readRows reports whether the last row was damaged.
func (t *table) readRows() (lost bool) {
	for t.goOn() {
		if t.fill(lookahead); t.text == "" {
			break
		}
		if blank := len(t.text) - len(strings.TrimLeft(t.text, "\r\n"+byteOrderMark)); blank > 0 {
			t.skip(blank)
			t.reader = nil
			continue
		}
		if workers := t.blocks.due(t.finder, t.window); workers > 0 && len(t.held) == 0 {
			t.blocks.readBlocks(t.finder, t.window, workers, t.blockReader())
			t.reader = nil
			continue
		}
		cells, length, err := t.next()
		if lost = err != nil; lost {
			t.damage(t.window, err)
			t.skipLine()
			continue
		}
		if err := t.try(func() error { return t.row(cells) }); err != nil {
			t.damage(t.window, err)
		}
		t.skip(length)
	}
	return lost
}

func (t *table) blockReader() blockReader {
	shape := t.tableShape
	return blockReader{
		cut: func(text string) int { // at the last line break that is outside quotes
			end, quotes := len(text), strings.Count(text, `"`)
			for {
				line := strings.LastIndexByte(text[:end], '\n')
				if quotes -= strings.Count(text[line+1:end], `"`); line < 0 || quotes%2 == 0 {
					return line + 1
				}
				end = line
			}
		},
		read: func(f *finder, block *window) bool {
			part := table{window: block, finder: f, tableShape: shape}
			part.readRows()
			return len(part.held) == 0 && part.order == shape.order && part.layout == shape.layout
		},
	}
}

// next parses the row at the start of text, and returns its length in bytes. The cells are good until the next call.
func (t *table) next() (cells []string, length int, err error) {
	if t.reader == nil {
		if t.source = (windowReader{window: t.window, separator: string(t.separator)}); t.buffer == nil {
			t.buffer = bufio.NewReaderSize(nil, 16<<10)
		}
		t.buffer.Reset(&t.source)
		t.reader = newCSVReader(t.buffer, t.separator)
	}
	reader, start := t.reader, t.reader.InputOffset()
	cells, err = reader.Read()
	length = int(reader.InputOffset() - start)
	if t.source.read, t.source.values = t.source.read-length, 0; err != nil {
		t.reader = nil
	}
	switch unended := length == len(t.text) && !strings.HasSuffix(t.text, "\n"); {
	case errors.Is(err, errTooWide):
		return nil, 0, err
	case length >= maxRecord:
		t.reader = nil
		return nil, 0, errTooLong
	case unended && (err != nil || t.err != nil):
		return nil, 0, errCutOff
	case errors.Is(err, csv.ErrBareQuote) && len(t.headings) == 1: // with nothing to separate, a tool need not quote a record
		line, _, _ := strings.Cut(t.text, "\n")
		return []string{strings.Clone(line)}, len(line), nil
	case errors.Is(err, csv.ErrBareQuote) && (t.separator == '\t' || t.separator == '|'): // text output, which quotes nothing
		line, _, _ := strings.Cut(t.text, "\n")
		return strings.Split(strings.Clone(line), string(t.separator)), len(line), nil
	case err != nil && !errors.Is(err, io.EOF):
		return nil, 0, errors.New("a row has a stray or missing quote")
	}
	return cells, length, nil
}

func (t *table) skipLine() {
	for ; t.text != "" && t.goOn(); t.fill(lookahead) {
		if end := strings.IndexByte(t.text, '\n'); end >= 0 {
			t.skip(end + 1)
			return
		}
		t.skip(len(t.text))
	}
}

func (t *table) row(cells []string) error {
	filled := len(cells)
	for filled > 0 && strings.TrimSpace(cells[filled-1]) == "" {
		filled--
	}
	if filled == 0 || filled == 1 && t.remark(cells[0]) || filled > 1 && cells[0] == "" && t.remark(cells[1]) || slices.Equal(cells, t.headings) {
		return nil // an empty row, or the header again where files were joined
	}
	if t.headings != nil && (filled > len(t.headings) || len(cells) < t.layout.Width) {
		if t.beginTable(cells) {
			return nil
		}
		return errWidth(len(cells), len(t.headings))
	}
	t.layout.Fill(&t.named, cells)
	if t.searchCells(&t.named, cells, t.layout.Roles) {
		return nil
	}
	switch {
	case t.named.Complete():
	case t.beginTable(cells):
		return nil
	case t.headings == nil || t.layout.Missing() != "":
		t.Unrelated++
		return nil
	}
	err := t.call(&t.named, t.order)
	if t.order == 0 {
		if t.order = printed.OrderShown(t.named.Time()); t.order != 0 {
			t.release()
		}
	}
	if errors.Is(err, printed.ErrAmbiguousDate) && len(t.held) < records.MaxHeldRows {
		t.held = append(t.held, heldRow{t.place(), slices.Clone(cells)})
		return nil
	}
	return err
}

// release reads the held rows, once the order of day and month is known or never will be.
func (t *table) release() {
	for _, held := range t.held {
		t.layout.Fill(&t.named, held.cells)
		if err := t.call(&t.named, t.order); err != nil {
			t.damageAt(func() string { return held.place }, err)
		}
	}
	t.held = nil
}
