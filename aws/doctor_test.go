package aws_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
)

func diagnose(w *sourcetest.World, c aws.Config) (checks map[string]aws.Check, command string) {
	w.T.Helper()
	diagnosis, err := aws.Doctor(w.T.Context(), c)
	if err != nil {
		w.T.Fatal(err)
	}
	checks = map[string]aws.Check{}
	for _, check := range diagnosis.Checks {
		checks[check.Source] = check
	}
	return checks, diagnosis.Command
}

func TestDoctorFindsTheTrailAndTouchesNothing(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		record := sourcetest.Calls(1, 4*time.Minute, 0)[0]
		w.Log(record)
		w.PutLog(record.JSON(), sourcetest.Ago(time.Minute), sourcetest.Ago(time.Minute))
		w.Deliver("AWSLogs/", time.Now(), record)
		w.SetCallCount("DescribeTasks", sourcetest.Ago(3*time.Minute), 1)
		w.SetAthenaTable(sourcetest.CannedAthenaTable())
		checks, command := diagnose(w, w.Config(sourcetest.QueueSource, sourcetest.AthenaSource))
		for source, lag := range map[string]time.Duration{
			"cloudtrail": 4 * time.Minute, "cloudwatch": 2 * time.Minute, sourcetest.GroupSource: 3 * time.Minute,
			sourcetest.S3Source + "/AWSLogs/": 4*time.Minute - time.Second, sourcetest.QueueSource: 0, sourcetest.AthenaSource: 0, "quotas": 0,
		} {
			if check := checks[source]; !check.OK || check.Lag != lag || check.Target != sourcetest.Home {
				t.Errorf("%s: got %+v", source, check)
			}
		}
		if got := checks["trails"].Detail; got != "The trail main records this Region." {
			t.Errorf("got %q", got)
		}
		if want := "headroom --source " + sourcetest.QueueSource + " --source " + sourcetest.GroupSource + " --source cloudwatch"; command != want {
			t.Errorf("got %q", command)
		}
		if n := len(w.Requests("ReceiveMessage")) + len(w.Requests("StartQueryExecution")); n > 0 {
			t.Errorf("%d requests consumed or cost something", n)
		}
	})
}

func TestDoctorNamesMissingActions(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Fail("*", awstest.Always, awstest.Denial)
		if checks, command := diagnose(w, w.Config()); command != "" || checks["trails"].Missing != "cloudtrail:DescribeTrails" {
			t.Errorf("with all denied got %q and %+v", command, checks)
		}
		w.Heal()
		w.Fail("FilterLogEvents", awstest.Always, awstest.Denial)
		if checks, command := diagnose(w, w.Config()); command != "headroom" || checks[sourcetest.GroupSource].Missing != "logs:FilterLogEvents" {
			t.Errorf("with logs denied got %q and %+v", command, checks)
		}
	})
}

func TestDoctorPassesOverAGroupThatLacksTheCalls(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Log(sourcetest.Calls(1, 4*time.Minute, 0)...)
		if checks, command := diagnose(w, w.Config()); !checks[sourcetest.GroupSource].OK || command != "headroom" {
			t.Errorf("got %q after %+v", command, checks[sourcetest.GroupSource])
		}
	})
}

func TestDoctorRecommendsOnlyAGroupThatHasAllCalls(t *testing.T) {
	withGroup := "headroom --source " + sourcetest.GroupSource + " --source cloudwatch"
	for name, test := range map[string]struct{ action, selector, want string }{
		"behind empty pages":         {"ListTasks", "", withGroup},
		"selected to log everything": {"ListTasks", "All", withGroup},
		"seen to have only writes":   {"StopTask", "", "headroom"},
		"selected to log only reads": {"ListTasks", "ReadOnly", "headroom"},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.EmptyPages()
			w.SelectEvents(test.selector)
			sourcetest.Stores[sourcetest.GroupSource](w, sourcetest.Minutely("", test.action, 9, 1))
			if checks, command := diagnose(w, w.Config()); command != test.want {
				t.Errorf("%s: got %q after %+v", name, command, checks[sourcetest.GroupSource])
			}
		})
	}
}

func TestDoctorOpensFewFoldersOfAnOrganisation(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Organisation(50)
		checks, _ := diagnose(w, w.Config())
		if check, n := checks[sourcetest.S3Source+"/AWSLogs/"], len(w.Requests("ListObjectsV2")); !check.OK || check.Lag == 0 || n > 10 {
			t.Errorf("got %+v after %d listings", check, n)
		}
	})
}

func TestDoctorTellsOfADeadLetterQueue(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.SetRedrive(5)
		checks, _ := diagnose(w, w.Config(sourcetest.QueueSource))
		sourcetest.WantText(t, []string{checks[sourcetest.QueueSource].Detail}, "dead-letter queue")
	})
}

func TestDoctorChecksATablesColumns(t *testing.T) {
	for without, works := range map[string]bool{"": true, "eventtime": false, "errorcode": false} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			table := sourcetest.CannedAthenaTable()
			delete(table.Columns, without)
			w.SetAthenaTable(table)
			if checks, _ := diagnose(w, w.Config(sourcetest.AthenaSource)); checks[sourcetest.AthenaSource].OK != works {
				t.Errorf("without the column %q got %+v", without, checks[sourcetest.AthenaSource])
			}
		})
	}
}
