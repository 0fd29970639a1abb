// Package ui is the terminal console. It shows the snapshots of an [Engine] and turns
// keys into the [model.View] to ask for next; it knows nothing of where the data comes from.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
)

// Run shows the console until the user quits or ctx ends, and returns the view last on screen.
func Run(ctx context.Context, engine Engine, opts Options) (model.View, error) {
	settings := []tea.ProgramOption{tea.WithContext(ctx)}
	if opts.In != nil && opts.In != os.Stdin {
		settings = append(settings, tea.WithInput(opts.In))
	}
	if opts.Out != nil {
		settings = append(settings, tea.WithOutput(opts.Out))
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	console := newApp(running, engine, opts)
	program := tea.NewProgram(console, settings...)
	if opts.Lend != nil {
		opts.Lend(lender(program, running.Done()))
	}
	_, err := program.Run()
	if err != nil && ctx.Err() == nil && !errors.Is(err, tea.ErrInterrupted) {
		return console.view(), fmt.Errorf("console: %w", err)
	}
	return console.view(), nil
}
