package lookup

import (
	"cmp"
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/span"
)

const (
	// keptSightings of each filter are enough to span a window, and nearSightings make one estimate.
	keptSightings, nearSightings = 24, 6
	// persistence is how many times the calls seen so far a rate is trusted to go on for, while it has been
	// seen in one place only. It keeps a burst on the first page from passing for a storm.
	persistence = 10
)

// sighting is the calls that one page showed.
type sighting struct {
	scan  int
	span  span.Interval
	calls map[Filter]int
}

// evidence is what pages have shown.
type evidence struct {
	sightings map[Filter][]sighting    // by the filter of the look-up
	calls     map[Filter]map[int64]int // distinct ones of each action, by minute
	held      map[Filter]map[int64]int // the same, found by earlier runs
	total     map[Filter]int           // of each action, and of each whole service
}

func newEvidence() evidence {
	return evidence{
		sightings: map[Filter][]sighting{}, total: map[Filter]int{},
		calls: map[Filter]map[int64]int{}, held: map[Filter]map[int64]int{},
	}
}

func addTo(counts map[Filter]map[int64]int, f Filter, minute int64, n int) {
	if counts[f] == nil {
		counts[f] = map[int64]int{}
	}
	counts[f][minute] += n
}

// found is the least number of an action's calls that are in hand for a minute. This run cannot tell which of its own were held.
func (e *evidence) found(f Filter, minute int64) int {
	return max(e.calls[f][minute], e.held[f][minute])
}

func (e *evidence) sight(f Filter, s sighting) {
	kept := e.sightings[f]
	e.sightings[f] = append(kept[max(0, len(kept)-keptSightings+1):], s)
}

func (e *evidence) forget(before int64) {
	for _, counts := range []map[Filter]map[int64]int{e.calls, e.held} {
		for _, byMinute := range counts {
			maps.DeleteFunc(byMinute, func(minute int64, _ int) bool { return span.Minute(minute).To <= before })
		}
	}
}

// mostlyOther reports whether a service's pages have been filled by calls that are not on a launch's path.
func (e *evidence) mostlyOther(g *group) bool {
	wanted := 0
	for _, f := range g.actions {
		wanted += e.total[f]
	}
	return e.total[g.actions[0].service()]-wanted > max(wanted, len(g.actions)*PageSize/2)
}

// project estimates an action's calls in an interval from the pages nearest to it, no further off than reach.
func (e *evidence) project(f Filter, iv span.Interval, reach int64) float64 {
	if e.total[f] == 0 || iv.Empty() {
		return 0
	}
	distance := func(s sighting) int64 { return max(0, s.span.From-iv.To, iv.From-s.span.To) }
	near := slices.Concat(e.sightings[f], e.sightings[f.service()])
	var surveyed span.Interval
	for _, s := range near {
		surveyed = surveyed.Join(s.span)
	}
	near = slices.DeleteFunc(near, func(s sighting) bool { return distance(s) > reach })
	slices.SortStableFunc(near, func(a, b sighting) int { return cmp.Compare(distance(a), distance(b)) })
	calls, spans, used := 0, []span.Interval(nil), []sighting(nil)
	for _, s := range near {
		repeats := func(other sighting) bool { return other.scan != s.scan && !other.span.Clip(s.span).Empty() }
		if len(used) < nearSightings && !slices.ContainsFunc(used, repeats) {
			calls, spans, used = calls+s.calls[f], append(spans, s.span), append(used, s)
		}
	}
	projected := float64(calls) / float64(max(1, span.Of(spans...).Seconds())) * float64(iv.Seconds())
	if surveyed.Seconds() < iv.Seconds()/2 {
		return min(projected, float64(persistence*e.total[f]))
	}
	return projected
}
