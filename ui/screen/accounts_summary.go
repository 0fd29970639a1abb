package screen

import (
	"slices"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
)

// stateCounts says how many boards are in each state, worst first.
func stateCounts(boards []*model.Board) draw.Line {
	var parts []draw.Line
	for _, state := range []model.State{model.StateThrottled, model.StateAtRisk, model.StateUnknown, model.StateOK, model.StateIdle} {
		if n := countOf(boards, func(b *model.Board) bool { return b.State == state }); n > 0 {
			parts = append(parts, draw.Text(StatusOf(state).Ink, count(n)+" "+StatusOf(state).Word))
		}
	}
	return draw.Joined(", ", parts...)
}

// troubledBoards are those out of focus that are not known to be fine, worst first.
func troubledBoards(s Scene) []*model.Board {
	return slices.DeleteFunc(lists.Pointers(s.Snapshot.Boards), func(b *model.Board) bool {
		return b == s.Board || present.Fine(b.State)
	})
}

// otherBoards is one row on the accounts and Regions that are not in focus: those in trouble by name, and a count of the rest.
func otherBoards(s Scene, width int) draw.Line {
	keysHint := draw.Concat(keys.HintFor(keys.NextBoard, "next").Line(), draw.Blank(2), keys.Hint{Key: AccountsKey, Does: "all"}.Line())
	rest := slices.DeleteFunc(lists.Pointers(s.Snapshot.Boards), func(b *model.Board) bool { return b == s.Board })
	row := muted("Elsewhere:")
	for _, b := range troubledBoards(s) {
		name := plain(s.Accounts().Name(b.Target))
		if slices.ContainsFunc(s.Snapshot.Boards, func(o model.Board) bool { return o.Target != b.Target && o.Target.Account == b.Target.Account }) {
			name = plain(words.Place(s.Accounts().Name(b.Target), b.Target.Region))
		}
		next := draw.Concat(row, draw.Blank(2), draw.Concat(s.listedStatus(b).Mark(), name).OnClick(Visit{Target: b.Target}))
		left := slices.DeleteFunc(slices.Clone(rest), func(o *model.Board) bool { return o == b })
		if next.Width()+2+stateCounts(left).Width()+keysHint.Width() >= width {
			break
		}
		row, rest = next, left
	}
	return draw.Spread(draw.Joined("  ", row, stateCounts(rest)), keysHint, width)
}
