package model

import (
	"time"

	"github.com/headroom/headroom/quotas"
)

// Batch is one delivery from a feed. Every field is optional, and batches may come in any order.
type Batch struct {
	// Feed is the sender's whole present status. With no Name the batch is saved data,
	// which covers everything from its first record to its last.
	Feed  Feed
	Calls []Call
	Usage []Usage
	VCPUs []VCPUUsage
	// Quotas replaces what Service Quotas said of Feed.Target.
	Quotas quotas.Values

	// Covered is a span that the feed has now read whole, for Feed.Target. For saved data it
	// runs from the first record of any service to the second after the last.
	Covered Span
	// Gaps are spans in which the feed is known to have missed calls, until a later batch covers them.
	Gaps []Span
	// Owns lists targets whose calls within Covered come only from calls with a Count.
	// Counts have no IDs, so they cannot be merged with another feed's calls.
	Owns []Target

	Input    Input
	Warnings []string // each distinct one is shown once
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
	ShowsCalls    Shows = 1 << iota // API calls, one by one or counted by the second
	ShowsLaunches                   // task state changes, and so the service scheduler's launches
	ShowsTotals                     // minute totals
	// NoReads, with ShowsCalls, says that Describe, List and Get calls seem to be left out.
	NoReads
	// OptIn, with ShowsCalls, says that only clients which opted in are seen.
	OptIn
	// NoHistory says that the feed cannot look back, so the time before it began is no gap.
	NoHistory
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
	// Detail is one sentence for the user: what is wrong and what to do, or a standing caveat.
	Detail   string
	Progress float64 // share of the window filled while Loading, from 0 to 1
	// Watermark is the time up to which the feed is believed complete: the clock less its delivery delay.
	Watermark time.Time
	// Heard is when the feed last sent a batch; whoever holds the clock sets it.
	// A feed that is not Done and is silent for three minutes counts as Stale.
	Heard time.Time
}
