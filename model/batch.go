package model

import (
	"time"

	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/quotas"
)

// Batch is one delivery from a feed. Every field is optional, and batches may come in any order.
type Batch struct {
	// Feed is the sender's whole present status. With no Name the batch is saved data: one more feed, which has finished.
	Feed  Feed
	Calls []Call
	Usage []Usage
	VCPUs []VCPUUsage
	// Quotas replaces what Service Quotas said of Feed.Target.
	Quotas quotas.Values
	// Grants are in order of time, also from batch to batch. Only a simulation knows just when a limit or a caller changed.
	Grants   []Grant
	Restarts []Restart

	// Covered is a span that the feed has now read whole, for Feed.Target. For saved data it
	// runs from the first record of any service to the second after the last.
	Covered Span
	// Gaps are spans in which the feed is known to have missed calls, until a later batch covers them.
	Gaps []Span
	// Actions, if set, are the only ones that Covered and Gaps speak of. A bucket is read once all of its actions are.
	// Those of other services are written as "ssm:GetParameters".
	Actions []string
	// Asked is a span that a recorded run set out to read. What nothing covers of it is a gap.
	Asked Span
	// Source tells apart, in a recording, the feeds whose Target leaves out the account or the Region.
	Source string
	// Lacks says that the spans of Source, or of every such feed if it is empty, do not speak for Feed.Target.
	// A later batch of both without it takes that back.
	Lacks bool
	// Partial says that these saved records do not show the time between them to have been read.
	// Only Extents do, and the Covered of a batch without records, which is a recording's note.
	Partial bool
	// Extents are the first and last records, of any service, in saved data that is whole.
	Extents []Extent
	// Served are accounts and Regions that a live feed's source is known to hold, by its earlier runs or by other services' records.
	Served []Target
	// Earlier are incidents from before the calls that the mirror is given, for the forecast of jobs that
	// run seldom. Only Target, Bucket, Span and Throttled are read.
	Earlier []Incident
	// Owns lists targets whose calls within Covered come only from calls with a Count.
	// Counts have no IDs, so they cannot be merged with another feed's calls.
	Owns []Target

	Input    Input
	Warnings []string // each distinct one is shown once
}

// Extent is the span of one account and Region's records within one day of a file.
type Extent struct {
	Target  Target
	Span    Span
	Records int
}

// Input counts what was read.
type Input struct {
	Records    int // of any service, repeats included
	Duplicates int // repeats dropped; the mirror adds those that it finds
	Malformed  int // records or files that could not be read
	TooLate    int // calls for a time of which only minute totals are left; counted by the mirror
}

// Usage is CloudWatch's count of one action's calls in one minute. Of two counts the larger stands.
type Usage struct {
	Target Target
	Minute time.Time
	Action string
	Calls  int
}

// VCPUUsage is how many Fargate vCPUs were in use in one minute.
type VCPUUsage struct {
	Target Target
	Minute time.Time
	Spot   bool
	InUse  float64
}

// Shows is the set of things that a feed can show.
type Shows uint8

// What a feed can show. One that shows none of them, such as Service Quotas, never makes a bucket unknown.
const (
	ShowsCalls    = Shows(coverage.Calls)    // API calls, one by one or counted by the second
	ShowsLaunches = Shows(coverage.Launches) // task state changes, and so the service scheduler's launches
	ShowsTotals   = Shows(coverage.Totals)   // minute totals
	// NoReads, with ShowsCalls, says that Describe, List and Get calls seem to be left out.
	NoReads = Shows(coverage.NoReads)
	// OptIn, with ShowsCalls, says that only clients which opted in are seen.
	OptIn = Shows(coverage.OptIn)
	// NoLookBack says that the feed cannot look back, so a call that it delivers is the only copy.
	NoLookBack = Shows(coverage.NoLookBack)
	// ShowsOtherServices says that the feed has the calls of the services on a launch's path.
	ShowsOtherServices = Shows(coverage.OtherServices)
	// ShowsEvents says that the feed has only ServiceEvents, as ECS's Action Logs do. It speaks for no bucket.
	ShowsEvents = Shows(coverage.Events)
)

// Health is the condition of a feed.
type Health string

// Conditions of a feed. The zero value is Loading.
const (
	Loading Health = ""       // has not yet filled its window
	Live    Health = "live"   // answers, if only with nothing
	Behind  Health = "behind" // answers, but the account outruns it
	Stale   Health = "stale"  // does not answer; still trying
	Denied  Health = "denied" // lacks a permission; still trying
	Done    Health = "done"   // has read all that was asked of it
)

// Feed is the status of one source of data. Name and Target identify it.
type Feed struct {
	Name string // as given to --source, such as "cloudtrail" or "logs:my-trail"
	// Target is what the feed speaks for. An empty field matches any, as for an organisation trail.
	Target  Target
	Profile string // the AWS profile that it uses, if named
	Shows   Shows
	Health  Health
	// NotAllowed says that IAM denies a source which the user did not ask for and headroom can do without, whatever Health is.
	// That is no fault and no warning. Detail is then one line that names the IAM action to allow, and what it would add.
	NotAllowed bool
	// InUse says that Target was found to have ECS calls, or could not be checked. The silence of a source of many Regions then proves nothing of it.
	InUse bool
	// Detail is one sentence for the user: what is wrong and what to do, or a standing caveat.
	Detail   string
	Progress float64 // share of the window filled while Loading, from 0 to 1
	// Reading says in a few words what the feed is working on, and Remaining how long its backlog will take.
	Reading   string
	Remaining time.Duration
	// AwaitsLaunches says that it has yet to read the records that show the service scheduler's launches.
	AwaitsLaunches bool
	// Pending, if set, is the earliest time for which the feed may still deliver calls. The mirror stays ready for them.
	Pending time.Time
	// Watermark is the time up to which the feed is believed complete: the clock less its delivery delay.
	Watermark time.Time
	// Heard is when the feed last sent a batch; whoever holds the clock sets it.
	// A feed that is not Done and is silent for three minutes counts as Stale.
	Heard time.Time
}
