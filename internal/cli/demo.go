package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/suggest"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui"
)

type demoOptions struct {
	demo.Options
	list   bool
	export string
}

func demoFlags(set *pflag.FlagSet, o *options) {
	set.BoolVar(&o.demo.list, "list", false, "list the scenarios")
	set.Uint64Var(&o.demo.Seed, "seed", 1, "seed the simulation with `N`")
	set.Float64Var(&o.demo.Speed, "speed", 1, "run `N` times as fast as the clock")
	set.Var((*durationValue)(&o.demo.Lag), "lag", "deliver records this `DURATION` late, as CloudTrail does")
	set.StringVar(&o.demo.export, "export", "", "only write the scenario's CloudTrail records to `FILE`, or - for standard output")
}

func scenarioNames() []string {
	var names []string
	for _, scenario := range demo.Scenarios() {
		names = append(names, scenario.Name)
	}
	return names
}

func demoCommand() command {
	return command{
		name:     "demo",
		operands: "[SCENARIO]",
		summary:  "Show the console on a simulated account; needs no credentials",
		about:    "When standard output is not a terminal it plays the whole scenario and prints one report.",
		examples: []example{
			{"headroom demo", "watch a warning come true"},
			{"headroom demo fleet", "several accounts; t shows their trend"},
			{"headroom demo --list", "the other scenarios"},
			{"headroom demo --export demo.jsonl", "records to try report and replay on"},
		},
		flags: []flagGroup{demoFlags, horizonFlag, historyFlag, limitFlags, consoleFlags, generalFlags},
		words: scenarioNames(),
		run:   runDemo,
	}
}

func runDemo(ctx context.Context, inv *invocation, operands []string) error {
	if inv.demo.list {
		table := tabwriter.NewWriter(inv.stdout, 0, 0, 2, ' ', 0)
		for _, scenario := range demo.Scenarios() {
			fmt.Fprintf(table, "%s\t%s\n", scenario.Name, scenario.About)
		}
		return table.Flush()
	}
	name, err := inv.demo.check(operands)
	if err != nil {
		return err
	}
	account, err := demo.New(name, inv.demo.Options)
	if err != nil {
		return usageError{err}
	}
	if inv.demo.export != "" {
		return inv.exportDemo(account)
	}
	inv.rules.Config = nil // those limits are of the user's real accounts
	aliases := account.Aliases()
	maps.Copy(aliases, inv.aliases)
	inv.aliases = aliases
	counted := loop.New(inv.newMirror(nil, model.Span{}), loop.Options{Clock: account.Now, Follow: inv.hasConsole()})
	t := &traffic{Loop: counted, view: inv.exportView(model.Span{}), label: "DEMO " + name + " (simulated)"}
	if !inv.hasConsole() {
		return inv.printDemo(ctx, account, t)
	}
	if err := counted.Add(account.History()); err != nil {
		return err
	}
	return follow(ctx, counted, []loop.Source{account.Run}, func(ctx context.Context) error {
		return inv.runConsole(ctx, t, ui.Options{
			Actions:      []ui.Action{{Key: "w", Help: "launch wave", Do: account.Wave}, {Key: "x", Help: "sweep", Do: account.Sweep}},
			TrendAtStart: account.HasPast(),
			Trend: func(ctx context.Context, progress func(float64)) (*trend.Report, error) {
				return inv.demoTrend(ctx, account, progress)
			},
		})
	})
}

// printDemo plays the whole scenario and prints its report, and then its trend if it has one.
func (inv *invocation) printDemo(ctx context.Context, account *demo.Account, t *traffic) error {
	if err := t.Add(account.Play()); err != nil {
		return err
	}
	if err := inv.printReport(t, t.snapshot()); err != nil || !account.HasPast() {
		return err
	}
	weeks, err := inv.demoTrend(ctx, account, func(float64) {})
	if err != nil {
		return err
	}
	fmt.Fprintln(inv.stdout)
	return inv.printTrend(weeks, t.label)
}

func (inv *invocation) demoTrend(ctx context.Context, account *demo.Account, progress func(share float64)) (*trend.Report, error) {
	if !account.HasPast() {
		return &trend.Report{Verdict: "This scenario has no days behind it. `headroom demo fleet` has three weeks."}, nil
	}
	return inv.trendOf(ctx, nil, func(c *trend.Collector) error {
		for batch, share := range account.Past() {
			if err := c.Add(batch); err != nil {
				return err
			}
			progress(share)
		}
		return nil
	})
}

// check returns the scenario to play.
func (o demoOptions) check(operands []string) (string, error) {
	names := scenarioNames()
	switch {
	case o.Speed == 0:
		return "", usagef("--speed must be above 0")
	case len(operands) > 1:
		return "", usagef("demo plays one scenario, but was given %d", len(operands))
	case len(operands) == 0:
		return names[0], nil
	case !slices.Contains(names, operands[0]):
		return "", usagef("unknown scenario %q%s; `headroom demo --list` lists them", operands[0], suggest.Hint(operands[0], names))
	}
	return operands[0], nil
}
