package ui

import (
	"context"
	"errors"
	"testing"

	"github.com/headroom/headroom/internal/trend"
)

func TestTrendIsWorkedOutOnceAndAgainAfterAFailure(t *testing.T) {
	calls := 0
	work := func(ctx context.Context, progress func(float64)) (*trend.Report, error) {
		if calls++; calls == 1 {
			return nil, errors.New("disk gone")
		}
		return weeks(ctx, progress)
	}
	d := open(t, live, Options{Trend: work}, 80, 24).press("t").shows("disk gone").press("b t").shows("Mar 15 (Mar 13 to Mar 18)").press("b t")
	if calls != 2 {
		t.Errorf("the trend was worked out %d times", calls)
	}
	d.press("j enter").shows("has no data in the window").press("k enter").shows("›✖ Service read")
}

func TestTheMainScreenWarnsOfATrendOnceItIsKnown(t *testing.T) {
	const warning = "Service read runs out in about 6 days."
	open(t, quiet, Options{Trend: weeks}, 120, 36).start().lacks(warning).press("t b").shows(warning)
	open(t, quiet, Options{Trend: weeks, TrendAtStart: true}, 120, 36).start().shows(warning)
	open(t, organisation, Options{Trend: weeks}, 120, 36).press("t b tab").lacks(warning)
}

func TestAnAccountInTwoRegionsHasThemNamed(t *testing.T) {
	twice := func(ctx context.Context, progress func(float64)) (*trend.Report, error) {
		report, err := weeks(ctx, progress)
		report.Rows[1].Target.Account = prod.Account
		return report, err
	}
	open(t, live, Options{Trend: twice}, 80, 24).press("t").shows("eu-west-1")
	open(t, live, Options{Trend: weeks}, 120, 36).press("t").lacks("eu-west-1").shows("GROWING CALLER")
}

func TestGreyIsExplainedOnlyWhereItIsDrawn(t *testing.T) {
	leftOut := func(ctx context.Context, progress func(float64)) (*trend.Report, error) {
		report, err := weeks(ctx, progress)
		report.Rows[0].Days[2].LeftOut = trend.PartlyRead
		return report, err
	}
	open(t, live, Options{Trend: leftOut}, 120, 36).press("t").shows("grey days do not count · projected")
	open(t, live, Options{Trend: weeks}, 120, 36).press("t").shows("─ projected").lacks("grey days do not count")
}
