package sim

import (
	"container/heap"
	"math"
	"slices"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// This file changes an account while it runs. Each change takes effect at a time, which may be yet to come.
// Changes must be given in order of time.

// steer has a change made at a time. Unlike timers, changes for the same time keep their order.
func (a *Account) steer(at float64, change func(at float64)) {
	a.changes = append(a.changes, change)
	a.at(at, func(at float64) {
		next := a.changes[0]
		a.changes = a.changes[1:]
		next(at)
	})
}

// actor is a program, or a caller with a habit: something that can be stopped, and started again with changes.
type actor struct {
	caller  *Caller  // nil if it began as a program
	program *Program // before any change; nil while the caller keeps its habit
	starts  int      // whatever an earlier start left to do is dropped
}

// start is one start of an actor. The zero value never ends.
type start struct {
	actor  *actor
	number int
}

func (s start) over() bool { return s.actor != nil && s.actor.starts != s.number }

// fix is a change to those of a caller's calls that draw on a bucket.
type fix struct {
	bucket quotas.ID
	model.Change
}

// Fix makes a remedy's changes to the callers of a bucket, also to those that are added later. Each starts again, as
// after a deploy. A change replaces an earlier one of its kind.
func (a *Account) Fix(at float64, bucket quotas.ID, changes []model.Change) {
	a.steer(at, func(at float64) {
		var made []fix
		for _, c := range changes {
			a.fixes = slices.DeleteFunc(a.fixes, func(f fix) bool { return f.bucket == bucket && f.Caller == c.Caller && f.Kind == c.Kind })
			made = append(made, fix{bucket, c})
		}
		a.fixes = append(a.fixes, made...)
		for _, one := range a.actors {
			if len(a.changesTo(one, made)) > 0 {
				a.restart(one, at)
			}
		}
	})
}

// Changeable returns the callers of a bucket that are running, and that Fix can change.
func (a *Account) Changeable(bucket quotas.ID) (callers []model.Caller) {
	for _, one := range a.actors {
		if c := one.calls(); a.draws(c, bucket) && !slices.Contains(callers, c.Who) {
			callers = append(callers, c.Who)
		}
	}
	return callers
}

// calls returns who the actor is and what it calls.
func (one *actor) calls() *Caller {
	if one.caller != nil {
		return one.caller
	}
	return new(one.program.caller())
}

func (a *Account) draws(c *Caller, bucket quotas.ID) bool {
	return slices.ContainsFunc(a.prices(nil, c, c.Action), func(p price) bool { return p.bucket == a.buckets[bucket] })
}

func (a *Account) changesTo(one *actor, fixes []fix) (changes []model.Change) {
	for _, f := range fixes {
		if c := one.calls(); f.Caller == c.Who.Name() && a.draws(c, f.bucket) {
			changes = append(changes, f.Change)
		}
	}
	return changes
}

// restart ends what an actor is doing, and has it go on as a program with the scale and the fixes in force.
func (a *Account) restart(one *actor, at float64) {
	if c := one.caller; one.program == nil {
		p := c.Habit.program(at, c.Sessions)
		p.Who, p.Action, p.Tasks, p.Items, p.Retry = c.Who, c.Action, c.Tasks, c.Items, c.Retry
		one.program = &p
	}
	one.starts++
	a.listeners = slices.DeleteFunc(a.listeners, func(r *replica) bool { return r.caller.start.over() })
	p := one.program.scaled(a.scale)
	for _, c := range a.changesTo(one, a.fixes) {
		p = p.With(p.atSamePace(c))
	}
	if p, more := p.resumed(at); more {
		a.launch(one, p)
	}
	if p.Period == 0 && p.Calls > 0 && !p.hasTrigger() { // its one run is not changed once it has begun
		a.at(max(at, p.From), func(float64) { a.retire(one) })
	}
}

func (a *Account) retire(one *actor) {
	a.actors = slices.DeleteFunc(a.actors, func(other *actor) bool { return other == one })
}

// scaled returns the program with so many times the work.
func (p Program) scaled(times float64) Program {
	more := func(n int) int { return max(1, int(math.Round(float64(n)*times))) }
	if p.Calls == 0 {
		p.Workers = more(p.Workers)
	} else {
		p.Calls = more(p.Calls)
	}
	p.Rate *= times
	return p
}

// atSamePace lengthens a spread that was sized for a smaller run, such as one that had not ended.
func (p Program) atSamePace(c model.Change) model.Change {
	if c.Calls > 0 {
		c.Value.Value *= max(1, float64(p.CallsPerRun()*max(1, p.Replicas))/float64(c.Calls))
	}
	return c
}

// resumed returns what is left of the program from a time on, if anything is. A run that has begun is not made again.
func (p Program) resumed(at float64) (rest Program, more bool) {
	switch {
	case p.Calls == 0:
		p.From, p.Ramp = max(p.From, at), max(p.Ramp, p.Pause) // pollers that began together would stay together
	case p.From >= at:
	case p.Period > 0:
		p.From += p.Period * math.Ceil((at-p.From)/p.Period)
	case !p.hasTrigger():
		return p, false
	}
	return p, p.From < p.To
}

// Scale makes all traffic so many times what it was written to be.
func (a *Account) Scale(at, times float64) {
	a.steer(at, func(at float64) {
		a.scale = times
		for _, one := range a.actors {
			if one.program != nil {
				a.restart(one, at)
			}
		}
	})
}

// multiply makes a scheduled call as many times as the scale asks, which may be none. It reports whether this one is made.
func (a *Account) multiply(try *attempt) bool {
	c := try.caller
	if c.owed += a.scale; c.owed < 1 {
		return false
	}
	for c.owed--; c.owed >= 1; c.owed-- {
		heap.Push(&a.due, &attempt{at: try.at, caller: c, step: try.step, number: c.calls, held: true})
		c.calls++
	}
	return true
}

// SetLimit changes a bucket's real limit. It keeps the tokens that it has.
func (a *Account) SetLimit(at float64, id quotas.ID, limit quotas.Limit) {
	a.steer(at, func(at float64) {
		if b := a.buckets[id]; b != nil {
			b.tokens, b.at, b.Limit = b.level(at), at, limit
		}
	})
}

// Lift ends the look-alike errors of one kind. It returns the callers that were getting them.
func (a *Account) Lift(at float64, kind model.OtherLimit) (callers []model.Caller) {
	a.steer(at, func(float64) { a.lifted[kind] = true })
	for _, one := range a.actors {
		if c := one.calls(); c.Other == kind && !slices.Contains(callers, c.Who) {
			callers = append(callers, c.Who)
		}
	}
	return callers
}
