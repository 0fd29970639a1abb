package conn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/headroom/headroom/aws/internal/conn/fault"
)

const (
	// loginTimeout bounds getting credentials that need no help from the user.
	loginTimeout = time.Minute
	// localPatience is how long sources that need nothing from AWS wait to learn the account.
	localPatience = 1500 * time.Millisecond
)

// mfaSession is how long a role that was assumed with an MFA code lasts unless its profile says:
// the most that every role allows, where the SDK would ask for a code every 15 minutes.
const mfaSession = time.Hour

// Options say whom to sign in as, and how. The fields are those of the public Config, but for Partition and Remote.
// Profiles and Regions have no repeats.
type Options struct {
	Profiles, Regions []string
	Partition         string // where to sign in if no Region is set and the profile shows no partition
	Remote            bool   // a source needs AWS, so that credentials are worth waiting for
	Debug             io.Writer
	HTTPClient        sdk.HTTPClient
	Terminal          func(ctx context.Context, use func() error) error
	Mask              func(string) string
}

// login is one profile. It provides credentials, and loads them afresh after AWS rejects them:
// the SDK alone never reads the shared files a second time.
type login struct {
	profile string // empty for the SDK's default chain
	region  string // the one that its settings name, if they do and no other was asked for
	load    func(context.Context) (sdk.Config, error)
	config  sdk.Config
	clock   *clock
	renewal string    // advice on renewing its credentials
	handed  bool      // another program got its credentials
	prompts *prompter // set if getting credentials may ask the user

	mu       sync.Mutex
	provider sdk.CredentialsProvider
	loadedAt time.Time
	rejected bool
	account  string
	assumed  bool      // the account is that of a source, as nothing better named it
	askedAt  time.Time // when STS was last asked for the account
}

func (o Options) newLogin(ctx context.Context, profile string, clock *clock, terminal *terminal) (*login, error) {
	l := &login{profile: profile, clock: clock}
	name := cmp.Or(profile, os.Getenv("AWS_PROFILE"), "default")
	var needsCode sync.Once
	var partition string
	if len(o.Regions) == 0 {
		l.region, partition = locate(ctx, profile)
	}
	loading := append(o.loadOptions(profile, partition), config.WithAssumeRoleCredentialOptions(func(role *stscreds.AssumeRoleOptions) {
		role.Client = roleClient{role.Client, l}
		if role.SerialNumber != nil && o.Terminal != nil {
			needsCode.Do(func() { l.prompts = &prompter{terminal: terminal} })
			role.Duration = cmp.Or(role.Duration, mfaSession)
			role.TokenProvider = sync.OnceValues(func() (string, error) { return askCode(name, o.Mask) })
		}
	}))
	l.load = func(ctx context.Context) (sdk.Config, error) {
		cfg, err := config.LoadDefaultConfig(ctx, loading...)
		// Readers retry by themselves, so that each attempt is paced and shows in their status.
		// The providers of credentials have been made by now, and keep the SDK's retries.
		cfg.Retryer, cfg.RetryMaxAttempts = func() sdk.Retryer { return sdk.NopRetryer{} }, 0
		cfg.APIOptions = append(slices.Clip(cfg.APIOptions), requireBody, clock.watch)
		return cfg, err
	}
	var err error
	l.config, err = l.load(ctx)
	switch missing, isMissing := errors.AsType[config.SharedConfigProfileNotExistError](err); {
	case isMissing && errors.As(err, new(config.SharedConfigAssumeRoleError)):
		return nil, fmt.Errorf("AWS profile %q takes its credentials from profile %q, which does not exist. Correct its source_profile", name, missing.Profile)
	case isMissing:
		return nil, fmt.Errorf("there is no AWS profile %q. Run `aws configure list-profiles` to see yours", name)
	case errors.As(err, new(config.AssumeRoleTokenProviderNotSetError)):
		return nil, fmt.Errorf("AWS profile %q needs an MFA code, and headroom cannot ask for one here. To go on, %s", name, withoutPrompt(name))
	case err != nil:
		return nil, fmt.Errorf("AWS profile %q: %w", name, err)
	}
	if l.config.Region != homeRegion(cmp.Or(partition, o.Partition)) { // the SDK has the last word
		l.region = l.config.Region
	}
	var origins []sdk.CredentialSource
	if known, ok := l.config.Credentials.(sdk.CredentialProviderSource); ok {
		origins = known.ProviderSources()
	}
	if slices.Contains(origins, sdk.CredentialSourceProfileProcess) {
		l.prompts = &prompter{terminal: terminal}
	}
	l.handed = slices.ContainsFunc(handedOrigins, func(o sdk.CredentialSource) bool { return len(origins) > 0 && o == origins[len(origins)-1] })
	l.renewal = renewalAdvice(origins, profile)
	l.provider, l.config.Credentials = l.config.Credentials, l
	return l, nil
}

