//go:build unix

package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/headroom/headroom/internal/dev/awstest"
)

// hook is a webhook that fails until it is told to work.
type hook struct {
	*httptest.Server
	mu     sync.Mutex
	works  bool
	events []string
	texts  string
}

func newHook(t *testing.T) *hook {
	h := &hook{}
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		var body struct{ Event, Text string }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil || !h.works {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		h.events, h.texts = append(h.events, body.Event), h.texts+body.Text
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *hook) got(t *testing.T, want ...string) {
	t.Helper()
	eventually(t, func() error {
		h.mu.Lock()
		defer h.mu.Unlock()
		if !slices.Equal(h.events, want) {
			return fmt.Errorf("the webhook got %q, want %q", h.events, want)
		}
		return nil
	})
}

func TestServeTellsAnIncidentUntilItIsDeliveredAndThenNeverAgain(t *testing.T) {
	fake, h, state := awstest.Start(t), newHook(t), t.TempDir()
	fake.Log(burst(awstest.Region, "deploy")...)
	serve := func(args ...string) *process {
		p := newProcess(t, "headroom", append([]string{"serve", "--listen", "0", "--webhook", h.URL + "/secret"}, args...)...)
		p.cmd.Env = append(p.cmd.Env, "XDG_STATE_HOME="+state)
		return p.onPipe()
	}
	p := serve()
	p.await(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ headroom: THROTTLED: Service read in 111122223333 us-east-1\. .*deploy`)
	p.terminate()
	p.wantStatus(0)

	h.mu.Lock()
	h.works = true
	h.mu.Unlock()
	p = serve()
	h.got(t, "throttled", "recovered")
	p.terminate()
	p.wantStatus(0)

	fake.Log(burst("eu-west-1", "AWSReservedSSO_Admin_0123456789abcdef")...)
	serve("--region", "us-east-1", "--region", "eu-west-1", "--external-url", "https://h.test")
	h.got(t, "throttled", "recovered", "throttled", "recovered")
	if strings.Count(h.texts, "us-east-1") != 2 || strings.Contains(h.texts, "example.com") ||
		!strings.HasSuffix(h.texts, "Report: https://h.test/?account=111122223333&amp;region=eu-west-1") {
		t.Errorf("the webhook got:\n%s", h.texts)
	}
}

func TestTheConsoleSetsTheTitleAndNotifiesTheDesktop(t *testing.T) {
	const headline = "THROTTLED: Service read in 111122223333 us-east-1"
	for name, terminal := range map[string]struct{ program, tmux, notification string }{
		"known":        {"WezTerm", "", "\x1b]777;notify;" + headline + ";"},
		"unknown":      {"", "", "\x1b]9;" + headline + ": Service read throttled"},
		"tmux, by SSH": {"tmux", "/socket,1,0", "\x1bPtmux;\x1b\x1b]9;" + headline},
	} {
		t.Run(name, func(t *testing.T) {
			for _, variable := range []string{"KITTY_WINDOW_ID", "GHOSTTY_RESOURCES_DIR", "WEZTERM_EXECUTABLE", "VTE_VERSION", "WT_SESSION", "LC_TERMINAL", "STY"} {
				t.Setenv(variable, "")
			}
			t.Setenv("TERM_PROGRAM", terminal.program)
			t.Setenv("TMUX", terminal.tmux)
			awstest.Start(t).Log(burst(awstest.Region, "deploy")...)
			p := newProcess(t, "headroom", "--bell").onTerminal()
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
