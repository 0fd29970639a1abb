package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/headroom/headroom/model"
)

const (
	// anyRegion serves calls that any Region can answer or redirect, when the user has set none.
	anyRegion = "us-east-1"
	// loginTimeout is long because a credential_process may be waiting for the user.
	loginTimeout = time.Minute
	// probeTimeout bounds a question that start-up can do without.
	probeTimeout = 4 * time.Second
	demoHint     = "To look around without AWS, run `headroom demo`"
)

var errNoRegion = errors.New("no AWS Region is set: pass --region, set AWS_REGION, or give the profile a region")

// login is one profile. It provides credentials, and loads them afresh after AWS rejects them:
// the SDK alone never reads the shared files a second time.
type login struct {
	profile string // empty for the SDK's default chain
	load    func(context.Context) (sdk.Config, error)
	config  sdk.Config
	err     error // why there were no credentials at the start

	mu       sync.Mutex
	provider sdk.CredentialsProvider
	rejected bool
	account  string
	askedAt  time.Time // when STS was last asked for the account
}

// session is a login in one Region.
type session struct {
	*login
	region  string
	lookups *budget
}

func (c Config) newLogin(ctx context.Context, profile string) (*login, error) {
	options := []func(*config.LoadOptions) error{
		config.WithSharedConfigProfile(profile),
		config.WithLogger(logging.Nop{}), // the SDK would write over the console
		config.WithAPIOptions(debugLog(c.Debug, profile)),
	}
	if len(c.Regions) > 0 {
		options = append(options, config.WithRegion(c.Regions[0]))
	}
	if c.client != nil {
		options = append(options, config.WithHTTPClient(c.client))
	}
	l := &login{profile: profile, load: func(ctx context.Context) (sdk.Config, error) {
		cfg, err := config.LoadDefaultConfig(ctx, options...)
		// Feeds retry by themselves, so that each attempt is paced and shows in their status.
		// The providers of credentials have been made by now, and keep the SDK's retries.
		cfg.Retryer, cfg.RetryMaxAttempts = func() sdk.Retryer { return sdk.NopRetryer{} }, 0
		return cfg, err
	}}
	var err error
	l.config, err = l.load(ctx)
	name := cmp.Or(profile, os.Getenv("AWS_PROFILE"), "default")
	switch {
	case errors.As(err, new(config.SharedConfigProfileNotExistError)):
		return nil, fmt.Errorf("there is no AWS profile %q: `aws configure list-profiles` lists them", name)
	case errors.As(err, new(config.AssumeRoleTokenProviderNotSetError)):
		return nil, fmt.Errorf("AWS profile %q needs an MFA code: set the variables that "+
			"`aws configure export-credentials --profile %s --format env` prints, and leave the profile out", name, name)
	case err != nil:
		return nil, fmt.Errorf("AWS profile %q: %w", name, err)
	}
	l.provider, l.config.Credentials = l.config.Credentials, l
	return l, nil
}

// Retrieve implements the SDK's CredentialsProvider.
func (l *login) Retrieve(ctx context.Context) (sdk.Credentials, error) {
	provider, err := l.currentProvider(ctx)
	if err != nil {
		return sdk.Credentials{}, credentialsError{err}
	}
	credentials, err := provider.Retrieve(ctx)
	if err != nil {
		return sdk.Credentials{}, credentialsError{err}
	}
	return credentials, nil
}

func (l *login) currentProvider(ctx context.Context) (sdk.CredentialsProvider, error) {
	l.mu.Lock()
	provider, rejected, account := l.provider, l.rejected, l.account
	l.mu.Unlock()
	if !rejected {
		return provider, nil
	}
	fresh, err := l.load(ctx)
	if err != nil {
		return nil, err
	}
	// Another account's silence must not pass for this one's.
	if now := callerAccount(ctx, fresh); account != "" && now != "" && now != account {
		return nil, fmt.Errorf("they are now for account %s and no longer for %s", now, account)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.provider, l.rejected, l.askedAt = fresh.Credentials, false, time.Time{}
	return l.provider, nil
}

// reject makes the next request load the credentials afresh.
func (l *login) reject() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rejected = true
}

