package sim

import (
	"container/heap"
	"math"
)

// replica is one process of a program, or all the instances of a Lambda function.
type replica struct {
	Program
	account *Account
	caller  *Caller
	steps   []step

	offset     float64 // by which it is staggered
	due        float64 // the timer's next run
	windowEnd  float64 // of the debounce
	sharedSlot float64 // the earliest start that the Ceiling allows

	idle    []*instance
	running int
	waiting []*run
	asked   int // requests of the runs so far
}

// instance is what one run at a time has to itself, and leaves for the next: an SDK client and a cache.
type instance struct {
	Caller
	staleAt map[int]float64 // by request
}

func (i *instance) knows(request int, at float64) bool {
	stale, answered := i.staleAt[request]
	return answered && at < stale
}

// run is one pass of a replica through its work.
type run struct {
	*replica
	timed    bool // the timer started it, and waits for it
	instance *instance

	first, size, started int     // its requests
	busy                 int     // its workers that have not ended
	slot                 float64 // the earliest start that the Rate allows
}

// progress is how far a worker has got with a request.
type progress struct{ worker, request, step, failures int }

func (r *replica) arm(notBefore float64) {
	r.account.at(max(notBefore, r.due+r.Jitter*r.eitherWay()), (&run{replica: r, timed: true}).begin)
}

func (r *replica) eitherWay() float64 { return 2*r.account.chance.Float64() - 1 }

// triggered has a run follow a trigger, unless one that will serve it is already to come.
func (r *replica) triggered(at float64) {
	if at < r.From || at >= r.To || at < r.windowEnd {
		return
	}
	r.windowEnd = at + r.Debounce
	r.account.at(r.windowEnd+r.offset+r.Delay+r.Lag*r.account.chance.Float64(), (&run{replica: r}).begin)
}

// borrow returns an idle instance, or starts another.
func (r *replica) borrow() *instance {
	if last := len(r.idle) - 1; last >= 0 {
		c := r.idle[last]
		r.idle = r.idle[:last]
		return c
	}
	started := &instance{*r.caller, map[int]float64{}}
	started.client = newClient(r.Retry)
	return started
}

func (r *run) begin(at float64) {
	if r.caller.start.over() {
		return
	}
	if r.running >= max(1, r.Overlap) {
		r.waiting = append(r.waiting, r)
		return
	}
	r.running++
	r.size = int(math.Round((float64(r.Calls) + r.Growth*(at-r.From)) * (1 + r.Uneven*r.eitherWay())))
	r.instance, r.slot, r.busy = r.borrow(), at, r.Workers
	if r.Fresh {
		r.first, r.asked = r.asked, r.asked+r.size
	}
	if r.Workers == 0 {
		r.busy = max(1, r.size)
	}
	for worker := range r.busy {
		r.account.at(at+r.Ramp*r.account.chance.Float64(), func(at float64) { r.work(worker, at) })
	}
}

// work has a worker begin its next request, or end.
func (r *run) work(worker int, at float64) {
	switch request, ok := r.nextRequest(worker, at); {
	case !ok:
		r.rest(at)
	case r.instance.knows(request, at): // a waiter, which looks again after its pause
		r.account.at(max(at+r.Pause, r.instance.staleAt[request]), func(at float64) { r.work(worker, at) })
	default:
		r.call(progress{worker: worker, request: request}, at)
	}
}

func (r *run) call(p progress, at float64) {
	if r.Rate > 0 {
		at = max(at, r.slot)
		r.slot = at + 1/r.Rate
	}
	if r.Ceiling > 0 {
		r.account.at(at, func(at float64) {
			at = max(at, r.sharedSlot)
			r.sharedSlot = at + 1/r.Ceiling
			r.send(p, at)
		})
		return
	}
	r.send(p, at)
}

func (r *run) send(p progress, at float64) {
	heap.Push(&r.account.due, &attempt{
		at: at, caller: &r.instance.Caller, step: &r.steps[p.step], number: p.request*len(r.steps) + p.step,
		done: func(at float64, succeeded bool) { r.carryOn(p, at, succeeded) },
	})
}

// carryOn has a worker go on from a call that is over. One that failed ends its request, as it ends a paginator.
func (r *run) carryOn(p progress, at float64, succeeded bool) {
	if !succeeded && r.Fragile {
		r.rest(at)
		return
	}
	at = at + r.Pause + r.Latency*(1+r.eitherWay()/2)
	switch {
	case succeeded && p.step+1 < len(r.steps):
		p.step, p.failures = p.step+1, 0
	case !succeeded && p.failures+1 < r.Again.Attempts && at < r.To:
		at += r.Again.wait(p.failures, r.account.chance)
		p.failures++
	default:
		if succeeded && r.CacheFor > 0 {
			r.instance.staleAt[p.request] = at + r.CacheFor
		}
		if r.Workers == 0 && r.Calls > 0 { // each request has a worker of its own
			r.account.at(at, r.rest)
		} else {
			r.account.at(at, func(at float64) { r.work(p.worker, at) })
		}
		return
	}
	r.account.at(at, func(at float64) { r.call(p, at) })
}

func (r *run) nextRequest(worker int, at float64) (request int, ok bool) {
	if r.Calls == 0 {
		if r.Resources > 0 {
			worker %= r.Resources
		}
		return worker, at < r.To && r.instance.staleAt[worker] != Never
	}
	for r.started < r.size {
		request = r.started
		if r.started++; r.Resources > 0 {
			request %= r.Resources
		}
		if request += r.first; !r.instance.knows(request, at) {
			return request, true
		}
	}
	return 0, false
}

// rest ends a worker, and with the last one the run.
func (r *run) rest(at float64) {
	if r.busy--; r.busy > 0 {
		return
	}
	r.running, r.idle = r.running-1, append(r.idle, r.instance)
	if len(r.waiting) > 0 {
		next := r.waiting[0]
		r.waiting = r.waiting[1:]
		next.begin(at)
	}
	if r.timed && r.Period > 0 {
		r.rearm(at)
	}
}

// rearm sets the timer after a run that ended at a time.
func (r *replica) rearm(at float64) {
	if r.FixedDelay {
		r.due = at
	}
	// A ticker keeps one tick for a run that overran, and drops the rest.
	if r.due += r.Period * max(1, math.Floor((at-r.due)/r.Period)); r.due < r.To {
		r.arm(at)
	}
}
