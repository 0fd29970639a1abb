package model_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func playCase(t *testing.T, name string) *model.Mirror {
	t.Helper()
	for _, c := range sim.Cases() {
		if c.Name == name {
			return simulate(c.Seconds, c.Limits, c.Callers(0)...)
		}
	}
	t.Fatalf("no case %q", name)
	return nil
}

func TestPollStormIsOneCallerFiveTimesOverTheRefill(t *testing.T) {
	s := playCase(t, "poll-storm").Snapshot(model.View{})
	in, b := onlyIncident(t, s), bucket(t, s, "cluster-resource-read")
	equal(t, "callers", len(b.Callers), 1)
	equal(t, "sessions", b.Callers[0].SessionCount, 100)
	equal(t, "fit", b.Fit, model.Agrees)
	equal(t, "pattern", in.Pattern, model.SteadyOverload)
	equal(t, "needs a quota", in.NeedsQuota, false)
	between(t, "sustained", in.Sustained, 90, 110)
	between(t, "interval", change(t, in.Remedies[0], "interval", "dask-worker (Boto3)"), 6, 6)
}

func TestSlowRampIsForecastWhileTheGaugeIsFull(t *testing.T) {
	m := playCase(t, "slow-ramp")
	first := onlyIncident(t, m.Snapshot(model.View{})).Span.From
	between(t, "minute of the first throttle", first.Sub(origin).Minutes(), 13.5, 14.5)

	b := bucket(t, m.Snapshot(model.View{Window: span(0, 8*60)}), "cluster-resource-read")
	equal(t, "state in minute 8", b.State, model.StateAtRisk)
	between(t, "level", b.Now.Tokens, 95, 100)
	between(t, "error in seconds", b.Forecast.At.Sub(first).Seconds(), -15, 15)
	says(t, b.Forecast.Reason, "airflow's DescribeTasks grows by 0.83/s each minute", "6 minutes")
}

func TestCleanerIsBlamedThoughTheDeploysAreRefused(t *testing.T) {
	in := onlyIncident(t, playCase(t, "cleaner").Snapshot(model.View{}))
	equal(t, "culprit", in.Culprit, "task-def-cleaner (aws-sdk-go)")
	equal(t, "victims", len(in.Victims), 10)
	equal(t, "pattern", in.Pattern, model.SteadyOverload)
	between(t, "rate", change(t, in.Remedies[0], "rate", in.Culprit), 0.7, 0.95)
}

func TestLookAlikesLeaveTheBucketsFine(t *testing.T) {
	for name, want := range map[string]model.OtherLimitCount{
		"family-clash": {Kind: model.ConcurrentRevision, Count: 6, What: "two revisions of one task definition family were registered at once"},
		"ec2-throttle": {Kind: model.DownstreamThrottle, Count: 15, What: "another service throttled a look-up that ECS made"},
	} {
		s := playCase(t, name).Snapshot(model.View{})
		want.Advice = want.Kind.Advice()
		state := map[model.OtherLimit]model.State{model.ConcurrentRevision: model.StateOK, model.DownstreamThrottle: model.StateAtRisk}[want.Kind]
		if got := s.Boards[0].OtherLimits; !slices.Equal(got, []model.OtherLimitCount{want}) {
			t.Errorf("%s: got %+v", name, got)
		}
		equal(t, "state, at risk if launches were lost", s.State, state)
		equal(t, "worst bucket", s.Boards[0].Buckets[0].State, model.StateOK)
		equal(t, "incidents", len(s.Timeline), 0)
		says(t, s.Verdict, string(want.Kind), want.Advice)
	}
}

func TestEventFloodShowsALowerLimitAndTheVCPUQuotaApart(t *testing.T) {
	m := playCase(t, "event-flood")
	s := m.Snapshot(model.View{})
	b := bucket(t, s, quotas.FargateRunTask)
	between(t, "share throttled", b.Observed.Value/float64(b.Demand), 0.35, 0.4)
	equal(t, "modelled", b.Modelled.Value, 0)
	equal(t, "fit", b.Fit, model.LimitLooksLower)
	equal(t, "limit in force", b.Limit, quotas.Limit{Capacity: 20, Refill: 20})
	equal(t, "refill that fits", b.Fitted.Refill, 10)
	equal(t, "other limit", s.Boards[0].OtherLimits[0].Kind, model.VCPUQuota)
	in := onlyIncident(t, s)
	between(t, "rate, which is held to the limit that fits", change(t, in.Remedies[0], "rate", in.Culprit), 8, 10)

	during := bucket(t, m.Snapshot(model.View{Window: span(0, 90)}), quotas.FargateRunTask)
	equal(t, "next throttle, with the flood still on", during.Forecast.At, at(90))
}

func TestFanOutIsBoundByTheRunTaskBucket(t *testing.T) {
	s := playCase(t, "fan-out").Snapshot(model.View{})
	in := onlyIncident(t, s)
	equal(t, "bucket", in.Bucket, quotas.FargateRunTask)
	equal(t, "pattern", in.Pattern, model.FanOut)
	between(t, "calls that pass", 400-bucket(t, s, in.Bucket).Modelled.Value, 58, 62)
	equal(t, "setting", in.Remedies[0].Settings[0], model.Setting{Tool: "Step Functions", Name: "MaxConcurrency", Value: "18"})
	between(t, "spread", change(t, in.Remedies[1], "spread", in.Culprit), 19, 22)
}

