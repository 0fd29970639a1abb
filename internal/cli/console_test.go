//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/dev/awstest"
)

const ctrlC = "\x03"

func refusedCalls(n int) []awstest.Record {
	return awstest.Series(awstest.Record{
		Time: time.Now().Add(-10 * time.Minute), Action: "DescribeServices", ErrorCode: "ThrottlingException",
		Role: "AWSReservedSSO_Admin_0123456789abcdef", Session: "ana@example.com",
	}, n, time.Second)
}

func TestWatchShowsPeopleOnScreenButNotInWhatItSaves(t *testing.T) {
	awstest.Start(t).Log(refusedCalls(7)...)
	p := newProcess(t, "headroom", "--record", "night.jsonl").onTerminal()
	p.await("ana@example.com")
	p.press("e")
	ticket := p.await(`headroom-\d{8}-\d{6}\.md`)
	p.press("q")
	p.wantStatus(0)
	p.await("THROTTLED: ") // the summary that stays on screen

	for _, name := range []string{ticket, "night.jsonl"} {
		saved, err := os.ReadFile(filepath.Join(p.cmd.Dir, name))
		if err != nil || !strings.Contains(string(saved), "DescribeServices") || strings.Contains(string(saved), "ana@") {
			t.Errorf("%s (%v):\n%s", name, err, saved)
		}
	}
}

func TestReplayTakesKeysFromTheTerminalWhileDataComesByPipe(t *testing.T) {
	awstest.Start(t)
	p := newProcess(t, "headroom", "replay", "-", "--redact")
	p.cmd.Stdin = strings.NewReader(refusedCalls(1)[0].JSON())
	p.onTerminal().await("Service read")
	p.press(ctrlC)
	p.wantStatus(0)
	if out := p.output(); strings.Contains(out, awstest.Account) || strings.Contains(out, "ana@") {
		t.Errorf("not redacted:\n%s", out)
	}
}

func TestDemoEndsCleanlyOnSIGTERM(t *testing.T) {
	fake := awstest.Start(t)
	p := newProcess(t, "headroom", "demo").onTerminal()
	p.await("DEMO")
	p.press("wx")
	p.terminate()
	p.wantStatus(0)
	if len(fake.Requests("*")) > 0 {
		t.Error("the demo called AWS")
	}
}

func TestALongReadShowsProgressAndStopsOnCtrlC(t *testing.T) {
	awstest.Start(t)
	for command, status := range map[string]int{"report": exitFailed, "check": checkUnknown} {
		endless, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		p := newProcess(t, "headroom", command, "-")
		p.cmd.Stdin = endless
		p.onTerminal().await("records read")
		p.press(ctrlC)
		p.wantStatus(status)
		p.await("interrupted")
		writer.Close()
		endless.Close()
	}
}

func TestAnInterruptedLiveReportKeepsWhatItRead(t *testing.T) {
	fake := awstest.Start(t)
	fake.Fail("LookupEvents", awstest.Always, awstest.Hang)
	fake.Send(refusedCalls(1)[0].Event())
	p := newProcess(t, "headroom", "report", "--source", "cloudtrail", "--source", "sqs:"+awstest.QueueURL).onTerminal()
	p.await("1 records? read")
	p.press(ctrlC)
	p.wantStatus(exitFailed)
	p.await("(?s)THROTTLED: .*Interrupted")
}

func TestWithNoRegionTheConsolePicksOneAndLendsTheTerminalForMFA(t *testing.T) {
	fake := awstest.Start(t)
	useProfiles(t, fake)
	t.Setenv("AWS_REGION", "")
	for _, r := range refusedCalls(7) {
		r.Region = "eu-west-1"
		fake.Log(r)
	}
	p := newProcess(t, "headroom").onTerminal()
	p.await("No Region is set")
	p.press("mfa eu-west-1\r")
	p.await("MFA code for AWS profile mfa: ")
	p.press(awstest.MFACode + "\r")
	p.await("ana@example.com")
	p.press("q")
	p.wantStatus(0)
	p.await(`(?s)THROTTLED: .*Where +mfa eu-west-1`)
}

func TestTheDemoSwitchesScenarioAndSumsUpTheLast(t *testing.T) {
	awstest.Start(t)
	p := newProcess(t, "headroom", "demo").onTerminal()
	p.await("DEMO")
	p.press(":cleaner\r")
	p.await(`(?s)Switching to.*details|DEMO cleaner`)
	p.press(ctrlC)
	p.wantStatus(0)
	p.await(`Data +DEMO cleaner`)
}

func TestCtrlCAtTheMFAPromptOfASwitchQuitsAtOnce(t *testing.T) {
	useProfiles(t, awstest.Start(t))
	p := newProcess(t, "headroom").onTerminal()
	p.await("switch")
	p.press(":mfa\r")
	p.await("MFA code")
	asked := time.Now()
	p.press(ctrlC)
	if p.wantStatus(0); strings.Count(p.output(), "MFA code") != 1 || time.Since(asked) > 45*time.Second {
		t.Errorf("after %v it had printed:\n%s", time.Since(asked), p.output())
	}
}
