package model_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// instant is a time with a fraction, so that calls at it come at once.
const instant = 0.5

func evenly(perSecond, seconds int, from float64, one func(seconds float64) []model.Call) (all []model.Call) {
	for i := 1; i <= perSecond*seconds; i++ {
		all = append(all, edited(one(from+float64(i)/float64(perSecond)+1e-4), func(_ int, c *model.Call) { c.Precise = true })...)
	}
	return all
}

func TestAWSsWorkedExamples(t *testing.T) {
	describe := func(n int) []model.Call { return calls(n, "DescribeClusters", instant) }
	list := func(n int) []model.Call { return calls(n, "ListClusters", instant) }
	tests := []struct {
		name    string
		calls   []model.Call
		refused map[quotas.ID]float64
	}{
		{"50 at once", describe(50), nil},
		{"25 and 25", slices.Concat(describe(25), list(25)), nil},
		{"30 and 20", slices.Concat(describe(30), list(20)), nil},
		{"0 and 50", list(50), nil},
		{"50 and 50", slices.Concat(describe(50), list(50)), map[quotas.ID]float64{"cluster-read": 50}},
		{"10 RunTask of 10", runTasks(10, 10, 0, instant), nil},
		{"20 RunTask of 5", runTasks(20, 5, 0, instant), nil},
		{"21 RunTask of 1", runTasks(21, 1, 0, instant), map[quotas.ID]float64{quotas.FargateRunTask: 1}},
		{"11 RunTask of 10", runTasks(11, 10, 0, instant), map[quotas.ID]float64{quotas.FargateOnDemand: 1}},
		{"100 on-demand and 100 Spot", slices.Concat(runTasks(10, 10, 0, instant), runTasks(10, 0, 10, instant)), nil},
		{"100 RunTask on EC2", runTasks(100, 0, 0, instant), nil},
	}
	for _, tt := range tests {
		for _, b := range snapshotOf(tt.calls).Boards[0].Buckets {
			equal(t, tt.name+": refused by "+string(b.ID), b.Modelled.Value, tt.refused[b.ID])
		}
	}
}

func TestEmptyBucketIsFullAgainAfterTwoAndAHalfSeconds(t *testing.T) {
	m := mirrorOf(calls(50, "DescribeClusters", instant))
	for second, want := range map[float64]float64{1: 10, 2: 30, 3: 50, 4: 50} {
		b := bucket(t, m.Snapshot(model.View{Window: span(0, second)}), "cluster-read")
		equal(t, "level", b.Now, model.Level{Tokens: want, Min: want, Max: want, Basis: model.Observed})
		equal(t, "lowest", b.Lowest.Value, 0)
	}
}

func TestBucketStaysEmptyAtTheRefillRate(t *testing.T) {
	one := func(seconds float64) []model.Call { return calls(1, "DescribeClusters", seconds) }
	m := mirrorOf(calls(50, "DescribeClusters", instant), evenly(20, 30, instant, one))
	b := bucket(t, m.Snapshot(model.View{Window: span(0, 30)}), "cluster-read")
	equal(t, "refused", b.Modelled.Value, 0)
	between(t, "level", b.Now.Tokens, 0, 1.01)
}

func TestLongRunOfLaunchesGetsTwentyTasksASecond(t *testing.T) {
	b := bucket(t, snapshotOf(evenly(5, 100, 0, func(s float64) []model.Call { return runTasks(1, 10, 0, s) })), quotas.FargateOnDemand)
	between(t, "tasks started", float64(b.Demand)-10*b.Modelled.Value, 100+20*100-10, 100+20*100)
}

func TestHundredCallsSomewhereInASecondLoseThirtyToFifty(t *testing.T) {
	between(t, "refused", bucket(t, snapshotOf(calls(100, "ListClusters", 0)), "cluster-read").Modelled.Value, 30, 50)
	for refused, want := range map[int]model.Fit{10: model.Agrees, 30: model.Agrees, 50: model.Agrees, 70: model.LimitLooksLower} {
		// The call before shows that the data does not begin with the bucket empty.
		s := snapshotOf(calls(1, "ListClusters", -30), calls(100-refused, "ListClusters", 0), throttled(calls(refused, "ListClusters", 0)))
		equal(t, "fit", bucket(t, s, "cluster-read").Fit, want)
	}
}

