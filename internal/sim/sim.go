// Package sim is an ECS account with exact token buckets and callers that retry as SDKs do.
// It shares no arithmetic with the mirror, so it can judge it.
package sim

import (
	"container/heap"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Target is the simulated account and Region.
var Target = model.Target{Account: "444455556666", Region: "us-east-1"}

// Caller is a source of calls that come on their schedule, whatever becomes of the others.
type Caller struct {
	Who      model.Caller
	Client   model.Client
	Action   string // empty for the service scheduler, whose launches show as task events
	Cluster  string
	Sessions int // calls take turns among so many
	Items    int
	// Resources is how many distinct requests its calls take turns among; 0 if its records do not say.
	Resources int
	Tasks     int // Fargate tasks in each launch
	Spot      bool
	When      Schedule
	Habit     Habit // takes the place of When, for a caller that may be changed while it runs
	Retry     Retry
	// Other is a look-alike error that a share of the admitted calls get.
	Other      model.OtherLimit
	OtherShare float64
	// Error is what a share of the admitted calls fail with: all of them if ErrorShare is 0.
	Error       *model.Error
	ErrorShare  float64
	ToolVersion string
	Life        []Stage // the events that each task that it launches goes on to send

	roleARN  string
	plain    step // what each of its calls is
	calls    int
	sessions []string
	client   *client
	start    start
	owed     float64 // the part of a call that the account's scale has left over
}

type bucket struct {
	quotas.Limit
	tokens, at float64
}

func (b *bucket) level(at float64) float64 { return min(b.Capacity, b.tokens+(at-b.at)*b.Refill) }

// Account runs callers against buckets. Its times are seconds from Origin.
type Account struct {
	Origin   time.Time
	chance   *rand.Rand
	buckets  map[quotas.ID]*bucket
	byAction map[string]quotas.ID
	due      queue
	now      float64
	failed   map[model.Caller]int

	listeners []*replica    // the programs that have a trigger
	records   *[]model.Call // where they go while it runs, if they are wanted

	changes []func(at float64) // that steer has yet to make
	actors  []*actor
	fixes   []fix
	scale   float64
	lifted  map[model.OtherLimit]bool
}

// New returns an account whose real limits are AWS's defaults with the given changes.
func New(origin time.Time, seed uint64, limits map[quotas.ID]quotas.Limit) *Account {
	return WithBuckets(origin, seed, quotas.Rules{Flags: limits}.Buckets(Target.Account, Target.Region, nil))
}

// WithBuckets returns an account that has just these buckets.
func WithBuckets(origin time.Time, seed uint64, buckets []quotas.Bucket) *Account {
	a := &Account{
		Origin: origin, chance: rand.New(rand.NewPCG(seed, 1)), now: math.Inf(-1), scale: 1, lifted: map[model.OtherLimit]bool{},
		buckets: map[quotas.ID]*bucket{}, byAction: map[string]quotas.ID{}, failed: map[model.Caller]int{},
	}
	for _, b := range buckets {
		a.buckets[b.ID] = &bucket{b.Limit, b.Limit.Capacity, math.Inf(-1)}
		for _, action := range b.Actions {
			a.byAction[action] = b.ID
		}
	}
	return a
}

// Add starts callers.
func (a *Account) Add(callers ...Caller) {
	for _, c := range callers {
		if c.Habit == nil {
			a.schedule(a.open(c))
			continue
		}
		one := new(actor)
		c.When, c.start = c.Habit.Schedule(), start{actor: one}
		one.caller, a.actors = a.open(c), append(a.actors, one)
		if len(a.changesTo(one, a.fixes)) > 0 {
			a.restart(one, a.now)
		} else {
			a.schedule(one.caller)
		}
	}
}

// open gives a caller its sessions and its SDK client.
func (a *Account) open(c Caller) *Caller {
	for range max(1, c.Sessions) {
		c.sessions = append(c.sessions, a.taskID())
	}
	c.client, c.plain = newClient(c.Retry), step{action: c.Action, items: c.Items}
	if c.Action != "" && c.Who.Principal != "" {
		c.roleARN = fmt.Sprintf("arn:aws:iam::%s:role/%s", Target.Account, c.Who.Principal)
	}
	return &c
}

func (a *Account) schedule(c *Caller) {
	if at := c.When(a.chance); !math.IsInf(at, 1) {
		heap.Push(&a.due, &attempt{at: at, caller: c, step: &c.plain, number: c.calls})
		c.calls++
	} else if c.start.actor != nil {
		a.retire(c.start.actor)
	}
}

// Tokens returns a bucket's true level at the time last advanced to.
func (a *Account) Tokens(id quotas.ID) float64 { return a.buckets[id].level(a.now) }

// Failed returns how many calls a caller has given up on.
func (a *Account) Failed(who model.Caller) int { return a.failed[who] }

// Advance runs up to a time, and returns the calls as CloudTrail would show them: with whole seconds.
func (a *Account) Advance(to float64) []model.Call { return a.AppendUntil(nil, to) }

// AppendUntil is Advance, appending to calls.
func (a *Account) AppendUntil(calls []model.Call, to float64) []model.Call {
	a.records = &calls
	a.run(to)
	a.records = nil
	return calls
}

// Throttles runs up to a time, and returns how many attempts were refused. It makes no records, and so is quicker.
func (a *Account) Throttles(to float64) (refused int) { return a.run(to) }

func (a *Account) run(to float64) (refused int) {
	for len(a.due) > 0 && a.due[0].at < to {
		try := heap.Pop(&a.due).(*attempt)
		if try.wake != nil {
			try.wake(try.at)
			continue
		}
		c := try.caller
		if c.start.over() {
			continue
		}
		if try.retries == 0 && !try.held && c.When != nil {
			if a.schedule(c); !a.multiply(try) {
				continue
			}
		}
		try.at = max(try.at, a.now)
		if turn := c.client.turn(try.at); turn > try.at {
			try.at, try.held = turn, true
			heap.Push(&a.due, try)
			continue
		}
		admitted := a.charge(c, try.step.action, try.at)
		if admitted {
			a.serve(try)
		} else {
			refused++
		}
		if a.records != nil && (admitted || c.Action != "") {
			*a.records = append(*a.records, a.record(try, admitted))
		}
		a.answer(try, admitted)
	}
	a.now = max(a.now, to)
	return refused
}

// serve settles whether an admitted call fails, and sets off what follows from it.
func (a *Account) serve(try *attempt) {
	c := try.caller
	try.failed = c.Error != nil && (c.ErrorShare == 0 || a.chance.Float64() < c.ErrorShare)
	group := c.Who.Principal
	if c.Action != "" {
		a.notify(Trigger{Kind: model.APICall, Action: try.step.action, Cluster: c.Cluster, Who: c.Who}, try.at)
	}
	if try.failed || c.Life == nil {
		return
	}
	if c.Action != "" {
		group = "family:" + c.Cluster
	}
	for range max(1, c.Tasks) {
		t := task{id: a.taskID(), cluster: c.Cluster, group: group, created: try.at, fargate: c.Tasks > 0, spot: c.Spot}
		try.taskIDs = append(try.taskIDs, t.id)
		a.live(t, c.Life, try.at, a.chance)
	}
}

// answer has the caller try again, or be done with the call.
func (a *Account) answer(try *attempt, admitted bool) {
	c := try.caller
	if c.client.retries(try.at, try.retries, admitted) {
		try.at += c.Retry.wait(try.retries, a.chance)
		try.retries++
		heap.Push(&a.due, try)
		return
	}
	if !admitted {
		a.failed[c.Who]++
	}
	if try.done != nil {
		try.done(try.at, admitted && !try.failed)
	}
}

// at has something happen at a time.
func (a *Account) at(time float64, wake func(at float64)) {
	heap.Push(&a.due, &attempt{at: time, wake: wake})
}

type price struct {
	bucket *bucket
	tokens float64
}

// prices appends what a call takes from each bucket.
func (a *Account) prices(prices []price, c *Caller, action string) []price {
	if id, ok := a.byAction[action]; ok {
		prices = append(prices, price{a.buckets[id], 1})
	}
	if c.Tasks > 0 {
		launch := quotas.FargateOnDemand
		if c.Spot {
			launch = quotas.FargateSpot
		}
		prices = append(prices, price{a.buckets[launch], float64(c.Tasks)})
		if c.Action != "" {
			prices = append(prices, price{a.buckets[quotas.FargateRunTask], 1})
		}
	}
	return prices
}

func (a *Account) charge(c *Caller, action string, at float64) bool {
	prices := a.prices(make([]price, 0, 3), c, action)
	for _, p := range prices {
		if p.bucket.level(at) < p.tokens {
			return false
		}
	}
	for _, p := range prices {
		p.bucket.tokens, p.bucket.at = p.bucket.level(at)-p.tokens, at
	}
	return true
}

func (a *Account) record(try *attempt, admitted bool) model.Call {
	c := try.caller
	call := model.Call{
		Time: a.secondOf(try.at), Target: Target,
		Action: try.step.action, Caller: c.Who, Outcome: model.Throttled, EventID: a.uuid(), RequestID: a.uuid(),
		Session: c.sessions[try.number%len(c.sessions)], Client: c.Client, RoleARN: c.roleARN, ToolVersion: c.ToolVersion,
	}
	if !admitted {
		return call // a throttled record has no parameters
	}
	call.Outcome, call.Cluster, call.Items, call.Page = model.Succeeded, c.Cluster, try.step.items, try.step.page
	if c.Resources > 0 && !try.step.lists {
		call.Resource = uint16(1 + try.number%min(c.Resources, math.MaxUint16))
	}
	call.Launch = model.Launch{Known: c.Action == "RunTask" || c.Action == "", Fargate: c.Tasks > 0}
	if try.failed {
		call.Outcome, call.Error = model.Failed, c.Error
		return call
	}
	if c.Other != "" && !a.lifted[c.Other] && a.chance.Float64() < c.OtherShare {
		if call.Other = c.Other; c.Other != model.VCPUQuota && c.Other != model.NoCapacity {
			call.Outcome = model.Failed
		}
		return call
	}
	for i := range c.Tasks {
		if i == len(try.taskIDs) {
			try.taskIDs = append(try.taskIDs, a.taskID())
		}
		call.Launch.Tasks = append(call.Launch.Tasks, model.Task{ARN: taskARN(c.Cluster, try.taskIDs[i]), Spot: c.Spot})
	}
	if c.Spot {
		call.Launch.Spot = c.Tasks
	} else {
		call.Launch.OnDemand = c.Tasks
	}
	if c.Action == "" {
		call.Kind, call.RequestID, call.Session, call.Precise = model.TaskEvent, "", "", true
		call.Created = call.Time.Add(time.Duration((try.at-math.Floor(try.at))*1000) * time.Millisecond)
	}
	return call
}

func (a *Account) secondOf(at float64) time.Time {
	return a.Origin.Add(time.Duration(math.Floor(at)) * time.Second)
}

func (a *Account) taskID() string {
	return fmt.Sprintf("%016x%016x", a.chance.Uint64(), a.chance.Uint64())
}

func (a *Account) uuid() string {
	const digits = "0123456789abcdef"
	id := []byte("xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx")
	var bits uint64
	for i := range id {
		if i%16 == 0 {
			bits = a.chance.Uint64()
		}
		if id[i] == 'x' {
			id[i], bits = digits[bits&15], bits>>4
		}
	}
	return string(id)
}

// attempt is one try at a call or, if wake is set, a timer.
type attempt struct {
	at      float64
	caller  *Caller
	number  int // chooses the session and the resource
	retries int
	held    bool // an adaptive client has made it wait, or the scale has added it
	step    *step
	failed  bool     // it was admitted, and got the caller's Error
	taskIDs []string // that it launched
	done    func(at float64, succeeded bool)
	wake    func(at float64)
}

// queue is a heap of attempts, earliest first.
type queue []*attempt

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].at < q[j].at }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(a any)        { *q = append(*q, a.(*attempt)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
