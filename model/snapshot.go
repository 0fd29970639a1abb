package model

import (
	"slices"
	"time"

	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/quotas"
)

// View says which Snapshot to take.
type View struct {
	// Now is the clock of a live run, and zero for saved data.
	Now time.Time
	// Window is the time to report on; nothing after its end is used, so the end is a replay's cursor.
	// A zero From is the start of the data. A zero To is Now, or the end of saved data.
	Window  Span
	Horizon time.Duration // how far to forecast past the window's end; 10 minutes if 0
	// ChartSpan, if above 0, asks for a console's view: only the board in focus has callers,
	// fixes and headroom, and its buckets have Points going back this far.
	ChartSpan time.Duration
	// Causes asks a console's view for the culprits and fixes of the other boards too, as far as it can afford them.
	Causes bool
	// Focus is the Board.Target to put in focus; the worst board if there is none such.
	Focus Target
	// Place leaves out every other account and Region. It is masked as Board.Target is, and an empty field matches any.
	Place Target
	// EverySource lets nothing be ok or idle while a source is loading or failing, even if the others show that it is.
	EverySource bool
	// Privacy gives the level. The secret is that of Options.Privacy.
	Privacy Privacy
	// Charts asks for the Points of incidents and of their remedies.
	Charts bool
	// ShortNames cuts the roles that AWS names to what tells them apart, as a console's view does.
	ShortNames bool
	// Courses asks how a few incidents unfolded, which takes some forecasts of the past.
	Courses bool
}

// Snapshot is everything known about a window. It shares no memory that the mirror changes,
// and its text is free of control characters.
type Snapshot struct {
	Now     time.Time // zero for saved data
	Window  Span      // zero when there is no data at all
	Held    Span      // all the time that there is data for, whatever the window
	Horizon time.Duration
	Zone    *time.Location // in which to show times; nil is UTC
	Privacy Privacy        // masks other text as the snapshot's own is masked
	Chosen  bool           // only the buckets in Options.Only were judged
	State   State
	Verdict string   // of the worst board, in about two sentences, with the total of a cause that is in many
	Phrases []Phrase // the Verdict in parts, if it says more than that board's own
	Causes  []Cause  // worst first
	Lead    *Cause   // the wide one that the Verdict tells in full, if any
	// AsOf is the time up to which the State holds, and Moment a sentence that says so. Both are zero if nothing was read.
	AsOf   time.Time
	Moment string
	Boards []Board // worst first
	Focus  int     // index of the board in focus; Boards may be empty
	// Timeline lists every incident held, also outside the window, oldest first.
	// Only Target, Bucket, Span and Throttled are set.
	Timeline []Incident
	Courses  []Course // oldest first, if View.Courses asked for them
	// Worst is the moment for a replay to open at: the last throttle of the minute with most, or else
	// the window's last lost launch or throttle by another service, or else the end of the lowest level's minute.
	Worst    time.Time
	Feeds    []Feed // none for saved data
	Input    Input
	Warnings []string
	Notices  []Notice // the Warnings, with what each is about
}

// Loading reports whether a source may still change what the window shows.
func (s *Snapshot) Loading() bool {
	return slices.ContainsFunc(s.Feeds, func(f Feed) bool { return f.Shows != 0 && f.Health == Loading })
}

// Topic is what a sentence is about. At most one field is set.
type Topic struct {
	Feed  string     // the condition of the feed with this name
	Fit   quotas.ID  // a bucket whose throttles do not bear out its limit
	Other OtherLimit // errors of this kind
	// Estimate is a bucket whose demand includes estimated launches.
	Estimate quotas.ID
}

// Notice is a warning, apart from the account and Region that it concerns.
type Notice struct {
	Target Target // zero if it concerns all
	Topic  Topic
	Text   string
	// Warning is the text after its place, as Snapshot.Warnings has it.
	Warning string
	// Kind is the same for warnings that differ only in their times and figures. It is not for showing.
	Kind string
}

// Phrase is a part of a sentence.
type Phrase struct {
	Text   string
	Caller bool // it is a caller's name
}

