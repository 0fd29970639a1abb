package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/window"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

// samplingTime allows about 600 look-ups in each account and Region.
const samplingTime = 5 * time.Minute

type trendOptions struct {
	format  formatFlag
	split   string
	buckets bucketFlag
	profile profileFlags
	window  windowFlags
	source  sourceFlag
	timeout time.Duration
	limits  limitFlags
	athena  athenaFlags
	general generalFlags
}

func newTrendCommand(env environment) *cobra.Command {
	var o trendOptions
	cmd := &cobra.Command{
		Use:   "trend [INPUT...]",
		Short: "Show headroom over weeks, and when each bucket will start to throttle",
		Long: inputHelp + `
INPUT may also be athena:DATABASE.TABLE, from which headroom reads the last 28 days.
With no INPUT, headroom reads its own history and samples the busiest minutes of the last 15 days.`,
		Example: examples(
			"Show this account's trend, with nothing to set up", "headroom trend",
			"Review the capacity of every account in an organization", "headroom trend s3://org-trail/AWSLogs/ --since 30d --format html",
			"See whether a change made on 10 March helped", "headroom trend AWSLogs/ --split 2026-03-10 --bucket service-read",
		),
		ValidArgsFunction: completeFiles,
		RunE:              func(cmd *cobra.Command, inputs []string) error { return o.run(cmd, env, inputs) },
	}
	o.format.add(cmd, func(f report.Format) bool { return f.Trend != nil })
	cmd.Flags().StringVar(&o.split, "split", "", "compare the days before and after `TIME`, instead of the last two weeks")
	o.buckets.add(cmd)
	o.profile.add(cmd)
	o.window.add(cmd)
	o.source.add(cmd)
	addTimeoutFlag(cmd, &o.timeout, samplingTime, "read live sources for at most this `DURATION`; the default applies only to cloudtrail and cloudwatch")
	o.limits.add(cmd)
	o.athena.add(cmd)
	o.general.add(cmd)
	return cmd
}

func (o *trendOptions) run(cmd *cobra.Command, env environment, inputs []string) error {
	s, err := loadSettings(cmd, env, &o.general, o.profile.apply, o.source.apply, o.athena.apply, o.limits.apply)
	if err == nil && len(inputs) > 0 {
		err = refuseLiveFlags(cmd.Flags())
	}
	if err != nil {
		return err
	}
	request := s.request(o.window, 0)
	if request.Mirror.Only, err = o.buckets.ids(cmd.Flags(), s.config.Rules); err != nil {
		return err
	}
	for _, id := range request.Mirror.Only {
		if _, err := config.ParseBucket(s.config.Rules, string(id)); err != nil {
			return usagef("--bucket: %s has no published limit, so it has no trend. Give it one with --quota %[1]s=BURST/REFILL", id)
		}
	}
	options := trend.Options{Mirror: request.Mirror}
	if options.Mirror.Window, options.Split, err = o.times(cmd.Flags(), request.Window); err != nil {
		return err
	}
	collector := trend.New(options)
	defer collector.Close()
	label, err := o.read(cmd, env, s, request, options.Mirror.Window, collector)
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	var status error
	if len(inputs) == 0 && ctx.Err() != nil {
		ctx, status = context.WithoutCancel(ctx), exitStatus(exitFailed) // what was sampled is still worth a trend
	}
	stopProgress := env.stderr.showWait("Working out the trend")
	r, err := collector.Report(ctx)
	if stopProgress(); err != nil {
		return err
	}
	return cmp.Or(printTrend(env, s, o.format.chosen, r, label), status)
}

func (o *trendOptions) times(set *pflag.FlagSet, w window.Window) (span model.Span, split time.Time, err error) {
	now := time.Now()
	for _, end := range []window.End{w.Since, w.Until, {Name: "--split", Text: o.split}} {
		if set.NArg() > 0 && window.IsTimeOfDay(end.Text, w.Zone) {
			return span, split, usagef("%s needs a date, such as 2026-03-10, because a trend covers many days", end.Name)
		}
	}
	if split, err = window.ParseTime(o.split, now, w.Zone); err != nil {
		return span, split, usagef("--split: %w", err)
	}
	if set.Changed("split") && split.IsZero() {
		return span, split, usagef("--split needs a time, such as 2026-03-10")
	}
	span, err = w.Within(model.Span{To: now}, now)
	return span, split.UTC().Truncate(time.Second), err
}

func isAthena(input string) bool { return strings.HasPrefix(input, "athena:") }

// read gives the collector the inputs, or the live sources if there are none, and says what they were.
func (o *trendOptions) read(cmd *cobra.Command, env environment, s settings, request engine.Request, span model.Span, into *trend.Collector) (label string, err error) {
	ctx, names := cmd.Context(), cmd.Flags().Args()
	if len(names) > 0 {
		inputs, err := savedInputs(ctx, env, s, &o.general.debug, slices.DeleteFunc(slices.Clone(names), isAthena))
		if err != nil {
			return "", err
		}
		var meter engine.Meter
		stopProgress := env.stderr.showMeter(&meter, "stops")
		err = inputs.Stream(ctx, span, &meter, into.Add)
		stopProgress()
		label, s.config.Sources = inputLabel(names), slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isAthena(name) })
		if err != nil || len(s.config.Sources) == 0 {
			return label, err
		}
	}
	config, err := awsConfig(ctx, env, s, &o.general.debug)
	if err != nil {
		return "", err
	}
	config, deadline, err := signInWithin(ctx, env.stderr, o.timeout, config, func(ctx context.Context, config aws.Config) (aws.Config, error) {
		config, err := aws.SignIn(ctx, config)
		if err == nil {
			config, err = aws.FindRegions(ctx, engine.ForTrend(request, config, span))
		}
		if err != nil {
			return config, err
		}
		return allowScans(ctx, config, s.config.ScanAll)
	})
	if err != nil {
		return "", err
	}
	if cmd.Flags().Changed("timeout") || engine.MustSample(config) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	reader := engine.DayReader{Into: into, History: s.history(), Meter: &engine.Meter{}, Place: s.placeOfFeed, Note: env.stderr.tellOnce}
	defer env.stderr.showMeter(reader.Meter, "reports on these")()
	sources, err := reader.Read(ctx, config)
	return cmp.Or(label, strings.Join(sources, ", ")), err
}
