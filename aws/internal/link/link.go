// Package link is what every feed runs on: its job, retries of its requests, and the status on its batches.
package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	// ProbeTimeout bounds a question that start-up can do without.
	ProbeTimeout = 4 * time.Second
	// FirstTimeout is how long a request may take. It gets twice as long after each timeout, so that a slow link still gets through.
	FirstTimeout, longestTimeout = 10 * time.Second, time.Minute
	// A passing fault shows once it has lasted staleAfter, or come staleFailures times in a row.
	staleAfter, staleFailures = 5 * time.Second, 4
	// heartbeat is how long requests may succeed without a batch, as in a long listing.
	heartbeat = 30 * time.Second
	// unreachablePatience is how long a one-off read tries an endpoint that it cannot even connect to.
	unreachablePatience = 20 * time.Second
	// lingerTime is long enough for one request, and short enough not to hold up a quit.
	lingerTime = 2 * time.Second
	// credentialTries lets a one-off read outlast a rotation of its credentials.
	credentialTries = 4
)

// Link is what every feed needs between AWS and the mirror: it retries requests,
// and stamps each batch with the feed's status. It is safe for concurrent use.
type Link struct {
	Session *session.Session
	// Follow says that the feed tails, and so never gives up.
	Follow bool
	// own says that the feed speaks for the session's account, which may become known only later.
	own bool
	// Saved says that the batches are saved data, which has no status.
	Saved bool
	// Patience, if set, is how long a one-off read bears a passing fault.
	Patience time.Duration
	// Adds, if set, makes the source optional, and says what it adds to the others.
	Adds string

	mu      sync.Mutex
	emit    func(model.Batch) error
	status  model.Feed
	sentAt  time.Time
	warned  string       // what it last said of the clock
	noted   bool         // it has said that its account is assumed
	trouble *fault.Fault // overrides the status while requests fail
	lasting *fault.Fault // the same, for a fault that other requests' success does not end
}

// New returns the link of a named feed. With own it speaks for the session's account and Region alone.
func New(name string, s *session.Session, follow, own bool) *Link {
	return &Link{Session: s, Follow: follow, own: own, status: model.Feed{Name: name, Profile: s.Profile}}
}

// Saved returns a link whose batches are saved data.
func Saved(s *session.Session, patience time.Duration, emit func(model.Batch) error) *Link {
	return &Link{Session: s, Saved: true, Patience: patience, emit: emit}
}

// Feed returns a feed that reports itself as loading, calls read, and reports how that ended.
func (l *Link) Feed(read func(context.Context, *Link) error) func(context.Context, func(model.Batch) error) error {
	return func(ctx context.Context, emit func(model.Batch) error) error {
		l.emit = emit
		if err := l.Send(model.Batch{}); err != nil {
			return err
		}
		err := read(ctx, l)
		if err == nil {
			l.Update(func(f *model.Feed) { f.Health, f.Progress, f.Pending = model.Done, 1, time.Time{} })
			return l.Send(model.Batch{})
		}
		if f, ok := errors.AsType[*fault.Fault](err); ok {
			return errors.Join(fmt.Errorf("%s: %w", l.label(), f), l.report(f))
		}
		return err
	}
}

// label names the feed in an error.
func (l *Link) label() string {
	label := l.status.Name
	if l.status.Target.Region != "" {
		label += " in " + l.status.Target.Region
	}
	if l.status.Profile != "" {
		label += " (profile " + l.status.Profile + ")"
	}
	return label
}

// Update changes the status that later batches carry.
func (l *Link) Update(change func(*model.Feed)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.status)
}

// Current returns the status as the next batch will carry it, faults apart.
func (l *Link) Current() model.Feed {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.own {
		l.status.Target = l.Session.Target()
	}
	return l.status
}

