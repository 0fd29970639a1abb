package lookup

import "github.com/headroom/headroom/internal/span"

// PageSize is the most events in one answer.
const PageSize = 50

// Filter is the one attribute of a look-up: an action or, with none, a whole service.
type Filter struct {
	Service string // the first label of an event source; empty for ECS
	Action  string
}

var allOfECS = Filter{}

func (f Filter) service() Filter { return Filter{Service: f.Service} }

// String returns an action as model.Batch.Actions writes it.
func (f Filter) String() string {
	if f.Service == "" {
		return f.Action
	}
	return f.Service + ":" + f.Action
}

func (f Filter) isNamed(name string) bool { return name == f.Action || name == f.String() }

// Moment is what a Planner is told before each look-up.
type Moment struct {
	Now   int64
	Delay int64 // seconds within which nearly all records appear
	// First names buckets and actions to read before the rest, most wanted first.
	First []string
	// Pages is how many look-ups there is time for; math.MaxInt without a deadline.
	Pages int
}

// Query is one request.
type Query struct {
	Filter
	Span  span.Interval
	Token string
	// Scan is the same for the pages of one listing.
	Scan  int
	Began int64 // when that listing began
	// Spare says that nothing waits for the answer, so it should leave room for the API's other users.
	Spare bool
	// For is the bucket or service that it serves, and empty for all of ECS.
	For string
}

// Note is a change in what has been read whole.
type Note struct {
	Actions []string
	Span    span.Interval
	Lost    bool // an earlier note of this time was wrong
}

// Event is one record of a page.
type Event struct {
	Filter
	Time      int64
	New       bool // no page has had it before
	Throttled bool
	Launch    bool // it shows that ECS was starting a task
}

// Page is the answer to a Query.
type Page struct {
	Events []Event // newest first
	Token  string  // empty on the last page
	Delay  int64   // as in a Moment, now that these events are known
}
