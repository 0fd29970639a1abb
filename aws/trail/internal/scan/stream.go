package scan

import (
	"bufio"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stream is the content of a file: unzipped if it is gzip, and as UTF-8 if it has a byte order mark.
type Stream struct {
	content  *window
	unzipped bool

	// These are costly to allocate for each of many files.
	gzip   gzip.Reader
	input  *bufio.Reader
	buffer []byte
	start  [lookahead]byte // a copy of the first bytes, by which to explain a stream that cannot be read
}

var streams = sync.Pool{New: func() any {
	return &Stream{input: bufio.NewReaderSize(nil, 64<<10), buffer: make([]byte, windowSize)}
}}

// Open reads the start of r. The caller ends with Close.
func Open(r io.Reader) *Stream {
	s := streams.Get().(*Stream)
	s.content = s.unzip(r)
	s.content.fill(lookahead)
	return s
}

// Close does not close the reader.
func (s *Stream) Close() {
	s.content = nil
	s.input.Reset(nil)
	streams.Put(s)
}

func (s *Stream) unzip(r io.Reader) *window {
	const gzipMagic = "\x1f\x8b"
	s.input.Reset(r)
	s.unzipped = false
	input, unzipped := s.input, &s.gzip
	for layers := 0; ; layers++ {
		magic, err := input.Peek(len(gzipMagic))
		switch {
		case len(magic) == 0 && err != io.EOF:
			return &window{err: err}
		case len(magic) == 0 || magic[0] < 0x80 && string(magic) != gzipMagic: // no byte order mark, so spare the decoder's copying
			return &window{source: input, buffer: s.buffer}
		case string(magic) != gzipMagic:
			return &window{source: transform.NewReader(input, unicode.BOMOverride(transform.Nop)), buffer: s.buffer}
		case layers == MaxEnvelopes:
			return &window{err: errTooWrapped}
		}
		if err := unzipped.Reset(input); err != nil {
			return &window{err: err}
		}
		s.unzipped = true
		// Firehose zips subscription payloads a second time.
		input, unzipped = bufio.NewReaderSize(unzipped, 16), new(gzip.Reader)
	}
}

// Unzipped reports whether the file was gzip.
func (s *Stream) Unzipped() bool { return s.unzipped }

// IsZip reports whether the stream is a zip archive.
func (s *Stream) IsZip() bool {
	return strings.HasPrefix(s.content.text, "PK\x03\x04") || strings.HasPrefix(s.content.text, "PK\x05\x06")
}

// IsTar reports whether the stream is a tar archive.
func (s *Stream) IsTar() bool {
	const magicAt = 257
	return len(s.content.text) > magicAt && strings.HasPrefix(s.content.text[magicAt:], "ustar") && strings.Contains(s.content.text[:magicAt], "\x00")
}

// Read gives the content as it is, for an archive. It cannot be mixed with Scan.
func (s *Stream) Read(p []byte) (int, error) {
	switch {
	case s.content.text != "":
		n := copy(p, s.content.text)
		s.content.skip(n)
		return n, nil
	case !s.content.ended():
		return readSafely(s.content.source, p)
	case s.content.err != nil:
		return 0, s.content.err
	}
	return 0, io.EOF
}
