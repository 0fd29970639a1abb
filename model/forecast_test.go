package model_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

func TestForecastFromHalfAnHour(t *testing.T) {
	const now, none = 1800, -1
	reader := func(when sim.Schedule) sim.Caller {
		return sim.Caller{Who: sim.Role("app", ""), Action: "ListServices", When: when, Retry: sim.Standard}
	}
	tests := []struct {
		name      string
		callers   func() []sim.Caller
		tolerance float64 // seconds, or none if no throttle is expected
		reason    string
	}{
		{"fixed rate", func() []sim.Caller { return []sim.Caller{poller("app", 17, 60, 200, 500)} }, 1, "every 60 s"},
		{"fixed delay with jitter", func() []sim.Caller {
			return []sim.Caller{reader(sim.Sweeps{From: 5, To: sim.Never, Period: 90, Jitter: 5, FixedDelay: true, Size: sim.Flat(300), Rate: 60}.Schedule())}
		}, 8, "sweep of"},
		{"growing sweep", func() []sim.Caller {
			return []sim.Caller{reader(sim.Sweeps{From: 20.3, To: sim.Never, Period: 60, Size: sim.Ramp(now, 90, 6), Rate: 400}.Schedule())}
		}, 1, "grows by 6 calls each minute"},
		{"pollers that will coincide", func() []sim.Caller {
			return []sim.Caller{poller("a", 10.3, 60, 70, 300), poller("b", 10.3+35*60-31*66, 66, 70, 300)}
		}, 1, "will coincide"},
		{"trend", func() []sim.Caller { return []sim.Caller{reader(sim.Random(0, sim.Never, sim.Ramp(now, 16, 1)))} }, 90, "grows by 1/s each minute"},
		{"random and well under the refill", func() []sim.Caller { return []sim.Caller{reader(sim.Random(0, sim.Never, sim.Flat(15)))} }, none, ""},
		{"harmless sweep", func() []sim.Caller { return []sim.Caller{poller("app", 17, 30, 70, 500)} }, none, ""},
		{"overload that stopped", func() []sim.Caller { return []sim.Caller{reader(sim.Even(600, now-40, sim.Flat(40)))} }, none, ""},
		{"sweep that stopped", func() []sim.Caller {
			return []sim.Caller{reader(sim.Sweeps{From: 5, To: now - 150, Period: 60, Size: sim.Flat(300), Rate: 500}.Schedule())}
		}, none, ""},
		{"one-off burst", func() []sim.Caller { return []sim.Caller{reader(sim.Burst(now-60, 500, 2))} }, none, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := bucket(t, simulate(now, nil, tt.callers()...).Snapshot(model.View{}), "service-read").Forecast
			var truth time.Time
			for row := range simulate(now+600, nil, tt.callers()...).Seconds(model.View{Window: span(now, now+600)}) {
				if row.Observed.Value > 0 && truth.IsZero() {
					truth = row.Time
				}
			}
			equal(t, "known", f.Known, true)
			equal(t, "truly calm", truth.IsZero(), tt.tolerance == none)
			equal(t, "forecast calm", f.At.IsZero(), tt.tolerance == none)
			if tt.tolerance != none {
				between(t, "error in seconds", f.At.Sub(truth).Seconds(), -tt.tolerance, tt.tolerance)
				says(t, f.Reason, tt.reason)
			}
		})
	}
}

func TestRandomTrafficThrottlesBeforeItsMeanReachesTheRefill(t *testing.T) {
	forecast := func(when sim.Schedule) model.Forecast {
		m := simulate(1800, nil, sim.Caller{Action: "ListClusters", When: when})
		return bucket(t, m.Snapshot(model.View{}), "cluster-read").Forecast
	}
	says(t, forecast(sim.Random(0, 1800, sim.Flat(19.6))).Reason, "random peaks")
	equal(t, "reason for clockwork", forecast(sim.Even(0, 1800, sim.Flat(19.6))).Reason, "")
}

// reasonWith returns the forecast's reason at a time, when a job has joined steady calls at a rate.
func reasonWith(t *testing.T, job sim.Schedule, rate, until float64) string {
	t.Helper()
	callers := []sim.Caller{lister("steady", sim.Even(0, sim.Never, sim.Flat(rate))), lister("job", job)}
	for i := range callers {
		callers[i].Retry = sim.Standard
	}
	return bucket(t, simulate(until, nil, callers...).Snapshot(model.View{}), "service-read").Forecast.Reason
}

func TestARunningJobIsBlamedAndNotTheLoadThatItJoins(t *testing.T) {
	for until := 602.0; until <= 612; until++ {
		says(t, reasonWith(t, sim.Even(600, sim.Never, sim.Flat(50)), 15, until), "job's ListServices is still running on top of steady's ListServices, and")
		says(t, reasonWith(t, sim.Even(600, sim.Never, sim.Flat(80)), 2, until), "job's ListServices is still running, and")
	}
}

