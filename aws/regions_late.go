package aws

import (
	"context"
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	// revisitEvery is how often a tail of all Regions looks again in each that was idle.
	revisitEvery = 5 * time.Minute
	// mostMissedVisits is how many of those looks may fail in a row before the Region is watched, so that it reads unknown.
	mostMissedVisits = 3
)

// LateFeeds returns the feeds of the Regions that [FindRegions] found idle, if c follows. Each sends nothing until its Region comes into use.
func LateFeeds(c Config) (feeds []Feed) {
	if !c.Follow {
		return nil
	}
	own := slices.DeleteFunc(slices.Clone(c.sources()), func(s Source) bool { return !s.kind().perAccount })
	for _, s := range c.found.idle {
		late, decided := c, make(chan struct{})
		late.sessions, late.found = []*conn.Session{s}, foundRegions{inUse: []*conn.Session{s}}
		peers, inUse := late.newPeers(), false
		feeds = append(feeds, func(ctx context.Context, emit func(model.Batch) error) error {
			late.Window.From, inUse = c.awaitUse(ctx, s)
			if close(decided); !inUse {
				return nil
			}
			return late.quotasFeed(s, peers)(ctx, emit)
		})
		for _, src := range own {
			feeds = append(feeds, func(ctx context.Context, emit func(model.Batch) error) error {
				if <-decided; !inUse {
					return nil
				}
				return late.sourceFeed(src, s, peers, true)(ctx, emit)
			})
		}
	}
	return feeds
}

// awaitUse returns once an idle Region should be watched, with the time to read from. It gives up if the Region is denied, or ctx ends.
func (c Config) awaitUse(ctx context.Context, s *conn.Session) (from time.Time, inUse bool) {
	// A look reaches back past the last one that answered, for the records that were still on their way.
	reach := func(end time.Time) time.Time { return end.Add(-model.LiveWindow).Truncate(time.Second) }
	from = reach(s.Now())
	for missed := 0; times.Sleep(ctx, revisitEvery) == nil; {
		now := s.Now()
		timed, cancel := context.WithTimeout(ctx, surveyTimeout)
		v := visitRegion(timed, s, model.Span{From: from, To: now})
		cancel()
		switch v.judge(false); {
		case ctx.Err() != nil:
		case v.Status == RegionIdle:
			from, missed = reach(now), 0
		case v.Status == RegionInUse:
			c.notify("ECS is now in use in %s, so headroom watches it too.", s.Region)
			return from, true
		case v.Status != RegionFailed:
			c.notify("%s is now %s. headroom will not look there again.", s.Region, v.Summary(now))
			return from, false
		case v.fault().Kind == fault.Unrecognised: // the watched Regions show that
		default:
			if missed++; missed == mostMissedVisits {
				return from, true
			}
		}
	}
	return from, false
}
