package demo

import (
	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// eventStorm is a Lambda function that counts a cluster's spare room again for each container instance event.
// One run is harmless, but each scale-out of the hosts starts dozens at once.
func eventStorm(t telling) []part {
	// The hosts scale out just before the console opens.
	const opening, apart = -45, 420
	p := alone([]sim.Caller{{
		Who: sim.Role("deploy-ci", "Terraform"), Action: "DescribeTasks", Cluster: "hosts", Items: 1,
		Habit: random(1.5), Retry: sim.Standard,
	}}, nil)
	changes := sim.Events{Action: model.InstanceChanged, Cluster: "hosts"}
	strays, storm := changes, changes
	strays.Count, strays.From, strays.Over, strays.Every = 4, opening-4*apart+60, apart-80, apart
	if storm.Count, storm.From, storm.Over = 45, opening, 35; t == endless {
		storm.Every = 50
	}
	p[0].events = []sim.Events{strays, storm}
	p[0].programs = []sim.Program{{
		Who: sim.Role("capacity-counter", "Boto3"), ToolVersion: "1.40.4", Session: "capacity-counter",
		Client: model.Client{SDK: "boto3", RetryMode: "legacy", Lambda: true}, Retry: sim.Legacy,
		On: sim.Trigger{Kind: model.ServiceEvent, Action: model.InstanceChanged}, Delay: 0.3, Lag: 0.4, Overlap: 1000, From: -prelude, To: sim.Never,
		Action: "DescribeTasks", Cluster: "hosts", Items: 100, Calls: 30, Workers: 1,
	}}
	return p
}
