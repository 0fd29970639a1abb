package cli

import (
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"golang.org/x/term"

	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/report"
)

// invocation is one run of a command: its streams and its settings.
type invocation struct {
	stdin  io.Reader
	stdout io.Writer
	stderr *messages
	// httpClient, if set, takes the place of the network.
	httpClient sdk.HTTPClient

	options
	given          func(flag string) bool // whether it was on the command line
	rules          quotas.Rules
	only           []quotas.ID // of --bucket
	routine        bool        // only the verdict is wanted, run after run
	aliases, tools map[string]string
	historyLimits  history.Limits
	maskSecret     maskSecret

	interest interest
	// console, while one runs, takes it off the screen for as long as use runs.
	console atomic.Pointer[func(use func() error) error]

	status int            // to exit with when the command returns no error
	atExit []func() error // run last to first
}

func (inv *invocation) close() {
	for _, finish := range slices.Backward(inv.atExit) {
		if err := finish(); err != nil {
			inv.tell(err.Error())
		}
	}
	inv.warnOfLostSecret()
}

// tell writes a warning or an error to standard error. It is safe for concurrent use.
func (inv *invocation) tell(text string) {
	for line := range strings.Lines(text) {
		inv.stderr.line("headroom: " + inv.exportPrivacy().Text(strings.TrimSuffix(line, "\n")))
	}
}

// page returns the options for a report on standard output.
func (inv *invocation) page(label string) report.Options {
	const widestReadable = 120
	return report.Options{Label: inv.exportPrivacy().Text(label), Width: min(terminalWidth(inv.stdout), widestReadable), Zone: inv.zone}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalWidth is 0 for anything but a terminal that knows its size.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}
