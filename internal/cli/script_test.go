package cli

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/engine/window"
)

// TestMain puts the program on the PATH as "headroom", so that tests run it as a process of its own.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"headroom":    func() { os.Exit(Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
		"inheritance": printInheritance,
	})
}

// TestScripts runs testdata/script, where each command is a process on the real clock.
// A script whose result could depend on the time belongs in testdata/simulated.
func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams("testdata/script", func(env *testscript.Env) (*awstest.Server, string) {
		fake := awstest.New()
		server := httptest.NewServer(fake)
		env.Defer(server.Close)
		env.Values["run"] = runner(runProcess)
		return fake, server.URL
	}))
}

// runner runs headroom for a script.
type runner func(ts *testscript.TestScript, args []string) (status int)

func runProcess(ts *testscript.TestScript, args []string) (status int) {
	err := ts.Exec("headroom", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

// scriptParams gives each script of a folder a fake AWS of its own. setUp makes that, and sets the value "run" to a runner.
func scriptParams(dir string, setUp func(*testscript.Env) (fake *awstest.Server, endpoint string)) testscript.Params {
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			fake, endpoint := setUp(env)
			env.Values["fake"] = fake
			env.Vars = append(env.Vars, awstest.Environment(endpoint)...)
			env.Setenv("XDG_CONFIG_HOME", env.WorkDir+"/xdg")
			env.Setenv("XDG_STATE_HOME", env.WorkDir+"/state")
			env.Setenv("SAMPLES", os.Getenv("HEADROOM_SAMPLES"))
			env.Setenv("QUEUE", awstest.QueueURL)
			env.Setenv("ESC", "\x1b")
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "samples" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Getenv("HEADROOM_SAMPLES") != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": cmdStatus, "json": cmdJSON, "demand": cmdDemand, "calls": cmdCalls, "fake": cmdFake, "spoil": cmdSpoil,
		},
	}
}

// status N ARG... runs headroom and wants exit status N.
func cmdStatus(ts *testscript.TestScript, _ bool, args []string) {
	if got := ts.Value("run").(runner)(ts, args[1:]); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// json PATH PATTERN... wants the JSON at each gjson path of standard output to match its pattern whole.
func cmdJSON(ts *testscript.TestScript, _ bool, args []string) {
	out := ts.ReadFile("stdout")
	if !gjson.Valid(out) {
		ts.Fatalf("standard output is not JSON")
	}
	for ; len(args) > 0; args = args[2:] {
		if got := gjson.Get(out, args[0]+"|@ugly").Raw; !regexp.MustCompile("^(?:" + args[1] + ")$").MatchString(got) {
			ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
		}
	}
}

// demand [ID=N]... wants a JSON report to list just these buckets.
func cmdDemand(ts *testscript.TestScript, _ bool, want []string) {
	var got []string
	for _, bucket := range gjson.Get(ts.ReadFile("stdout"), "buckets").Array() {
		if bucket.Get("demand").Int() > 0 || bucket.Get("state").String() != "unknown" {
			got = append(got, bucket.Get("id").String()+"="+bucket.Get("demand").String())
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		ts.Fatalf("demand is %v, want %v", got, want)
	}
}

// calls TO TIME N ACTION [KEY=VALUE]... makes N records. TO is a file to append to, or one of the fake's
// cloudtrail, queue and bucket, or counted for both CloudTrail and CloudWatch. TIME is RFC 3339 or how long ago.
func cmdCalls(ts *testscript.TestScript, _ bool, args []string) {
	at, err := window.ParseTime(args[1], time.Now().Truncate(time.Second), time.UTC)
	ts.Check(err)
	n, err := strconv.Atoi(args[2])
	ts.Check(err)
	set := map[string]string{"every": "0s"}
	for _, pair := range args[4:] {
		key, value, _ := strings.Cut(pair, "=")
		set[key] = value
	}
	every, err := time.ParseDuration(set["every"])
	ts.Check(err)
	records := awstest.Series(awstest.Record{
		Time: at, Action: args[3], Account: set["account"], Region: set["region"], Role: set["role"], Session: set["session"],
		ErrorCode: set["error"], ErrorMessage: set["message"],
	}, n, every)

	fake := ts.Value("fake").(*awstest.Server)
	switch args[0] {
	case "cloudtrail":
		fake.Log(records...)
	case "counted":
		fake.Log(records...)
		fake.Count(records...)
	case "bucket":
		fake.Deliver("AWSLogs/", at, records...)
	case "queue":
		for _, r := range records {
			fake.Send(r.Event())
		}
	default:
		text, _ := os.ReadFile(ts.MkAbs(args[0])) // absent at first
		for _, r := range records {
			text = append(text, r.JSON()+"\n"...)
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o600))
	}
}

// fake deny|hang OPERATION, fake heal, fake scale-out, fake quota SERVICE CODE VALUE, fake clock AHEAD and fake untouched.
// fake region REGION blocked|silent|disabled fails a Region, fake no-opt-in disables all that can be, and fake asked REGION... wants just those to have had requests.
// fake queued N wants so many messages left, and fake lookups MIN MAX so many look-ups since it last asked.
func cmdFake(ts *testscript.TestScript, _ bool, args []string) {
	switch fake := ts.Value("fake").(*awstest.Server); args[0] {
	case "deny":
		fake.Fail(args[1], awstest.Always, awstest.Denial)
	case "hang":
		fake.Fail(args[1], awstest.Always, awstest.Hang)
	case "region":
		fake.FailRegion(args[1], map[string]awstest.Fault{"blocked": awstest.Forbidden, "silent": awstest.Hang, "disabled": awstest.UnknownKey}[args[2]])
	case "no-opt-in":
		fake.DisableOptInRegions()
	case "asked":
		if asked := fake.RegionsAsked(); !slices.Equal(asked, args[1:]) {
			ts.Fatalf("these Regions were asked: %v", asked)
		}
	case "heal":
		fake.Heal()
	case "scale-out":
		fake.Log(awstest.ScaleOut(time.Now().Add(-8*time.Minute), 90, time.Millisecond)...)
	case "quota":
		value, err := strconv.ParseFloat(args[3], 64)
		ts.Check(err)
		fake.SetQuota(args[1], args[2], value, true)
	case "clock":
		ahead, err := time.ParseDuration(args[1])
		ts.Check(err)
		fake.SetClock(ahead)
	case "queued":
		if left := strconv.Itoa(len(fake.Queued())); left != args[1] {
			ts.Fatalf("%s messages are left", left)
		}
	case "lookups":
		number := func(text string) int { n, _ := strconv.Atoi(text); return n }
		made := len(fake.Lookups()) - number(ts.Getenv("LOOKUPS"))
		if ts.Setenv("LOOKUPS", strconv.Itoa(len(fake.Lookups()))); made < number(args[1]) || made > number(args[2]) {
			ts.Fatalf("%d look-ups were made", made)
		}
	case "untouched":
		if requests := fake.Requests("*"); len(requests) > 0 {
			ts.Fatalf("AWS was called: %s", requests[0].Operation)
		}
	default:
		ts.Fatalf("unknown fake command %q", args[0])
	}
}

// spoil PATTERN cuts off the last two thirds of each file that matches.
func cmdSpoil(ts *testscript.TestScript, _ bool, args []string) {
	paths, _ := filepath.Glob(ts.MkAbs(args[0]))
	if len(paths) == 0 {
		ts.Fatalf("no file matches")
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		ts.Check(err)
		ts.Check(os.Truncate(path, info.Size()/3))
	}
}
