package report

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

var (
	start = time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC)
	prod  = model.Target{Account: "111122223333", Region: "us-east-1"}
)

func observed(v float64) model.Figure { return model.Figure{Value: v, Basis: model.Observed} }

func minute(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }

func published(id quotas.ID) quotas.Bucket {
	for _, b := range (quotas.Rules{}).Buckets("", prod.Region, nil) {
		if b.ID == id {
			return b
		}
	}
	panic(id)
}

// sweepIncident is a live snapshot in which one caller's sweep costs another some calls.
func sweepIncident() *model.Snapshot {
	const verdict = "Service read has throttled 412 calls since 14:21. Spreading the sweep over 9 s stops it."
	return &model.Snapshot{
		Now: minute(30), Window: model.Span{From: start, To: minute(30)}, Horizon: 10 * time.Minute,
		State: model.StateThrottled, Verdict: verdict, Input: model.Input{Records: 2710, Duplicates: 4},
		Feeds: []model.Feed{
			{Name: "cloudtrail", Target: prod, Shows: model.ShowsCalls, Health: model.Live, Watermark: minute(28)},
			{Name: "cloudwatch", Target: prod, Shows: model.ShowsTotals, Health: model.Denied, Detail: "Allow cloudwatch:ListMetrics."},
		},
		Warnings: []string{"cloudwatch is denied. Allow cloudwatch:ListMetrics."},
		Notices:  []model.Notice{{Topic: model.Topic{Feed: "cloudwatch"}}},
		Boards: []model.Board{{
			Target: prod, Profile: "prod", State: model.StateThrottled, Verdict: verdict, Watermark: minute(28),
			OtherLimits: []model.OtherLimitCount{{Kind: model.NoCapacity, Count: 2, Advice: model.NoCapacity.Advice()}},
			Unmapped:    map[string]int{"DiscoverPollEndpoint": 3},
			Unlisted: []model.Bucket{{
				Bucket: quotas.Unlisted([]string{"DiscoverPollEndpoint"}, quotas.Limit{}), State: model.StateOK, FewCalls: true,
				Demand: 3, DemandBasis: model.Observed, Observed: model.Figure{Basis: model.Observed}, Peak: model.Figure{Value: 1, Basis: model.Observed},
			}},
			Buckets: []model.Bucket{sweptBucket(), {
				Bucket: published("tag-read"), State: model.StateIdle, Observed: observed(0), Lowest: observed(50),
				Forecast: model.Forecast{Known: true},
			}},
			Incidents: []model.Incident{{
				Target: prod, Bucket: "service-read", Span: model.Span{From: minute(21), To: minute(26)}, Throttled: 412,
				Pattern: model.Sweep, Culprit: "proxy_task", CulpritShare: 0.87, Victims: []model.Victim{{Name: "deploy-ci", Throttled: 31}},
				CulpritRoutine: "260 calls every 60 s", CulpritRetryMode: "standard", CulpritSessions: []string{"b2", "a1"}, CulpritSessionCount: 2,
				CulpritActions: []model.Part{{Name: "DescribeServices"}}, CulpritClusters: []model.Part{{Name: "web"}},
				CulpritARN: "arn:aws:iam::111122223333:role/proxy_task", CulpritTool: "Traefik", CulpritVersion: "3.1.4",
				Summary: "A sweep by proxy_task emptied Service read.", Fix: "Spread the sweep over 9 s.",
				Alternatives: []string{"Name 10 services in each call."}, Wanted: quotas.Limit{Capacity: 240, Refill: 20},
				Failed: observed(12),
				Remedies: []model.Remedy{
					{
						Text: "Spread the sweep over 9 s.", Changes: []model.Change{{Kind: "spread", Caller: "proxy_task", Value: observed(9)}},
					},
					{
						Text: "Name 10 services in each call.", Changes: []model.Change{{Kind: "batch", Caller: "proxy_task", Value: observed(10)}},
						ThrottledAfter: 2, Settings: []model.Setting{{Tool: "AWS CLI", Name: "--services", Value: "10 names"}},
					},
				},
				PeakRate: 131, Sustained: 4.4, RequestIDs: []string{"req-1", "req-2"},
			}},
		}},
	}
}

