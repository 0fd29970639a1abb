package cli

import (
	"context"
	"slices"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const fallbackRegion = "us-east-1"

// offlineTargets are the Regions that the user means, found without the network.
func offlineTargets(ctx context.Context, stderr *messages, c config.Config, account string) (targets []model.Target) {
	regions := aws.NamedRegions(c.Regions)
	if len(regions) == 0 {
		if region := firstRegion(ctx, c); region != "" {
			regions = []string{region}
			stderr.tell("using " + region + ", from your AWS settings. Pass --region to choose another.")
		} else {
			regions = []string{fallbackRegion}
			stderr.tell("no Region is set, so using " + fallbackRegion + ". Pass --region to choose another.")
		}
	}
	for _, region := range regions {
		if !slices.Contains(quotas.KnownRegions(), region) {
			stderr.warn("This version of headroom does not know the Region " + region + ". It assumes the lower Fargate launch limits of a new Region.")
		}
		targets = append(targets, model.Target{Account: account, Region: region})
	}
	return targets
}
