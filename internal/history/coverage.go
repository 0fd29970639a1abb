package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// coverage is the seconds that a feed has read whole, by action.
type coverage map[string]span.Set

// everyAction is the key for all that the feed shows.
const everyAction = ""

// add takes in what a batch says was read and missed.
func (c coverage) add(b model.Batch) {
	if read := intervalOf(b.Covered); !read.Empty() {
		for _, action := range b.Actions {
			c[action] = c[action].Plus(read)
		}
		if len(b.Actions) == 0 {
			c[everyAction] = c[everyAction].Plus(read)
		}
	}
	for _, gap := range b.Gaps {
		missed := span.Of(span.Interval{From: gap.From.Unix(), To: intervalOf(model.Span{From: gap.To}).From})
		for action, read := range c {
			if action == everyAction || len(b.Actions) == 0 || slices.Contains(b.Actions, action) {
				c[action] = read.Minus(missed)
			}
		}
	}
}

func (c coverage) clip(iv span.Interval) coverage { return span.EachWithin(c, span.Set{iv}) }

// beyond returns the seconds in which c has an action that another lacks.
func (c coverage) beyond(other coverage) (more span.Set) {
	for action, read := range c {
		more = more.Plus(read.Minus(other[action])...)
	}
	return more
}

// notes returns the coverage as a recording's notes, one for each span with all of its actions.
func (c coverage) notes(feed model.Feed) (notes []model.Batch) {
	for _, iv := range c[everyAction] {
		notes = append(notes, model.Batch{Feed: feed, Covered: spanOf(iv)})
	}
	actions := map[span.Interval][]string{}
	for _, action := range slices.Sorted(maps.Keys(c)) {
		if action != everyAction {
			for _, iv := range c[action] {
				actions[iv] = append(actions[iv], action)
			}
		}
	}
	inOrder := func(a, b span.Interval) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) }
	for _, iv := range slices.SortedFunc(maps.Keys(actions), inOrder) {
		notes = append(notes, model.Batch{Feed: feed, Covered: spanOf(iv), Actions: actions[iv]})
	}
	return notes
}

// consumes reports whether what a feed reads is then gone for every other reader.
func consumes(f model.Feed) bool { return f.Shows&(model.NoLookBack|model.OptIn) == model.NoLookBack }
