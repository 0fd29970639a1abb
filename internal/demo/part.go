package demo

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const day = 24 * 60 * 60

// pastDays is how many whole days a scenario with a past has behind it.
const pastDays = 21

// prelude is how many seconds have already happened when the console opens.
const prelude = 31 * 60

// part is what one account and Region does in a scenario.
type part struct {
	target    model.Target
	alias     string
	callers   []sim.Caller
	programs  []sim.Program
	events    []sim.Events
	limits    map[quotas.ID]quotas.Limit // real limits that are not the defaults
	vcpuQuota float64                    // 1,000 if 0
	services  map[string]service         // by task group; those whose calls to other services are played too
	past      []job                      // what it did in the weeks before
}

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
	return j.calling(sim.Sweeps{From: first, To: to, Period: period, Size: size, Rate: j.rate})
}

func (j job) calling(runs sim.Sweeps) sim.Caller {
	return sim.Caller{Who: j.who, Action: j.action, Cluster: "main", Items: 1, Tasks: j.tasks, Retry: sim.Standard, Habit: runs}
}

// cast returns each caller that a fix could name.
func (p part) cast() (all []model.Caller) {
	for _, c := range append(slices.Clip(p.callers), wave(0), sweep(0)) {
		all = append(all, c.Who)
	}
	for _, program := range p.programs {
		all = append(all, program.Who)
	}
	slices.SortFunc(all, func(a, b model.Caller) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.Compact(all)
}
