package history

import (
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// losses returns batches that make a gap, in all of a queue's targets, of the time that the history has lost of any. The queue cannot
// be read again, and a target that has lost all its calls has no board on which a gap of its own would show.
func losses(f model.Feed, source uint64, proofs []proof) (gaps []model.Batch) {
	if !consumes(f) {
		return nil
	}
	held, byServed := map[model.Target]span.Set{}, map[int]span.Set{}
	for _, p := range proofs {
		if p.source == source || p.whole() {
			held[p.Target] = held[p.Target].Plus(p.read[everyAction]...)
		}
		if p.source == source {
			byServed[p.served] = byServed[p.served].Plus(p.read[everyAction]...)
		}
	}
	var lost span.Set
	for served, read := range byServed {
		lost = lost.Plus(heldByFewer(served, read, held)...)
	}
	for t := range held {
		for _, iv := range lost {
			gaps = append(gaps, model.Batch{Feed: model.Feed{Target: t}, Gaps: []model.Span{spanOf(iv)}})
		}
	}
	return gaps
}

// heldByFewer returns the part of some time that fewer than n targets hold.
func heldByFewer(n int, within span.Set, held map[model.Target]span.Set) span.Set {
	atLeast := make([]span.Set, min(n, len(held)+1)+1) // by the number of targets
	atLeast[0] = within
	for _, read := range held {
		for i := len(atLeast) - 1; i > 0; i-- {
			atLeast[i] = atLeast[i].Plus(atLeast[i-1].Within(read)...)
		}
	}
	return within.Minus(atLeast[len(atLeast)-1])
}
