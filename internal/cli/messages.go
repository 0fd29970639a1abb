package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"
)

// messages is standard error, shared by warnings from any goroutine, a progress bar and the console.
type messages struct {
	out io.Writer

	mu       sync.Mutex
	barWidth int // of the bar now on screen
	holds    int // by the console and by prompts; while there is any, lines wait and no bar is drawn
	held     []string
	pinned   []string // for the console to show, oldest first
}

// pin adds a notice for the console, or renews one that it has.
func (m *messages) pin(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pinned = append(slices.DeleteFunc(m.pinned, func(was string) bool { return was == text }), text)
}

func (m *messages) notices() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.pinned)
}

func (m *messages) line(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holds > 0 {
		m.held = append(m.held, text)
		return
	}
	m.draw("")
	fmt.Fprintln(m.out, text)
}

// hold keeps lines back while something else has the screen.
func (m *messages) hold() (release func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.draw("")
	m.holds++
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.holds--; m.holds > 0 {
			return
		}
		for _, text := range m.held {
			fmt.Fprintln(m.out, text)
		}
		m.held = nil
	}
}

// draw replaces the bar on screen. It uses no escape codes, so that any terminal will do.
func (m *messages) draw(bar string) {
	if bar != "" || m.barWidth > 0 {
		fmt.Fprintf(m.out, "\r%-*s\r", m.barWidth, bar)
	}
	m.barWidth = len(bar)
}

// showProgress draws a bar on a terminal until it is told to stop. A short wait shows none.
// progress gives the share done, or a negative one when that is not known, and an ASCII caption.
func (m *messages) showProgress(progress func() (share float64, caption string)) (stop func()) {
	if !isTerminal(m.out) {
		return func() {}
	}
	done := make(chan struct{})
	redraw := func(bar string) {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.holds == 0 {
			m.draw(bar)
		}
	}
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer redraw("")
		for tick := time.Tick(150 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
				bar := progressBar(progress())
				if width := terminalWidth(m.out); width > 0 && len(bar) >= width {
					bar = bar[:width-1]
				}
				redraw(bar)
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}

func progressBar(share float64, caption string) string {
	const cells = 24
	if share < 0 {
		return caption
	}
	share = min(share, 1)
	filled := int(share * cells)
	return fmt.Sprintf("[%s%s] %3d%% %s", strings.Repeat("#", filled), strings.Repeat("-", cells-filled), int(100*share), caption)
}