// roleClient assumes roles at the endpoint that everything else uses. The SDK makes the client for
// that before it reads AWS_ENDPOINT_URL or endpoint_url, and would go to AWS itself.
type roleClient struct {
	stscreds.AssumeRoleAPIClient
	login *login
}

func (r roleClient) AssumeRole(ctx context.Context, in *sts.AssumeRoleInput, options ...func(*sts.Options)) (*sts.AssumeRoleOutput, error) {
	return r.AssumeRoleAPIClient.AssumeRole(ctx, in, append(options, func(o *sts.Options) {
		o.BaseEndpoint = cmp.Or(o.BaseEndpoint, r.login.config.BaseEndpoint)
	})...)
}

func (o Options) loadOptions(profile, partition string) []func(*config.LoadOptions) error {
	loading := []func(*config.LoadOptions) error{
		config.WithSharedConfigProfile(profile),
		config.WithDefaultRegion(homeRegion(cmp.Or(partition, o.Partition))),
		config.WithLogger(logging.Nop{}), // the SDK would write over the console
		config.WithAPIOptions(debugLog(o.Debug, profile)),
	}
	if len(o.Regions) > 0 {
		loading = append(loading, config.WithRegion(signInRegion(o.Regions)))
	}
	if o.HTTPClient != nil {
		loading = append(loading, config.WithHTTPClient(o.HTTPClient))
	}
	return loading
}

// start gets the first credentials and the account. If no source is remote it waits only a moment for AWS.
func (l *login) start(ctx context.Context, remote bool) error {
	patience := loginTimeout
	if !remote {
		patience = localPatience
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	credentials, err := l.Retrieve(ctx)
	if err != nil {
		return fault.Classify(err, "", l.renewal)
	}
	l.identify(ctx)
	l.learn(credentials.AccountID)
	return nil
}

// Retrieve implements the SDK's CredentialsProvider.
func (l *login) Retrieve(ctx context.Context) (credentials sdk.Credentials, err error) {
	if l.prompts != nil {
		credentials, err = l.prompts.credentials(ctx, l.reload)
	} else {
		credentials, err = l.retrieve(ctx)
	}
	if err != nil {
		return sdk.Credentials{}, fault.CredentialsError(explainMissing(err, l.config.Region, l.renewal))
	}
	return credentials, nil
}

func (l *login) retrieve(ctx context.Context) (sdk.Credentials, error) {
	l.mu.Lock()
	provider, rejected := l.provider, l.rejected
	l.mu.Unlock()
	if rejected {
		return l.reload(ctx)
	}
	return provider.Retrieve(ctx)
}

// reload gets credentials as a new run would.
func (l *login) reload(ctx context.Context) (sdk.Credentials, error) {
	fresh, err := l.load(ctx)
	if err != nil {
		return sdk.Credentials{}, err
	}
	provider := fresh.Credentials
	credentials, err := provider.Retrieve(ctx)
	if err != nil {
		return credentials, err
	}
	// Another account's silence must not pass for this one's.
	fresh.Credentials = sdk.CredentialsProviderFunc(func(context.Context) (sdk.Credentials, error) { return credentials, nil })
	if account := l.knownAccount(); account != "" {
		if now := callerAccount(ctx, fresh); now != "" && now != account {
			return sdk.Credentials{}, fmt.Errorf("they are now for account %s and no longer for %s", now, account)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.provider, l.rejected, l.loadedAt, l.askedAt = provider, false, time.Now(), time.Time{}
	return credentials, nil
}

// reject makes the next request load the credentials afresh, unless that was done after the rejected one was sent.
func (l *login) reject(sent time.Time) {
	l.mu.Lock()
	current := !sent.Before(l.loadedAt)
	l.rejected = l.rejected || current
	l.mu.Unlock()
	if current && l.prompts != nil {
		l.prompts.discard()
	}
}

// awaitUser returns once credentials that need the user are at hand, so that no request's timeout cuts a prompt short.
func (l *login) awaitUser(ctx context.Context) error {
	if l.prompts == nil {
		return nil
	}
	_, err := l.Retrieve(ctx)
	return err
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

// learn takes the account from any answer that names it, unless it is known.
func (l *login) learn(account string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.account = cmp.Or(l.account, account)
}

// knownAccount is empty until something has named the account.
func (l *login) knownAccount() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.account
}
