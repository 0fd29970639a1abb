package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas/types"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	quotasName     = "quotas"
	defaultsAction = "servicequotas:ListAWSDefaultServiceQuotas"
	appliedAction  = "servicequotas:ListServiceQuotas"
	// quotasEvery is how often quotas are read again: Fargate raises its own as usage grows.
	quotasEvery = 15 * time.Minute
	// quotasPatience is how long one page is waited for. The catalogue stands in, so it is short.
	quotasPatience = 3 * time.Second
	quotasTimeout  = 15 * time.Second
)

// Quotas asks Service Quotas for the limits of the first profile and Region.
func Quotas(ctx context.Context, c Config) (model.Target, quotas.Values, error) {
	sessions, err := c.connect(ctx)
	if err != nil {
		return model.Target{}, nil, err
	}
	s := sessions[0]
	if err := s.unusable(Source{Kind: CloudTrail}); err != nil {
		return s.target(), nil, err
	}
	values := quotas.Values{}
	return s.target(), values, s.listQuotas(ctx, values)
}

// readQuotas never fails: limits from the catalogue are better than no report.
func readQuotas(ctx context.Context, l *link) error {
	values := quotas.Values{}
	for failures := 0; ; {
		err := l.session.listQuotas(ctx, values)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		l.session.identify(ctx)
		detail, wait := "", quotasEvery
		if err == nil {
			failures = 0
		} else {
			failures++
			wait = min(10*time.Second<<min(failures-1, 8), quotasEvery)
			standIn := "using the catalogue's limits"
			if len(values) > 0 {
				standIn = "using the limits read so far, and the catalogue for the rest"
			}
			detail = fmt.Sprintf("Service Quotas did not answer in full, so %s. %s", standIn, sentence(err.Error()))
		}
		l.update(func(f *model.Feed) { f.Health, f.Progress, f.Detail = model.Done, 1, detail })
		var batch model.Batch
		if len(values) > 0 {
			batch.Quotas = maps.Clone(values)
		}
		if err := l.send(batch); err != nil || !l.follow {
			return err
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// listQuotas adds to values what it can read: AWS's defaults, and the applied values over them.
// Only the latter can differ from the catalogue by the user's doing, so only their failure is an error.
func (s *session) listQuotas(ctx context.Context, values quotas.Values) error {
	ctx, cancel := context.WithTimeout(ctx, quotasTimeout)
	defer cancel()
	client := servicequotas.NewFromConfig(s.in(""))
	var mu sync.Mutex
	var failure error
	var listings sync.WaitGroup
	for _, service := range []string{"ecs", "fargate"} {
		for _, applied := range []bool{false, true} {
			listings.Go(func() {
				found, err := s.listService(ctx, client, service, applied)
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
		return &fault{action: appliedAction, text: appliedAction + " timed out"}
	}
	return failure
}

func (s *session) listService(ctx context.Context, client *servicequotas.Client, service string, applied bool) ([]types.ServiceQuota, error) {
	var found []types.ServiceQuota
	var token *string
	r := request{action: defaultsAction, send: func(ctx context.Context) error {
		out, err := client.ListAWSDefaultServiceQuotas(ctx, &servicequotas.ListAWSDefaultServiceQuotasInput{
			ServiceCode: &service, MaxResults: new(int32(100)), NextToken: token,
		})
		if err == nil {
			found, token = append(found, out.Quotas...), out.NextToken
		}
		return err
	}}
	if applied {
		r = request{action: appliedAction, send: func(ctx context.Context) error {
			out, err := client.ListServiceQuotas(ctx, &servicequotas.ListServiceQuotasInput{
				ServiceCode: &service, MaxResults: new(int32(100)), NextToken: token,
			})
			if err == nil {
				found, token = append(found, out.Quotas...), out.NextToken
			}
			return err
		}}
	}
	for l := s.quietLink(quotasPatience); ; {
		if err := l.do(ctx, r); err != nil || sdk.ToString(token) == "" {
			return found, err
		}
	}
}
