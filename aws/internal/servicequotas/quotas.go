// Package servicequotas reads ECS's and Fargate's limits from Service Quotas.
package servicequotas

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

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	// Name is what the status calls it. No --source does.
	Name = "quotas"
	// Adds is what Service Quotas adds to the sources.
	Adds           = "this account's own limits, in place of AWS's defaults"
	defaultsAction = "servicequotas:ListAWSDefaultServiceQuotas"
	appliedAction  = "servicequotas:ListServiceQuotas"
	// quotasEvery is how often quotas are read again: Fargate raises its own as usage grows.
	quotasEvery = 15 * time.Minute
	// quotasPatience is how long one page is waited for. AWS's published limits stand in, so it is short.
	quotasPatience = 3 * time.Second
	quotasTimeout  = 15 * time.Second
	pageSize       = 100
)

// Read never fails: AWS's published limits are better than no report.
func Read(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
	values := quotas.Values{}
	for failures := 0; ; {
		err := List(ctx, j.Session, values)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		j.Session.Identify(ctx)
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
		status.Update(func(f *model.Feed) {
			f.Health, f.Progress, f.Detail, f.NotAllowed = model.Done, 1, detail, denial != nil
		})
		var batch model.Batch
		if len(values) > 0 {
			batch.Quotas = maps.Clone(values)
			j.Peers.SetQuotas(j.Session, batch.Quotas)
		}
		if err := sender.Send(batch); err != nil || !j.Follow {
			return err
		}
		if err := times.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// List adds to values what it can read: AWS's defaults, and the applied values over them.
// Only the latter can differ from the published limits by the user's doing, so only their failure is an error.
func List(ctx context.Context, s *conn.Session, values quotas.Values) error {
	ctx, cancel := context.WithTimeout(ctx, quotasTimeout)
	defer cancel()
	var mu sync.Mutex
	var failure error
	var listings sync.WaitGroup
	for _, service := range []string{"ecs", "fargate"} {
		for _, applied := range []bool{false, true} {
			listings.Go(func() {
				list := listDefaults
				if applied {
					list = listApplied
				}
				found, err := list(ctx, s, service)
				mu.Lock()
				defer mu.Unlock()
				if applied {
					failure = cmp.Or(failure, err)
				}
				for _, q := range found {
					code := sdk.ToString(q.QuotaCode)
					if amount, given := amountOf(q); given && (applied || !values[code].Applied) {
						values[code] = quotas.Value{Amount: amount, Applied: applied}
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

// listDefaults returns AWS's default quotas for a service, as far as it got.
func listDefaults(ctx context.Context, s *conn.Session, service string) (found []types.ServiceQuota, err error) {
	pages := servicequotas.NewListAWSDefaultServiceQuotasPaginator(servicequotas.NewFromConfig(s.In("")),
		&servicequotas.ListAWSDefaultServiceQuotasInput{ServiceCode: &service, MaxResults: new(int32(pageSize))})
	next := conn.NextPageOf(pages, defaultsAction, func(page *servicequotas.ListAWSDefaultServiceQuotasOutput) *string { return page.NextToken })
	for pages.HasMorePages() {
		page, err := conn.Fetch(ctx, conn.Retrier{Session: s, Patience: quotasPatience}, conn.Request{Action: defaultsAction}, next)
		if err != nil {
			return found, err
		}
		found = append(found, page.Quotas...)
	}
	return found, nil
}

// listApplied returns the account's own quotas for a service, as far as it got.
func listApplied(ctx context.Context, s *conn.Session, service string) (found []types.ServiceQuota, err error) {
	pages := servicequotas.NewListServiceQuotasPaginator(servicequotas.NewFromConfig(s.In("")),
		&servicequotas.ListServiceQuotasInput{ServiceCode: &service, MaxResults: new(int32(pageSize))})
	next := conn.NextPageOf(pages, appliedAction, func(page *servicequotas.ListServiceQuotasOutput) *string { return page.NextToken })
	for pages.HasMorePages() {
		page, err := conn.Fetch(ctx, conn.Retrier{Session: s, Patience: quotasPatience}, conn.Request{Action: appliedAction}, next)
		if err != nil {
			return found, err
		}
		found = append(found, page.Quotas...)
	}
	return found, nil
}

// Account returns the account in the ARN of an applied quota, if any.
func Account(ctx context.Context, s *conn.Session) string {
	found, _ := listApplied(ctx, s, "fargate") // with an error there are none
	for _, quota := range found {
		if parsed, err := arn.Parse(sdk.ToString(quota.QuotaArn)); err == nil && parsed.AccountID != "" {
			return parsed.AccountID
		}
	}
	return ""
}

// Permit returns the IAM statement that reading quotas takes.
func Permit() source.Statement {
	return source.Allow("Quotas", source.Everything, defaultsAction, appliedAction)
}
