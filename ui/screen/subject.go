package screen

import (
	"slices"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/present"
)

// Pointer is a screen that shows a bucket, or a fix, for a key to act on.
type Pointer interface{ Subject(s Scene) Subject }

// Subject is the bucket and the fix that a screen shows.
type Subject struct {
	Target model.Target
	Bucket quotas.ID // empty if it shows none
	// Incidents are those that the Remedy is for, worst first: one, or all of a cause's. There may be no Remedy yet.
	Incidents []*model.Incident
	Remedy    *model.Remedy
	Others    []model.OtherLimit // whose advice it shows as well, worst first
}

func (s Subject) withFix(of *model.Incident, chosen int) Subject {
	if s.Incidents = []*model.Incident{of}; len(of.Remedies) > 0 {
		s.Remedy = &of.Remedies[min(chosen, len(of.Remedies)-1)]
	}
	return s
}

// subject has a bucket's fix or, if it has no incident, the one that the verdict gives.
func (s Scene) subject(id quotas.ID) Subject {
	subject := Subject{Target: s.Board.Target, Bucket: id}
	subject.Others = lists.Map(present.OtherLimits(s.Board), func(other model.OtherLimitCount) model.OtherLimit { return other.Kind })
	switch in := s.worstIncident(id); {
	case in != nil:
		return subject.withFix(in, 0)
	case len(s.Board.Incidents) > 0:
		return subject.withFix(&s.Board.Incidents[0], 0)
	}
	return subject
}

// Subject implements [Pointer].
func (m *Buckets) Subject(s Scene) Subject {
	if b, ok := m.list.Current(m.items(s)); ok {
		return s.subject(b.ID)
	}
	return s.subject("")
}

func (m *detailScreen) Subject(s Scene) Subject { return s.subject(m.bucket) }

func (m *incidentsScreen) Subject(s Scene) Subject {
	e, ok := m.list.Current(m.listed(s))
	if !ok {
		return s.subject("")
	}
	subject := Subject{Target: e.Target, Bucket: e.Bucket}
	if e.other != nil {
		subject.Others = []model.OtherLimit{e.other.Kind}
		return subject
	}
	if subject = subject.withFix(e.Incident, m.remedy); e.cause != nil {
		subject.Incidents = e.cause.Incidents
	}
	return subject
}

// Subject implements [Pointer]. It has the limits that the selected row's tasks met, if they met any.
func (m *Launches) Subject(s Scene) Subject {
	subject := s.subject("")
	r, ok := m.list.Current(launchRows(s.Board))
	if !ok || r.group == nil {
		return subject
	}
	if met := slices.DeleteFunc(lists.Map(r.group.Reasons, func(r model.Reason) model.OtherLimit { return r.Kind }),
		func(kind model.OtherLimit) bool { return kind == "" }); len(met) > 0 {
		return Subject{Target: subject.Target, Others: met}
	}
	return subject
}
