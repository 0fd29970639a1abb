package present

import (
	"testing"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func TestAnAccountIsRecoveredOnlyWhenThatIsProved(t *testing.T) {
	now := time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
	ago := func(seconds time.Duration) time.Time { return now.Add(-seconds * time.Second) }
	for name, c := range map[string]struct {
		change func(*model.Board)
		want   Status
	}{
		"calm":          {func(*model.Board) {}, Status{model.StateOK, "recovered", Good}},
		"briefly calm":  {func(b *model.Board) { b.Buckets[0].LastThrottle = ago(20) }, Status{}},
		"another risk":  {func(b *model.Board) { b.Buckets[1].State = model.StateAtRisk }, StateStatus(model.StateAtRisk)},
		"no trouble":    {change: func(b *model.Board) { b.Buckets = b.Buckets[1:] }},
		"ongoing":       {change: func(b *model.Board) { b.Buckets[0].Ongoing = true }},
		"expected":      {change: func(b *model.Board) { b.Buckets[0].Forecast.At = ago(-60) }},
		"one unknown":   {change: func(b *model.Board) { b.Buckets[1].State = model.StateUnknown }},
		"a gap":         {change: func(b *model.Board) { b.Gaps = []model.Span{{From: ago(50), To: ago(45)}} }},
		"a late source": {change: func(b *model.Board) { b.Watermark = ago(80) }},
		"other service": {change: func(b *model.Board) { b.OtherServices = []model.ServiceUse{{LastThrottle: ago(10)}} }},
		"tasks fail":    {change: func(b *model.Board) { b.Launches = []model.LaunchGroup{{Reasons: []model.Reason{{Last: ago(10)}}}} }},
	} {
		fine := model.Bucket{State: model.StateOK, Now: model.Level{Basis: model.Observed}, Forecast: model.Forecast{Known: true}}
		fine.Limit = quotas.Limit{Capacity: 100, Refill: 20}
		board := &model.Board{Watermark: now, Buckets: []model.Bucket{fine, fine}}
		board.Buckets[0].State, board.Buckets[0].LastThrottle = model.StateThrottled, ago(90)
		c.change(board)
		if got, _, over := Recovery(board); got != c.want || over != (c.want != Status{}) {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}
