//go:build unix

package cli

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/internal/dev/awstest"
)

const releasedFile = "testdata/released.txt"

var releasedProgram = flag.String("released", "", "rewrite "+releasedFile+" from this `program`, the last release")

// TestReleasedNamesRemain holds the commands, flags, JSON fields, CSV columns and metrics that scripts depend on.
func TestReleasedNamesRemain(t *testing.T) {
	if *releasedProgram != "" {
		names := slices.Sorted(maps.Keys(namesOf(t, *releasedProgram)))
		if err := os.WriteFile(releasedFile, []byte(strings.Join(names, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	released, err := os.ReadFile(releasedFile)
	if err != nil {
		t.Fatal(err)
	}
	present := namesOf(t, "headroom")
	for _, cmd := range newTestRoot().Commands() { // help leaves out the flags that a command takes and ignores
		cmd.Flags().VisitAll(func(f *pflag.Flag) { present[flagName(cmd.Name(), "--"+f.Name, f.NoOptDefVal == "")] = true })
	}
	for line := range strings.Lines(string(released)) {
		if name := strings.TrimSpace(line); !present[name] {
			t.Errorf("the release had %s", name)
		}
	}
}

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z-]+)( [A-Z])?`)
	metricLine  = regexp.MustCompile(`(?m)^(?:# TYPE headroom_.*|headroom_\w+(?:\{.*\})?)`)
	labelValue  = regexp.MustCompile(`="[^"]*"`)
)

func flagName(command, flag string, takesValue bool) string {
	return fmt.Sprintf("flag %s %s%s", command, flag, map[bool]string{true: " VALUE"}[takesValue])
}

// namesOf runs a program on traffic that brings out every field, and lists the names in what it prints.
func namesOf(t *testing.T, program string) map[string]bool {
	logVariedTraffic(awstest.Start(t))
	run := func(args ...string) string {
		cmd := newProcess(t, program, args...).cmd
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	names := map[string]bool{}
	for _, command := range commandLine.FindAllStringSubmatch(run("help"), -1) {
		for _, flag := range flagLine.FindAllStringSubmatch(run("help", command[1]), -1) {
			names[flagName(command[1], flag[1], flag[2] != "")] = true
		}
	}
	recording := t.TempDir() + "/traffic.jsonl"
	addFields(names, "json report ", gjson.Parse(run("report", "--format", "json", "--record", recording)))
	withGap, _ := filepath.Abs("../../aws/trail/testdata/recording-v1.jsonl")
	addFields(names, "json report ", gjson.Parse(run("report", "--format", "json", withGap)))
	addFields(names, "json find ", gjson.Parse(run("report", recording, "--format", "json", "--find", "DescribeServices")))
	addFields(names, "json plan ", gjson.Parse(run("plan", "--format", "json", "--tasks", "1000")))
	addFields(names, "json quotas ", gjson.Parse(run("quotas", "--format", "json")))
	header, _, _ := strings.Cut(run("report", recording, "--format", "csv"), "\n")
	for i, column := range strings.Split(strings.TrimSpace(header), ",") {
		names[fmt.Sprintf("csv %d %s", i, column)] = true
	}
	server := newProcess(t, program, "serve", "--listen", "0").onPipe()
	url := server.await(`http://\S+/metrics`)
	server.await("cloudtrail is live")
	for _, line := range metricLine.FindAllString(fetchUntil(t, url, "headroom_throttled_total{", "headroom_seconds_to_throttle{"), -1) {
		names["metric "+labelValue.ReplaceAllString(line, "")] = true
	}
	return names
}

// addFields adds the path of each member of a JSON value, and its type unless that is null.
func addFields(names map[string]bool, path string, value gjson.Result) {
	for key, member := range value.All() {
		inner := path + "." + key.Str
		if value.IsArray() {
			inner = path + "[]"
		}
		names[inner] = true
		switch {
		case member.Type == gjson.JSON:
			addFields(names, inner, member)
		case member.IsBool():
			names[inner+" Boolean"] = true
		case member.Type != gjson.Null:
			names[inner+" "+member.Type.String()] = true
		}
	}
}

// logVariedTraffic gives the fake a sweep that throttles another caller, a bucket that throttles too early,
// an error that only looks like a throttle, and an action of no bucket.
func logVariedTraffic(fake *awstest.Server) {
	at := time.Now().Add(-10 * time.Minute)
	refused := func(r awstest.Record) awstest.Record {
		r.ErrorCode, r.ErrorMessage = "ThrottlingException", "Rate exceeded"
		return r
	}
	sweep := awstest.Record{Time: at, Action: "RegisterTaskDefinition", Role: "deploy", Session: "job"}
	fake.Log(slices.Concat(
		awstest.Series(sweep, 20, 0), awstest.Series(refused(sweep), 10, 0),
		awstest.Series(refused(awstest.Record{Time: at, Action: "RegisterTaskDefinition", Role: "other"}), 2, 0),
		awstest.Series(refused(awstest.Record{Time: at, Action: "DescribeServices", Role: "proxy"}), 12, time.Second),
		awstest.Series(refused(awstest.Record{Time: at, Action: "SomethingNew"}), 1, 0),
		awstest.Series(awstest.Record{
			Time: at.Add(time.Minute), Action: "RegisterTaskDefinition", Role: "deploy",
			ErrorCode: "ClientException", ErrorMessage: "Too many concurrent attempts to create a new revision of the specified family.",
		}, 1, 0),
	)...)
}
