package aws

import (
	"cmp"
	"context"
	"slices"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
)

// SignIn gets each profile's credentials, which may ask the user, and learns its account and AWS's time.
// Calls that are given the returned Config share all that, whatever else in it changes but Profiles and
// Regions. Given any other, they sign in themselves. It fails only if a profile cannot be loaded:
// what else went wrong, the end of ctx included, shows when the profile is used.
func SignIn(ctx context.Context, c Config) (Config, error) {
	if c.sessions != nil {
		return c, nil
	}
	sessions, err := conn.Open(ctx, conn.Options{
		Profiles: lists.Distinct(c.Profiles), Regions: NamedRegions(c.Regions), Partition: c.partitionOfSources(), Remote: c.remote(),
		Debug: c.Debug, HTTPClient: c.HTTPClient, Terminal: c.Terminal, Mask: c.Mask,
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

// partitionOfSources returns the partition that a source names, if any does.
func (c Config) partitionOfSources() (partition string) {
	for _, src := range c.Sources {
		partition = cmp.Or(partition, src.resource().Partition)
	}
	return partition
}

// oneEach keeps the first session of each account and Region, which share their limits.
func oneEach(sessions []*conn.Session) []*conn.Session {
	seen := map[model.Target]bool{}
	return slices.DeleteFunc(slices.Clone(sessions), func(s *conn.Session) bool {
		target := s.Target()
		repeat := target.Account != "" && seen[target]
		seen[target] = true
		return repeat
	})
}

// DefaultRegion returns the Region that the environment or the profile names, or "". It makes no network call.
func DefaultRegion(ctx context.Context, profile string) string {
	return conn.DefaultRegion(ctx, profile)
}
