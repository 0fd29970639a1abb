package cli

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
)

// tap shows each batch, once counted, to see, with the index of its feed. Feeds call it concurrently.
func tap(feeds []loop.Source, see func(source int, b model.Batch)) []loop.Source {
	tapped := make([]loop.Source, len(feeds))
	for i, source := range feeds {
		tapped[i] = func(ctx context.Context, emit func(model.Batch) error) error {
			return source(ctx, func(b model.Batch) error {
				defer see(i, b)
				return emit(b)
			})
		}
	}
	return tapped
}

// loadMeter follows a load from its batches, since a snapshot for each step of a progress bar would slow it.
type loadMeter struct {
	mu      sync.Mutex
	records int
	feeds   map[int]model.Feed
}

func (m *loadMeter) count(source int, b model.Batch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.feeds == nil {
		m.feeds = map[int]model.Feed{}
	}
	m.records += b.Input.Records
	m.feeds[source] = b.Feed
}

// loading reports whether any of so many feeds has yet to be heard from, or is loading and passes a test.
func (m *loadMeter) loading(feeds int, matters func(model.Feed) bool) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range m.feeds {
		if (f.Health == model.Loading || f.AwaitsLaunches && !loop.Failing(f)) && matters(f) {
			return true
		}
	}
	return len(m.feeds) < feeds
}

// progress is that of the slowest feed.
func (m *loadMeter) progress() (share float64, caption string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	slowest := model.Feed{Progress: -1}
	for _, f := range m.feeds {
		if showsTraffic(f) && (f.Health == model.Loading || f.Health == model.Behind) && (slowest.Progress < 0 || f.Progress < slowest.Progress) {
			slowest = f
		}
	}
	caption = fmt.Sprintf("%d records read; Ctrl+C reports on these", m.records)
	if slowest.Reading != "" {
		caption += "; now " + slowest.Reading
	}
	if slowest.Remaining >= time.Second {
		caption += fmt.Sprintf(", %s to go", slowest.Remaining.Round(time.Second))
	}
	return slowest.Progress, caption
}
