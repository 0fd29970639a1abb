package report

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
)

// growingFleet has a bucket that fills in five days, and one of another account of which too little is known.
func growingFleet() *trend.Report {
	date := func(n int) time.Time { return start.Truncate(24*time.Hour).AddDate(0, 0, n) }
	growing := trend.Row{
		Target: prod, Name: "shop", Bucket: published("service-read"), Outlook: trend.Soon, Summary: "Service read runs out on about Mar 10.",
		Before: trend.Period{Span: model.Span{From: date(0), To: date(2)}, Headroom: observed(2), PerDay: observed(900), Throttled: observed(0)},
		Now:    trend.Period{Span: model.Span{From: date(2), To: date(4)}, Headroom: observed(1.25), PerDay: observed(1400), Throttled: observed(3)},
		FullAt: trend.Estimate{At: date(9), Earliest: date(7), Latest: date(12)}, GrowingCaller: "=sync",
		Callers: []trend.Caller{{Name: "=sync", Before: trend.Use{PerDay: 900, Load: 0.5}, Now: trend.Use{PerDay: 1400, Throttled: 3, Load: 0.8}}},
		Days: []trend.Day{
			{Date: date(0), Headroom: observed(2), Demand: observed(900), Throttled: observed(0), Read: 1},
			{Date: date(1), LeftOut: trend.PartlyRead},
			{Date: date(2), Headroom: observed(0.9), Demand: observed(1500), Throttled: observed(3), Read: 1, LeftOut: trend.OneOff},
			{Date: date(3), Headroom: observed(1.25), Demand: model.Figure{Value: 1300, Basis: model.Estimated}, Throttled: observed(0), Read: 0.001},
		},
	}
	young := trend.Row{
		Target: model.Target{Account: "444455556666", Region: "ap-southeast-2"}, Bucket: published("task-definition-read"), Outlook: trend.TooFewDays,
		Summary: "Too few days.", Now: trend.Period{Span: growing.Now.Span, Headroom: observed(25), PerDay: observed(2)},
		Callers: []trend.Caller{{Name: "ci", Now: trend.Use{PerDay: 2, Load: 0.04}}},
		Days:    []trend.Day{{Date: date(3), Headroom: observed(25), Demand: observed(2), Read: 1}},
	}
	return &trend.Report{
		Span: model.Span{From: date(0), To: date(4)}, Split: date(2), Sampled: true, Outlook: trend.Soon, Verdict: "shop: " + growing.Summary,
		Rows: []trend.Row{growing, young}, Input: model.Input{Records: 3702}, Warnings: []string{"One file is damaged."},
	}
}

func trendAs(t *testing.T, format string, r *trend.Report, o Options) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return Named(format).Trend(w, r, o) })
}

func TestSparkline(t *testing.T) {
	var days []trend.Day
	for _, load := range []float64{0.9, 0.05, 0.55, 1} {
		days = append(days, trend.Day{Headroom: observed(1 / load)})
	}
	days = append(days, trend.Day{Throttled: observed(1)}, trend.Day{Headroom: observed(9), LeftOut: trend.PartlyRead}, trend.Day{Demand: observed(0)})
	if got, plain := sparkline(days, 6, false), sparkline(days, 9, true); got != "▁▅█!·▁" || plain != "#_=#!._" {
		t.Errorf("got %s and %s", got, plain)
	}
}

func TestTrendGolden(t *testing.T) {
	r := growingFleet()
	golden(t, "trend.txt", trendAs(t, "text", r, Options{Label: "AWSLogs/"}))
	golden(t, "trend.md", trendAs(t, "markdown", r, Options{}))
	golden(t, "trend.json", trendAs(t, "json", r, Options{}))
	golden(t, "trend.csv", trendAs(t, "csv", r, Options{}))
}

