package conn

import (
	"context"
	"time"

	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/times"
)

// Request is one AWS operation.
type Request struct {
	Action string        // the IAM action that it needs
	Wait   time.Duration // how long AWS may hold it on purpose
	// Optional makes a denial or refusal final even in a tail, which has other things to read meanwhile.
	Optional bool
	// Scouting says that its Region may not be enabled. A rejection is then final, and no reason to get new credentials.
	Scouting bool
	// Pace, if set, runs before each attempt, outside its timeout.
	Pace func(context.Context) error
	Send func(context.Context) error
}

// scoutingTries is how often a scouting request is sent through faults that pass.
const scoutingTries = 3

// endsAt reports whether a fault is final for the request, whoever makes it.
func (r Request) endsAt(f *fault.Fault, failures int) bool {
	return (r.Scouting && (!f.Passes() || failures >= scoutingTries)) || (r.Optional && (f.Kind == fault.Denied || f.Kind == fault.Refused))
}

// Attempt makes a request once. Its error is a *fault.Fault unless ctx has ended.
func (s *Session) Attempt(ctx context.Context, timeout time.Duration, r Request) error {
	err := s.login.awaitUser(ctx)
	if err == nil && r.Pace != nil {
		if err := r.Pace(ctx); err != nil {
			return err
		}
	}
	sent := time.Now()
	if err == nil {
		bounded, cancel := context.WithTimeout(ctx, timeout+r.Wait)
		defer cancel()
		err = r.Send(bounded)
	}
	switch {
	case err == nil && s.login.prompts != nil:
		s.login.prompts.worked()
		return nil
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	f := fault.Classify(err, r.Action, s.login.renewal)
	if f.Kind == fault.Unrecognised && (!blameSetting(f, s.Region) || s.login.prompts == nil) && !r.Scouting {
		s.login.reject(sent)
	}
	return f
}

// lingerTime is long enough for one request, and short enough not to hold up a quit.
const lingerTime = 2 * time.Second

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
