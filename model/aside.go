package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
)

// asides is what a board notes of calls that no gauge shows, or shows only in part.
type asides struct {
	// unclear counts, by minute, RunTask calls whose records do not show what they launched.
	unclear map[int64]int
	unnamed int // RunTask calls whose tasks were read from the request
	// unmappedBy counts each caller's calls to each unmapped action.
	unmappedBy map[string]map[Caller]int
}

// countAside counts what belongs to no bucket: look-alike errors, unmapped actions and unclear launches.
func (m *boardMaker) countAside() {
	others := map[OtherLimit]int{}
	m.asides = asides{unclear: map[int64]int{}, unmappedBy: map[string]map[Caller]int{}}
	m.Unmapped, m.UnmappedThrottled = map[string]int{}, map[string]int{}
	for sec, t := range m.ledger.aside.tallies(m.window) {
		if t.trait.other != "" {
			others[t.trait.other] += int(t.count)
		}
		switch {
		case t.trait.kind == APICall && t.trait.series == nil:
			m.countUnmapped(sec, t)
		case t.trait.unclearLaunch():
			m.unclear[minuteOf(sec)] += int(t.count)
		case t.trait.unnamedLaunch():
			m.unnamed += int(t.count)
		}
	}
	for action := range m.usage.calls {
		if _, mapped := m.layout.byAction[action]; !mapped && m.unmappedBy[m.Privacy.Text(action)] == nil {
			if total := sumValues(m.usage.perMinute([]string{action}, m.window)); total > 0 {
				m.Unmapped[m.Privacy.Text(action)] += total
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(others)) {
		m.OtherLimits = append(m.OtherLimits, OtherLimitCount{kind, others[kind], kind.Advice()})
	}
	slices.SortStableFunc(m.OtherLimits, func(a, b OtherLimitCount) int { return b.Count - a.Count })
}

func (m *boardMaker) countUnmapped(sec int64, t tally) {
	action := m.Privacy.Text(t.trait.action)
	if m.unmappedBy[action] == nil {
		m.unmappedBy[action] = map[Caller]int{}
	}
	m.unmappedBy[action][t.trait.caller] += int(t.count)
	m.Unmapped[action] += int(t.count)
	if t.trait.outcome == Throttled {
		m.UnmappedThrottled[action] += int(t.count)
		m.LastUnmappedThrottle = moment(sec)
	}
}

// unmappedThrottles describes the throttles that belong to no known bucket, if there are any.
func (m *boardMaker) unmappedThrottles() string {
	actions := slices.SortedFunc(maps.Keys(m.UnmappedThrottled), func(a, b string) int {
		return cmp.Or(m.UnmappedThrottled[b]-m.UnmappedThrottled[a], strings.Compare(a, b))
	})
	if len(actions) == 0 {
		return ""
	}
	worst, others := actions[0], ""
	if len(actions) > 1 {
		others = " and " + words.Count(len(actions)-1, "other action")
	}
	calls := m.unmappedBy[worst]
	busiest := slices.MaxFunc(sortedCallers(calls), func(a, b Caller) int { return calls[a] - calls[b] })
	return fmt.Sprintf("AWS throttled %s to %s%s, last at %s UTC, and publishes no limit to mirror. Slow down %s, which made %s of the %s calls.",
		words.Count(sumValues(m.UnmappedThrottled), "call"), worst, others, words.Clock(m.LastUnmappedThrottle),
		m.Privacy.Caller(busiest).Name(), words.Percent(float64(calls[busiest])/float64(m.Unmapped[worst])), worst)
}
