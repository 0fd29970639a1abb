package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/report"
)

const fallbackRegion = "us-east-1"

func quotasCommand() command {
	appliedFlag := func(set *pflag.FlagSet, o *options) {
		set.BoolVar(&o.applied, "applied", false, "ask Service Quotas for the account's own limits")
	}
	return command{
		name:    "quotas",
		summary: "List the buckets of a Region, their limits and their actions",
		about:   "Without --applied it needs no credentials and no network.",
		examples: []example{
			{"headroom quotas --region eu-south-2", "AWS's defaults"},
			{"headroom quotas --applied --format json", "this account's limits"},
		},
		formats: []string{"text", "json"},
		flags:   []flagGroup{appliedFlag, targetFlags, accountFlag, timeoutFlag, historyFlag, limitFlags, generalFlags},
		run:     runQuotas,
	}
}

func runQuotas(ctx context.Context, inv *invocation, _ []string) error {
	if err := inv.checkAccount(); err != nil {
		return err
	}
	var boards []model.Board
	add := func(target model.Target, profile string, values quotas.Values) {
		board := inv.bareBoard(target, profile)
		for _, b := range inv.rules.Buckets(target.Account, target.Region, values) {
			board.Buckets = append(board.Buckets, model.Bucket{Bucket: b})
		}
		boards = append(boards, board)
	}
	if inv.applied {
		if err := inv.askServiceQuotas(ctx, add); err != nil {
			return err
		}
	} else {
		for _, target := range inv.offlineTargets(ctx) {
			add(target, "", nil)
		}
	}
	if inv.format == "json" {
		return report.QuotasJSON(inv.stdout, boards)
	}
	for i, board := range boards {
		boards[i].Target = named(board)
	}
	return report.QuotasText(inv.stdout, boards, inv.page(""))
}

// askServiceQuotas asks for each profile and Region, and falls back on the catalogue where it is refused.
func (inv *invocation) askServiceQuotas(ctx context.Context, add func(t model.Target, profile string, values quotas.Values)) error {
	config, err := inv.awsConfig()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, inv.timeout)
	defer cancel()
	var failures []error
	answered := false
	for _, profiles := range oneByOne(inv.Profiles) {
		for _, regions := range oneByOne(inv.Regions) {
			config.Profiles, config.Regions = profiles, regions
			target, values, err := aws.Quotas(ctx, config)
			switch {
			case target.Region == "":
				failures = append(failures, err)
				continue
			case err != nil:
				inv.tell("warning: showing the catalogue's defaults for " + target.Region + ": " + err.Error())
			}
			answered = true
			add(target, strings.Join(profiles, ""), values)
		}
	}
	if err := errors.Join(failures...); err != nil {
		if !answered {
			return err
		}
		inv.tell(err.Error())
		inv.status = exitFailed
	}
	return nil
}

// oneByOne splits a list into lists of one. An empty list, which means the default, stays as one such.
func oneByOne(values []string) [][]string {
	if len(values) == 0 {
		return [][]string{nil}
	}
	return slices.Collect(slices.Chunk(values, 1))
}

// offlineTargets are the Regions that the user means, found without the network.
func (inv *invocation) offlineTargets(ctx context.Context) []model.Target {
	regions := inv.Regions
	if len(regions) == 0 {
		profile := ""
		if len(inv.Profiles) > 0 {
			profile = inv.Profiles[0]
		}
		if region := aws.DefaultRegion(ctx, profile); region != "" {
			regions = []string{region}
			inv.tell("using " + region + ", from your AWS settings; --region chooses another")
		} else {
			regions = []string{fallbackRegion}
			inv.tell("no Region is set, so using " + fallbackRegion + "; --region chooses another")
		}
	}
	var targets []model.Target
	for _, region := range regions {
		if !slices.Contains(quotas.KnownRegions(), region) {
			inv.tell("warning: this version knows no Region " + region + ", so it assumes a new one, with the lower launch limits")
		}
		targets = append(targets, model.Target{Account: inv.account, Region: region})
	}
	return targets
}
