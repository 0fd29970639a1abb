package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/quotas"
)

const maxTasksPerCall = 10

// Job is work that someone wants to run.
type Job struct {
	Tasks   int // Fargate tasks started with RunTask
	PerCall int // tasks in each RunTask, from 1 to 10; 10 if 0
	Spot    bool
	Pods    int            // EKS pods on Fargate
	Calls   map[string]int // API calls by action
}

// Plan is the fastest pace at which a Job is never throttled.
type Plan struct {
	// Seconds runs from the first call to the last. It is unknown when
	// present traffic leaves no refill for the job.
	Seconds   Figure
	LimitedBy quotas.ID // empty if the job fits in one burst
	Draws     []Draw    // slowest first
	Summary   string
	Notes     []string
}

// Draw is what a Job takes from one bucket.
type Draw struct {
	Bucket  quotas.Bucket
	Tokens  int
	Spare   quotas.Limit // what present traffic leaves of the limit
	Seconds Figure
}

// Plan works out how long a job takes on top of the board's traffic, as a smooth flow.
// [Mirror.IdleBoard] gives a board with no traffic.
func (b Board) Plan(job Job) (Plan, error) {
	tokens, err := b.tokensFor(job)
	if err != nil {
		return Plan{}, err
	}
	var plan Plan
	for _, bucket := range b.Buckets {
		if n := tokens[bucket.ID]; n > 0 {
			plan.Draws = append(plan.Draws, Draw{bucket.Bucket, n, bucket.Spare, timeToDraw(n, bucket.Spare)})
			plan.Notes = append(plan.Notes, planCaveats(bucket)...)
		}
	}
	slices.SortStableFunc(plan.Draws, func(x, y Draw) int { return -compareDraws(x, y) })
	slowest := plan.Draws[0]
	plan.Seconds = slowest.Seconds
	switch {
	case !slowest.Seconds.Known():
		plan.LimitedBy = slowest.Bucket.ID
		plan.Summary = fmt.Sprintf("It does not fit: present traffic already uses all the refill of %s.", slowest.Bucket.Name)
	case slowest.Seconds.Value == 0:
		plan.Summary = "It fits in one burst: nothing is throttled."
	default:
		plan.LimitedBy = slowest.Bucket.ID
		plan.Summary = fmt.Sprintf("It takes %s s, limited by %s: %s at once, then %s a second.",
			number(slowest.Seconds.Value), slowest.Bucket.Name,
			words.Count(int(slowest.Spare.Capacity), words.Unit(slowest.Bucket.ID)), number(slowest.Spare.Refill))
	}
	if job.Tasks > 0 || job.Pods > 0 {
		plan.Notes = append(plan.Notes, "Real launches can be slower: the service scheduler has its own rate, "+
			"and image pulls, health checks and load balancers all take time.")
	}
	return plan, nil
}

func (b Board) tokensFor(job Job) (map[quotas.ID]int, error) {
	if job.PerCall == 0 {
		job.PerCall = maxTasksPerCall
	}
	if job.PerCall < 1 || job.PerCall > maxTasksPerCall {
		return nil, fmt.Errorf("a RunTask starts 1 to %d tasks, not %d", maxTasksPerCall, job.PerCall)
	}
	const most = 1_000_000_000
	for _, n := range append(slices.Collect(maps.Values(job.Calls)), job.Tasks, job.Pods) {
		if n < 0 || n > most {
			return nil, fmt.Errorf("a count of tasks, pods or calls must be from 0 to %d, not %d", most, n)
		}
	}
	runs := (job.Tasks + job.PerCall - 1) / job.PerCall
	tokens := map[quotas.ID]int{quotas.ClusterResourceModify: runs, quotas.FargateRunTask: runs, quotas.FargateOnDemand: job.Pods}
	if job.Spot {
		tokens[quotas.FargateSpot] += job.Tasks
	} else {
		tokens[quotas.FargateOnDemand] += job.Tasks
	}
	for _, action := range slices.Sorted(maps.Keys(job.Calls)) {
		i := slices.IndexFunc(b.Buckets, func(bucket Bucket) bool { return slices.Contains(bucket.Actions, action) })
		if i < 0 {
			return nil, fmt.Errorf("action %q is in no known bucket", action)
		}
		tokens[b.Buckets[i].ID] += job.Calls[action]
	}
	if !slices.ContainsFunc(b.Buckets, func(bucket Bucket) bool { return tokens[bucket.ID] > 0 }) {
		return nil, errors.New("the job is empty: give it tasks, pods or calls")
	}
	return tokens, nil
}

func timeToDraw(tokens int, spare quotas.Limit) Figure {
	short := float64(tokens) - spare.Capacity
	switch {
	case short <= 0:
		return Figure{0, Projected}
	case spare.Refill <= 0:
		return Figure{}
	}
	return Figure{math.Round(short/spare.Refill*1000) / 1000, Projected}
}

func compareDraws(a, b Draw) int {
	seconds := func(d Draw) float64 {
		if !d.Seconds.Known() {
			return math.Inf(1)
		}
		return d.Seconds.Value
	}
	return cmp.Compare(seconds(a), seconds(b))
}

func planCaveats(b Bucket) []string {
	var notes []string
	switch b.State {
	case StateUnknown:
		notes = append(notes, b.Name+": present traffic is not fully known, so the job may take longer.")
	case StateThrottled, StateAtRisk:
		notes = append(notes, fmt.Sprintf("%s is %s without the job, which would make that worse.", b.Name, b.State))
	case StateIdle, StateOK:
	}
	if b.Confirm {
		notes = append(notes, fmt.Sprintf("%s: %s is a default to confirm in Service Quotas.", b.Name, b.Limit))
	}
	return notes
}
