package cli

import (
	"io"
	"os"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
)

// environment is what the process gives to every command.
type environment struct {
	stdin  io.Reader
	stdout io.Writer
	stderr *messages
	// network, if set, takes the place of the real one.
	network sdk.HTTPClient
}

// hasConsole is false in a pipe and on a terminal that cannot move its cursor; those get one plain report.
func (env environment) hasConsole() bool {
	return isTerminal(env.stdout) && os.Getenv("TERM") != "dumb"
}
