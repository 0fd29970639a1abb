package ui

import (
	"slices"

	"github.com/headroom/headroom/ui/draw"
)

// footer shows a recent notice, or else as many of the keys that matter now as fit.
func (a *App) footer(s scene) draw.Line {
	if a.prompt != nil {
		return a.promptLine()
	}
	if a.noticeLeft > 0 {
		return draw.Concat(draw.Blank(1), a.notice)
	}
	hints, always := a.top().hints(s), []hint{hintFor(keys.help, "help"), hintFor(keys.quit, "quit")}
	if t, ok := a.top().(interface{ typing() bool }); ok && t.typing() {
		always = []hint{hintFor(keys.interrupt, "quit")}
	} else if a.top() == screen(a.buckets) {
		hints = slices.Insert(hints, 1, a.urgentHints()...)
	}
	hints = slices.DeleteFunc(hints, func(h hint) bool { return slices.Contains(missingKeys(a.opts), h.key) })
	var left, right draw.Line
	for _, h := range always {
		right = draw.Concat(right, draw.Blank(1), a.spell(h).line(), draw.Blank(1))
	}
	for _, h := range hints {
		next := draw.Concat(left, draw.Blank(1), a.spell(h).line(), draw.Blank(1))
		if next.Width()+right.Width() > a.size.Width {
			break
		}
		left = next
	}
	return draw.Concat(left, draw.Blank(a.size.Width-left.Width()-right.Width()), right.TrimEnd())
}

// urgentHints are the way out of the past, and the keys that only this run has.
func (a *App) urgentHints() []hint {
	var hints []hint
	if !a.cursor.following() {
		toggle := hintFor(keys.pause, "pause")
		if a.cursor.paused {
			toggle.does = "play"
		}
		if !a.cursor.replay {
			hints = append(hints, hintFor(keys.latest, "now"))
		}
		hints = append(hints, toggle, timeHint)
	}
	for _, action := range a.opts.Actions {
		hints = append(hints, hint{action.Key, action.Help})
	}
	return hints
}

// spell names the letter keys in place of arrows, which ASCII has no signs for.
func (a *App) spell(h hint) hint {
	if letters, ok := map[string]string{selectHint.key: "j/k", timeHint.key: "h/l"}[h.key]; ok && a.opts.ASCII {
		h.key = letters
	}
	return h
}
