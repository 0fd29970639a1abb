// Package session signs in to AWS. It keeps a profile's credentials, account and AWS's time, and what
// the feeds of one account and Region share.
package session

import (
	"cmp"
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/headroom/headroom/aws/internal/distinct"
	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	// anyRegion serves calls that any Region can answer or redirect, when the user has set none.
	anyRegion = "us-east-1"
	// loginTimeout bounds getting credentials that need no help from the user.
	loginTimeout = time.Minute
	// localPatience is how long sources that need nothing from AWS wait to learn the account.
	localPatience = 1500 * time.Millisecond
)

// Session is a login in one Region.
type Session struct {
	*login
	Region  string
	Lookups *Budget
	Totals  totalsBoard
	applied atomic.Pointer[quotas.Values]
}

// Options say whom to sign in as, and how. The fields are those of the public Config, but for Remote.
type Options struct {
	Profiles, Regions []string
	Remote            bool // a source needs AWS, so that credentials are worth waiting for
	Debug             io.Writer
	HTTPClient        sdk.HTTPClient
	Terminal          func(ctx context.Context, use func() error) error
	Mask              func(string) string
}

// Open returns a session for each profile in each Region, all on one clock. It fails only if a profile cannot be loaded.
func Open(ctx context.Context, o Options) ([]*Session, error) {
	clock, terminal := new(clock), o.newTerminal()
	var logins []*login
	for _, profile := range distinct.Or(o.Profiles, "") {
		l, err := o.newLogin(ctx, profile, clock, terminal)
		if err != nil {
			return nil, err
		}
		logins = append(logins, l)
	}
	var sessions []*Session
	var started sync.WaitGroup
	for _, l := range logins {
		_ = l.awaitUser(ctx) // here, so that the user is asked in the profiles' order; start meets the same error
		started.Go(func() { l.start(ctx, o.Remote) })
		for _, region := range distinct.Or(o.Regions, l.config.Region) {
			sessions = append(sessions, &Session{login: l, Region: region, Lookups: new(Budget)})
		}
	}
	started.Wait()
	return sessions, nil
}

// start gets the first credentials and the account. If no source is remote it waits only a moment for AWS.
func (l *login) start(ctx context.Context, remote bool) {
	patience := loginTimeout
	if !remote {
		patience = localPatience
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	credentials, err := l.Retrieve(ctx)
	if err != nil {
		l.Err = fault.Classify(err, "", l.renewal)
		return
	}
	l.Identify(ctx)
	l.Learn(credentials.AccountID)
}

// AppliedQuotas returns what Service Quotas last said, or nil. The caller must not change it.
func (s *Session) AppliedQuotas() quotas.Values {
	if values := s.applied.Load(); values != nil {
		return *values
	}
	return nil
}

// Target has no account while that is not known.
func (s *Session) Target() model.Target {
	return model.Target{Account: s.KnownAccount(), Region: s.Region}
}

// In returns the SDK's configuration for a Region, by default the session's.
func (s *Session) In(region string) sdk.Config {
	cfg := s.config
	cfg.Region = cmp.Or(region, s.Region, anyRegion)
	return cfg
}

// ForOneRun returns sessions that share the logins and budgets of these, and nothing that a run learns.
func ForOneRun(sessions []*Session) (fresh []*Session) {
	for _, s := range sessions {
		fresh = append(fresh, &Session{login: s.login, Region: s.Region, Lookups: s.Lookups})
	}
	return fresh
}

// SetAppliedQuotas keeps what Service Quotas has said. The caller must not change it afterwards.
func (s *Session) SetAppliedQuotas(values quotas.Values) { s.applied.Store(&values) }

// ClockWarning is empty while the machine's clock is right.
func (s *Session) ClockWarning() string { return s.clock.warning() }

// ClockOffset is how far AWS's clock is ahead of the machine's.
func (s *Session) ClockOffset() time.Duration { return s.clock.offset() }