func TestThrottledRunTaskIsLikeItsCallersOthers(t *testing.T) {
	s := snapshotOf(throttled(runTasks(3, 0, 10, 0)), runTasks(10, 0, 10, 0))
	spot := bucket(t, s, quotas.FargateSpot)
	equal(t, "Spot demand", spot.Demand, 130)
	equal(t, "Spot throttles", spot.Observed.Value, 3)
	equal(t, "inferred", spot.Inferred, 3)
	for _, id := range []quotas.ID{quotas.FargateRunTask, quotas.ClusterResourceModify} {
		equal(t, "demand", bucket(t, s, id).Demand, 13)
		equal(t, "throttles elsewhere", bucket(t, s, id).Observed.Value, 0)
	}
}

func taskEvent(id, arn string, sent, created float64) []model.Call {
	return []model.Call{{
		Kind: model.TaskEvent, Time: at(sent), Created: at(created), Precise: true, Target: sim.Target, EventID: id,
		Caller: model.Caller{Principal: "service:web"}, Launch: model.Launch{Known: true, OnDemand: 1, Tasks: []model.Task{{ARN: arn}}},
	}}
}

func TestEachTaskCountsOnceAndOldOnesNotAtAll(t *testing.T) {
	run := withIDs("run", runTasks(1, 1, 0, 5))
	run[0].Launch.Tasks = []model.Task{{ARN: "a"}}
	repeat := withIDs("same-client-token", slices.Clone(run))
	repeat[0].Time = at(7)
	batches := [][]model.Call{
		taskEvent("1", "a", 6, 5.2), taskEvent("2", "a", 20, 5.2), run, repeat,
		taskEvent("3", "b", 0, -3), taskEvent("4", "stopping", 1, -500),
	}
	for range 2 {
		s := snapshotOf(batches...)
		b := bucket(t, s, quotas.FargateOnDemand)
		equal(t, "launches", b.Demand, 2)
		equal(t, "callers", len(b.Callers), 2)
		equal(t, "RunTask calls", bucket(t, s, quotas.FargateRunTask).Demand, 2)
		equal(t, "window", s.Window, span(-3, 21))
		equal(t, "duplicates", s.Input.Duplicates, 0)
		slices.Reverse(batches)
	}
}

func TestCopyThatSaysMoreWinsAndKeepsTheFinerTime(t *testing.T) {
	trail := withIDs("x", runTasks(1, 4, 0, 3))
	monitor := edited(calls(1, "RunTask", 2.9), func(_ int, c *model.Call) {
		c.RequestID, c.Caller, c.Target.Account = trail[0].RequestID, model.Caller{Tool: "Boto3"}, "local"
	})
	for _, m := range []*model.Mirror{mirrorOf(trail, monitor), mirrorOf(monitor, trail)} {
		s := m.Snapshot(model.View{})
		equal(t, "boards", len(s.Boards), 1)
		equal(t, "duplicates", s.Input.Duplicates, 1)
		equal(t, "caller", bucket(t, s, quotas.FargateOnDemand).Callers[0].Name, "app")
		equal(t, "second", slices.Collect(m.Seconds(model.View{}))[0].Time, at(2))
	}
}

func TestCallAcrossAccountsCountsInEach(t *testing.T) {
	first := withIDs("x", calls(1, "ListTasks", 0))
	second := edited(slices.Clone(first), func(_ int, c *model.Call) { c.EventID, c.Target.Account = "other", "111122223333" })
	s := snapshotOf(first, second, second, first)
	equal(t, "boards", len(s.Boards), 2)
	equal(t, "duplicates", s.Input.Duplicates, 2)
}

