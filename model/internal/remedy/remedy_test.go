package remedy

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/headroom/headroom/model/internal/replay"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
	"github.com/headroom/headroom/quotas"
)

const past = 600

var legacy = work.Retry{Attempts: 5, Base: 1}

// incident returns what callers bring about in a bucket of 100/20. Each is an owner of its own.
func incident(callers ...Caller) Incident {
	in := Incident{Limits: []quotas.Limit{{Capacity: 100, Refill: 20}}, Callers: slices.Clone(callers)}
	for i := range in.Callers {
		c := &in.Callers[i]
		c.Cost, c.Owner, c.Sessions = []float64{1}, cmp.Or(c.Owner, i), max(1, c.Sessions)
	}
	return happened(in)
}

// happened fills in the throttles and levels that an incident's callers bring about.
func happened(in Incident) Incident {
	var played []replay.Caller
	for _, c := range in.Callers {
		played = append(played, replay.Caller{Caller: c.Work, Cost: c.Cost})
	}
	in.Refused, in.Level = nil, []float64{in.Limits[0].Capacity}
	for _, second := range replay.Play(replay.Scenario{Limits: in.Limits, Callers: played, To: past, Trace: true}).Buckets[0].Seconds {
		in.Refused, in.Level = append(in.Refused, float64(second.Throttled)), append(in.Level, second.End)
	}
	return in
}

func once(start float64, calls int, pace float64, workers int) Caller {
	job := work.Job{Start: start, Calls: calls, Pace: pace, Workers: workers, Timer: work.NoTimer}
	return Caller{Work: work.Caller{Retry: legacy, Jobs: []work.Job{job}}, Requests: Requests{Action: "ListTasks", Share: 1}}
}

// every repeats a caller's job in so many replicas.
func every(period float64, replicas int, c Caller) Caller {
	job := c.Work.Jobs[0]
	c.Work.Jobs, c.Sessions = nil, replicas
	for job.Replica = range replicas {
		c.Work.Timers = append(c.Work.Timers, work.Timer{Period: period, Calls: float64(job.Calls)})
	}
	for ; job.Start < past-10; job.Start += period {
		for job.Replica = range replicas {
			job.Timer = job.Replica
			c.Work.Jobs = append(c.Work.Jobs, job)
		}
	}
	return c
}

func steady(rate float64, from, to int) Caller {
	arrivals := make([]float64, past)
	copy(arrivals[from:], slices.Repeat([]float64{rate}, to-from))
	return Caller{Work: work.Caller{Retry: legacy, Arrivals: arrivals}, Requests: Requests{Action: "ListTasks", Share: 1}}
}

// pollers returns waiters that start one after another, at the rate at which they then poll.
func pollers(n int, interval float64, from int) Caller {
	c := steady(float64(n)/interval, from, past)
	c.Work.Pollers, c.Work.Interval = n, interval
	c.Requests = Requests{Action: "DescribeTasks", Share: 1, Calls: 10 * n, Items: 1, Distinct: n, Clusters: 1}
	return c
}

func with(c Caller, edit func(*Caller)) Caller {
	edit(&c)
	return c
}

func asking(c Caller, r Requests) Caller {
	r.Share = 1
	c.Requests = r
	return c
}

func using(tool string, c Caller) Caller {
	c.Tool = tool
	return c
}

// want is a change, with bounds on its value.
type want struct {
	caller    int
	kind      Kind
	low, high float64
	setting   string
}

func (w want) is(c Change) bool {
	return c.Caller == w.caller && c.Kind == w.kind && c.Value >= w.low && c.Value <= w.high && c.Setting.Name == w.setting
}

