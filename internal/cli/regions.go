package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
)

// resolveRegions returns the settings' Regions with "all" spelled out, for a command that reads no source. Only that takes AWS.
func resolveRegions(ctx context.Context, env environment, s settings, timeout time.Duration, debug *outputFile) ([]string, error) {
	if !slices.Contains(s.config.Regions, aws.AllRegions) {
		return s.config.Regions, nil
	}
	s.config.Sources = nil
	config, err := awsConfig(ctx, env, s, debug)
	if err != nil {
		return nil, err
	}
	config, _, err = signInWithin(ctx, env.stderr, timeout, config, func(ctx context.Context, config aws.Config) (aws.Config, error) {
		config, err := aws.SignIn(ctx, config)
		if err != nil {
			return config, err
		}
		return aws.FindRegions(ctx, config)
	})
	if err != nil {
		return nil, err
	}
	env.stderr.warn(config.RegionWarnings()...)
	return lists.Distinct(lists.Map(config.Targets(), func(t model.Target) string { return t.Region })), nil
}

// withRegionNote returns a live snapshot whose verdict, if that is good news, also says which Regions it leaves out.
func withRegionNote(s *model.Snapshot, config aws.Config) *model.Snapshot {
	note := config.RegionNote(s.State == model.StateIdle)
	if note == "" || !present.Fine(s.State) || len(s.Boards) == 0 {
		return s
	}
	noted := *s
	noted.Boards = slices.Clone(s.Boards)
	noted.Verdict += " " + note
	noted.Boards[0].Verdict += " " + note
	return &noted
}

// printRegions writes doctor's table of each account's Regions. It only counts the idle ones, and leaves out those that are not enabled.
func printRegions(table io.Writer, s settings, survey aws.Survey, now time.Time) {
	mask := s.masks.export().Text
	for _, profile := range lists.Distinct(lists.Map(survey, func(u aws.RegionUse) string { return u.Profile })) {
		own := slices.DeleteFunc(slices.Clone(survey), func(u aws.RegionUse) bool { return u.Profile != profile })
		account := s.bareBoard(own[0].Target, "")
		account.Target.Region = "all Regions"
		fmt.Fprintf(table, "\n%s\n", mask(checkHeading(profile, account)))
		for _, u := range own.With(aws.RegionInUse) {
			fmt.Fprintf(table, "  in use\t%s\t%s\n", u.Target.Region, u.Summary(now))
		}
		if idle := own.With(aws.RegionIdle); len(idle) > 0 {
			fmt.Fprintf(table, "  idle\t%s\tno ECS calls in the last day\n", words.Count(len(idle), "Region"))
		}
		for _, group := range own.With(aws.RegionFailed, aws.RegionDenied).ByReason() {
			fmt.Fprintf(table, "  unchecked\t%s\t%s: %s\n", words.Count(len(group), "Region"), mask(group[0].Detail), strings.Join(group.Regions(), ", "))
		}
	}
}
