// Package aws reads ECS calls, minute totals and quotas from AWS, and hands them on as batches.
//
// Each source is a [Feed]. A feed reports its own health in every batch and vouches only for
// the spans that it has read whole, so missing data never passes for an idle account.
// Nothing here changes anything in AWS, except that reading a queue consumes it.
package aws

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/headroom/headroom/aws/internal/distinct"
	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/quotasfeed"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/model"
)

// Feed delivers batches to emit, which must be safe for concurrent use. Run each feed once.
type Feed = func(ctx context.Context, emit func(model.Batch) error) error

// Feeds returns the feeds for c's sources, and one for Service Quotas in each account and Region.
// It fails only if a profile does not exist or no source can run at all.
func Feeds(ctx context.Context, c Config) ([]Feed, error) {
	c, err := SignIn(ctx, c)
	if err != nil {
		return nil, err
	}
	c = c.withDefaults()
	if err := cmp.Or(ctx.Err(), c.checkRunnable()); err != nil {
		return nil, err
	}
	c.counted, c.sightings, c.sessions = new(link.Counted), new(link.Sightings), session.ForOneRun(c.sessions)
	var feeds []Feed
	reads := map[string]bool{} // by profile
	for _, source := range c.Sources {
		readers := c.readersOf(ctx, source)
		for _, s := range readers {
			feed := c.feed(source, s, len(readers) > 1)
			if kind := source.kind(); kind.shows&model.ShowsCalls != 0 && !kind.local {
				feed = c.sightings.Watch(feed)
			}
			feeds, reads[s.Profile] = append(feeds, feed), true
		}
	}
	for _, s := range c.sessions {
		if !reads[s.Profile] && s.KnownAccount() == "" && c.remote() {
			feeds = append(feeds, c.accountFeed(s))
		}
		if s.Err == nil && s.Region != "" {
			feeds = append(feeds, link.New(quotasfeed.Name, s, c.Follow, true).Feed(quotasfeed.Read))
		}
	}
	return feeds, nil
}

// readersOf chooses the sessions that read a source: all for what every account has,
// and for a named resource those that can reach it.
func (c Config) readersOf(ctx context.Context, source Source) []*session.Session {
	kind := source.kind()
	if kind.perAccount || len(c.sessions) == 1 {
		return c.sessions
	}
	owner := source.resource().Account
	usable := slices.DeleteFunc(slices.Clone(c.sessions), func(s *session.Session) bool {
		if kind.inEach && owner == "" { // one that cannot sign in may have one of its own
			return lacksRegion(s, source)
		}
		return unusable(s, source) != nil
	})
	if len(usable) == 0 {
		return c.sessions[:1]
	}
	if owner != "" {
		return []*session.Session{usable[max(0, slices.IndexFunc(usable, func(s *session.Session) bool { return s.KnownAccount() == owner }))]}
	}
	if kind.reach != nil {
		usable = reaching(usable, func(l *link.Link) error { return kind.reach(ctx, c.job(source), l) })
	}
	if kind.inEach {
		return usable
	}
	return usable[:1]
}

// reaching returns the sessions that pass a probe, or else the first, whose feed will say what is wrong.
func reaching(sessions []*session.Session, probe func(*link.Link) error) []*session.Session {
	passed := make([]*session.Session, len(sessions))
	var probes sync.WaitGroup
	for i, s := range sessions {
		probes.Go(func() {
			if probe(link.Quiet(s, link.ProbeTimeout)) == nil {
				passed[i] = s
			}
		})
	}
	probes.Wait()
	return distinct.Or(slices.DeleteFunc(passed, func(s *session.Session) bool { return s == nil }), sessions[0])
}

// feed makes the feed of one source. If several sessions read it, each speaks for its own account and Region.
func (c Config) feed(source Source, s *session.Session, several bool) Feed {
	kind := source.kind()
	l := link.New(source.String(), s, c.Follow, several || kind.perAccount)
	l.Update(func(f *model.Feed) { f.Shows = kind.shows })
	if c.defaulted && kind.shows&model.ShowsCalls == 0 {
		l.Adds = kind.adds
	}
	if kind.prepare != nil {
		kind.prepare(c.job(source), l)
	}
	return l.Feed(func(ctx context.Context, l *link.Link) error {
		switch {
		case kind.read == nil:
			return fault.Refusal("%q is not a kind of source", source.Kind)
		case lacksRegion(s, source):
			return fault.Refusal("%v", errNoRegion)
		}
		return kind.read(ctx, c.job(source), l)
	})
}
