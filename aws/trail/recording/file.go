package recording

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/goccy/go-json"
)

// Open opens a file for a [Writer] to append to, creating it for its owner alone. It refuses one that holds
// anything but a recording. If a kill cut the last line short, that line is dropped. No other content is ever removed.
func Open(path string) (*os.File, error) {
	if err := mendLastLine(path); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
}

// longestLine is far more than a Writer puts on one.
const longestLine = 8 << 20

// How a Writer's lines begin.
const callOpening, eventOpening, noteOpening = `{"eventVersion":`, `{"version":"0",`, `{"headroom":{`

// Is reports whether r holds a recording that is not compressed. Calls look much like CloudTrail's own
// records, so it takes a note to tell. The first release wrote calls before its first note.
func Is(r io.Reader) bool {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		switch line := lines.Text(); {
		case strings.HasPrefix(line, noteOpening):
			return true
		case !writtenHere(line):
			return false
		}
	}
	return false
}

func mendLastLine(path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // nothing to mend; opening it reports any fault
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if !Is(file) {
		return fmt.Errorf("%s already exists and is not a recording. Name another file", path)
	}
	tail := make([]byte, min(info.Size(), longestLine))
	if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return err
	}
	switch last := tail[bytes.LastIndexByte(tail, '\n')+1:]; {
	case len(last) == 0:
		return nil
	case !json.Valid(last) && writtenHere(string(last)):
		return file.Truncate(info.Size() - int64(len(last)))
	}
	_, err = file.WriteAt([]byte("\n"), info.Size())
	return err
}

// writtenHere reports whether a line could be a Writer's, or the start of one. CloudTrail's records have an address, and those never do.
func writtenHere(line string) bool {
	return !strings.Contains(line, `"sourceIPAddress":`) && slices.ContainsFunc([]string{callOpening, eventOpening, noteOpening}, func(opening string) bool {
		return strings.HasPrefix(line, opening) || strings.HasPrefix(opening, line)
	})
}
