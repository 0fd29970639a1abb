package demo

import (
	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/quotas"
)

// Scenario is a story that the simulated account plays. Its times count from when the console opens.
type Scenario struct {
	Name, About string
	// Bucket is the one to open on, in the first account. It is empty if the story is of launches and no bucket.
	Bucket quotas.ID
	Watch  string // what to watch for, in one line

	seconds float64 // until the story has been told
	parts   func(telling) []part
}

// telling is how long a story's trouble lasts.
type telling bool

const (
	once    telling = false // it ends, for a report or an export
	endless telling = true  // it goes on until it is cured, for the console
)

// staging is how one of the simulator's cases is shown.
type staging struct {
	start  float64
	every  float64 // seconds after which its bursts come again: too soon for the calm between to pass for a cure
	bucket quotas.ID
	watch  string
}

var stagings = map[string]staging{
	"poll-storm":   {6, 0, "cluster-resource-read", "100 pollers start and empty this bucket. Then press F."},
	"slow-ramp":    {-11 * 60, 0, "cluster-resource-read", "the forecast comes true in 3 minutes. Press > to get there, then F."},
	"cleaner":      {6, 250, "task-definition-modify", "a cleaner takes every token, and deploys are throttled. Then press F."},
	"family-clash": {6, 15, "task-definition-modify", "registrations fail, yet this bucket never empties. Then press F."},
	"event-flood":  {6, 0, quotas.FargateRunTask, "RunTask is throttled below its published limit. Then press F."},
	"ec2-throttle": {6, 15, quotas.FargateRunTask, "launches fail in EC2 while this bucket stays full. Then press F."},
	"fan-out":      {6, 28, quotas.FargateRunTask, "400 RunTask calls at once empty this bucket. Then press F."},
	"hidden-sweep": {6, 52, "task-definition-read", "a sweep is throttled, though its mean is under the limit. Then press F."},
	"retry-storm":  {6, 0, "service-read", "retries with no backoff turn an overload into a storm. Then press F."},
}

// Scenarios returns the scenarios. The first is the default.
func Scenarios() []Scenario {
	scenarios := []Scenario{{
		Name: "growing-sweep", About: "A proxy makes more and more calls, until a deploy is throttled as headroom forecast",
		Bucket: "service-read", Watch: "the next sweep empties this bucket, as forecast. Then press F.",
		seconds: 85, parts: func(t telling) []part { return alone(growingSweep(t), nil) },
	}}
	for _, c := range sim.Cases() {
		scenarios = append(scenarios, staged(c, stagings[c.Name]))
	}
	return append(scenarios,
		Scenario{
			Name: "event-storm", About: "Each container instance event starts a Lambda function's sweep, and a scale-out starts dozens",
			Bucket: "cluster-resource-read", Watch: "each event starts a sweep. Press i to see the trigger, then F.",
			seconds: 30, parts: eventStorm,
		},
		Scenario{
			Name: "scale-out", About: "2,000 tasks launch within ECS's limits, but hundreds fail to start because SSM and others throttle",
			Watch:   "tasks fail while ECS's buckets are fine. Press u for why, then F.",
			seconds: 180, parts: scaleOut,
		},
		Scenario{
			Name: "fleet", About: "Six accounts with three weeks of data; one is days away from being throttled",
			Bucket: "service-read", Watch: "this sweep grows each day. Press t for the trend, or ) to bring it on.",
			seconds: 30, parts: fleet,
		},
		Scenario{
			Name: "estate", About: "30 accounts; the worst has 40 callers and several incidents at once",
			Bucket: "service-read", Watch: "of 30 accounts, this one is throttled now. Press o for all, or F.",
			seconds: 30, parts: estate,
		},
	)
}

func staged(c sim.Case, s staging) Scenario {
	return Scenario{
		Name: c.Name, About: c.About, Bucket: s.bucket, Watch: s.watch, seconds: s.start + c.Seconds,
		parts: func(t telling) []part { return alone(t.of(c.Callers(s.start), s.every), c.Limits) },
	}
}

// of returns callers as this telling has them. In an endless one, bursts come again every so many seconds.
func (t telling) of(callers []sim.Caller, every float64) []sim.Caller {
	if t == endless {
		return sim.Endless(callers, every)
	}
	return callers
}
