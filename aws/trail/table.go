package trail

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
)

const (
	maxTitleLines = 50     // above a header
	maxHeldRows   = 50_000 // waiting for a date that shows whether the day or the month comes first
)

// table reads a CSV file. Each row has a reader of its own, so that a stray quote costs one line.
type table struct {
	*window
	to        *collector
	separator rune
	header    []string
	layout    layout
	buffer    *bufio.Reader
	patience  patience

	order dayOrder
	held  []heldRow
}

type heldRow struct {
	place string
	cells []string
}

// table reads the stream as CSV if it begins with a header of known columns, and reports whether it did.
func (c *collector) table(w *window) bool {
	t := table{window: w, to: c, buffer: bufio.NewReader(nil)}
	if !t.findHeader() {
		return false
	}
	c.familiar = true
	if missing := t.layout.missing(); missing != "" {
		c.unreadable = missing
		return true
	}
	t.readRows()
	t.release()
	return true
}

func (t *table) findHeader() bool {
	start, lines := 0, 0
	for line := range strings.Lines(t.text) {
		if lines++; lines > maxTitleLines || len(line) > lookahead || strings.Contains(line, `{"`) || strings.HasPrefix(line, "{") || strings.TrimSpace(line) == "[" {
			return false
		}
		best := 0
		for _, separator := range ",;\t|" {
			reader := csv.NewReader(strings.NewReader(line))
			reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
			header, _ := reader.Read()
			if l := layoutOf(header); l.plausible() && len(header) > best {
				t.separator, t.header, t.layout, best = separator, header, l, len(header)
			}
		}
		if start += len(line); best > 0 {
			t.skip(start)
			return true
		}
	}
	return false
}

func (t *table) goOn() bool { return t.patience.holds(t.to, t.window) }

func (t *table) readRows() {
	lost := false
	for t.goOn() {
		if t.fill(lookahead); t.text == "" {
			break
		}
		if blank := len(t.text) - len(strings.TrimLeft(t.text, "\r\n"+byteOrderMark)); blank > 0 {
			t.skip(blank)
			continue
		}
		cells, length, err := t.next()
		if lost = err != nil; lost {
			t.to.damage(t.window, err)
			t.skipLine()
			continue
		}
		if err := t.row(cells); err != nil {
			t.to.damage(t.window, err)
		}
		t.skip(length)
	}
	if t.err != nil && lost {
		t.to.explainEnd(t.window)
	} else if t.err != nil {
		t.to.damage(t.window, t.err)
	}
}

// next parses the row at the start of text, and returns its length in bytes.
func (t *table) next() (cells []string, length int, err error) {
	t.buffer.Reset(&windowReader{window: t.window, separator: string(t.separator)})
	reader := csv.NewReader(t.buffer)
	reader.Comma, reader.TrimLeadingSpace = t.separator, t.separator != '\t'
	cells, err = reader.Read()
	length = int(reader.InputOffset())
	switch unended := length == len(t.text) && !strings.HasSuffix(t.text, "\n"); {
	case errors.Is(err, errTooWide):
		return nil, 0, err
	case length >= maxRecord:
		return nil, 0, errTooLong
	case unended && (err != nil || t.err != nil):
		return nil, 0, errCutOff
	case errors.Is(err, csv.ErrBareQuote) && t.separator == '\t': // text output, which quotes nothing
		line, _, _ := strings.Cut(t.text, "\n")
		return strings.Split(strings.Clone(line), "\t"), len(line), nil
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
	if filled == 0 || filled == 1 && remark(cells[0]) || slices.Equal(cells, t.header) {
		return nil // an empty row, or the header again where files were joined
	}
	if filled > len(t.header) || len(cells) < t.layout.width {
		return fmt.Errorf("a row has %s where the header has %d", words.Count(len(cells), "cell"), len(t.header))
	}
	err := t.to.row(row{&t.layout, cells}, t.order)
	if t.order == 0 {
		if t.order = orderShown(row{&t.layout, cells}.time()); t.order != 0 {
			t.release()
		}
	}
	if errors.Is(err, errAmbiguousDate) && len(t.held) < maxHeldRows {
		t.held = append(t.held, heldRow{t.place(), cells})
		return nil
	}
	return err
}

// release reads the held rows, once the order of day and month is known or never will be.
func (t *table) release() {
	for _, held := range t.held {
		if err := t.to.row(row{&t.layout, held.cells}, t.order); err != nil {
			t.to.damageAt(func() string { return held.place }, err)
		}
	}
	t.held = nil
}
