package wording

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model/internal/plan"
	"github.com/headroom/headroom/quotas"
)

// PlanSummary says how long a job takes and what limits it.
type PlanSummary plan.Result

// PlanAdvice says how to run a job's tasks so that they fit. It is empty where the summary has said it all.
type PlanAdvice plan.Result

// PlanNote is what a plan rests on, or leaves out.
type PlanNote plan.Note

func (r PlanSummary) say(Style) Text { return plain(r.sentence()) }
func (r PlanAdvice) say(Style) Text  { return plain(r.sentence()) }
func (n PlanNote) say(Style) Text    { return plain(n.sentence()) }

func (r PlanSummary) sentence() string {
	d := r.Draws[0]
	switch r.Outcome {
	case plan.Paced:
		text := fmt.Sprintf("It takes %s, limited by %s: %s.", planTime(d.Seconds), limitName(d), drawPace(d))
		if r.OverQuota && r.Job.VCPU == 0 {
			text += " That holds only if tasks end meanwhile: the vCPU quota has no room for all at once."
		}
		return text
	case plan.InWaves:
		return fmt.Sprintf("It takes %s, limited by %s. At most %d can run at once, %s.", planTime(d.Seconds), limitName(d), d.AtOnce, capReason(d, r.Job))
	case plan.TooManyLive:
		if d.AtOnce == 0 {
			return fmt.Sprintf("It does not fit %s. Not one task can run, %s.", limitName(d), capReason(d, r.Job))
		}
		return fmt.Sprintf("It does not fit %s. At most %d can run at once, %s.", limitName(d), d.AtOnce, capReason(d, r.Job))
	case plan.NotNow:
		return notNow(d, r.Job.Traffic)
	case plan.OneBurst:
	}
	return "It fits in one burst: nothing is throttled."
}

func notNow(d plan.Draw, times float64) string {
	what, traffic := "does not fit now", "present traffic"
	if times != 1 {
		what, traffic = "does not fit", number(times)+" times the present traffic"
	}
	switch {
	case d.Kind == plan.VCPUCount:
		return fmt.Sprintf("It %s: %s leaves %s of the Fargate quota of %s vCPUs.", what, traffic, number(d.Spare.Capacity), number(d.Limit.Capacity))
	case d.Forecast:
		return fmt.Sprintf("It %s: %s is expected to throttle %s before the job is over.", what, traffic, d.Name)
	case d.Overloaded:
		return fmt.Sprintf("It %s: %s already overloads %s.", what, traffic, d.Name)
	}
	return fmt.Sprintf("It %s: %s already uses the whole refill rate of %s.", what, traffic, d.Name)
}

// planTime gives seconds, and for a long job also the minutes or hours that they make.
func planTime(seconds float64) string {
	text := number(seconds) + " s"
	switch {
	case seconds >= 2*3600:
		return fmt.Sprintf("%s (%s h)", text, number(seconds/3600))
	case seconds >= 600:
		return fmt.Sprintf("%s (%.0f min)", text, seconds/60)
	}
	return text
}

func limitName(d plan.Draw) string {
	switch d.Kind {
	case plan.Scheduler:
		return "the service scheduler"
	case plan.VCPUCount:
		return "the " + d.Name
	case plan.TokenBucket, plan.ServiceRate:
	}
	return d.Name
}

func drawPace(d plan.Draw) string {
	switch d.Kind {
	case plan.Scheduler:
		return fmt.Sprintf("it starts %s tasks a minute for each service", number(60*d.Limit.Refill))
	case plan.ServiceRate:
		return fmt.Sprintf("%s at %s a second", words.Count(int(d.Needs), "call"), number(d.Spare.Refill))
	case plan.TokenBucket, plan.VCPUCount:
	}
	return paceOf(int(d.Spare.Capacity), d.Spare.Refill, words.Unit(d.ID))
}

func paceOf(burst int, perSecond float64, unit string) string {
	pace := toKeepTo(perSecond*(1+1e-6), math.Floor)
	if burst == 0 {
		return fmt.Sprintf("%s %ss a second", pace, unit)
	}
	return fmt.Sprintf("%s at once, then %s a second", words.Count(burst, unit), pace)
}

func interval(seconds float64) string { return toKeepTo(seconds*(1-1e-6), math.Ceil) + " s" }

// toKeepTo gives three digits of a figure that the user will set, rounded to the side on which it still fits.
func toKeepTo(v float64, round func(float64) float64) string {
	if v <= 0 {
		return "0"
	}
	scale := math.Pow(10, max(0, 2-math.Floor(math.Log10(v))))
	return strconv.FormatFloat(round(v*scale)/scale, 'f', -1, 64)
}

