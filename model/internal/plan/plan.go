// Package plan works out the fastest pace at which a job is never throttled, and which limit sets it.
//
// A job is a smooth flow. Rates bound how fast its tasks start, and the vCPU quota and the launcher's
// own polling bound how many run at once. Present traffic is played through what the job leaves of each bucket.
package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/order"
	"github.com/headroom/headroom/quotas"
)

// IDs of the limits that are not buckets. Those of other services are "SERVICE:Action".
const (
	SchedulerID quotas.ID = "service-scheduler"
	VCPUQuotaID quotas.ID = "vcpu-quota"
)

// Account is the limits of one account and Region, with the present use of them.
type Account struct {
	Region   string
	Quotas   quotas.Values // what Service Quotas said, if it was read
	Buckets  []BucketUse
	OnDemand VCPUs
	Spot     VCPUs
	// Strained are the limits of other services that present traffic has reached or come near.
	Strained []quotas.ID
	// Refusing are those of them that were still refusing calls when the data ended.
	Refusing []quotas.ID
	// Hit is the kinds of limit, other than the buckets, that present traffic has run into.
	Hit []string
}

// find returns the zero BucketUse for a limit that is no token bucket.
func (a Account) find(id quotas.ID) BucketUse {
	if i := slices.IndexFunc(a.Buckets, func(b BucketUse) bool { return b.ID == id }); i >= 0 {
		return a.Buckets[i]
	}
	return BucketUse{}
}

// BucketUse is a token bucket with its present traffic.
type BucketUse struct {
	quotas.Bucket
	// Available is its limit, less any steady draw that no feed shows.
	Available quotas.Limit
	// Demand is the tokens asked for in each of the last seconds, oldest first.
	Demand []float64
	// Throttling says that it was still refusing calls when the data ended.
	Throttling bool
	// Forecast says that it is expected to throttle without the job, CalmFor seconds from now at the earliest.
	Forecast bool
	CalmFor  float64
	// Fitted says that Available is the lower limit that its throttles show.
	Fitted bool
	// Unknown says that Demand may be short, and Troubled that it was throttled or at risk in the window.
	Unknown, Troubled bool
}

// VCPUs is the use of a Fargate vCPU quota.
type VCPUs struct {
	Quota      float64 // 0 if not known
	InUse      float64
	InUseKnown bool
}

// Kind is the sort of a limit.
type Kind uint8

// Kinds of limit.
const (
	TokenBucket Kind = iota
	Scheduler        // the rate at which each service starts tasks
	ServiceRate      // another service's rate, for which no burst is published
	VCPUCount
)

// Draw is what a job asks of one limit.
type Draw struct {
	quotas.Bucket
	Kind  Kind
	Needs float64      // tokens or calls in all; tasks of each service; or vCPUs with every task running
	Spare quotas.Limit // what present traffic leaves; for vCPUs only a Capacity
	// Overloaded says that present traffic exceeds the limit without the job.
	Overloaded bool
	// Forecast says that it does not yet, but is expected to before the job is over.
	Forecast bool
	// AtOnce is the most tasks that it lets run together, if Caps says that this is fewer than the job has.
	AtOnce int
	Caps   bool
	// Seconds is how long it alone makes the job take; infinite if the job cannot finish.
	Seconds float64

	launching float64 // the part of Needs that comes with starting tasks
	first     float64 // the part that must be drawn before they start
	eachTask  int     // what one ECS task takes, however many a call starts
}

// burst is what the job can take at once. A rate with no burst still admits a second's worth.
func (d Draw) burst() float64 {
	if d.Kind == TokenBucket {
		return d.Spare.Capacity
	}
	return d.Spare.Refill
}

// Outcome is the plan in a word.
type Outcome uint8

// Outcomes. All but the first are due to the first Draw.
const (
	OneBurst    Outcome = iota
	Paced               // a rate sets the time
	InWaves             // only so many tasks can run at once
	NotNow              // present traffic leaves no room
	TooManyLive         // more tasks would have to run at once than can
)

