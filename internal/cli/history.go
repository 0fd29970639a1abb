package cli

import (
	"context"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/model"
)

// beginHistory has the feeds of config start from the history, which goes to add as they name their accounts.
// Its result, which is nil without a history, must Keep those feeds.
func (inv *invocation) beginHistory(ctx context.Context, config *aws.Config, add func(model.Batch) error) *history.Run {
	store, err := inv.openHistory(*config)
	if err != nil {
		_ = add(model.Batch{Warnings: []string{history.WriteWarning(err)}}) // the feeds' first batch meets the same error
	}
	if store == nil {
		return nil
	}
	options := history.RunOptions{Scope: scopeOf(*config), Window: config.Window, Add: add}
	if config.Follow {
		options.MostCalls = history.MostCalls
	}
	run := store.Begin(ctx, options)
	config.Held = run.Held
	inv.atExit = append(inv.atExit, func() error { store.Trim(); return nil })
	return run
}

// openHistory returns nil under --no-history.
func (inv *invocation) openHistory(config aws.Config) (*history.Store, error) {
	if inv.noHistory {
		return nil, nil
	}
	dir, err := history.Dir()
	if err != nil {
		return nil, err
	}
	return history.Open(history.Options{
		Dir: dir, Endpoint: config.Endpoint(), Limits: inv.historyLimits, Privacy: inv.historyPrivacy(), Now: config.Now,
	})
}

func scopeOf(config aws.Config) history.Scope {
	return history.Scope{Targets: config.Targets(), Regions: config.Regions}
}
