package ui

import (
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestAnUnidentifiedTerminalGetsEachNotificationOnceAsText(t *testing.T) {
	for term, want := range map[string]string{"xterm": "\x1b]9;BLIND: a  ]0 b \a", "linux": ""} {
		d := desktop{env: tea.EnvMsg{"TERM=" + term}}
		d.notify(notification{"BLIND", "a\a\x1b]0;b\u009c"})
		if got := d.send(false)(); got != (tea.RawMsg{Msg: want}) {
			t.Errorf("%s was sent %q, want %q", term, got, want)
		}
		if d.send(true) != nil {
			t.Errorf("%s was notified again at a later answer", term)
		}
	}
}
