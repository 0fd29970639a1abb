package present

import (
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// OnScreen is what a console shows, for a report that is saved from it. It holds the draft itself, since
// the report's own snapshot is taken later and may have other figures.
type OnScreen struct {
	Target model.Target
	// Incident is the time of the selected one, and Draft the one that covers it. Draft is nil if there is none.
	Incident model.Span
	Draft    *Draft
}

// Holds reports whether an incident is the selected one, which may have grown since.
func (o OnScreen) Holds(in *model.Incident) bool {
	return o.HasDraftFor(in.Target, in.Bucket) && in.Span.From.Before(o.Incident.To) && o.Incident.From.Before(in.Span.To)
}

// HasDraftFor reports whether the draft is that of a bucket.
func (o OnScreen) HasDraftFor(t model.Target, id quotas.ID) bool {
	return o.Draft != nil && o.Draft.Target == t && o.Draft.Bucket == id
}
