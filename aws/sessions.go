package aws

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/internal/lists"
)

const demoHint = "To try headroom without AWS, run `headroom demo`"

// ErrNoRegion is why [Feeds] fails if its sources need a Region and none is set.
var ErrNoRegion = errors.New("no AWS Region is set. Pass --region, set AWS_REGION, or add a region to the AWS profile. To find the Regions where ECS is in use, pass --region all")

// checkRunnable fails if no session can read any source.
func (c Config) checkRunnable() error {
	for _, src := range c.sources() {
		if slices.ContainsFunc(c.sessions, func(s *conn.Session) bool { return unusable(s, src) == nil }) {
			return nil
		}
	}
	return fmt.Errorf("%w\n%s", unusable(c.sessions[0], c.sources()[0]), demoHint)
}

// unusable says what the session lacks to read a source.
func unusable(s *conn.Session, src Source) error {
	if src.kind().local {
		return nil
	}
	if lacksRegion(s, src) {
		return errors.Join(s.Err, ErrNoRegion)
	}
	return s.Err
}

func lacksRegion(s *conn.Session, src Source) bool {
	return s.Region == "" && src.resource().Region == "" && !src.kind().regionless
}

// readersOf chooses the sessions that read a source: all for what every account has,
// and for a named resource those that can reach it.
func (c Config) readersOf(ctx context.Context, src Source) []*conn.Session {
	kind := src.kind()
	if kind.perAccount {
		return c.sessions
	}
	sessions := oneEach(lists.Distinct(slices.Concat(c.found.homes, c.sessions)))
	if len(sessions) == 1 {
		return sessions
	}
	owner := src.resource().Account
	usable := slices.DeleteFunc(slices.Clone(sessions), func(s *conn.Session) bool {
		if kind.inEach && owner == "" { // one that cannot sign in may have one of its own
			return lacksRegion(s, src)
		}
		return unusable(s, src) != nil
	})
	if len(usable) == 0 {
		return sessions[:1]
	}
	if owner != "" {
		return []*conn.Session{usable[max(0, slices.IndexFunc(usable, func(s *conn.Session) bool { return s.KnownAccount() == owner }))]}
	}
	if kind.reach != nil {
		usable = reaching(usable, func(s *conn.Session) error { return kind.reach(ctx, c.sideJob(src, s)) })
	}
	if kind.inEach {
		return usable
	}
	return usable[:1]
}

// reaching returns the sessions that pass a probe, or else the first, whose reader will say what is wrong.
func reaching(sessions []*conn.Session, probe func(*conn.Session) error) []*conn.Session {
	passed := make([]*conn.Session, len(sessions))
	var probes sync.WaitGroup
	for i, s := range sessions {
		probes.Go(func() {
			if probe(s) == nil {
				passed[i] = s
			}
		})
	}
	probes.Wait()
	if passed = slices.DeleteFunc(passed, func(s *conn.Session) bool { return s == nil }); len(passed) == 0 {
		return sessions[:1]
	}
	return passed
}
