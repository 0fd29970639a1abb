package cloudtrail

import (
	"context"
	"slices"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// NewestEvent returns the newest ECS call of the last day in the event history, if any.
func NewestEvent(ctx context.Context, s *conn.Session, b *conn.Budget) (newest *model.Call, err error) {
	// The API may give empty pages on its way back through the day.
	const mostPages = 5
	client, now := cloudtrail.NewFromConfig(s.In("")), s.Now()
	q := lookup.Query{Span: span.Interval{From: now.Add(-times.Day).Unix(), To: now.Unix()}}
	ask := func(ctx context.Context) error {
		out, err := lookUp(ctx, client, b, q)
		if err != nil {
			return err
		}
		for _, event := range slices.Backward(out.Events) {
			if calls := trail.Decode([]byte(sdk.ToString(event.CloudTrailEvent))).Calls; len(calls) > 0 {
				newest = &calls[0]
			}
		}
		q.Token = sdk.ToString(out.NextToken)
		return nil
	}
	for range mostPages {
		err = conn.Quick(s).Do(ctx, conn.Request{
			Action: lookupAction, Send: ask, Pace: func(ctx context.Context) error { return b.Wait(ctx, conn.UrgentGap) },
		})
		if err != nil || newest != nil || q.Token == "" {
			break
		}
	}
	return newest, err
}

// Probe gives the age of the newest ECS call.
func Probe(ctx context.Context, j source.Job) (source.Finding, error) {
	newest, err := NewestEvent(ctx, j.Session, j.Session.Lookups)
	if newest == nil {
		newest = new(model.Call)
	}
	return FindingOf(newest.Time, j.Session.Now()), err
}

// FindingOf says what the time of the last day's newest ECS call shows. That is zero if there is none.
func FindingOf(newest, now time.Time) source.Finding {
	if newest.IsZero() {
		return source.Finding{Detail: "CloudTrail has no ECS calls for the last day."}
	}
	if age := now.Sub(newest); age <= delivery.LongestDelay {
		return source.Finding{Lag: age, Detail: "Its delay is measured by its newest ECS call. CloudTrail gives at most 100 events a second."}
	}
	return source.Finding{Detail: "Its delay is not known, because CloudTrail has no recent ECS call."}
}

// Permit returns the IAM statements that reading the event history takes.
func Permit(_, _ string) []source.Statement {
	return []source.Statement{source.Allow("EventHistory", source.Everything, lookupAction)}
}

// Endpoint returns the endpoint that is set for CloudTrail, if any.
func Endpoint(cfg sdk.Config) *string { return cloudtrail.NewFromConfig(cfg).Options().BaseEndpoint }
