package engine

import (
	"context"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/model"
)

// History says how live runs keep what they read. A nil History keeps nothing.
type History struct {
	Limits  history.Limits
	Privacy model.Privacy
}

// begin has the feeds of config start from the history, which goes to add as they name their accounts.
// The run, which is nil without a history, must Keep those feeds. Call trim when they have ended.
func (h *History) begin(ctx context.Context, config *aws.Config, add func(model.Batch) error) (run *history.Run, trim func()) {
	if h == nil {
		return nil, func() {}
	}
	store, err := h.open(*config)
	if err != nil {
		_ = add(model.Batch{Warnings: []string{history.WriteWarning(err)}}) // the feeds' first batch meets the same error
	}
	if store == nil {
		return nil, func() {}
	}
	options := history.RunOptions{Scope: history.Scope{Targets: config.Targets(), Regions: aws.RegionFilter(config.Regions)}, Window: config.Window, Add: add}
	if config.Follow {
		options.MostCalls = history.MostCalls
	}
	run = store.Begin(ctx, options)
	config.Held = run.Held
	return run, store.Trim
}

func (h *History) open(config aws.Config) (*history.Store, error) {
	dir, err := history.Dir()
	if err != nil {
		return nil, err
	}
	return history.Open(history.Options{Dir: dir, Endpoint: config.Endpoint(), Limits: h.Limits, Privacy: h.Privacy, Now: config.Now})
}
