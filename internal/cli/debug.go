package cli

import (
	"fmt"
	"io"
	"os"
)

// openDebugLog returns nil if none was asked for.
func (inv *invocation) openDebugLog() (io.Writer, error) {
	if inv.debugFile == "" {
		return nil, nil
	}
	log, err := os.OpenFile(inv.debugFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--debug: %w", err)
	}
	inv.atExit = append(inv.atExit, log.Close)
	return log, nil
}
