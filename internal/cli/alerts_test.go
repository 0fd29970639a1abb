//go:build unix

package cli

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/dev/awstest"
)

func TestServeTellsAnIncidentUntilItIsDeliveredAndThenNeverAgain(t *testing.T) {
	fake, headroom := inParallel(t)
	r, state := newReceiver(t, http.StatusServiceUnavailable), t.TempDir()
	fake.Log(burst(awstest.Region, "deploy")...)
	serve := func(args ...string) *process {
		p := headroom(append([]string{"serve", "--listen", "0", "--webhook", r.url}, args...)...)
		p.cmd.Env = append(p.cmd.Env, "XDG_STATE_HOME="+state)
		return p.onPipe()
	}
	p := serve()
	p.await(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ headroom: THROTTLED: Service read in 111122223333 us-east-1\. .*deploy`)
	p.terminate()
	p.wantStatus(0)

	r.status.Store(http.StatusOK)
	p = serve()
	wantIncident := func(region, link string) {
		for _, kind := range []string{"throttled", "recovered"} {
			text := r.next(t, kind).Get("text").String()
			if !strings.Contains(text, "111122223333 "+region) || strings.Contains(text, "example.com") || !strings.HasSuffix(text, link) {
				t.Errorf("the webhook got:\n%s", text)
			}
		}
	}
	wantIncident("us-east-1", "")
	p.terminate()
	p.wantStatus(0)

	fake.Log(burst("eu-west-1", "AWSReservedSSO_Admin_0123456789abcdef")...)
	serve("--region", "us-east-1", "--region", "eu-west-1", "--external-url", "https://h.test")
	wantIncident("eu-west-1", "Report: https://h.test/?account=111122223333&amp;region=eu-west-1")
}

func TestTheConsoleSetsTheTitleAndNotifiesTheDesktop(t *testing.T) {
	t.Parallel()
	const headline = "THROTTLED: Service read in 111122223333 us-east-1"
	for name, terminal := range map[string]struct{ program, tmux, notification string }{
		"known":        {"WezTerm", "", "\x1b]777;notify;" + headline + ";"},
		"unknown":      {"", "", "\x1b]9;" + headline + ": Service read throttled"},
		"tmux, by SSH": {"tmux", "/socket,1,0", "\x1bPtmux;\x1b\x1b]9;" + headline},
	} {
		t.Run(name, func(t *testing.T) {
			fake, headroom := inParallel(t)
			fake.Log(burst(awstest.Region, "deploy")...)
			p := headroom("--bell")
			p.cmd.Env = append(p.cmd.Env, "TERM_PROGRAM="+terminal.program, "TMUX="+terminal.tmux,
				"KITTY_WINDOW_ID=", "GHOSTTY_RESOURCES_DIR=", "WEZTERM_EXECUTABLE=", "VTE_VERSION=", "WT_SESSION=", "LC_TERMINAL=", "STY=")
			p.onTerminal()
			for _, sequence := range []string{terminal.notification, "\x1b]2;recovered - headroom"} {
				eventually(t, func() error {
					p.mu.Lock()
					defer p.mu.Unlock()
					if !strings.Contains(p.printed.String(), sequence) {
						return fmt.Errorf("it never sent %q", sequence)
					}
					return nil
				})
			}
		})
	}
}

// burst empties Service read ten minutes ago.
func burst(region, role string) []awstest.Record {
	calls := refusedCalls(140)
	for i := range calls {
		if calls[i].Time, calls[i].Region, calls[i].Role = calls[0].Time, region, role; i < 110 {
			calls[i].ErrorCode = ""
		}
	}
	return calls
}
