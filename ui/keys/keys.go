// Package keys is the console's key map, from which the help screen and the footer's hints are made.
// The keys that open screens are in the console's table of screens.
package keys

import (
	"math"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

func bind(label, help string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, help))
}

// Bindings that are neighbours in a [Group] and have the same description share a row of the help.
var (
	Up       = bind("up/k", "move", "up", "k")
	Down     = bind("down/j", "move", "down", "j")
	PageUp   = bind("pgup", "move a page", "pgup", "ctrl+b", "ctrl+u")
	PageDown = bind("pgdn", "move a page", "pgdown", "ctrl+f", "ctrl+d")
	top      = bind("g", "first, last row", "g", "home")
	bottom   = bind("G", "first, last row", "G", "end")
	Open     = bind("enter", "open the selected row", "enter")
	Back     = bind("esc", "go back, or clear", "esc", "alt+esc") // two quick presses reach us as alt+esc
	Filter   = bind("/", "filter (!word excludes)", "/")
	Sort     = bind("s", "sort, reverse the order", "s")
	Reverse  = bind("S", "sort, reverse the order", "S")
	ShowAll  = bind("a", "show hidden rows", "a")
	Remedy   = bind("1-9", "pick an incident's fix", "1", "2", "3", "4", "5", "6", "7", "8", "9")
	Draft    = bind("A", "request to AWS Support", "A")

	NextBoard     = bind("tab", "next, previous account", "tab")
	PreviousBoard = bind("shift+tab", "next, previous account", "shift+tab")
	Switch        = bind(":", "switch", ":")

	Pause            = bind("space", "pause or play", "space")
	SecondBack       = bind("left", "back, forward a second", "left", "h")
	SecondOn         = bind("right", "back, forward a second", "right", "l")
	MinuteBack       = bind("H", "back, forward a minute", "shift+left", "H")
	MinuteOn         = bind("L", "back, forward a minute", "shift+right", "L")
	HourBack         = bind("{", "back, forward an hour", "{")
	HourOn           = bind("}", "back, forward an hour", "}")
	GoTo             = bind("@", "go to a time", "@")
	NextIncident     = bind("n", "next, previous incident", "n", "]")
	PreviousIncident = bind("N", "next, previous incident", "N", "[")
	Slower           = bind("<", "play slower, faster", "<", ",")
	Faster           = bind(">", "play slower, faster", ">", ".")
	Latest           = bind("r", "return to now", "r")
	ZoomIn           = bind("+", "zoom charts in, out", "+", "=")
	ZoomOut          = bind("-", "zoom charts in, out", "-", "_")

	Copy        = bind("y", "copy the row, the summary", "y")
	CopySummary = bind("Y", "copy the row, the summary", "Y")
	Save        = bind("e", "save a report", "e", "ctrl+s")
	Suspend     = bind("ctrl+z", "suspend", "ctrl+z")
	Quit        = bind("q", "quit", "q")
	Interrupt   = bind("ctrl+c", "quit", "ctrl+c")

	Fix         = bind("F", "apply the fix on show", "F")
	Raise       = bind("R", "double the selected limit", "R")
	LessTraffic = bind("(", "less, more traffic", "(")
	MoreTraffic = bind(")", "less, more traffic", ")")
	Wave        = bind("w", "start a launch wave", "w")
	Sweep       = bind("x", "start a sweep", "x")
)

// Simulation returns the keys that only the demo has.
func Simulation() []key.Binding {
	return []key.Binding{Fix, Raise, LessTraffic, MoreTraffic, Wave, Sweep}
}

// Plain binds one key, which is also its label.
func Plain(name, help string) key.Binding { return bind(name, help, name) }

// Group is a titled part of the help screen.
type Group struct {
	Title    string
	Bindings []key.Binding
}

// Groups returns all the keys, after those that open screens.
func Groups(screens []key.Binding) []Group {
	return []Group{
		{"Screens", append(slices.Clone(screens), NextBoard, PreviousBoard)},
		{"Time", []key.Binding{
			Pause, SecondBack, SecondOn, MinuteBack, MinuteOn, HourBack, HourOn, GoTo, NextIncident, PreviousIncident,
			Slower, Faster, Latest, ZoomIn, ZoomOut,
		}},
		{"Lists", []key.Binding{Up, Down, PageUp, PageDown, top, bottom, Open, Back, Filter, Sort, Reverse, ShowAll, Remedy}},
		{"Console", []key.Binding{Copy, CopySummary, Save, Draft, Suspend, Quit, Interrupt}},
	}
}

// PageRows is how far a page key moves.
const PageRows = 10

// Motion returns how many rows a key moves down, or 0.
func Motion(msg tea.KeyPressMsg) int {
	switch {
	case key.Matches(msg, Up):
		return -1
	case key.Matches(msg, Down):
		return 1
	case key.Matches(msg, PageUp):
		return -PageRows
	case key.Matches(msg, PageDown):
		return PageRows
	case key.Matches(msg, top):
		return -math.MaxInt16
	case key.Matches(msg, bottom):
		return math.MaxInt16
	}
	return 0
}

// IsVerticalArrow tells the arrows from j and k, which are letters while text is being typed.
func IsVerticalArrow(msg tea.KeyPressMsg) bool {
	return msg.Code == tea.KeyUp || msg.Code == tea.KeyDown
}