func TestTheFirstRemedy(t *testing.T) {
	tests := []struct {
		name    string
		callers []Caller
		shape   Shape
		first   []want
	}{
		{"a pool's sweep is spread, with a margin on the 10 s that just fit",
			[]Caller{every(30, 1, once(5, 300, 400, 20))}, Sweep, []want{{0, Spread, 11, 13, ""}}},
		{"a burst is spread before the steady traffic under it is slowed",
			[]Caller{steady(15, 0, past), once(100, 150, 300, 0)}, Sweep, []want{{1, Spread, 11, 17, ""}}},
		{"a long serial loop gets a rate",
			[]Caller{once(5, 3000, 50, 1)}, Sweep, []want{{0, Rate, 18, 19, ""}}},
		{"a loop that asks the same again gets a pause",
			[]Caller{asking(once(5, 2500, 38, 1), Requests{Action: "DescribeServices", Calls: 2500, Items: 2, Distinct: 1})}, Overload, []want{{0, Interval, 0.051, 0.07, ""}}},
		{"a rate fits in what the others leave",
			[]Caller{steady(40, 100, 400), steady(5, 0, past)}, Overload, []want{{0, Rate, 13, 14, ""}}},
		{"waiters poll less",
			[]Caller{using("Airflow", pollers(180, 6, 0))}, Overload, []want{{0, Interval, 10, 10, "waiter_delay"}}},
		{"waiters that began together must also be parted",
			[]Caller{pollers(600, 6, 100)}, Overload, []want{{0, Interval, 31, 34, ""}, {0, Spread, 31, 34, ""}}},
		{"two roles' waiters both poll less",
			[]Caller{using("Airflow", pollers(150, 6, 0)), using("Airflow", pollers(140, 6, 0))}, Overload,
			[]want{{0, Interval, 16, 18, "waiter_delay"}, {1, Interval, 16, 18, "waiter_delay"}}},
		{"the CLI names ten services",
			[]Caller{using("AWS CLI", asking(pollers(450, 15, 0), Requests{Action: "DescribeServices", Calls: 9000, Items: 1, Distinct: 450}))},
			Overload, []want{{0, Batch, 10, 10, "--services"}}},
		{"revisions that are read again and again are cached",
			[]Caller{asking(every(15, 3, once(5, 60, 100, 2)), Requests{Action: Cacheable, Calls: 7000, Distinct: 5})}, Sweep, []want{{0, Caching, 0, 0, ""}}},
		{"replicas run less and take turns",
			[]Caller{using("Traefik", every(15, 3, once(5, 102, 50, 1)))}, Sweep,
			[]want{{0, Interval, 17, 22, "providers.ecs.refreshSeconds"}, {0, Stagger, 5, 7, ""}}},
		{"Terraform runs fewer at once",
			[]Caller{using("terraform", once(5, 400, 40, 10))}, Sweep, []want{{0, Concurrency, 2, 5, "-parallelism"}}},
		{"a Map state runs fewer at once",
			[]Caller{using("Step Functions", asking(once(5, 900, 400, 0), Requests{Action: "RunTask"}))}, FanOut, []want{{0, Concurrency, 15, 21, "MaxConcurrency"}}},
		{"two bursts that are harmless apart are staggered",
			[]Caller{every(60, 1, once(5, 80, 300, 0)), every(60, 1, once(5.1, 80, 300, 0))}, Sweep, []want{{1, Stagger, 3, 5, ""}}},
		{"two causes each get their change",
			[]Caller{once(20, 200, 200, 10), steady(35, 200, 500)}, Overload, []want{{1, Rate, 18, 19, ""}, {0, Spread, 6, 7, ""}}},
		{"a loop with no backoff gets one, and a rate",
			[]Caller{with(steady(32, 100, 200), func(c *Caller) { c.Work.Retry = work.Retry{Attempts: 15, Base: 0.05, Fixed: true} })},
			RetryStorm, []want{{0, Backoff, 0, 0, ""}, {0, Rate, 18, 19, ""}}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			a := Advise(incident(tt.callers...))
			if len(a.Remedies) == 0 || a.NeedsQuota || a.Rough || a.Shape != tt.shape {
				t.Fatalf("got %+v", a)
			}
			if first := a.Remedies[0]; !slices.EqualFunc(tt.first, first.Changes, want.is) || first.Partial {
				t.Errorf("got %+v, want %+v", first, tt.first)
			}
			paces := func(r Remedy) bool { return r.Throttled == 0 && onlyPace(r.Changes) }
			if !slices.ContainsFunc(a.Remedies, paces) {
				t.Errorf("none only paces: %+v", a.Remedies)
			}
		})
	}
}

