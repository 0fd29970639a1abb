package find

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
	*window
	unzipped bool
	// These are costly to allocate for each of many files.
	gzip   gzip.Reader
	input  *bufio.Reader
	buffer []byte
}

var streams = sync.Pool{New: func() any {
	return &Stream{input: bufio.NewReaderSize(nil, 64<<10), buffer: make([]byte, windowSize)}
}}

// Open reads the start of r. The caller ends with Close.
func Open(r io.Reader) *Stream {
	s := streams.Get().(*Stream)
	s.window = s.unzip(r)
	s.fill(lookahead)
	return s
}

// Close does not close the reader.
func (s *Stream) Close() {
	s.window = nil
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
	return strings.HasPrefix(s.text, "PK\x03\x04") || strings.HasPrefix(s.text, "PK\x05\x06")
}

// IsTar reports whether the stream is a tar archive.
func (s *Stream) IsTar() bool {
	const magicAt = 257
	return len(s.text) > magicAt && strings.HasPrefix(s.text[magicAt:], "ustar") && strings.Contains(s.text[:magicAt], "\x00")
}

// Read gives the content as it is, for an archive. It cannot be mixed with Scan.
func (s *Stream) Read(p []byte) (int, error) {
	switch {
	case s.text != "":
		n := copy(p, s.text)
		s.skip(n)
		return n, nil
	case !s.ended():
		return readSafely(s.source, p)
	case s.err != nil:
		return 0, s.err
	}
	return 0, io.EOF
}

// otherFormats are those that people have their records in, and that are not read.
var otherFormats = []struct{ magic, advice string }{
	{"PAR1", "it is Parquet; query it with Athena or DuckDB, and save the result as CSV or JSON"},
	{"SQLite format 3\x00", "it is a SQLite database; query it, and save the result as CSV or JSON"},
	{"\x28\xb5\x2f\xfd", "it is compressed with zstd; pipe it through zstd -dc"},
	{"\xfd7zXZ", "it is compressed with xz; pipe it through xz -dc"},
	{"BZh", "it is compressed with bzip2; pipe it through bzip2 -dc"},
	{"\x04\x22\x4d\x18", "it is compressed with lz4; pipe it through lz4 -dc"},
	{"Rar!\x1a\x07", "it is a RAR archive; unpack it and name the folder"},
	{"7z\xbc\xaf", "it is a 7z archive; unpack it and name the folder"},
}

// otherFormat returns the advice for a file that begins as one of those does, or "".
func otherFormat(start string) string {
	for _, format := range otherFormats {
		if strings.HasPrefix(start, format.magic) {
			return format.advice
		}
	}
	return ""
}

// unreadableKind says what a stream is if its start shows that it holds no records.
func (s *Stream) unreadableKind() string {
	if advice := otherFormat(s.text); advice != "" {
		return advice
	}
	switch {
	case s.err != nil:
	case s.ended() && strings.TrimSpace(s.text) == "":
		return "it is empty"
	case strings.Contains(s.text, "\x00") && !strings.Contains(s.text, `{"`) && !strings.Contains(s.text, ".amazonaws.com"):
		return "it is not text, or is UTF-16 with no byte order mark"
	}
	return ""
}
