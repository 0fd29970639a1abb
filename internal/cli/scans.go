package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/prompt"
)

// answerTime ends a question on a terminal that nobody is watching.
const answerTime = 5 * time.Minute

// allowScans gets the user's yes to each Athena query of config that would scan a whole table, or fails.
// A yes is for one query, so it does not carry over to a later call.
func allowScans(ctx context.Context, config aws.Config, scanAll bool) (aws.Config, error) {
	if config.MayScan = nil; scanAll {
		config.MayScan = config.Sources
	}
	scans, err := aws.FullScans(ctx, config)
	if err != nil {
		return config, err
	}
	for _, scan := range scans {
		if !prompt.Attended() {
			return config, scan.Refusal()
		}
		if err := config.Terminal(ctx, func() error { return confirmScan(ctx, scan, config.Mask) }); err != nil {
			return config, err
		}
		config.MayScan = append(config.MayScan, scan.Source)
	}
	return config, nil
}

func confirmScan(ctx context.Context, scan aws.FullScan, mask func(string) string) error {
	waiting, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	answer := prompt.Ask(waiting, mask(scan.Reason)+".\nRun the query? [y/N] ")
	if err := ctx.Err(); err != nil || slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		return err
	}
	return scan.Refusal()
}
