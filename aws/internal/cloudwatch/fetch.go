package cloudwatch

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

// fetcher reads the points of series.
type fetcher struct {
	retry  conn.Retrier
	client *cloudwatch.Client
	// failed is called each time that neither call serves, so that nobody waits for the retries.
	failed func()
	// byData says that GetMetricStatistics, the cheaper call, does not serve.
	byData bool
}

// fetch reads series by whichever of CloudWatch's two calls serves. GetMetricStatistics has a free tier,
// so it goes first, except for guessed series: they are many, and GetMetricData asks for all at once.
func (f *fetcher) fetch(ctx context.Context, group []series, part model.Span, guessed bool) (points []point, err error) {
	if times.Length(part) == 0 {
		return nil, nil
	}
	// GetMetricStatistics takes a request for each series and day, so a long span gets more time.
	wait := time.Duration(len(group)) * (times.Length(part) / times.Day) * time.Second
	get := func(ctx context.Context, byData bool) (err error) {
		r := conn.Request{Action: statisticsAction, Wait: wait}
		read := getStatistics
		if byData {
			r.Action, read = dataAction, getData
		}
		r.Send = func(ctx context.Context) (err error) {
			points, err = read(ctx, f.client, group, part)
			return err
		}
		return f.retry.Session.Attempt(ctx, conn.FirstTimeout, r)
	}
	err = f.retry.Do(ctx, conn.Request{Action: dataAction, Wait: 2 * (wait + conn.FirstTimeout), Send: func(ctx context.Context) error {
		byData := f.byData || guessed
		first, failed := errors.AsType[*fault.Fault](get(ctx, byData))
		if !failed {
			return ctx.Err()
		}
		if first.Kind == fault.Unrecognised {
			return first
		}
		second, failed := errors.AsType[*fault.Fault](get(ctx, !byData))
		switch {
		case !failed && !first.Passes():
			f.byData = !byData
		case failed:
			f.failed()
			return worthTelling(first, second)
		}
		return ctx.Err()
	}})
	return points, err
}

// worthTelling chooses between the faults of two ways to the same data: one that may pass, if any.
func worthTelling(first, second *fault.Fault) *fault.Fault {
	switch {
	case first.Kind == fault.Denied && second.Kind == fault.Denied:
		if second.Action == statisticsAction { // either would do, and this one has a free tier
			return second
		}
	case second.Passes() || first.Kind == fault.Refused:
		return second
	}
	return first
}
