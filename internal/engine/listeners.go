package engine

import (
	"context"
	"sync"

	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
)

// listeners follows a one-off read in which some sources, such as csm, have no end of their own.
type listeners struct {
	mu sync.Mutex
	// reading are the feeds that have an end and have not reached it, or that have yet to say what they are.
	reading map[int]bool
	// readAll says that one of them has shown every client's calls.
	readAll bool
	// onceRead, if set, is called when only listeners are left, and nothing hangs on them.
	onceRead func()
}

// watch returns the feeds, which it follows from then on.
func (l *listeners) watch(feeds []loop.Source) []loop.Source {
	l.reading = map[int]bool{}
	watched := tap(feeds, func(i int, b model.Batch) {
		if f := b.Feed; f.Shows&model.OptIn != 0 {
			l.finish(i, false)
		} else if f.Shows&model.ShowsCalls != 0 && f.Health == model.Done {
			l.finish(i, true)
		}
	})
	for i, source := range watched {
		l.reading[i] = true
		watched[i] = func(ctx context.Context, emit func(model.Batch) error) error {
			err := source(ctx, emit)
			if ctx.Err() == nil {
				l.finish(i, false)
			}
			return err
		}
	}
	return watched
}

func (l *listeners) finish(i int, readAll bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.reading, i)
	if l.readAll = l.readAll || readAll; l.readAll && len(l.reading) == 0 && l.onceRead != nil {
		l.onceRead()
	}
}

// cutOff reports whether a feed that has an end was stopped before it.
func (l *listeners) cutOff() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.reading) > 0
}