func offered(a Advice, kind Kind) (Change, bool) {
	for _, r := range a.Remedies {
		if i := slices.IndexFunc(r.Changes, func(c Change) bool { return c.Kind == kind }); i >= 0 {
			return r.Changes[i], true
		}
	}
	return Change{}, false
}

func TestWhatCannotHelpIsNotOffered(t *testing.T) {
	sweep, eachOnce := every(30, 1, once(5, 300, 400, 20)), Requests{Action: "DescribeTasks", Calls: 500, Items: 1, Distinct: 500}
	tests := []struct {
		name   string
		caller Caller
		kind   Kind
	}{
		{"a batch of the same two services", asking(sweep, Requests{Action: "DescribeServices", Calls: 6000, Items: 2, Distinct: 1}), Batch},
		{"a batch across clusters", asking(sweep, Requests{Action: "DescribeTasks", Calls: 6000, Items: 6, Distinct: 300, Clusters: 300}), Batch},
		{"a batch for invocations that each ask once", with(asking(once(5, 500, 400, 500), eachOnce), func(c *Caller) { c.Lambda = true }), Batch},
		{"a batch for invocations that keep coming", with(asking(steady(30, 5, 200), eachOnce), func(c *Caller) { c.Lambda = true }), Batch},
		{"a cache for what is read once", asking(once(5, 300, 400, 20), Requests{Action: Cacheable, Calls: 300, Distinct: 300}), Caching},
		{"fewer workers, when one is too quick", using("Terraform", once(5, 1000, 400, 10)), Concurrency},
		{"a longer period for a sweep that throttles on its own", using("Traefik", sweep), Interval},
		{"adaptive retries for many processes", with(sweep, func(c *Caller) { c.SDK, c.Sessions = "boto3", 300 }), Backoff},
		{"adaptive retries for Lambda's invocations", with(sweep, func(c *Caller) { c.SDK, c.Lambda = "boto3", true }), Backoff},
		{"a spread for a job whose end is not known", with(once(590, 400, 40, 1), func(c *Caller) { c.Work.Jobs[0].Unfinished = true }), Spread},
	}
	for _, tt := range tests {
		a := Advise(incident(tt.caller))
		if change, ok := offered(a, tt.kind); ok || len(a.Remedies) < 2 {
			t.Errorf("%s: got %+v among %d remedies", tt.name, change, len(a.Remedies))
		}
	}
}

func TestABatchIsNoLargerThanACluster(t *testing.T) {
	sweep := asking(every(30, 1, once(5, 300, 400, 20)), Requests{Action: "DescribeTasks", Calls: 6000, Items: 1, Distinct: 300, Clusters: 50})
	if change, _ := offered(Advise(incident(sweep)), Batch); change.Value != 6 {
		t.Errorf("got %+v", change)
	}
}

func TestAFunctionBatchesWhatOneOfItsWorkersAsksAbout(t *testing.T) {
	pool := asking(once(5, 400, 250, 10), Requests{Action: "DescribeTasks", Calls: 400, Items: 1, Distinct: 400})
	pool.Lambda = true
	if change, _ := offered(Advise(incident(pool)), Batch); change.Value != 40 {
		t.Errorf("got %+v", change)
	}
}

