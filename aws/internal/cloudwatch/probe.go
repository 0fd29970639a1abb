package cloudwatch

import (
	"context"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// Probe gives the age of the newest minute with a call count.
func Probe(ctx context.Context, j source.Job) (source.Finding, error) {
	status := conn.NewStatus(j.Session, conn.StatusOptions{})
	r := newReader(j, conn.Quick(j.Session), status, conn.NewSender(j.Session, status, func(model.Batch) error { return nil }))
	err := r.poll(ctx)
	if err == nil && len(r.read) == 0 { // one series is enough to try the permission
		_, err = r.fetcher.fetch(ctx, knownSeries()[:1], times.Until(r.window, j.Session.Now()), false)
	}
	if r.newest.IsZero() {
		return source.Finding{Detail: "CloudWatch has no ECS call counts for the last 30 minutes."}, err
	}
	return source.Finding{Lag: j.Session.Now().Sub(r.newest.Add(time.Minute)), Detail: "CloudWatch has recent data for " + words.Count(len(r.active), "usage metric") + " of ECS and Fargate."}, err
}

// Permit returns the IAM statements that reading the metrics takes.
func Permit(_, _ string) []source.Statement {
	return []source.Statement{source.Allow("UsageMetrics", source.Everything, dataAction, statisticsAction, listMetricsAction)}
}

// Endpoint returns the endpoint that is set for CloudWatch, if any.
func Endpoint(cfg sdk.Config) *string { return cloudwatch.NewFromConfig(cfg).Options().BaseEndpoint }
