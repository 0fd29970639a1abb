package sim

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/model"
)

// adaptiveRetries is the kind of the change that a remedy gives as "backoff" with a setting.
const adaptiveRetries = "adaptive"

// ChangesOf returns a remedy's changes. It tells a switch to adaptive retries, which only its setting shows, from any other backoff.
func ChangesOf(r model.Remedy) []model.Change {
	changes := slices.Clone(r.Changes)
	adaptive := slices.ContainsFunc(r.Settings, func(s model.Setting) bool { return s.Value == "adaptive" })
	for i, c := range changes {
		if adaptive && c.Kind == "backoff" {
			changes[i].Kind = adaptiveRetries
		}
	}
	return changes
}

// Changed returns the programs with each change made to the one that it names.
func Changed(programs []Program, changes []model.Change) []Program {
	after := make([]Program, len(programs))
	for i, p := range programs {
		for _, c := range changes {
			if c.Caller == p.Who.Name() {
				p = p.With(c)
			}
		}
		after[i] = p
	}
	return after
}

// With returns the program after a remedy's change, which is taken to be meant for it.
// A change to something that the program does not have, such as a trigger or a timer, changes nothing.
func (p Program) With(c model.Change) Program {
	switch value := c.Value.Value; c.Kind {
	case "spread":
		if p.Calls == 0 {
			p.Ramp = value
		} else {
			p.Rate = float64(p.CallsPerRun()) * p.Tries() / value
		}
	case "rate":
		if each := value / float64(max(1, p.Replicas)); p.hasTrigger() {
			p.Ceiling = each
		} else {
			p.Rate = each
		}
	case "stagger":
		p.stagger(value)
	case "interval":
		if p.Period > 0 {
			p.Period = value
		} else if !p.hasTrigger() {
			p.Pause = value
		}
	case "concurrency":
		p.limitWorkers(int(value))
	case "batch":
		p.batch(value)
	case "cache":
		p.CacheFor = cmp.Or(value, Never)
	case "backoff":
		p.Retry, p.Again.Backoff, p.Again.Base = Budgeted, true, max(p.Again.Base, Budgeted.Base)
	case adaptiveRetries:
		p.Retry = Adaptive
	case "debounce":
		p.Debounce = value
	case "page-size":
		p.Listing.Size = int(value)
	case "fix-error":
		p.Error = nil
	}
	return p
}

// Tries returns how many times a call is made on average, for failing. A loop that never ends counts as one.
func (p Program) Tries() float64 {
	switch attempts := float64(max(1, p.Again.Attempts)); {
	case p.Error != nil && 0 < p.ErrorShare && p.ErrorShare < 1:
		return (1 - math.Pow(p.ErrorShare, attempts)) / (1 - p.ErrorShare)
	case p.Error != nil && p.Again.Attempts < Insists.Attempts:
		return attempts
	}
	return 1
}

func (p *Program) stagger(seconds float64) {
	switch {
	case p.Replicas > 1:
		p.Stagger = seconds
	case p.hasTrigger():
		p.Delay += seconds
	default:
		p.From += seconds
	}
}

// limitWorkers holds all the runs that go on at once to so many workers.
func (p *Program) limitWorkers(most int) {
	p.Workers = min(most, cmp.Or(p.Workers, p.Calls))
	p.Overlap = min(p.Overlap, most/max(1, p.Workers))
}

func (p *Program) batch(items float64) {
	if p.Listing.Items > 0 {
		p.Items = int(items)
		return
	}
	fewer := func(n int) int { return int(math.Ceil(float64(n*max(1, p.Items)) / items)) }
	if p.Calls == 0 {
		p.Workers = fewer(p.Workers)
	}
	if p.Workers == 0 {
		p.Rate *= float64(max(1, p.Items, p.Tasks)) / items // the same work comes as fast as before
	}
	if p.Tasks > 0 {
		p.Items, p.Tasks = p.Tasks, int(items)
	}
	p.Calls, p.Resources, p.Items = fewer(p.Calls), fewer(p.Resources), int(items)
}
