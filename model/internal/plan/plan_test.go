package plan

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/quotas"
)

func account(region string, rules quotas.Rules) Account {
	a := Account{Region: region}
	for _, b := range rules.Buckets("", region, nil) {
		a.Buckets = append(a.Buckets, BucketUse{Bucket: b, Available: b.Limit})
	}
	return a
}

func (a Account) bucket(id quotas.ID) *BucketUse {
	return &a.Buckets[slices.IndexFunc(a.Buckets, func(b BucketUse) bool { return b.ID == id })]
}

func mustMake(t *testing.T, job Job, a Account) Result {
	t.Helper()
	r, mistake := Make(job, a)
	if mistake != nil {
		t.Fatalf("%+v: %+v", job, mistake)
	}
	return r
}

var never = math.Inf(1)

func TestIdleAccount(t *testing.T) {
	const life = 10 * time.Minute
	for _, c := range []struct {
		job            Job
		seconds        float64
		limit          quotas.ID
		outcome        Outcome
		burst, running int
		pace           float64
	}{
		{Job{Tasks: 1000}, 45, quotas.FargateOnDemand, Paced, 100, 1000, 20},
		{Job{Tasks: 1000, PerCall: 1}, 49, quotas.FargateRunTask, Paced, 20, 1000, 20},
		{Job{Services: 1, TasksEach: 2000}, 240, SchedulerID, Paced, 8, 2000, 500.0 / 60},
		{Job{Services: 200, TasksEach: 30}, 295, quotas.FargateOnDemand, Paced, 100, 6000, 20},
		{Job{Services: 1000, TasksEach: 1}, 190, "service-modify", Paced, 50, 1000, 5},
		{Job{Tasks: 1000, Containers: 5}, 100, "logs:CreateLogStream", Paced, 10, 1000, 10},
		{Job{Tasks: 1000, Parameters: 35}, 100, "ssm:GetParameters", Paced, 10, 1000, 10},
		{Job{Tasks: 1000, VCPU: 2, Duration: life, VCPUQuota: 500}, 1807.5, VCPUQuotaID, InWaves, 100, 250, 20},
		{Job{Tasks: 1001, VCPU: 2, Duration: life, VCPUQuota: 500}, 2400, VCPUQuotaID, InWaves, 100, 250, 20},
		{Job{Tasks: 1000, VCPU: 2, Duration: time.Second, VCPUQuota: 500}, 45, quotas.FargateOnDemand, Paced, 100, 120, 20},
		{Job{Tasks: 1000, VCPU: 2, VCPUQuota: 2000}, 45, quotas.FargateOnDemand, Paced, 100, 1000, 20},
		{Job{Tasks: 1000, VCPU: 2, VCPUQuota: 500}, never, VCPUQuotaID, TooManyLive, 100, 250, 20},
		{Job{Tasks: 1000, Duration: life, Poll: 6 * time.Second}, 4800, "cluster-resource-read", InWaves, 100, 120, 20},
		{Job{Tasks: 120, Poll: 6 * time.Second}, 1, quotas.FargateOnDemand, Paced, 100, 120, 20},
		{Job{Services: 50, TasksEach: 40, MaxPercent: 200, VCPU: 1, VCPUQuota: 3000}, never, VCPUQuotaID, TooManyLive, 100, 1000, 20},
		{Job{Services: 50, TasksEach: 40, MaxPercent: 150, VCPU: 1, VCPUQuota: 3000}, 95, quotas.FargateOnDemand, Paced, 100, 2000, 20},
	} {
		r := mustMake(t, c.job, account("us-east-1", quotas.Rules{}))
		d := r.Draws[0]
		if (d.Seconds != c.seconds && math.Abs(d.Seconds-c.seconds) > 1e-6) || d.ID != c.limit || r.Outcome != c.outcome ||
			r.Burst != c.burst || r.Running != c.running || math.Abs(r.Pace-c.pace) > 1e-6 {
			t.Errorf("%+v: %v s by %s, outcome %d, %d then %v a second, %d running", c.job, d.Seconds, d.ID, r.Outcome, r.Burst, r.Pace, r.Running)
		}
	}
}

