// Package engine joins sources of data to the model: saved data that is read to its end, live sources with
// their history and recording, and the weeks that a trend needs. It knows nothing of commands or views.
package engine

import (
	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/engine/window"
	"github.com/headroom/headroom/model"
)

// Request says what is wanted of the data, wherever that comes from.
type Request struct {
	Window window.Window
	// Mirror and View have no window of their own. They are given Window once it has been placed.
	Mirror model.Options
	View   model.View
	// Interest says what live sources read first.
	Interest *Interest
	// Routine says that only the verdict is wanted, run after run, so live sources may read less and stop sooner.
	Routine bool
}

// Traffic is the calls that have been counted, and the view of them that was asked for.
type Traffic struct {
	Loop *loop.Loop
	View model.View
}

// NewTraffic returns an empty Traffic that keeps and shows a span.
func NewTraffic(r Request, span model.Span, o loop.Options) *Traffic {
	r.Mirror.Window, r.View.Window = span, span
	return &Traffic{loop.New(model.New(r.Mirror), o), r.View}
}

// Snapshot takes the view that was asked for.
func (t *Traffic) Snapshot() *model.Snapshot { return t.Loop.Snapshot(t.View) }

// aim tells the live sources which buckets to read, and which of them first.
func (r Request) aim(config aws.Config) aws.Config {
	config.Only, config.Routine = r.Mirror.Only, r.Routine
	config.First = func(model.Target) []string { return r.Interest.first(r.Mirror.Only) }
	return config
}
