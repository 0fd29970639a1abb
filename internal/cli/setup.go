package cli

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/suggest"
)

type setupOptions struct {
	source  sourceFlag
	profile profileFlags
	general generalFlags
}

func newSetupCommand(env environment) *cobra.Command {
	var o setupOptions
	cmd := &cobra.Command{
		Use:   "setup [policy|template]",
		Short: "Print an IAM policy for your sources, or a CloudFormation template for a queue",
		Long: `With --source, the policy allows only what those sources need. Without it, the policy allows all that
doctor tries, which includes reading trails' log groups. The template creates the EventBridge rule
and the queue that --source sqs:QUEUE_URL reads. With no argument, setup prints both.
It changes nothing in AWS. The Region decides which partition the policy's ARNs are in, and
--region all adds the look-up that finds the Regions in use.`,
		Example: examples(
			"Print a policy for doctor and all that it may find", "headroom setup policy",
			"Print a policy for two sources, and no more", "headroom setup policy --source logs:my-trail --source cloudwatch",
			"Save the template for aws cloudformation deploy", "headroom setup template > headroom-queue.yaml",
		),
		ValidArgs: []string{"policy", "template"},
		RunE:      func(cmd *cobra.Command, args []string) error { return o.run(cmd, env, args) },
	}
	o.source.add(cmd)
	o.profile.add(cmd)
	o.general.add(cmd)
	hideFlags(cmd, "tz", "redact", "ascii", "no-history", "debug")
	return cmd
}

func (o *setupOptions) run(cmd *cobra.Command, env environment, args []string) error {
	part := strings.Join(args, " ")
	if len(args) > 0 && !slices.Contains(cmd.ValidArgs, part) {
		return usagef(`setup takes "policy" or "template", not %q%s`, part, suggest.Hint(part, cmd.ValidArgs))
	}
	s, err := loadSettings(cmd, env, &o.general, o.profile.apply, o.source.apply)
	if err != nil {
		return err
	}
	config, err := awsConfig(cmd.Context(), env, s, &o.general.debug)
	if err != nil {
		return err
	}
	if len(config.Sources) > 0 && slices.Contains(s.config.Regions, aws.AllRegions) { // the Regions are found by the event history
		config.Sources = append(config.Sources, aws.Source{Kind: aws.CloudTrail})
	}
	policy, err := aws.PolicyIn(firstRegion(cmd.Context(), s.config), config.Sources)
	if err != nil {
		return err
	}
	policy, template := bytes.TrimSpace(policy), bytes.TrimSpace(aws.Template())
	switch part {
	case "policy":
		_, err = fmt.Fprintf(env.stdout, "%s\n", policy)
	case "template":
		_, err = fmt.Fprintf(env.stdout, "%s\n", template)
	default:
		_, err = fmt.Fprintf(env.stdout, "# This IAM policy allows the chosen sources. `headroom setup policy` prints it alone.\n%s\n\n"+
			"# This CloudFormation template is needed only for --source sqs:QUEUE_URL. `headroom setup template` prints it alone.\n%s\n",
			policy, template)
	}
	return err
}
