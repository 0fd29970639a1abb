// Package conn is what stands between a reader and AWS. A [Session] is a profile signed in to one Region, a [Retrier]
// repeats its requests, a [Status] says how a source is doing, and a [Sender] hands on that source's batches.
package conn

import (
	"cmp"
	"context"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/headroom/headroom/model"
)

// Session is a profile's login in one Region.
type Session struct {
	Profile string // empty for the SDK's default chain
	Region  string
	// Err is why there were no credentials at the start.
	Err error
	// Lookups paces the account's LookupEvents in this Region, over all the runs that use the session.
	Lookups *Budget

	login *login // shared with the profile's other Regions
}

// Open returns a session for each profile in each Region, all on one clock. It fails only if a profile cannot be loaded.
func Open(ctx context.Context, o Options) ([]*Session, error) {
	clock, terminal := new(clock), newTerminal(o.Terminal)
	var logins []*login
	for _, profile := range orElse(o.Profiles, "") {
		l, err := o.newLogin(ctx, profile, clock, terminal)
		if err != nil {
			return nil, err
		}
		logins = append(logins, l)
	}
	failures := make([]error, len(logins))
	var started sync.WaitGroup
	for i, l := range logins {
		_ = l.awaitUser(ctx) // here, so that the user is asked in the profiles' order; start meets the same error
		started.Go(func() { failures[i] = l.start(ctx, o.Remote) })
	}
	started.Wait()
	var sessions []*Session
	for i, l := range logins {
		for _, region := range orElse(o.Regions, l.region) {
			sessions = append(sessions, &Session{Profile: l.profile, Region: region, Err: failures[i], Lookups: new(Budget), login: l})
		}
	}
	return sessions, nil
}

func orElse(names []string, fallback string) []string {
	if len(names) == 0 {
		return []string{fallback}
	}
	return names
}

// Elsewhere returns a session of the same login in a Region, with a pace of look-ups of its own.
func (s *Session) Elsewhere(region string) *Session {
	return &Session{Profile: s.Profile, Region: region, Err: s.Err, Lookups: new(Budget), login: s.login}
}

// Partition is the one that the profile signed in to.
func (s *Session) Partition() string { return PartitionOf(s.login.config.Region) }

// Target has no account while that is not known.
func (s *Session) Target() model.Target {
	return model.Target{Account: s.login.knownAccount(), Region: s.Region}
}

// In returns the SDK's configuration for a Region, by default the session's.
func (s *Session) In(region string) sdk.Config {
	cfg := s.login.config
	cfg.Region = cmp.Or(region, s.Region, cfg.Region)
	return cfg
}

// Now returns the time by AWS's clock.
func (s *Session) Now() time.Time { return s.login.clock.now() }

// ClockWarning is empty while the machine's clock is right.
func (s *Session) ClockWarning() string { return s.login.clock.warning() }

// ClockOffset is how far AWS's clock is ahead of the machine's.
func (s *Session) ClockOffset() time.Duration { return s.login.clock.offset() }
