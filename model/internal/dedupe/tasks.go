package dedupe

import "github.com/headroom/headroom/model/internal/call"

// Task is one Fargate task.
type Task struct {
	ARN  string
	Spot bool
}

// FileTask counts a task from one of its events, unless a RunTask or another event has.
func (r *Register) FileTask(e Entry, arn string) {
	key := r.key(taskID, arn)
	switch owner, known := r.byID.get(key); {
	case !known:
		r.byID.set(key, r.insert(e))
	case r.entry(owner).Class.Kind == call.TaskEvent:
		r.improve(owner, e)
	}
}

// sameLaunch finds another copy of a RunTask by its second and its first task, if one of the two has no ID to go by.
func (r *Register) sameLaunch(e Entry, request string, tasks []Task) (i uint32, found bool) {
	if len(tasks) == 0 {
		return 0, false
	}
	if i, found = r.byID.get(r.key(taskID, tasks[0].ARN)); !found {
		return 0, false
	}
	other := r.entry(i)
	return i, other.Class.Kind == call.APICall && other.At.Second() == e.At.Second() && (!other.hasEventID || !e.hasEventID && request == "")
}

// claimTasks makes each task count once: in the earliest RunTask that names it, which knows
// its caller, rather than in its events or in a repeat of the request.
func (r *Register) claimTasks(run uint32, tasks []Task) {
	for _, task := range tasks {
		key := r.key(taskID, task.ARN)
		owner, known := r.byID.get(key)
		switch {
		case !known || owner == run:
		case r.entry(owner).Class.Kind == call.TaskEvent:
			r.absorb(owner)
		case r.entry(owner).At <= r.entry(run).At:
			r.dropTask(run, task)
			continue
		default:
			r.dropTask(owner, task)
		}
		r.byID.set(key, run)
	}
}

func (r *Register) dropTask(run uint32, task Task) {
	e := *r.entry(run)
	p := e.Class.Profile
	tasks := &p.Launch.OnDemand
	if task.Spot {
		tasks = &p.Launch.Spot
	}
	if *tasks > 0 {
		*tasks--
		e.Class = r.counter.ClassOf(p)
		r.replace(run, e)
	}
}
