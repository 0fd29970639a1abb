package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui"
)

type demoOptions struct {
	list       bool
	simulation demo.Options
	export     outputFile
	horizon    time.Duration
	limits     limitFlags
	console    consoleFlags
	general    generalFlags
}

func newDemoCommand(env environment) *cobra.Command {
	o := demoOptions{export: outputFile{kind: "an unchanged export of the demo", isOwn: demo.IsExport, openPath: os.Create, dash: true}}
	cmd := &cobra.Command{
		Use:   "demo [SCENARIO]",
		Short: "Open the console on a simulated account; needs no credentials",
		Long:  "In a pipe it plays the whole scenario and prints one report instead.",
		Example: examples(
			"Watch headroom forecast a throttle, and then see it happen", "headroom demo",
			"See several accounts; press t for their trend", "headroom demo fleet",
			"See a caller that events trigger; press i for its fix", "headroom demo event-storm",
			"List the other scenarios", "headroom demo --list",
			"Save simulated records to try report and replay on", "headroom demo --export demo.jsonl",
		),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, env, args) },
	}
	for _, scenario := range demo.Scenarios() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(scenario.Name, scenario.About))
	}
	set := cmd.Flags()
	set.BoolVar(&o.list, "list", false, "list the scenarios")
	set.Uint64Var(&o.simulation.Seed, "seed", 1, "choose the random traffic by the number `N`")
	set.Float64Var(&o.simulation.Speed, "speed", 1, "run `N` times as fast as real time")
	set.Var((*durationValue)(&o.simulation.Lag), "lag", "deliver records this `DURATION` late, as CloudTrail does")
	o.export.add(cmd, "export", "write the scenario's CloudTrail records to `FILE` (- for standard output) and exit")
	addHorizonFlag(cmd, &o.horizon)
	o.limits.add(cmd)
	o.console.add(cmd)
	o.general.add(cmd)
	hideFlags(cmd, "debug")
	return cmd
}

func (o *demoOptions) run(cmd *cobra.Command, env environment, args []string) error {
	s, err := loadSettings(cmd, env, &o.general, o.limits.apply, o.console.apply)
	if err != nil {
		return err
	}
	if o.list {
		return listScenarios(env.stdout)
	}
	name, err := o.scenario(args)
	if err != nil {
		return err
	}
	if o.export.path == "" && env.hasConsole() {
		return runScenarios(cmd.Context(), env, s, name, func(name string) (consoleRun, error) { return o.open(s, name) })
	}
	account, s, err := o.simulate(s, name)
	if err != nil {
		return err
	}
	if o.export.path != "" {
		return o.writeExport(env, account, s.masks.stored())
	}
	traffic := engine.NewTraffic(s.request(windowFlags{}, o.horizon), model.Span{}, loop.Options{Clock: account.Now})
	return printDemo(cmd.Context(), env, s, account, traffic, demoLabel(name))
}

// simulate returns a scenario's account, and the settings by which to read it.
func (o *demoOptions) simulate(s settings, name string) (*demo.Account, settings, error) {
	// A limit for one account or Region is of the user's real ones.
	s.config.Rules.Config = slices.DeleteFunc(slices.Clone(s.config.Rules.Config), func(l quotas.ScopedLimit) bool { return l.Account != "" || l.Region != "" })
	s.config.Regions = nil
	simulation := o.simulation
	simulation.Rules, simulation.Aliases, simulation.Privacy = s.config.Rules, s.config.Aliases, s.masks.screen()
	account, err := demo.New(name, simulation)
	if err != nil {
		return nil, s, usageError{err}
	}
	aliases := account.Aliases()
	maps.Copy(aliases, s.config.Aliases)
	s.config.Aliases = aliases
	return account, s, nil
}

func demoLabel(scenario string) string { return "DEMO " + scenario + " (simulated)" }

