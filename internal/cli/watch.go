package cli

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui"
)

type watchOptions struct {
	traffic trafficFlags
	console consoleFlags
	webhook webhookFlag
	alerts  *alerts
}

func newWatchCommand(env environment) *cobra.Command {
	var o watchOptions
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Open the live console for an AWS account (the default)",
		Long: `headroom loads the last 30 minutes from CloudTrail and CloudWatch, then keeps reading.
In the console, : switches profile and Region, and ? lists the keys. In a pipe it prints one report instead.`,
		Example: examples(
			"Watch the current profile and Region", "headroom",
			"Watch two Regions; the one in most trouble is shown first", "headroom --profile prod --region us-east-1 --region eu-west-1",
			"Read a busy account from its trail's log group, and record it", "headroom --source logs:my-trail --source cloudwatch --record night.jsonl",
		),
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, env) },
	}
	o.traffic.add(cmd)
	o.console.add(cmd)
	o.webhook.add(cmd)
	cmd.Flag("timeout").Usage = "in a pipe, wait at most this `DURATION` for the live sources"
	return cmd
}

func (o *watchOptions) run(cmd *cobra.Command, env environment) error {
	s, request, err := o.traffic.load(cmd, env, o.console.apply, o.webhook.apply)
	if err != nil {
		return err
	}
	sources, err := o.traffic.liveSources(cmd, env, s, request)
	if err != nil {
		return err
	}
	if !env.hasConsole() {
		o.webhook.warnIfUnused(env.stderr)
		r, err := sources.readOnce(cmd.Context(), request, o.traffic.timeout)
		if err != nil {
			return err
		}
		defer r.close()
		return printReport(env, s, plainText, r)
	}
	defer o.webhook.start(env, nil)()
	o.alerts = newAlerts(env.stderr, s, o.webhook.sender, toBell)
	return withPlaces(cmd.Context(), env, s, sources, o.open, func(p *placePicker) error { return runConsole(p.stage, p) })
}

// open signs in, and returns a live run that has yet to read anything.
func (o *watchOptions) open(ctx context.Context, s settings, sources liveSources) (consoleRun, error) {
	request := s.request(o.traffic.window, o.traffic.horizon)
	live, err := sources.openToFollow(ctx, request)
	if err != nil {
		return consoleRun{}, err
	}
	days := &consoleTrend{settings: s, request: request, config: live.AWS()}
	opts := ui.Options{
		View: live.Traffic.View, Trend: days.work,
		Watch: func(i ui.Interest) { request.Interest.Point(s.config.Rules, i.Bucket, i.Text) },
	}
	if o.traffic.window.since == "" {
		opts.View.Window.From = time.Time{} // the console then trails the clock
	}
	var news inbox
	if live.AWS().Follow { // a window with an end has no news
		opts.Alerts = news.take
	}
	follow := func(ctx context.Context, shown func(context.Context) error) error {
		defer live.Close()
		defer days.wait()
		if opts.Alerts != nil {
			shown = o.alerts.during(live, func() *model.Snapshot { return overview(live) }, news.put, shown)
		}
		return live.Follow(ctx, shown)
	}
	return consoleRun{live.WithHistory(), opts, follow}, nil
}

// consoleTrend works out the console's trend. It shares the console's sign-in and its rate of look-ups.
type consoleTrend struct {
	settings settings
	request  engine.Request
	config   aws.Config
	working  sync.Mutex
}

func (t *consoleTrend) work(ctx context.Context, progress func(float64)) (*trend.Report, error) {
	t.working.Lock()
	defer t.working.Unlock()
	config, err := allowScans(ctx, engine.ForTrend(t.request, t.config, model.Span{To: t.config.Window.To}), t.settings.config.ScanAll)
	if err != nil {
		return nil, err
	}
	return engine.TrendOf(ctx, t.request.Mirror, func(c *trend.Collector) error {
		reading, cancel := context.WithTimeout(ctx, samplingTime)
		defer cancel()
		if !engine.MustSample(config) {
			reading = ctx
		}
		reader := engine.DayReader{
			Into: c, History: t.settings.history(), Meter: &engine.Meter{}, Place: t.settings.placeOfFeed,
			Note: func(string) {}, // the console has said it
		}
		defer relayProgress(reader.Meter, progress)()
		_, err := reader.Read(reading, config)
		return err
	})
}

// wait is for after the run has ended, so that what was sampled reaches the history.
func (t *consoleTrend) wait() {
	t.working.Lock()
	defer t.working.Unlock()
}
