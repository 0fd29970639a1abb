package sim

import (
	"fmt"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Case is a way in which people have really been throttled, or have thought they were.
type Case struct {
	Name, About string
	Seconds     float64 // from its start to a little after its end
	Callers     func(start float64) []Caller
	Limits      map[quotas.ID]quotas.Limit // real limits that are not the defaults
}

// Role returns a caller that is a role using a tool or an SDK.
func Role(name, tool string) model.Caller { return model.Caller{Principal: name, Tool: tool} }

// Cases returns the cases. Their patterns come from public bug reports, and rates those leave out are assumed.
func Cases() []Case {
	return []Case{
		{Name: "poll-storm", About: "100 workers of one role each poll their task every second", Seconds: 150, Callers: pollStorm},
		{Name: "slow-ramp", About: "Airflow polls five more tasks each minute, and is warned of long before it throttles", Seconds: 900, Callers: slowRamp},
		{Name: "cleaner", About: "A cleaner takes every token, and the deploys get the errors", Seconds: 330, Callers: cleaner},
		{Name: "family-clash", About: "Registrations of one family clash, which no quota would help", Seconds: 30, Callers: familyClash},
		{
			Name: "event-flood", About: "RunTask is throttled well under the published limit", Seconds: 150, Callers: eventFlood,
			Limits: map[quotas.ID]quotas.Limit{quotas.FargateRunTask: {Capacity: 10, Refill: 10}},
		},
		{Name: "ec2-throttle", About: "EC2 throttles inside RunTask while the ECS buckets are fine", Seconds: 30, Callers: ec2Throttle},
		{Name: "fan-out", About: "400 single-task RunTask calls in two seconds", Seconds: 30, Callers: fanOut},
		{Name: "hidden-sweep", About: "A sweep throttles in a minute whose mean looks safe", Seconds: 60, Callers: hiddenSweep},
		{Name: "retry-storm", About: "A loop with no backoff turns a small overload into a storm", Seconds: 120, Callers: retryStorm},
	}
}

func pollStorm(start float64) []Caller {
	return []Caller{{
		Who: Role("dask-worker", "Boto3"), Action: "DescribeTasks", Cluster: "dask", Sessions: 100, Items: 1,
		Habit: Steady{From: start, To: start + 120, Rate: Flat(100)}, Retry: Standard,
	}}
}

func slowRamp(start float64) []Caller {
	const tasks, moreEachMinute, pollEvery = 60.0, 5.0, 6.0
	return []Caller{{
		Who: Role("airflow", "Airflow"), Action: "DescribeTasks", Cluster: "batch", Items: 1,
		Habit: Steady{From: start, To: start + 880, Rate: Ramp(start, tasks/pollEvery, moreEachMinute/pollEvery)}, Retry: Legacy,
	}}
}

func cleaner(start float64) []Caller {
	who, action := Role("task-def-cleaner", "aws-sdk-go"), "DeregisterTaskDefinition"
	callers := []Caller{
		{Who: who, Action: action, When: Burst(start, 20, 0.1)},
		{Who: who, Action: action, Habit: Steady{From: start + 0.1, To: start + 300, Rate: Flat(1)}},
	}
	for i := range 10 {
		callers = append(callers, Caller{
			Who: Role(fmt.Sprintf("deploy-%02d", i+1), "aws-sdk-go"), Action: "RegisterTaskDefinition",
			Habit: Once(start+10.15+25*float64(i), 1, 0.01), Retry: Retry{Attempts: 3, Base: 0.2},
		})
	}
	return callers
}

func familyClash(start float64) []Caller {
	who, action := Role("prefect-agent", "Boto3"), "RegisterTaskDefinition"
	return []Caller{
		{Who: who, Action: action, Habit: Once(start, 4, 0.9)},
		{Who: who, Action: action, Habit: Once(start, 6, 0.9), Other: model.ConcurrentRevision, OtherShare: 1},
	}
}

func eventFlood(start float64) []Caller {
	return []Caller{{
		Who: model.Caller{Principal: "media-events", Service: "EventBridge"}, Action: "RunTask", Cluster: "media",
		Sessions: 2000, Tasks: 1, Habit: Steady{From: start, To: start + 120, Rate: Flat(16)}, Other: model.VCPUQuota, OtherShare: 0.08,
	}}
}

func ec2Throttle(start float64) []Caller {
	launcher := Caller{Who: Role("dagster-daemon", "Boto3"), Action: "RunTask", Cluster: "jobs", Tasks: 1, Habit: Once(start, 85, 10)}
	failing := launcher
	failing.Habit, failing.Other, failing.OtherShare = Once(start, 15, 10), model.DownstreamThrottle, 1
	return []Caller{launcher, failing}
}

func fanOut(start float64) []Caller {
	return []Caller{{
		Who: model.Caller{Principal: "docs-builder", Service: "Step Functions"}, Action: "RunTask", Cluster: "docs",
		Sessions: 400, Tasks: 1, Habit: Once(start, 400, 2),
	}}
}

func hiddenSweep(start float64) []Caller {
	return []Caller{{Who: Role("ansible", "Boto3"), Action: "DescribeTaskDefinition", Habit: Once(start, 1000, 1000.0/30)}}
}

func retryStorm(start float64) []Caller {
	return []Caller{{
		Who: Role("queue-worker", "aws-sdk-nodejs"), Action: "DescribeServices", Cluster: "web", Sessions: 30,
		Habit: Steady{From: start, To: start + 90, Rate: Flat(32)}, Retry: HotLoop,
	}}
}
