package aws

import (
	"testing"
	"time"

	"github.com/headroom/headroom/internal/awstest"
)

func (w *world) diagnose(c Config) (checks map[string]Check, command string) {
	w.t.Helper()
	diagnosis, err := Doctor(w.t.Context(), c)
	if err != nil {
		w.t.Fatal(err)
	}
	checks = map[string]Check{}
	for _, check := range diagnosis.Checks {
		checks[check.Source] = check
	}
	return checks, diagnosis.Command
}

func TestDoctorFindsTheTrailAndTouchesNothing(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		record := calls(1, 4*time.Minute, 0)[0]
		w.Log(record)
		w.PutLog(record.JSON(), ago(time.Minute), ago(time.Minute))
		w.Deliver("AWSLogs/", time.Now(), record)
		w.SetCallCount("DescribeTasks", ago(3*time.Minute), 1)
		w.SetTable(cannedTable())
		checks, command := w.diagnose(w.config(queueSource, tableSource))
		for source, lag := range map[string]time.Duration{
			"cloudtrail": 4 * time.Minute, "cloudwatch": 2 * time.Minute, groupSource: 3 * time.Minute,
			bucketSource + "/AWSLogs/": 4*time.Minute - time.Second, queueSource: 0, tableSource: 0, "quotas": 0,
		} {
			if check := checks[source]; !check.OK || check.Lag != lag || check.Target != home {
				t.Errorf("%s: got %+v", source, check)
			}
		}
		if want := "headroom --source " + queueSource + " --source " + groupSource + " --source cloudwatch"; command != want {
			t.Errorf("got %q", command)
		}
		if n := len(w.Requests("ReceiveMessage")) + len(w.Requests("StartQueryExecution")); n > 0 {
			t.Errorf("%d requests consumed or cost something", n)
		}
	})
}

func TestDoctorNamesMissingActions(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		w.Fail("*", awstest.Always, awstest.Denial)
		if checks, command := w.diagnose(w.config()); command != "" || checks["trails"].Missing != "cloudtrail:DescribeTrails" {
			t.Errorf("with all denied got %q and %+v", command, checks)
		}
		w.Heal()
		w.Fail("FilterLogEvents", awstest.Always, awstest.Denial)
		if checks, command := w.diagnose(w.config()); command != "headroom" || checks[groupSource].Missing != "logs:FilterLogEvents" {
			t.Errorf("with logs denied got %q and %+v", command, checks)
		}
	})
}

func TestDoctorPassesOverAGroupThatLacksTheCalls(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		w.Log(calls(1, 4*time.Minute, 0)...)
		if checks, command := w.diagnose(w.config()); !checks[groupSource].OK || command != "headroom" {
			t.Errorf("got %q after %+v", command, checks[groupSource])
		}
	})
}
