package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

func trendCommand() command {
	ownFlags := func(set *pflag.FlagSet, o *options) {
		set.StringVar(&o.split, "split", "", "compare before and after `TIME`, not the last week with the one before")
		o.timeout = samplingTime
		set.Var((*durationValue)(&o.timeout), "timeout", "sample the default sources for at most this `DURATION`; other sources have no limit unless it is given")
	}
	return command{
		name:     "trend",
		operands: "[INPUT...]",
		summary:  "Show headroom over weeks, and when each bucket will run out",
		about: inputHelp + "\nIt may also be athena:DATABASE.TABLE, of which the last 28 days are read.\n" +
			"With no INPUT it reads the history, and the busiest minutes of each of the last 15 days.",
		examples: []example{
			{"headroom trend", "this account, with nothing to set up"},
			{"headroom trend s3://org-trail/AWSLogs/ --since 30d --format html", "a capacity review of every account"},
			{"headroom trend AWSLogs/ --split 2026-03-10 --bucket service-read", "did that day's change work?"},
		},
		formats: []string{"text", "markdown", "json", "csv", "html"},
		flags:   []flagGroup{ownFlags, bucketFlag, targetFlags, sourceFlag, athenaFlags, windowFlags, historyFlag, limitFlags, generalFlags},
		run:     runTrend,
	}
}

func isAthena(input string) bool { return strings.HasPrefix(input, "athena:") }

func runTrend(ctx context.Context, inv *invocation, inputs []string) error {
	if inv.given("source") && len(inputs) > 0 {
		return usagef("--source is for live sources, so it cannot go with the INPUT %q", inputs[0])
	}
	options, err := inv.trendOptions(inputs)
	if err != nil {
		return err
	}
	collector := trend.New(options)
	defer collector.Close()
	label, err := inv.readDays(ctx, inputs, options.Mirror.Window, collector)
	if err != nil {
		return err
	}
	if len(inputs) == 0 && ctx.Err() != nil {
		ctx, inv.status = context.WithoutCancel(ctx), exitFailed // what was sampled is still worth a trend
	}
	stopProgress := inv.stderr.showProgress(func() (float64, string) { return -1, "working through the days" })
	r, err := collector.Report(ctx)
	stopProgress()
	if err != nil {
		return err
	}
	return inv.printTrend(r, label)
}

func (inv *invocation) trendOptions(inputs []string) (o trend.Options, err error) {
	now := time.Now()
	for flag, text := range map[string]string{"since": inv.since, "until": inv.until, "split": inv.split} {
		if b, _ := parseBound(text, now, inv.zone); b.undated && len(inputs) > 0 {
			return o, usagef("--%s needs a date, since a trend covers many days", flag)
		}
	}
	if inv.given("split") {
		if o.Split, err = inv.parseTime(inv.split, now); err != nil {
			return o, usagef("--split: %w", err)
		} else if o.Split.IsZero() {
			return o, usagef("--split needs a time")
		}
	}
	asked, err := inv.window(now)
	if err != nil {
		return o, err
	}
	window, err := asked.within(model.Span{To: now})
	// The config file's Regions say what to watch; only the flag hides part of a file.
	if len(inputs) > 0 && !inv.given("region") {
		inv.Regions = nil
	}
	o.Mirror, o.Split = inv.mirrorOptions(inv.Regions, window), o.Split.UTC().Truncate(time.Second)
	return o, err
}

// readDays gives the collector the inputs, or the live sources if there are none, and says what they were.
func (inv *invocation) readDays(ctx context.Context, inputs []string, window model.Span, c *trend.Collector) (label string, err error) {
	if len(inputs) == 0 {
		return inv.readLiveDays(ctx, window, c)
	}
	if err := inv.readInputs(ctx, slices.DeleteFunc(slices.Clone(inputs), isAthena), window, c.Add); err != nil {
		return "", err
	}
	inv.Sources = slices.DeleteFunc(slices.Clone(inputs), func(input string) bool { return !isAthena(input) })
	if len(inv.Sources) > 0 {
		_, err = inv.readLiveDays(ctx, window, c)
	}
	return inputLabel(inputs), err
}

// trendOf makes the console's trend of whatever read delivers.
func (inv *invocation) trendOf(ctx context.Context, regions []string, read func(*trend.Collector) error) (*trend.Report, error) {
	c := trend.New(trend.Options{Mirror: inv.mirrorOptions(regions, model.Span{})})
	defer c.Close()
	if err := read(c); err != nil {
		return nil, err
	}
	return c.Report(ctx)
}

func (inv *invocation) printTrend(r *trend.Report, label string) error {
	forScripts := inv.format == "json" || inv.format == "csv"
	if inv.format == "csv" || !isTerminal(inv.stdout) {
		for _, warning := range r.Warnings { // otherwise the trend puts them on the same screen
			inv.tell("warning: " + warning)
		}
	}
	if len(r.Rows) == 0 && forScripts {
		inv.tell(r.Verdict)
	}
	page := inv.page(label)
	page.ASCII = inv.ASCII
	switch inv.format {
	case "json":
		return report.TrendJSON(inv.stdout, r)
	case "csv":
		return report.TrendCSV(inv.stdout, r)
	case "markdown":
		return report.TrendMarkdown(inv.stdout, r, page)
	case "html":
		return report.TrendHTML(inv.stdout, r, page)
	}
	return report.TrendText(inv.stdout, r, page)
}
