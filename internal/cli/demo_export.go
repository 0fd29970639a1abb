package cli

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/demo"
)

func (inv *invocation) exportDemo(account *demo.Account) error {
	path := inv.demo.export
	if path == "-" {
		_, err := inv.writeDemo(inv.stdout, account)
		return err
	}
	file, err := inv.openOutput(path, os.Create)
	if err != nil {
		return err
	}
	var records int
	if strings.HasSuffix(path, ".gz") {
		zipped := gzip.NewWriter(file)
		records, err = inv.writeDemo(zipped, account)
		err = errors.Join(err, zipped.Close())
	} else {
		records, err = inv.writeDemo(file, account)
	}
	if err == nil {
		inv.tell(fmt.Sprintf("wrote %d simulated records to %s", records, path))
	}
	return err
}

// writeDemo writes a whole scenario as a recording, after the weeks behind it.
func (inv *invocation) writeDemo(out io.Writer, account *demo.Account) (records int, err error) {
	written := sha256.New()
	recording, present := trail.NewMaskingWriter(io.MultiWriter(out, written), inv.historyPrivacy()), account.Play()
	for batch := range account.Past() {
		if err := recording.Write(batch); err != nil {
			return records, err
		}
		records += len(batch.Calls)
	}
	if err = recording.Write(present); err == nil {
		_, err = out.Write(demoNote(written))
	}
	return records + len(present.Calls), err
}

// demoNote is the last line of an export. It has a checksum of the rest, since real calls may be added to the file later.
func demoNote(rest hash.Hash) []byte {
	return fmt.Appendf(nil, `{"headroom":{"v":1,"simulated":"%x"}}`+"\n", rest.Sum(nil))
}

// isDemoExport reports whether content is just what writeDemo wrote, gzipped or not.
func isDemoExport(content io.Reader) bool {
	text := bufio.NewReader(content)
	if magic, _ := text.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(text)
		if err != nil {
			return false
		}
		text = bufio.NewReader(unzipped)
	}
	if start, _ := text.Peek(text.Size()); !trail.IsRecording(bytes.NewReader(start)) {
		return false // without reading all of a large file
	}
	rest := sha256.New()
	var last []byte
	for {
		line, err := text.ReadSlice('\n')
		if len(line) == 0 {
			return errors.Is(err, io.EOF) && bytes.Equal(last, demoNote(rest))
		}
		rest.Write(last)
		last = append(last[:0], line...)
	}
}