func capReason(d plan.Draw, job plan.Job) string {
	if d.Kind == plan.VCPUCount && d.AtOnce == 0 {
		return fmt.Sprintf("since each needs %s vCPUs and %s are left", number(job.VCPU), number(d.Spare.Capacity))
	}
	if d.Kind == plan.VCPUCount {
		return fmt.Sprintf("since the job needs %s vCPUs and %s are left", number(d.Needs), number(d.Spare.Capacity))
	}
	return fmt.Sprintf("since each is described every %s s and %s calls a second are left", number(job.Poll.Seconds()), number(d.Spare.Refill))
}

func (r PlanAdvice) sentence() string {
	job, slowest := r.Job, r.Draws[0]
	pace := paceOf(r.Burst, r.Pace, "task")
	switch {
	case r.Outcome == plan.NotNow || r.Outcome == plan.OneBurst || r.Running == 0:
		return ""
	case r.Outcome == plan.TooManyLive && r.ServicesAtOnce > 0 && job.MaxPercent > 0:
		return fmt.Sprintf("Deploy %s at a time, lower the maximum percent, or raise the limit.", words.Count(r.ServicesAtOnce, "service"))
	case r.Outcome == plan.TooManyLive && job.MaxPercent > 0 && job.Tasks+job.Pods == 0 && slowest.Kind == plan.VCPUCount:
		return "Lower the maximum percent, or raise the limit."
	case r.Outcome == plan.TooManyLive:
		return fmt.Sprintf("Run them in waves of %d, or raise the limit. To see how long the waves take, give the duration of a task.", r.Running)
	case r.Waves > 1 && r.Burst >= r.Running:
		return fmt.Sprintf("Run %d waves of up to %s, starting a task as soon as one ends.", r.Waves, words.Count(r.Running, "task"))
	case r.Waves > 1:
		return fmt.Sprintf("Run %d waves of up to %d, starting a task as soon as one ends: %s.", r.Waves, r.Running, pace)
	case job.Tasks+job.Pods == 0 && r.ServicesStarting < job.Services && slowest.Kind != plan.Scheduler:
		return r.servicePace()
	case job.Tasks+job.Pods == 0, r.Burst >= r.Running, slowest.ID.CountsTasks() && slowest.Spare == quotas.Limit{Capacity: float64(r.Burst), Refill: r.Pace}:
		return ""
	}
	return "Start " + pace + "."
}

// servicePace says how to hold the scheduler, which has no pace to set, to the plan's.
func (r PlanAdvice) servicePace() string {
	job := r.Job
	switch {
	case job.TasksEach <= r.Together:
		return fmt.Sprintf("Update one service every %s.", interval(float64(job.TasksEach)/r.Pace))
	case r.ServicesStarting > 0:
		return fmt.Sprintf("Keep to %s starting tasks at a time, which takes %s.", words.Count(r.ServicesStarting, "service"), planTime(r.InTurns))
	}
	return fmt.Sprintf("The scheduler is faster than that, so add %s every %s.", words.Count(r.Together, "task"), interval(float64(r.Together)/r.Pace))
}

