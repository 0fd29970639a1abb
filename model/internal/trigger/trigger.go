// Package trigger finds what starts a caller's runs: a kind of event, or another caller's calls.
//
// Three kinds of evidence count. Where events are frequent, its calls rise after them, and after no shifted copy of them.
// Where they are rare, it wakes each time, and works in proportion. After a lone storm, it made about one run for each event.
// Times are seconds from the start of the counts.
package trigger

import (
	"cmp"
	"slices"
	"sync"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// Mark is the events of one second.
type Mark struct{ Second, Count int }

// Candidate is something that happened again and again, and might be a trigger.
type Candidate struct {
	Marks []Mark // in order of time
	// Calls says that these are another caller's calls, which may only be following the same events.
	Calls bool
	// Own is the caller's own calls that bring about such events.
	Own []Mark
}

// Caller is the calls that are to be explained, by second.
type Caller struct {
	Work                               work.Caller
	First, Admitted, Throttled, Failed []float64
	// Refused is the incident's throttles, whoever had them.
	Refused []float64
	// Repeats returns each count that the requests of some seconds give of how often it did the same work.
	Repeats func(from, to int) []float64
}

// longestDelay is the most seconds from an event to the start of its run.
const longestDelay = 10

// leastFit is the correlation under which events have too little to do with the calls, whatever else agrees.
const leastFit = 0.1

// Find returns the runs that the likeliest candidate starts, or nil if none explains the caller's part in the incident.
// Of candidates that fit equally well it takes the first.
func Find(c Caller, candidates []Candidate) *Runs {
	type lead struct {
		index int
		echo
	}
	rises, calls := sync.OnceValue(func() rises { return risesOf(c.First) }), stats.Sum(c.First)
	var leads []lead
	for i, candidate := range candidates {
		if !candidate.plausible(calls, longestDelay) { // nor would it be with a shorter one
			continue
		}
		if e := rises().after(candidate.Marks); e.fit >= leastFit && candidate.plausible(calls, e.delay) {
			leads = append(leads, lead{i, e})
		}
	}
	weight := func(l lead) float64 {
		const secondHand = 0.7
		if candidates[l.index].Calls {
			return secondHand * l.fit
		}
		return l.fit
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(weight(b), weight(a)) })
	leads = slices.CompactFunc(leads, func(a, b lead) bool { return slices.Equal(candidates[a.index].Marks, candidates[b.index].Marks) })
	const tried = 8 // each costs a pass over all shifts
	for _, l := range lists.First(leads, tried) {
		a := attribute(c, candidates[l.index].Marks, l.delay)
		if !a.explainsIncident() || !a.eachTime() && !a.oneRunEach(candidates[l.index].Calls) && !l.beyondChance() {
			continue
		}
		if a.causedBy(candidates[l.index].Own) {
			return nil // and the candidates that fit less only include these events, or follow them
		}
		runs := a.runs()
		runs.Candidate = l.index
		return runs
	}
	return nil
}

// plausible reports whether each of the marks could start a run of a caller that made so many calls.
func (c Candidate) plausible(calls float64, delay int) bool {
	const fewest = 3
	shortestRun := 0.75 // one call, with some records lost
	if c.Calls && delay == 0 {
		shortestRun = 2 // call for call and in the same second, nothing tells who follows whom
	}
	events := Total(c.Marks)
	return events >= fewest && calls >= shortestRun*float64(events)
}

// Total returns the events in some marks.
func Total(marks []Mark) (events int) {
	for _, m := range marks {
		events += m.Count
	}
	return events
}

// Merged sorts marks in place, and makes one of those of each second.
func Merged(marks []Mark) []Mark {
	slices.SortFunc(marks, func(a, b Mark) int { return a.Second - b.Second })
	merged := marks[:0]
	for _, m := range marks {
		if last := len(merged) - 1; last >= 0 && merged[last].Second == m.Second {
			merged[last].Count += m.Count
		} else {
			merged = append(merged, m)
		}
	}
	return merged
}
