package ui

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestRunReturnsTheLastView(t *testing.T) {
	last, err := Run(t.Context(), &Subject{Engine: live}, Terminal{In: strings.NewReader("H+q"), Out: &bytes.Buffer{}})
	view := last.View
	if err != nil || !view.Window.To.Equal(ago(time.Minute)) || view.ChartSpan != 5*time.Minute {
		t.Errorf("Run = %+v, %v", view, err)
	}
}

func TestRunEndsQuietlyWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, &Subject{Engine: live}, Terminal{In: strings.NewReader(""), Out: io.Discard}); err != nil {
		t.Error(err)
	}
}

func TestTheTerminalIsLentWhileRunningAndAfter(t *testing.T) {
	keyboard, typist, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	defer typist.Close()
	wrongCode, results := errors.New("wrong code"), make(chan error, 1)
	var lend func(func() error) error
	_, err = Run(t.Context(), &Subject{Engine: live}, Terminal{In: keyboard, Out: io.Discard, Lend: func(withTerminal func(func() error) error) {
		lend = withTerminal
		go func() {
			results <- withTerminal(func() error { return wrongCode })
			_, _ = typist.WriteString("q")
		}()
	}})
	if during, after := <-results, lend(func() error { return wrongCode }); err != nil || !errors.Is(during, wrongCode) || !errors.Is(after, wrongCode) {
		t.Errorf("Run = %v; the loans gave %v and %v", err, during, after)
	}
}
