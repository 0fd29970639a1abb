package model_test

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

func TestRefusalsOnALaunchsPathAreARiskUntilTaskEventsShowWhatTheyCost(t *testing.T) {
	refused := func(service, action string, edit func(*model.Call)) []model.Call {
		return edited(to(service, throttled(calls(6, action, 200))), func(_ int, c *model.Call) { edit(c) })
	}
	agent := func(c *model.Call) { c.Caller = sim.Role("execution", "Fargate agent") }
	task := func(c *model.Call) { c.Session = taskID("web", 1) }
	stranger := func(*model.Call) {}
	ecs := calls(1, "ListClusters", 5)
	for name, tt := range map[string]struct {
		records []model.Call
		want    model.State
	}{
		"the agent's secrets":             {refused("ssm", "GetParameters", agent), model.StateAtRisk},
		"a task's log stream":             {refused("logs", "CreateLogStream", task), model.StateAtRisk},
		"ECS's network interface":         {byECS(refused("ec2", "CreateNetworkInterface", stranger)), model.StateAtRisk},
		"anyone's, while tasks start":     {append(refused("ssm", "GetParameters", stranger), runTasks(1, 1, 0, 150)...), model.StateAtRisk},
		"anyone's, long after they did":   {append(refused("ssm", "GetParameters", stranger), runTasks(1, 1, 0, 50)...), model.StateOK},
		"a running task's own parameter":  {refused("ssm", "GetParameter", task), model.StateOK},
		"off the path":                    {refused("dynamodb", "Query", task), model.StateOK},
		"a limit that ECS does not use":   {append(refused("elasticloadbalancing", "DescribeTargetHealth", stranger), runTasks(1, 1, 0, 150)...), model.StateOK},
		"a task that asks load balancing": {refused("elasticloadbalancing", "DescribeTargetHealth", task), model.StateOK},
		"the scheduler's Cloud Map calls": {byECS(refused("servicediscovery", "RegisterInstance", stranger)), model.StateAtRisk},
		"those, which ECS says it retries": {append(byECS(refused("servicediscovery", "RegisterInstance", stranger)),
			serviceEvents(1, "SERVICE_DISCOVERY_OPERATION_THROTTLED", "", 201)...), model.StateOK},
		"with task events": {append(refused("ssm", "GetParameters", agent), taskEvents(1, "web", 190, 191)...), model.StateOK},
	} {
		equal(t, name, snapshotOf(ecs, tt.records).State, tt.want)
	}

	trail := delivery(model.ShowsCalls, 300, slices.Concat(ecs, refused("ssm", "GetParameters", agent)))
	says(t, liveSnapshot(400, trail).Verdict, "SSM throttled GetParameters 6 times", "Tasks may have failed to start")
	for from, want := range map[float64]model.State{100: model.StateOK, 250: model.StateAtRisk} {
		queue := delivery(model.ShowsLaunches|model.NoLookBack, 390, taskEvents(1, "web", 280, 281))
		queue.Feed.Name, queue.Covered = "sqs", span(from, 390)
		equal(t, "beside a queue", liveSnapshot(400, trail, queue).State, want)
	}
}
