package alert

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
)

// Title says how things stood at the last snapshot, in a few words. The state comes first, since a tab shows little.
func (t *Tracker) Title() string { return t.title }

// titleOf names the worst trouble that has not recovered, whether or not it has been told yet.
func (t *Tracker) titleOf(s *model.Snapshot, signs []sign) string {
	var worst sign
	var worstKind Kind
	troubled := map[model.Target]bool{}
	for _, g := range signs {
		var kind Kind
		if w := t.waiting[g.Key]; !w.vague {
			kind = w.kind
		}
		if r := t.records[g.Key]; r != nil && r.Kind.rank() > kind.rank() {
			kind = r.Kind
		}
		if kind != "" {
			troubled[g.Target] = true
		}
		if kind.rank() > worstKind.rank() {
			worst, worstKind = g, kind
		}
	}
	if worstKind == "" {
		return calmTitle(s, signs)
	}
	title := strings.ToUpper(worstKind.word()) + ": " + worst.what()
	if len(troubled) > 1 {
		title += fmt.Sprintf(" +%d", len(troubled)-1)
	}
	return title
}

// calmTitle is for when nothing is left to tell. The window may still hold trouble that is over.
func calmTitle(s *model.Snapshot, signs []sign) string {
	state := s.State
	for _, g := range signs {
		if g.standing == Blind || g.board != nil && g.board.State == model.StateUnknown {
			state = model.StateUnknown
		}
	}
	switch {
	case present.Troubled(state):
		return Recovered.word()
	case state == model.StateUnknown && s.Loading():
		return "loading"
	case present.Fine(state) && len(s.Boards) > 0:
		return present.BoardStatus(&s.Boards[0]).Word
	}
	return present.StateStatus(state).Word
}
