package conn

import (
	"context"
	"errors"
	"time"

	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/times"
)

const (
	// ProbeTimeout bounds a question that start-up can do without.
	ProbeTimeout = 4 * time.Second
	// FirstTimeout is how long a request may take. It gets twice as long after each timeout, so that a slow link still gets through.
	FirstTimeout, longestTimeout = 10 * time.Second, time.Minute
	// A passing fault shows once it has lasted staleAfter, or come staleFailures times in a row.
	staleAfter, staleFailures = 5 * time.Second, 4
	// unreachablePatience is how long a one-off read tries an endpoint that it cannot even connect to.
	unreachablePatience = 20 * time.Second
	// credentialTries lets a one-off read outlast a rotation of its credentials.
	credentialTries = 4
)

// Retrier repeats failed requests for as long as that can help. It is safe for concurrent use.
type Retrier struct {
	Session *Session
	// Follow says that the requests are a tail's, which never gives up.
	Follow bool
	// Patience, if set, is how long a one-off read bears a passing fault.
	Patience time.Duration
	// Sender, if set, shows the faults in its source's status.
	Sender *Sender
}

// Quick returns a Retrier for a question on the side: it gives up soon and tells nobody.
func Quick(s *Session) Retrier { return Retrier{Session: s, Patience: ProbeTimeout} }

// Fetch is [Retrier.Do] for a request with an answer. The function takes the place of the request's Send.
func Fetch[T any](ctx context.Context, r Retrier, request Request, send func(context.Context) (T, error)) (answer T, err error) {
	request.Send = func(ctx context.Context) (err error) {
		answer, err = send(ctx)
		return err
	}
	err = r.Do(ctx, request)
	return answer, err
}

// Do repeats a request until it succeeds, ctx ends or, in a one-off read, waiting cannot help.
func (r Retrier) Do(ctx context.Context, request Request) error {
	start, timeout := time.Now(), FirstTimeout
	if r.Patience > 0 && !r.Follow {
		timeout = min(timeout, max(r.Patience, ProbeTimeout))
	}
	for failures := 1; ; failures++ {
		err := r.Session.Attempt(ctx, timeout, request)
		if err == nil {
			return r.succeeded(ctx)
		}
		f, ok := errors.AsType[*fault.Fault](err)
		if !ok || r.givesUp(f, failures, time.Since(start)) || request.endsAt(f, failures) {
			return err
		}
		if errors.Is(f.Cause, context.DeadlineExceeded) {
			timeout = min(2*timeout, longestTimeout)
		}
		if r.Sender != nil && (!f.Passes() || failures >= staleFailures || time.Since(start) >= staleAfter) {
			if err := r.Sender.showFault(ofRequest, f); err != nil {
				return err
			}
		}
		if err := times.Sleep(ctx, f.Backoff(failures)); err != nil {
			return err
		}
	}
}

func (r Retrier) givesUp(f *fault.Fault, failures int, lasted time.Duration) bool {
	switch {
	case r.Follow:
		return false
	case f.Unreachable() && lasted >= unreachablePatience:
		return true
	case f.Passes():
		return r.Patience > 0 && lasted >= r.Patience
	case f.Kind == fault.Unrecognised:
		return f.Code == "" || failures >= credentialTries
	}
	return true
}

// Persist calls try until it succeeds or ctx ends, showing each fault through Sender, which must be set.
// A one-off read tries once.
func (r Retrier) Persist(ctx context.Context, try func() error) error {
	for failures := 1; ; failures++ {
		err := try()
		if err == nil {
			return r.Sender.showFault(ofRound, nil)
		}
		f, ok := errors.AsType[*fault.Fault](err)
		if !ok || !r.Follow {
			return err
		}
		if err := r.Sender.showFault(ofRound, f); err != nil {
			return err
		}
		if err := times.Sleep(ctx, f.Backoff(failures)); err != nil {
			return err
		}
	}
}

func (r Retrier) succeeded(ctx context.Context) error {
	if r.Sender == nil {
		return nil
	}
	if r.Sender.status.ownTarget != nil { // credentials that failed at the start may name the account now
		r.Session.Identify(ctx)
	}
	return r.Sender.showFault(ofRequest, nil)
}
