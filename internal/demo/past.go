package demo

import (
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/headroom/headroom/model"
)

// HasPast reports whether the scenario has weeks behind it.
func (a *Account) HasPast() bool {
	return slices.ContainsFunc(a.sites, func(s *site) bool { return len(s.past) > 0 })
}

// Past yields each account's records from before those of Delivered or Play, and the share that is then done.
// They are simulated only now, so that the console opens without them.
func (a *Account) Past() iter.Seq2[model.Batch, float64] {
	a.mu.Lock()
	origin := a.origin
	a.mu.Unlock()
	span := model.Span{From: origin.Truncate(day*time.Second).AddDate(0, 0, -pastDays), To: origin.Add(-prelude * time.Second)}
	return func(yield func(model.Batch, float64) bool) {
		for i, s := range a.sites {
			seed := a.seedOf(len(a.sites) + i)
			past, chance := part{target: s.target}, rand.New(rand.NewPCG(seed, 3))
			for _, j := range s.past {
				past.callers = append(past.callers, j.caller(span.From.Sub(origin).Seconds(), -prelude, chance))
			}
			b := model.Batch{Feed: model.Feed{Target: s.target}, Calls: newSite(past, seed, a.options.Rules).appendUntil(nil, origin, -prelude), Covered: span}
			b.Input.Records = len(b.Calls)
			if len(b.Calls) > 0 && !yield(b, float64(i+1)/float64(len(a.sites))) {
				return
			}
		}
	}
}
