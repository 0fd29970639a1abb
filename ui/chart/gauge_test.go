package chart

import (
	"testing"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

func TestGaugeHoldsTheLowestLevel(t *testing.T) {
	for _, c := range []struct {
		now  model.Level
		low  model.Figure
		want string
	}{
		{model.Level{Tokens: 100, Basis: model.Observed}, seen(30), "▆▆▆▂▂▂▂▂▂▂"},
		{model.Level{Tokens: 60, Basis: model.Observed}, seen(0), "▂▂▂▂▂▂····"},
		{model.Level{Tokens: 80, Basis: model.Projected}, seen(50), "■■■■■□□□··"},
		{model.Level{Tokens: 20, Basis: model.Projected}, seen(50), "■■········"},
		{model.Level{}, seen(50), "? ? ? ? ? "},
	} {
		b := &model.Bucket{Bucket: quotas.Bucket{Limit: quotas.Limit{Capacity: 100}}, Now: c.now, Lowest: c.low}
		if got := Gauge(b, 10).String(); got != c.want {
			t.Errorf("%v now and %v lowest is %s, want %s", c.now.Tokens, c.low.Value, got, c.want)
		}
	}
}

func TestAFullGaugeIsGreenOnlyIfItsBucketIsOK(t *testing.T) {
	for state, want := range map[model.State]draw.Ink{
		model.StateOK: draw.CalmGood, model.StateUnknown: draw.Faint, model.StateIdle: draw.Faint, model.StateAtRisk: draw.Warning, model.StateThrottled: draw.Warning,
	} {
		if got, _, _ := gaugeInks(&model.Bucket{State: state}, 1, 1); got != want {
			t.Errorf("%s has ink %d, want %d", state, got, want)
		}
	}
}

func seen(v float64) model.Figure { return model.Figure{Value: v, Basis: model.Observed} }
