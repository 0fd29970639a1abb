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
		Profiles: inv.Profiles, Regions: inv.Regions, Notice: inv.tell, Terminal: inv.lendTerminal,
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

// lendTerminal clears the screen of the console or a progress bar while a credential helper may ask the user.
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
	return aws.SignIn(ctx, config)
}

// signInOnTime signs in within --timeout, and returns when that runs out. It starts afresh once a credential helper has had its turn.
func (inv *invocation) signInOnTime(ctx context.Context) (config aws.Config, deadline time.Time, err error) {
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
	if config, err = aws.SignIn(signing, config); signing.Err() != nil {
		err = context.Cause(signing)
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return config, started.Load().Add(inv.timeout), err
}
