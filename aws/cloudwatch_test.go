package aws

import (
	"testing"
	"time"

	"github.com/headroom/headroom/internal/awstest"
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
			simulate(t, func(t *testing.T, w *world) {
				start := time.Now()
				w.SetCallCount("DescribeTasks", ago(40*time.Hour), 900)
				w.SetCallCount("UpdateService", ago(2*time.Minute), 30)
				w.SetVCPUs(ago(2*time.Minute), 12.5)
				for _, operation := range test.failing {
					w.Fail(operation, test.times, test.fault)
				}
				c := w.config("cloudwatch")
				c.Window.From = ago(48 * time.Hour)
				w.mustRead(c)
				got, total := w.feed("cloudwatch"), 0
				for _, u := range got.Usage {
					total += u.Calls
				}
				if total != 930 || len(got.VCPUs) != 1 || got.VCPUs[0].InUse != 12.5 || !got.covers(c.Window.From, start.Add(-time.Minute)) {
					t.Errorf("got %v and %v, covering %v", got.Usage, got.VCPUs, got.covered)
				}
				if paid := len(w.Requests("GetMetricData")) > 0; paid != test.paidCall {
					t.Errorf("GetMetricData used: %v", paid)
				}
			})
		})
	}
}

func TestUsageTailSendsRevisionsAndFindsNewSeries(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		minute := ago(2 * time.Minute)
		w.SetCallCount("DescribeTasks", minute, 10)
		w.follow(w.config("cloudwatch"))
		time.Sleep(2 * time.Minute)
		if polls := len(w.Requests("GetMetricStatistics")); polls != 3 {
			t.Errorf("%d requests for one series in three polls", polls)
		}
		w.SetCallCount("DescribeTasks", minute, 25)
		w.SetCallCount("ListTasks", ago(25*time.Minute), 4)
		time.Sleep(time.Minute)
		got := w.feed("cloudwatch").Usage
		if len(got) != 3 || got[1].Action != "ListTasks" || got[2].Calls != 25 {
			t.Errorf("got %v", got)
		}
	})
}

func TestFailingUsageDoesNotHoldUpAReport(t *testing.T) {
	for fault, health := range map[awstest.Fault]model.Health{
		awstest.Denial: model.Denied, awstest.Unavailable: model.Stale, awstest.Hang: model.Stale,
	} {
		simulate(t, func(t *testing.T, w *world) {
			start := time.Now()
			for _, operation := range []string{"ListMetrics", "GetMetricStatistics", "GetMetricData"} {
				w.Fail(operation, awstest.Always, fault)
			}
			wantError(t, w.once(w.config()), "cloudwatch:GetMetric")
			w.feed("cloudwatch").wantStatus(t, health, "cloudwatch:GetMetric")
			w.feed("cloudtrail").wantStatus(t, model.Done, "")
			if time.Since(start) > 30*time.Second {
				t.Errorf("%v took %v", fault, time.Since(start))
			}
		})
	}
}
