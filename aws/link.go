package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/headroom/headroom/model"
)

const (
	// A request gets twice as long after each timeout, so that a slow link still gets through.
	firstTimeout, longestTimeout = 10 * time.Second, time.Minute
	// staleAfter is how long a passing fault may last before it shows.
	staleAfter = 5 * time.Second
	// heartbeat is how long requests may succeed without a batch, as in a long listing.
	heartbeat = 30 * time.Second
	// unreachablePatience is how long a one-off read tries an endpoint that it cannot even connect to.
	unreachablePatience = 20 * time.Second
	// credentialTries lets a one-off read outlast a rotation of its credentials.
	credentialTries = 4
)

// link is what every feed needs between AWS and the mirror: it retries requests,
// and stamps each batch with the feed's status. It is safe for concurrent use.
type link struct {
	session *session
	follow  bool
	// own says that the feed speaks for the session's account, which may become known only later.
	own bool
	// saved says that the batches are saved data, which has no status.
	saved bool
	// patience, if set, is how long a one-off read bears a passing fault.
	patience time.Duration

	mu      sync.Mutex
	emit    func(model.Batch) error
	status  model.Feed
	sentAt  time.Time
	trouble *fault // overrides the status while requests fail
	lasting *fault // the same, for a fault that other requests' success does not end
}

// request is one AWS operation.
type request struct {
	action string        // the IAM action that it needs
	wait   time.Duration // how long AWS may hold it on purpose
	// optional makes a denial or refusal final even in a tail, which has other things to read meanwhile.
	optional bool
	// pace, if set, runs before each attempt, outside its timeout.
	pace func(context.Context) error
	send func(context.Context) error
}

// feed returns a Feed that reports itself as loading, calls read, and reports how that ended.
func (l *link) feed(read func(context.Context, *link) error) Feed {
	return func(ctx context.Context, emit func(model.Batch) error) error {
		l.emit = emit
		if err := l.send(model.Batch{}); err != nil {
			return err
		}
		err := read(ctx, l)
		if err == nil {
			l.update(func(f *model.Feed) { f.Health, f.Progress = model.Done, 1 })
			return l.send(model.Batch{})
		}
		if f, ok := errors.AsType[*fault](err); ok {
			return errors.Join(fmt.Errorf("%s: %w", l.label(), f), l.report(f))
		}
		return err
	}
}

// label names the feed in an error.
func (l *link) label() string {
	label := l.status.Name
	if l.status.Target.Region != "" {
		label += " in " + l.status.Target.Region
	}
	if l.status.Profile != "" {
		label += " (profile " + l.status.Profile + ")"
	}
	return label
}

// update changes the status that later batches carry.
func (l *link) update(change func(*model.Feed)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.status)
}

func (l *link) send(batch model.Batch) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.own {
		l.status.Target = l.session.target()
	}
	batch.Feed, l.sentAt = l.status, time.Now()
	if f := cmp.Or(l.trouble, l.lasting); f != nil {
		batch.Feed.Health, batch.Feed.Detail = model.Stale, sentence(f.text)
		if f.kind == denied {
			batch.Feed.Health = model.Denied
		}
	}
	if l.saved {
		batch.Feed = model.Feed{}
	}
	return l.emit(batch)
}

// report shows a fault in the feed's status, or with nil clears it.
func (l *link) report(f *fault) error { return l.set(&l.trouble, f) }

// set changes a fault that overrides the status, and sends the status if that is news or overdue.
func (l *link) set(shown **fault, f *fault) error {
	l.mu.Lock()
	due := *shown != f || time.Since(l.sentAt) > heartbeat
	*shown = f
	l.mu.Unlock()
	if !due {
		return nil
	}
	return l.send(model.Batch{})
}

// attempt makes a request once. Its error is a *fault unless ctx has ended.
func (s *session) attempt(ctx context.Context, timeout time.Duration, r request) error {
	if r.pace != nil {
		if err := r.pace(ctx); err != nil {
			return err
		}
	}
	bounded, cancel := context.WithTimeout(ctx, timeout+r.wait)
	defer cancel()
	err := r.send(bounded)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f := classify(err, r.action, s.profile)
	if f.kind == unrecognised {
		s.reject()
	}
	return f
}

// do repeats a request until it succeeds, ctx ends or, in a one-off read, waiting cannot help.
func (l *link) do(ctx context.Context, r request) error {
	start, timeout := time.Now(), firstTimeout
	if l.patience > 0 && !l.follow {
		timeout = min(timeout, max(l.patience, probeTimeout))
	}
	for failures := 1; ; failures++ {
		err := l.session.attempt(ctx, timeout, r)
		if err == nil {
			if l.own {
				l.session.identify(ctx)
			}
			return l.report(nil)
		}
		f, ok := errors.AsType[*fault](err)
		if !ok || l.givesUp(f, failures, time.Since(start)) || (r.optional && (f.kind == denied || f.kind == refused)) {
			return err
		}
		if errors.Is(f.cause, context.DeadlineExceeded) {
			timeout = min(2*timeout, longestTimeout)
		}
		if !f.passes() || failures >= 4 || time.Since(start) >= staleAfter {
			if err := l.report(f); err != nil {
				return err
			}
		}
		if err := sleep(ctx, f.backoff(failures)); err != nil {
			return err
		}
	}
}

func (l *link) givesUp(f *fault, failures int, lasted time.Duration) bool {
	switch {
	case l.follow:
		return false
	case f.unreachable() && lasted >= unreachablePatience:
		return true
	case f.passes():
		return l.patience > 0 && lasted >= l.patience
	case f.kind == unrecognised:
		return f.code == "" || failures >= credentialTries
	}
	return true
}

// persist calls try until it succeeds or ctx ends, showing each fault. A one-off read tries once.
func (l *link) persist(ctx context.Context, try func() error) error {
	for failures := 1; ; failures++ {
		err := try()
		if err == nil {
			return l.set(&l.lasting, nil)
		}
		f, ok := errors.AsType[*fault](err)
		if !ok || !l.follow {
			return err
		}
		if err := l.set(&l.lasting, f); err != nil {
			return err
		}
		if err := sleep(ctx, f.backoff(failures)); err != nil {
			return err
		}
	}
}

// refusal is a lasting fault that we find ourselves.
func refusal(format string, args ...any) *fault {
	return &fault{kind: refused, text: fmt.Sprintf(format, args...)}
}

// sentence turns the text of an error into a sentence. An IAM action at its start keeps its case.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if !startsWithAction.MatchString(text) {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	return text + "."
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// quietLink returns a link for requests that belong to no feed: it gives up soon and tells nobody.
func (s *session) quietLink(patience time.Duration) *link {
	return &link{session: s, patience: patience, emit: func(model.Batch) error { return nil }}
}

// lingering returns a context that outlasts ctx by a moment, for tidying up after it.
func lingering(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = sleep(longer, 2*time.Second) // ends early if the work is done
		cancel()
	})
	return longer, func() {
		stop()
		cancel()
	}
}