func TestCountsOwnTheirSpanInEitherOrder(t *testing.T) {
	counts := model.Batch{
		Calls:   edited(calls(1, "ListTasks", 5), func(_ int, c *model.Call) { c.Count = 40_000 }),
		Covered: span(0, 10), Owns: []model.Target{sim.Target},
	}
	records := model.Batch{Calls: withIDs("x", slices.Concat(calls(7, "ListTasks", 5), calls(3, "ListTasks", 10), taskEvent("", "a", 6, 5)))}
	for _, order := range [][]model.Batch{{counts, records}, {records, counts}} {
		m := model.New(model.Options{})
		m.Add(order[0])
		m.Add(order[1])
		equal(t, "demand", bucket(t, m.Snapshot(model.View{}), "cluster-resource-read").Demand, 40_003)
		equal(t, "the scheduler's launches", bucket(t, m.Snapshot(model.View{}), quotas.FargateOnDemand).Demand, 1)
	}
}

func TestUnmappedActionsAreCounted(t *testing.T) {
	equal(t, "count", snapshotOf(calls(3, "CreateTaskSet", 0)).Boards[0].Unmapped["CreateTaskSet"], 3)
}

func TestPodsTakeFromTheOnDemandRefill(t *testing.T) {
	refused := func(pods float64) float64 {
		m := model.New(model.Options{Rules: quotas.Rules{PodsPerSecond: pods}})
		for second := range 100 {
			m.Add(model.Batch{Calls: runTasks(1, 10, 0, float64(second))})
		}
		return bucket(t, m.Snapshot(model.View{}), quotas.FargateOnDemand).Modelled.Value
	}
	equal(t, "with 10 pods a second", refused(10), 0)
	between(t, "with 15", refused(15), 39, 42)
	equal(t, "with 25", refused(25), 100)
}

func TestUnknownOutcomesAreNotZeroThrottles(t *testing.T) {
	s := snapshotOf(edited(calls(200, "ListTasks", 0), func(_ int, c *model.Call) { c.Outcome = model.OutcomeUnknown }))
	b := bucket(t, s, "cluster-resource-read")
	equal(t, "observed", b.Observed.Known(), false)
	equal(t, "state", b.State, model.StateAtRisk)
	equal(t, "fit", b.Fit, model.Untested)
	equal(t, "modelled incident", onlyIncident(t, s).Modelled, true)
}

func TestRecordsYearsApartCostNothing(t *testing.T) {
	far := edited(calls(1, "ListTasks", 0), func(_ int, c *model.Call) { c.Time = c.Time.AddDate(-20, 0, 0) })
	s := mirrorOf(far, calls(1, "ListTasks", 0)).Snapshot(model.View{ChartSpan: 24 * time.Hour})
	b := bucket(t, s, "cluster-resource-read")
	equal(t, "demand", b.Demand, 2)
	equal(t, "points", len(b.Points), 1440)
}

func TestCallersPastTheCapAreOther(t *testing.T) {
	crowd := edited(calls(80, "ListTasks", 0), func(i int, c *model.Call) { c.Caller.Principal = strings.Repeat("r", i+1) })
	callers := bucket(t, snapshotOf(crowd, calls(5, "ListTasks", 1)), "cluster-resource-read").Callers
	equal(t, "first", callers[0].Name, "app")
	equal(t, "last", callers[len(callers)-1].Name, "other")
	equal(t, "its calls", callers[len(callers)-1].Admitted, 31)
}

func TestPrivacy(t *testing.T) {
	m := mirrorOf(throttled(calls(1, "ListTasks", 0)), edited(calls(120, "ListTasks", 0), func(_ int, c *model.Call) {
		c.Caller, c.Session = model.Caller{Principal: "AWSReservedSSO_Ops\x1b[2J", Person: "kim"}, "kim"
		c.Cluster = "kim@example.com"
	}))
	text := func(p model.Privacy) string {
		s := m.Snapshot(model.View{Privacy: p})
		c := bucket(t, s, "cluster-resource-read").Callers[0]
		return strings.Join([]string{s.Verdict, s.Boards[0].Target.Account, c.Name, c.Sessions[0].Name, c.Clusters[0].Name}, " ")
	}
	says(t, text(model.ShowPeople), "/kim", "kim@example.com")
	says(t, text(model.MaskPeople), sim.Target.Account, "person-")
	for p, hidden := range map[model.Privacy]string{model.ShowPeople: "\x1b", model.MaskPeople: "kim", model.Redact: sim.Target.Account} {
		if got := text(p); strings.Contains(got, hidden) {
			t.Errorf("%q shows %q", got, hidden)
		}
	}
}

