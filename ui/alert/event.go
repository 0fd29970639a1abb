// Package alert turns a run's snapshots into the few events that a person should be told of.
package alert

import (
	"slices"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// Kind is what happened, as a webhook names it.
type Kind string

// The kinds of event.
const (
	AtRisk    Kind = "at-risk"
	Throttled Kind = "throttled"
	Recovered Kind = "recovered"
	Blind     Kind = "blind"
)

// rank orders the kinds of trouble. It is 0 for none.
func (k Kind) rank() int { return slices.Index([]Kind{Blind, AtRisk, Throttled}, k) + 1 }

// Event is one message. Its text comes from a snapshot, and so is masked as that was.
type Event struct {
	Kind Kind
	Time time.Time // when an incident began, or else when the event was raised
	// Target is the account and Region in most trouble, and Others are any more that the same cause reached.
	Target model.Target
	Others []model.Target
	// Bucket and Culprit are empty if there is none, or it is not known.
	Bucket  quotas.ID
	Culprit string
	// Headline is one short line, which names the kind and the place.
	Headline string
	// Lines are the summary: at most five, of which Headline is the first. They are plain text, and not escaped.
	Lines []string
	Link  string // to a report that has the rest; may be empty
	// Memory is what a later run must know so as not to repeat this event.
	Memory []Record
}
