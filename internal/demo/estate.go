package demo

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// member is the nth account of an organisation.
func member(n int, alias, region string, callers ...sim.Caller) part {
	account := fmt.Sprintf("%04d%04d%04d", 1111*(n%9+1), 1111*(n/9+1), 7000+n)
	return part{target: model.Target{Account: account, Region: region}, alias: alias, callers: callers}
}

// lightUse is an account with a monitor and the odd deploy. Its load is from 0 to 1.
func lightUse(load float64) []sim.Caller {
	return []sim.Caller{
		{Who: sim.Role("monitoring", "aws-sdk-go"), Action: "DescribeServices", Cluster: "web", Items: 10, Habit: every(60*load, 240, 8+70*load, 60)},
		{Who: sim.Role("monitoring", "aws-sdk-go"), Action: "ListTasks", Cluster: "web", Habit: random(0.1)},
		{Who: sim.Role("deploy-ci", "Terraform"), Action: "UpdateService", Cluster: "web", Habit: every(400*load, 900, 3+12*load, 8)},
	}
}

func estate(t telling) []part {
	teams := []string{"shop", "payments", "search", "data", "media", "identity", "mobile", "ml", "billing", "platform"}
	regions := []string{"us-east-1", "eu-west-1", "us-west-2", "ap-southeast-2"}
	var parts []part
	for _, stage := range []string{"prod", "staging", "dev"} {
		for _, team := range teams {
			n := len(parts)
			parts = append(parts, member(n, team+"-"+stage, regions[n%len(regions)], lightUse(float64(n*7%30)/30)...))
		}
	}
	parts[0].callers = slices.Concat(background(), crowd(), badNight(t))
	for n, trouble := range map[int]sim.Caller{
		3:  {Who: sim.Role("airflow", "Airflow"), Action: "DescribeTasks", Cluster: "etl", Items: 1, Habit: sim.Steady{From: -600, To: 600, Rate: sim.Ramp(0, 19, 1.5)}, Retry: sim.Legacy},
		4:  wave(-1100),
		12: sweep(-420),
	} {
		parts[n].callers = append(parts[n].callers, trouble)
	}
	return parts
}

// crowd is the teams' own deploys and scripts, people, and AWS's services. None of them is near a limit.
func crowd() []sim.Caller {
	serviceRole := func(role, service string) model.Caller {
		return model.Caller{Principal: "AWSServiceRoleFor" + role, Service: service}
	}
	person := func(name, tool string) model.Caller {
		return model.Caller{Principal: "AWSReservedSSO_PowerUserAccess_5d1c0a9e7b3f2468", Person: name, Tool: tool}
	}
	callers := []sim.Caller{
		{Who: serviceRole("ApplicationAutoScaling_ECSService", "ECS Service Auto Scaling"), Action: "DescribeServices", Habit: random(1.2)},
		{Who: serviceRole("Config", "AWS Config"), Action: "ListTagsForResource", Habit: every(20, 300, 30, 15)},
		{Who: serviceRole("ComputeOptimizer", "Compute Optimizer"), Action: "ListServices", Habit: random(0.1)},
		{Who: serviceRole("AmazonGuardDuty", "GuardDuty"), Action: "DescribeTaskDefinition", Habit: random(0.2)},
		{Who: person("on-call@example.com", "AWS console"), Action: "DescribeServices", Habit: sim.Steady{From: -400, To: sim.Never, Rate: sim.Flat(0.8), Random: true}},
		{Who: person("developer", "AWS CLI"), Action: "DescribeTasks", Habit: random(0.05)},
	}
	for i, name := range []string{
		"accounts", "basket", "catalog", "checkout", "coupons", "email", "feed", "fraud", "gateway", "images", "inventory", "invoices", "ledger",
		"orders", "pricing", "profiles", "ratings", "refunds", "reports", "returns", "search", "sessions", "shipping", "tax", "wishlist",
	} {
		who := sim.Role("github-deploy-"+name, []string{"AWS CLI", "aws-sdk-nodejs", "Boto3"}[i%3])
		callers = append(callers,
			sim.Caller{Who: who, Action: "RegisterTaskDefinition", Habit: random(0.004), Retry: sim.Standard},
			sim.Caller{Who: who, Action: "DescribeServices", Cluster: "web", Items: 1, Habit: random(0.12), Retry: sim.Standard})
	}
	return callers
}

// badNight is one Terraform apply that empties four buckets, a launch wave, and a proxy that is throttling now.
func badNight(t telling) []sim.Caller {
	const applied = -900
	apply := func(action string, after float64, calls int, seconds float64) sim.Caller {
		return sim.Caller{
			Who: sim.Role("atlantis", "Terraform"), Action: action, Cluster: "web", Items: 1,
			Habit: sim.Once(applied+after, calls, seconds), Retry: sim.Legacy,
		}
	}
	// In the console the proxy is the one trouble that goes on here, and it has room to be paced.
	period, polls := 15.0, sim.Ramp(0, 17, 1)
	if t == endless {
		period, polls = 20, sim.Flat(9)
	}
	return []sim.Caller{
		apply("DescribeTaskDefinition", 0, 420, 9), apply("ListTagsForResource", 6, 300, 8),
		apply("RegisterTaskDefinition", 30, 70, 14), apply("UpdateService", 50, 140, 10),
		wave(-380),
		{
			Who: sim.Role("traefik-task", "aws-sdk-go"), Action: "DescribeServices", Cluster: "web", Sessions: 3, Items: 1,
			Habit: sim.Sweeps{From: -247, To: sim.Never, Period: period, Size: sim.Flat(220), Rate: 38}, Retry: sim.Standard,
		},
		{
			Who: sim.Role("airflow", "Airflow"), Action: "DescribeTasks", Cluster: "batch", Sessions: 4, Items: 1,
			Habit: sim.Steady{From: -600, To: 900, Rate: polls}, Retry: sim.Legacy,
		},
	}
}
