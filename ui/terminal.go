package ui

import (
	"io"
	"sync"

	tea "charm.land/bubbletea/v2"
)

// loan is a function that needs the terminal to itself, such as a prompt for an MFA code.
type loan struct {
	use   func() error // runs once, however often it is called
	done  chan struct{}
	ended <-chan struct{} // the console has
}

// Run does not wait for an answer once the console has ended, or Ctrl+C at a prompt would not quit.
func (l loan) Run() error {
	go func() {
		_ = l.use() // the borrower gets the same error
		close(l.done)
	}()
	l.wait()
	return nil
}

func (l loan) wait() {
	select {
	case <-l.done:
	case <-l.ended:
	}
}

func (loan) SetStdin(io.Reader)  {}
func (loan) SetStdout(io.Writer) {}
func (loan) SetStderr(io.Writer) {}

// lender returns a function that runs another while the console has left the screen. Once the program has ended
// there is nothing to leave.
func lender(program *tea.Program, ended <-chan struct{}) func(use func() error) error {
	return func(use func() error) error {
		l := loan{sync.OnceValue(use), make(chan struct{}), ended}
		program.Send(l)
		l.wait()
		return l.use()
	}
}
