package screen

import (
	"slices"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// legend says how to read the marks and columns of every screen.
func legend(width int) []draw.Section {
	explain := func(sample draw.Line, meaning string) []draw.Line {
		return draw.Hang(sample.Fit(18), plain(meaning), width)
	}
	gauge := func(basis model.Basis) draw.Line {
		b := &model.Bucket{State: model.StateOK, Now: model.Level{Tokens: 80, Basis: basis}}
		b.Limit.Capacity, b.Lowest = 100, model.Figure{Value: 50, Basis: min(basis, model.Observed)}
		return draw.Concat(chart.Gauge(b, 10), draw.Blank(1), number(present.TokensNow(b)))
	}
	state := func(s model.State, meaning string) []draw.Line { return explain(StatusOf(s).Label(), meaning) }
	var columns []draw.Line
	for _, c := range columnMeanings {
		columns = append(columns, explain(muted(c.name), c.meaning)...)
	}
	return []draw.Section{
		{Title: "Buckets", Rows: slices.Concat(
			plain("ECS limits each group of API actions with a token bucket. Each call takes a token, and tokens come back at the "+
				"refill rate. A call that finds the bucket empty is throttled.").Wrap(width),
			explain(gauge(model.Observed), "The tall bar ends at the lowest level in the window, and the thin bar at the level now."))},
		{Title: "How a figure is known", Rows: slices.Concat(
			explain(gauge(model.Observed), "Counted from the calls themselves."),
			explain(gauge(model.Projected), "Projected, because the newest records have not arrived yet."),
			explain(draw.Text(draw.Estimated, "⠤⠤⠒⠒⠒⠉⠉⠒⠤⠤ ~80"), "Estimated, as from CloudWatch's calls per minute, which hide bursts."),
			explain(muted("≤").Add(draw.Plain, "80 ").Add(draw.Muted, "≥").Add(draw.Plain, "80"), "At most, or at least: some calls were not read."),
			explain(gauge(model.Unknown), "Not known. Missing data is never shown as zero."))},
		{Title: "States", Rows: slices.Concat(
			state(model.StateThrottled, "AWS throttled calls in this window."),
			state(model.StateAtRisk, "Throttling is expected, or the tokens fell under 10%."),
			state(model.StateUnknown, "The data cannot rule throttling out."),
			state(model.StateOK, "Nothing was throttled, and no throttling is expected."),
			state(model.StateIdle, "There were no calls."))},
		{Title: "Columns", Rows: columns},
		{Title: "Charts", Rows: slices.Concat(
			explain(draw.Text(draw.Good, "⠉⠉⠑⢄⡠⠊⠉").Add(draw.Projected, "⠁⠂⠂⠁"),
				"The tokens left, dotted where projected. Faint dots show the range that holds the true level."),
			explain(draw.Text(draw.CalmAccent, "▂▃").Add(draw.Warning, "▆").Add(draw.CalmAccent, "▂").Add(draw.Faint, "╌╌╌").Add(draw.Projected, "⣀⣤⣿⣀"),
				"Calls in the busiest second. The dashes are the refill rate. Amber calls left under 40% of the tokens."),
			explain(draw.Text(draw.Bad|draw.Bold, "× ").Add(draw.Projected, "▲"), "Calls were throttled; throttling is expected."),
			explain(muted("? ").Add(draw.Faint, "┊"), "No data; the data is read up to here."))},
	}
}

var columnMeanings = []struct{ name, meaning string }{
	{"TOKENS", "For a bucket, the tokens left. For a caller, the tokens that it took."},
	{"LOW, LOWEST", "The fewest tokens left in the window."},
	{"NOW, *projected", "The tokens left now, of the most that the bucket holds (its burst)."},
	{"PEAK/REFILL", "Calls in the busiest second, and tokens added each second. MEAN stands in if only calls per minute are known."},
	{"HEADROOM", "How many times this traffic the bucket would hold. Under 1×, the traffic does not fit."},
	{"THROTTLED, THROT.", "Calls that AWS throttled. A ~ marks headroom's estimate, where the data has no error codes."},
	{"FAILED FOR GOOD", "Throttled calls that had no retry left. LOST where narrow."},
	{"WHEN, NEXT", "The time since the last throttling, or until the next, with its chance."},
	{"culprit, cause", "The caller that emptied the bucket, and any other that helped."},
	{"victim", "Another caller whose calls were throttled."},
	{"FAILED, REFUSED", "Tasks that failed to start, and launches that ECS would not accept."},
	{"START, PULL, P95", "The median time that a task took to start, or to pull its images, and the 95th percentile."},
	{"USED", "Another service's busiest second, as a share of its published limit."},
	{"LOAD", "The share of a bucket that was taken at the day's tightest moment."},
}