func TestHiddenSweepIsSeenInCallsAndNotRuledOutByTotals(t *testing.T) {
	s := playCase(t, "hidden-sweep").Snapshot(model.View{})
	in := onlyIncident(t, s)
	between(t, "seconds until empty", in.Span.From.Sub(origin).Seconds(), 4, 5)
	between(t, "modelled", bucket(t, s, in.Bucket).Modelled.Value, 282, 286)
	equal(t, "pattern", in.Pattern, model.Sweep)

	b := bucket(t, totalsOnly("DescribeTaskDefinition", 1000), in.Bucket)
	equal(t, "state from totals", b.State, model.StateUnknown)
	equal(t, "note", b.Note, "a burst within one minute could have emptied it")
	between(t, "mean", b.Mean.Value, 16.6, 16.7)
}

func TestRetryStormGetsBackoff(t *testing.T) {
	in := onlyIncident(t, playCase(t, "retry-storm").Snapshot(model.View{}))
	equal(t, "pattern", in.Pattern, model.RetryStorm)
	change(t, in.Remedies[0], "backoff", in.Culprit)
	between(t, "rate", change(t, in.Remedies[0], "rate", in.Culprit), 17, 19)
}

func poller(name string, first, period, size, rate float64) sim.Caller {
	return sim.Caller{
		Who: sim.Role(name, ""), Action: "ListServices",
		When: sim.Sweeps{From: first, To: sim.Never, Period: period, Size: sim.Flat(size), Rate: rate}.Schedule(),
	}
}

// change returns the value of a remedy's change to a caller, which it must have.
func change(t *testing.T, r model.Remedy, kind, caller string) float64 {
	t.Helper()
	i := slices.IndexFunc(r.Changes, func(c model.Change) bool { return c.Kind == kind && c.Caller == caller })
	if i < 0 {
		t.Fatalf("no %s for %s in %+v", kind, caller, r)
	}
	return r.Changes[i].Value.Value
}

func throttles(m *model.Mirror) int { return len(m.Snapshot(model.View{}).Timeline) }

func TestSpreadIsTheSmallestThatWorksOnExactBuckets(t *testing.T) {
	for _, retry := range []sim.Retry{{}, sim.Standard} {
		sweeper := poller("proxy", 10.2, 60, 260, 600)
		sweeper.Retry = retry
		in := onlyIncident(t, simulate(600, nil, sweeper).Snapshot(model.View{}))
		fix, seconds := in.Fix, change(t, in.Remedies[0], "spread", "proxy")
		equal(t, "incidents after: "+fix, throttles(simulate(600, nil, poller("proxy", 10.2, 60, 260, 260/seconds))), 0)
		equal(t, "incidents 2 s short of: "+fix, throttles(simulate(600, nil, poller("proxy", 10.2, 60, 260, 260/(seconds-2)))), 1)
	}
}

func TestTheLatestRunOfATenMinuteSweepHeadsTheReport(t *testing.T) {
	sweeper := poller("inventory", 10.2, 600, 140, 1000)
	sweeper.Sessions = 50
	in := simulate(1900, nil, sweeper).Snapshot(model.View{}).Boards[0].Incidents[0]
	equal(t, "start", in.Span.From, at(1810))
	equal(t, "pattern", in.Pattern, model.Sweep)
}

func TestCallersThatBurstTogetherAreStaggered(t *testing.T) {
	pair := func(gap float64) *model.Mirror {
		return simulate(600, nil, poller("a", 10.3, 60, 90, 300), poller("b", 10.3+gap, 60, 80, 300))
	}
	in := onlyIncident(t, pair(0).Snapshot(model.View{}))
	equal(t, "incidents after: "+in.Fix, throttles(pair(change(t, in.Remedies[0], "stagger", "b"))), 0)
}

func TestQuotaIsAskedForOnlyWhenNoCallerCanHelp(t *testing.T) {
	crowd := func(limits map[quotas.ID]quotas.Limit) *model.Mirror {
		var callers []sim.Caller
		for i := range 30 {
			callers = append(callers, sim.Caller{Who: sim.Role("team-"+strconv.Itoa(i), ""), Action: "ListServices", When: sim.Random(0, 300, sim.Flat(1))})
		}
		return simulate(300, limits, callers...)
	}
	in := onlyIncident(t, crowd(nil).Snapshot(model.View{}))
	equal(t, "needs a quota", in.NeedsQuota, true)
	between(t, "refill", in.Wanted.Refill, 32, 35) // 30 a second, and a margin
	equal(t, "request IDs", len(in.RequestIDs), 5)
	equal(t, "incidents after", throttles(crowd(map[quotas.ID]quotas.Limit{"service-read": in.Wanted})), 0)
}

