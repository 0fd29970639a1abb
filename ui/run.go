// Package ui is the terminal console. It shows the snapshots of an [Engine] and turns
// keys into the [model.View] to ask for next; it knows nothing of where the data comes from.
package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
)

// Engine answers the console's questions. Its methods may be called at the same time.
type Engine interface {
	Snapshot(model.View) *model.Snapshot
	Find(text string, privacy model.Privacy) []model.Match
}

// Action is an extra key, such as the demo's launch wave.
type Action struct {
	Key, Help string
	Do        func()
}

// Options say how the console starts.
type Options struct {
	View   model.View // the window, horizon and privacy
	Replay bool       // the data is saved: open paused at its worst moment
	Label  string     // shown in the header, such as "DEMO" or a file's name

	ASCII bool // draw with ASCII only
	Mouse bool // take clicks and the wheel, at the cost of the terminal's own text selection
	Bell  bool // ring when a bucket turns at risk

	Actions []Action
	// Save writes a report of a view and returns where. Without it there is no key to save.
	Save func(model.View) (path string, err error)

	In  io.Reader // if nil, standard input, or the terminal when that is a pipe
	Out io.Writer // if nil, standard output
}

// Run shows the console until the user quits or ctx ends, and returns the view last on screen.
func Run(ctx context.Context, engine Engine, opts Options) (model.View, error) {
	settings := []tea.ProgramOption{tea.WithContext(ctx)}
	if opts.In != nil && opts.In != os.Stdin {
		settings = append(settings, tea.WithInput(opts.In))
	}
	if opts.Out != nil {
		settings = append(settings, tea.WithOutput(opts.Out))
	}
	console := newApp(engine, opts)
	_, err := tea.NewProgram(console, settings...).Run()
	if err != nil && ctx.Err() == nil && !errors.Is(err, tea.ErrInterrupted) {
		return console.view(), fmt.Errorf("console: %w", err)
	}
	return console.view(), nil
}
