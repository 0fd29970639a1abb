package source

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

// Sightings tells CloudWatch's reader which ECS actions the run's other readers have seen called.
// Its zero value is ready for use, and it is safe for concurrent use.
type Sightings struct {
	mu      sync.Mutex
	newest  map[model.Target]map[string]time.Time // each action's latest call
	readers int                                   // feeds that have yet to end
}

// Watch returns a feed whose calls are noted.
func (s *Sightings) Watch(feed func(context.Context, func(model.Batch) error) error) func(context.Context, func(model.Batch) error) error {
	s.addReaders(1)
	return func(ctx context.Context, emit func(model.Batch) error) error {
		defer s.addReaders(-1)
		return feed(ctx, func(b model.Batch) error {
			s.note(b.Calls)
			return emit(b)
		})
	}
}

func (s *Sightings) addReaders(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.readers += n
}

func (s *Sightings) note(calls []model.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var target model.Target
	var newest map[string]time.Time
	for i := range calls {
		c := &calls[i]
		if c.Kind != model.APICall || c.Service != "" {
			continue
		}
		if newest == nil || c.Target != target {
			target, newest = c.Target, s.of(c.Target)
		}
		if c.Time.After(newest[c.Action]) {
			newest[c.Action] = c.Time
		}
	}
}

func (s *Sightings) of(t model.Target) map[string]time.Time {
	if s.newest == nil {
		s.newest = map[model.Target]map[string]time.Time{}
	}
	if s.newest[t] == nil {
		s.newest[t] = map[string]time.Time{}
	}
	return s.newest[t]
}

// Await returns when each action was last called in a target. While none was, it waits a while for the feeds that still read.
func (s *Sightings) Await(ctx context.Context, t model.Target, patience time.Duration) map[string]time.Time {
	const step = 50 * time.Millisecond
	for deadline := time.Now().Add(patience); ; {
		s.mu.Lock()
		newest, reading := maps.Clone(s.of(t)), s.readers > 0
		s.mu.Unlock()
		if len(newest) > 0 || !reading || !time.Now().Before(deadline) || times.Sleep(ctx, step) != nil {
			return newest
		}
	}
}
