package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report"
)

// waitStep is how often --wait judges afresh.
const waitStep = time.Second

type checkOptions struct {
	format  formatFlag
	buckets bucketFlag
	gate    gate
	wait    time.Duration
	traffic trafficFlags
}

func newCheckCommand(env environment) *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check [INPUT...]",
		Short: "Print one line and set the exit status, for a deploy gate or a monitor",
		Long: `The exit status is 0 for ok, 1 for at risk, 2 for throttled and 3 for unknown.
Any error gives 3. Missing or damaged data never gives 0.

` + inputHelp + "\nWith no INPUT, headroom reads the last 30 minutes from the live sources.",
		Example: examples(
			"Deploy only if nothing is throttled or about to be", "headroom check --since 10m && ./deploy.sh",
			"Wait up to 20 minutes until a bucket has room for twice its traffic", "headroom check --bucket service-modify --min-headroom 2 --wait 20m && ./deploy.sh",
			"See whether anything in a recording was throttled", "headroom check night.jsonl",
		),
		ValidArgsFunction: completeFiles,
		RunE:              func(cmd *cobra.Command, inputs []string) error { return o.run(cmd, env, inputs) },
	}
	o.format.add(cmd, func(f report.Format) bool { return f.Name == "text" || f.Name == "json" })
	o.buckets.add(cmd)
	cmd.Flags().Float64Var(&o.gate.minHeadroom, "min-headroom", 0, "count a bucket as at risk unless it has room for `X` times its traffic")
	cmd.Flags().Var((*durationValue)(&o.wait), "wait", "keep reading for up to this `DURATION`, until the state is ok")
	o.traffic.add(cmd)
	hideFlags(cmd, "ascii")
	return cmd
}

func (o *checkOptions) run(cmd *cobra.Command, env environment, inputs []string) error {
	if cmd.Flags().Changed("min-headroom") && o.gate.minHeadroom <= 0 {
		return usagef("--min-headroom must be a number above 0, such as 1.5")
	}
	s, request, err := o.traffic.load(cmd, env)
	if err != nil {
		return err
	}
	if request.Mirror.Only, err = o.buckets.ids(cmd.Flags(), s.config.Rules); err != nil {
		return err
	}
	if o.wait > 0 && len(inputs) == 0 && o.traffic.window.until == "" {
		sources, err := o.traffic.liveSources(cmd, env, s, request)
		if err != nil {
			return err
		}
		return o.awaitOK(cmd.Context(), env, sources, request)
	}
	if o.wait > 0 {
		env.stderr.tell("--wait is ignored, because saved data and a window that ends at --until cannot change.")
	}
	request.Routine = true
	r, err := o.traffic.read(cmd, env, s, request)
	if err != nil {
		return err
	}
	defer r.close()
	return o.print(env, o.gate.judge(r.snapshot, r.cutShort), r.snapshot)
}

// awaitOK follows the live sources until they show the state to be ok, or --wait has passed. However short
// that is, they have --timeout to sign in and load.
func (o *checkOptions) awaitOK(ctx context.Context, env environment, sources liveSources, request engine.Request) error {
	config, deadline, err := signInWithin(ctx, env.stderr, o.traffic.timeout, sources.config, sources.signInFor(request.Window))
	if err != nil {
		return err
	}
	began := time.Now()
	// The sources run without this deadline, which they would take for that of a one-off read.
	timed, cancel := context.WithTimeout(ctx, max(o.wait, time.Until(deadline)))
	defer cancel()
	config.Follow = true
	live, err := sources.open(timed, request, config)
	if err != nil {
		return err
	}
	defer live.Close()
	// A window that was given by its length moves with the clock, so that a throttle can pass out of it.
	age := time.Duration(math.MaxInt64)
	if request.Window.Slides() {
		age = config.Now().Sub(live.Traffic.View.Window.From)
	}
	var s *model.Snapshot
	var last answer
	err = live.Follow(ctx, func(ctx context.Context) error {
		defer env.stderr.showProgress(func() (float64, string) {
			return time.Since(began).Seconds() / o.wait.Seconds(), "Waiting for the state to be ok; Ctrl+C stops"
		})()
		for tick := time.Tick(waitStep); ; {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-tick:
			}
			early, loading := live.LoadingLimitsOrTotals(), live.Loading()
			s = live.Traffic.Loop.Snapshot(live.Trailing(age))
			if last = o.gate.judge(s, ""); last.status == checkOK && early {
				last = o.gate.judge(s, fmt.Sprintf("--timeout (%s) ran out before Service Quotas and CloudWatch were read. Allow more time.", (*durationValue)(&o.traffic.timeout)))
			}
			if last.status == checkOK || (time.Since(began) >= o.wait && (!loading || time.Now().After(deadline))) {
				return nil
			}
		}
	})
	if err != nil {
		return err
	}
	if last.status == checkOK {
		s = withRegionNote(s, config)
		last.verdict = s.Verdict
	}
	return o.print(env, last, s)
}

// print returns the answer's exit status, unless it cannot be written.
func (o *checkOptions) print(env environment, a answer, s *model.Snapshot) error {
	tellCaveats(env.stderr, s)
	err := writeAnswer(env.stdout, o.format.chosen.Name, a, s, checkBuckets(o.gate, s, len(o.buckets.names) > 0))
	return cmp.Or[error](err, exitStatus(a.status))
}