func TestSchedulerIsSlowerInNewerRegions(t *testing.T) {
	if got := mustMake(t, Job{Services: 1, TasksEach: 250}, account("eu-south-2", quotas.Rules{})).Draws[0].Seconds; math.Abs(got-120) > 1e-6 {
		t.Errorf("got %v", got)
	}
}

func TestRunTaskIsChargedWhereTheRulesPutIt(t *testing.T) {
	rules := quotas.Rules{Extra: []quotas.Bucket{{ID: "runs", Actions: []string{"RunTask"}, Limit: quotas.Limit{Capacity: 5, Refill: 1}}}}
	r := mustMake(t, Job{Tasks: 100, PerCall: 1}, account("us-east-1", rules))
	if r.Draws[0].Seconds != 95 || slices.ContainsFunc(r.Draws, func(d Draw) bool { return d.ID == quotas.ClusterResourceModify }) {
		t.Errorf("got %+v", r.Draws)
	}
}

func TestVCPUsInUseAreNotThereForTheJob(t *testing.T) {
	a := account("us-east-1", quotas.Rules{})
	a.OnDemand, a.Spot = VCPUs{Quota: 4000, InUse: 1500, InUseKnown: true}, VCPUs{Quota: 100, InUseKnown: true}
	for _, c := range []struct {
		job     Job
		running int
		outcome Outcome
	}{
		{Job{}, 2500, InWaves}, {Job{Traffic: 2}, 1000, InWaves}, {Job{Traffic: 3}, 0, NotNow}, {Job{Spot: true}, 100, InWaves}, {Job{VCPUQuota: 2000}, 500, InWaves},
	} {
		c.job.Tasks, c.job.VCPU, c.job.Duration = 20000, 1, time.Hour
		if r := mustMake(t, c.job, a); r.Running != c.running || r.Outcome != c.outcome {
			t.Errorf("%+v: %d running, outcome %d", c.job, r.Running, r.Outcome)
		}
	}
	want := Note{Kind: SizeUnknown, Quota: 4000, Left: 2500, Needs: 5000}
	if got := mustMake(t, Job{Tasks: 20000}, a).Notes[0]; got.Kind != want.Kind || got.Left != want.Left || got.Needs != want.Needs {
		t.Errorf("without a size: %+v", got)
	}
}

func TestADeployRunsBesideItsOldTasks(t *testing.T) {
	for name, c := range map[string]struct {
		job      Job
		inUse    float64
		fits     bool
		services int
	}{
		"room for both":              {Job{MaxPercent: 200, VCPUQuota: 4000}, 0, true, 50},
		"the old ones are not shown": {Job{MaxPercent: 200, VCPUQuota: 3000}, 0, false, 25},
		"they are not counted twice": {Job{MaxPercent: 200, VCPUQuota: 4500}, 2500, true, 50},
		"a life frees nothing":       {Job{MaxPercent: 200, VCPUQuota: 3000, Duration: time.Second}, 0, false, 25},
		"old ones stop first":        {Job{MaxPercent: 100, VCPUQuota: 2000}, 2000, true, 50},
		"too many even then":         {Job{MaxPercent: 100, VCPUQuota: 1999}, 0, false, 0},
		"all its tasks are polled":   {Job{MaxPercent: 110, Poll: 6 * time.Second}, 0, false, 3},
	} {
		a := account("us-east-1", quotas.Rules{})
		a.OnDemand = VCPUs{InUse: c.inUse, InUseKnown: c.inUse > 0}
		c.job.Services, c.job.TasksEach, c.job.VCPU = 50, 40, 1
		if r := mustMake(t, c.job, a); (r.Draws[0].Seconds != never) != c.fits || r.ServicesAtOnce != c.services {
			t.Errorf("%s: %d services at once, by %+v", name, r.ServicesAtOnce, r.Draws[0])
		}
	}
}

