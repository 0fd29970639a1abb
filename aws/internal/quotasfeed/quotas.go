// Package quotasfeed reads ECS's and Fargate's limits from Service Quotas.
package quotasfeed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas/types"

	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/aws/internal/iam"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	// Name is the feed's, which no --source names.
	Name = "quotas"
	// Adds is what Service Quotas adds to the sources.
	Adds           = "this account's own limits, in place of AWS's defaults"
	defaultsAction = "servicequotas:ListAWSDefaultServiceQuotas"
	appliedAction  = "servicequotas:ListServiceQuotas"
	// quotasEvery is how often quotas are read again: Fargate raises its own as usage grows.
	quotasEvery = 15 * time.Minute
	// quotasPatience is how long one page is waited for. The catalogue stands in, so it is short.
	quotasPatience = 3 * time.Second
	quotasTimeout  = 15 * time.Second
)

// Read never fails: limits from the catalogue are better than no report.
func Read(ctx context.Context, l *link.Link) error {
	values := quotas.Values{}
	for failures := 0; ; {
		err := List(ctx, l.Session, values)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		l.Session.Identify(ctx)
		detail, wait := "", quotasEvery
		if err == nil {
			failures = 0
		} else {
			failures++
			wait = min(10*time.Second<<min(failures-1, 8), quotasEvery)
			standIn := "AWS's default limits"
			if len(values) > 0 {
				standIn = "the limits that it has read, and AWS's defaults for the rest"
			}
			detail = fmt.Sprintf("Service Quotas did not answer in full, so headroom uses %s. %s", standIn, fault.Sentence(err.Error()))
		}
		denial := fault.Denial(err)
		if denial != nil {
			detail = denial.Offer(Adds)
		}
		l.Update(func(f *model.Feed) {
			f.Health, f.Progress, f.Detail, f.NotAllowed = model.Done, 1, detail, denial != nil
		})
		var batch model.Batch
		if len(values) > 0 {
			batch.Quotas = maps.Clone(values)
			l.Session.SetAppliedQuotas(batch.Quotas)
		}
		if err := l.Send(batch); err != nil || !l.Follow {
			return err
		}
		if err := times.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// List adds to values what it can read: AWS's defaults, and the applied values over them.
// Only the latter can differ from the catalogue by the user's doing, so only their failure is an error.
func List(ctx context.Context, s *session.Session, values quotas.Values) error {
	ctx, cancel := context.WithTimeout(ctx, quotasTimeout)
	defer cancel()
	client := servicequotas.NewFromConfig(s.In(""))
	var mu sync.Mutex
	var failure error
	var listings sync.WaitGroup
	for _, service := range []string{"ecs", "fargate"} {
		for _, applied := range []bool{false, true} {
			listings.Go(func() {
				found, err := listService(ctx, s, client, service, applied)
				mu.Lock()
				defer mu.Unlock()
				if applied {
					failure = cmp.Or(failure, err)
				}
				for _, q := range found {
					if code := sdk.ToString(q.QuotaCode); q.Value != nil && (applied || !values[code].Applied) {
						values[code] = quotas.Value{Amount: *q.Value, Applied: applied}
					}
				}
			})
		}
	}
	listings.Wait()
	if errors.Is(failure, context.DeadlineExceeded) {
		return &fault.Fault{Action: appliedAction, Text: appliedAction + " timed out"}
	}
	return failure
}

func listService(ctx context.Context, s *session.Session, client *servicequotas.Client, service string, applied bool) ([]types.ServiceQuota, error) {
	var found []types.ServiceQuota
	var token *string
	var tokens fault.PageTokens
	take := func(action string, page []types.ServiceQuota, next *string) error {
		if err := tokens.Check(action, next); err != nil {
			return err
		}
		found, token = append(found, page...), next
		return nil
	}
	r := session.Request{Action: defaultsAction, Send: func(ctx context.Context) error {
		out, err := client.ListAWSDefaultServiceQuotas(ctx, &servicequotas.ListAWSDefaultServiceQuotasInput{
			ServiceCode: &service, MaxResults: new(int32(100)), NextToken: token,
		})
		if err != nil {
			return err
		}
		return take(defaultsAction, out.Quotas, out.NextToken)
	}}
	if applied {
		r = session.Request{Action: appliedAction, Send: func(ctx context.Context) error {
			out, err := client.ListServiceQuotas(ctx, &servicequotas.ListServiceQuotasInput{
				ServiceCode: &service, MaxResults: new(int32(100)), NextToken: token,
			})
			if err != nil {
				return err
			}
			return take(appliedAction, out.Quotas, out.NextToken)
		}}
	}
	for l := link.Quiet(s, quotasPatience); ; {
		if err := l.Do(ctx, r); err != nil || sdk.ToString(token) == "" {
			return found, err
		}
	}
}

// Account returns the account in the ARN of an applied quota, if any.
func Account(ctx context.Context, s *session.Session) string {
	found, _ := listService(ctx, s, servicequotas.NewFromConfig(s.In("")), "fargate", true) // with an error there are none
	for _, quota := range found {
		if parsed, err := arn.Parse(sdk.ToString(quota.QuotaArn)); err == nil && parsed.AccountID != "" {
			return parsed.AccountID
		}
	}
	return ""
}

// Permit returns the IAM statement that reading quotas takes.
func Permit() iam.Statement {
	return iam.Allow("Quotas", iam.Everything, defaultsAction, appliedAction)
}
