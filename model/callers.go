package model

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	maxCallers = 50
	maxParts   = 20
)

// census is who drew on one bucket over a window, and when.
type census struct {
	uses   map[use]*share
	pulses []pulse
}

// use is like calls from one session.
type use struct {
	trait   *trait
	session uint32
}

// share is tokens taken and calls refused.
type share struct{ admitted, throttled int }

func (s share) plus(o share) share { return share{s.admitted + o.admitted, s.throttled + o.throttled} }

func (s *series) census(iv interval) (byLane [maxLanes]*census) {
	if len(s.blocks) == 0 {
		return byLane
	}
	for lane := range s.buckets {
		byLane[lane] = &census{uses: map[use]*share{}}
	}
	for sec := range s.seconds(iv, iv.to) {
		for lane := range s.buckets {
			if demand := sec.lanes[lane].demand; demand > 0 {
				byLane[lane].pulses = append(byLane[lane].pulses, pulse{sec.at, demand, sec.timing})
				byLane[lane].count(s, sec, lane)
			}
		}
	}
	return byLane
}

func (c *census) count(s *series, sec *second, lane int) {
	for _, t := range sec.tallies {
		price := s.costOf(t.trait)
		if price[lane] == 0 {
			continue
		}
		u := c.uses[use{t.trait, t.session}]
		if u == nil {
			u = new(share)
			c.uses[use{t.trait, t.session}] = u
		}
		if t.trait.outcome != Throttled {
			u.admitted += int(t.count) * int(price[lane])
		} else if price.tightest(sec.slack) == lane {
			u.throttled += int(t.count)
		}
	}
}

// callerBook is one caller's use, split three ways.
type callerBook struct {
	share
	name              string
	caller            Caller
	actions, clusters map[string]share
	sessions          map[uint32]share
}

func (g *gauge) callers(c *census, o *outlook) []CallerStats {
	books, total := map[Caller]*callerBook{}, 0
	for u, s := range c.uses {
		book := books[u.trait.caller]
		if book == nil {
			book = &callerBook{
				name: g.Privacy.Caller(u.trait.caller).Name(), caller: u.trait.caller,
				actions: map[string]share{}, clusters: map[string]share{}, sessions: map[uint32]share{},
			}
			books[u.trait.caller] = book
		}
		book.share = book.plus(*s)
		action := cmp.Or(u.trait.action, "task launch")
		book.actions[action] = book.actions[action].plus(*s)
		book.clusters[u.trait.cluster] = book.clusters[u.trait.cluster].plus(*s)
		book.sessions[u.session] = book.sessions[u.session].plus(*s)
		total += s.admitted
	}
	var stats []CallerStats
	for rank, book := range slices.SortedFunc(maps.Values(books), func(a, b *callerBook) int {
		return cmp.Or(b.admitted-a.admitted, b.throttled-a.throttled, strings.Compare(a.name, b.name))
	}) {
		switch {
		case rank < maxCallers:
			stats = append(stats, g.callerStats(book, o))
		case rank == maxCallers:
			stats = append(stats, CallerStats{Name: "other"})
		}
		last := &stats[len(stats)-1]
		last.Admitted += book.admitted
		last.Throttled += book.throttled
		last.Share = float64(last.Admitted) / float64(max(1, total))
	}
	return stats
}

func (g *gauge) callerStats(book *callerBook, o *outlook) CallerStats {
	delete(book.clusters, "")
	delete(book.sessions, 0)
	text := g.Privacy.Text
	stats := CallerStats{
		Name: book.name, SessionCount: len(book.sessions),
		Actions: busiestParts(book.actions, text), Clusters: busiestParts(book.clusters, text),
		Sessions: busiestParts(book.sessions, func(hash uint32) string {
			if book.caller.Person != "" {
				return g.Privacy.Caller(book.caller).Person
			}
			return text(g.sessions.name(hash))
		}),
	}
	if o != nil {
		p := o.patterns[g.lane][book.caller]
		stats.Pattern, stats.Period = p.phrase, time.Duration(math.Round(p.period*10))*time.Second/10
	}
	return stats
}

func busiestParts[K cmp.Ordered](shares map[K]share, name func(K) string) (parts []Part) {
	keys := slices.SortedFunc(maps.Keys(shares), func(a, b K) int {
		x, y := shares[a], shares[b]
		return cmp.Or(y.admitted-x.admitted, y.throttled-x.throttled, cmp.Compare(a, b))
	})
	for _, key := range keys[:min(len(keys), maxParts)] {
		parts = append(parts, Part{name(key), shares[key].admitted, shares[key].throttled})
	}
	return parts
}