// open returns the console's run of a scenario, which starts to play when it is followed.
func (o *demoOptions) open(s settings, name string) (consoleRun, error) {
	account, s, err := o.simulate(s, name)
	if err != nil {
		return consoleRun{}, err
	}
	traffic := engine.NewTraffic(s.request(windowFlags{}, o.horizon), model.Span{}, loop.Options{Clock: account.Now, Follow: true})
	if err := traffic.Loop.Add(account.Delivered()); err != nil {
		return consoleRun{}, err
	}
	scenario, target := account.Opening()
	traffic.View.Focus = target
	opts := ui.Options{
		View: traffic.View, Label: demoLabel(name),
		Demo:         &ui.Demo{Simulation: account, Bucket: scenario.Bucket, Watch: scenario.Watch},
		TrendAtStart: account.HasPast(),
		Trend: func(ctx context.Context, progress func(float64)) (*trend.Report, error) {
			return demoTrend(ctx, s.mirror(), account, progress)
		},
	}
	follow := func(ctx context.Context, shown func(context.Context) error) error {
		return traffic.Loop.RunDuring(ctx, []loop.Source{account.Run}, shown)
	}
	return consoleRun{traffic.Loop, opts, follow}, nil
}

func listScenarios(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, scenario := range demo.Scenarios() {
		fmt.Fprintf(table, "%s\t%s\n", scenario.Name, scenario.About)
	}
	return table.Flush()
}

// scenario returns the one to play.
func (o *demoOptions) scenario(args []string) (string, error) {
	var names []string
	for _, scenario := range demo.Scenarios() {
		names = append(names, scenario.Name)
	}
	switch {
	case o.simulation.Speed == 0:
		return "", usagef("--speed must be above 0")
	case len(args) > 1:
		return "", usagef("demo plays one scenario at a time, but was given %d", len(args))
	case len(args) == 0:
		return names[0], nil
	case !slices.Contains(names, args[0]):
		return "", usagef("unknown scenario %q%s. Run `headroom demo --list` to see the scenarios", args[0], suggest.Hint(args[0], names))
	}
	return args[0], nil
}

func (o *demoOptions) writeExport(env environment, account *demo.Account, privacy model.Privacy) error {
	out, err := o.export.open(env)
	if err != nil {
		return err
	}
	var records int
	if strings.HasSuffix(o.export.path, ".gz") {
		zipped := gzip.NewWriter(out)
		records, err = account.Export(zipped, privacy)
		err = errors.Join(err, zipped.Close())
	} else {
		records, err = account.Export(out, privacy)
	}
	if err == nil && !o.export.isDash() {
		env.stderr.tell(fmt.Sprintf("wrote %d simulated records to %s. Read them with `headroom report %[2]s`.", records, o.export.path))
	}
	return err
}

// printDemo plays the whole scenario and prints its report, and then its trend if it has one.
func printDemo(ctx context.Context, env environment, s settings, account *demo.Account, traffic *engine.Traffic, label string) error {
	if err := traffic.Loop.Add(account.Play()); err != nil {
		return err
	}
	if err := printReport(env, s, plainText, &reading{traffic: traffic, snapshot: traffic.Snapshot(), label: label}); err != nil || !account.HasPast() {
		return err
	}
	weeks, err := demoTrend(ctx, s.mirror(), account, func(float64) {})
	if err != nil {
		return err
	}
	fmt.Fprintln(env.stdout)
	return printTrend(env, s, plainText, weeks, label)
}

func demoTrend(ctx context.Context, mirror model.Options, account *demo.Account, progress func(share float64)) (*trend.Report, error) {
	if !account.HasPast() {
		return &trend.Report{Verdict: "This scenario has no earlier days to show. Run `headroom demo fleet` to see three weeks."}, nil
	}
	return engine.TrendOf(ctx, mirror, func(c *trend.Collector) error {
		for batch, share := range account.Past() {
			if err := c.Add(batch); err != nil {
				return err
			}
			progress(share)
		}
		return nil
	})
}
