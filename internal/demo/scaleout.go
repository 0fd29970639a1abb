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
	p[0].vcpuQuota, p[0].services = 6000, map[string]service{
		"service:checkout": {parameterCalls: 7, containers: 2, pullSeconds: 9},
		"service:search":   {containers: 3, pullSeconds: 24, mishaps: []mishap{{0.14, hubThrottled}}},
		"service:catalog":  {containers: 2, pullSeconds: 5, mishaps: []mishap{{0.03, noInterface}, {0.02, noImage}}},
	}
	return p
}
