package cloudtrail

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail/types"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/aws/internal/source"
)

const lookupAction = "cloudtrail:LookupEvents"

// pager makes look-ups at the pace that AWS allows. The planner holds their tokens, as it leaves and resumes many listings.
type pager struct {
	retry   conn.Retrier
	client  *cloudtrail.Client
	budget  *conn.Budget
	listing int             // the one last asked for
	tokens  conn.PageTokens // of that listing
}

func newPager(retry conn.Retrier) pager {
	return pager{retry: retry, client: cloudtrail.NewFromConfig(retry.Session.In("")), budget: retry.Session.Lookups}
}

// lookUp asks for one page. EndTime is inclusive, so neighbouring spans overlap by a second.
func lookUp(ctx context.Context, client *cloudtrail.Client, b *conn.Budget, q lookup.Query) (*cloudtrail.LookupEventsOutput, error) {
	filter := types.LookupAttribute{AttributeKey: types.LookupAttributeKeyEventName, AttributeValue: &q.Action}
	if q.Action == "" {
		filter = types.LookupAttribute{AttributeKey: types.LookupAttributeKeyEventSource, AttributeValue: new(cmp.Or(q.Service, "ecs") + source.SourceSuffix)}
	}
	in := &cloudtrail.LookupEventsInput{
		LookupAttributes: []types.LookupAttribute{filter}, MaxResults: new(int32(lookup.PageSize)),
		StartTime: new(time.Unix(q.Span.From, 0)), EndTime: new(time.Unix(q.Span.To, 0)),
	}
	if q.Token != "" {
		in.NextToken = &q.Token
	}
	out, err := client.LookupEvents(ctx, in)
	b.Done(err)
	return out, err
}

// page answers a query. It returns the query that was answered, which is restart's if the token was lost.
func (p *pager) page(ctx context.Context, q lookup.Query, restart func() lookup.Query) (out *cloudtrail.LookupEventsOutput, _ lookup.Query, err error) {
	gap := conn.UrgentGap
	if q.Spare {
		gap = conn.SpareGap
	}
	err = p.retry.Do(ctx, conn.Request{
		Action: lookupAction,
		Pace:   func(ctx context.Context) error { return p.budget.Wait(ctx, gap) },
		Send: func(ctx context.Context) (err error) {
			out, err = lookUp(ctx, p.client, p.budget, q)
			if q.Token != "" && errors.As(err, new(*types.InvalidNextTokenException)) {
				q = restart()
				return &fault.Fault{Kind: fault.Outage, Text: "CloudTrail keeps calling its own page token invalid, so the rest of its results cannot be read"}
			}
			if err != nil {
				return err
			}
			if p.listing != q.Scan {
				p.listing, p.tokens = q.Scan, conn.PageTokens{}
				_ = p.tokens.Check(lookupAction, &q.Token) // the first token cannot be a repeat
			}
			return p.tokens.Check(lookupAction, out.NextToken)
		},
	})
	return out, q, err
}