func TestPodsBesideSpotTasksNeedOnDemandVCPUs(t *testing.T) {
	a := account("us-east-1", quotas.Rules{})
	a.OnDemand.Quota, a.Spot.Quota = 200, 4000
	for pods, want := range map[int]Outcome{200: Paced, 201: TooManyLive} {
		if r := mustMake(t, Job{Tasks: 4000, Spot: true, Pods: pods, VCPU: 1}, a); r.Outcome != want {
			t.Errorf("%d pods: outcome %d", pods, r.Outcome)
		}
	}
}

func TestOnTopOfTraffic(t *testing.T) {
	steady := func(rate float64, seconds int) []float64 { return slices.Repeat([]float64{rate}, seconds) }
	sweeps := slices.Repeat(append(steady(55, 2), steady(0, 58)...), 10)
	for name, c := range map[string]struct {
		demand      []float64
		throttling  bool
		times       float64
		least, most float64
	}{
		"half the refill":               {steady(10, 600), false, 1, 40, 41.5},
		"multiplied":                    {steady(10, 600), false, 1.5, 80, 83},
		"multiplied past the refill":    {steady(10, 600), false, 2.1, never, never},
		"overloaded in the last part":   {append(steady(2, 480), steady(25, 120)...), false, 1, never, never},
		"draining in the last minute":   {append(steady(2, 540), steady(21, 60)...), false, 1, never, never},
		"sweeps that nearly empty it":   {sweeps, false, 1, 32, 38}, // 100 + 2 x (20 - pace) >= 110
		"a step up in the last seconds": {append(steady(2, 580), steady(18, 20)...), false, 1, 200, 202},
		"a step past the refill":        {append(steady(2, 570), steady(23, 30)...), false, 1, never, never},
		"a sweep that is under way":     {slices.Repeat(append(steady(0, 45), steady(22, 15)...), 10), false, 1, 30, 110},
		"refused, whatever the mirror":  {steady(5, 600), true, 1, never, never},
		"refused, but to be halved":     {steady(24, 600), true, 0.5, 50, 52},
	} {
		a := account("us-east-1", quotas.Rules{})
		b := a.bucket("service-read")
		b.Demand, b.Throttling = c.demand, c.throttling
		r := mustMake(t, Job{Calls: map[string]int{"DescribeServices": 500}, Traffic: c.times}, a)
		if d := r.Draws[0]; d.Seconds < c.least || d.Seconds > c.most || (r.Outcome == NotNow) != (c.least == never) {
			t.Errorf("%s: %v s with %v spare, outcome %d", name, d.Seconds, d.Spare, r.Outcome)
		}
	}
}

func TestTasksStartNoFasterThanTheyCanBePolled(t *testing.T) {
	a := account("us-east-1", quotas.Rules{})
	a.bucket("cluster-resource-read").Demand = slices.Repeat([]float64{15}, 600)
	if r := mustMake(t, Job{Tasks: 300, Poll: time.Minute}, a); r.Pace != 5 || r.Draws[0].Seconds < 40 {
		t.Errorf("%v a second, by %+v", r.Pace, r.Draws[0])
	}
	job := Job{Tasks: 1000, Duration: 10 * time.Minute, Poll: 6 * time.Second, Calls: map[string]int{"ListTasks": 10100}}
	if r := mustMake(t, job, account("us-east-1", quotas.Rules{})); r.Draws[0].Seconds != 500+4800 || r.Notes[0].Kind != CallsFirst {
		t.Errorf("beside other calls: %+v", r.Draws[0])
	}
}

func TestOnlyLimitsThatTheJobOutgrowsSetItsPace(t *testing.T) {
	a := account("us-east-1", quotas.Rules{})
	a.bucket(quotas.ClusterResourceModify).Demand = slices.Repeat([]float64{39}, 600)
	if r := mustMake(t, Job{Tasks: 60, PerCall: 1}, a); r.Burst != 20 || r.Pace != 20 {
		t.Errorf("%d at once, then %v a second", r.Burst, r.Pace)
	}
}

