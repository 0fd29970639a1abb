package screen

import (
	"testing"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

func TestTheDaysRunOnToTheDateOfRunningOut(t *testing.T) {
	row := &trend.Row{Now: trend.Period{Headroom: seen(1.2)}, FullAt: trend.Estimate{At: noon.AddDate(0, 0, 6)}}
	for day := range 21 {
		row.Days = append(row.Days, trend.Day{Date: noon.AddDate(0, 0, day-20)})
	}
	days := withOutlook(row)
	if last := days[len(days)-1]; len(days) != len(row.Days)+6 || last.Headroom != (model.Figure{Value: 1, Basis: model.Projected}) {
		t.Errorf("%d days become %d, and end in %+v", len(row.Days), len(days), last)
	}
	if row.FullAt.At = noon.AddDate(0, 0, 60); len(withOutlook(row)) != len(row.Days) {
		t.Error("two months of projection crowd out three weeks of data")
	}
}

func TestABucketThatJustRanOutIsNotMarkedAsWell(t *testing.T) {
	if got := trendStatus(&trend.Row{Outlook: trend.Steady, Concern: trend.JustRanOut}); got.Ink == draw.Good {
		t.Errorf("got %+v", got)
	}
}
