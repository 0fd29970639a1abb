package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/report"
)

type quotasOptions struct {
	format  formatFlag
	applied bool
	profile profileFlags
	account accountFlag
	timeout time.Duration
	limits  limitFlags
	general generalFlags
}

func newQuotasCommand(env environment) *cobra.Command {
	var o quotasOptions
	cmd := &cobra.Command{
		Use:   "quotas",
		Short: "List a Region's token buckets, their limits, and the actions that use them",
		Long:  "Without --applied it shows AWS's published limits, and needs no credentials and no network.",
		Example: examples(
			"List the default limits of a Region", "headroom quotas --region eu-south-2",
			"List this account's own limits, for a script", "headroom quotas --applied --format json",
		),
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, env) },
	}
	o.format.add(cmd, func(f report.Format) bool { return f.Quotas != nil })
	cmd.Flags().BoolVar(&o.applied, "applied", false, "ask Service Quotas for the account's own limits")
	o.profile.add(cmd)
	o.account.add(cmd, "use the limits that the config file sets for the account with this `ID` or alias")
	addTimeoutFlag(cmd, &o.timeout, defaultTimeout, "with --applied, wait at most this `DURATION` for AWS")
	o.limits.add(cmd)
	o.general.add(cmd)
	hideFlags(cmd, "tz", "ascii", "pods-per-second")
	return cmd
}

func (o *quotasOptions) run(cmd *cobra.Command, env environment) error {
	ctx := cmd.Context()
	s, err := loadSettings(cmd, env, &o.general, o.profile.apply, o.limits.apply)
	if err != nil {
		return err
	}
	account, err := o.account.id(s.config.Aliases)
	if err := cmp.Or(err, checkAccount(account, s.config.Aliases), checkDefaultRegions(ctx, s.config)); err != nil {
		return err
	}
	if o.applied || cmd.Flags().Changed("region") {
		if s.config.Regions, err = resolveRegions(ctx, env, s, o.timeout, &o.general.debug); err != nil {
			return err
		}
	}
	var boards []model.Board
	var status error
	if o.applied {
		if boards, err = o.askServiceQuotas(ctx, env, s); len(boards) == 0 {
			return err
		} else if err != nil {
			env.stderr.tell(err.Error())
			status = exitStatus(exitFailed)
		}
	} else {
		for _, target := range offlineTargets(ctx, env.stderr, s.config, account) {
			boards = append(boards, limitsOf(s, target, "", nil))
		}
	}
	return cmp.Or(o.format.chosen.Quotas(env.stdout, boards, s.page(env.stdout, "")), status)
}

// limitsOf returns a board with only its names and its buckets' limits.
func limitsOf(s settings, target model.Target, profile string, applied quotas.Values) model.Board {
	board := s.bareBoard(target, profile)
	for _, b := range s.config.Rules.Buckets(target.Account, target.Region, applied) {
		board.Buckets = append(board.Buckets, model.Bucket{Bucket: b})
	}
	return board
}

// askServiceQuotas asks for each profile and Region, and falls back on the defaults where it gets no answer.
// The error is of the profiles that could not be used at all.
func (o *quotasOptions) askServiceQuotas(ctx context.Context, env environment, s settings) (boards []model.Board, failed error) {
	config, err := awsConfig(ctx, env, s, &o.general.debug)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	for _, profiles := range oneByOne(s.config.Profiles) {
		for _, regions := range oneByOne(s.config.Regions) {
			config.Profiles, config.Regions = profiles, regions
			target, values, err := aws.Quotas(ctx, config)
			switch {
			case target.Region == "":
				failed = errors.Join(failed, err)
				continue
			case err != nil:
				env.stderr.warn("Service Quotas could not be read in " + target.Region + ", so these are AWS's defaults. " + err.Error())
			}
			boards = append(boards, limitsOf(s, target, strings.Join(profiles, ""), values))
		}
	}
	return boards, failed
}
