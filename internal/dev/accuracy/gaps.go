package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// readInPart returns an engine that has been shown about half of the past: stretches of 10 s to 3 minutes, with
// gaps of the same lengths. The last stretch ends with the past.
func (t *trial) readInPart() *model.Mirror {
	const shortest, longest = 10, 180
	chance := rand.New(rand.NewPCG(t.seed, 1))
	seconds := func() int { return shortest + chance.IntN(longest-shortest+1) }
	m, read := model.New(model.Options{Window: model.Span{To: at(0)}}), make([]bool, past)
	for to := 0; to > -past; to -= seconds() {
		from := max(-past, to-seconds())
		m.Add(model.Batch{Feed: model.Feed{Target: sim.Target}, Covered: model.Span{From: at(from), To: at(to)}})
		for ; to > from; to-- {
			read[past+to-1] = true
		}
	}
	m.Add(model.Batch{Partial: true, Calls: slices.DeleteFunc(slices.Clone(t.records), func(c model.Call) bool {
		second := int(c.Time.Sub(at(-past)).Seconds())
		return second < 0 || second >= past || !read[second]
	})})
	return m
}

// gapsTable scores the forecast from half of the past, beside that from all of it.
func gapsTable(outcomes []outcome) *table {
	whole, inPart := scoreForecasts(outcomes)[byHeadroom], slices.Clone(outcomes)
	for i, o := range inPart {
		inPart[i].answers[byHeadroom] = o.throughGaps
	}
	s := scoreForecasts(inPart)[byHeadroom]
	t := &table{name: "Forecast through gaps", cases: fmt.Sprintf("%d cases", len(outcomes)), columns: []string{"Half read", "All read"}}
	t.add("Throttles in 10 minutes, F1", asScore, atLeast(0.9), s.f1(), asScore.format(whole.f1()))
	t.add("Brier score of the chance", asScore, atMost(0.06), s.brier.value(), asScore.format(whole.brier.value()))
	return t
}
