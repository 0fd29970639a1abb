package report

import (
	"iter"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
)

// Traffic is the subject of `headroom report`.
type Traffic struct {
	Snapshot *model.Snapshot
	// Seconds are those of the snapshot's view. Only CSV and charts read them.
	Seconds iter.Seq[model.Second]
	// OnScreen is set for a Markdown report that is saved from a console.
	OnScreen present.OnScreen
}

// Plan is a job's plan, and the account and Region for which it was made.
type Plan struct {
	Board *model.Board
	Plan  model.Plan
}

// Quotas are accounts and Regions of which only the names and the buckets' limits are shown.
type Quotas []model.Board

// Matches are what a request ID or an error text was traced to.
type Matches struct {
	Found  []model.Match
	Boards []model.Board // for the names of the accounts
}

// Options shape a report for people.
type Options struct {
	// Label says where the data came from, such as a file's name.
	Label string
	// Width is the column at which text wraps; 0 keeps each sentence on one line. Only text uses it.
	Width int
	// ASCII keeps a trend's sparklines to those characters.
	ASCII bool
	// Zone is that of a match's time; nil is UTC. A snapshot and a trend carry their own.
	Zone *time.Location
	// Served says that a server hands the page out. Only HTML uses it.
	Served *Served
}
