package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/ui/report"
)

type reportOptions struct {
	format  formatFlag
	find    string
	buckets bucketFlag
	traffic trafficFlags
}

func newReportCommand(env environment) *cobra.Command {
	var o reportOptions
	cmd := &cobra.Command{
		Use:   "report [INPUT...]",
		Short: "Print one report: what was throttled, who caused it, and how to fix it",
		Long:  inputHelp + "\nWith no INPUT, headroom reads the last 30 minutes from the live sources.",
		Example: examples(
			"Report on the last two hours of this account", "headroom report --since 2h",
			"Turn a download of CloudTrail's Event history into a ticket", "headroom report event_history.csv --format markdown",
			"Report on a trail that was synced from S3, for a script", "headroom report AWSLogs/ --format json",
			"Draft a request to AWS Support", "headroom report event_history.csv --format support",
			"Find the cause of one error", "headroom report night.jsonl --find 'ThrottlingException when calling DescribeServices'",
		),
		ValidArgsFunction: completeFiles,
		RunE:              func(cmd *cobra.Command, inputs []string) error { return o.run(cmd, env, inputs) },
	}
	o.format.add(cmd, func(f report.Format) bool { return f.Traffic != nil })
	cmd.Flags().StringVar(&o.find, "find", "", "show only when and in which bucket `TEXT` was throttled; TEXT is a request ID or a pasted error")
	o.buckets.add(cmd)
	o.traffic.add(cmd)
	hideFlags(cmd, "ascii")
	return cmd
}

func (o *reportOptions) run(cmd *cobra.Command, env environment, inputs []string) error {
	format := o.format.chosen
	switch {
	case cmd.Flags().Changed("find") && o.find == "":
		return usagef("--find needs a request ID or the text of an error")
	case o.find != "" && format.Matches == nil:
		return usagef("--find cannot print %s. Use --format text or --format json", format.Name)
	}
	s, request, err := o.traffic.load(cmd, env)
	if err != nil {
		return err
	}
	if request.Mirror.Only, err = o.buckets.ids(cmd.Flags(), s.config.Rules); err != nil {
		return err
	}
	request.View = format.View(request.View)
	request.Interest.Point(s.config.Rules, "", o.find)
	if len(inputs) == 0 && len(request.Mirror.Only) == 0 {
		request.Mirror.Only = engine.BucketsFor(o.find, s.config.Rules) // the live sources need read no other
	}
	r, err := o.traffic.read(cmd, env, s, request)
	if err != nil {
		return err
	}
	defer r.close()
	if o.find != "" {
		return o.printMatches(env, s, r)
	}
	return printReport(env, s, format, r)
}

func (o *reportOptions) printMatches(env environment, s settings, r *reading) error {
	tellCaveats(env.stderr, r.snapshot)
	matches := r.traffic.Loop.Find(o.find, s.masks.export())
	err := o.format.chosen.Matches(env.stdout, report.Matches{Found: matches, Boards: r.snapshot.Boards}, s.page(env.stdout, ""))
	if err == nil && len(matches) == 0 {
		return errors.New("--find matched nothing in this data. Try the whole text of the error, or an earlier --since")
	}
	return cmp.Or(err, r.status())
}
