package model

import (
	"time"

	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/quotas"
)

// Pattern is the shape of the traffic behind an incident.
type Pattern string

// Patterns. The zero value means that the incident was not analysed, or that the calls shown do not explain it.
const (
	Sweep          Pattern = "sweep"
	SteadyOverload Pattern = "steady-overload"
	FanOut         Pattern = "fan-out"
	RetryStorm     Pattern = "retry-storm"
)

// IncidentPause is how long a bucket must go without a throttle for an incident to end.
const IncidentPause = level.IncidentPause * time.Second

// Incident is a run of throttles in one bucket with no pause of five minutes.
type Incident struct {
	Target    Target
	Bucket    quotas.ID
	Span      Span // from the first throttled second to the end of the last
	Throttled int
	// Modelled says that the data has no error codes, so the throttles are the mirror's.
	Modelled bool
	// Scheduler says that its throttles are events in which ECS told of throttling its service scheduler.
	Scheduler bool
	Ongoing   bool   // it was still going on when the data ended
	Failed    Figure // calls that their callers gave up on, estimated

	Pattern      Pattern
	Culprit      string  // of the callers that must change, the one that took most tokens while the bucket drained
	CulpritShare float64 // of those tokens, from 0 to 1
	// CulpritSessions are the sessions that took most of those tokens, the busiest first, of CulpritSessionCount that had a part.
	CulpritSessions     []string
	CulpritSessionCount int
	// CulpritActions and CulpritClusters are what those sessions called during the incident, the busiest first.
	CulpritActions, CulpritClusters []Part
	// CulpritARN and CulpritVersion are its role's ARN and its tool's version during the incident, where the records give them.
	CulpritARN, CulpritVersion string
	CulpritTool                string
	// CulpritRoutine says how it called around the incident, such as "260 calls every 60 s".
	CulpritRoutine, CulpritRetryMode string
	CulpritError                     *CulpritError // nil unless most of its admitted calls failed in one way
	Trigger                          *Trigger      // nil unless its runs follow something

	Cause          int      // its place in Snapshot.Causes, from 1; 0 if it has none
	OtherCauses    []string // the other callers that the fix changes; they may be among the victims too
	Victims        []Victim // the other callers that were refused, worst hit first
	VictimSessions []string // the worst hit of the culprit's own sessions that had no part; together they are one of the Victims
	Summary        string   // what happened and who caused it, in a sentence
	Fix            string   // the smallest change that the mirror shows to prevent it; may be empty
	Alternatives   []string // other changes that do
	Remedies       []Remedy // best first; Fix and Alternatives are their texts

	// Points are the seconds around its worst moment, from PointsFrom on, if View.Charts asked for them.
	Points     []Point
	PointsFrom time.Time

	// What AWS Support asks for.
	NeedsQuota bool         // no change to one caller is enough
	Wanted     quotas.Limit // the smallest limit that holds this traffic
	// WantedForMore says that Wanted also allows for traffic that was still growing where the data ends.
	WantedForMore       bool
	PeakRate, Sustained float64  // tokens that would have been asked for each second, had none been refused
	RequestIDs          []string // of a few throttled calls
}

// CulpritError is the one way in which most of a culprit's admitted calls failed.
type CulpritError struct {
	Code, Message string
	Count         int
}

// Trigger is what starts a culprit's runs.
type Trigger struct {
	What  string // a kind of event or another caller's action, in the plural: "container instance events"
	Count int    // of those that started a run
}

// Remedy is a set of changes that was checked by playing an incident again.
type Remedy struct {
	Text                        string
	Changes                     []Change
	ThrottledAfter, FailedAfter int
	Partial                     bool // it only eases the throttling
	Settings                    []Setting
	Points                      []Point // the incident's, with the changes made
}

// Change is one thing for one caller to do differently.
type Change struct {
	// Kind is "spread", "rate", "stagger", "interval", "concurrency", "batch", "cache", "debounce", "page-size",
	// "fix-error", "backoff" or "limit".
	Kind   string
	Caller string // empty for a limit
	Value  Figure // unknown for the kinds that have none
	Calls  int    // in the burst that a spread was sized for; 0 for other kinds
}

// Setting is a tool's own way to make a change.
type Setting struct {
	Tool, Name, Value string
	Lists             bool // it takes a list of names, and Value is how many
}

// Victim is a caller whose calls were throttled by another's traffic.
type Victim struct {
	Name      string
	Throttled int
	// SessionCount, if above 0, says that it is so many of the culprit's own sessions, which had no part in the incident.
	// Its Name says so too, such as "6 other sessions of host-role (ECS agent)".
	SessionCount int
}
