package cli

import (
	"slices"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/model"
)

// reading is the result of reading saved data, or the live sources once.
type reading struct {
	traffic  *engine.Traffic
	snapshot *model.Snapshot // of the view that was asked for
	label    string          // where saved data came from
	// cutShort says why the live sources did not read the whole window, if they did not.
	cutShort    string
	interrupted bool
	// close ends a live run. It comes after the output, which need not wait for the history.
	close func()
}

func (r *reading) markCutShort(reason string) {
	warned := *r.snapshot
	warned.Warnings = slices.Concat([]string{reason}, warned.Warnings)
	r.snapshot, r.cutShort = &warned, reason
}

// status is what a command ends with once it has printed the reading.
func (r *reading) status() error {
	if r.interrupted {
		return exitStatus(exitFailed)
	}
	return nil
}
