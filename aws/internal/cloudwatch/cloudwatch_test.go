package cloudwatch_test

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/aws/internal/cloudwatch"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

func TestUsageIsReadByWhicheverCallServes(t *testing.T) {
	for name, test := range map[string]struct {
		failing  []string
		fault    awstest.Fault
		times    int
		paidCall bool
	}{
		"all work":           {},
		"passing faults":     {[]string{"GetMetricStatistics", "GetMetricData"}, awstest.Unavailable, 2, false},
		"no statistics":      {[]string{"GetMetricStatistics"}, awstest.Unsupported, awstest.Always, true},
		"no listing":         {[]string{"ListMetrics"}, awstest.Denial, awstest.Always, true},
		"nothing but a poll": {[]string{"ListMetrics", "GetMetricData"}, awstest.Denial, awstest.Always, true},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				start := time.Now()
				w.SetCallCount("DescribeTasks", sourcetest.Ago(40*time.Hour), 900)
				w.SetCallCount("UpdateService", sourcetest.Ago(2*time.Minute), 30)
				w.SetVCPUs(sourcetest.Ago(2*time.Minute), 12.5)
				for _, operation := range test.failing {
					w.Fail(operation, test.times, test.fault)
				}
				c := w.Config("cloudwatch")
				c.Window.From = sourcetest.Ago(48 * time.Hour)
				w.MustRead(c)
				got, total := w.Feed("cloudwatch"), 0
				for _, u := range got.Usage {
					total += u.Calls
				}
				if total != 930 || len(got.VCPUs) != 1 || got.VCPUs[0].InUse != 12.5 || !got.Covers(c.Window.From, start.Add(-2*time.Minute)) {
					t.Errorf("got %v and %v, covering %v", got.Usage, got.VCPUs, got.Covered)
				}
				if paid := len(w.Requests("GetMetricData")) > 0; paid != test.paidCall {
					t.Errorf("GetMetricData used: %v", paid)
				}
			})
		})
	}
}

func TestUsageTailSendsRevisionsAndFindsNewSeries(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		minute := sourcetest.Ago(2 * time.Minute)
		w.SetCallCount("DescribeTasks", minute, 10)
		w.Follow(w.Config("cloudwatch"))
		time.Sleep(2 * time.Minute)
		if polls := len(w.Requests("GetMetricStatistics")); polls != len(cloudwatch.KnownSeries())+2 {
			t.Errorf("%d requests in three polls, of which only the first should ask for more than the one series", polls)
		}
		w.SetCallCount("DescribeTasks", minute, 25)
		w.SetCallCount("ListTasks", sourcetest.Ago(25*time.Minute), 4)
		time.Sleep(time.Minute)
		got := w.Feed("cloudwatch").Usage
		if len(got) != 3 || got[1].Action != "ListTasks" || got[2].Calls != 25 {
			t.Errorf("got %v", got)
		}
	})
}

func TestAYoungTotalIsSentButClaimedOnlyOnceItIsWhole(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		minute, end := time.Now(), time.Now().Add(time.Minute)
		w.SetCallCount("DescribeTasks", minute, 10)
		time.Sleep(time.Minute)
		w.Follow(w.Config("cloudwatch"))
		time.Sleep(2*time.Minute - time.Second)
		if got := w.Feed("cloudwatch"); len(got.Usage) != 1 || got.Covers(minute, minute.Add(time.Second)) || got.Feed.Watermark.After(minute) {
			t.Errorf("while it is young, got %v, covering %v up to %v", got.Usage, got.Covered, got.Feed.Watermark)
		}
		w.SetCallCount("DescribeTasks", minute, 5000)
		time.Sleep(time.Minute)
		if got := w.Feed("cloudwatch"); len(got.Usage) != 2 || got.Usage[1].Calls != 5000 || !got.Covers(minute, end) {
			t.Errorf("later got %v, covering %v", got.Usage, got.Covered)
		}
	})
}

func TestAYoungTotalSparesNoLookUp(t *testing.T) {
	for age, read := range map[time.Duration]bool{2 * time.Minute: true, 10 * time.Minute: false} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			noise := awstest.Series(awstest.Record{Time: sourcetest.Ago(30 * time.Minute), Action: "SubmitTaskStateChange"}, 18000, 100*time.Millisecond)
			w.Log(noise...)
			w.Count(noise...)
			w.Log(awstest.Series(awstest.Record{Time: sourcetest.Ago(age), Action: "DescribeServices"}, 150, 0)...)
			w.SetCallCount("DescribeServices", sourcetest.Ago(age), 0) // so far
			w.MustRead(w.Config())
			got := slices.ContainsFunc(w.Feed("cloudtrail").Calls, func(c model.Call) bool { return c.Action == "DescribeServices" })
			if got != read {
				t.Errorf("a burst of %v ago was read: %v", age, got)
			}
		})
	}
}

func TestUsageFindsASeriesThatIsNotYetListed(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.SetCallCount("DescribeTasks", sourcetest.Ago(2*time.Minute), 10)
		for _, action := range []string{"RegisterTaskDefinition", "UpdateService"} {
			w.HideSeries(action)
		}
		w.SetCallCount("RegisterTaskDefinition", sourcetest.Ago(12*time.Minute), 60)
		w.Follow(w.Config("cloudwatch"))
		time.Sleep(time.Second)
		if got := w.Feed("cloudwatch").Usage; len(got) != 2 {
			t.Errorf("at first got %v", got)
		}
		w.SetCallCount("UpdateService", time.Now(), 70)
		time.Sleep(6 * time.Minute)
		if got := w.Feed("cloudwatch").Usage; len(got) != 3 {
			t.Errorf("later got %v", got)
		}
	})
}

func TestUsageWithARepeatedTokenIsStale(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Fail("GetMetricStatistics", awstest.Always, awstest.Denial)
		w.SetCallCount("DescribeTasks", sourcetest.Ago(5*time.Minute), 10)
		w.RepeatTokens()
		w.Follow(w.Config("cloudwatch"))
		time.Sleep(2 * time.Minute)
		got := w.Feed("cloudwatch")
		got.WantStatus(t, model.Stale, "page token")
		if n := len(w.Requests("GetMetricData")); n > 60 || got.Covers(sourcetest.Ago(10*time.Minute), sourcetest.Ago(9*time.Minute)) {
			t.Errorf("%d requests cover %v", n, got.Covered)
		}
	})
}

func TestFailingUsageDoesNotHoldUpAReport(t *testing.T) {
	for fault, health := range map[awstest.Fault]model.Health{
		awstest.Denial: model.Denied, awstest.Unavailable: model.Stale, awstest.Hang: model.Stale,
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			start := time.Now()
			for _, operation := range []string{"ListMetrics", "GetMetricStatistics", "GetMetricData"} {
				w.Fail(operation, awstest.Always, fault)
			}
			sourcetest.WantError(t, w.Once(w.Config()), "cloudwatch:GetMetric")
			w.Feed("cloudwatch").WantStatus(t, health, "cloudwatch:GetMetric")
			w.Feed("cloudtrail").WantStatus(t, model.Done, "")
			if time.Since(start) > 30*time.Second {
				t.Errorf("%v took %v", fault, time.Since(start))
			}
		})
	}
}
