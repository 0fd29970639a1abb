package aws_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/feedtest"
	"github.com/headroom/headroom/internal/dev/awstest"
)

func diagnose(w *feedtest.World, c aws.Config) (checks map[string]aws.Check, command string) {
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
	feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
		record := feedtest.Calls(1, 4*time.Minute, 0)[0]
		w.Log(record)
		w.PutLog(record.JSON(), feedtest.Ago(time.Minute), feedtest.Ago(time.Minute))
		w.Deliver("AWSLogs/", time.Now(), record)
		w.SetCallCount("DescribeTasks", feedtest.Ago(3*time.Minute), 1)
		w.SetTable(feedtest.CannedTable())
		checks, command := diagnose(w, w.Config(feedtest.QueueSource, feedtest.TableSource))
		for source, lag := range map[string]time.Duration{
			"cloudtrail": 4 * time.Minute, "cloudwatch": 2 * time.Minute, feedtest.GroupSource: 3 * time.Minute,
			feedtest.BucketSource + "/AWSLogs/": 4*time.Minute - time.Second, feedtest.QueueSource: 0, feedtest.TableSource: 0, "quotas": 0,
		} {
			if check := checks[source]; !check.OK || check.Lag != lag || check.Target != feedtest.Home {
				t.Errorf("%s: got %+v", source, check)
			}
		}
		if want := "headroom --source " + feedtest.QueueSource + " --source " + feedtest.GroupSource + " --source cloudwatch"; command != want {
			t.Errorf("got %q", command)
		}
		if n := len(w.Requests("ReceiveMessage")) + len(w.Requests("StartQueryExecution")); n > 0 {
			t.Errorf("%d requests consumed or cost something", n)
		}
	})
}

func TestDoctorNamesMissingActions(t *testing.T) {
	feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
		w.Fail("*", awstest.Always, awstest.Denial)
		if checks, command := diagnose(w, w.Config()); command != "" || checks["trails"].Missing != "cloudtrail:DescribeTrails" {
			t.Errorf("with all denied got %q and %+v", command, checks)
		}
		w.Heal()
		w.Fail("FilterLogEvents", awstest.Always, awstest.Denial)
		if checks, command := diagnose(w, w.Config()); command != "headroom" || checks[feedtest.GroupSource].Missing != "logs:FilterLogEvents" {
			t.Errorf("with logs denied got %q and %+v", command, checks)
		}
	})
}

func TestDoctorPassesOverAGroupThatLacksTheCalls(t *testing.T) {
	feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
		w.Log(feedtest.Calls(1, 4*time.Minute, 0)...)
		if checks, command := diagnose(w, w.Config()); !checks[feedtest.GroupSource].OK || command != "headroom" {
			t.Errorf("got %q after %+v", command, checks[feedtest.GroupSource])
		}
	})
}

func TestDoctorRecommendsOnlyAGroupThatHasAllCalls(t *testing.T) {
	withGroup := "headroom --source " + feedtest.GroupSource + " --source cloudwatch"
	for name, test := range map[string]struct{ action, selector, want string }{
		"behind empty pages":         {"ListTasks", "", withGroup},
		"selected to log everything": {"ListTasks", "All", withGroup},
		"seen to have only writes":   {"StopTask", "", "headroom"},
		"selected to log only reads": {"ListTasks", "ReadOnly", "headroom"},
	} {
		feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
			w.EmptyPages()
			w.SelectEvents(test.selector)
			feedtest.Stores[feedtest.GroupSource](w, feedtest.Minutely("", test.action, 9, 1))
			if checks, command := diagnose(w, w.Config()); command != test.want {
				t.Errorf("%s: got %q after %+v", name, command, checks[feedtest.GroupSource])
			}
		})
	}
}

func TestDoctorOpensFewFoldersOfAnOrganisation(t *testing.T) {
	feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
		w.Organisation(50)
		checks, _ := diagnose(w, w.Config())
		if check, n := checks[feedtest.BucketSource+"/AWSLogs/"], len(w.Requests("ListObjectsV2")); !check.OK || check.Lag == 0 || n > 10 {
			t.Errorf("got %+v after %d listings", check, n)
		}
	})
}

func TestDoctorTellsOfADeadLetterQueue(t *testing.T) {
	feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
		w.SetRedrive(5)
		checks, _ := diagnose(w, w.Config(feedtest.QueueSource))
		feedtest.WantText(t, []string{checks[feedtest.QueueSource].Detail}, "dead-letter queue")
	})
}

func TestDoctorChecksATablesColumns(t *testing.T) {
	for without, works := range map[string]bool{"": true, "eventtime": false, "errorcode": false} {
		feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
			table := feedtest.CannedTable()
			delete(table.Columns, without)
			w.SetTable(table)
			if checks, _ := diagnose(w, w.Config(feedtest.TableSource)); checks[feedtest.TableSource].OK != works {
				t.Errorf("without the column %q got %+v", without, checks[feedtest.TableSource])
			}
		})
	}
}
