package scan

import (
	"fmt"
	"io"
	"strings"
	"unsafe"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/headroom/headroom/aws/trail/internal/printed"
)

const (
	windowSize = 256 << 10
	// lookahead is how much is in view when a record is begun: enough for nearly all.
	lookahead = 32 << 10
)

// window is the part of a stream that is in memory. Text taken from it is valid until the next fill.
type window struct {
	source io.Reader // nil once it has ended
	err    error     // why it ended, unless at io.EOF
	buffer []byte
	text   string // what has not been consumed; a view of buffer
	offset int64  // of text in the stream

	passed string // consumed text whose lines are not yet counted, followed by text
	line   int    // lines ended before passed
}

// textWindow returns a window on text that is already in memory.
func textWindow(text string) *window { return &window{text: text, passed: text} }

// ended reports whether text holds all that is left of the stream.
func (w *window) ended() bool { return w.source == nil }

// fill reads until text has at least size bytes or the stream ends.
func (w *window) fill(size int) {
	if len(w.text) >= size || w.ended() {
		return
	}
	w.countLines()
	if size > len(w.buffer) {
		w.buffer = make([]byte, size)
	}
	w.text = stringOf(w.buffer[:w.read(w.buffer, copy(w.buffer, w.text))])
	w.passed = w.text
}

// read fills the rest of a buffer from the source, and returns how much it then holds.
func (w *window) read(buffer []byte, filled int) int {
	for filled < len(buffer) && !w.ended() {
		n, err := readSafely(w.source, buffer[filled:])
		if filled += n; err != nil {
			w.source = nil
			if err != io.EOF { //nolint:errorlint // a wrapped one is a broken connection, and no end
				w.err = err
			}
		}
	}
	return filled
}

// mendLineEnds turns carriage returns into line feeds if the first line ends in one alone, as Excel for Mac saves CSV.
func (w *window) mendLineEnds() {
	if line, _, _ := strings.Cut(w.text, "\n"); !strings.Contains(strings.TrimRight(line, "\r"), "\r") {
		return
	}
	w.text = strings.ReplaceAll(w.text, "\r", "\n")
	w.passed = w.text
	if !w.ended() {
		w.source = transform.NewReader(w.source, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
}

// widen brings more of one long record into view. It reports false at the end of the stream or at maxRecord.
func (w *window) widen() bool {
	if w.ended() || len(w.text) >= maxRecord {
		return false
	}
	w.fill(min(4*max(len(w.text), lookahead), maxRecord))
	return true
}

func (w *window) skip(n int) {
	w.text = w.text[n:]
	w.offset += int64(n)
}

// replace passes over so many bytes and lines, which were read apart from the window, and puts what follows them in view.
func (w *window) replace(text string, bytes int64, lines int) {
	w.text, w.passed, w.offset, w.line = text, text, w.offset+bytes, w.line+lines
}

// head returns the JSON value that text begins with, unchecked, or as much of it as the lookahead holds.
func (w *window) head() string { return printed.FirstJSON(w.text[:min(len(w.text), lookahead)]) }

func (w *window) countLines() {
	w.line += strings.Count(w.passed[:len(w.passed)-len(w.text)], "\n")
	w.passed = w.text
}

// place says where text begins. The byte is given because a delivery file is one line.
func (w *window) place() string {
	w.countLines()
	return fmt.Sprintf("line %d, byte %d", w.line+1, w.offset+1)
}

// stringOf is good for as long as the bytes do not change.
func stringOf(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// windowReader reads a window's text without consuming it, widening the window as needed.
type windowReader struct {
	window    *window
	separator string // of values, which are counted against maxValues
	read      int
	values    int
}

// consume follows the window when that skips so many bytes, which hold a whole row.
func (r *windowReader) consume(bytes int) { r.read, r.values = r.read-bytes, 0 }

func (r *windowReader) Read(p []byte) (int, error) {
	if r.read == len(r.window.text) {
		r.window.widen()
	}
	n := copy(p[:min(len(p), lookahead)], r.window.text[r.read:])
	r.values += strings.Count(r.window.text[r.read:r.read+n], r.separator)
	switch r.read += n; {
	case n == 0:
		return 0, io.EOF
	case r.values > maxValues:
		return 0, errTooWide
	}
	return n, nil
}

// readSafely is source.Read, with a panic of a decompressor as its error.
func readSafely(source io.Reader, p []byte) (n int, err error) {
	defer func() {
		if recover() != nil {
			err = ErrPanic
		}
	}()
	return source.Read(p)
}