func TestFind(t *testing.T) {
	m := mirrorOf(calls(110, "ListTasks", 4), withIDs("a", throttled(calls(1, "ListTasks", 4))), throttled(calls(1, "ListTasks", 900)))
	for text, want := range map[string]time.Time{
		"a-request-0": at(4),
		"ThrottlingException: Rate exceeded (Request ID: a-request-0; Proxy: null)":             at(4),
		"2026-05-04 09:00:06 (ThrottlingException) when calling the ListTasks operation":        at(4),
		"An error occurred (ThrottlingException) when calling the ListTasks operation: Rate ex": at(900),
	} {
		matches := m.Find(text, model.MaskPeople)
		if len(matches) != 1 || !matches[0].Time.Equal(want) || matches[0].Bucket != "cluster-resource-read" {
			t.Errorf("%q: got %+v", text, matches)
		}
	}
	says(t, m.Find("RunTask: Request limit exceeded.", model.MaskPeople)[0].Summary, "downstream-throttle")
	equal(t, "matches for other text", len(m.Find("no such id", model.MaskPeople)), 0)
}

func TestFindSaysWhenItsGuessIsFarFromTheTimeInTheText(t *testing.T) {
	ecs := mirrorOf(withIDs("a", throttled(calls(1, "ListTasks", 0))))
	ssm := mirrorOf(to("ssm", throttled(calls(1, "GetParameters", 0))))
	for _, c := range []struct {
		in         *model.Mirror
		text, want string
	}{
		{ecs, "2026-05-04 14:00:10 ListTasks: Rate exceeded", "5 hours before the text's time, which was read as 2026-05-04T14:00:10Z."},
		{ecs, "2026-05-04 08:40:10 Rate exceeded", "20 minutes after the text's time, which was read as 2026-05-04T08:40:10Z."},
		{ssm, "2026-05-07 08:00:00 Rate exceeded", "3 days before the text's time, which was read as 2026-05-07T08:00:00Z."},
		{ecs, "2026-05-04 09:04:00 ListTasks: Rate exceeded", ""},
		{ecs, "ListTasks: Rate exceeded", ""},
		{ecs, "2026-05-04 14:00:10 ListTasks: Rate exceeded, request a-request-0", ""},
	} {
		_, said, _ := strings.Cut(c.in.Find(c.text, model.MaskPeople)[0].Summary, " That is about ")
		equal(t, c.text, said, c.want)
	}
}

func TestRunTaskThatHidesItsLaunchIsLikeTheCallersOthers(t *testing.T) {
	shown, hidden := runTasks(5, 2, 0, 0), calls(3, "RunTask", 10)
	equal(t, "tasks", bucket(t, snapshotOf(shown, hidden), quotas.FargateOnDemand).Demand, 16)

	event := model.Call{Kind: model.TaskEvent, Time: at(11), Created: at(10), Target: sim.Target, Launch: model.Launch{Known: true, Fargate: true, OnDemand: 1}}
	m := mirrorOf(shown, hidden)
	m.Snapshot(model.View{})
	m.Add(model.Batch{Calls: []model.Call{event}})
	equal(t, "tasks once events count them", bucket(t, m.Snapshot(model.View{}), quotas.FargateOnDemand).Demand, 11)
}

func TestRegionFilterThatLeavesNothingNamesTheRegionsHeld(t *testing.T) {
	m := model.New(model.Options{Regions: []string{"eu-west-1"}})
	m.Add(model.Batch{Calls: calls(1, "ListTasks", 0)})
	says(t, m.Snapshot(model.View{}).Verdict, "no ECS calls in eu-west-1", "records from us-east-1")
}

func TestACopyThatNamesTheRoleBeatsOneThatNamesItsSession(t *testing.T) {
	whole := withIDs("a", calls(1, "ListServices", 0))
	poor := edited(withIDs("a", calls(1, "ListServices", 0)), func(_ int, c *model.Call) { c.Caller, c.SessionOnly = sim.Role("zoe", ""), true })
	for _, s := range []*model.Snapshot{snapshotOf(whole, poor), snapshotOf(poor, whole)} {
		equal(t, "caller", bucket(t, s, "service-read").Callers[0].Name, "app")
	}
}