// Board is the buckets of one account and Region.
type Board struct {
	Target  Target
	Profile string
	Alias   string // of the account, from Options.Aliases
	State   State
	Verdict string
	Phrases []Phrase // the Verdict in parts
	Topics  []Topic  // what the Verdict already tells of
	// Excluded says that only clients' own reports show it, and that it has no say in the Snapshot's State. Such boards come last.
	Excluded bool
	// Until is the time as of which the board is judged: the window's end, or that of its own saved data.
	Until time.Time
	// Watermark is the time up to which calls are believed complete, at most the window's end.
	// It is zero when no feed shows calls.
	Watermark time.Time
	Gaps      []Span   // parts of the window before the watermark that no feed covers
	Buckets   []Bucket // all that are listed, and those of unlisted actions that have been throttled; worst first
	// Unlisted has the other unlisted actions that were called, busiest first. They have no limit, and no say in the State.
	Unlisted  []Bucket
	Incidents []Incident // worst first
	// SeesLaunches is false when the launch buckets count RunTask only.
	SeesLaunches bool
	// Coverage is the share of CloudWatch's call count that the other feeds showed.
	Coverage               Figure
	OnDemandVCPU, SpotVCPU VCPU
	OtherLimits            []OtherLimitCount // most frequent first
	Launches               []LaunchGroup     // most lost first
	OtherServices          []ServiceUse      // most throttled first
	Unmapped               map[string]int    // calls to actions with no known bucket
	// OtherLimitSpans has, for each of OtherLimits, the seconds from its first error to its last.
	OtherLimitSpans map[OtherLimit]Span
	// UnmappedThrottled is those of them that AWS refused. Each is counted in one of the Buckets too.
	UnmappedThrottled map[string]int
	// LastUnmappedThrottle is the latest of those, or of the scheduler's throttles that no bucket explains.
	LastUnmappedThrottle time.Time
	// LastLaunchAtRisk is the latest time at which another limit cost a launch, or may have.
	LastLaunchAtRisk time.Time
	// TotalUnmappedThrottled is UnmappedThrottled for all that the mirror was ever given, whatever the window.
	TotalUnmappedThrottled int

	quotas quotas.Values // what Service Quotas said, for a plan; never changed
}

// LowCoverage is the Board.Coverage under which calls are taken to be missing.
const LowCoverage = coverage.LowCoverage

// Bucket returns the board's bucket with that id, or nil.
func (b Board) Bucket(id quotas.ID) *Bucket {
	for _, buckets := range [...][]Bucket{b.Buckets, b.Unlisted} {
		if i := slices.IndexFunc(buckets, func(b Bucket) bool { return b.ID == id }); i >= 0 {
			return &buckets[i]
		}
	}
	return nil
}

// VCPU is the use of a Fargate vCPU quota.
type VCPU struct{ InUse, Quota Figure }

// OtherLimitCount is how often one look-alike error occurred.
type OtherLimitCount struct {
	Kind   OtherLimit
	Count  int
	Advice string
	Detail string // for a count quota, whose calls it refused and in what words
	Caller string // who made most of those calls
	// What says as a clause what happened most, and Example is AWS's words for that.
	What, Example string
	// FargateQuota says that it was one of Fargate's vCPU quotas, and MayBeOwnRate that some may have been one of ECS's own rate limits.
	FargateQuota, MayBeOwnRate bool
}

// Basis says how a figure is known.
type Basis uint8

// Bases. The zero value is Unknown.
const (
	Unknown   Basis = iota
	Observed        // from the calls themselves
	Estimated       // from minute totals
	Projected       // from the forecast
)

// Figure is a number and how it is known. Value means nothing when Basis is Unknown.
type Figure struct {
	Value float64
	Basis Basis
}

// Known reports whether the figure has a value.
func (f Figure) Known() bool { return f.Basis != Unknown }

// Level is a best estimate of the tokens in a bucket, and the band around it.
type Level struct {
	Tokens, Min, Max float64
	Basis            Basis
}

// State is the condition of a bucket, or the worst among several.
type State uint8

// States. The zero value is StateUnknown.
const (
	StateUnknown State = iota
	StateIdle
	StateOK
	StateAtRisk
	StateThrottled
)

