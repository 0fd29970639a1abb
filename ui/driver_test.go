package ui

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/ui/draw"
)

// driver runs an App without a terminal or real time: commands run at once, and ticks come from wait.
type driver struct {
	testing.TB
	*App
	root      *console // if set, it is driven in place of an App
	now       time.Time
	bells     int
	notified  []string // the titles of desktop notifications
	quit      bool
	clipboard string
}

func open(tb testing.TB, engine Engine, opts Options, width, height int) *driver {
	d := &driver{TB: tb, App: newApp(tb.Context(), engine, opts), now: noon}
	d.every = func(time.Duration, func(time.Time) tea.Msg) tea.Cmd { return nil }
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func (d *driver) model() tea.Model {
	if d.root != nil {
		return d.root
	}
	return d.App
}

func (d *driver) start() *driver {
	d.send(d.Init()())
	return d
}

func (d *driver) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			d.send(cmd())
		}
	case tea.RawMsg:
		d.bells++
	case notification:
		d.notified = append(d.notified, msg.title)
	case tea.QuitMsg:
		d.quit = true
	default:
		if reflect.TypeOf(msg) == reflect.TypeOf(tea.SetClipboard("")()) {
			d.clipboard = fmt.Sprint(msg)
		}
		if _, cmd := d.model().Update(msg); cmd != nil {
			d.send(cmd())
		}
	}
}

var namedKeys = map[string]tea.KeyPressMsg{
	"up": {Code: tea.KeyUp}, "down": {Code: tea.KeyDown}, "left": {Code: tea.KeyLeft}, "right": {Code: tea.KeyRight},
	"enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape}, "tab": {Code: tea.KeyTab}, "pgdown": {Code: tea.KeyPgDown},
	"space": {Code: tea.KeySpace, Text: " "}, "backspace": {Code: tea.KeyBackspace}, "ctrl+c": {Code: 'c', Mod: tea.ModCtrl},
}

// press takes words: the name of a key, or else characters to type.
func (d *driver) press(script string) *driver {
	for word := range strings.FieldsSeq(script) {
		if named, ok := namedKeys[word]; ok {
			d.send(named)
			continue
		}
		for _, r := range word {
			d.send(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return d
}

// wait lets some time pass between two ticks.
func (d *driver) wait(elapsed time.Duration) *driver {
	d.send(tickMsg(d.now))
	d.now = d.now.Add(elapsed)
	d.send(tickMsg(d.now))
	return d
}

func (d *driver) screen() string { return ansi.Strip(d.model().View().Content) }

// find returns the first place on screen that shows a text.
func (d *driver) find(text string) (x, y int) {
	d.Helper()
	before, _, _ := strings.Cut(d.shows(text).screen(), text)
	return ansi.StringWidth(before[strings.LastIndex(before, "\n")+1:]), strings.Count(before, "\n")
}

func (d *driver) click(text string) *driver {
	d.Helper()
	x, y := d.find(text)
	d.send(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft})
	return d
}

// ink is that in which a text starts.
func (d *driver) ink(text string) draw.Ink {
	d.Helper()
	x, y := d.find(text)
	return d.frame[y].At(x).Ink
}

func (d *driver) shows(texts ...string) *driver {
	d.Helper()
	for _, text := range texts {
		if screen := d.screen(); !strings.Contains(screen, text) {
			d.Fatalf("no %q in\n%s", text, screen)
		}
	}
	return d
}

func (d *driver) lacks(text string) *driver {
	d.Helper()
	if screen := d.screen(); strings.Contains(screen, text) {
		d.Fatalf("%q should not be in\n%s", text, screen)
	}
	return d
}

// inOrder checks that the texts first appear on screen one after the other.
func (d *driver) inOrder(texts ...string) *driver {
	d.Helper()
	screen := d.shows(texts...).screen()
	if !slices.IsSortedFunc(texts, func(a, b string) int { return strings.Index(screen, a) - strings.Index(screen, b) }) {
		d.Fatalf("%q are not in that order in\n%s", texts, screen)
	}
	return d
}

// row returns the first row on screen that shows a text.
func (d *driver) row(text string) string {
	d.Helper()
	rows := strings.Split(d.shows(text).screen(), "\n")
	return rows[slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, text) })]
}

// cells is the first row that shows a text, with single spaces.
func (d *driver) cells(text string) string {
	d.Helper()
	return strings.Join(strings.Fields(d.row(text)), " ")
}
