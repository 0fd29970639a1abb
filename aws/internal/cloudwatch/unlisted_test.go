package cloudwatch_test

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// seriesAsked counts what CloudWatch bills.
func seriesAsked(w *sourcetest.World) int {
	n := len(w.Requests("GetMetricStatistics"))
	for _, r := range w.Requests("GetMetricData") {
		if !strings.Contains(r.Body, "NextToken") {
			n += strings.Count(r.Body, "MetricStat")
		}
	}
	return n
}

// stateOf judges the batches so far.
func stateOf(w *sourcetest.World, window model.Span) model.State {
	mirror := model.New(model.Options{Window: window})
	for _, b := range w.Sent() {
		mirror.Add(b)
	}
	return mirror.Snapshot(model.View{Window: window, Now: time.Now()}).State
}

func TestSeriesAreAskedForOnlyWithAReason(t *testing.T) {
	const known = 55
	alone, nothing := []string{"cloudwatch"}, func(*sourcetest.World) {}
	newStorm := func(w *sourcetest.World) {
		w.HideSeries("UpdateService")
		w.SetCallCount("UpdateService", sourcetest.Ago(6*time.Minute), 2000)
	}
	for name, test := range map[string]struct {
		sources []string
		happen  func(*sourcetest.World)
		ended   time.Duration // ago
		asked   int
		state   model.State
	}{
		"empty, and its calls are read": {nil, nothing, 0, 0, model.StateIdle},
		"empty, and its calls are not": {nil, func(w *sourcetest.World) {
			w.Fail("LookupEvents", awstest.Always, awstest.Denial)
		}, 0, 0, model.StateUnknown},
		"empty, by the listing alone": {alone, nothing, 0, 0, model.StateUnknown},
		"empty an hour ago":           {alone, nothing, time.Hour, 0, model.StateIdle},
		"before the listing's reach":  {alone, nothing, 14*24*time.Hour + time.Hour, 0, model.StateUnknown},
		"a storm that is not listed":  {alone, newStorm, 0, 0, model.StateUnknown},
		"the same, and a call is seen": {nil, func(w *sourcetest.World) {
			newStorm(w)
			w.Log(awstest.Record{Time: sourcetest.Ago(6 * time.Minute), Action: "UpdateService"})
		}, 0, 1 + known, model.StateAtRisk},
		"calls that are never counted": {nil, func(w *sourcetest.World) { w.Log(sourcetest.Calls(3, 25*time.Minute, time.Minute)...) }, 0, 1, model.StateOK},
		"called last week": {alone, func(w *sourcetest.World) {
			w.SetCallCount("ListTasks", sourcetest.Ago(7*24*time.Hour), 1)
		}, 0, known, model.StateIdle},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			test.happen(w)
			c := w.Config(test.sources...)
			if c.Window.From = sourcetest.Ago(test.ended + 30*time.Minute); test.ended > 0 {
				c.Window.To = sourcetest.Ago(test.ended)
			}
			_ = w.Once(c) // a denial shows in the state
			if asked, state := seriesAsked(w), stateOf(w, c.Window); asked != test.asked || state != test.state {
				t.Errorf("%s: %d series were asked for, and the state is %v", name, asked, state)
			}
		})
	}
}

func TestTheHistorysCallsAreAReasonToAsk(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		minute := sourcetest.Ago(10 * time.Minute)
		w.HideSeries("ListTasks")
		w.SetCallCount("ListTasks", minute, 7)
		c := w.Config("cloudwatch")
		c.Held = func(model.Target) aws.Held {
			return aws.Held{Calls: []model.Usage{{Minute: minute, Action: "ListTasks", Calls: 7}}}
		}
		if w.MustRead(c); len(w.Feed("cloudwatch").Usage) != 1 {
			t.Errorf("got %v", w.Feed("cloudwatch").Usage)
		}
	})
}

func TestATailAsksForNothingUntilTheRegionWakes(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		start := time.Now()
		w.Follow(w.Config())
		if time.Sleep(20 * time.Minute); seriesAsked(w) > 0 {
			t.Errorf("%d series were asked for", seriesAsked(w))
		}
		call := awstest.Record{Time: time.Now(), Action: "ListTasks"}
		w.HideSeries(call.Action)
		w.Log(call)
		w.Count(call)
		time.Sleep(5 * time.Minute)
		if got := w.Feed("cloudwatch"); len(got.Usage) != 1 || !got.Covers(start.Add(-30*time.Minute), call.Time.Add(time.Minute)) {
			t.Errorf("got %v, covering %v", got.Usage, got.Covered)
		}
	})
}

func TestUncountedCallsShowThatSilenceProvesNothing(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Log(sourcetest.Calls(3, 70*time.Minute, time.Minute)...)
		c := w.Config()
		c.Window.To = sourcetest.Ago(time.Hour)
		if w.MustRead(c); len(w.Feed("cloudwatch").Covered) > 0 {
			t.Errorf("it covers %v", w.Feed("cloudwatch").Covered)
		}
	})
}

func TestDoctorTriesThePermissionInAnEmptyRegion(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Fail("GetMetricStatistics", awstest.Always, awstest.Denial)
		w.Fail("GetMetricData", awstest.Always, awstest.Denial)
		diagnosis, err := aws.Doctor(t.Context(), w.Config())
		if check := diagnosis.Checks[1]; err != nil || check.Source != "cloudwatch" || check.OK || seriesAsked(w) > 2 {
			t.Errorf("got %+v and %v, for %d series", check, err, seriesAsked(w))
		}
	})
}
