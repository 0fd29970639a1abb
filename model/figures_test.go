package model_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// refused returns a role's throttled calls in one second.
func refused(role string, n int, action string, seconds float64) []model.Call {
	return byRole(role, throttled(calls(n, action, seconds)))
}

func TestABucketsFiguresComeFromTheRightSeconds(t *testing.T) {
	b := bucket(t, snapshotOf(
		byRole("a", calls(30, "ListServices", 5)), refused("b", 2, "ListServices", 5),
		refused("b", 4, "ListServices", 20), byRole("b", calls(10, "ListServices", 50)),
	), "service-read")
	equal(t, "peak", b.Peak.Value, 32)
	equal(t, "last throttle", b.LastThrottle, at(20))
	equal(t, "lowest, since a throttle shows it empty", b.Lowest.Value, 0)
	equal(t, "share of the tokens taken", b.Callers[1].Share, 0.25)
}

func TestLowestLevelIsNotTheMinutesLast(t *testing.T) {
	equal(t, "lowest", bucket(t, snapshotOf(calls(60, "ListServices", 5.5), calls(1, "ListServices", 50)), "service-read").Lowest.Value, 40)
}

func TestCulpritIsWhoeverDrainedTheBucketSinceItWasFull(t *testing.T) {
	var earlier []model.Call
	for second := 0.0; second < 100; second += 10 {
		earlier = append(earlier, byRole("harmless", calls(50, "ListServices", second))...)
	}
	in := onlyIncident(t, snapshotOf(earlier, byRole("burst", calls(105, "ListServices", 120)),
		refused("burst", 30, "ListServices", 120), refused("grazed", 1, "ListServices", 120), refused("hit", 4, "ListServices", 120)))
	equal(t, "culprit", in.Culprit, "burst")
	if want := []model.Victim{{Name: "hit", Throttled: 4}, {Name: "grazed", Throttled: 1}}; !slices.Equal(in.Victims, want) {
		t.Errorf("victims: got %v, want %v", in.Victims, want)
	}
}

func TestRequestIDsAreThoseOfThrottledCalls(t *testing.T) {
	in := onlyIncident(t, snapshotOf(withIDs("passed", calls(9, "ListServices", 5)), withIDs("refused", refused("app", 1, "ListServices", 5))))
	if !slices.Equal(in.RequestIDs, []string{"refused-request-0"}) {
		t.Errorf("got %v", in.RequestIDs)
	}
}

func TestTheWorseComesFirst(t *testing.T) {
	s := snapshotOf(refused("app", 1, "ListTasks", 0), refused("app", 9, "ListTasks", 1000), refused("app", 3, "ListTasks", 2000), calls(1, "ListTasks", 3000))
	equal(t, "first incident", s.Boards[0].Incidents[0].Throttled, 9)
	equal(t, "moment to open at", s.Worst, at(1001))

	s = snapshotOf(calls(10, "ListClusters", 0), calls(70, "ListServices", 0))
	equal(t, "first bucket", s.Boards[0].Buckets[0].ID, "service-read")
}

func TestLateCallsRetimeTheSecondsNextToThem(t *testing.T) {
	first, second := calls(60, "ListClusters", 59), calls(60, "ListClusters", 60)
	for _, batches := range [][2][]model.Call{{first, second}, {second, first}} {
		m := mirrorOf(calls(1, "ListClusters", 0), calls(1, "ListClusters", 200), batches[0])
		m.Snapshot(model.View{})
		m.Add(model.Batch{Calls: batches[1]})
		got := bucket(t, m.Snapshot(model.View{}), "cluster-read")
		want := bucket(t, snapshotOf(calls(1, "ListClusters", 0), first, second, calls(1, "ListClusters", 200)), "cluster-read")
		equal(t, "modelled", got.Modelled, want.Modelled)
	}
}

func TestALateQuotaAppliesToCallsAlreadyCounted(t *testing.T) {
	m := mirrorOf(calls(1, "ListTasks", 0), calls(60, "ListServices", 5.5), calls(1, "ListServices", 200))
	code := bucket(t, m.Snapshot(model.View{}), "service-read").Codes[0].Burst
	m.Add(model.Batch{Feed: model.Feed{Target: sim.Target}, Quotas: quotas.Values{code: {Amount: 300}}})
	equal(t, "lowest", bucket(t, m.Snapshot(model.View{}), "service-read").Lowest.Value, 240)
}

func TestALateLaunchShowsWhatEarlierThrottledOnesAskedFor(t *testing.T) {
	m := mirrorOf(throttled(runTasks(3, 10, 0, 0)), calls(1, "StopTask", 150), calls(1, "ListServices", 400))
	m.Snapshot(model.View{})
	m.Add(model.Batch{Calls: runTasks(1, 10, 0, 300)})
	equal(t, "tasks asked for", bucket(t, m.Snapshot(model.View{}), quotas.FargateOnDemand).Demand, 40)
}

func TestCopiesWithDifferentTimesCountAtTheEarlier(t *testing.T) {
	early, late := withIDs("x", calls(1, "ListServices", 5)), withIDs("x", calls(1, "ListServices", 6))
	for _, m := range []*model.Mirror{mirrorOf(early, late), mirrorOf(late, early)} {
		seconds := slices.Collect(m.Seconds(model.View{}))
		equal(t, "seconds", len(seconds), 1)
		equal(t, "time", seconds[0].Time, at(5))
	}
}

