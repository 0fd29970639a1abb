package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/headroom/headroom/model"
)

const (
	// turnEvery is how often a run that waits for a queue tries its lock.
	turnEvery = time.Second
	// turnPatience is how long a run with a deadline waits: enough for another such run to read a busy queue.
	turnPatience = 30 * time.Second

	takenDetail = "Another headroom on this machine is reading this queue, so this one shows only what the history holds. " +
		"Use the other one, or give each a queue of its own."
)

// queueLock returns the lock that a queue's one reader holds. The system frees it when that process ends, however it does.
func (s *Store) queueLock(source string) *flock.Flock {
	return flock.New(filepath.Join(s.dir, fmt.Sprintf("queue-%016x.lock", fingerprint(strings.TrimRight(source, "/")))))
}

// takenFile is empty, and dated when a run last took calls from a queue. A full disk does not stop a change of date.
func (r *Run) takenFile(queue model.Feed) string {
	return filepath.Join(r.store.dir, fmt.Sprintf("queue-%016x.taken", r.options.Scope.sourceID(queue.Name)))
}

// noteTaken comes before a queue's calls are written, so a history that has them has a block at least as new.
func (r *Run) noteTaken(queue model.Feed) error {
	path, now := r.takenFile(queue), r.store.now()
	if err := os.Chtimes(path, now, now); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return cmp.Or(os.WriteFile(path, nil, 0o600), os.Chtimes(path, now, now))
}

// takenAfter reports whether calls were taken from a queue after a Unix second.
func (r *Run) takenAfter(queue model.Feed, sec int64) bool {
	info, err := os.Stat(r.takenFile(queue))
	return err == nil && info.ModTime().Unix() > sec
}

// awaitTurn holds up a queue's feed until this run has the lock. Two readers would each get
// a part of the messages, and each take its part for the whole.
func (r *Run) awaitTurn(ctx context.Context, lock *flock.Flock, f model.Feed, emit func(model.Batch) error) error {
	mine := func() bool {
		locked, err := lock.TryLock()
		r.check(err)
		return locked || err != nil // the history never stops a run
	}
	if mine() {
		return nil
	}
	f.Health, f.Detail = model.Stale, takenDetail
	var giveUp <-chan time.Time
	if deadline, oneOff := ctx.Deadline(); oneOff {
		giveUp = time.After(min(turnPatience, time.Until(deadline)/2))
	} else if err := r.announce(f, emit); err != nil { // a console shows the history while it waits
		return err
	}
	for !mine() {
		if err := emit(model.Batch{Feed: f}); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-giveUp:
			return cmp.Or(r.announce(f, emit), fmt.Errorf("%s: another headroom on this machine is reading this queue", f.Name))
		case <-time.After(turnEvery):
		}
	}
	r.forgetPasts(f) // the other reader has added to them, and the feed will join its time to that one's
	return nil
}

// forgetPasts has the pasts of a feed's targets loaded anew.
func (r *Run) forgetPasts(f model.Feed) {
	targets := r.targetsOf(f)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range targets {
		delete(r.pasts, t)
	}
}