// Result is a plan.
type Result struct {
	Job     Job
	Outcome Outcome
	Draws   []Draw // slowest first
	// Burst tasks can start at once, and then Pace of them each second. Both are 0 for a job without tasks.
	Burst int
	Pace  float64
	// Together is the most tasks that one call can start without a throttle, and at least 1.
	Together int
	// Running is the most tasks to have running at once, and Waves how many times that many must end or start.
	Running, Waves int
	// ServicesAtOnce is how many of the job's services can have all their new tasks running together,
	// and ServicesStarting how many the scheduler can be starting tasks for within the Pace.
	ServicesAtOnce, ServicesStarting int
	// InTurns is the seconds that the services take, ServicesStarting at a time.
	InTurns float64
	Notes   []Note
	// OverQuota says that the tasks' size was not given, and that even the smallest would not all fit the vCPU quota at once.
	OverQuota bool
}

// Make plans a job, or says what is wrong with it.
func Make(job Job, a Account) (Result, *Mistake) {
	if mistake := job.check(); mistake != nil {
		return Result{}, mistake
	}
	job.PerCall, job.Traffic = cmp.Or(job.PerCall, quotas.MaxTasksPerCall), cmp.Or(job.Traffic, 1)
	if mistake := job.checkActions(a); mistake != nil {
		return Result{}, mistake
	}
	r := job.time(a)
	smallerCalls := r.Together < min(job.PerCall, job.Tasks) && !math.IsInf(r.seconds(), 1)
	if smallerCalls {
		job.PerCall = r.Together
		r = job.time(a)
	}
	r.meetForecasts(a)
	if job.Services > 0 {
		r.ServicesAtOnce = r.servicesAtOnce()
		r.ServicesStarting = int(r.Pace/job.schedulerPace(a) + 1e-9)
		r.InTurns = max(r.seconds(), float64(ceilDiv(job.Services, max(1, r.ServicesStarting))*job.TasksEach)/job.schedulerPace(a))
	}
	slices.SortStableFunc(r.Draws, func(x, y Draw) int {
		return cmp.Or(cmp.Compare(y.Seconds, x.Seconds), order.TrueFirst(x.Overloaded, y.Overloaded), compareCaps(x, y))
	})
	r.Outcome, r.Notes = outcomeOf(r.Draws[0]), r.notes(a, smallerCalls)
	return r, nil
}

// time finds the job's pace, and how long each limit makes it take.
func (j Job) time(a Account) Result {
	r := Result{Job: j, Draws: slices.Concat(j.bucketDraws(a), j.schedulerDraws(a), j.serviceDraws(a))}
	r.paceLaunches()
	r.assumeSize(a)
	r.capRunning(a)
	r.Together = max(1, min(r.Together, r.Running))
	return r
}

func (r *Result) seconds() (most float64) {
	for _, d := range r.Draws {
		most = max(most, d.Seconds)
	}
	return most
}

// servicesAtOnce leaves room for the job's other tasks. A poller describes all of a service's tasks, not only its surge.
func (r *Result) servicesAtOnce() int {
	most := r.Job.Services
	for _, d := range r.Draws {
		each := r.Job.TasksEach
		if d.Kind == VCPUCount {
			each = max(1, r.Job.surge())
		}
		if d.Caps {
			most = min(most, max(0, d.AtOnce-r.Job.Tasks-r.Job.Pods)/each)
		}
	}
	return most
}

// meetForecasts rules a job out if a bucket is expected to throttle before it has regained the job's tokens.
func (r *Result) meetForecasts(a Account) {
	takes := r.seconds()
	if math.IsInf(takes, 1) || r.Job.Traffic < 1 {
		return
	}
	for i, d := range r.Draws {
		inUse := max(takes, d.Needs/d.Spare.Refill)
		if r.Job.pollsOn(d.Bucket) {
			inUse += cmp.Or(r.Job.Duration, longestTime).Seconds()
		}
		if b := a.find(d.ID); b.Forecast && b.CalmFor <= inUse {
			d.Overloaded, d.Forecast, d.Spare, d.Seconds = true, true, quotas.Limit{}, math.Inf(1)
			r.Draws[i] = d
		}
	}
}

// compareCaps puts first, of two limits that take as long, the one that lets fewer tasks run.
func compareCaps(x, y Draw) int {
	return cmp.Or(order.TrueFirst(x.Caps, y.Caps), cmp.Compare(x.AtOnce, y.AtOnce))
}

