package model

import (
	"math"
	"time"

	"github.com/headroom/headroom/model/internal/plan"
	"github.com/headroom/headroom/model/internal/wording"
	"github.com/headroom/headroom/quotas"
)

// Job is work that someone wants to run. Its parts add up, and a figure of 0 has not been given.
type Job struct {
	Tasks   int // Fargate tasks started with RunTask
	PerCall int // tasks in each RunTask, from 1 to 10; 10 if 0
	Spot    bool
	EC2     bool           // the tasks run on EC2 or external instances, and not on Fargate
	Pods    int            // EKS pods on Fargate
	Calls   map[string]int // API calls by action

	// Services each have the scheduler start TasksEach Fargate tasks.
	Services, TasksEach int
	// MaxPercent makes that a deploy, in which new tasks replace old ones, with up to this share of them running.
	MaxPercent int

	VCPU      float64       // of each task
	Duration  time.Duration // how long each task runs; without it none ends
	VCPUQuota float64       // replaces the board's
	Poll      time.Duration // how often the launcher describes each running task

	Containers, Parameters int     // log streams and SSM parameters of each task
	Traffic                float64 // multiplies the present traffic
}

// Plan is the fastest pace at which a Job is never throttled.
type Plan struct {
	// Seconds runs from the first call to the last that starts something. It is unknown if the job does not fit.
	Seconds Figure
	// LimitedBy is a bucket, "service-scheduler", "vcpu-quota" or "SERVICE:Action"; empty if the job fits in one burst.
	LimitedBy quotas.ID
	Draws     []Draw // slowest first
	// Burst tasks can start at once, and then Pace of them each second, with at most Wave running.
	// They are unknown for a job without tasks, and for one that present traffic leaves no room.
	Burst, Pace, Wave Figure
	Summary           string
	Advice            string // how to run the tasks; may be empty
	Notes             []string
}

// Draw is what a Job takes from one limit.
type Draw struct {
	// Bucket is the limit. One that is no token bucket has only a Refill if it is a rate, and only a Capacity if it is a count.
	Bucket  quotas.Bucket
	Tokens  int          // or calls, tasks of each service, or vCPUs with every task running
	Spare   quotas.Limit // what present traffic leaves of the limit
	Seconds Figure
	Other   bool   // it is no token bucket of ECS or Fargate
	AtOnce  Figure // the most tasks that it lets run together, if that is fewer than the job has
}

// JobError is a figure of a Job that makes no sense.
type JobError struct{ mistake plan.Mistake }

func (e *JobError) Error() string { return e.Text(func(field string) string { return field }) }

// Text says what is wrong, in the caller's names for fields, which it gives as "tasks-each" or "vcpu-quota".
func (e *JobError) Text(name func(field string) string) string {
	return wording.JobMistake(e.mistake, func(f plan.Field) string { return name(string(f)) })
}

// Plan works out how long a job takes on top of the board's traffic. Its error is a *[JobError].
// [Mirror.IdleBoard] gives a board with no traffic.
func (b Board) Plan(job Job) (Plan, error) {
	r, mistake := plan.Make(plan.Job(job), b.account())
	if mistake != nil {
		return Plan{}, &JobError{*mistake}
	}
	say := func(f wording.Finding) string { return wording.Style{}.Say(f).String() }
	p := Plan{Summary: say(wording.PlanSummary(r)), Advice: say(wording.PlanAdvice(r))}
	for _, d := range r.Draws {
		draw := Draw{Bucket: d.Bucket, Tokens: int(math.Ceil(d.Needs)), Spare: d.Spare, Seconds: planned(d.Seconds), Other: d.Kind != plan.TokenBucket}
		if d.Caps {
			draw.AtOnce = planned(float64(d.AtOnce))
		}
		p.Draws = append(p.Draws, draw)
	}
	if p.Seconds = p.Draws[0].Seconds; r.Outcome != plan.OneBurst {
		p.LimitedBy = p.Draws[0].Bucket.ID
	}
	if r.Running > 0 && r.Outcome != plan.NotNow {
		p.Burst, p.Pace, p.Wave = planned(float64(r.Burst)), planned(r.Pace), planned(float64(r.Running))
	}
	for _, note := range r.Notes {
		p.Notes = append(p.Notes, say(wording.PlanNote(note)))
	}
	return p, nil
}

// planned is unknown for what never ends.
func planned(v float64) Figure {
	if math.IsInf(v, 0) {
		return Figure{}
	}
	return Figure{math.Round(v*1000) / 1000, Projected}
}

func (b Board) account() plan.Account {
	a := plan.Account{Region: b.Target.Region, Quotas: b.quotas, OnDemand: b.OnDemandVCPU.use(), Spot: b.SpotVCPU.use()}
	for _, bucket := range b.Buckets {
		if bucket.HasLimit() {
			a.Buckets = append(a.Buckets, bucket.traffic())
		}
	}
	for _, use := range b.OtherServices {
		id := quotas.ID(use.Service + ":" + use.Action)
		if use.Near || use.Throttled > 0 {
			a.Strained = append(a.Strained, id)
		}
		if use.Throttled > 0 && b.Watermark.Sub(use.LastThrottle) <= lullSeconds*time.Second {
			a.Refusing = append(a.Refusing, id)
		}
	}
	for _, other := range b.OtherLimits {
		a.Hit = append(a.Hit, string(other.Kind))
	}
	return a
}

func (v VCPU) use() plan.VCPUs {
	use := plan.VCPUs{InUseKnown: v.InUse.Known()}
	if v.Quota.Known() {
		use.Quota = v.Quota.Value
	}
	if use.InUseKnown {
		use.InUse = v.InUse.Value
	}
	return use
}
