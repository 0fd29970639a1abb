//go:build unix

package cli

import (
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/headroom/headroom/internal/dev/awstest"
)

// patience is only ever used up by a failure.
const patience = 3 * time.Minute

// eventually returns once there is nothing left to wait for.
func eventually(t *testing.T, waitingFor func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		late, err := time.Now().After(deadline), waitingFor()
		if err == nil {
			return
		}
		if late {
			t.Fatal(err)
		}
	}
}

// process is a running headroom and everything that it has printed.
type process struct {
	t   testing.TB
	cmd *exec.Cmd
	// terminal is nil unless it was started on one.
	terminal *os.File

	mu      sync.Mutex
	printed strings.Builder
	changed chan struct{}
	ended   chan struct{} // closed when its output is
}

func newProcess(t testing.TB, program string, args ...string) *process {
	cmd := exec.Command(program, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "TERM=xterm-256color", "XDG_CONFIG_HOME="+cmd.Dir, "XDG_STATE_HOME="+cmd.Dir)
	t.Cleanup(func() {
		if cmd.Process != nil && cmd.ProcessState == nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	})
	return &process{t: t, cmd: cmd, changed: make(chan struct{}, 1), ended: make(chan struct{})}
}

// inParallel runs a test beside others, which suits one that mostly waits. It returns a fake of the test's own,
// and a newProcess for a headroom that reads it.
func inParallel(t *testing.T) (*awstest.Server, func(args ...string) *process) {
	t.Parallel()
	fake := awstest.New()
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	return fake, func(args ...string) *process {
		p := newProcess(t, "headroom", args...)
		p.cmd.Env = slices.DeleteFunc(p.cmd.Env, func(variable string) bool { return strings.HasPrefix(variable, "AWS_") })
		p.cmd.Env = append(p.cmd.Env, awstest.Environment(server.URL)...)
		return p
	}
}

// onTerminal starts it on a pseudo-terminal, which also takes each standard stream that is not yet set.
func (p *process) onTerminal() *process {
	p.t.Helper()
	var err error
	// Standard error stays on the terminal even when standard input does not.
	attributes := &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 2}
	if p.terminal, err = pty.StartWithAttrs(p.cmd, &pty.Winsize{Cols: 120, Rows: 40}, attributes); err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { p.terminal.Close() })
	go p.collect(p.terminal)
	return p
}

// onPipe starts it with both its outputs in one pipe.
func (p *process) onPipe() *process {
	p.t.Helper()
	out, err := p.cmd.StdoutPipe()
	if err == nil {
		p.cmd.Stderr = p.cmd.Stdout
		err = p.cmd.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	go p.collect(out)
	return p
}

func (p *process) collect(from io.Reader) {
	defer close(p.ended)
	// A terminal ends with an error, which Linux can give while the last output is still on its way.
	// Nothing is written after that, so a second read gets all the rest.
	for range 2 {
		_, _ = io.Copy(p, from)
	}
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case p.changed <- struct{}{}:
	default:
	}
	return p.printed.Write(data)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return ansi.Strip(p.printed.String())
}

// await returns the first text that matches the pattern, once it has been printed.
func (p *process) await(pattern string) string {
	p.t.Helper()
	want, timeout := regexp.MustCompile(pattern), time.After(patience)
	for last := false; ; {
		if found := want.FindString(p.output()); found != "" {
			return found
		}
		if last {
			p.t.Fatalf("%v never printed %q, only:\n%s", p.cmd.Args, pattern, p.output())
		}
		select {
		case <-p.changed:
		case <-p.ended:
			last = true
		case <-timeout:
			last = true
		}
	}
}

func (p *process) press(keys string) {
	p.t.Helper()
	if _, err := p.terminal.WriteString(keys); err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) terminate() {
	p.t.Helper()
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
}

// hangUp closes the terminal under it. The close takes effect when the read that collects its output returns.
func (p *process) hangUp() error {
	return errors.Join(p.terminal.Close(), p.cmd.Process.Signal(syscall.SIGWINCH))
}

func (p *process) wait() (status int) {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatalf("%v did not end. It printed:\n%s", p.cmd.Args, p.output())
	}
	_ = p.cmd.Wait() // the status says more
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) wantStatus(want int) {
	p.t.Helper()
	if got := p.wait(); got != want {
		p.t.Fatalf("%v: exit status %d, want %d. It printed:\n%s", p.cmd.Args, got, want, p.output())
	}
}