// callerAccount returns "" if STS does not answer.
func callerAccount(ctx context.Context, cfg sdk.Config) string {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	cfg.Region = cmp.Or(cfg.Region, anyRegion)
	client := sts.NewFromConfig(cfg)
	for failures := 1; ; failures++ {
		out, err := client.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
		if err == nil {
			return sdk.ToString(out.Account)
		}
		if f := classify(err, "", ""); !f.passes() || failures == 3 || sleep(ctx, f.backoff(failures)) != nil {
			return ""
		}
	}
}

// identify asks STS for the account while that is not known, at most once a minute.
func (l *login) identify(ctx context.Context) {
	l.mu.Lock()
	due := l.account == "" && time.Since(l.askedAt) > time.Minute
	if due {
		l.askedAt = time.Now()
	}
	l.mu.Unlock()
	if due {
		l.learn(callerAccount(ctx, l.config))
	}
}

func (l *login) learn(account string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.account = cmp.Or(l.account, account)
}

func (l *login) knownAccount() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.account
}

func (l *login) start(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	credentials, err := l.Retrieve(ctx)
	if err != nil {
		l.err = classify(err, "", l.profile)
		return
	}
	l.identify(ctx)
	l.learn(credentials.AccountID)
}

func (s *session) target() model.Target {
	return model.Target{Account: s.knownAccount(), Region: s.region}
}

// in returns the SDK's configuration for a Region, by default the session's.
func (s *session) in(region string) sdk.Config {
	cfg := s.config
	cfg.Region = cmp.Or(region, s.region, anyRegion)
	return cfg
}

// connect returns a session for each profile and Region, whether or not it has credentials or a Region.
func (c Config) connect(ctx context.Context) ([]*session, error) {
	var logins []*login
	for _, profile := range distinctOr(c.Profiles, "") {
		l, err := c.newLogin(ctx, profile)
		if err != nil {
			return nil, err
		}
		logins = append(logins, l)
	}
	var sessions []*session
	var started sync.WaitGroup
	for _, l := range logins {
		started.Go(func() { l.start(ctx) })
		for _, region := range distinctOr(c.Regions, l.config.Region) {
			sessions = append(sessions, &session{login: l, region: region, lookups: new(budget)})
		}
	}
	started.Wait()
	return sessions, nil
}

// oneEach keeps the first session of each account and Region, which share their limits.
func oneEach(sessions []*session) []*session {
	seen := map[model.Target]bool{}
	return slices.DeleteFunc(slices.Clone(sessions), func(s *session) bool {
		target := s.target()
		repeat := target.Account != "" && seen[target]
		seen[target] = true
		return repeat
	})
}

// distinctOr returns values less their repeats, or the fallback if there are none.
func distinctOr[T comparable](values []T, fallback ...T) []T {
	if len(values) == 0 {
		return fallback
	}
	var kept []T
	for _, v := range values {
		if !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}

// DefaultRegion returns the Region that the environment or the profile names, or "". It makes no network call.
func DefaultRegion(ctx context.Context, profile string) string {
	env, err := config.NewEnvConfig()
	if err != nil || env.Region != "" {
		return env.Region
	}
	shared, _ := config.LoadSharedConfigProfile(ctx, cmp.Or(profile, env.SharedConfigProfile, "default"),
		func(o *config.LoadSharedConfigOptions) {
			o.ConfigFiles = []string{cmp.Or(env.SharedConfigFile, config.DefaultSharedConfigFilename())}
			o.CredentialsFiles = []string{cmp.Or(env.SharedCredentialsFile, config.DefaultSharedCredentialsFilename())}
		})
	return shared.Region
}