func TestAdaptiveRetriesAreARelief(t *testing.T) {
	a := Advise(incident(with(every(30, 1, once(5, 300, 400, 20)), func(c *Caller) { c.SDK = "go-v2" })))
	i := slices.IndexFunc(a.Remedies, func(r Remedy) bool { return r.Changes[0].Adaptive })
	if i < 1 || !a.Remedies[i].Partial || a.Remedies[i].Throttled == 0 {
		t.Errorf("got %+v", a.Remedies)
	}
}

func TestJobsThatAllStartOnTheMinuteNeedNoQuota(t *testing.T) {
	a := Advise(incident(slices.Repeat([]Caller{every(60, 1, once(5, 30, 100, 3))}, 12)...))
	first := a.Remedies[0].Changes
	if last := first[len(first)-1]; a.NeedsQuota || len(first) != 11 || last.Kind != Stagger || last.Value < 13 || last.Value > 16 {
		t.Errorf("got %+v", a)
	}
}

func TestJobsThatAreEachTooSmallToMatterNeedNoQuota(t *testing.T) {
	learned, unlearned := every(60, 1, once(5, 8, 100, 3)), steady(0, 0, 0)
	for second := 5; second < past; second += 60 {
		unlearned.Work.Arrivals[second] = 8
	}
	for name, callers := range map[string][]Caller{
		"alone":               slices.Repeat([]Caller{learned}, 25),
		"beside large ones":   append(slices.Repeat([]Caller{learned}, 18), slices.Repeat([]Caller{every(60, 1, once(5, 40, 100, 3))}, 3)...),
		"not learned as jobs": slices.Repeat([]Caller{unlearned}, 25),
	} {
		if a := Advise(incident(callers...)); a.NeedsQuota || a.Shape != Sweep || a.Remedies[0].Partial {
			t.Errorf("%s: got shape %d, and first %+v", name, a.Shape, a.Remedies[0].Changes[0])
		}
	}
}

func TestASteadyCallerThatLeavesASweepNoRoomMustChangeToo(t *testing.T) {
	for rate, changed := range map[float64]int{15: 1, 18.2: 2, 18.7: 2, 19: 2} {
		a := Advise(incident(every(120, 1, once(60, 150, 300, 16)), steady(rate, 0, past)))
		first := a.Remedies[0].Changes
		if a.NeedsQuota || len(first) != changed || slices.ContainsFunc(first, Change.FallsBehind) {
			t.Errorf("beside %v a second: got %+v", rate, first)
		}
	}
}

func TestJobsThatMetByChanceAreNotStaggered(t *testing.T) {
	for apart, want := range map[float64]bool{0.3: true, 1.5: false} {
		var jobs []Caller
		for i := range 6 {
			jobs = append(jobs, once(5+apart*float64(i), 70, 100, 10))
		}
		if _, ok := offered(Advise(incident(jobs...)), Stagger); ok != want {
			t.Errorf("%v s apart: staggered is %v", apart, ok)
		}
	}
}

func TestAStaggerOfJobsWithNoScheduleHoldsInAnotherOrder(t *testing.T) {
	var jobs []Caller
	for i := range 12 {
		jobs = append(jobs, once(5+float64(i)/4, 25, 100, 4))
	}
	changes := Advise(incident(jobs...)).Remedies[0].Changes
	slices.Reverse(jobs)
	for _, c := range changes {
		if jobs[c.Caller].Work.Jobs[0].Start += c.Value; c.Kind != Stagger {
			t.Fatalf("got %+v", c)
		}
	}
	if left := stats.Sum(incident(jobs...).Refused); left > 0 {
		t.Errorf("%v throttles are left", left)
	}
}

func TestACrowdOfSteadyCallersNeedsAQuota(t *testing.T) {
	a := Advise(incident(slices.Repeat([]Caller{steady(1, 0, past)}, 30)...))
	if !a.NeedsQuota || a.Wanted != (quotas.Limit{Capacity: 100, Refill: 32}) || a.Remedies[0].Changes[0].Kind != Limit {
		t.Errorf("got %+v", a)
	}
}