// String returns the state's name in output, such as "at-risk".
func (s State) String() string {
	return [...]string{"unknown", "idle", "ok", "at-risk", "throttled"}[s]
}

// Severity orders states: idle, ok, unknown, at risk, throttled.
func (s State) Severity() int { return [...]int{2, 0, 1, 3, 4}[s] }

// Fit says whether the throttles observed bear out the assumed limit.
type Fit string

// Results of comparing observed throttles with modelled ones.
const (
	Untested         Fit = "untested"
	Agrees           Fit = "agrees"
	LimitLooksHigher Fit = "limit-looks-higher"
	LimitLooksLower  Fit = "limit-looks-lower"
)

// Bucket is one mirrored bucket over the window. One without a limit has no figure that rests on a level.
type Bucket struct {
	quotas.Bucket
	State   State
	Note    string // why it is in that state, in a few words; may be empty
	Gaps    []Span // parts of the window in which its calls were not read
	Ongoing bool   // it was still throttling when its data ended
	// SomeClients says that only clients which opted in are seen, so the real levels may be lower.
	SomeClients bool
	// FewCalls says that it has no limit, and too few calls for that to matter.
	FewCalls bool

	Demand      int    // tokens asked for; 0 also when nothing is known
	DemandBasis Basis  // Estimated when minute totals fill part of it
	Observed    Figure // calls that AWS refused
	// EstimatedLaunches is the part of Demand that only network interfaces show: an upper bound.
	EstimatedLaunches int
	Inferred          int    // of those, RunTask calls whose bucket was inferred
	Modelled          Figure // calls that the mirror refuses, from times and the limit alone
	LastThrottle      time.Time
	// TotalDemand and TotalObserved count all that the mirror was ever given, whatever the window.
	// The throttles of unlisted actions are left to Board.TotalUnmappedThrottled, since their bucket may change.
	TotalDemand, TotalObserved int

	Now    Level  // at the window's end
	Lowest Figure // tokens
	Peak   Figure // tokens asked for in the busiest second
	Mean   Figure // tokens asked for each second
	Trend  Figure // change in Mean each minute, lately
	// Busiest is the tokens asked for in the minute of the clock with most, which begins at BusiestAt.
	Busiest   Figure
	BusiestAt time.Time

	Fit     Fit
	Fitted  quotas.Limit // the limit that would fit, when Fit says higher or lower
	FitNote string       // the likely reasons, in a sentence

	Headroom Figure // how many times the window's traffic it would hold
	// Spare is the burst and refill that present traffic leaves for a new job.
	Spare    quotas.Limit
	Forecast Forecast
	Callers  []CallerStats // most admitted first; past 50 the rest are one named "other"

	// Points run without a break to the window's end, Step apart: a second, or a minute when
	// View.ChartSpan is over an hour. Ahead goes on from there to the horizon, a second apart,
	// and is empty when there is no forecast. Idle buckets have neither.
	Points, Ahead []Point
	Step          time.Duration

	recent *recentLoad // for plans
}

// Point is one step of a bucket's past or forecast. Its Basis is Unknown where data is missing.
// With Basis Estimated only Demand is set, to the mean rate of that minute.
type Point struct {
	Level             // the lowest in the step
	Demand    float64 // tokens asked for in the step's busiest second
	Throttled int     // observed, or expected when Projected
}

// Second is one bucket's figures for a second with demand.
type Second struct {
	Time               time.Time
	Target             Target
	Bucket             quotas.ID
	Demand             int
	Observed, Modelled Figure
	Level              Level // at the end of the second
}

// Match is what a request ID or an error text was traced to.
type Match struct {
	Time   time.Time // zero when only the bucket or the kind of error could be told
	Target Target
	Bucket quotas.ID // empty for a call that takes no token
	// Group is the service or family of a launch that went wrong, and Service and Action name a call to another service.
	Group, Service, Action string
	// Error is set if the match is of calls to ECS that failed, and Failed is how many.
	Error   *Error
	Failed  int
	Summary string // what was found, in a sentence or two
}
