// Package source is what the readers of all sources have in common: the job that each is given, what they tell one
// another, the records that they must select, and how they answer doctor and setup.
package source

import (
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Job is what one reader is to read. Most fields are those of the public Config, with its defaults filled in.
type Job struct {
	Source  string // as given to --source
	Name    string // the log group, queue URL, BUCKET/PREFIX, DATABASE.TABLE or port in that
	Session *conn.Session
	Window  model.Span
	Follow  bool
	// Guessed says that only its name suggests the source: neither the user nor a trail names it.
	Guessed bool
	// Regions, if any, are the only ones to read.
	Regions []string
	// Notify tells the user something at once.
	Notify func(format string, args ...any)
	// Held returns what the history holds for an account and Region. It is nil if there is no history.
	Held  func(model.Target) (read []HeldSpan, calls []model.Usage)
	Peers *Peers

	Athena  AthenaOptions
	Lookups LookupOptions
}

// AthenaOptions say how a query is run.
type AthenaOptions struct {
	Workgroup, Output string
	MayScan           bool // all of the table
}

// LookupOptions say what CloudTrail's look-ups are spent on.
type LookupOptions struct {
	Rules   quotas.Rules
	First   func(model.Target) []string
	Only    []quotas.ID
	Routine bool
}

// HeldSpan is the public HeldSpan.
type HeldSpan struct {
	Span    model.Span
	Actions []string
	At      time.Time
	Source  string
}

// Retrier returns one for the reader's own requests, whose faults show in the status that sender sends.
func (j Job) Retrier(sender *conn.Sender) conn.Retrier {
	return conn.Retrier{Session: j.Session, Follow: j.Follow, Sender: sender}
}

// Wants reports whether a Region is to be read. One that is not known may be.
func (j Job) Wants(region string) bool {
	return region == "" || len(j.Regions) == 0 || slices.Contains(j.Regions, region)
}

// OnlyRegion returns the Region that was named, if just one was. A source of many Regions then speaks for no other.
func (j Job) OnlyRegion() string {
	if len(j.Regions) != 1 {
		return ""
	}
	return j.Regions[0]
}

// Finding is what doctor learns of a source that answers.
type Finding struct {
	Lag    time.Duration
	Detail string
	// Partial says that it was not seen to have all of ECS's calls, so that it cannot stand in for a source that has.
	Partial bool
	// Unfit says that it should not be the source of calls, even if there is no other.
	Unfit bool
	// AddsEvents says that it has ECS's own events, which add to a source of calls.
	AddsEvents bool
}