func TestARunningJobsRateIsGivenOnlyIfASecondShowedIt(t *testing.T) {
	says(t, reasonWith(t, sim.Even(600, sim.Never, sim.Flat(50)), 2, 604), "takes demand to 52/s against a refill rate of 20/s")
	says(t, reasonWith(t, sim.Even(600, sim.Never, sim.Flat(50)), 2, 602), "takes demand over the refill rate of 20/s")
	says(t, reasonWith(t, sim.Burst(600.2, 300, 0.3), 2, 602), "takes demand over the refill rate of 20/s")
}

// Calls that are never retried look, once throttled, like workers that wait.
func TestLoadThatAnothersJobThrottlesIsStillLoad(t *testing.T) {
	for rate := 3.0; rate <= 14; rate++ {
		for _, until := range []float64{606, 609, 618} {
			m := simulate(until, nil, lister("steady", sim.Random(0, sim.Never, sim.Flat(rate))), lister("job", sim.Random(600, sim.Never, sim.Flat(90))))
			b := bucket(t, m.Snapshot(model.View{}), "service-read")
			if pattern := patternOf(t, b, "steady"); strings.Contains(pattern, "burst") || strings.HasPrefix(b.Forecast.Reason, "steady") {
				t.Errorf("%v a second, at %v: pattern %q, reason %q", rate, until, pattern, b.Forecast.Reason)
			}
		}
	}
}

func TestSweepIsNamedWithItsPeriod(t *testing.T) {
	c := bucket(t, simulate(600, nil, poller("proxy", 3, 45, 60, 200)).Snapshot(model.View{}), "service-read").Callers[0]
	equal(t, "period", c.Period, 45*time.Second)
	equal(t, "pattern", c.Pattern, "60 calls every 45 s")
}

func TestCursorHidesEverythingAfterIt(t *testing.T) {
	traffic := func(until float64) *model.Mirror {
		return simulate(until, nil, poller("proxy", 0.2, 60, 150, 80), poller("late", 700, 20, 400, 300))
	}
	for _, cursor := range []float64{300, 361, 362, 699} {
		view := model.View{Window: span(0, cursor), ChartSpan: time.Minute}
		board := func(m *model.Mirror) model.Board {
			board := m.Snapshot(view).Boards[0]
			for i := range board.Buckets {
				board.Buckets[i].TotalDemand, board.Buckets[i].TotalObserved = 0, 0 // these ignore the window
			}
			return board
		}
		whole := traffic(1200)
		whole.Snapshot(model.View{})
		if !reflect.DeepEqual(board(whole), board(traffic(cursor))) {
			t.Errorf("later calls change the board at %v s", cursor)
		}
	}
}

func TestASweepThatWasSpreadOutIsNoLongerExpectedToThrottle(t *testing.T) {
	sweeps := func(from, to, rate float64) sim.Caller {
		c := poller("app", 0, 0, 0, 0)
		c.When = sim.Sweeps{From: from, To: to, Period: 60, Size: sim.Flat(200), Rate: rate}.Schedule()
		return c
	}
	s := simulate(1310, nil, sweeps(10.2, 1200, 500), sweeps(1210.2, sim.Never, 25)).Snapshot(model.View{})
	equal(t, "next throttle", bucket(t, s, "service-read").Forecast.At, time.Time{})
}

func TestAnHourlyJobIsForecastFromItsIncidents(t *testing.T) {
	const hour = 3600
	job := poller("app", 0, 0, 0, 0)
	job.When = sim.Sweeps{From: 100.2, To: 3 * hour, Period: hour, Size: sim.Flat(200), Rate: 500}.Schedule()
	m := simulate(5*hour, nil, job)
	upTo := func(end float64) model.Bucket {
		return bucket(t, m.Snapshot(model.View{Window: span(0, end)}), "service-read")
	}

	equal(t, "after three runs", upTo(3*hour).Forecast.At, at(3*hour+100))
	equal(t, "period", upTo(3 * hour).Callers[0].Period, time.Hour)
	equal(t, "after two", upTo(2*hour).Forecast.At, time.Time{})
	equal(t, "after a missed one", upTo(4*hour).Forecast.At, time.Time{})
}

func TestTheForecastIsScoredOnTheAccountsOwnPast(t *testing.T) {
	// A sweep starts in the third of six horizons, and stops as the fifth begins. The first has no past to go by.
	job := poller("app", 0, 0, 0, 0)
	job.When = sim.Sweeps{From: 1310.2, To: 2400, Period: 60, Size: sim.Flat(200), Rate: 500}.Schedule()
	got := bucket(t, simulate(3600, nil, job, poller("other", 0, 60, 5, 100)).Snapshot(model.View{}), "service-read").Forecast.Record
	equal(t, "record", got, model.ForecastRecord{Foreseen: 1, Missed: 1, FalseAlarms: 1, Calm: 2})
}

func TestRedactingMasksSessionNames(t *testing.T) {
	named := edited(byRole("deploy", calls(1, "ListServices", 0)), func(_ int, c *model.Call) { c.Session = "alice.smith" })
	session := func(v model.View) string {
		return bucket(t, mirrorOf(named).Snapshot(v), "service-read").Callers[0].Sessions[0].Name
	}
	equal(t, "shown", session(model.View{}), "alice.smith")
	equal(t, "shown when redacting", session(model.View{Privacy: model.Redact}) == "alice.smith", false)
}
