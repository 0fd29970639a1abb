package source

import (
	"context"
	"sync"
	"time"

	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/model"
)

// Totals hands CloudWatch's totals to the other readers of the same account and Region.
// Its zero value is ready for use.
type Totals struct {
	mu       sync.Mutex
	readings []lookup.Totals // not yet taken
	first    []lookup.Count
	heard    bool // CloudWatch has answered once, if only with an error
	waiters  []chan struct{}
}

// Post adds what CloudWatch said. With nothing, it only ends the wait for that.
func (t *Totals) Post(readings ...lookup.Totals) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, waiter := range t.waiters {
		close(waiter)
	}
	if t.first == nil && len(readings) > 0 {
		t.first = readings[0].Counts
	}
	t.readings, t.heard, t.waiters = append(t.readings, readings...), true, nil
}

// Take returns the readings since it was last called. It serves one reader.
func (t *Totals) Take() (readings []lookup.Totals) {
	t.mu.Lock()
	defer t.mu.Unlock()
	readings, t.readings = t.readings, nil
	return readings
}

// First returns the counts of the first reading, which spans the window. The caller must not change them.
func (t *Totals) First() []lookup.Count {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.first
}

// Await returns once CloudWatch has answered, or after a while.
func (t *Totals) Await(ctx context.Context, patience time.Duration) {
	t.mu.Lock()
	if t.heard {
		t.mu.Unlock()
		return
	}
	waiter := make(chan struct{})
	t.waiters = append(t.waiters, waiter)
	t.mu.Unlock()
	select {
	case <-waiter:
	case <-ctx.Done():
	case <-time.After(patience):
	}
}

// CountsOf returns minute totals as the planner takes them.
func CountsOf(usage []model.Usage) []lookup.Count {
	counts := make([]lookup.Count, len(usage))
	for i, u := range usage {
		counts[i] = lookup.Count{Action: u.Action, Minute: u.Minute.Unix() / 60, Calls: u.Calls}
	}
	return counts
}
