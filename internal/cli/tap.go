package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/headroom/headroom/internal/feed"
	"github.com/headroom/headroom/model"
)

// tap shows each batch, once counted, to see, with the index of its feed. Feeds call it concurrently.
func tap(feeds []feed.Source, see func(source int, b model.Batch)) []feed.Source {
	tapped := make([]feed.Source, len(feeds))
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
	loading map[int]float64 // share done, by feed
}

func (m *loadMeter) count(source int, b model.Batch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.records += b.Input.Records
	delete(m.loading, source)
	if showsTraffic(b.Feed) && (b.Feed.Health == model.Loading || b.Feed.Health == model.Behind) {
		m.loading[source] = b.Feed.Progress
	}
}

// progress is that of the slowest feed.
func (m *loadMeter) progress() (share float64, caption string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	share = -1
	if len(m.loading) > 0 {
		share = slices.Min(slices.Collect(maps.Values(m.loading)))
	}
	return share, fmt.Sprintf("%d records read; Ctrl+C reports on these", m.records)
}

// logHealth returns a tap that tells of each change in a feed's health, for a run with no screen to show it.
func logHealth(tell func(string)) func(source int, b model.Batch) {
	var last sync.Map
	return func(source int, b model.Batch) {
		f := b.Feed
		if was, _ := last.Swap(source, f.Health); was != f.Health && f.Health != model.Loading {
			line := fmt.Sprintf("%s %s %s is %s. %s", f.Target.Account, f.Target.Region, f.Name, f.Health, f.Detail)
			tell(strings.Join(strings.Fields(line), " "))
		}
	}
}