func TestANarrowTrendSaysWhatItSheds(t *testing.T) {
	r := growingFleet()
	r.Rows = append(r.Rows, r.Rows[0])
	r.Rows[2].Summary = "It grows too."
	got := trendAs(t, "text", r, Options{Width: 80, ASCII: true})
	wantAll(t, got, "- shop us-east-1: It grows too.", "=.!*")
	for line := range strings.Lines(got) {
		if ansi.StringWidth(line) > 80 {
			t.Errorf("too wide: %q", line)
		}
	}
}

func TestTheTrendChartGoesOnToTheDate(t *testing.T) {
	got := trendAs(t, "html", growingFleet(), Options{})
	// Of 15 days on an axis to 120%: from 80% on the fourth to 100% on the tenth, in a range from the eighth to the thirteenth.
	wantAll(t, got, `class="projected" d="M233.3 33.3 633.3 16.7 "`, `class="range" d="M466.7 100V0H866.7V100Z"`, "<span>Mar 15</span>")
}

func TestTheDateIsDrawnAmongUnreadDaysToo(t *testing.T) {
	r := growingFleet()
	r.Span.To = r.Span.From.Add(15 * day)
	page := func() string { return trendAs(t, "html", r, Options{}) }
	wantAll(t, page(), `class="projected" d="M233.3 33.3 633.3 16.7 "`, `class="range" d="M466.7 100V0H866.7V100Z"`)
	r.Span.From = r.Span.From.Add(-3 * day) // the row's own first day still comes first
	wantAll(t, page(), `class="projected" d="M233.3 33.3 633.3 16.7 "`)
	r.Rows[0].Outlook = trend.Full
	wantNone(t, page(), `class="projected"`, `class="range"`)
}

func TestAnEmptyTrend(t *testing.T) {
	r := &trend.Report{Outlook: trend.TooFewDays, Verdict: "Nothing."}
	wantAll(t, trendAs(t, "json", r, Options{}), `"rows": []`, `"from": null`)
	wantAll(t, trendAs(t, "html", r, Options{}), "Nothing.", "</html>")
}

func TestTheTrendChartTellsUnreadDaysFromIdleOnes(t *testing.T) {
	r := growingFleet()
	r.Rows = r.Rows[:1]
	row := &r.Rows[0]
	row.FullAt, r.Span.To = trend.Estimate{}, r.Span.To.Add(day)
	row.Days[2] = trend.Day{Date: row.Days[2].Date, Demand: observed(0), Throttled: observed(0), Read: 1}
	page := func() string { return trendAs(t, "html", r, Options{}) }
	// Of five days: the second, and the last, which is after the row's own data.
	wantAll(t, page(), `class="unread" d="M200 100V0H400V100ZM800 100V0H1000V100Z"`, "not read</span>")

	for _, unread := range []trend.Day{{Demand: model.Figure{Value: 900, Basis: model.Estimated}}, {Demand: observed(0), LeftOut: trend.PartlyRead}} {
		row.Days[2] = unread
		wantAll(t, page(), `class="unread" d="M200 100V0H600V100ZM800 100V0H1000V100Z"`)
	}
}

func TestALoadThatOnlyTotalsShowIsNotZero(t *testing.T) {
	r := growingFleet()
	compared := func() string { return trendAs(t, "markdown", r, Options{}) }
	r.Rows[0].Now, r.Rows[0].Callers[0].Now = trend.Period{PerDay: model.Figure{Value: 9000, Basis: model.Estimated}}, trend.Use{}
	wantAll(t, compared(), "| all | 50% to ? | 900 to \\~9000 | 0 to ? |", "| =sync | 50% to ? | 900 to ? | 0 to ? |")
	r.Rows[0].Now = trend.Period{PerDay: observed(0), Throttled: observed(0)}
	wantAll(t, compared(), "| all | 50% to 0% | 900 to 0 | 0 to 0 |", "| =sync | 50% to 0% | 900 to 0 | 0 to 0 |")
}

func TestEveryComparisonInDoubtSaysSo(t *testing.T) {
	r := growingFleet()
	r.Rows[1].TightEvery = 7 * day
	wantAll(t, trendAs(t, "text", r, Options{}), r.Rows[1].Doubt(), "7 days")
}