func (n PlanNote) sentence() string {
	switch n.Kind {
	case plan.TrafficUnknown:
		return n.Limit.Name + ": present traffic is not fully known, so the job may take longer."
	case plan.AlreadyTroubled:
		return n.Limit.Name + " has been throttled or at risk without the job, which would make that worse."
	case plan.ConfirmDefault:
		return fmt.Sprintf("%s: the plan assumes the default, a %s. Confirm it in Service Quotas.", n.Limit.Name, burstAndRefill(n.Limit.Limit))
	case plan.NoBurstKnown:
		return fmt.Sprintf("%s: %s a second is AWS's default, with no burst published. Other users in the account share it.", n.Limit.Name, number(n.Limit.Limit.Refill))
	case plan.LimitLower:
		return fmt.Sprintf("%s: the plan assumes a limit of %s, because that fits the throttles that were seen.", n.Limit.Name, n.Limit.Limit)
	case plan.OtherLimitsHit:
		return fmt.Sprintf("Present traffic already runs into other limits (%s), and the job may too: `headroom report` has the advice.", strings.Join(n.Kinds, ", "))
	case plan.QuotaUnknown:
		return fmt.Sprintf("The job needs %s vCPUs to run all at once, and the Fargate vCPU quota is not known. Give the quota, or add a live source to read it.", number(n.Needs))
	case plan.UseUnknown:
		return "The vCPUs in use are not known, so the plan assumes that the whole quota is free."
	case plan.OldTasksHold:
		return fmt.Sprintf("The tasks that the deploy replaces hold at least %s vCPUs, which count as in use.", number(n.Needs))
	case plan.SizeUnknown:
		return sizeUnknown(n)
	case plan.SizeAssumed:
		return fmt.Sprintf("The plan assumes the smallest tasks, of %v vCPUs each. If yours are larger, give their vCPUs, since fewer will fit.", plan.SmallestVCPU)
	case plan.RollingWaves:
		if n.Each == 0 {
			return "The maximum percent leaves no room for a new task, so old ones must stop first. That wait is not counted."
		}
		return fmt.Sprintf("Each service replaces its tasks in %d rounds of %d, and waits for each to be healthy. That wait is not counted.", n.Count, n.Each)
	case plan.SmallerCalls:
		return fmt.Sprintf("Start at most %s in each RunTask: there is no room for more together.", words.Count(n.Count, "task"))
	case plan.SharedPace:
		return fmt.Sprintf("The pace is for all parts of the job together. RunTask's share is %s.", paceOf(n.Count, n.Pace, "task"))
	case plan.CallsFirst:
		return fmt.Sprintf("Make the other calls on %s before the tasks start, since their polls need its refill.", n.Limit.Name)
	case plan.BatchPolls:
		return fmt.Sprintf("One DescribeTasks can name %d tasks: poll them in batches, and far more can run.", plan.TasksPerDescribe)
	case plan.Registrations:
		return fmt.Sprintf("If each service gets a new task definition, add the calls RegisterTaskDefinition=%d.", n.Count)
	case plan.SchedulerRate:
		return schedulerRate(n.Rate)
	case plan.InstanceRoom:
		return "The plan assumes that your instances have room for the tasks. The wait for new instances is not counted."
	case plan.LaunchesSlower:
	}
	return "Real launches can be slower: image pulls, health checks and load balancers all take time."
}

func schedulerRate(rate quotas.ServiceRate) string {
	text := fmt.Sprintf("Each service starts at most %s tasks a minute. That is ", number(rate.PerMinute))
	switch {
	case rate.Origin == quotas.Applied:
		return text + "this account's own rate, from Service Quotas."
	case rate.Read:
		return text + "the default in Service Quotas for this Region."
	}
	return text + "AWS's published rate for this Region. The account's own was not read from Service Quotas."
}

func sizeUnknown(n PlanNote) string {
	text := fmt.Sprintf("The Fargate vCPU quota is %s, with %s left.", number(n.Quota), number(n.Left))
	if n.Needs > n.Left {
		return fmt.Sprintf("%s Even the smallest tasks would need %s, so they cannot all run at once. Give the tasks' vCPUs and duration to plan them in waves.", text, number(n.Needs))
	}
	return text + " Give the tasks' vCPUs to check the job against it."
}

// JobMistake says what is wrong with a job. Name gives a field as the user knows it.
func JobMistake(m plan.Mistake, name func(plan.Field) string) string {
	figure := func(v float64) string {
		if m.Field != plan.Duration && m.Field != plan.Poll {
			return strconv.FormatFloat(v, 'f', -1, 64)
		}
		if days := v / (24 * 3600); days >= 1 && days == math.Trunc(days) {
			return fmt.Sprintf("%.0fd", days)
		}
		return fmt.Sprintf("%gs", v)
	}
	either := func(fields ...plan.Field) string {
		names := make([]string, len(fields))
		for i, f := range fields {
			names[i] = name(f)
		}
		last := len(names) - 1
		if last == 0 {
			return names[0]
		}
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	switch m.Kind {
	case plan.OutOfRange:
		return fmt.Sprintf("%s must be from %s to %s, not %s", name(m.Field), figure(m.Least), figure(m.Most), figure(m.Got))
	case plan.Lacks:
		return fmt.Sprintf("%s needs %s", name(m.Field), either(m.Needs...))
	case plan.Excludes:
		return fmt.Sprintf("%s cannot be used with %s", name(m.Field), either(m.Needs...))
	case plan.UnknownAction:
		return fmt.Sprintf("%s: action %q has no published limit", name(m.Field), m.Action)
	case plan.Empty:
	}
	return "a plan needs a job: give " + either(plan.Tasks, plan.Services, plan.Pods, plan.Calls)
}
