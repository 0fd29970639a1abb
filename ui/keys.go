package ui

import (
	"math"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
)

// keyMap is every key of the console. The help screen and the footer are made from it;
// neighbours with the same description share a row of the help.
type keyMap struct {
	up, down, pageUp, pageDown, top, bottom, open, back key.Binding
	filter, sort, reverse, showAll, remedy              key.Binding

	buckets, callers, incidents, launches, trend, plan, accounts, data, find, help key.Binding
	nextBoard, previousBoard                                                       key.Binding

	pause, secondBack, secondOn, minuteBack, minuteOn      key.Binding
	hourBack, hourOn, goTo, nextIncident, previousIncident key.Binding
	slower, faster, latest, zoomIn, zoomOut                key.Binding

	copy, copySummary, save, suspend, quit, interrupt key.Binding
}

func bind(label, help string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, help))
}

var keys = keyMap{
	up:       bind("up/k", "move", "up", "k"),
	down:     bind("down/j", "move", "down", "j"),
	pageUp:   bind("pgup", "move a page", "pgup", "ctrl+b", "ctrl+u"),
	pageDown: bind("pgdn", "move a page", "pgdown", "ctrl+f", "ctrl+d"),
	top:      bind("g", "first, last row", "g", "home"),
	bottom:   bind("G", "first, last row", "G", "end"),
	open:     bind("enter", "open the row; back, clear", "enter"),
	back:     bind("esc", "open the row; back, clear", "esc"),
	filter:   bind("/", "filter; !word leaves out", "/"),
	sort:     bind("s", "next order, reverse it", "s"),
	reverse:  bind("S", "next order, reverse it", "S"),
	showAll:  bind("a", "all buckets, all accounts", "a"),
	remedy:   bind("1-9", "chart another fix", "1", "2", "3", "4", "5", "6", "7", "8", "9"),

	buckets:       bind("b", "buckets", "b"),
	callers:       bind("c", "callers, in all buckets", "c"),
	launches:      bind("u", "launches, other services", "u"),
	trend:         bind("t", "trend over the weeks", "t"),
	incidents:     bind("i", "incidents and fixes", "i"),
	plan:          bind("p", "plan: will a job fit?", "p"),
	accounts:      bind("o", "overview of accounts", "o"),
	data:          bind("d", "data: feeds, warnings", "d"),
	find:          bind("f", "find a request or error", "f"),
	help:          bind("?", "this help", "?"),
	nextBoard:     bind("tab", "next, previous account", "tab"),
	previousBoard: bind("shift+tab", "next, previous account", "shift+tab"),

	pause:            bind("space", "pause or play", "space"),
	secondBack:       bind("left", "a second back, on", "left", "h"),
	secondOn:         bind("right", "a second back, on", "right", "l"),
	minuteBack:       bind("H", "a minute back, on", "shift+left", "H"),
	minuteOn:         bind("L", "a minute back, on", "shift+right", "L"),
	hourBack:         bind("{", "an hour back, on", "{"),
	hourOn:           bind("}", "an hour back, on", "}"),
	goTo:             bind("@", "go to a time", "@"),
	nextIncident:     bind("n", "next, previous incident", "n", "]"),
	previousIncident: bind("N", "next, previous incident", "N", "["),
	slower:           bind("<", "play slower, faster", "<", ","),
	faster:           bind(">", "play slower, faster", ">", "."),
	latest:           bind("r", "return to now", "r"),
	zoomIn:           bind("+", "zoom: a minute to a day", "+", "="),
	zoomOut:          bind("-", "zoom: a minute to a day", "-", "_"),

	copy:        bind("y", "copy the row, the summary", "y"),
	copySummary: bind("Y", "copy the row, the summary", "Y"),
	save:        bind("e", "save view as a report", "e", "ctrl+s"),
	suspend:     bind("ctrl+z", "suspend", "ctrl+z"),
	quit:        bind("q", "quit", "q"),
	interrupt:   bind("ctrl+c", "quit", "ctrl+c"),
}

// keyGroup is a titled part of the help screen.
type keyGroup struct {
	title    string
	bindings []key.Binding
}

func (k keyMap) groups() []keyGroup {
	return []keyGroup{
		{"Screens", []key.Binding{
			k.buckets, k.callers, k.incidents, k.launches, k.trend, k.plan, k.accounts, k.data, k.find, k.nextBoard, k.previousBoard,
		}},
		{"Time", []key.Binding{
			k.pause, k.secondBack, k.secondOn, k.minuteBack, k.minuteOn, k.hourBack, k.hourOn, k.goTo, k.nextIncident, k.previousIncident,
			k.slower, k.faster, k.latest, k.zoomIn, k.zoomOut,
		}},
		{"Lists", []key.Binding{k.up, k.down, k.pageUp, k.pageDown, k.top, k.bottom, k.open, k.back, k.filter, k.sort, k.reverse, k.showAll, k.remedy}},
		{"Console", []key.Binding{k.copy, k.copySummary, k.save, k.suspend, k.quit, k.interrupt}},
	}
}

// pageRows is how far a page key moves.
const pageRows = 10

// motion returns how many rows a key moves down, or 0.
func motion(msg tea.KeyPressMsg) int {
	switch {
	case key.Matches(msg, keys.up):
		return -1
	case key.Matches(msg, keys.down):
		return 1
	case key.Matches(msg, keys.pageUp):
		return -pageRows
	case key.Matches(msg, keys.pageDown):
		return pageRows
	case key.Matches(msg, keys.top):
		return -math.MaxInt16
	case key.Matches(msg, keys.bottom):
		return math.MaxInt16
	}
	return 0
}

// isVerticalArrow tells the arrows from j and k, which are letters while text is being typed.
func isVerticalArrow(msg tea.KeyPressMsg) bool {
	return msg.Code == tea.KeyUp || msg.Code == tea.KeyDown
}

// hint is a key as the footer offers it.
type hint struct{ key, does string }

func hintFor(b key.Binding, does string) hint { return hint{b.Help().Key, does} }

var (
	selectHint = hint{"↑↓", "select"}
	scrollHint = hint{"↑↓", "scroll"}
	timeHint   = hint{"←→", "time"}
	backHint   = hintFor(keys.back, "back")
)

// line draws the hint. A click on it presses its key, if that is one character.
func (h hint) line() draw.Line {
	l := draw.Text(draw.Accent|draw.Bold, h.key).Add(draw.Muted, " "+h.does)
	if len(h.key) == 1 {
		return l.OnClick(h.press())
	}
	return l
}

func (h hint) press() tea.KeyPressMsg { return tea.KeyPressMsg{Code: rune(h.key[0]), Text: h.key} }