func TestATaskThatTwoRequestsNameCountsInTheEarlier(t *testing.T) {
	launch := func(id string, seconds float64) []model.Call {
		return edited(withIDs(id, runTasks(1, 1, 0, seconds)), func(_ int, c *model.Call) { c.Launch.Tasks = []model.Task{{ARN: "task"}} })
	}
	for _, m := range []*model.Mirror{mirrorOf(launch("a", 5), launch("b", 70)), mirrorOf(launch("b", 70), launch("a", 5))} {
		equal(t, "tasks in the first minute", bucket(t, m.Snapshot(model.View{Window: span(0, 60)}), quotas.FargateOnDemand).Demand, 1)
	}
}

func TestCallsJustBeforeAWindowSetItsLevels(t *testing.T) {
	m := model.New(model.Options{Window: span(100, 101)})
	m.Add(model.Batch{Calls: append(calls(15, "RegisterTaskDefinition", 95.5), calls(1, "RegisterTaskDefinition", 100.5)...)})
	b := bucket(t, m.Snapshot(model.View{}), "task-definition-modify")
	equal(t, "demand", b.Demand, 1)
	equal(t, "lowest", b.Lowest.Value, 9)
}

func TestLevelsSurviveTheLossOfOlderSeconds(t *testing.T) {
	const end = 3000
	records := calls(12, "RegisterTaskDefinition", 0)
	for second := range end {
		records = append(records, calls(1, "RegisterTaskDefinition", float64(second))...)
	}
	m := mirrorOf()
	m.Add(delivery(model.ShowsCalls, end, records))
	m.Expire(at(end))
	m.Add(delivery(model.ShowsCalls, end, calls(1, "RegisterTaskDefinition", end-32*60+1)))
	between(t, "level", bucket(t, m.Snapshot(model.View{Now: at(end)}), "task-definition-modify").Now.Tokens, 6, 8)
}

func TestAnAbsurdCountIsMalformed(t *testing.T) {
	s := snapshotOf(edited(calls(1, "ListServices", 0), func(_ int, c *model.Call) { c.Count = 2_000_000 }))
	equal(t, "malformed", s.Input.Malformed, 1)
}

func TestTotalsCountOnceAndHalfOfThemIsTooFewCalls(t *testing.T) {
	totals := delivery(model.ShowsTotals, 60, nil)
	totals.Usage = usage("ListClusters", 80)
	var half []model.Call
	for second := range 40 {
		half = append(half, calls(1, "ListClusters", float64(second))...)
	}
	s := liveSnapshot(60, delivery(model.ShowsCalls, 60, half), totals, totals)
	equal(t, "coverage", s.Boards[0].Coverage.Value, 0.5)
	equal(t, "state", bucket(t, s, "cluster-read").State, model.StateUnknown)
}

func TestAnOldCountOfVCPUsIsNotThePresentOne(t *testing.T) {
	for now, known := range map[float64]bool{300: true, 3000: false} {
		b := delivery(model.ShowsCalls, now, calls(1, "ListClusters", 5))
		b.VCPUs = []model.VCPUUsage{{Target: sim.Target, Minute: at(0), InUse: 8}}
		equal(t, "known", liveSnapshot(now, b).Boards[0].OnDemandVCPU.InUse.Known(), known)
	}
}

func TestAFeedThatFallsSilentOrFarBehindVouchesForNothing(t *testing.T) {
	feed := delivery(model.ShowsCalls, 600, calls(1, "ListClusters", 5))
	equal(t, "silent for 170 s", liveSnapshot(770, feed).State, model.StateOK)
	equal(t, "silent for 190 s", liveSnapshot(790, feed).State, model.StateUnknown)
	feed.Feed.Heard = at(2400)
	equal(t, "half an hour behind", liveSnapshot(2400, feed).State, model.StateUnknown)
}

func TestAGapStaysUntilItIsRead(t *testing.T) {
	first, later := delivery(model.ShowsCalls, 300, calls(1, "ListClusters", 5)), delivery(model.ShowsCalls, 600, nil)
	first.Gaps, later.Covered = []model.Span{span(100, 110)}, span(300, 600)
	equal(t, "state", liveSnapshot(600, first, later).State, model.StateUnknown)
}

func TestAGapIsNotTakenForCallersStopping(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(sim.Caller{Action: "ListServices", When: sim.Even(0, sim.Never, sim.Flat(10))})
	read := account.Advance(600)
	account.Advance(840)
	feed := delivery(model.ShowsCalls, 900, append(read, account.Advance(900)...))
	feed.Gaps = []model.Span{span(600, 840)}
	ahead := bucket(t, liveSnapshot(900, feed), "service-read").Ahead
	between(t, "demand at the horizon", ahead[len(ahead)-1].Demand, 9, 11)
}

func TestLateCallsChangeTheForecast(t *testing.T) {
	view := model.View{Window: span(0, 600), ChartSpan: time.Minute}
	quiet := model.Batch{Calls: calls(1, "ListServices", 5), Covered: span(0, 600)}
	account := sim.New(origin, 1, nil)
	account.Add(poller("proxy", 10.2, 60, 200, 500))
	sweeps := model.Batch{Calls: account.Advance(600)}

	late, whole := mirrorOf(), mirrorOf(sweeps.Calls)
	late.Add(quiet)
	whole.Add(quiet)
	late.Snapshot(view)
	late.Add(sweeps)
	got, want := bucket(t, late.Snapshot(view), "service-read").Forecast, bucket(t, whole.Snapshot(view), "service-read").Forecast
	if want.At.IsZero() || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
