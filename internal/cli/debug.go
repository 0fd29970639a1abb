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

// openDebugLog returns nil if none was asked for.
func (inv *invocation) openDebugLog() (io.Writer, error) {
	if inv.debugFile == "" {
		return nil, nil
	}
	log, err := inv.openOutput(inv.debugFile, func(path string) (*os.File, error) {
		return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	})
	if err != nil {
		return nil, fmt.Errorf("--debug: %w", err)
	}
	return maskedLines{log, inv.exportPrivacy()}, nil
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
