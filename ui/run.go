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
)

// Subject is what the console shows at one time: a live run, a scenario or saved data.
type Subject struct {
	Engine Engine // nil until something is picked
	Options
}

// Terminal is what outlasts a subject.
type Terminal struct {
	// Picker, if set, offers other subjects. It must be set if the first has no engine.
	Picker Picker
	// Lend, if set, is given a function that runs another with the terminal to itself, such as a prompt
	// for an MFA code. That may be called from any other goroutine, also after the console has ended.
	Lend func(withTerminal func(use func() error) error)

	In  io.Reader // if nil, standard input, or the terminal when that is a pipe
	Out io.Writer // if nil, standard output
}

// Run shows the console until the user quits or ctx ends. It returns the subject last on screen, with the view that it had there.
func Run(ctx context.Context, first *Subject, t Terminal) (Subject, error) {
	settings := []tea.ProgramOption{tea.WithContext(ctx)}
	if t.In != nil && t.In != os.Stdin {
		settings = append(settings, tea.WithInput(t.In))
	}
	if t.Out != nil {
		settings = append(settings, tea.WithOutput(t.Out))
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	root := newConsole(running, first, t.Picker, tea.Every)
	program := tea.NewProgram(root, settings...)
	if t.Lend != nil {
		t.Lend(lender(program, running.Done()))
	}
	_, err := program.Run()
	if err != nil && ctx.Err() == nil && !errors.Is(err, tea.ErrInterrupted) {
		return root.last(), fmt.Errorf("console: %w", err)
	}
	return root.last(), nil
}
