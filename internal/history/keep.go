package history

import (
	"context"
	"sync"

	"github.com/gofrs/flock"
	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/model"
)

// Keep returns feeds that store each batch before they hear that it has counted, and so before a queue deletes it.
// A queue's feed first waits until no other run is reading it. A nil Run keeps nothing.
func (r *Run) Keep(feeds []aws.Feed) []aws.Feed {
	if r == nil {
		return feeds
	}
	kept := make([]aws.Feed, len(feeds))
	for i, feed := range feeds {
		kept[i] = func(ctx context.Context, emit func(model.Batch) error) error {
			// One function may run several feeds, and what one has read proves nothing of another.
			var writers sync.Map // by feedKey
			var locks sync.Map   // of queues, which are given up only once all is written
			defer locks.Range(func(lock, _ any) bool { r.check(lock.(*flock.Flock).Unlock()); return true })
			defer writers.Range(func(_, w any) bool { r.check(w.(*writer).Flush()); return true })
			return feed(ctx, func(b model.Batch) error {
				key := feedKey{b.Feed.Name, b.Feed.Profile, b.Feed.Target}
				w, found := writers.Load(key)
				if !found && consumes(b.Feed) {
					lock := r.store.queueLock(b.Feed.Name)
					locks.Store(lock, nil)
					if err := r.awaitTurn(ctx, lock, b.Feed, emit); err != nil {
						return err
					}
				}
				if !found {
					w, _ = writers.LoadOrStore(key, r.store.newWriter(r.options.Scope))
				}
				return r.keep(w.(*writer), b, emit)
			})
		}
	}
	return kept
}

type feedKey struct {
	name, profile string
	target        model.Target
}

func (r *Run) keep(w *writer, b model.Batch, emit func(model.Batch) error) error {
	if err := r.introduce(w, b.Feed, emit); err != nil {
		return err
	}
	defer r.afterBatch(b)
	if consumes(b.Feed) && len(b.Calls) > 0 {
		r.check(r.noteTaken(b.Feed))
	}
	// In a storm each of the two takes much of a core.
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() { r.check(w.Write(b)) })
	return emit(b)
}

// introduce loads the past of the targets that a feed speaks for, unless it has named them before.
func (r *Run) introduce(w *writer, f model.Feed, emit func(model.Batch) error) error {
	r.mu.Lock()
	was := r.feeds[w]
	r.feeds[w] = f
	r.mu.Unlock()
	if f.Shows == 0 || was.Shows != 0 {
		return nil
	}
	return r.announce(f, emit)
}
