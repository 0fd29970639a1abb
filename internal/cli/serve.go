package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/share"
	"github.com/headroom/headroom/internal/web"
	"github.com/headroom/headroom/model"
)

type serveOptions struct {
	address addressFlags
	profile profileFlags
	window  windowFlags
	source  sourceFlag
	horizon time.Duration
	record  outputFile
	limits  limitFlags
	athena  athenaFlags
	webhook webhookFlag
	general generalFlags
}

func newServeCommand(env environment) *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the report and Prometheus metrics, with no console",
		Long: `headroom serves the report at / and /report.json, and /metrics and /healthz, until it gets SIGTERM or Ctrl+C.
There is no authentication, and the report has callers' names.`,
		Example: examples(
			"Serve to this machine only", "headroom serve",
			"Serve behind a proxy on this machine that signs people in", "headroom serve --external-url https://headroom.example.com",
			"Serve from a container", "headroom serve --listen 0.0.0.0:9747 --source logs:my-trail --source cloudwatch",
		),
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, env) },
	}
	o.address.add(cmd)
	o.webhook.add(cmd)
	o.profile.add(cmd)
	o.window.addSince(cmd)
	o.source.add(cmd)
	addHorizonFlag(cmd, &o.horizon)
	addRecordFlag(cmd, &o.record)
	o.limits.add(cmd)
	o.athena.add(cmd)
	o.general.add(cmd)
	hideFlags(cmd, "ascii")
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command, env environment) error {
	ctx := cmd.Context()
	s, err := loadSettings(cmd, env, &o.general, o.profile.apply, o.source.apply, o.athena.apply, o.limits.apply, o.webhook.apply)
	if err != nil {
		return err
	}
	request := s.request(o.window, o.horizon)
	sources, err := newLiveSources(ctx, env, s, request.Window, &o.general.debug, &o.record)
	if err != nil {
		return err
	}
	listener, err := o.address.open()
	if err != nil {
		return err
	}
	defer listener.Close()
	live, err := sources.openToFollow(ctx, request)
	if err == nil {
		defer live.Close()
	}
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	env.stderr.stampLines(s.zone)
	for _, line := range startLines(listener) {
		env.stderr.line("headroom: " + line)
	}
	trailing := share.New(func() *model.Snapshot { return overview(live) })
	log := newServeLog(env.stderr, s.placeOfFeed)
	live.Observe(log.see)
	defer o.webhook.start(env, env.stderr.tell)()
	alerts := newAlerts(env.stderr, s, o.webhook.sender, toLog)
	alerts.report = listener.ExternalURL
	look := func() *model.Snapshot { return trailing.Get(time.Second) }
	return live.Follow(ctx, alerts.during(live, look, log.events, func(ctx context.Context) error {
		go log.warnUntilDone(ctx, func() *model.Snapshot { return trailing.Get(0) })
		return web.Serve(ctx, listener, web.Options{
			Data: live.Traffic.Loop, View: reportView(live), Trailing: trailing, Collectors: o.webhook.metrics(), Version: builtVersion(),
		})
	}))
}

// reportView trails the clock by as much as --since, and by no less than the metrics, whose alerts link to it.
func reportView(live *engine.Live) func() model.View {
	length := max(model.LiveWindow, live.AWS().Now().Sub(live.Traffic.View.Window.From).Truncate(time.Minute))
	return func() model.View { return live.Trailing(length) }
}
