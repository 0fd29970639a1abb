package cloudwatch

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const (
	usageNamespace           = "AWS/Usage"
	callCount, resourceCount = "CallCount", "ResourceCount"
	onDemandClass, spotClass = "Standard/OnDemand", "Standard/Spot"
	statisticsAction         = "cloudwatch:GetMetricStatistics"
	dataAction               = "cloudwatch:GetMetricData"
	listMetricsAction        = "cloudwatch:ListMetrics"
	queriesPerCall           = 500
)

const (
	// wholeAfter is how long after its end a minute's total may still grow. Until then it is only a lower bound.
	wholeAfter = 2 * time.Minute
	// usageDelay is how long after its end a minute with no point is taken to have had no calls, and the look-ups take any at its word.
	usageDelay = wholeAfter + time.Minute
	// listingDelay is how long CloudWatch may take to list a new series, though its points can be read.
	listingDelay = 15 * time.Minute
)

// series is the calls of one ECS action, or the Fargate vCPUs of one class.
type series struct {
	metric          types.Metric
	resource, class string
}

// point is one minute of the series with that key.
type point struct {
	key    string
	minute time.Time
	value  float64
}

func (s series) key() string       { return s.resource + "/" + s.class }
func (s series) countsCalls() bool { return sdk.ToString(s.metric.MetricName) == callCount }

func (s series) statistic() types.Statistic {
	if s.countsCalls() {
		return types.StatisticSum
	}
	return types.StatisticMaximum
}

func newSeries(name, service, kind, resource, class string) series {
	return series{resource: resource, class: class, metric: types.Metric{
		Namespace: new(usageNamespace), MetricName: &name,
		Dimensions: []types.Dimension{
			{Name: new("Service"), Value: &service}, {Name: new("Type"), Value: &kind},
			{Name: new("Resource"), Value: &resource}, {Name: new("Class"), Value: &class},
		},
	}}
}

func callSeries(action string) series { return newSeries(callCount, "ECS", "API", action, "None") }

func knownSeries() []series {
	all := []series{
		newSeries(resourceCount, "Fargate", "Resource", "vCPU", onDemandClass),
		newSeries(resourceCount, "Fargate", "Resource", "vCPU", spotClass),
	}
	for _, bucket := range (quotas.Rules{}).Buckets("", "", nil) {
		for _, action := range bucket.Actions {
			all = append(all, callSeries(action))
		}
	}
	return all
}

// listSeries returns the series with a point in the last two weeks or, if recent, three hours.
func listSeries(ctx context.Context, client *cloudwatch.Client, recent bool) ([]series, error) {
	var found []series
	for _, family := range []struct{ name, service string }{{callCount, "ECS"}, {resourceCount, "Fargate"}} {
		in := &cloudwatch.ListMetricsInput{
			Namespace: new(usageNamespace), MetricName: &family.name,
			Dimensions: []types.DimensionFilter{{Name: new("Service"), Value: &family.service}},
		}
		if recent {
			in.RecentlyActive = types.RecentlyActivePt3h
		}
		pages := cloudwatch.NewListMetricsPaginator(client, in)
		next := conn.NextPageOf(pages, listMetricsAction, func(page *cloudwatch.ListMetricsOutput) *string { return page.NextToken })
		for pages.HasMorePages() {
			page, err := next(ctx)
			if err != nil {
				return nil, err
			}
			for _, metric := range page.Metrics {
				value := map[string]string{}
				for _, d := range metric.Dimensions {
					value[sdk.ToString(d.Name)] = sdk.ToString(d.Value)
				}
				s := series{metric: metric, resource: value["Resource"], class: value["Class"]}
				wanted := s.resource == "vCPU" || (s.countsCalls() && s.resource != "")
				if wanted && value["Service"] == family.service && sdk.ToString(metric.MetricName) == family.name {
					found = append(found, s)
				}
			}
		}
	}
	return found, nil
}

// getStatistics asks for a series and a day at a time, since an answer holds at most 1,440 points.
func getStatistics(ctx context.Context, client *cloudwatch.Client, group []series, span model.Span) ([]point, error) {
	var points []point
	var mu sync.Mutex
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(8)
	for _, s := range group {
		for from := span.From; from.Before(span.To); from = from.Add(times.Day) {
			requests.Go(func() error {
				out, err := client.GetMetricStatistics(ctx, &cloudwatch.GetMetricStatisticsInput{
					Namespace: new(usageNamespace), MetricName: s.metric.MetricName, Dimensions: s.metric.Dimensions,
					StartTime: &from, EndTime: new(times.Earlier(from.Add(times.Day), span.To)),
					Period: new(int32(60)), Statistics: []types.Statistic{s.statistic()},
				})
				if err != nil {
					return err
				}
				mu.Lock()
				defer mu.Unlock()
				for _, p := range out.Datapoints {
					value := p.Maximum
					if s.countsCalls() {
						value = p.Sum
					}
					if value != nil && p.Timestamp != nil {
						points = append(points, point{s.key(), *p.Timestamp, *value})
					}
				}
				return nil
			})
		}
	}
	err := requests.Wait()
	return points, err
}

func getData(ctx context.Context, client *cloudwatch.Client, group []series, span model.Span) ([]point, error) {
	var points []point
	for chunk := range slices.Chunk(group, queriesPerCall) {
		in := &cloudwatch.GetMetricDataInput{StartTime: &span.From, EndTime: &span.To}
		keys := map[string]string{}
		for i, s := range chunk {
			id := "m" + strconv.Itoa(i)
			keys[id] = s.key()
			in.MetricDataQueries = append(in.MetricDataQueries, types.MetricDataQuery{
				Id: &id, MetricStat: &types.MetricStat{Metric: &s.metric, Period: new(int32(60)), Stat: new(string(s.statistic()))},
			})
		}
		pages := cloudwatch.NewGetMetricDataPaginator(client, in)
		next := conn.NextPageOf(pages, dataAction, func(page *cloudwatch.GetMetricDataOutput) *string { return page.NextToken })
		for pages.HasMorePages() {
			page, err := next(ctx)
			if err != nil {
				return nil, err
			}
			for _, result := range page.MetricDataResults {
				if err := resultFault(result.StatusCode); err != nil {
					return nil, err
				}
				for i := range min(len(result.Timestamps), len(result.Values)) {
					points = append(points, point{keys[sdk.ToString(result.Id)], result.Timestamps[i], result.Values[i]})
				}
			}
		}
	}
	return points, nil
}

// resultFault finds a failure inside a successful answer, where missing points would pass for idle minutes.
func resultFault(status types.StatusCode) error {
	f := &fault.Fault{Action: dataAction, Code: string(status), Text: dataAction + " failed for some metrics"}
	switch status {
	case types.StatusCodeForbidden:
		f.Deny("")
	case types.StatusCodeInternalError:
	default:
		return nil
	}
	return f
}
