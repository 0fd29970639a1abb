package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/model"
)

const demoHint = "to look around without AWS, run `headroom demo`"

var errNoRegion = errors.New("no AWS Region is set: pass --region, set AWS_REGION, or give the profile a region")

// SignIn gets each profile's credentials, which may ask the user, and learns its account and AWS's time.
// Calls that are given the returned Config share all that, whatever else in it changes but Profiles and
// Regions. Given any other, they sign in themselves. It fails only if a profile cannot be loaded:
// what else went wrong, the end of ctx included, shows when the profile is used.
func SignIn(ctx context.Context, c Config) (Config, error) {
	if c.sessions != nil {
		return c, nil
	}
	sessions, err := session.Open(ctx, session.Options{
		Profiles: c.Profiles, Regions: c.Regions, Remote: c.remote(), Debug: c.Debug, HTTPClient: c.HTTPClient, Terminal: c.Terminal, Mask: c.Mask,
	})
	if err != nil {
		return c, err
	}
	if c.remote() {
		c.findAccounts(ctx, sessions)
	}
	c.sessions = oneEach(sessions)
	return c, nil
}

// checkRunnable fails if no session can read any source.
func (c Config) checkRunnable() error {
	for _, source := range c.Sources {
		if slices.ContainsFunc(c.sessions, func(s *session.Session) bool { return unusable(s, source) == nil }) {
			return nil
		}
	}
	return fmt.Errorf("%w\n%s", unusable(c.sessions[0], c.Sources[0]), demoHint)
}

// unusable says what the session lacks to read a source.
func unusable(s *session.Session, source Source) error {
	if source.kind().local {
		return nil
	}
	if lacksRegion(s, source) {
		return errors.Join(s.Err, errNoRegion)
	}
	return s.Err
}

func lacksRegion(s *session.Session, source Source) bool {
	return s.Region == "" && source.resource().Region == "" && !source.kind().regionless
}

// oneEach keeps the first session of each account and Region, which share their limits.
func oneEach(sessions []*session.Session) []*session.Session {
	seen := map[model.Target]bool{}
	return slices.DeleteFunc(slices.Clone(sessions), func(s *session.Session) bool {
		target := s.Target()
		repeat := target.Account != "" && seen[target]
		seen[target] = true
		return repeat
	})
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
