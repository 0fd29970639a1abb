package aws

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/internal/lists"
)

// SignedInAs returns c with the logins of a Config that has signed in to the same profiles, so that nobody is asked
// for an MFA code again. If the other never got credentials, it is returned as it is.
func (c Config) SignedInAs(ctx context.Context, other Config) Config {
	if !slices.ContainsFunc(other.sessions, func(s *conn.Session) bool { return s.Err == nil }) {
		return c
	}
	var sessions []*conn.Session
	for _, profile := range lists.Distinct(lists.Map(other.sessions, func(s *conn.Session) string { return s.Profile })) {
		home := other.sessions[slices.IndexFunc(other.sessions, func(s *conn.Session) bool { return s.Profile == profile })]
		regions := NamedRegions(c.Regions)
		if len(c.Regions) == 0 {
			regions = []string{DefaultRegion(ctx, profile)}
		} else if len(regions) == 0 { // all of them, which are yet to be found
			regions = []string{home.Region}
		}
		for _, region := range regions {
			sessions = append(sessions, home.Elsewhere(region))
		}
	}
	c.sessions = oneEach(sessions)
	return c
}

// Verify fails if a signed-in Config has no credentials that AWS takes in its Regions. An STS that does not answer proves nothing.
func (c Config) Verify(ctx context.Context) error {
	if !c.remote() {
		return nil
	}
	failures := make([]error, len(c.sessions))
	var asking sync.WaitGroup
	for i, s := range c.sessions {
		asking.Go(func() {
			if failures[i] = s.Err; s.Err != nil {
				return
			}
			if f, failed := errors.AsType[*fault.Fault](s.TryCredentials(ctx)); failed && f.Kind == fault.Unrecognised {
				failures[i] = f
			}
		})
	}
	asking.Wait()
	if slices.Contains(failures, nil) {
		return ctx.Err()
	}
	return cmp.Or(ctx.Err(), failures[0])
}

// Portable returns the sources to read in other Regions than those that some were named for, and perhaps in another account.
// A named resource is left behind, since it may hold nothing of the new place, and a queue's messages are then best
// left in it. So is a source of this machine's own clients, if they use another account. The default sources stand in.
func Portable(sources []Source, sameAccount bool) (read, left []Source) {
	for _, src := range lists.Distinct(sources) {
		if kind := src.kind(); kind.perAccount || (kind.local && sameAccount) {
			read = append(read, src)
		} else {
			left = append(left, src)
		}
	}
	switch {
	case len(left) == 0:
		return read, nil
	case slices.ContainsFunc(read, func(s Source) bool { return s.kind().local }):
		return lists.Distinct(slices.Concat(defaultSources, read)), left
	}
	return nil, left
}
