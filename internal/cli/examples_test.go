//go:build unix

package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/engine"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```.*?^```")
	// invoked finds a command line's arguments, up to a comment or the shell's next operator.
	invoked   = regexp.MustCompile(`(?m)(?:^(?:\$ )?|\| |&& |<\()(?:\./headroom|headroom|go run \.)((?: +(?:'[^']*'|"[^"]*"|[^\s#|&<>;()]+))*)`)
	shellWord = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	// resources turns the names in an example into those that the fake has.
	resources = map[string]string{
		"logs:": "logs:" + awstest.LogGroup, "sqs:": "sqs:" + awstest.QueueURL, "s3://": "s3://" + awstest.S3Bucket,
		"athena:": "cloudtrail", "csm": "cloudtrail", // the fake runs no SQL, and one csm report lasts until its timeout
	}
)

func TestTheREADMEsCommandsWork(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	runExamples(t, strings.Join(codeBlock.FindAllString(string(readme), -1), "\n"))
}

func TestEveryCommandsExamplesWork(t *testing.T) {
	var script strings.Builder
	root := newTestRoot()
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.Name())
		}
		for line := range strings.Lines(cmd.Example) {
			script.WriteString(strings.TrimSpace(line) + "\n")
		}
	}
	runExamples(t, script.String())
}

// runExamples runs each use of headroom in a script, against the fake and with the files that it names.
func runExamples(t *testing.T, script string) {
	uses := invoked.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1)
	if len(uses) == 0 {
		t.Fatal("found no command")
	}
	for _, use := range uses {
		t.Run(strings.TrimSpace(use[1]), func(t *testing.T) {
			fake, headroom := inParallel(t)
			records := refusedCalls(3)
			fake.Log(records...)
			fake.Deliver("AWSLogs/", records[2].Time, records...)

			p := headroom()
			name := prepareExample(t, p, shellWord.FindAllString(use[1], -1), records[0].JSON())
			switch p.onPipe(); name {
			case "serve":
				p.await("serving http")
				p.terminate()
				p.wantStatus(0)
			case "check":
				if p.wait() == checkUnknown {
					t.Errorf("check says:\n%s", p.output())
				}
			default:
				p.wantStatus(0)
				p.await(`\w`)
			}
		})
	}
}

// prepareExample gives the process its arguments and whatever they name, and returns the command's name.
func prepareExample(t *testing.T, p *process, args []string, record string) string {
	for i, arg := range args {
		if args[i] = strings.Trim(arg, `'"`); i > 0 && args[i-1] == "--webhook" {
			args[i] = newReceiver(t, http.StatusOK).url
		}
		for prefix, known := range resources {
			if strings.HasPrefix(args[i], prefix) {
				args[i] = known
			}
		}
	}
	root := newTestRoot()
	cmd, rest, err := root.Find(commandFirst(root, args))
	if err = cmp.Or(err, cmd.ParseFlags(rest)); err != nil {
		t.Fatal(err)
	}
	name, set := cmd.Name(), cmd.Flags()
	files := map[string]string{"credentials": ""}
	for _, profile := range append(peekAtFlags(args).profiles, "default") {
		files["credentials"] += fmt.Sprintf("[%s]\naws_access_key_id=%s\naws_secret_access_key=%s\n", profile, awstest.AccessKey, awstest.SecretKey)
	}
	for _, input := range set.Args() {
		if strings.Contains(cmd.Use, "INPUT") && input != "-" && !engine.IsS3(input) {
			// A flat name keeps even an absolute path inside the test's folder.
			flat := strings.ReplaceAll(input, "/", "_")
			files[flat], args[slices.Index(args, input)] = record, flat
		}
	}
	for file, content := range files {
		if err := os.WriteFile(filepath.Join(p.cmd.Dir, file), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if name == "serve" {
		args = append(args, "--listen", "0")
	}
	if set.Changed("wait") {
		args = append(args, "--wait", "1s")
	}
	p.cmd.Args, p.cmd.Stdin = append(p.cmd.Args, args...), strings.NewReader(record)
	p.cmd.Env = append(p.cmd.Env, "AWS_SHARED_CREDENTIALS_FILE=credentials")
	return name
}