func TestASmallJobIsShownAllTheSpareRefill(t *testing.T) {
	a := account("us-east-1", quotas.Rules{})
	a.bucket(quotas.ClusterResourceModify).Demand = slices.Repeat([]float64{2}, 600)
	if d := mustMake(t, Job{Calls: map[string]int{"StopTask": 5}}, a).Draws[0]; d.Spare.Refill != 38 || d.Seconds != 0 {
		t.Errorf("got %+v", d)
	}
}

func TestNoBurstIsAdvisedWhereNoneIsLeft(t *testing.T) {
	a := account("us-east-1", quotas.Rules{})
	a.bucket(quotas.FargateOnDemand).Demand = slices.Repeat(append(make([]float64, 58), 55, 55), 10)
	if r := mustMake(t, Job{Tasks: 100000}, a); r.Draws[0].Spare.Capacity != 0 || r.Burst != 0 || r.Job.PerCall != 1 {
		t.Errorf("%d at once and %d in a call, with %v spare", r.Burst, r.Job.PerCall, r.Draws[0].Spare)
	}
}

func TestNoBurstFitsABucketThatIsNotRefilling(t *testing.T) {
	a := account("us-east-1", quotas.Rules{})
	a.bucket("service-read").Demand = slices.Repeat([]float64{30}, 5)
	if r := mustMake(t, Job{Calls: map[string]int{"DescribeServices": 5}}, a); r.Outcome != NotNow {
		t.Errorf("got %+v", r.Draws)
	}
}

func TestAJobMustBeOverBeforeAForecastThrottle(t *testing.T) {
	list := func(n int) map[string]int { return map[string]int{"ListTasks": n} }
	for name, c := range map[string]struct {
		job  Job
		fits bool
	}{
		"it is over":               {Job{Calls: list(1000)}, true},
		"its tokens are not back":  {Job{Calls: list(1250)}, false},
		"another limit slows it":   {Job{Calls: list(10), Tasks: 2000}, false},
		"its polls go on":          {Job{Tasks: 1, Poll: time.Minute, Duration: 2 * time.Minute}, false},
		"it needs other buckets":   {Job{Tasks: 2000}, true},
		"the traffic is to be cut": {Job{Calls: list(5000), Traffic: 0.5}, true},
	} {
		a := account("us-east-1", quotas.Rules{})
		b := a.bucket("cluster-resource-read")
		b.Forecast, b.CalmFor = true, 60
		if r := mustMake(t, c.job, a); (r.Outcome != NotNow) != c.fits || r.Draws[0].Forecast == c.fits {
			t.Errorf("%s: outcome %d, by %+v", name, r.Outcome, r.Draws[0])
		}
	}
}

// The bucket here shares no arithmetic with the replay.
func TestPlannedPaceHoldsWheneverTheJobStarts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		a := account("us-east-1", quotas.Rules{})
		b := a.bucket("service-read")
		b.Demand = make([]float64, 300)
		for i := range b.Demand {
			if b.Demand[i] = float64(random.IntN(12)); random.IntN(50) == 0 {
				b.Demand[i] += float64(random.IntN(60))
			}
		}
		d := mustMake(t, Job{Calls: map[string]int{"DescribeServices": 1500}}, a).Draws[0]
		for start := 0; start < len(b.Demand) && !d.Overloaded; start += 7 {
			tokens := b.Limit.Capacity
			for second, demand := range b.Demand {
				if second == start {
					tokens -= d.Spare.Capacity
				}
				if second >= start {
					demand += d.Spare.Refill
				}
				if tokens = min(b.Limit.Capacity, tokens+b.Limit.Refill-demand); tokens < -1 {
					t.Fatalf("at %v from second %d, second %d has %v tokens", d.Spare, start, second, tokens)
				}
			}
		}
	}
}