func TestTheWantedLimitHoldsTheUnthrottledDemand(t *testing.T) {
	in := incident(every(30, 1, once(5, 200, 250, 10)))
	if got := Advise(in).Wanted; got.Refill != 20 || got.Capacity < 190 || got.Capacity > 210 {
		t.Errorf("got %v", got)
	}
	in.MidStorm = true
	if a := Advise(in); a.Wanted != (quotas.Limit{}) || len(a.Remedies) == 0 {
		t.Errorf("from the middle of a storm: got %+v", a)
	}
}

func TestLessIsClaimedWhenTheReplayDiffersFromWhatHappened(t *testing.T) {
	in := incident(once(5, 200, 250, 10))
	in.Refused = scaled(in.Refused, 10)
	if !Advise(in).Rough {
		t.Error("ten times the throttles were taken to agree")
	}
	in.Callers[0].Work.Jobs[0].Calls = 30
	if a := Advise(in); len(a.Remedies) > 0 || a.Shape != Unexplained {
		t.Errorf("calls that cannot have caused it: got %+v", a)
	}
}

func TestARemedyMustNotMoveTheThrottlesToATiedBucket(t *testing.T) {
	in := incident(once(5, 200, 200, 0))
	in.Limits = []quotas.Limit{{Capacity: 20, Refill: 20}, {Capacity: 400, Refill: 20}}
	in.Callers[0].Cost = []float64{1, 4}
	in = happened(in)
	if change, _ := offered(Advise(in), Spread); change.Value < 20 || change.Value > 25 {
		t.Errorf("800 tasks need 20 s: got %+v", change)
	}
}

func TestALimitSaysWhichTiedBucketIsNext(t *testing.T) {
	in := incident(once(5, 600, 200, 0))
	in.Limits = []quotas.Limit{{Capacity: 20, Refill: 20}, {Capacity: 1000, Refill: 40}, {Capacity: 100, Refill: 20}}
	in.Callers[0].Cost, in.Names = []float64{1, 1, 1}, []string{"calls", "roomy", "tasks"}
	remedies := Advise(happened(in)).Remedies
	if limit := remedies[len(remedies)-1]; !limit.Partial || limit.Next != "tasks" {
		t.Errorf("got %+v", limit)
	}
}

func TestARateIsInCallsWhateverTheyCost(t *testing.T) {
	in := incident(steady(3, 100, 400), steady(6, 100, 400))
	in.Callers[0].Cost, in.Callers[1].Owner = []float64{10}, 0
	if change, _ := offered(Advise(happened(in)), Rate); change.Before != 9 {
		t.Errorf("got %+v", change)
	}
}

func TestABurstOfCallsThatDifferInCostGetsARate(t *testing.T) {
	in := incident(once(100, 50, 7, 0), once(100, 200, 14, 0))
	in.Callers[0].Cost, in.Callers[1].Owner = []float64{10}, 0
	if first := Advise(happened(in)).Remedies[0].Changes[0]; first.Kind != Rate || first.Calls != 250 || first.Value > 1.9 {
		t.Errorf("got %+v", first)
	}
}

func TestWhoIsLeftAlone(t *testing.T) {
	crons := slices.Repeat([]Caller{every(60, 1, once(5, 60, 100, 3))}, 3)
	for name, tt := range map[string]struct {
		callers []Caller
		kind    Kind
	}{
		"a small job beside a pile-up": {append(crons, every(60, 1, once(5, 5, 100, 1))), Stagger},
		"one of two steady callers":    {[]Caller{steady(14, 0, past), steady(13, 0, past)}, Rate},
	} {
		first := Advise(incident(tt.callers...)).Remedies[0].Changes
		if first[0].Kind != tt.kind || slices.ContainsFunc(first, func(c Change) bool { return c.Caller == len(tt.callers)-1 }) {
			t.Errorf("%s: got %+v", name, first)
		}
	}
}

