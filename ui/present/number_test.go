package present

import (
	"testing"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func TestANumberShowsHowItIsKnown(t *testing.T) {
	wantEach(t, [][2]string{
		{Whole(model.Figure{Value: 7}).String(), "?"},
		{Whole(estimated(33.6)).String(), "~34"},
		{Rate(model.Figure{Value: 2.46, Basis: model.Projected}).Text("/s").String(), "2.5/s*"},
		{Rate(counted(-0.001)).String(), "0"},
		{Count(99_999).Short("").String(), "99999"},
		{Count(2_460_000).Short("").String(), "2.5M"},
		{Count(2_460_000).String(), "2460000"},
	})
}

func TestNoFigureShowsMoreRoomThanThereIs(t *testing.T) {
	spare := model.Draw{Bucket: quotas.Bucket{Limit: quotas.Limit{Capacity: 100, Refill: 20}}, Spare: quotas.Limit{Capacity: 60, Refill: 19.999}}
	wantEach(t, [][2]string{
		{wholeTokens(counted(72.8)).String(), "72"},
		{Decimal(ExactTokens(0.998), 2), "0.99"},
		{Decimal(ExactTokens(12.345), 2), "12.35"},
		{Decimal(ExactTokens(100-1e-9), 2), "100"},
		{timesOver(counted(0.999)).String(), "0.99"},
		{timesOver(counted(1.15)).String(), "1.15"},
		{timesOver(counted(12.6)).String(), "12"},
		{Decimal(ExactHeadroom(12.608), 2), "12.6"},
		{Decimal(ExactHeadroom(2.01), 2), "2.01"},
		{Decimal(ExactHeadroom(1.15), 2), "1.15"},
		{Decimal(ExactHeadroom(1.999), 2), "1.99"},
		{limitText(quotas.Limit{Capacity: 50, Refill: 12.5}), "burst 50, refill 12.5/s"},
		{VCPUs(model.VCPU{InUse: counted(12.25), Quota: counted(20)}).String(), "13 of 20 vCPUs are in use."},
		{VCPUsInUse(model.VCPU{InUse: counted(0)}).String(), "0"},
		{PlanRowOf(spare).Spare, "60/19.99"},
		{PlanRowOf(spare).Takes.String(), "never"},
		{Chance(model.Forecast{Chance: 0.996}), ">99%"},
		{CrossCheck(&model.Board{Coverage: counted(0.998)}).Text[0].Words, "99%"},
	})
}

func TestTheFiguresOfAPartlyReadBucketAreBounds(t *testing.T) {
	board := recoveredBoard()
	b, in := &board.Buckets[0], &board.Incidents[0]
	b.Lowest, b.Gaps = counted(40.5), []model.Span{minutes(2, 3)}
	wantEach(t, [][2]string{
		{Lowest(b).String(), "≤40"}, {Peak(b).String(), "≥131"}, {Demand(b).String(), "≥2700"}, {Headroom(b).String(), "≤0.5"},
		{Throttled(b).String(), "≥412"}, {BoardThrottled(board).String(), "≥412"}, {CallerThrottled(b, 0).String(), "?"},
		{IncidentThrottled(board, in).String(), "412"},
	})
	b.Lowest, b.Observed, b.Gaps = counted(100), counted(0), []model.Span{minutes(26, 27)}
	wantEach(t, [][2]string{
		{Lowest(b).String(), "?"}, {Throttled(b).String(), "?"}, {BoardThrottled(board).String(), "?"}, {IncidentThrottled(board, in).String(), "≥412"},
	})
}

func TestWithoutErrorCodesThrottlesAreEstimates(t *testing.T) {
	board := recoveredBoard()
	b, in := &board.Buckets[0], &board.Incidents[0]
	b.Observed, b.Modelled, in.Modelled = model.Figure{}, counted(400), true
	wantEach(t, [][2]string{
		{Throttled(b).String(), "~400"}, {CallerThrottled(b, 0).String(), "?"}, {IncidentThrottled(board, in).String(), "~412"}, {Victims(in, 3).Text.String(), ""},
	})
}

func TestAnUnknownBucketLeavesAnAccountsHeadroomUnknown(t *testing.T) {
	board := recoveredBoard()
	board.Buckets = append(board.Buckets, model.Bucket{State: model.StateUnknown})
	short := BoardHeadroom(board)
	board.Buckets[0].Headroom = counted(3)
	wantEach(t, [][2]string{{short.String(), "0.5"}, {BoardHeadroom(board).String(), "?"}})
}

func TestMinuteTotalsShowNoCallersUse(t *testing.T) {
	totals, idle := trend.Period{PerDay: estimated(9000)}, trend.Period{PerDay: counted(0)}
	wantEach(t, [][2]string{
		{BucketUsage(totals).PerDay.String(), "~9000"}, {BucketUsage(totals).Load.String(), "?"}, {BucketUsage(idle).Load.String(), "0%"},
		{CallerUsage(totals, trend.Use{}).PerDay.String(), "?"}, {CallerUsage(idle, trend.Use{}).PerDay.String(), "0"},
	})
	if KindOfDay(trend.Day{Demand: counted(0), LeftOut: trend.PartlyRead}) != DayNotRead || KindOfDay(trend.Day{Demand: counted(0)}) != DayIdle {
		t.Error("a day without calls is idle only if all of it was read")
	}
}
