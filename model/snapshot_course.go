package model

import (
	"time"

	"github.com/headroom/headroom/quotas"
)

// Course is how one bucket's trouble unfolded. Where there are many incidents, each Course has only some parts, and the rest are zero.
type Course struct {
	Target  Target
	Bucket  quotas.ID
	Warning FirstWarning
	// Incident is one of its board's. It is nil for a bucket that is only at risk, which has no Worst and no End.
	Incident *Incident
	First    Throttles // in its first second
	Worst    Throttles // in the first second with most
	End      End
}

// Throttles is how many calls were throttled in a second, or in a minute whose seconds are no longer held.
type Throttles struct {
	Span   Span
	Count  int
	Demand int // tokens asked for then; 0 if that is not known
}

// FirstWarning is when a bucket turned at risk, as judged from the data before that time alone.
type FirstWarning struct {
	Kind WarningKind
	At   time.Time // zero if there was none
	// Already says that At is as far back as was looked, so the warning may have begun earlier.
	Already  bool
	Forecast Forecast // as it was then, for WarnedByForecast
	Tokens   float64  // the lowest level until then, for WarnedByLevel
}

// WarningKind is what gave a warning, or why there was none.
type WarningKind uint8

// Kinds of warning.
const (
	NotLookedFor     WarningKind = iota
	WarnedByForecast             // a throttle was expected
	WarnedByLevel                // the bucket was nearly empty
	WarnedByTotals               // a minute's total was more than the bucket allows
	NoWarning                    // enough was read, and none was given
	ReadTooLate                  // too little of the time before was read to forecast from
	LimitLearnedLate             // only the throttles showed the limit, or which actions share it
)

// End is what the data shows after an incident's last throttle.
type End struct {
	Kind EndKind
	// Calm is the time from the last throttle on that was read without a break, and had no other.
	Calm Span
}

// EndKind says whether an incident is known to be over.
type EndKind uint8

// Kinds of end.
const (
	EndNotAsked    EndKind = iota
	EndNotRead             // a gap follows too soon
	StillGoing             // the data ends too soon
	ExpectedAgain          // the data ends in a pause, and more throttles are forecast
	ThrottledAgain         // the service scheduler's throttles and those of calls are incidents that may meet
	Recovered
)
