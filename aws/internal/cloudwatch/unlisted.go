package cloudwatch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	// listingReach is how long a series is listed after its last point, and recentListing the same for a listing of recent ones.
	listingReach, recentListing = 14 * times.Day, 3 * time.Hour
	// unlistedFor is how old a call can be while its series is not listed.
	unlistedFor = listingDelay + usageDelay
	// sidePatience is how long CloudWatch's reader and the others wait for each other in a one-off read.
	sidePatience = 8 * time.Second
)

const unlistedDetail = "CloudWatch lists no ECS metrics in this Region, but new ones can take 15 minutes to be listed. " +
	"Add --source cloudtrail to see whether the Region is idle."

// finder finds out which series there are. Asking for a series is billed whether or not it exists, so until
// something shows that the Region has any, it asks only for those of actions that other readers have seen called.
type finder struct {
	session   *conn.Session
	client    *cloudwatch.Client
	fetcher   *fetcher
	window    model.Span
	held      func(model.Target) ([]source.HeldSpan, []model.Usage)
	sightings *source.Sightings
	// hasMetrics says that something has shown the Region to have series, and sawCalls that calls were seen before anything did.
	hasMetrics, sawCalls bool
}

// listing returns the series that CloudWatch lists, or nil if it does not answer. On the first poll, older series count toward hasMetrics.
func (f *finder) listing(ctx context.Context, recent, first bool) (map[string]series, error) {
	listed, ok := f.list(ctx, recent)
	if !ok {
		return nil, ctx.Err()
	}
	if f.hasMetrics = f.hasMetrics || len(listed) > 0; !f.hasMetrics && recent && first {
		older, ok := f.list(ctx, false)
		f.hasMetrics = !ok || len(older) > 0
	}
	return listed, ctx.Err()
}

// tryCalled sets hasMetrics if the series of some action that was called has a point.
func (f *finder) tryCalled(ctx context.Context, now time.Time, first bool) error {
	called := f.called(ctx, now, first)
	if len(called) == 0 {
		return ctx.Err()
	}
	from := f.window.From
	if f.sawCalls {
		from = times.Later(from, now.Add(-unlistedFor))
	}
	f.sawCalls = true
	points, err := f.fetcher.fetch(ctx, called, times.Between(from, times.Until(f.window, times.RoundUp(now, time.Minute)).To), false)
	f.hasMetrics = len(points) > 0
	return err
}

// list returns the series that CloudWatch lists, and false if it does not answer.
func (f *finder) list(ctx context.Context, recent bool) (map[string]series, bool) {
	listed := map[string]series{}
	err := f.session.Attempt(ctx, conn.FirstTimeout, conn.Request{Action: listMetricsAction, Send: func(ctx context.Context) error {
		found, err := listSeries(ctx, f.client, recent)
		for _, s := range found {
			listed[s.key()] = s
		}
		return err
	}})
	return listed, err == nil
}

// called returns the series of the actions that other readers or the history have calls of: at first all, and later
// those called so lately that the listing may still lack them.
func (f *finder) called(ctx context.Context, now time.Time, first bool) (called []series) {
	target, patience := f.session.Target(), time.Duration(0)
	var held []model.Usage
	if first {
		if f.held != nil && target.Account != "" {
			_, held = f.held(target)
		}
		if len(held) == 0 {
			patience = sidePatience
		}
	}
	newest := f.sightings.Await(ctx, target, patience)
	for _, calls := range held {
		newest[calls.Action] = times.Later(newest[calls.Action], calls.Minute)
	}
	for _, action := range slices.Sorted(maps.Keys(newest)) {
		if !f.sawCalls || now.Sub(newest[action]) < unlistedFor {
			called = append(called, callSeries(action))
		}
	}
	return called
}