func TestAFewCallsOfAnotherCostLeaveABurstItsSpread(t *testing.T) {
	in := incident(once(100, 300, 400, 20), once(100, 5, 10, 0))
	in.Callers[1].Cost, in.Callers[1].Owner = []float64{2}, 0
	if first := Advise(happened(in)).Remedies[0].Changes[0]; first.Kind != Spread {
		t.Errorf("got %+v", first)
	}
}

func TestEachRemedyIsTraced(t *testing.T) {
	in := incident(once(100, 300, 400, 20))
	in.Chart = [2]int{90, 150}
	r := Advise(in).Remedies[0]
	if len(r.Trace) != 60 || r.Trace[9].Demand != 0 || r.Trace[15].Demand < 20 || r.Trace[15].Demand > 30 {
		t.Errorf("got %+v", r.Trace)
	}
}

func TestSettings(t *testing.T) {
	polls := Caller{Tool: "Boto3", Requests: Requests{Action: "DescribeTasks"}}
	waits := with(polls, func(c *Caller) { c.Waiter = true })
	tests := []struct {
		caller Caller
		change Change
		want   Setting
	}{
		{waits, Change{Kind: Interval, Value: 9.5, Pollers: 9}, Setting{"Boto3", "WaiterConfig Delay", "10", false}},
		{polls, Change{Kind: Interval, Value: 9.5, Pollers: 9}, Setting{}},
		{using("Dask", polls), Change{Kind: Interval, Value: 5, Pollers: 9}, Setting{}},
		{using("Airflow", asking(polls, Requests{Action: "ListTasks"})), Change{Kind: Interval, Value: 5, Pollers: 9}, Setting{}},
		{using("prometheus", polls), Change{Kind: Interval, Value: 90, Calls: 100}, Setting{"Prometheus", "refresh_interval", "90s", false}},
		{using("EventBridge Scheduler", polls), Change{Kind: Spread, Value: 40, Calls: 900}, Setting{"EventBridge Scheduler", "FlexibleTimeWindow MaximumWindowInMinutes", "2", false}},
		{using("EventBridge Scheduler", polls), Change{Kind: Spread, Value: 40, Calls: 900, Period: 60}, Setting{}},
	}
	for _, tt := range tests {
		if got := tt.caller.setting(tt.change); got != tt.want {
			t.Errorf("%s, %+v: got %v, want %v", tt.caller.Tool, tt.change, got, tt.want)
		}
	}
}

func TestOnlyTheCLIsWaitersHaveAFixedDelay(t *testing.T) {
	for _, tt := range []struct {
		sdk          string
		waiter, want bool
	}{{"cli-v2", true, true}, {"cli-v2", false, false}, {"boto3", true, false}} {
		polls := with(pollers(180, 6, 0), func(c *Caller) { c.SDK, c.Waiter = tt.sdk, tt.waiter })
		if change, ok := offered(Advise(incident(polls)), Interval); !ok || change.FixedDelay != tt.want {
			t.Errorf("%+v: got %+v", tt, change)
		}
	}
}

func TestAChangeKnowsWhatMayUndoIt(t *testing.T) {
	growing := with(every(30, 1, once(5, 300, 400, 20)), func(c *Caller) { c.Work.Timers[0].Growth = 0.1 })
	if c, _ := offered(Advise(incident(growing)), Spread); !c.Growing || c.MayBeRetries {
		t.Errorf("a growing sweep: got %+v", c)
	}
	for tool, want := range map[string]float64{"Step Functions": 1, "Terraform": 0} {
		launches := using(tool, asking(once(5, 400, 40, 10), Requests{Action: "RunTask"}))
		if c, ok := offered(Advise(incident(launches)), Concurrency); !ok || c.Step != want {
			t.Errorf("the steps of %s: got %+v", tool, c)
		}
	}
	refused := with(once(5, 3000, 3000, 0), func(c *Caller) { c.Work.Retry = work.Retry{} })
	if c, _ := offered(Advise(incident(refused)), Spread); c.Growing || !c.MayBeRetries {
		t.Errorf("a burst that was nearly all refused: got %+v", c)
	}
}

