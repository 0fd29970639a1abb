package demo

import (
	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// alone is the one part of a scenario that plays in a single account.
func alone(callers []sim.Caller, limits map[quotas.ID]quotas.Limit) []part {
	return []part{{target: sim.Target, callers: append(background(), callers...), limits: limits}}
}

func growingSweep(t telling) []sim.Caller {
	// The sweep before the console opens just fits, and the one 8 s after it does not.
	growth, largest := sim.Ramp(8, 210, 56), 266.0
	size := func(at float64) float64 { return max(42, min(largest, growth(at))) }
	// A report has a second bucket at risk. The console has one trouble, which soon stops growing, so that its cure is plain.
	polls := func(at float64) float64 { return max(2, sim.Ramp(0, 16.5, 0.8)(at)) }
	if t == endless {
		polls, largest = sim.Flat(9), 238
	}
	return []sim.Caller{
		{
			Who: sim.Role("traefik-task", "aws-sdk-go"), Action: "DescribeServices", Cluster: "web", Sessions: 2, Items: 1,
			Habit: sim.Sweeps{From: 8 - prelude, To: sim.Never, Period: 30, Size: size, Rate: 40}, Retry: sim.Standard,
		},
		{
			Who: sim.Role("deploy-ci", "Terraform"), Action: "DescribeServices", Cluster: "web", Items: 1,
			Habit: sim.Steady{From: -prelude, To: sim.Never, Rate: sim.Flat(1.5)}, Retry: sim.Standard,
		},
		{
			Who: sim.Role("airflow", "Airflow"), Action: "DescribeTasks", Cluster: "batch", Sessions: 4, Items: 1,
			Habit: sim.Steady{From: -prelude, To: sim.Never, Rate: polls}, Retry: sim.Legacy,
		},
	}
}

// every is a sweep that has been running since some seconds into the prelude.
func every(first, period, size, rate float64) sim.Habit {
	return sim.Sweeps{From: first - prelude, To: sim.Never, Period: period, Jitter: 0.5, Size: sim.Flat(size), Rate: rate}
}

func random(rate float64) sim.Habit {
	return sim.Steady{From: -prelude, To: sim.Never, Rate: sim.Flat(rate), Random: true}
}

// background is the harmless traffic of an account in use.
func background() []sim.Caller {
	monitor := sim.Role("monitoring", "aws-sdk-go")
	return []sim.Caller{
		{Who: monitor, Action: "DescribeClusters", Habit: every(3, 60, 24, 80)},
		{Who: monitor, Action: "ListTasks", Cluster: "web", Habit: random(0.3)},
		{Who: sim.Role("ecs-instance", "ECS agent"), Action: "SubmitTaskStateChange", Cluster: "legacy", Sessions: 12, Habit: random(1.5)},
		{Who: sim.Role("deploy-ci", "Terraform"), Action: "UpdateService", Cluster: "web", Habit: every(170, 420, 14, 8)},
		{Who: sim.Role("batch-runner", "Boto3"), Action: "RunTask", Cluster: "batch", Tasks: 6, Spot: true, Habit: every(41, 90, 8, 9), Retry: sim.Legacy},
		{Who: scheduler("service:web"), Cluster: "web", Tasks: 1, Habit: every(100, 140, 45, 40), Retry: sim.Legacy},
	}
}

func wave(at float64) sim.Caller {
	return sim.Caller{
		Who: model.Caller{Principal: "nightly-batch", Service: "Step Functions"}, Action: "RunTask", Cluster: "batch",
		Sessions: 40, Tasks: 10, Habit: sim.Once(at, 30, 6), Retry: sim.Standard,
	}
}

func sweep(at float64) sim.Caller {
	return sim.Caller{
		Who: sim.Role("inventory-script", "Boto3"), Action: "DescribeTaskDefinition",
		Habit: sim.Once(at, 240, 7), Retry: sim.Standard,
	}
}
