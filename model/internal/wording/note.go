package wording

// Note is why a bucket is in its state.
type Note uint8

// Notes. The zero value says nothing.
const (
	NoNote Note = iota
	BucketInferred
	PodsTakeAll
	ThrottleForecast
	FellLow
	TotalOverLimit
	TotalsAhead
	BurstPossible
	TooFewCalls
	StaleData
	NoData
	DataHasGaps
	OnlyErrorsSaved
	NoErrorCodes
	LaunchesHidden
	LaunchesUnread
	TooFewLaunches
	SchedulerRefused
	OnlySomeClients
	NotYetDelivered
)

var notes = map[Note]string{
	BucketInferred:   "bucket inferred: a throttled RunTask names none",
	PodsTakeAll:      "EKS pods take all the refill",
	ThrottleForecast: "throttling is forecast",
	FellLow:          "fell under 10% of capacity",
	TotalOverLimit:   "a minute's total is over the assumed limit",
	TotalsAhead:      "CloudWatch, which is ahead of the calls, shows a minute over the assumed limit",
	BurstPossible:    "burst not ruled out",
	TooFewCalls:      "too few calls to empty it",
	StaleData:        "data is stale",
	NoData:           "no data",
	DataHasGaps:      "data has gaps",
	OnlyErrorsSaved:  "the data holds only errors",
	NoErrorCodes:     "the data has no error codes",
	LaunchesHidden:   "the data does not show what RunTask launched",
	LaunchesUnread:   "the scheduler's launches have not been read",
	SchedulerRefused: "it was empty while ECS throttled the service scheduler",
	OnlySomeClients:  "only clients that opted in are seen",
	NotYetDelivered:  "AWS has yet to deliver any of this window's calls; ask for a longer one",
	TooFewLaunches:   "too few RunTask calls to empty it",
}

func (n Note) String() string { return notes[n] }