func TestPacingThatCannotKeepUpComesAfterWhatCan(t *testing.T) {
	a := Advise(incident(every(15, 3, once(5, 102, 50, 1))))
	if first, second := a.Remedies[0].Changes[0], a.Remedies[1].Changes[0]; first.Kind != Interval || !second.FallsBehind() {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestAToolWithNoSettingThatIsEnoughIsNamed(t *testing.T) {
	for tool, want := range map[string]string{"terraform": "Terraform", "Boto3": "", "homemade": ""} {
		if got := Advise(incident(using(tool, once(5, 1000, 400, 10)))).Remedies[0].Changes[0].NoSettingIn; got != want {
			t.Errorf("%s: got %q", tool, got)
		}
	}
}

func TestASettingThatWasNotTriedIsNotRuledOut(t *testing.T) {
	apply := using("Terraform", once(5, 500, 40, 10))
	if first := Advise(incident(apply, apply)).Remedies[0].Changes; len(first) != 2 || first[0].NoSettingIn != "" {
		t.Errorf("got %+v", first)
	}
}

func TestPrefectCanReuseItsTaskDefinitions(t *testing.T) {
	runs := asking(steady(30, 100, 300), Requests{Action: registers, Calls: 4000})
	if _, ok := offered(Advise(incident(runs)), Caching); ok {
		t.Error("offered to an unknown tool")
	}
	a := Advise(incident(using("Prefect", runs)))
	if c, _ := offered(a, Caching); c.Setting.Name != "match_latest_revision_in_family" || a.Remedies[0].Changes[0].Kind != Rate {
		t.Errorf("got %+v", a)
	}
}

func TestTheTailOfAStormStillGetsARate(t *testing.T) {
	in := incident(steady(28, 0, 6))
	in.MidStorm = true
	copy(in.Refused, []float64{8, 8, 8, 8, 8, 8})
	copy(in.Level, make([]float64, 6))
	if c, _ := offered(Advise(in), Rate); c.Value != 17 {
		t.Errorf("got %+v", c)
	}
}

func TestOnlyAChangeOfTimingIsOpenToAnyCaller(t *testing.T) {
	for _, c := range []struct {
		Change
		want bool
	}{{Change{Kind: Spread}, true}, {Change{Kind: Rate}, true}, {Change{Kind: Stagger}, true}, {Change{Kind: Stagger, Replicas: 3}, false}, {Change{Kind: Backoff}, false}} {
		if c.paces() != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestAJobWhosePaceHidesItsPeakStillGetsAFix(t *testing.T) {
	uneven := steady(5, 100, 160)
	copy(uneven.Work.Arrivals[145:], slices.Repeat([]float64{40}, 15))
	in := incident(uneven)
	in.Callers[0].First, in.Callers[0].Work = uneven.Work.Arrivals, once(100, 825, 825.0/60, 0).Work
	in.Callers[0].Took = []float64{60}
	advice := Advise(in)
	if len(advice.Remedies) == 0 || advice.Remedies[0].Changes[0].Kind != Rate || advice.Remedies[0].Changes[0].Value > 20 {
		t.Errorf("got %+v", advice)
	}
	if len(in.Callers[0].Work.Jobs) == 0 {
		t.Error("the incident was changed")
	}
}

func TestAShortLastRoundOfPollsIsFilledOutWithNoSpike(t *testing.T) {
	arrivals := slices.Concat(slices.Repeat([]float64{30}, 31), make([]float64, 29))
	got := allPolling(arrivals, 30, 30, 0, 31)[30:]
	if sum := stats.Sum(got); math.Abs(sum-900) > 1 || slices.Max(got) > 90 {
		t.Errorf("%v polls in the round, and %v in one second", sum, slices.Max(got))
	}
}