func TestMistakesNameTheirField(t *testing.T) {
	for _, c := range []struct {
		job   Job
		kind  MistakeKind
		field Field
	}{
		{Job{}, Empty, ""}, {Job{Tasks: -1}, OutOfRange, Tasks}, {Job{Tasks: 1, PerCall: 11}, OutOfRange, PerCall},
		{Job{Services: 3}, Lacks, Services}, {Job{TasksEach: 3}, Lacks, TasksEach}, {Job{Tasks: 1, MaxPercent: 200}, Lacks, MaxPercent},
		{Job{Services: 1e6, TasksEach: 1e6}, OutOfRange, TasksEach}, {Job{Services: 1, TasksEach: 1, MaxPercent: 50}, OutOfRange, MaxPercent},
		{Job{Tasks: 1, VCPU: 256}, OutOfRange, VCPU}, {Job{Tasks: 1, VCPU: math.NaN()}, OutOfRange, VCPU},
		{Job{Tasks: 1, Traffic: math.Inf(1)}, OutOfRange, Traffic}, {Job{Tasks: 1, Poll: -time.Second}, OutOfRange, Poll},
		{Job{Pods: 1, Containers: 2}, Lacks, Containers}, {Job{Calls: map[string]int{"Dance": 1}}, UnknownAction, Calls},
	} {
		if _, got := Make(c.job, account("", quotas.Rules{})); got == nil || got.Kind != c.kind || got.Field != c.field {
			t.Errorf("%+v: got %+v", c.job, got)
		}
	}
}

func TestAnOverloadedBucketLeadsAQuotaThatTheJobAlsoExceeds(t *testing.T) {
	a := account("us-east-1", quotas.Rules{})
	a.bucket(quotas.FargateOnDemand).Demand = slices.Repeat([]float64{30}, 300)
	if r := mustMake(t, Job{Tasks: 1000, VCPU: 2, VCPUQuota: 500}, a); r.Outcome != NotNow || r.Draws[0].ID != quotas.FargateOnDemand || r.Draws[1].Seconds != never {
		t.Errorf("the outcome is %d, by %+v", r.Outcome, r.Draws[:2])
	}
}

func TestTheLimitThatLetsFewestTasksRunComesFirst(t *testing.T) {
	fewest, more, uncapped := Draw{Caps: true, AtOnce: 120}, Draw{Caps: true, AtOnce: 250}, Draw{}
	if got := slices.SortedFunc(slices.Values([]Draw{uncapped, more, fewest}), compareCaps); got[0].AtOnce != 120 || got[1].AtOnce != 250 {
		t.Errorf("the order is %+v", got)
	}
}

func TestTasksOfNoGivenSizeMeetTheQuotaOnlyWhereThatIsSure(t *testing.T) {
	for name, c := range map[string]struct {
		job     Job
		outcome Outcome
		running int
		over    bool
	}{
		"too many start at once": {Job{Tasks: 50, VCPUQuota: 10}, TooManyLive, 40, true},
		"they just fit":          {Job{Tasks: 40, VCPUQuota: 10}, OneBurst, 40, false},
		"they may end meanwhile": {Job{Tasks: 20000, VCPUQuota: 4000}, Paced, 20000, true},
		"a service keeps them":   {Job{Services: 200, TasksEach: 30, VCPUQuota: 1000}, TooManyLive, 4000, true},
		"they live too long":     {Job{Tasks: 20000, VCPUQuota: 4000, Duration: time.Hour}, InWaves, 16000, true},
	} {
		r := mustMake(t, c.job, account("us-east-1", quotas.Rules{}))
		assumed := slices.ContainsFunc(r.Notes, func(n Note) bool { return n.Kind == SizeAssumed })
		if r.Outcome != c.outcome || r.Running != c.running || r.OverQuota != c.over || assumed != (r.Running < c.job.started()) {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}
