// Package aws reads ECS calls, minute totals and quotas from AWS, and hands them on as batches.
//
// Each source is a [Feed]. A feed reports its own health in every batch and vouches only for
// the spans that it has read whole, so missing data never passes for an idle account.
// The kinds of source are the rows of one table, in kinds.go, and each has its reader in a package under internal.
// Nothing here changes anything in AWS, except that reading a queue consumes it.
package aws

import (
	"cmp"
	"context"
	"slices"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/servicequotas"
	"github.com/headroom/headroom/aws/internal/source"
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
	c = c.withWindow()
	if err := cmp.Or(ctx.Err(), c.checkRunnable()); err != nil {
		return nil, err
	}
	peers := c.newPeers()
	var feeds []Feed
	reads := map[string]bool{} // by profile
	for _, src := range c.sources() {
		readers := c.readersOf(ctx, src)
		for _, s := range readers {
			feeds, reads[s.Profile] = append(feeds, c.sourceFeed(src, s, peers, len(readers) > 1)), true
		}
	}
	for _, s := range c.sessions {
		if !reads[s.Profile] && s.KnownAccount() == "" && c.remote() {
			feeds = append(feeds, c.accountFeed(s, peers))
		}
		if s.Err == nil && s.Region != "" {
			feeds = append(feeds, c.quotasFeed(s, peers))
		}
	}
	return feeds, nil
}

// newFeed joins a reader to its job and its status.
func newFeed(j source.Job, status *conn.Status, read readFunc) Feed {
	return func(ctx context.Context, emit func(model.Batch) error) error {
		sender := conn.NewSender(j.Session, status, emit)
		return sender.Announce(func() error { return read(ctx, j, status, sender) })
	}
}

// sourceFeed makes the feed of one source. If several sessions read it, each speaks for its own account and Region.
func (c Config) sourceFeed(src Source, s *conn.Session, peers *source.Peers, several bool) Feed {
	adds, kind := "", src.kind()
	if !c.named(src) && kind.shows&model.ShowsCalls == 0 {
		adds = kind.adds
	}
	feed := c.feedThatAdds(adds, src, s, peers, several)
	if kind.shows&model.ShowsCalls != 0 && !kind.local {
		feed = peers.Sightings.Watch(feed)
	}
	return feed
}

// feedThatAdds makes the feed of a source that is optional, unless adds is empty.
func (c Config) feedThatAdds(adds string, src Source, s *conn.Session, peers *source.Peers, several bool) Feed {
	kind, j := src.kind(), c.job(src, s, peers)
	status := conn.NewStatus(s, conn.StatusOptions{Name: src.String(), Shows: kind.shows, Own: several || kind.perAccount, Adds: adds})
	if kind.prepare != nil {
		status.Update(func(f *model.Feed) { kind.prepare(j, f) })
	}
	return newFeed(j, status, func(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
		switch {
		case kind.read == nil:
			return fault.Refusal("%q is not a kind of source", src.Kind)
		case lacksRegion(s, src):
			return fault.Refusal("%v", ErrNoRegion)
		}
		return kind.read(ctx, j, status, sender)
	})
}

func (c Config) quotasFeed(s *conn.Session, peers *source.Peers) Feed {
	status := conn.NewStatus(s, conn.StatusOptions{Name: servicequotas.Name, Own: true})
	status.Update(func(f *model.Feed) { f.InUse = slices.Contains(c.found.inUse, s) })
	return newFeed(c.job(Source{}, s, peers), status, servicequotas.Read)
}

// accountFeed stands for the calls of a profile that reads no source itself, for as long as its account
// is not known: until then nothing says that another profile's source has them.
func (c Config) accountFeed(s *conn.Session, peers *source.Peers) Feed {
	status := conn.NewStatus(s, conn.StatusOptions{Name: "credentials", Shows: model.ShowsCalls, Own: true})
	return newFeed(c.job(Source{}, s, peers), status, func(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
		err := j.Retrier(sender).Persist(ctx, func() error { return s.AskAccount(ctx) })
		if err == nil {
			status.Update(func(f *model.Feed) { f.Shows = 0 })
		}
		return err
	})
}