func TestFiveMinutesWithoutAThrottleEndAnIncident(t *testing.T) {
	for second, want := range map[float64]int{300: 1, 301: 2} {
		equal(t, "incidents", throttles(mirrorOf(throttled(calls(1, "ListTasks", 0)), throttled(calls(1, "ListTasks", second)))), want)
	}
}

func TestRaisedLimitIsSuggestedAndNotAdopted(t *testing.T) {
	raised := map[quotas.ID]quotas.Limit{"service-read": {Capacity: 200, Refill: 40}}
	m := simulate(120, raised, sim.Caller{Action: "ListServices", When: sim.Even(0, 120, sim.Flat(60))})
	b := bucket(t, m.Snapshot(model.View{}), "service-read")
	equal(t, "fit", b.Fit, model.LimitLooksHigher)
	equal(t, "limit", b.Limit.Capacity, 100)
	equal(t, "refill that fits", b.Fitted.Refill, 40)
	between(t, "burst that fits", b.Fitted.Capacity, 195, 205)
}

func TestHeadroom(t *testing.T) {
	steady := simulate(600, nil, sim.Caller{Action: "ListServices", When: sim.Even(0, 600, sim.Flat(5))})
	between(t, "at a quarter of the refill", bucket(t, steady.Snapshot(model.View{}), "service-read").Headroom.Value, 4, 4.05)
	equal(t, "with half the burst at once", bucket(t, snapshotOf(calls(50, "ListServices", 0)), "service-read").Headroom.Value, 2.09)
}

func TestAJobThatTheDataEndsInIsPacedAndNotToldToDropCalls(t *testing.T) {
	job := sim.Caller{Who: sim.Role("deployer", ""), Action: "RegisterTaskDefinition", When: sim.Even(600, sim.Never, sim.Flat(8))}
	incidents := simulate(604, nil, job).Snapshot(model.View{}).Boards[0].Incidents
	if len(incidents) != 1 || len(incidents[0].Remedies) == 0 {
		t.Fatalf("got %+v", incidents)
	}
	if text := incidents[0].Remedies[0].Text; !strings.HasPrefix(text, "Pacing deployer") || !strings.Contains(text, "times as long") {
		t.Error(text)
	}
}

func TestASecondOfDataShowsNoLastingRate(t *testing.T) {
	incidents := snapshotOf(calls(20, "RegisterTaskDefinition", 0), throttled(calls(6, "RegisterTaskDefinition", 0))).Boards[0].Incidents
	if len(incidents) != 1 || len(incidents[0].Remedies) == 0 {
		t.Fatalf("got %+v", incidents)
	}
	in := incidents[0]
	if in.Pattern != model.Sweep || in.Wanted.Refill != 1 || in.Wanted.Capacity < 26 {
		t.Errorf("a %s that wants %s", in.Pattern, in.Wanted)
	}
	if text := in.Remedies[0].Text; !strings.HasPrefix(text, "Pacing") || strings.Contains(text, "dropped") {
		t.Error(text)
	}
}

func TestNoCallIsSaidToBeSavedBeforeItsRetryIsRead(t *testing.T) {
	boto3 := func(batch []model.Call) []model.Call {
		return edited(batch, func(_ int, c *model.Call) { c.Client.SDK = "boto3" })
	}
	burst := boto3(slices.Concat(calls(60, "DescribeServices", 59), calls(70, "DescribeServices", 60), throttled(calls(20, "DescribeServices", 60))))
	retried := boto3(slices.Concat(calls(15, "DescribeServices", 61), calls(5, "DescribeServices", 62)))
	for name, tt := range map[string]struct {
		calls []model.Call
		until float64
		want  model.Figure
	}{
		"the data ends with the throttles": {slices.Concat(burst, boto3(throttled(calls(60, "DescribeServices", 60)))), 61, model.Figure{}},
		"it holds their retries":           {slices.Concat(burst, retried), 200, model.Figure{Basis: model.Estimated}},
	} {
		t.Run(name, func(t *testing.T) {
			m := model.New(model.Options{})
			m.Add(model.Batch{Calls: tt.calls, Covered: span(0, tt.until)})
			s := m.Snapshot(model.View{})
			equal(t, "the incident's failed calls", onlyIncident(t, s).Failed, tt.want)
			equal(t, "the caller's", bucket(t, s, "service-read").Callers[0].Failed, tt.want)
		})
	}
}

func TestAFewSecondsThatCannotHaveDrainedTheBucketStillGiveAFix(t *testing.T) {
	var loop []model.Call
	for second, admitted := range []int{25, 20, 24, 18, 24, 13, 25} {
		loop = slices.Concat(loop, calls(admitted, "DescribeTaskDefinition", float64(second)), throttled(calls(1, "DescribeTaskDefinition", float64(second))))
	}
	for name, batch := range map[string][]model.Call{
		"a burst": slices.Concat(calls(55, "DescribeTasks", 0), throttled(calls(20, "DescribeTasks", 0))),
		"a loop":  edited(loop, func(_ int, c *model.Call) { c.Client.SDK = "go-v2" }),
	} {
		if in := onlyIncident(t, snapshotOf(batch)); len(in.Remedies) == 0 || in.Wanted.Capacity > 0 {
			t.Errorf("%s: got %+v", name, in)
		}
	}
}
