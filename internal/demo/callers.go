package demo

import (
	"math"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// alone is the one part of a scenario that plays in a single account.
func alone(callers []sim.Caller, limits map[quotas.ID]quotas.Limit) []part {
	return []part{{target: sim.Target, callers: append(background(), callers...), limits: limits}}
}

// cycle repeats a curve every so many seconds, so that a demo left running tells its story again.
func cycle(curve sim.Curve) sim.Curve {
	const seconds, after = 2400, 600
	return func(at float64) float64 { return curve(math.Mod(at+seconds-after, seconds) + after - seconds) }
}

func growingSweep() []sim.Caller {
	// The sweep before the console opens just fits, and the one 8 s after it does not.
	growth := sim.Ramp(8, 210, 56)
	size := cycle(func(at float64) float64 { return max(42, min(266, growth(at))) })
	return []sim.Caller{
		{
			Who: sim.Role("traefik-task", "aws-sdk-go"), Action: "DescribeServices", Cluster: "web", Sessions: 2, Items: 1,
			When: sim.Sweeps{From: 8 - prelude, To: sim.Never, Period: 30, Size: size, Rate: 40}.Schedule(), Retry: sim.Standard,
		},
		{
			Who: sim.Role("deploy-ci", "Terraform"), Action: "DescribeServices", Cluster: "web", Items: 1,
			When: sim.Even(-prelude, sim.Never, sim.Flat(1.5)), Retry: sim.Standard,
		},
		{
			Who: sim.Role("airflow", "Airflow"), Action: "DescribeTasks", Cluster: "batch", Sessions: 4, Items: 1,
			When: sim.Even(-prelude, sim.Never, cycle(func(at float64) float64 { return max(2, sim.Ramp(0, 16.5, 0.8)(at)) })), Retry: sim.Legacy,
		},
	}
}

// every is a sweep that has been running since some seconds into the prelude.
func every(first, period, size, rate float64) sim.Schedule {
	return sim.Sweeps{From: first - prelude, To: sim.Never, Period: period, Jitter: 0.5, Size: sim.Flat(size), Rate: rate}.Schedule()
}

func random(rate float64) sim.Schedule { return sim.Random(-prelude, sim.Never, sim.Flat(rate)) }

// background is the harmless traffic of an account in use.
func background() []sim.Caller {
	monitor := sim.Role("monitoring", "aws-sdk-go")
	return []sim.Caller{
		{Who: monitor, Action: "DescribeClusters", When: every(3, 60, 24, 80)},
		{Who: monitor, Action: "ListTasks", Cluster: "web", When: random(0.3)},
		{Who: sim.Role("ecs-instance", "ECS agent"), Action: "SubmitTaskStateChange", Cluster: "legacy", Sessions: 12, When: random(1.5)},
		{Who: sim.Role("deploy-ci", "Terraform"), Action: "UpdateService", Cluster: "web", When: every(170, 420, 14, 8)},
		{Who: sim.Role("batch-runner", "Boto3"), Action: "RunTask", Cluster: "batch", Tasks: 6, Spot: true, When: every(41, 90, 8, 9), Retry: sim.Legacy},
		{Who: scheduler("service:web"), Cluster: "web", Tasks: 1, When: every(100, 140, 45, 40), Retry: sim.Legacy},
	}
}

func wave(at float64) sim.Caller {
	return sim.Caller{
		Who: model.Caller{Principal: "nightly-batch", Service: "Step Functions"}, Action: "RunTask", Cluster: "batch",
		Sessions: 40, Tasks: 10, When: sim.Burst(at, 30, 6), Retry: sim.Standard,
	}
}

func sweep(at float64) sim.Caller {
	return sim.Caller{
		Who: sim.Role("inventory-script", "Boto3"), Action: "DescribeTaskDefinition",
		When: sim.Burst(at, 240, 7), Retry: sim.Standard,
	}
}
