package ui

import (
	"slices"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/screen"
)

// footer shows a recent message, or else as many of the keys that matter now as fit.
func (a *App) footer(s screen.Scene) draw.Line {
	if a.prompt != nil {
		return a.promptLine()
	}
	if a.messageLeft > 0 {
		return draw.Concat(draw.Blank(1), a.message)
	}
	hints, always := a.top().Hints(s), []keys.Hint{{Key: screen.HelpKey, Does: "help"}, keys.HintFor(keys.Quit, "quit")}
	if a.top().Typing() {
		always = []keys.Hint{keys.HintFor(keys.Interrupt, "quit")}
	} else if len(a.stack) == 1 {
		hints = a.withDemoHints(slices.Insert(hints, 1, a.urgentHints()...))
		if a.opts.Picks != "" {
			always = slices.Insert(always, 0, keys.HintFor(keys.Switch, "switch"))
		}
	} else if _, points := a.top().(screen.Pointer); points && a.opts.Demo != nil {
		hints = slices.Insert(hints, 1, keys.HintFor(keys.Fix, "apply fix"))
	}
	hints = slices.DeleteFunc(hints, func(h keys.Hint) bool { return !a.opts.offers(h.Key) })
	var left, right draw.Line
	for _, h := range always {
		right = draw.Concat(right, draw.Blank(1), a.spell(h).Line(), draw.Blank(1))
	}
	for _, h := range hints {
		next := draw.Concat(left, draw.Blank(1), a.spell(h).Line(), draw.Blank(1))
		if next.Width()+right.Width() > a.size.Width {
			break
		}
		left = next
	}
	return draw.Concat(left, draw.Blank(a.size.Width-left.Width()-right.Width()), right.TrimEnd())
}

// urgentHints are the way out of the past.
func (a *App) urgentHints() []keys.Hint {
	var hints []keys.Hint
	if !a.cursor.following() {
		toggle := keys.HintFor(keys.Pause, "pause")
		if a.cursor.paused {
			toggle.Does = "play"
		}
		if !a.cursor.replay {
			hints = append(hints, keys.HintFor(keys.Latest, "back to now"))
		}
		hints = append(hints, toggle, keys.TimeHint)
	}
	return hints
}

// spell names the letter keys in place of arrows, which ASCII has no signs for.
func (a *App) spell(h keys.Hint) keys.Hint {
	if letters, ok := map[string]string{keys.SelectHint.Key: "j/k", keys.TimeHint.Key: "h/l"}[h.Key]; ok && a.opts.ASCII {
		h.Key = letters
	}
	return h
}
