package sim

import (
	"container/heap"
	"math"

	"github.com/headroom/headroom/model"
)

// Program is a caller that reacts: its workers wait out their retries, so throttling slows it.
// It is plain data, so it can be changed, and started again in an account with another seed.
type Program struct {
	Who             model.Caller
	Client          model.Client
	Action, Cluster string
	Tasks           int // Fargate tasks in each launch
	Items           int // resources that each call names
	Retry           Retry

	// Replicas are copies, each with a session, a client and a timer of its own, started Stagger apart. 0 is one.
	Replicas int
	Stagger  float64

	// A run starts at From and, with a Period, again until To. None starts before the last has ended.
	From, To, Period float64
	Jitter           float64 // seconds either way
	FixedDelay       bool    // the Period is a pause between runs

	// Calls are the first attempts of one run of one replica. With 0 the workers go on until To, as waiters do.
	Calls  int
	Uneven float64 // a run's calls differ by up to this share either way
	// Resources is how many distinct requests a run's calls take turns among. With 0 each call of a run
	// differs, or each waiter has its own.
	Resources int
	Cached    bool // a request that has been answered is not made again

	// Workers each make one call at a time. With 0, calls start at the Rate whatever becomes of the others.
	Workers int
	Ramp    float64 // seconds over which the workers start
	Latency float64 // mean seconds that a call takes; defaultLatency if 0
	Pause   float64 // seconds that a worker waits after each call: a waiter's interval
	Rate    float64 // the most first attempts that one replica starts each second; 0 is no limit
	Fragile bool    // a worker ends when one of its calls fails, as a waiter does
}

// defaultLatency is about how long ECS takes to answer, in seconds.
const defaultLatency = 0.04

// Start starts programs.
func (a *Account) Start(programs ...Program) {
	for _, p := range programs {
		if p.Latency == 0 {
			p.Latency = defaultLatency
		}
		for i := range max(1, p.Replicas) {
			r := &replica{Program: p, account: a, due: p.From + float64(i)*p.Stagger, answered: map[int]bool{}}
			r.caller = a.open(Caller{
				Who: p.Who, Client: p.Client, Action: p.Action, Cluster: p.Cluster, Tasks: p.Tasks, Items: p.Items,
				Retry: p.Retry, Resources: math.MaxUint16,
			})
			r.arm(math.Inf(-1))
		}
	}
}

// replica is one process of a program.
type replica struct {
	Program
	account  *Account
	caller   *Caller
	due      float64 // the next run
	answered map[int]bool

	size, started int     // calls of the present run
	busy          int     // its workers that have not ended
	slot          float64 // the earliest start that the Rate allows
}

func (r *replica) arm(notBefore float64) {
	r.account.at(max(notBefore, r.due+r.Jitter*r.eitherWay()), r.begin)
}

func (r *replica) eitherWay() float64 { return 2*r.account.chance.Float64() - 1 }

func (r *replica) begin(at float64) {
	r.size = int(math.Round(float64(r.Calls) * (1 + r.Uneven*r.eitherWay())))
	r.started, r.slot, r.busy = 0, at, r.Workers
	if r.Workers == 0 {
		r.busy = max(1, r.size)
	}
	for worker := range r.busy {
		r.account.at(at+r.Ramp*r.account.chance.Float64(), func(at float64) { r.work(worker, at) })
	}
}

// work has a worker make its next call, or end.
func (r *replica) work(worker int, at float64) {
	request, ok := r.nextRequest(worker, at)
	if !ok {
		r.rest(at)
		return
	}
	if r.Rate > 0 {
		at = max(at, r.slot)
		r.slot = at + 1/r.Rate
	}
	heap.Push(&r.account.due, &attempt{at: at, caller: r.caller, number: request, done: func(at float64, admitted bool) {
		if admitted && r.Cached {
			r.answered[request] = true
		}
		if !admitted && r.Fragile {
			r.rest(at)
			return
		}
		r.account.at(at+r.Pause+r.Latency*(1+r.eitherWay()/2), func(at float64) { r.work(worker, at) })
	}})
}

func (r *replica) nextRequest(worker int, at float64) (request int, ok bool) {
	if r.Calls == 0 {
		if r.Resources > 0 {
			worker %= r.Resources
		}
		return worker, at < r.To && !r.answered[worker]
	}
	for r.started < r.size {
		request = r.started
		if r.started++; r.Resources > 0 {
			request %= r.Resources
		}
		if !r.answered[request] {
			return request, true
		}
	}
	return 0, false
}

// rest ends a worker, and with the last one the run.
func (r *replica) rest(at float64) {
	if r.busy--; r.busy > 0 || r.Period == 0 {
		return
	}
	if r.FixedDelay {
		r.due = at
	}
	// A ticker keeps one tick for a run that overran, and drops the rest.
	if r.due += r.Period * max(1, math.Floor((at-r.due)/r.Period)); r.due < r.To {
		r.arm(at)
	}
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
func (p Program) With(c model.Change) Program {
	value, replicas := c.Value.Value, float64(max(1, p.Replicas))
	switch c.Kind {
	case "spread":
		if p.Calls == 0 {
			p.Ramp = value
		} else {
			p.Rate = float64(p.Calls) / value
		}
	case "rate":
		p.Rate = value / replicas
	case "stagger":
		if p.Replicas > 1 {
			p.Stagger = value
		} else {
			p.From += value
		}
	case "interval":
		if p.Period > 0 {
			p.Period = value
		} else {
			p.Pause = value
		}
	case "concurrency":
		p.Workers = int(value)
	case "batch":
		fewer := func(n int) int { return int(math.Ceil(float64(n*max(1, p.Items)) / value)) }
		if p.Calls == 0 {
			p.Workers = fewer(p.Workers)
		}
		if p.Workers == 0 {
			p.Rate *= float64(max(1, p.Items, p.Tasks)) / value // the same work comes as fast as before
		}
		if p.Tasks > 0 {
			p.Items, p.Tasks = p.Tasks, int(value)
		}
		p.Calls, p.Resources, p.Items = fewer(p.Calls), fewer(p.Resources), int(value)
	case "cache":
		p.Cached = true
	case "backoff":
		p.Retry = Budgeted
	}
	return p
}
