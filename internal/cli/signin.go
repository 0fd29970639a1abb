package cli

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/config"
)

const connecting = "Connecting to AWS"

// awsConfig says what to read and as whom, and opens the debug log. It makes no network call.
func awsConfig(ctx context.Context, env environment, s settings, debug *outputFile) (c aws.Config, err error) {
	if err := checkDefaultRegions(ctx, s.config); err != nil {
		return c, err
	}
	c = aws.Config{
		Profiles: s.config.Profiles, Regions: s.config.Regions, Rules: s.config.Rules,
		AthenaWorkgroup: s.config.AthenaWorkgroup, AthenaOutput: s.config.AthenaOutput,
		Notice: env.stderr.notify, Terminal: env.stderr.lendTerminal, Mask: s.masks.screen().Text, HTTPClient: env.network,
	}
	if c.Sources, err = parseSources(s.config.Sources); err != nil {
		return c, err
	}
	log, err := debug.open(env)
	if log != nil {
		c.Debug = maskedLines{log, s.masks.export()}
	}
	return c, err
}

func parseSources(texts []string) (sources []aws.Source, err error) {
	for _, text := range texts {
		source, err := aws.ParseSource(text)
		if err != nil {
			return nil, usageError{err}
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// checkDefaultRegions refuses a malformed Region in the environment or a profile, if no other is named.
// The SDK takes those letter for letter, so their case counts.
func checkDefaultRegions(ctx context.Context, c config.Config) error {
	if len(aws.NamedRegions(c.Regions)) > 0 {
		return nil
	}
	for _, profile := range oneByOne(c.Profiles) {
		region := aws.DefaultRegion(ctx, strings.Join(profile, ""))
		if err := config.CheckRegion(region); region != "" && err != nil {
			return usagef("in your AWS settings, %w. Correct AWS_REGION, AWS_DEFAULT_REGION or the profile's region, or pass --region", err)
		}
	}
	return nil
}

// firstRegion returns the Region that a live run would read first, or "" if none is set.
func firstRegion(ctx context.Context, c config.Config) string {
	if named := aws.NamedRegions(c.Regions); len(named) > 0 {
		return named[0]
	}
	return aws.DefaultRegion(ctx, strings.Join(oneByOne(c.Profiles)[0], ""))
}

// oneByOne splits a list into lists of one. An empty list, which means the default, stays as one such.
func oneByOne(values []string) [][]string {
	if len(values) == 0 {
		return [][]string{nil}
	}
	return slices.Collect(slices.Chunk(values, 1))
}

// signInFunc is [aws.SignIn], perhaps followed by questions to the user.
type signInFunc func(context.Context, aws.Config) (aws.Config, error)

// signInWithin runs a sign-in within a timeout, and returns when that runs out. It starts afresh once the user has been asked something.
func signInWithin(ctx context.Context, stderr *messages, timeout time.Duration, c aws.Config, signIn signInFunc) (_ aws.Config, deadline time.Time, err error) {
	signing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var started atomic.Pointer[time.Time]
	started.Store(new(time.Now()))
	timer := time.AfterFunc(timeout, func() { stop(context.DeadlineExceeded) })
	defer timer.Stop()
	c.Timeout = timeout
	c.Terminal = func(ctx context.Context, use func() error) error {
		if timer.Stop() {
			defer func() { started.Store(new(time.Now())); timer.Reset(timeout) }()
		}
		return stderr.lendTerminal(ctx, use)
	}
	defer stderr.showWait(connecting)()
	if c, err = signIn(signing, c); signing.Err() != nil {
		err = context.Cause(signing)
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return c, started.Load().Add(timeout), err
}
