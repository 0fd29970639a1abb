package engine

import (
	"context"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
)

// Progress is how far a read has got.
type Progress struct {
	Records   int
	Share     float64       // from 0 to 1, or negative if that is not known
	Reading   string        // what is being read now, if that is known
	Remaining time.Duration // 0 if that is not known
}

// Meter follows one read from its batches, since a snapshot for each step of a progress bar would slow it.
// The zero value is ready, and it is safe for concurrent use.
type Meter struct {
	mu          sync.Mutex
	records     int
	done, total int64              // bytes of files
	reading     string             // until a feed says otherwise
	feeds       map[int]model.Feed // as each last described itself
}

// Progress is that of the files, or of the slowest feed.
func (m *Meter) Progress() Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	p := Progress{Records: m.records, Share: -1, Reading: m.reading}
	if m.total > 0 {
		p.Share = min(1, float64(m.done)/float64(m.total))
	}
	for _, f := range m.feeds {
		if showsTraffic(f) && (f.Health == model.Loading || f.Health == model.Behind) && (p.Share < 0 || f.Progress < p.Share) {
			p.Share, p.Reading, p.Remaining = f.Progress, f.Reading, f.Remaining
		}
	}
	return p
}

func (m *Meter) setBytes(done, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done, m.total = done, total
}

func (m *Meter) setReading(what string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reading = what
}

func (m *Meter) addRecords(n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.records += n
}

// count is a tap.
func (m *Meter) count(source int, b model.Batch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.feeds == nil {
		m.feeds = map[int]model.Feed{}
	}
	m.records += b.Input.Records
	m.feeds[source] = b.Feed
}

// loading reports whether any of so many feeds has yet to be heard from, or is loading and passes a test.
func (m *Meter) loading(feeds int, matters func(model.Feed) bool) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range m.feeds {
		if (f.Health == model.Loading || f.AwaitsLaunches && !f.Failing()) && matters(f) {
			return true
		}
	}
	return len(m.feeds) < feeds
}

func showsTraffic(f model.Feed) bool {
	return f.Shows&(model.ShowsCalls|model.ShowsLaunches|model.ShowsTotals) != 0
}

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