func outcomeOf(slowest Draw) Outcome {
	never := math.IsInf(slowest.Seconds, 1)
	switch {
	case never && (slowest.Overloaded || !slowest.Caps):
		return NotNow
	case never:
		return TooManyLive
	case slowest.Caps:
		return InWaves
	case slowest.Seconds > 0:
		return Paced
	}
	return OneBurst
}

func (j Job) started() int { return j.launched() + j.Pods }

// paceLaunches finds how many tasks every rate lets start at once, and each second after that.
func (r *Result) paceLaunches() {
	tasks := float64(r.Job.started())
	if tasks == 0 {
		return
	}
	burst, together, pace, slowest := tasks, tasks, math.Inf(1), math.Inf(1)
	for _, d := range r.Draws {
		if d.launching == 0 {
			continue
		}
		needs := d.Needs
		if r.Job.pollsOn(d.Bucket) {
			needs = d.launching
		}
		share := tasks / needs
		burst, slowest = min(burst, d.burst()*share), min(slowest, d.Spare.Refill*share)
		if needs > d.burst() { // one that pays for the whole job at once sets no pace
			pace = min(pace, d.Spare.Refill*share)
		}
		if d.eachTask > 0 {
			together = min(together, d.burst()/float64(d.eachTask))
		}
	}
	if math.IsInf(pace, 1) {
		pace = slowest
	}
	r.Burst, r.Together, r.Pace, r.Running, r.Waves = int(burst+1e-9), int(together+1e-9), pace, r.Job.started(), 1
}

// timeToStart is how long the rates take to let so many of the job's tasks start.
func (r *Result) timeToStart(tasks int) (seconds float64) {
	share := float64(tasks) / float64(r.Job.started())
	for _, d := range r.Draws {
		seconds = max(seconds, timeToDraw(d.launching*share, d.Spare))
	}
	return seconds
}

// assumeSize takes tasks of no given size to be the smallest, where it is sure that even those meet the quota:
// their life is known, or those that start at once or that services keep running are too many.
func (r *Result) assumeSize(a Account) {
	if r.Job.VCPU > 0 {
		return
	}
	for _, p := range r.Job.pools(a) {
		if !p.lacksRoom(p.tasks) {
			continue
		}
		if r.OverQuota = true; r.Job.Duration > 0 || p.lacksRoom(max(r.Burst, p.standing)) {
			r.Job.VCPU = SmallestVCPU
		}
	}
}

// capRunning applies the limits on how many tasks run together.
func (r *Result) capRunning(a Account) {
	job := r.Job
	for _, p := range job.pools(a) {
		if job.VCPU == 0 || p.Quota == 0 {
			continue
		}
		room, life := p.left()/job.VCPU, job.Duration.Seconds()
		if float64(p.surge) > room {
			life = 0
		}
		r.Draws = append(r.Draws, p.draw(job.VCPU))
		r.capAt(&r.Draws[len(r.Draws)-1], room, p.tasks, life)
	}
	if i := slices.IndexFunc(r.Draws, func(d Draw) bool { return job.pollsOn(d.Bucket) }); i >= 0 {
		r.capAt(&r.Draws[i], r.Draws[i].Spare.Refill*job.Poll.Seconds(), job.launched(), job.Duration.Seconds())
	}
}

// capAt makes the job wait, once it has filled the room for running tasks, for the first of them to end.
// With a life of 0 none does.
func (r *Result) capAt(d *Draw, room float64, tasks int, life float64) {
	if room+1e-9 >= float64(tasks) {
		return
	}
	if life > 0 && float64(r.Burst)+r.Pace*life <= room {
		r.Running = min(r.Running, r.Burst+int(math.Ceil(r.Pace*life)))
		return // they end as fast as the rates let them start
	}
	d.AtOnce, d.Caps = int(room+1e-9), true
	r.Running, r.Burst = min(r.Running, d.AtOnce), min(r.Burst, d.AtOnce)
	if d.AtOnce == 0 || life == 0 {
		d.Seconds = math.Inf(1)
		return
	}
	waits := (tasks - 1) / d.AtOnce
	r.Waves = max(r.Waves, waits+1)
	d.Seconds = max(d.Seconds, timeToDraw(d.first, d.Spare)+float64(waits)*life+r.timeToStart(tasks-waits*d.AtOnce))
}