// Send hands a batch on, with the feed's status and any news of its session.
func (l *Link) Send(batch model.Batch) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.own {
		l.status.Target = l.Session.Target()
	}
	if l.sentAt = time.Now(); !l.Saved {
		batch.Feed = l.status
	}
	if f := cmp.Or(l.trouble, l.lasting); f != nil && !l.Saved {
		batch.Feed.Health, batch.Feed.Detail = model.Stale, fault.Sentence(f.Text)
		if f.Kind == fault.Denied {
			batch.Feed.Health = model.Denied
			if l.Adds != "" {
				batch.Feed.NotAllowed, batch.Feed.Detail = true, f.Offer(l.Adds)
			}
		}
	}
	if note := l.Session.Assumption(); note != "" && !l.noted {
		batch.Warnings, l.noted = append(slices.Clip(batch.Warnings), note), true
	}
	if warning := l.Session.ClockWarning(); warning != l.warned {
		if l.warned = warning; warning != "" {
			batch.Warnings = append(slices.Clip(batch.Warnings), warning)
		}
	}
	return l.emit(batch)
}

// report shows a fault in the feed's status, or with nil clears it.
func (l *Link) report(f *fault.Fault) error { return l.set(&l.trouble, f) }

// set changes a fault that overrides the status, and sends the status if that is news or overdue.
func (l *Link) set(shown **fault.Fault, f *fault.Fault) error {
	l.mu.Lock()
	due := *shown != f || time.Since(l.sentAt) > heartbeat
	*shown = f
	l.mu.Unlock()
	if !due {
		return nil
	}
	return l.Send(model.Batch{})
}

// Do repeats a request until it succeeds, ctx ends or, in a one-off read, waiting cannot help.
func (l *Link) Do(ctx context.Context, r session.Request) error {
	start, timeout := time.Now(), FirstTimeout
	if l.Patience > 0 && !l.Follow {
		timeout = min(timeout, max(l.Patience, ProbeTimeout))
	}
	for failures := 1; ; failures++ {
		err := l.Session.Attempt(ctx, timeout, r)
		if err == nil {
			if l.own {
				l.Session.Identify(ctx)
			}
			return l.report(nil)
		}
		f, ok := errors.AsType[*fault.Fault](err)
		if !ok || l.givesUp(f, failures, time.Since(start)) || (r.Optional && (f.Kind == fault.Denied || f.Kind == fault.Refused)) {
			return err
		}
		if errors.Is(f.Cause, context.DeadlineExceeded) {
			timeout = min(2*timeout, longestTimeout)
		}
		if !f.Passes() || failures >= staleFailures || time.Since(start) >= staleAfter {
			if err := l.report(f); err != nil {
				return err
			}
		}
		if err := times.Sleep(ctx, f.Backoff(failures)); err != nil {
			return err
		}
	}
}

func (l *Link) givesUp(f *fault.Fault, failures int, lasted time.Duration) bool {
	switch {
	case l.Follow:
		return false
	case f.Unreachable() && lasted >= unreachablePatience:
		return true
	case f.Passes():
		return l.Patience > 0 && lasted >= l.Patience
	case f.Kind == fault.Unrecognised:
		return f.Code == "" || failures >= credentialTries
	}
	return true
}

// Persist calls try until it succeeds or ctx ends, showing each fault. A one-off read tries once.
func (l *Link) Persist(ctx context.Context, try func() error) error {
	for failures := 1; ; failures++ {
		err := try()
		if err == nil {
			return l.set(&l.lasting, nil)
		}
		f, ok := errors.AsType[*fault.Fault](err)
		if !ok || !l.Follow {
			return err
		}
		if err := l.set(&l.lasting, f); err != nil {
			return err
		}
		if err := times.Sleep(ctx, f.Backoff(failures)); err != nil {
			return err
		}
	}
}

// Quiet returns a link for requests that belong to no feed: it gives up soon and tells nobody.
func Quiet(s *session.Session, patience time.Duration) *Link {
	return &Link{Session: s, Patience: patience, emit: func(model.Batch) error { return nil }}
}

// Lingering returns a context that outlasts ctx by a moment, for tidying up after it.
func Lingering(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = times.Sleep(longer, lingerTime) // ends early if the work is done
		cancel()
	})
	return longer, func() {
		stop()
		cancel()
	}
}

// Optional returns the value for a field of a request that must be left out if it is empty.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
