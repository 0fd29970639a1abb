package demo

import (
	"github.com/headroom/headroom/internal/sim"
)

func scaleOut(t telling) []part {
	const start, seconds = -100, 125 // so that the first failures are on screen when the console opens
	grow := func(group string, tasks int) sim.Caller {
		return sim.Caller{Who: scheduler(group), Cluster: "shop", Tasks: 1, Habit: sim.Once(start, tasks, seconds), Retry: sim.Legacy}
	}
	p := alone(t.of([]sim.Caller{
		{Who: sim.Role("release-bot", "AWS CLI"), Action: "UpdateService", Cluster: "shop", Habit: sim.Once(start-3, 3, 2)},
		grow("service:checkout", 1000), grow("service:search", 700), grow("service:catalog", 300),
	}, seconds), nil)
	checkout := service{parameterCalls: 7, containers: 2, pullSeconds: 9}
	search := service{containers: 3, pullSeconds: 24, mishaps: []mishap{{0.14, hubThrottled}}}
	catalog := service{containers: 2, pullSeconds: 5, mishaps: []mishap{{0.03, noInterface}, {0.02, noImage}}}
	if t == endless { // no advice is given for a missing image, or for the odd log stream that is throttled and retried
		checkout.containers, search.containers, catalog.mishaps = 1, 1, catalog.mishaps[:1]
	}
	p[0].vcpuQuota = 6000
	p[0].services = map[string]service{"service:checkout": checkout, "service:search": search, "service:catalog": catalog}
	return p
}
