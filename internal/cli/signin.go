package cli

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/model"
)

func (inv *invocation) awsConfig() (aws.Config, error) {
	config := aws.Config{
		Profiles: inv.Profiles, Regions: inv.Regions, Notice: inv.notify, Terminal: inv.lendTerminal, HTTPClient: inv.httpClient,
		Mask:            inv.screenPrivacy().Text,
		AthenaWorkgroup: inv.AthenaWorkgroup, AthenaOutput: inv.AthenaOutput,
		Rules: inv.rules, Only: inv.only, Routine: inv.routine, First: func(model.Target) []string { return inv.interest.first(inv.only) },
	}
	for _, text := range inv.Sources {
		source, err := aws.ParseSource(text)
		if err != nil {
			return config, usageError{err}
		}
		config.Sources = append(config.Sources, source)
	}
	var err error
	config.Debug, err = inv.openDebugLog()
	return config, err
}

// notify tells of what the run costs or consumes: in the console at once, and on standard error when that is free.
func (inv *invocation) notify(text string) {
	inv.stderr.pin(text)
	inv.tell(text)
}

// lendTerminal clears the screen of the console or a progress bar while the user may be asked something.
func (inv *invocation) lendTerminal(_ context.Context, use func() error) error {
	if suspended := inv.console.Load(); suspended != nil {
		return (*suspended)(use)
	}
	defer inv.stderr.hold()()
	return use()
}

func connecting() (float64, string) { return -1, "Connecting to AWS; Ctrl+C stops" }

// signIn gets each profile's credentials and account, and AWS's time.
func (inv *invocation) signIn(ctx context.Context) (aws.Config, error) {
	config, err := inv.awsConfig()
	if err != nil {
		return config, err
	}
	defer inv.stderr.showProgress(connecting)()
	return inv.signInForWindow(ctx, config)
}

// signInForWindow signs in, and gets any leave that reading the live window needs.
func (inv *invocation) signInForWindow(ctx context.Context, config aws.Config) (aws.Config, error) {
	config, err := aws.SignIn(ctx, config)
	if err == nil {
		config.Window, err = inv.liveWindow(config.Now())
	}
	if err != nil {
		return config, err
	}
	return inv.allowScans(ctx, config)
}

// signInOnTime is signIn within --timeout, and returns when that runs out.
func (inv *invocation) signInOnTime(ctx context.Context) (aws.Config, time.Time, error) {
	return inv.onTime(ctx, inv.signInForWindow)
}

// onTime runs a sign-in within --timeout, and returns when that runs out. It starts afresh once the user has been asked something.
func (inv *invocation) onTime(ctx context.Context, signIn func(context.Context, aws.Config) (aws.Config, error)) (config aws.Config, deadline time.Time, err error) {
	if config, err = inv.awsConfig(); err != nil {
		return config, deadline, err
	}
	signing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var started atomic.Pointer[time.Time]
	started.Store(new(time.Now()))
	timer := time.AfterFunc(inv.timeout, func() { stop(context.DeadlineExceeded) })
	defer timer.Stop()
	config.Terminal = func(ctx context.Context, use func() error) error {
		if timer.Stop() {
			defer func() { started.Store(new(time.Now())); timer.Reset(inv.timeout) }()
		}
		return inv.lendTerminal(ctx, use)
	}
	defer inv.stderr.showProgress(connecting)()
	if config, err = signIn(signing, config); signing.Err() != nil {
		err = context.Cause(signing)
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return config, started.Load().Add(inv.timeout), err
}
