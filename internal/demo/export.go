package demo

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/headroom/headroom/aws/trail/recording"
	"github.com/headroom/headroom/model"
)

// Export writes the whole scenario as a recording, after the weeks behind it.
func (a *Account) Export(out io.Writer, privacy model.Privacy) (records int, err error) {
	written := sha256.New()
	writer, present := recording.NewWriter(io.MultiWriter(out, written), privacy), a.Play()
	for batch := range a.Past() {
		if err := writer.Write(batch); err != nil {
			return records, err
		}
		records += len(batch.Calls)
	}
	if err = writer.Write(present); err == nil {
		_, err = out.Write(checksumNote(written))
	}
	return records + len(present.Calls), err
}

// checksumNote is the last line of an export. It has a checksum of the rest, since real calls may be added to the file later.
func checksumNote(rest hash.Hash) []byte {
	return fmt.Appendf(nil, `{"headroom":{"v":1,"simulated":"%x"}}`+"\n", rest.Sum(nil))
}

// IsExport reports whether content is just what Export wrote, gzipped or not.
func IsExport(content io.Reader) bool {
	text := bufio.NewReader(content)
	if magic, _ := text.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(text)
		if err != nil {
			return false
		}
		text = bufio.NewReader(unzipped)
	}
	if start, _ := text.Peek(text.Size()); !recording.Is(bytes.NewReader(start)) {
		return false // without reading all of a large file
	}
	rest := sha256.New()
	var last []byte
	for {
		line, err := text.ReadSlice('\n')
		if len(line) == 0 {
			return errors.Is(err, io.EOF) && bytes.Equal(last, checksumNote(rest))
		}
		rest.Write(last)
		last = append(last[:0], line...)
	}
}
