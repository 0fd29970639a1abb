package present

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestHasItStopped(t *testing.T) {
	for name, c := range map[string]struct {
		change          func(*model.Board, *model.Bucket)
		status, stopped string
	}{
		"calm":        {func(*model.Board, *model.Bucket) {}, "recovered 4m ago", "Yes. Nothing was throttled in the 2m up to 14:28:00."},
		"late data":   {func(a *model.Board, _ *model.Bucket) { a.Watermark = minute(26) }, "throttling as of 4m ago", "No."},
		"ongoing":     {func(_ *model.Board, b *model.Bucket) { b.Ongoing = true }, "throttled 4m ago", "Too early to tell."},
		"its gap":     {func(_ *model.Board, b *model.Bucket) { b.Gaps = []model.Span{minutes(26, 27)} }, "throttled 4m ago", "Not known."},
		"a gap":       {func(a *model.Board, _ *model.Bucket) { a.Gaps = []model.Span{minutes(26, 27)} }, "throttled 4m ago", "Not known."},
		"earlier gap": {func(_ *model.Board, b *model.Bucket) { b.Gaps = []model.Span{minutes(2, 3)} }, "recovered 4m ago", "Yes."},
		"no level":    {func(_ *model.Board, b *model.Bucket) { b.Now = model.Level{} }, "throttled 4m ago", "Not known."},
		"expected":    {func(_ *model.Board, b *model.Bucket) { b.Forecast.At = minute(31) }, "throttled 4m ago", "Only for now."},
		"no forecast": {func(_ *model.Board, b *model.Bucket) { b.Forecast.Known = false }, "throttled 4m ago", "For now."},
		"again": {
			func(a *model.Board, b *model.Bucket) {
				a.Watermark, b.LastThrottle = minute(30), minute(30).Add(-time.Second)
			},
			"throttling now", "It throttled again later, last at 14:29:59.",
		},
	} {
		board := recoveredBoard()
		c.change(board, &board.Buckets[0])
		status, stopped := BucketStatus(board, &board.Buckets[0], minute(30)), Stopped(board, &board.Incidents[0], timeOnly).Text
		if status.Word != c.status || !strings.HasPrefix(stopped.String(), c.stopped) {
			t.Errorf("%s: %q and %q", name, status.Word, stopped)
		}
		if (stopped[0].Tone == Good) != (status.Tone != Bad) {
			t.Errorf("%s: the tones of %v and %v disagree", name, status, stopped)
		}
	}
}

func TestCalmIsNotForecastForAnUnknownBucket(t *testing.T) {
	forecast := func(state model.State, chance float64) string {
		return Forecast(&model.Bucket{State: state, Forecast: model.Forecast{Known: true, Chance: chance}}, 10*time.Minute, timeOnly).Text.String()
	}
	wantEach(t, [][2]string{
		{forecast(model.StateUnknown, 0), "None: too few recent calls were read."},
		{forecast(model.StateOK, 0.04), "No throttling is expected within 10m."},
		{forecast(model.StateOK, 0.05), "Throttling is unlikely within 10m (5% chance)."},
		{forecast(model.StateOK, 0.3), "Throttling is possible within 10m (30% chance)."},
	})
}

func TestAnAccountIsNotOKWhileSomethingElseFails(t *testing.T) {
	for want, board := range map[string]model.Board{
		"ok":          {},
		"other limit": {OtherServices: []model.ServiceUse{{Throttled: 1}}},
		"tasks fail":  {Launches: []model.LaunchGroup{{Refused: 1}}},
		"near limit":  {OtherServices: []model.ServiceUse{{Near: true}}},
	} {
		board.State = model.StateOK
		if got := BoardStatus(&board); got.Word != want || Fine(got.Like) != (want == "ok") {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestAMissingOptionalPermissionIsNoTroubleAndIsSaidOnce(t *testing.T) {
	named := model.Feed{Name: "cloudwatch", Shows: model.ShowsTotals, Health: model.Denied, Detail: "Allow it."}
	optional := named
	optional.NotAllowed = true
	if !SourceInTrouble(named) || SourceStatus(named, start).Tone != Bad || OptionalPermissions([]model.Feed{named}) != nil {
		t.Error("a source that the user named is not optional")
	}
	if SourceInTrouble(optional) || SourceStatus(optional, start).Tone != Muted || len(OptionalPermissions([]model.Feed{optional, optional})) != 1 {
		t.Error("an optional source is loud, or is told of twice")
	}
}

func TestAccountsOfOneNameAreToldApart(t *testing.T) {
	boards := []model.Board{{Alias: "prod", Target: model.Target{Account: "1"}}, {Alias: "prod", Target: model.Target{Account: "2", Region: "eu-west-1"}}}
	wantEach(t, [][2]string{
		{NewAccounts(boards).Place(&boards[1]), "2 prod eu-west-1"},
		{NewAccounts(boards[:1]).Place(&boards[0]), "prod unknown Region"},
	})
}
