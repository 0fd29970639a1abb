package trail

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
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

// unpacker holds what is costly to allocate for each of many files.
type unpacker struct {
	gzip   gzip.Reader
	input  *bufio.Reader
	buffer []byte
}

var unpackers = sync.Pool{New: func() any {
	return &unpacker{input: bufio.NewReaderSize(nil, 64<<10), buffer: make([]byte, windowSize)}
}}

// open returns a window on r as UTF-8 text, unzipped if it is gzip.
func (u *unpacker) open(r io.Reader) *window {
	const gzipMagic = "\x1f\x8b"
	u.input.Reset(r)
	input, unzipped := u.input, &u.gzip
	for range maxEnvelopes {
		magic, err := input.Peek(len(gzipMagic))
		if string(magic) != gzipMagic {
			if len(magic) == 0 && err != io.EOF {
				return &window{err: err}
			}
			break
		}
		if err := unzipped.Reset(input); err != nil {
			return &window{err: err}
		}
		// Firehose zips subscription payloads a second time.
		input, unzipped = bufio.NewReaderSize(unzipped, 16), new(gzip.Reader)
	}
	return &window{source: transform.NewReader(input, unicode.BOMOverride(transform.Nop)), buffer: u.buffer}
}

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
	n := copy(w.buffer, w.text)
	for n < len(w.buffer) && !w.ended() {
		read, err := w.source.Read(w.buffer[n:])
		n += read
		if err != nil {
			w.source = nil
			if err != io.EOF {
				w.err = err
			}
		}
	}
	w.text = unsafe.String(unsafe.SliceData(w.buffer), n)
	w.passed = w.text
}

// mendLineEnds turns carriage returns into line feeds in a stream that has none, as Excel for Mac saves CSV.
func (w *window) mendLineEnds() {
	if strings.Contains(w.text, "\n") || !strings.Contains(strings.TrimSuffix(w.text, "\r"), "\r") {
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

func (w *window) countLines() {
	w.line += strings.Count(w.passed[:len(w.passed)-len(w.text)], "\n")
	w.passed = w.text
}

// place says where text begins. The byte is given because a delivery file is one line.
func (w *window) place() string {
	w.countLines()
	return fmt.Sprintf("line %d, byte %d", w.line+1, w.offset+1)
}

// bytesOf lets a decoder read text without a copy. The result must not be changed.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// windowReader reads a window's text without consuming it, widening the window as needed.
type windowReader struct {
	window    *window
	separator string // of values, which are counted against maxValues
	read      int
	values    int
}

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
