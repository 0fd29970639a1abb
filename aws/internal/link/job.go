package link

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/aws/internal/distinct"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Job is what one feed is to read. Most fields are those of the public Config, with its defaults filled in.
type Job struct {
	Source string // as given to --source
	Name   string // the log group, queue URL, BUCKET/PREFIX, DATABASE.TABLE or port in that
	Window model.Span
	// Regions, if any, are the only ones to read.
	Regions []string
	// Targets returns the accounts and Regions that were signed in to.
	Targets func() []model.Target
	// Sessions are those of the run.
	Sessions []*session.Session
	Notice   func(string)
	Beside   Beside
	// Held returns what the history holds for a target. It is nil if there is no history.
	Held func(model.Target) (read []HeldSpan, calls []model.Usage)

	AthenaWorkgroup, AthenaOutput string
	MayScan                       bool // all of the table
	Counted                       *Counted
	Sightings                     *Sightings

	Rules   quotas.Rules
	First   func(model.Target) []string
	Only    []quotas.ID
	Routine bool
}

// Beside says which other sources the run has.
type Beside struct {
	Any, CloudTrail, CloudWatch bool
	Newest                      bool // one that delivers calls one by one up to the present
}

// HeldSpan is the public HeldSpan.
type HeldSpan struct {
	Span    model.Span
	Actions []string
	At      time.Time
	Source  string
}

// Notify tells the user something at once.
func (j Job) Notify(format string, args ...any) {
	if j.Notice != nil {
		j.Notice(fmt.Sprintf(format, args...))
	}
}

// Wants reports whether a Region is to be read. One that is not known may be.
func (j Job) Wants(region string) bool {
	return region == "" || len(j.Regions) == 0 || slices.Contains(j.Regions, region)
}

// NarrowToRegion makes a feed that reads only the one Region that was named speak for no other.
func (j Job) NarrowToRegion(l *Link) {
	l.Update(func(f *model.Feed) { f.Target.Region = cmp.Or(f.Target.Region, distinct.Sole(j.Regions)) })
}

// Counted tells the cloudtrail feed how far Athena has counted each target,
// so that it does not spend hours of its budget on calls that the mirror would drop.
type Counted struct{ ends sync.Map }

// Until returns the zero time for a target that Athena has not counted.
func (c *Counted) Until(target model.Target) time.Time {
	end, _ := c.ends.Load(target)
	t, _ := end.(time.Time)
	return t
}

// Set notes that Athena has counted a target up to a time.
func (c *Counted) Set(target model.Target, end time.Time) { c.ends.Store(target, end) }

// Finding is what doctor learns of a source that answers.
type Finding struct {
	Lag    time.Duration
	Detail string
	// Partial says that it was not seen to have all of ECS's calls, so that it cannot stand in for a source that has.
	Partial bool
}
