package demo

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

const (
	day = 24 * 60 * 60
	// pastDays is how many whole days a scenario with a past has behind it.
	pastDays = 21
)

// job is a sweep that runs a few times a day, and last ran some minutes before the console opens.
type job struct {
	who    model.Caller
	action string
	tasks  int                        // in each launch
	rate   float64                    // calls a second while it runs
	size   func(days float64) float64 // calls in a run, so many days from now
	early  float64                    // seconds by which it runs before the others
}

// caller plays the job's runs from one time to another.
func (j job) caller(from, to float64, chance *rand.Rand) sim.Caller {
	const period, lastRun, wobble = day / 3, -200, 0.01
	size := func(at float64) float64 { return j.size(at/day) * (1 + wobble*chance.NormFloat64()) }
	first := lastRun - j.early + period*math.Ceil((from-lastRun+j.early)/period)
	return sim.Caller{
		Who: j.who, Action: j.action, Cluster: "main", Items: 1, Tasks: j.tasks, Retry: sim.Standard,
		When: sim.Sweeps{From: first, To: to, Period: period, Size: size, Rate: j.rate}.Schedule(),
	}
}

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

func fleet() []part {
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
			p.callers = append(p.callers, j.caller(-history, sim.Never, rand.New(rand.NewPCG(uint64(n), 3))))
		}
		parts = append(parts, p)
	}
	return parts
}

// HasPast reports whether the scenario has weeks behind it.
func (a *Account) HasPast() bool {
	return slices.ContainsFunc(a.sites, func(s *site) bool { return len(s.past) > 0 })
}

// Past yields each account's records from before those of Delivered or Play, and the share that is then done.
// They are simulated only now, so that the console opens without them.
func (a *Account) Past() iter.Seq2[model.Batch, float64] {
	a.mu.Lock()
	origin := a.origin
	a.mu.Unlock()
	span := model.Span{From: origin.Truncate(day*time.Second).AddDate(0, 0, -pastDays), To: origin.Add(-history * time.Second)}
	return func(yield func(model.Batch, float64) bool) {
		for i, s := range a.sites {
			seed := a.seedOf(len(a.sites) + i)
			past, chance := part{target: s.target}, rand.New(rand.NewPCG(seed, 3))
			for _, j := range s.past {
				past.callers = append(past.callers, j.caller(span.From.Sub(origin).Seconds(), -history, chance))
			}
			b := model.Batch{Feed: model.Feed{Target: s.target}, Calls: newSite(past, seed).appendUntil(nil, origin, -history), Covered: span}
			b.Input.Records = len(b.Calls)
			if len(b.Calls) > 0 && !yield(b, float64(i+1)/float64(len(a.sites))) {
				return
			}
		}
	}
}
