package lookup

import (
	"strings"

	"github.com/headroom/headroom/internal/span"
)

// Held is a span that an earlier run read.
type Held struct {
	Span    span.Interval
	Actions []string // as in a Note; none for all of ECS
	At      int64    // when it was read; 0 if that is not known
}

// hold takes what earlier runs read, with how many calls they found. The last of it may have gained late
// records since, so that is read again unless the totals show that none is missing.
func (k *knowledge) hold(held []Held, found []Count, late int64) {
	byFilter := map[Filter][]Held{}
	for _, h := range held {
		k.lastRun = max(k.lastRun, h.At, h.Span.To)
		actions := h.Actions
		if len(actions) == 0 {
			actions = k.actionsOf(allOfECS)
			k.read[allOfECS] = k.read[allOfECS].Plus(span.Interval{From: h.Span.From, To: min(h.Span.To, max(h.At, h.Span.To)-late)})
		}
		for _, name := range actions {
			f := Filter{Action: name}
			if service, action, other := strings.Cut(name, ":"); other {
				f = Filter{service, action}
			}
			byFilter[f] = append(byFilter[f], h)
		}
	}
	for f, spans := range byFilter {
		k.holdAction(f, spans, late)
	}
	for _, c := range found {
		addTo(k.seen.held, Filter{Action: c.Action}, c.Minute, c.Calls)
	}
	k.noteLaunches(found)
}

func (k *knowledge) holdAction(f Filter, held []Held, late int64) {
	var all, recent []span.Interval
	for _, h := range held {
		all = append(all, h.Span)
	}
	runs := span.Of(all...)
	for _, run := range runs {
		// A tail goes on looking for late records behind it, so a whole run is as fresh as its last part.
		readAt := run.To
		for _, h := range held {
			if run.Holds(h.Span.From) {
				readAt = max(readAt, h.At)
			}
		}
		recent = append(recent, run.Clip(span.Interval{From: readAt - late, To: run.To}))
	}
	k.held[f], k.trusted[f] = span.Of(recent...), runs
	k.read[f] = k.read[f].Plus(runs.Minus(k.held[f])...)
}

// confirmHeld accepts the held minutes that have as many calls as CloudWatch counted.
func (k *knowledge) confirmHeld() {
	for f, held := range k.held {
		var agreed []span.Interval
		for _, iv := range held.Clip(k.totals.proven(f)) {
			for minute := iv.From / 60; minute*60 < iv.To; minute++ {
				if k.seen.found(f, minute) == k.totals.counts[f][minute] {
					agreed = append(agreed, span.Minute(minute).Clip(iv))
				}
			}
		}
		k.read[f], k.held[f] = k.read[f].Plus(agreed...), held.Minus(span.Of(agreed...))
	}
}

// reopenHeld has held minutes of any age read again, once, if they lack calls.
func (k *knowledge) reopenHeld() {
	for f, trusted := range k.trusted {
		counts, found := k.totals.counts[f], func(minute int64) int { return k.seen.found(f, minute) }
		for minute := range counts {
			whole := span.Of(span.Minute(minute))
			if lacks(minute, counts, found) && minute*60 >= k.foundFrom && len(whole.Minus(span.Of(k.window))) == 0 && len(whole.Minus(trusted)) == 0 {
				k.trusted[f], k.read[f], k.read[allOfECS] = k.trusted[f].Minus(whole), k.read[f].Minus(whole), k.read[allOfECS].Minus(whole)
			}
		}
	}
}

// lacks reports whether CloudWatch counted clearly more calls of an action in a minute than were found.
// A smaller difference may be there for good, and would cost every run its whole window.
func lacks(minute int64, counts map[int64]int, found func(minute int64) int) bool {
	const tolerance = 10 // one call in so many
	spare := func(minute int64) int { return max(0, found(minute)-counts[minute]) }
	return counts[minute]-found(minute)-spare(minute-1)-spare(minute+1) > max(edgeCalls, counts[minute]/tolerance)
}

// Lacking returns the whole minutes of an interval in which clearly fewer calls of some action were found than counted.
func Lacking(within span.Interval, counted, found []Count) span.Set {
	byAction := func(counts []Count) map[Filter]map[int64]int {
		sorted := map[Filter]map[int64]int{}
		for _, c := range counts {
			addTo(sorted, Filter{Action: c.Action}, c.Minute, c.Calls)
		}
		return sorted
	}
	var minutes []span.Interval
	held := byAction(found)
	for f, counts := range byAction(counted) {
		for minute := range counts {
			whole := span.Minute(minute)
			if whole.Clip(within) == whole && lacks(minute, counts, func(minute int64) int { return held[f][minute] }) {
				minutes = append(minutes, whole)
			}
		}
	}
	return span.Of(minutes...)
}
