package keys

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
)

// Hint is a key as the footer offers it.
type Hint struct{ Key, Does string }

// HintFor offers a binding under a word that suits the place.
func HintFor(b key.Binding, does string) Hint { return Hint{b.Help().Key, does} }

// Hints that several screens offer.
var (
	SelectHint = Hint{"↑↓", "select"}
	ScrollHint = Hint{"↑↓", "scroll"}
	TimeHint   = Hint{"←→", "time"}
	ZoomHint   = Hint{"+ -", "zoom"}
	BackHint   = HintFor(Back, "back")
)

// Line draws the hint. A click on it presses its key, if that is one character.
func (h Hint) Line() draw.Line {
	l := draw.Text(draw.Accent|draw.Bold, h.Key).Add(draw.Muted, " "+h.Does)
	if len(h.Key) == 1 {
		return l.OnClick(Press(h.Key))
	}
	return l
}

// Press is the message of a key that is one character.
func Press(name string) tea.KeyPressMsg { return tea.KeyPressMsg{Code: rune(name[0]), Text: name} }
