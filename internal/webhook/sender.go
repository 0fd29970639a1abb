// Package webhook delivers events to a URL, as Slack's incoming webhooks take them.
// The URL is a secret: nothing that this package returns holds any part of it, or any text of the server's.
package webhook

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math/rand/v2"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/ui/alert"
)

const (
	// queueSize is how many messages may wait. One more pushes out the oldest, since the newest say how things are now.
	queueSize = 100
	// keepFor is how long a message is worth another try.
	keepFor = time.Hour
	// pace is the least time between two tries. Slack allows one message a second.
	pace           = time.Second
	longestBackoff = 30 * time.Second
	// flushFor is how long Close waits for what is queued.
	flushFor = 2 * time.Second
)

// Options are a Sender's ties to the rest of the program. Each may be left out.
type Options struct {
	// Client takes the place of the real network.
	Client Client
	// Log is told when the webhook starts to fail, when it works again, and of each message that is given up.
	Log func(line string)
}

// Sender posts events one at a time, in the order that it was given them. It is safe for concurrent use.
type Sender struct {
	id      string
	poster  poster
	log     func(line string)
	wake    chan struct{} // there may be something in the queue
	closing chan struct{}
	abort   context.CancelFunc
	working sync.WaitGroup

	mu     sync.Mutex
	queue  []message // without the one that is being tried
	closed bool
	status Status
}

type message struct {
	event  alert.Event
	queued time.Time
	done   func(delivered bool)
}

// New starts a sender, which must be closed.
func New(to *url.URL, o Options) *Sender {
	ctx, abort := context.WithCancel(context.Background())
	sum := sha256.Sum256([]byte("headroom webhook " + to.String()))
	s := &Sender{
		id: hex.EncodeToString(sum[:8]), poster: newPoster(to, o.Client), log: o.Log,
		wake: make(chan struct{}, 1), closing: make(chan struct{}), abort: abort,
	}
	if s.log == nil {
		s.log = func(string) {}
	}
	s.working.Go(func() { s.work(ctx) })
	return s
}

// ID is the same for the same URL in every run, and does not give the URL away.
func (s *Sender) ID() string { return s.id }

// Send queues an event, and never blocks. It has done called once, when the message was accepted or given up,
// and always on another goroutine, so the caller may hold a lock that done takes.
func (s *Sender) Send(event alert.Event, done func(delivered bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		s.status.Dropped++
		go done(false)
		return
	}
	if len(s.queue) == queueSize {
		oldest := s.pop()
		s.working.Go(func() { s.giveUp(oldest, "too many were waiting") })
	}
	s.queue = append(s.queue, message{event, time.Now(), done})
	s.status.Waiting++
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Status says how delivery is going.
func (s *Sender) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

// Close gives what is queued a last try, for at most flushFor, and returns when each message's done has.
func (s *Sender) Close() {
	s.mu.Lock()
	if !s.closed {
		s.closed = true
		close(s.closing)
	}
	s.mu.Unlock()
	defer time.AfterFunc(flushFor, s.abort).Stop()
	s.working.Wait()
	s.abort()
}

func (s *Sender) pop() message {
	m := s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)
	return m
}

// next waits for a message. It returns false once the sender is closed and has none.
func (s *Sender) next() (message, bool) {
	for {
		s.mu.Lock()
		if len(s.queue) > 0 {
			defer s.mu.Unlock()
			return s.pop(), true
		}
		closed := s.closed
		s.mu.Unlock()
		if closed {
			return message{}, false
		}
		select {
		case <-s.wake:
		case <-s.closing:
		}
	}
}

func (s *Sender) work(ctx context.Context) {
	var turn schedule
	for m, ok := s.next(); ok; m, ok = s.next() {
		if why := s.deliver(ctx, m, &turn); why != "" {
			s.giveUp(m, why)
			continue
		}
		s.record(func(status *Status) { status.Waiting--; status.Delivered++ })
		m.done(true)
	}
}

// deliver tries a message until it is accepted, or else says why it is to be given up.
func (s *Sender) deliver(ctx context.Context, m message, turn *schedule) (why string) {
	const stopping = "headroom is stopping"
	for {
		lastTry := turn.wait(s.closing)
		if ctx.Err() != nil || time.Now().Before(turn.allowed) {
			return stopping
		}
		fault := s.poster.post(ctx, encode(m.event, time.Since(m.queued)))
		if fault != nil && ctx.Err() != nil {
			return stopping
		}
		turn.after(fault)
		s.noteTry(fault)
		switch {
		case fault == nil:
			return ""
		case fault.final:
			return fault.reason
		case lastTry:
			s.abort() // a later message must not arrive without this one, which the next run may send
			return stopping
		case time.Since(m.queued) >= keepFor:
			return "it has waited for an hour"
		}
	}
}

// noteTry logs only the start and the end of a failure, however many tries it lasts.
func (s *Sender) noteTry(f *fault) {
	was := s.Status()
	now := s.record(func(status *Status) { status.noteTry(f, time.Now()) })
	if was.Failing() != now.Failing() {
		s.log(now.Notice(time.Now()))
	}
}

func (s *Sender) giveUp(m message, why string) {
	s.record(func(status *Status) { status.Waiting--; status.Dropped++ })
	s.log("A message was not sent to the webhook, because " + why + ": " + m.event.Headline)
	m.done(false)
}

func (s *Sender) record(change func(*Status)) Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.status)
	return s.status
}

// schedule says when the next try is, whichever message it is for.
type schedule struct {
	due     time.Time
	allowed time.Time // by the server's Retry-After, which holds even for a last try
	backoff time.Duration
}

func (t *schedule) after(f *fault) {
	now := time.Now()
	if f == nil || f.final {
		*t = schedule{due: now.Add(pace)}
		return
	}
	t.backoff = min(2*max(t.backoff, pace), longestBackoff)
	t.allowed = now.Add(f.retryAfter)
	t.due = now.Add(max(t.backoff/2+rand.N(t.backoff/2), f.retryAfter))
}

// wait returns when a try is due, or at once and with true if the sender is closing.
func (t *schedule) wait(closing <-chan struct{}) (lastTry bool) {
	select {
	case <-closing:
		return true
	case <-time.After(time.Until(t.due)):
		return false
	}
}
