package conn

import (
	"cmp"
	"sync"

	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/model"
)

// Status is what one source says of itself: what its reader last set, unless a fault overrides that.
// It is safe for concurrent use.
type Status struct {
	// ownTarget, if set, gives the one account and Region that the source speaks for. The account may become known only later.
	ownTarget func() model.Target
	adds      string

	mu     sync.Mutex
	feed   model.Feed
	faults [2]*fault.Fault // by faultScope
}

// faultScope is what has to succeed for a fault to end.
type faultScope int

const (
	ofRequest faultScope = iota // any request
	ofRound                     // a whole round of reading
)

// StatusOptions describe a source to [NewStatus].
type StatusOptions struct {
	Name  string
	Shows model.Shows
	// Own says that it speaks for the session's account and Region alone.
	Own bool
	// Adds, if set, makes the source optional, and says what it adds to the others.
	Adds string
}

// NewStatus returns the status of a source that has read nothing yet.
func NewStatus(s *Session, o StatusOptions) *Status {
	status := &Status{adds: o.Adds, feed: model.Feed{Name: o.Name, Profile: s.Profile, Shows: o.Shows}}
	if o.Own {
		status.ownTarget = s.Target
	}
	return status
}

// Update changes the status that later batches carry.
func (s *Status) Update(change func(*model.Feed)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.feed)
}

// Current returns the status as the next batch will carry it.
func (s *Status) Current() model.Feed {
	s.mu.Lock()
	defer s.mu.Unlock()
	feed := s.feed
	if s.ownTarget != nil {
		feed.Target = s.ownTarget()
	}
	switch f := cmp.Or(s.faults[:]...); {
	case f == nil:
	case f.Kind != fault.Denied:
		feed.Health, feed.Detail = model.Stale, fault.Sentence(f.Text)
	case s.adds == "":
		feed.Health, feed.Detail = model.Denied, fault.Sentence(f.Text)
	default:
		feed.Health, feed.Detail, feed.NotAllowed = model.Denied, f.Offer(s.adds), true
	}
	return feed
}

// setFault makes a fault override the status, or with nil ends that. It reports whether this is news.
func (s *Status) setFault(scope faultScope, f *fault.Fault) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed, s.faults[scope] = s.faults[scope] != f, f
	return changed
}

// label names the source in an error.
func (s *Status) label() string {
	feed := s.Current()
	label := feed.Name
	if feed.Target.Region != "" {
		label += " in " + feed.Target.Region
	}
	if feed.Profile != "" {
		label += " (profile " + feed.Profile + ")"
	}
	return label
}
