package cli

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/headroom/headroom/model"
)

// debugLine is how every release has begun a line of the log.
var debugLine = regexp.MustCompile(`^time=\S+ level=INFO msg=request (profile=.* )?service=.* operation=`)

func isDebugLog(content io.Reader) bool {
	const enough = 4 << 10
	start, _ := io.ReadAll(io.LimitReader(content, enough)) // what cannot be read is no log
	return debugLine.Match(start)
}

func debugLogFile() outputFile {
	return outputFile{kind: "a debug log", isOwn: isDebugLog, openPath: func(path string) (*os.File, error) {
		return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}}
}

// maskedLines masks a log that is written a whole line at a time.
type maskedLines struct {
	out     io.Writer
	privacy model.Privacy
}

func (m maskedLines) Write(line []byte) (int, error) {
	if _, err := fmt.Fprintln(m.out, m.privacy.Text(strings.TrimSuffix(string(line), "\n"))); err != nil {
		return 0, err
	}
	return len(line), nil
}
