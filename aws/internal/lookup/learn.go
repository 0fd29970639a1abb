package lookup

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/quotas"
)

// takeTotals takes a reading of CloudWatch, and returns what it proves or disproves.
func (k *knowledge) takeTotals(reading Totals) []Note {
	t := &k.totals
	for _, c := range reading.Counts {
		f := Filter{Action: c.Action}
		if c.Calls <= 0 || (k.groupOf(f) == nil && len(k.only) == 0) {
			continue
		}
		if t.counts[f] == nil {
			t.counts[f] = map[int64]int{}
		}
		t.counts[f][c.Minute] = max(t.counts[f][c.Minute], c.Calls)
		t.newest = max(t.newest, c.Minute)
	}
	k.noteLaunches(reading.Counts)
	if len(t.counts) == 0 {
		return nil
	}
	t.final = reading.Final
	// After its newest point CloudWatch may only be late. If the account is idle instead, a single page shows that.
	t.counted = reading.Counted.Clip(span.Interval{From: k.window.From / 60 * 60, To: span.Minute(t.newest).To})
	for f, byMinute := range t.counts {
		maps.DeleteFunc(byMinute, func(minute int64, _ int) bool { return minute*60 < t.counted.From })
		t.series[f] = newSeries(t.counted, byMinute)
	}
	for f, byMinute := range k.seen.calls {
		for minute := range byMinute {
			k.compare(f, minute)
		}
	}
	k.confirmHeld()
	k.reopenHeld()
	k.assess()
	return k.reviewSilence()
}

// compare doubts an action's totals if pages have shown clearly more. It reports whether that is news.
func (k *knowledge) compare(f Filter, minute int64) bool {
	t := &k.totals
	if !t.proven(f).Holds(minute * 60) {
		return false
	}
	counted, seen := t.counts[f][minute], k.seen.calls[f][minute]
	if seen <= counted || (counted > 0 && seen <= counted+counted/2+edgeCalls) {
		return false
	}
	t.doubted[f], t.omits = true, t.omits || t.counts[f] == nil
	return true
}

// reviewSilence brings up to date the time that needs no reading because it had no calls.
func (k *knowledge) reviewSilence() []Note {
	type change struct {
		span.Interval
		lost bool
	}
	var notes []Note
	places := map[change]int{}
	note := func(f Filter, changed span.Set, lost bool) {
		for _, iv := range changed.Minus(k.read[allOfECS]).Minus(k.read[f]) {
			i, known := places[change{iv, lost}]
			if !known {
				i, places[change{iv, lost}] = len(notes), len(notes)
				notes = append(notes, Note{Span: iv, Lost: lost})
			}
			notes[i].Actions = append(notes[i].Actions, f.Action)
		}
	}
	for g := range k.buckets() {
		for _, f := range g.actions {
			was, now := k.silent[f], k.silence(f)
			note(f, was.Minus(now), true)
			note(f, now.Minus(was), false)
			k.silent[f] = now
		}
	}
	return notes
}

// silence leaves out short pauses between calls: a page passes over those for nothing, and each would be a note.
func (k *knowledge) silence(f Filter) span.Set {
	const shortest, mostPauses = 5 * 60, 100
	proven := k.totals.proven(f).Clip(k.window)
	var active []span.Interval
	for minute := range k.totals.counts[f] {
		active = append(active, span.Minute(minute))
	}
	return slices.DeleteFunc(span.Of(proven).Minus(span.Of(active...)), func(iv span.Interval) bool {
		return iv != proven && iv.Seconds() < max(shortest, proven.Seconds()/mostPauses) && !k.silent[f].Overlaps(iv)
	})
}

func (k *knowledge) assess() {
	t := &k.totals
	if t.counted.Empty() {
		return
	}
	for g := range k.buckets() {
		var counts []map[int64]int
		for _, f := range g.actions {
			counts = append(counts, t.counts[f])
		}
		r := risk{calls: newSeries(t.counted, counts...)}
		r.judge(r.calls, g.limit)
		for _, limit := range g.runLimits {
			r.judge(t.series[Filter{Action: runTask}], limit)
		}
		g.risk = r
	}
}

// setLimits reports whether any limit has changed.
func (k *knowledge) setLimits(buckets []quotas.Bucket) (changed bool) {
	for _, fresh := range bucketGroups(buckets, k.only) {
		for g := range k.buckets() {
			if slices.Equal(g.ids, fresh.ids) && (g.limit != fresh.limit || !slices.Equal(g.runLimits, fresh.runLimits)) {
				g.limit, g.runLimits, changed = fresh.limit, fresh.runLimits, true
			}
		}
	}
	if changed {
		k.assess()
	}
	return changed
}

// learn takes from a page how busy each action is and where it is throttled. It reports whether it casts new doubt on the totals.
func (k *knowledge) learn(s *scan, page Page, listed span.Interval) (doubts bool) {
	seen := sighting{scan: s.id, calls: map[Filter]int{}}
	for _, e := range page.Events {
		// Other services have actions of the same names, and a listing's last second belongs to its neighbour.
		if e.Service == s.filter.Service && s.asked.Holds(e.Time) {
			seen.calls[e.Filter]++
			seen.span = seen.span.Join(span.Interval{From: e.Time, To: e.Time + 1})
		}
		if e.New {
			doubts = k.count(e) || doubts
		}
	}
	seen.span = seen.span.Join(listed)
	if s.role != lateRead && !seen.span.Empty() {
		k.seen.sight(s.filter, seen)
	}
	return doubts
}

func (k *knowledge) count(e Event) (doubts bool) {
	k.seen.total[e.service()]++
	g := k.groupOf(e.Filter)
	if g == nil && e.Service != "" {
		return false
	}
	k.seen.total[e.Filter]++
	addTo(k.seen.calls, e.Filter, e.Time/60, 1)
	if g != nil && e.Throttled {
		g.throttled = g.throttled.Plus(span.Interval{From: e.Time - leadIn, To: e.Time + leadIn})
	}
	if e.Launch || (e.Service == "" && slices.Contains(launchActions, e.Action)) {
		k.launches = k.launches.Plus(aroundLaunch(span.Interval{From: e.Time, To: e.Time + 1}))
	}
	return k.compare(e.Filter, e.Time/60)
}
