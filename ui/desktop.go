package ui

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/headroom/headroom/internal/lists"
)

// notification is an App's request to tell the desktop.
type notification struct{ title, body string }

// desktop sends notifications through the terminal. Bubble Tea sends none to a terminal that it cannot identify,
// which is every one behind both tmux and SSH. Those get OSC 9, which a terminal either shows or ignores.
type desktop struct {
	env     tea.EnvMsg
	waiting []notification // for Bubble Tea to say whether it knows the terminal
}

func (d *desktop) notify(n notification) tea.Cmd {
	d.waiting = append(d.waiting, n)
	return tea.RequestNotificationSupport
}

// send takes Bubble Tea's answer.
func (d *desktop) send(identified bool) tea.Cmd {
	waiting := d.waiting
	d.waiting = nil
	return tea.Batch(lists.Map(waiting, func(n notification) tea.Cmd {
		if identified {
			return tea.Notify(n.title, n.body)
		}
		return tea.Raw(d.osc9(n))
	})...)
}

func (d *desktop) osc9(n notification) string {
	const screenChunk = 768 // the longest string that GNU screen passes on
	sequence := ansi.Notify(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == ';' { // either could end the text
			return ' '
		}
		return r
	}, n.title+": "+n.body))
	switch {
	case strings.HasPrefix(d.env.Getenv("TERM"), "linux"): // the kernel's console may print it
		return ""
	case d.env.Getenv("TMUX") != "":
		return ansi.TmuxPassthrough(sequence)
	case d.env.Getenv("STY") != "":
		return ansi.ScreenPassthrough(sequence, screenChunk)
	}
	return sequence
}
