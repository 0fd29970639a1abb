//go:build unix

package cli

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/dev/awstest"
)

const (
	tableSource  = "athena:audit.trail"
	scanQuestion = `bill all of audit.trail[^?]*\? \[y/N\]`
)

// startUnpartitioned returns a fake whose table has one throttled call, and no partition.
func startUnpartitioned(t *testing.T) *awstest.Server {
	var rows [][]*string
	called := time.Now().UTC().Add(-20 * time.Minute).Format("2006-01-02T15:04:05")
	for _, row := range []string{"called account_id region_name action error_code calls", called + " " + awstest.Account + " us-east-1 ListTasks ThrottlingException 1"} {
		var cells []*string
		for cell := range strings.FieldsSeq(row) {
			cells = append(cells, &cell)
		}
		rows = append(rows, cells)
	}
	fake := awstest.Start(t)
	fake.SetAthenaTable(awstest.AthenaTable{
		Columns: map[string]string{"eventtime": "string", "eventsource": "string", "eventname": "string", "errorcode": "string"},
		Query:   func(string) ([][]*string, error) { return rows, nil },
	})
	return fake
}

func wantQueries(t *testing.T, fake *awstest.Server, want int) {
	t.Helper()
	if got := len(fake.Requests("StartQueryExecution")); got != want {
		t.Fatalf("%d queries were started, want %d", got, want)
	}
}

func TestNoCommandScansAWholeTableUnasked(t *testing.T) {
	fake := startUnpartitioned(t)
	for command, status := range map[string]int{
		"watch": exitFailed, "report": exitFailed, "trend": exitFailed, "serve --listen 0": exitFailed, "plan --tasks 10": exitFailed,
		"check": checkUnknown, "check --wait 1m": checkUnknown,
	} {
		p := newProcess(t, "headroom", append(strings.Fields(command), "--source", tableSource, "--source", "cloudwatch")...)
		p.cmd.Stdin = strings.NewReader("yes\n") // a pipe is nobody's answer
		p.onPipe().await("Pass --scan-all")
		p.wantStatus(status)
	}
	if wantQueries(t, fake, 0); len(fake.Requests("ListMetrics")) > 0 {
		t.Error("another source was read")
	}
	p := newProcess(t, "headroom", "check", "--source", tableSource, "--scan-all").onPipe()
	p.wantStatus(checkThrottled)
	p.await("(?s)scans all of audit.trail.*Athena scanned 3.22 GB")
	wantQueries(t, fake, 1)
}

func TestDoctorAsksAboutNoScan(t *testing.T) {
	fake := startUnpartitioned(t)
	p := newProcess(t, "headroom", "doctor", "--source", tableSource).onTerminal()
	p.wantStatus(0)
	p.await("unless you pass --scan-all")
	wantQueries(t, fake, 0)
}

func TestAFullScanRunsOnlyAfterAYes(t *testing.T) {
	fake := startUnpartitioned(t)
	answer := func(keys string, status int) {
		p := newProcess(t, "headroom", "check", "--source", tableSource).onTerminal()
		p.await(scanQuestion)
		p.press(keys)
		p.wantStatus(status)
	}
	for _, keys := range []string{"\n", "no\n", "\x04", ctrlC} {
		answer(keys, checkUnknown)
	}
	wantQueries(t, fake, 0)
	answer("Y\n", checkThrottled)
	wantQueries(t, fake, 1)
}

func TestTheTimeAtAQuestionIsNotPartOfTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, deadline, err := signInWithin(t.Context(), &messages{out: io.Discard}, time.Second, aws.Config{}, func(ctx context.Context, config aws.Config) (aws.Config, error) {
			return config, config.Terminal(ctx, func() error { time.Sleep(time.Minute); return ctx.Err() })
		})
		if err != nil || time.Until(deadline) != time.Second {
			t.Errorf("got %v, with %v left", err, time.Until(deadline))
		}
	})
}

func TestTheConsoleShowsItsCostAndAsksAgainForTheTrend(t *testing.T) {
	fake := startUnpartitioned(t)
	p := newProcess(t, "headroom", "--source", tableSource, "--source", "sqs:"+awstest.QueueURL).onTerminal()
	p.await(scanQuestion)
	p.press("y\n")
	p.await("consumes the ECS events")
	p.await("scanned 3.22 GB")
	p.press("t")
	p.await("(?s)" + scanQuestion + ".*" + scanQuestion)
	p.press("n\n")
	p.await("--scan-all")
	p.press("q")
	p.wantStatus(0)
	wantQueries(t, fake, 1)
}
