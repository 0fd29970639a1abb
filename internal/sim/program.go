package sim

import (
	"fmt"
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
	ToolVersion     string
	Session         string  // its sessions' name, which is numbered if there are replicas; task IDs if empty
	Life            []Stage // the events that each task that it launches goes on to send

	// Replicas are copies, each with a session, a client and a timer of its own, started Stagger apart. 0 is one.
	Replicas int
	Stagger  float64

	// A run starts at From and, with a Period, again until To. None starts before the last has ended.
	From, To, Period float64
	Jitter           float64 // seconds either way
	FixedDelay       bool    // the Period is a pause between runs

	// On starts a run of each replica too, from From until To. Such a program has a timer only if it has a Period.
	On       Trigger
	Delay    float64 // seconds from a trigger to its run
	Lag      float64 // up to so many seconds more, at random
	Debounce float64 // a trigger opens a window of so many seconds, and one run at its end serves all that came in it
	// Overlap is how many runs may go on at once, each with its own client, as Lambda's do. The rest queue. 0 is one.
	Overlap int
	Ceiling float64 // the most first attempts that all of one replica's runs start each second; 0 is no limit

	// Error is what a share of its admitted calls get: all of them if ErrorShare is 0.
	Error      *model.Error
	ErrorShare float64
	// Again is the program's own loop around a call that failed, or that the SDK gave up on. It ends at To.
	Again Retry

	// Listing makes each of the Calls a walk through the pages of the Action. Items is then the most that a Describe names.
	Listing Listing

	// Calls are the first attempts of one run of one replica. With 0 the workers go on until To, as waiters do.
	Calls  int
	Uneven float64 // a run's calls differ by up to this share either way
	Growth float64 // calls that a run gains for each second since From
	// Resources is how many distinct requests a run's calls take turns among. With 0 each call of a run
	// differs, or each waiter has its own.
	Resources int
	CacheFor  float64 // seconds for which a request that has been answered is not made again
	Fresh     bool    // each run asks about resources that no earlier one did

	// Workers each make one call at a time. With 0, calls start at the Rate whatever becomes of the others.
	Workers int
	Ramp    float64 // seconds over which the workers start
	Latency float64 // mean seconds that a call takes; defaultLatency if 0
	Pause   float64 // seconds that a worker waits after each call: a waiter's interval
	Rate    float64 // the most first attempts that one run starts each second; 0 is no limit
	Fragile bool    // a worker ends when one of its calls fails, as a waiter does
}

// defaultLatency is about how long ECS takes to answer, in seconds.
const defaultLatency = 0.04

// Insists is the loop that makes a call again at once, for as long as it fails.
var Insists = Retry{Attempts: math.MaxInt}

func (p Program) hasTrigger() bool { return p.On != Trigger{} }

// Start starts programs.
func (a *Account) Start(programs ...Program) {
	for _, p := range programs {
		one := &actor{program: &p}
		a.actors = append(a.actors, one)
		a.launch(one, p)
	}
}

func (a *Account) launch(one *actor, p Program) {
	if p.Latency == 0 {
		p.Latency = defaultLatency
	}
	steps := p.steps()
	for i := range max(1, p.Replicas) {
		r := &replica{Program: p, account: a, steps: steps, offset: float64(i) * p.Stagger}
		r.due, r.windowEnd, r.sharedSlot = p.From+r.offset, math.Inf(-1), math.Inf(-1)
		r.caller = a.callerOf(one, p, i)
		r.caller.start = start{one, one.starts}
		if p.hasTrigger() {
			a.listeners = append(a.listeners, r)
		}
		if !p.hasTrigger() || p.Period > 0 {
			r.arm(math.Inf(-1))
		}
	}
}

// callerOf returns what makes a replica's calls. An actor that began as a caller keeps its sessions.
func (a *Account) callerOf(one *actor, p Program, replica int) *Caller {
	if one.caller == nil {
		c := a.open(p.caller())
		if p.Session != "" {
			c.sessions[0] = p.sessionOf(replica)
		}
		return c
	}
	c := *one.caller
	if c.When, c.Tasks, c.Retry = nil, p.Tasks, p.Retry; p.Replicas > 1 {
		c.sessions = c.sessions[replica : replica+1]
	}
	return &c
}

func (p Program) caller() Caller {
	return Caller{
		Who: p.Who, Client: p.Client, ToolVersion: p.ToolVersion, Action: p.Action, Cluster: p.Cluster, Tasks: p.Tasks, Life: p.Life,
		Retry: p.Retry, Resources: math.MaxUint16, Error: p.Error, ErrorShare: p.ErrorShare,
	}
}

func (p Program) sessionOf(replica int) string {
	if p.Replicas > 1 {
		return fmt.Sprintf("%s%04x", p.Session, replica)
	}
	return p.Session
}
