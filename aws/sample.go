package aws

import (
	"context"
	"errors"

	"github.com/headroom/headroom/aws/internal/cloudtrailfeed"
	"github.com/headroom/headroom/aws/internal/cloudwatchfeed"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/quotasfeed"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

// Sample returns a feed for each account and Region that reads CloudWatch's totals for the window, by default
// all 15 days of them, and then from CloudTrail only each day's busiest minutes of each bucket that is in
// real use. Batches say which minutes of which actions were read. It ignores Sources and Follow, and
// leaves out what there is no time for before the deadline of the feed's context.
func Sample(ctx context.Context, c Config) ([]Feed, error) {
	c.Sources, c.Follow = nil, false
	c, err := SignIn(ctx, c)
	if err != nil {
		return nil, err
	}
	c.Window.From = times.Later(c.Window.From, cloudwatchfeed.OldestMinute(c.Now()))
	c = c.withDefaults()
	if err := c.checkRunnable(); err != nil {
		return nil, err
	}
	c.counted, c.defaulted = new(link.Counted), false // the totals choose the samples, so they are not optional
	var feeds []Feed
	for _, s := range session.ForOneRun(c.sessions) {
		feeds = append(feeds, func(ctx context.Context, emit func(model.Batch) error) error {
			if err := c.feed(Source{Kind: CloudWatch}, s, true)(ctx, emit); err != nil {
				return err
			}
			// Without Service Quotas the catalogue stands in, and its feed says so.
			quotasErr := link.New(quotasfeed.Name, s, c.Follow, true).Feed(quotasfeed.Read)(ctx, emit)
			l := link.New(Source{Kind: CloudTrail}.String(), s, c.Follow, true)
			l.Update(func(f *model.Feed) { f.Shows = model.ShowsCalls })
			read := func(ctx context.Context, l *link.Link) error {
				return cloudtrailfeed.ReadSamples(ctx, c.job(Source{Kind: CloudTrail}), l)
			}
			return errors.Join(quotasErr, l.Feed(read)(ctx, emit))
		})
	}
	return feeds, nil
}
