//go:build unix

package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// neverLoaded gives the fake half an hour of calls. It answers look-ups for a few minutes of them, and then no more.
func neverLoaded(t *testing.T) {
	fake := awstest.New()
	fake.Log(awstest.Series(awstest.Record{Time: time.Now().Add(-model.LiveWindow), Action: "ListTasks"}, 9000, 200*time.Millisecond)...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if len(fake.Lookups()) >= 40 {
			fake.Fail("LookupEvents", awstest.Always, awstest.Hang)
		}
		fake.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	awstest.Setenv(t, server.URL)
}

// awaitCalls waits until a recording has calls and a note of what they cover.
func awaitCalls(t *testing.T, path string) {
	t.Helper()
	eventually(t, func() error {
		if text, _ := os.ReadFile(path); !strings.Contains(string(text), "ListTasks") || !strings.Contains(string(text), `"covered"`) {
			return errors.New("nothing was recorded")
		}
		return nil
	})
}

// wantUnread wants a recording to show most of its half hour as a gap.
func wantUnread(t *testing.T, path string) {
	t.Helper()
	out, err := newProcess(t, "headroom", "report", path, "--format", "json").cmd.Output()
	var unread time.Duration
	for _, gap := range gjson.GetBytes(out, `buckets.#(id=="cluster-resource-read").gaps`).Array() {
		unread += gap.Get("to").Time().Sub(gap.Get("from").Time())
	}
	if state := gjson.GetBytes(out, "state").Str; err != nil || state != "unknown" || unread < 15*time.Minute {
		t.Errorf("it reads back as %s with %s unread (%v)", state, unread, err)
	}
}

func TestHoweverARunEndsWhatItDidNotReadIsAGap(t *testing.T) {
	// Under nohup the children would inherit an ignored SIGHUP, unless it is caught here.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)
	const killed = -1
	for name, c := range map[string]struct {
		end    func(*process) error
		status int
	}{
		"SIGTERM":         {func(p *process) error { return p.cmd.Process.Signal(syscall.SIGTERM) }, 0},
		"SIGHUP":          {func(p *process) error { return p.cmd.Process.Signal(syscall.SIGHUP) }, 0},
		"closed terminal": {(*process).hangUp, 0},
		"SIGKILL":         {func(p *process) error { return p.cmd.Process.Kill() }, killed},
	} {
		t.Run(name, func(t *testing.T) {
			neverLoaded(t)
			p := newProcess(t, "headroom", "--source", "cloudtrail", "--record", "run.jsonl").onTerminal()
			path := filepath.Join(p.cmd.Dir, "run.jsonl")
			awaitCalls(t, path)
			if err := c.end(p); err != nil {
				t.Fatal(err)
			}
			p.wantStatus(c.status)
			wantUnread(t, path)
		})
	}
}

// onSmallDisk runs headroom with every file limited to so many blocks of 512 bytes, past which writes fail as on a full disk.
func onSmallDisk(t *testing.T, blocks string, args ...string) *process {
	return newProcess(t, "sh", append([]string{"-c", "ulimit -f " + blocks + `; exec headroom "$@"`, "sh"}, args...)...).onPipe()
}

func TestAFullDiskEndsARecordingWithAGap(t *testing.T) {
	neverLoaded(t)
	p := onSmallDisk(t, "120", "serve", "--listen", "0", "--source", "cloudtrail", "--no-history", "--record", "run.jsonl")
	p.wantStatus(exitFailed)
	wantUnread(t, filepath.Join(p.cmd.Dir, "run.jsonl"))
}

func TestAFullDiskCostsTheHistoryOneWarning(t *testing.T) {
	awstest.Start(t).Log(awstest.Series(awstest.Record{Time: time.Now().Add(-10 * time.Minute), Action: "ListTasks"}, 120, time.Second)...)
	full := onSmallDisk(t, "1", "check", "--source", "cloudtrail")
	if full.wantStatus(checkOK); strings.Count(full.output(), "\n") != 2 {
		t.Errorf("want a warning and the answer, got:\n%s", full.output())
	}
	next := newProcess(t, "headroom", "report", "--source", "cloudtrail", "--format", "json").cmd
	next.Env = full.cmd.Env
	if out, err := next.Output(); err != nil || gjson.GetBytes(out, "buckets.0.demand").Int() != 120 {
		t.Errorf("the next run gave %v:\n%s", err, out)
	}
}

func TestAKilledConsoleStartsAgainFromItsHistory(t *testing.T) {
	fake := awstest.Start(t)
	fake.Log(refusedCalls(7)...)
	first := newProcess(t, "headroom").onTerminal()
	first.await("THROTTLED")
	eventually(t, func() error { // the history is written beside the screen, not before it
		saved := newProcess(t, "headroom", "check", filepath.Join(first.cmd.Dir, "headroom")).onPipe()
		if saved.wait() != checkThrottled {
			return fmt.Errorf("the history reads as %s", saved.output())
		}
		return nil
	})
	if err := first.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	first.wait()
	fake.Fail("LookupEvents", awstest.Always, awstest.Hang)
	second := newProcess(t, "headroom")
	second.cmd.Env = first.cmd.Env
	second.onTerminal().await("THROTTLED")
}
