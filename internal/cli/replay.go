package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/ui"
)

type replayOptions struct {
	profile profileFlags
	window  windowFlags
	horizon time.Duration
	limits  limitFlags
	console consoleFlags
	general generalFlags
}

func newReplayCommand(env environment) *cobra.Command {
	var o replayOptions
	cmd := &cobra.Command{
		Use:   "replay INPUT...",
		Short: "Open the console on saved data, at its worst moment",
		Long:  inputHelp + "\nIn a pipe it prints one report instead.",
		Example: examples(
			"Replay a recording, or any CloudTrail export", "headroom replay night.jsonl",
			"Replay one hour of a trail that was synced from S3", "headroom replay AWSLogs/ --region us-east-1 --since 14:00 --until 15:00",
		),
		ValidArgsFunction: completeFiles,
		RunE:              func(cmd *cobra.Command, inputs []string) error { return o.run(cmd, env, inputs) },
	}
	o.profile.add(cmd)
	o.window.add(cmd)
	addHorizonFlag(cmd, &o.horizon)
	o.limits.add(cmd)
	o.console.add(cmd)
	o.general.add(cmd)
	return cmd
}

func (o *replayOptions) run(cmd *cobra.Command, env environment, names []string) error {
	if len(names) == 0 {
		return usagef("replay needs an INPUT: a file, a folder, an s3:// prefix, or - for standard input")
	}
	ctx := cmd.Context()
	s, err := loadSettings(cmd, env, &o.general, o.profile.apply, o.limits.apply, o.console.apply)
	if err != nil {
		return err
	}
	inputs, err := savedInputs(ctx, env, s, &o.general.debug, names)
	if err != nil {
		return err
	}
	request := s.request(o.window, o.horizon)
	r, err := readSaved(ctx, env.stderr, request, inputs)
	switch {
	case err != nil:
		return err
	case !env.hasConsole():
		return printReport(env, s, plainText, r)
	case len(r.snapshot.Boards) == 0:
		return errors.New(strings.Join(append([]string{"there is nothing to replay. " + r.snapshot.Verdict}, r.snapshot.Warnings...), "\n"))
	}
	opts := ui.Options{Replay: true, View: r.traffic.View, Label: r.label}
	if inputs.Repeatable() {
		opts.Trend = func(ctx context.Context, progress func(float64)) (*trend.Report, error) {
			return engine.TrendOf(ctx, request.Mirror, func(c *trend.Collector) error {
				var meter engine.Meter
				defer relayProgress(&meter, progress)()
				return inputs.Stream(ctx, r.traffic.View.Window, &meter, c.Add)
			})
		}
	}
	return onStage(ctx, env, s, func(stage *stage) error {
		if err := stage.show(ctx, func(context.Context) (consoleRun, error) {
			return consoleRun{r.traffic.Loop, opts, nothingToFollow}, nil
		}); err != nil {
			return err
		}
		return runConsole(stage, nil)
	})
}