// scaleOut is saved data in which ECS throttled nothing, and tasks failed on the limits next to it.
func scaleOut() *model.Snapshot {
	const verdict = "412 of checkout's tasks failed to start: SSM refused GetParameters, at 61 calls a second against 40."
	calm := model.Bucket{
		Bucket: published(quotas.FargateOnDemand), State: model.StateOK, Demand: 1200, DemandBasis: model.Observed, EstimatedLaunches: 200,
		Observed: observed(0), Modelled: observed(0), Lowest: observed(61), Peak: observed(25), Mean: observed(0.7), Headroom: observed(2.4),
		Forecast: model.Forecast{Known: true, Chance: 0.02},
	}
	return &model.Snapshot{
		Window: model.Span{From: start, To: minute(30)}, Horizon: 10 * time.Minute,
		State: model.StateAtRisk, Verdict: verdict, Input: model.Input{Records: 9000},
		Boards: []model.Board{{
			Target: prod, Alias: "shop", State: model.StateAtRisk, Verdict: verdict, Until: minute(30), Watermark: minute(30), SeesLaunches: true,
			Buckets: []model.Bucket{calm}, Topics: []model.Topic{{Other: model.SecretsThrottle}},
			OtherLimits: []model.OtherLimitCount{{Kind: model.SecretsThrottle, Count: 412, Advice: "Raise Parameter Store's throughput."}},
			Launches: []model.LaunchGroup{
				{
					Group: "service:checkout", Launched: 1000, Started: 585, Failed: 415,
					Start: model.Durations{P50: observed(31), P95: observed(74.5)}, Pull: model.Durations{P50: observed(9), P95: observed(20)},
					Reasons: []model.Reason{
						{Kind: model.SecretsThrottle, Count: 412, Lost: 412, Example: "unable to retrieve secrets from ssm: Rate exceeded", Advice: "Raise Parameter Store's throughput."},
						{Count: 3, Lost: 3, Example: "CannotPullContainerError: not found"},
					},
				},
				{Launched: 200},
			},
			OtherServices: []model.ServiceUse{
				{
					Service: "ssm", Name: "SSM", Action: "GetParameters", Throttled: 1236, Calls: observed(2400), Peak: observed(61), Limit: observed(40),
					Near: true, Callers: []model.Part{{Name: "checkout-exec", Admitted: 1164, Throttled: 1236}},
				},
				{
					Service: "lambda", Name: "lambda", Action: "GetFunction", Throttled: 16,
					Callers: []model.Part{{Name: "cd-server", Throttled: 16}},
				},
			},
		}},
	}
}

func sweptBucket() model.Bucket {
	return model.Bucket{
		Bucket: published("service-read"), State: model.StateThrottled, Demand: 2700, DemandBasis: model.Observed,
		Observed: observed(412), Modelled: observed(400), LastThrottle: minute(26).Add(-time.Second), TotalDemand: 2700, TotalObserved: 412,
		Now:    model.Level{Tokens: 34, Min: 20, Max: 50, Basis: model.Projected},
		Lowest: observed(0), Peak: observed(131), Mean: observed(1.5), Headroom: observed(0.5), Fit: model.Agrees,
		Forecast: model.Forecast{
			Known: true, At: minute(31), Earliest: minute(31), Latest: minute(32), Chance: 0.94, Reason: "proxy_task sweeps every 60 s.",
			Record: model.ForecastRecord{Foreseen: 4, Missed: 1, Calm: 15},
		},
		Callers: []model.CallerStats{
			{
				Name: "proxy_task", Admitted: 1990, Throttled: 381, Share: 0.87, Period: time.Minute, Pattern: "260 calls every 60 s",
				CallsPerSweep: observed(260), RetryMode: "standard", Failed: observed(10),
				SessionCount: 2, Actions: []model.Part{{Name: "DescribeServices", Admitted: 1990, Throttled: 381}},
				Clusters: []model.Part{{Name: "web", Admitted: 1990, Throttled: 381}},
				Sessions: []model.Part{{Name: "a1", Admitted: 1000}, {Name: "b2", Admitted: 990, Throttled: 381}},
			},
			{Name: "deploy-ci", Admitted: 298, Throttled: 31, Share: 0.13},
		},
	}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func as(t *testing.T, format string, s *model.Snapshot, o Options) string {
	t.Helper()
	return written(t, func(w io.Writer) error {
		return Named(format).Traffic(w, Traffic{Snapshot: s, Seconds: slices.Values([]model.Second{})}, o)
	})
}

func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("missing %q in:\n%s", want, got)
		}
	}
}

func wantNone(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("unwanted %q in:\n%s", text, got)
		}
	}
}
