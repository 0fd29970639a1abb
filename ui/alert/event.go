// Package alert turns a run's snapshots into the few events that a person should be told of.
package alert

import (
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

// Event is one message. Its text comes from a snapshot, and so is masked as that was.
type Event struct {
	Kind Kind
	Time time.Time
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
}
