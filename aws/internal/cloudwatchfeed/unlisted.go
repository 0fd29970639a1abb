package cloudwatchfeed

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	// listingReach is how long a series is listed after its last point, and recentListing the same for a listing of recent ones.
	listingReach, recentListing = 14 * times.Day, 3 * time.Hour
	// unlistedFor is how old a call can be while its series is not listed.
	unlistedFor = listingDelay + usageDelay
)

const unlistedDetail = "CloudWatch lists no ECS metrics in this Region, which does not show it to be idle: new ones can take 15 minutes " +
	"to be listed. Add --source cloudtrail, which does."

// listing is what ListMetrics says of a Region.
type listing struct {
	// series are those to poll. They are nil if the listing cannot be had, or has been shown to leave some out.
	series map[string]series
	// bare says that nothing gives reason to think that any series exists.
	bare bool
}

// discover finds out which series there are. Asking for a series is billed whether or not it exists, so until
// something shows that the Region has any, it asks only for those of actions that other feeds have seen called.
func (u *usage) discover(ctx context.Context, now time.Time) (listing, error) {
	recent := u.active != nil || now.Sub(u.window.From) < recentListing
	listed, ok := u.list(ctx, recent)
	if !ok {
		return listing{}, ctx.Err()
	}
	if u.hasMetrics = u.hasMetrics || len(listed) > 0; !u.hasMetrics && recent && u.sent == nil {
		older, ok := u.list(ctx, false)
		u.hasMetrics = !ok || len(older) > 0
	}
	if u.hasMetrics {
		return listing{series: listed}, ctx.Err()
	}
	u.Session.Totals.Post() // the other feeds must not wait for totals while this one waits for them
	if u.sent == nil {
		u.Update(func(f *model.Feed) { f.Health = model.Live })
		if err := u.Send(model.Batch{}); err != nil {
			return listing{}, err
		}
	}
	called := u.called(ctx, now)
	if len(called) == 0 {
		return listing{bare: true}, ctx.Err()
	}
	from := u.window.From
	if u.sawCalls {
		from = times.Later(from, now.Add(-unlistedFor))
	}
	u.sawCalls = true
	points, err := u.fetch(ctx, called, times.Between(from, times.Until(u.window, times.RoundUp(now, time.Minute)).To), false)
	u.hasMetrics = len(points) > 0
	return listing{bare: !u.hasMetrics}, err
}

// list returns the series that CloudWatch lists, and false if it does not answer.
func (u *usage) list(ctx context.Context, recent bool) (map[string]series, bool) {
	listed := map[string]series{}
	err := u.Session.Attempt(ctx, link.FirstTimeout, session.Request{Action: listMetricsAction, Send: func(ctx context.Context) error {
		found, err := listSeries(ctx, u.client, recent)
		for _, s := range found {
			listed[s.key()] = s
		}
		return err
	}})
	return listed, err == nil
}

// called returns the series of the actions that other feeds or the history have calls of: at first all, and later
// those called so lately that the listing may still lack them.
func (u *usage) called(ctx context.Context, now time.Time) (called []series) {
	target, patience := u.Session.Target(), time.Duration(0)
	var held []model.Usage
	if u.sent == nil {
		if u.job.Held != nil && target.Account != "" {
			_, held = u.job.Held(target)
		}
		if len(held) == 0 {
			patience = sidePatience
		}
	}
	newest := u.job.Sightings.Await(ctx, target, patience)
	for _, calls := range held {
		newest[calls.Action] = times.Later(newest[calls.Action], calls.Minute)
	}
	for _, action := range slices.Sorted(maps.Keys(newest)) {
		if !u.sawCalls || now.Sub(newest[action]) < unlistedFor {
			called = append(called, callSeries(action))
		}
	}
	return called
}

// sendBare claims the window if the empty listing speaks for all of it, and else none: in a recording, the
// unlisted minutes after a claim would pass for the feed's usual delay. Calls that CloudWatch has not counted
// show that its silence means nothing here.
func (u *usage) sendBare(now time.Time) error {
	u.target, u.sent = u.Session.Target(), map[point]bool{}
	var batch model.Batch
	w := u.window
	proven := !u.sawCalls && now.Sub(w.From) <= listingReach && !w.To.IsZero() && now.Sub(w.To) >= unlistedFor
	if proven {
		batch.Covered = w
	}
	u.Update(func(f *model.Feed) {
		f.Health, f.Progress, f.Watermark = model.Live, 1, now.Add(-usageDelay).Truncate(time.Minute)
		if !proven && !u.job.Beside.CloudTrail {
			f.Detail = unlistedDetail
		}
	})
	return u.Send(batch)
}
