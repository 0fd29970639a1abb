package present

import (
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

var start = time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return start.Add(time.Duration(n) * time.Minute) }

func minutes(from, to int) model.Span { return model.Span{From: minute(from), To: minute(to)} }

func counted(v float64) model.Figure { return model.Figure{Value: v, Basis: model.Observed} }

func timeOnly(t time.Time) string { return t.Format(time.TimeOnly) }

// recoveredBoard throttled from 14:21 to 14:26, and has been read up to 14:28.
func recoveredBoard() *model.Board {
	return &model.Board{
		Target: model.Target{Account: "111122223333", Region: "us-east-1"}, State: model.StateThrottled, Watermark: minute(28), Until: minute(30),
		Buckets: []model.Bucket{{
			Bucket: quotas.Bucket{ID: "service-read", Name: "Service read", Limit: quotas.Limit{Capacity: 100, Refill: 20}, Actions: []string{"ListServices"}},
			State:  model.StateThrottled, Demand: 2700, DemandBasis: model.Observed, Observed: counted(412), LastThrottle: minute(26).Add(-time.Second),
			Now: model.Level{Tokens: 34.9, Basis: model.Projected}, Lowest: counted(0.8), Peak: counted(131), Headroom: counted(0.5),
			Forecast: model.Forecast{Known: true},
		}},
		Incidents: []model.Incident{{
			Bucket: "service-read", Span: minutes(21, 26), Throttled: 412, Culprit: "proxy", CulpritShare: 0.87,
			Wanted: quotas.Limit{Capacity: 240, Refill: 20}, PeakRate: 120, Sustained: 4.44, RequestIDs: []string{"req-1"},
		}},
	}
}

// wantEach takes pairs of what was got and what is wanted.
func wantEach(t *testing.T, pairs [][2]string) {
	t.Helper()
	for _, pair := range pairs {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}
