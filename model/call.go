// Package model mirrors the token buckets of Amazon ECS and Fargate from the calls
// that drew on them, and says how much is left, when it runs out, who takes it and
// what would stop that.
//
// Feeds add a [Batch] at a time to a [Mirror]; views read an immutable [Snapshot].
// The package reads no clock, does no I/O and starts no goroutine.
package model

import (
	"strings"
	"time"
)

// Target is an account and Region: the scope of a set of buckets.
// An empty field is one that the data does not give.
type Target struct{ Account, Region string }

// Span is a stretch of time. From is inside it and To is not.
type Span struct{ From, To time.Time }

// Kind says what a Call records.
type Kind uint8

// Kinds of record.
const (
	// APICall is one request to the ECS API. Each retry is another.
	APICall Kind = iota
	// TaskEvent is a task state change. Each Fargate task counts once, at Call.Created.
	TaskEvent
	// ServiceEvent is any other event from ECS. It takes no token but may carry an OtherLimit.
	ServiceEvent
)

// Outcome is how AWS answered a call.
type Outcome uint8

// Outcomes. Only a throttled call takes no token.
const (
	OutcomeUnknown Outcome = iota // the format has no error codes
	Succeeded
	Failed
	Throttled
)

// OtherLimit is an error that looks like throttling but comes from no rate bucket.
type OtherLimit string

// Kinds of look-alike error.
const (
	DownstreamThrottle OtherLimit = "downstream-throttle"
	ConcurrentRevision OtherLimit = "concurrent-revision"
	VCPUQuota          OtherLimit = "vcpu-quota"
	SchedulerThrottled OtherLimit = "scheduler-throttled"
	NoCapacity         OtherLimit = "no-capacity"
)

// Call is the one record that every feed produces. The mirror keeps its strings,
// so they should not be slices of a large buffer.
type Call struct {
	Kind Kind
	// Time is when the call was answered or the event was sent.
	Time time.Time
	// Created is when the task of a TaskEvent was created.
	Created time.Time
	// Precise says that the time which counts (Created for a TaskEvent) is finer than a second.
	Precise bool
	Target  Target
	Action  string // of an APICall, such as "DescribeTasks"
	Outcome Outcome
	Other   OtherLimit
	// EventID and RequestID identify repeats. A call with neither always counts.
	EventID, RequestID string
	Caller             Caller
	Session            string // role session name, folded into Caller
	SessionOnly        bool   // the record names no role, so Caller goes by the session's name
	Cluster            string // name, not ARN
	// Items is how many resources a request that could name many did name; 0 if not known.
	Items  int
	Launch Launch
	// Count, if above 0, makes this stand for that many like calls in its second, with no IDs.
	Count int
}

// Launch is what a RunTask or a TaskEvent asks of Fargate. For a throttled RunTask it is
// what the request asked for; the mirror infers it when Known is false.
type Launch struct {
	Known   bool // false when the record does not show whether Fargate was used
	Fargate bool // a RunTask that takes a fargate-run-task token
	// OnDemand and Spot count the Fargate tasks of one call.
	OnDemand, Spot int
	// Tasks names those tasks where the record does, so that each counts once.
	Tasks []Task
}

// Task is one Fargate task.
type Task struct {
	ARN  string
	Spot bool
}

// Caller is who made a call, with its sessions folded.
type Caller struct {
	Principal string // role or IAM user; for a TaskEvent its group, such as "service:web"
	Person    string // session name of a single sign-on role: kept apart on screen, masked in exports
	Service   string // AWS service that acted for the principal, such as "CloudFormation"
	Tool      string // tool or SDK in the user agent, without a version
}

// Name returns the caller as it is shown, such as "deploy-ci (Terraform)".
func (c Caller) Name() string {
	var name strings.Builder
	name.WriteString(c.Principal)
	if c.Person != "" {
		name.WriteString("/" + c.Person)
	}
	switch {
	case name.Len() == 0 && c.Service != "":
		name.WriteString(c.Service)
	case name.Len() == 0 && c.Tool == "":
		return "unknown caller"
	case name.Len() == 0:
		return c.Tool
	case c.Service != "":
		name.WriteString(" via " + c.Service)
	}
	if c.Tool != "" && c.Tool != c.Service {
		name.WriteString(" (" + c.Tool + ")")
	}
	return name.String()
}
