package demo

import (
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/internal/sim"
)

func growing(now, perDay float64) func(float64) float64 {
	return func(days float64) float64 { return now + perDay*days }
}

// changing is one size between two days, and another outside them.
func changing(usual, from, to, then float64) func(float64) float64 {
	return func(days float64) float64 {
		if days >= from && days < to {
			return then
		}
		return usual
	}
}

func fleet(t telling) []part {
	inventory, terraform := sim.Role("inventory-sync", "Boto3"), sim.Role("deploy-ci", "Terraform")
	monitor := job{sim.Role("monitoring", "aws-sdk-go"), "DescribeClusters", 0, 80, growing(24, 0), 0}
	// The past has only a few runs a day of what lightUse does all the time, since those set the same headroom.
	lightPast := []job{
		{monitor.who, "DescribeServices", 0, 60, growing(15, 0), 600}, {monitor.who, "ListTasks", 0, 3, growing(3, 0), 600},
		{terraform, "UpdateService", 0, 8, growing(4, 0), 600},
	}
	var parts []part
	for n, account := range []struct {
		alias, region string
		jobs          []job
	}{
		{"shop-prod", "us-east-1", []job{{inventory, "DescribeServices", 0, 200, growing(91, 2.6), 0}, {terraform, "UpdateService", 0, 20, growing(22, 0), 0}, monitor}},
		{"data-prod", "us-west-2", []job{{sim.Role("airflow", "Airflow"), "RunTask", 5, 10, growing(17, 0.25), 0}, monitor}},
		{"payments-prod", "eu-west-1", []job{{terraform, "DescribeTaskDefinition", 0, 100, changing(28, -pastDays-1, -5, 85), 0}, monitor}},
		{"media-prod", "eu-west-1", []job{{inventory, "DescribeTasks", 0, 200, changing(45, -9.1, -8.9, 190), 0}, monitor}},
		{"shop-staging", "us-east-1", []job{{inventory, "DescribeServices", 0, 200, growing(30, 0), 0}}},
		{"sandbox", "ap-southeast-2", []job{{terraform, "UpdateService", 0, 20, growing(8, 0), 0}}},
	} {
		p := member(n, account.alias, account.region, lightUse(0.1)...)
		p.past = slices.Concat(account.jobs, lightPast)
		for _, j := range account.jobs {
			p.callers = append(p.callers, j.caller(-prelude, sim.Never, rand.New(rand.NewPCG(uint64(n), 3))))
		}
		parts = append(parts, p)
	}
	if t == endless { // the sweep that grows comes too seldom to be watched, so the console has it often
		sync := parts[0].past[0]
		parts[0].callers = append(parts[0].callers, sync.calling(sim.Sweeps{From: 10, To: sim.Never, Period: 30, Size: sim.Flat(sync.size(0)), Rate: sync.rate}))
	}
	return parts
}
