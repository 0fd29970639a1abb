package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/words"
)

// messages is standard error, shared by warnings, a progress bar and the console. It is safe for concurrent use.
type messages struct {
	out io.Writer
	// masks are those of the command line at first, and those of the settings once they are loaded.
	masks *masks
	// console, while one runs, takes it off the screen for as long as use runs.
	console atomic.Pointer[func(use func() error) error]
	told    sync.Map // the texts of tellOnce
	pinned  noticeBoard

	mu       sync.Mutex
	barWidth int // of the bar now on screen
	holds    int // by the console and by prompts; while there is any, lines wait and no bar is drawn
	held     []string
	zone     *time.Location // if set, each line starts with the time there
	standing func() string  // a notice that comes and goes; see stand
}

// tell writes a masked message.
func (m *messages) tell(text string) {
	for line := range strings.Lines(text) {
		m.line("headroom: " + m.masks.export().Text(strings.TrimSuffix(line, "\n")))
	}
}

// tellOnce is for what several accounts or Regions may each have to say.
func (m *messages) tellOnce(text string) {
	if _, told := m.told.LoadOrStore(text, nil); !told {
		m.tell(text)
	}
}

func (m *messages) warn(warnings ...string) {
	for _, warning := range warnings {
		m.tell("warning: " + warning)
	}
}

// notify tells of what the run costs or consumes: in the console at once, and on standard error when that is free.
func (m *messages) notify(text string) {
	m.pinned.pin(text)
	m.tell(text)
}

// warnOfLostSecret is for the end of a run, since a message may itself need the secret.
func (m *messages) warnOfLostSecret() {
	if err := m.masks.secretError(); err != nil {
		m.warn(fmt.Sprintf("The masks of this run will not match those of other runs, because their secret cannot be saved: %v. "+
			"Pass --no-history to do without it.", err))
	}
}

// lendTerminal clears the screen of the console or a progress bar while the user may be asked something.
func (m *messages) lendTerminal(_ context.Context, use func() error) error {
	if suspended := m.console.Load(); suspended != nil {
		return (*suspended)(use)
	}
	defer m.hold()()
	return use()
}

// stand has the console show a notice, as the newest, whenever it is not empty.
func (m *messages) stand(notice func() string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.standing = notice
}

func (m *messages) notices() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := m.pinned.all()
	if m.standing != nil {
		if text := m.standing(); text != "" {
			all = append(all, text)
		}
	}
	return all
}

// stampLines makes standard error a log.
func (m *messages) stampLines(zone *time.Location) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.zone = zone
}

func (m *messages) line(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.zone != nil {
		text = time.Now().In(m.zone).Format(time.RFC3339) + " " + text
	}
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

// showWait is showProgress for work whose length is not known.
func (m *messages) showWait(caption string) (stop func()) {
	return m.showProgress(func() (float64, string) { return -1, caption + "; Ctrl+C stops" })
}

// showMeter is showProgress for a read. onInterrupt says what Ctrl+C does.
func (m *messages) showMeter(meter *engine.Meter, onInterrupt string) (stop func()) {
	return m.showProgress(func() (float64, string) {
		p := meter.Progress()
		caption := words.Count(p.Records, "record") + " read; Ctrl+C " + onInterrupt
		if p.Reading != "" {
			caption += "; reading " + p.Reading
		}
		if p.Remaining >= time.Second {
			caption += fmt.Sprintf(", %s to go", p.Remaining.Round(time.Second))
		}
		return p.Share, caption
	})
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

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// terminalWidth is 0 for anything but a terminal that knows its size.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}
