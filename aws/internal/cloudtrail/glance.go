package cloudtrail

import (
	"context"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// Glance returns a page of the newest ECS calls of a span, in a Region that may be denied or not enabled. It takes one look-up,
// unless that meets a passing fault or gives an empty page with a token. Give ctx a deadline.
func Glance(ctx context.Context, s *conn.Session, within model.Span) (events []lookup.Event, err error) {
	client := cloudtrail.NewFromConfig(s.In(""))
	if oldest := s.Now().Add(-eventsKept); within.From.Before(oldest) && within.To.After(oldest) {
		within.From = oldest
	}
	q := lookup.Query{Span: span.Interval{From: within.From.Unix(), To: within.To.Unix()}}
	request := conn.Request{Action: lookupAction, Scouting: true, Pace: func(ctx context.Context) error { return s.Lookups.Wait(ctx, conn.UrgentGap) }}
	for {
		out, err := conn.Fetch(ctx, conn.Retrier{Session: s}, request, func(ctx context.Context) (*cloudtrail.LookupEventsOutput, error) {
			return lookUp(ctx, client, s.Lookups, q)
		})
		if err != nil {
			return nil, err
		}
		for _, event := range out.Events {
			if e, _ := describe(q, event, trail.Decode([]byte(sdk.ToString(event.CloudTrailEvent))).Calls); e.Service == "" {
				events = append(events, e)
			}
		}
		if q.Token = sdk.ToString(out.NextToken); len(events) > 0 || q.Token == "" {
			return events, nil
		}
	}
}
