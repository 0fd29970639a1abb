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

// Caller is a source of calls.
type Caller struct {
	Who      model.Caller
	Action   string // empty for the service scheduler, whose launches show as task events
	Cluster  string
	Sessions int // calls take turns among so many
	Items    int
	Tasks    int // Fargate tasks in each launch
	Spot     bool
	When     Schedule
	Retry    Retry
	// Other is a look-alike error that a share of the admitted calls get.
	Other      model.OtherLimit
	OtherShare float64

	calls    int
	sessions []string
}

// Retry says how a throttled call is tried again. The zero value never does.
type Retry struct {
	Attempts int     // in all
	Base     float64 // seconds before the first retry
	Backoff  bool    // the wait doubles each time, with full jitter
}

// The retry modes of AWS's SDKs, and a loop that someone wrote.
var (
	Standard = Retry{3, 1, true}
	Legacy   = Retry{5, 1, true}
	HotLoop  = Retry{15, 0.05, false}
)

func (r Retry) wait(retries int, chance *rand.Rand) float64 {
	const latency, longest = 0.02, 20
	if !r.Backoff {
		return latency + r.Base
	}
	return latency + chance.Float64()*min(longest, r.Base*math.Exp2(float64(retries)))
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
}

// New returns an account whose real limits are AWS's defaults with the given changes.
func New(origin time.Time, seed uint64, limits map[quotas.ID]quotas.Limit) *Account {
	a := &Account{
		Origin: origin, chance: rand.New(rand.NewPCG(seed, 1)), now: math.Inf(-1),
		buckets: map[quotas.ID]*bucket{}, byAction: map[string]quotas.ID{},
	}
	for _, b := range (quotas.Rules{Flags: limits}).Buckets(Target.Account, Target.Region, nil) {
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
		for range max(1, c.Sessions) {
			c.sessions = append(c.sessions, a.taskID())
		}
		a.schedule(&c)
	}
}

func (a *Account) schedule(c *Caller) {
	if at := c.When(a.chance); !math.IsInf(at, 1) {
		heap.Push(&a.due, attempt{at: at, caller: c, session: c.calls % len(c.sessions)})
		c.calls++
	}
}

// Tokens returns a bucket's true level at the time last advanced to.
func (a *Account) Tokens(id quotas.ID) float64 { return a.buckets[id].level(a.now) }

// Advance runs up to a time, and returns the calls as CloudTrail would show them: with whole seconds.
func (a *Account) Advance(to float64) []model.Call { return a.AppendUntil(nil, to) }

// AppendUntil is Advance, appending to calls.
func (a *Account) AppendUntil(calls []model.Call, to float64) []model.Call {
	for len(a.due) > 0 && a.due[0].at < to {
		next := heap.Pop(&a.due).(attempt)
		c := next.caller
		if next.retries == 0 {
			a.schedule(c)
		}
		next.at = max(next.at, a.now)
		admitted := a.charge(c, next.at)
		if admitted || c.Action != "" {
			calls = append(calls, a.record(next, admitted))
		}
		if !admitted && next.retries+1 < c.Retry.Attempts {
			next.at += c.Retry.wait(next.retries, a.chance)
			next.retries++
			heap.Push(&a.due, next)
		}
	}
	a.now = max(a.now, to)
	return calls
}

func (a *Account) charge(c *Caller, at float64) bool {
	type price struct {
		bucket *bucket
		tokens float64
	}
	prices := make([]price, 0, 3)
	if id, ok := a.byAction[c.Action]; ok {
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

func (a *Account) record(try attempt, admitted bool) model.Call {
	c := try.caller
	call := model.Call{
		Time: a.Origin.Add(time.Duration(math.Floor(try.at)) * time.Second), Target: Target,
		Action: c.Action, Caller: c.Who, Outcome: model.Throttled, EventID: a.uuid(), RequestID: a.uuid(),
		Session: c.sessions[try.session],
	}
	if !admitted {
		return call // a throttled record has no parameters
	}
	call.Outcome, call.Cluster, call.Items = model.Succeeded, c.Cluster, c.Items
	call.Launch = model.Launch{Known: c.Action == "RunTask" || c.Action == "", Fargate: c.Tasks > 0}
	if c.Other != "" && a.chance.Float64() < c.OtherShare {
		if call.Other = c.Other; c.Other != model.VCPUQuota && c.Other != model.NoCapacity {
			call.Outcome = model.Failed
		}
		return call
	}
	for range c.Tasks {
		arn := fmt.Sprintf("arn:aws:ecs:%s:%s:task/%s/%s", Target.Region, Target.Account, c.Cluster, a.taskID())
		call.Launch.Tasks = append(call.Launch.Tasks, model.Task{ARN: arn, Spot: c.Spot})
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

type attempt struct {
	at               float64
	caller           *Caller
	session, retries int
}

// queue is a heap of attempts, earliest first.
type queue []attempt

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].at < q[j].at }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(a any)        { *q = append(*q, a.(attempt)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
