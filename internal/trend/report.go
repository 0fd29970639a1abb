// Package trend follows each bucket's headroom from day to day, and says when it will reach 1.
//
// A [Collector] takes batches in any order, spools them by account, Region and UTC day, and then
// runs one day at a time through a mirror. So a day's figures are those of a report on that day,
// and memory follows the largest day and not the number of days.
package trend

import (
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Report is the trend of every bucket that had calls. Its names are masked, and free of control characters.
type Report struct {
	Span     model.Span     // from the first day's start to the end of the data; zero without data
	Split    time.Time      // zero when the last week is compared with the one before
	Zone     *time.Location // in which to show times; nil is UTC. Days are always UTC's.
	Sampled  bool           // of some days, only the busiest minutes were read
	Outlook  Outlook        // the most pressing among the rows
	Verdict  string
	Rows     []Row // soonest trouble first
	Input    model.Input
	Warnings []string
}

// Outlook is where a bucket is heading.
type Outlook string

// Outlooks, most pressing first.
const (
	Full       Outlook = "full"         // it ran out in the last week, other than in one spike
	Soon       Outlook = "soon"         // it is expected to in about SoonWithin, or less
	Growing    Outlook = "growing"      // its load clearly grows, but leaves more time
	TooFewDays Outlook = "too-few-days" // nothing can be said
	TotalsOnly Outlook = "totals-only"  // only CloudWatch's minute totals were read
	Steady     Outlook = "steady"       // no clear growth
)

// SoonWithin is about how long it takes to change a caller or to have a limit raised.
const SoonWithin = 14 * day

// Alarming reports whether the outlook calls for action.
func (o Outlook) Alarming() bool { return o == Full || o == Soon }

// Concern is why a bucket that raises no alarm cannot be called well either. The zero value is none.
type Concern string

// Concerns, in the words that stand for a date.
const (
	JustRanOut Concern = "just ran out" // and no ordinary day has yet shown that to be a one-off
	JustRose   Concern = "just rose"    // the same of a spike that came close
	OverLimit  Concern = "over limit"   // as assumed, yet AWS refused nothing: the real limit is not known
)

// DaysOf lays a row over the report's days, so that a day has the same place in every row.
func (r *Report) DaysOf(row *Row) []Day {
	days := make([]Day, r.DayIndex(r.Span.To.Add(-time.Second))+1)
	copy(days[r.DayIndex(row.Days[0].Date):], row.Days)
	return days
}

// DayIndex returns the place of a time's day among the report's.
func (r *Report) DayIndex(t time.Time) int { return int(t.Sub(r.Span.From.Truncate(day)) / day) }

// Row is one bucket of one account and Region.
type Row struct {
	Target  model.Target
	Name    string // the account's alias, else its profile; may be empty
	Bucket  quotas.Bucket
	Outlook Outlook
	Summary string // a sentence or two, without the account and Region
	Days    []Day  // oldest first, with none left out
	// Now and Before are the last week and the one before it, or the time after and before Report.Split.
	Now, Before Period
	Callers     []Caller // whose use changed most between the two, first
	// FullAt is zero without clear growth, or when it is over 90 days away.
	FullAt        Estimate
	GrowingCaller string // whose growth explains most of the bucket's; may be empty
	Concern       Concern
	// TightEvery is the longest time between its tight days before the split, if less than that was read well after it.
	TightEvery time.Duration

	account string // as it is shown, once the report's other rows are known
	change  float64
}

// Change is how much the load differs between Before and Now, or 0 if either was not read.
// A one-off that is over is no change.
func (r Row) Change() float64 { return r.change }

// Estimate is a time, and the range in which it is likely to lie.
type Estimate struct{ At, Earliest, Latest time.Time }

// Period is a bucket's figures over some time.
type Period struct {
	Span      model.Span
	Headroom  model.Figure
	PerDay    model.Figure // tokens asked for in a day
	Throttled model.Figure
	Idle      bool // it has no headroom for want of calls, apart from one-offs, and not because it was not read
}

// Day is a bucket's figures for one UTC day.
type Day struct {
	Date      time.Time    // its start
	Headroom  model.Figure // as in a report on that day; unknown without calls
	Demand    model.Figure // tokens asked for; Estimated when it is from minute totals
	Throttled model.Figure
	Read      float64 // the share of the day whose calls were read, from 0 to 1
	LeftOut   Reason  // why the day has no part in the trend; empty if it has one
}

// Reason is why a day is left out of a trend.
type Reason string

// Reasons to leave a day out.
const (
	PartlyRead   Reason = "partly-read"   // its busiest moment may be missing
	QuietWeekday Reason = "quiet-weekday" // such as a Sunday
	OneOff       Reason = "one-off"       // far from the days around it
	BeforeChange Reason = "before-change" // the traffic has changed since
)

// Caller is one caller's use of a bucket in the two periods of a Row.
type Caller struct {
	Name        string
	Now, Before Use
}

// Use is what a caller asked of a bucket in a period.
type Use struct {
	PerDay    float64 // tokens
	Throttled int
	// Load is the share of the bucket that it took at the period's tightest moment.
	// All callers' loads add up to 1 over the headroom.
	Load float64
}

const day = 24 * time.Hour
