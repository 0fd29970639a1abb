package cli

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/headroom/headroom/internal/dev/awstest"
)

// simulatedStart is partway through a minute, as most runs are.
var simulatedStart = time.Date(2027, 1, 1, 12, 0, 20, 0, time.UTC)

// simulation is a fake AWS and a home, for commands that run in this process on a simulated clock.
type simulation struct {
	*awstest.Server
	t *testing.T
}

func simulate(t *testing.T, test func(*testing.T, simulation)) {
	t.Helper()
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	awstest.Simulate(t, func(t *testing.T) {
		time.Sleep(time.Until(simulatedStart))
		test(t, simulation{awstest.New(), t})
	})
}

func (s simulation) run(args []string, stdin string, stdout, stderr io.Writer) (status int) {
	return run(s.t.Context(), environment{stdin: strings.NewReader(stdin), stdout: stdout, stderr: &messages{out: stderr}, network: s.Server}, args)
}

// want runs a command, and wants an exit status.
func (s simulation) want(status int, args ...string) (out, warnings string) {
	s.t.Helper()
	var stdout, stderr strings.Builder
	if got := s.run(args, "", &stdout, &stderr); got != status {
		s.t.Fatalf("%v: exit status %d, want %d. It printed:\n%s%s", args, got, status, &stdout, &stderr)
	}
	return stdout.String(), stderr.String()
}

// TestSimulatedScripts runs testdata/simulated: the scripts that read from AWS, where timeouts, waits and windows count.
func TestSimulatedScripts(t *testing.T) {
	params := scriptParams("testdata/simulated", func(env *testscript.Env) (*awstest.Server, string) {
		s := env.T().(scriptT).simulation
		env.Values["run"] = runner(s.runInScript)
		return s.Server, os.Getenv("AWS_ENDPOINT_URL")
	})
	params.Cmds["elapsed"] = cmdElapsed
	testscript.RunT(scriptT{T: t}, params)
}

// elapsed DURATION wants the script's commands to have taken just so long in all.
func cmdElapsed(ts *testscript.TestScript, _ bool, args []string) {
	if elapsed := time.Since(simulatedStart); elapsed.String() != args[0] {
		ts.Fatalf("%s has passed", elapsed)
	}
}

// scriptT gives each script a simulation. Scripts take turns, since the environment and the folder are the process's.
type scriptT struct {
	*testing.T
	simulation simulation
}

func (scriptT) Parallel()     {}
func (scriptT) Verbose() bool { return testing.Verbose() }

func (t scriptT) Run(name string, script func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) {
		simulate(t, func(t *testing.T, s simulation) { script(scriptT{t, s}) })
	})
}

// inheritance is what a script hands to a process. Only a process can learn it.
type inheritance struct {
	Env   []string
	Stdin []byte
}

func printInheritance() {
	stdin, _ := io.ReadAll(os.Stdin) // a pipe from the script
	_ = json.NewEncoder(os.Stdout).Encode(inheritance{os.Environ(), stdin})
}

func (s simulation) runInScript(ts *testscript.TestScript, args []string) (status int) {
	var given inheritance
	ts.Check(ts.Exec("inheritance"))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &given))
	for _, variable := range given.Env {
		if name, value, _ := strings.Cut(variable, "="); name != "" {
			s.t.Setenv(name, value)
		}
	}
	s.t.Chdir(ts.MkAbs("."))
	return s.run(args, string(given.Stdin), ts.Stdout(), ts.Stderr())
}
