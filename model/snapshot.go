package model

import (
	"slices"
	"time"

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
	// History, if above 0, asks for a console's view: only the board in focus has callers,
	// fixes and headroom, and its buckets have Points going back this far.
	History time.Duration
	// Focus is the Board.Target to put in focus; the worst board if there is none such.
	Focus   Target
	Privacy Privacy
}

// Privacy says what a Snapshot masks, in names and in sentences alike.
type Privacy uint8

// Levels of privacy. The zero value is safe to export.
const (
	MaskPeople Privacy = iota // single sign-on sessions and e-mail addresses
	ShowPeople                // nothing; for the user's own screen
	Redact                    // people, account IDs and IP addresses
)

// Snapshot is everything known about a window. It shares no memory that the mirror changes,
// and its text is free of control characters.
type Snapshot struct {
	Now     time.Time // zero for saved data
	Window  Span      // zero when there is no data at all
	Held    Span      // all the time that there is data for, whatever the window
	Horizon time.Duration
	State   State
	Verdict string  // of the worst board, in about two sentences
	Boards  []Board // worst first
	Focus   int     // index of the board in focus; Boards may be empty
	// Timeline lists every incident held, also outside the window, oldest first.
	// Only Target, Bucket, Span and Throttled are set.
	Timeline []Incident
	// Worst is the moment for a replay to open at: the end of the worst incident, or of the lowest level's minute.
	Worst    time.Time
	Feeds    []Feed // none for saved data
	Input    Input
	Warnings []string
}

// Board is the buckets of one account and Region.
type Board struct {
	Target  Target
	Profile string
	State   State
	Verdict string
	// Watermark is the time up to which calls are believed complete, at most the window's end.
	// It is zero when no feed shows calls.
	Watermark time.Time
	Gaps      []Span     // parts of the window before the watermark that no feed covers
	Buckets   []Bucket   // all of them, worst first
	Incidents []Incident // worst first
	// SeesLaunches is false when the launch buckets count RunTask only.
	SeesLaunches bool
	// Coverage is the share of CloudWatch's call count that the other feeds showed.
	Coverage               Figure
	OnDemandVCPU, SpotVCPU VCPU
	OtherLimits            []OtherLimitCount // most frequent first
	Unmapped               map[string]int    // calls to actions with no known bucket
	// UnmappedThrottled is those of them that AWS refused. They make the board throttled, though no bucket is.
	UnmappedThrottled    map[string]int
	LastUnmappedThrottle time.Time

	caveats []string // for Snapshot.Warnings
}

// Bucket returns the board's bucket with that id, or nil.
func (b Board) Bucket(id quotas.ID) *Bucket {
	if i := slices.IndexFunc(b.Buckets, func(b Bucket) bool { return b.ID == id }); i >= 0 {
		return &b.Buckets[i]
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

// Bucket is one mirrored bucket over the window.
type Bucket struct {
	quotas.Bucket
	State State
	Note  string // why it is in that state, in a few words; may be empty

	Demand       int    // tokens asked for; 0 also when nothing is known
	DemandBasis  Basis  // Estimated when minute totals fill part of it
	Observed     Figure // calls that AWS refused
	Inferred     int    // of those, RunTask calls whose bucket was inferred
	Modelled     Figure // calls that the mirror refuses, from times and the limit alone
	LastThrottle time.Time
	// TotalDemand and TotalObserved count all that the mirror was ever given, whatever the window.
	TotalDemand, TotalObserved int

	Now    Level  // at the window's end
	Lowest Figure // tokens
	Peak   Figure // tokens asked for in the busiest second
	Mean   Figure // tokens asked for each second
	Trend  Figure // change in Mean each minute, lately

	Fit     Fit
	Fitted  quotas.Limit // the limit that would fit, when Fit says higher or lower
	FitNote string       // the likely reasons, in a sentence

	Headroom Figure // how many times the window's traffic it would hold
	// Spare is the burst and refill that present traffic leaves for a new job.
	Spare    quotas.Limit
	Forecast Forecast
	Callers  []CallerStats // most admitted first; past 50 the rest are one named "other"

	// Points run without a break to the window's end, Step apart: a second, or a minute when
	// View.History is over an hour. Ahead goes on from there to the horizon, a second apart,
	// and is empty when there is no forecast. Idle buckets have neither.
	Points, Ahead []Point
	Step          time.Duration
}

// Point is one step of a bucket's history or forecast. Its Basis is Unknown where data is missing.
// With Basis Estimated only Demand is set, to the mean rate of that minute.
type Point struct {
	Level             // the lowest in the step
	Demand    float64 // tokens asked for in the step's busiest second
	Throttled int     // observed, or expected when Projected
}

// Forecast is the first throttle expected within the horizon.
type Forecast struct {
	Known            bool      // false without fresh calls to learn from
	At               time.Time // the likeliest time; zero if none is expected
	Earliest, Latest time.Time
	Chance           float64 // share of trial runs that throttled
	Reason           string  // a sentence; empty if none is expected
}

// CallerStats is one caller's use of a bucket.
type CallerStats struct {
	Name      string
	Admitted  int           // tokens taken
	Throttled int           // calls refused
	Share     float64       // of all tokens taken, from 0 to 1
	Period    time.Duration // of its sweep; 0 if it has none
	Pattern   string        // such as "260 calls every 60 s, growing"; may be empty
	// SessionCount is the number of distinct sessions. The lists hold the busiest 20.
	SessionCount                int
	Actions, Sessions, Clusters []Part
}

// Part is the share of a caller's traffic with one action, session or cluster.
type Part struct {
	Name                string
	Admitted, Throttled int
}

// Pattern is the shape of the traffic behind an incident.
type Pattern string

// Patterns. The zero value means that the incident was not analysed, or that the calls shown do not explain it.
const (
	Sweep          Pattern = "sweep"
	SteadyOverload Pattern = "steady-overload"
	FanOut         Pattern = "fan-out"
	RetryStorm     Pattern = "retry-storm"
)

// Incident is a run of throttles in one bucket with no pause of five minutes.
type Incident struct {
	Target    Target
	Bucket    quotas.ID
	Span      Span // from the first throttled second to the end of the last
	Throttled int
	// Modelled says that the data has no error codes, so the throttles are the mirror's.
	Modelled bool

	Pattern      Pattern
	Culprit      string   // the caller that took most tokens while the bucket drained
	CulpritShare float64  // of those tokens, from 0 to 1
	Victims      []Victim // the other callers that were refused, worst hit first
	Summary      string   // what happened and who caused it, in a sentence
	Fix          string   // the smallest change that the mirror shows to prevent it; may be empty
	Alternatives []string // other changes that do

	// What AWS Support asks for.
	NeedsQuota          bool         // no change to one caller is enough
	Wanted              quotas.Limit // the smallest limit that holds this traffic
	PeakRate, Sustained float64      // tokens asked for each second
	RequestIDs          []string     // of a few throttled calls
}

// Victim is a caller that lost calls to another's traffic.
type Victim struct {
	Name      string
	Throttled int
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
	Time    time.Time // zero when only the bucket or the kind of error could be told
	Target  Target
	Bucket  quotas.ID // empty for an unmapped action
	Summary string    // what was found, in a sentence or two
}
