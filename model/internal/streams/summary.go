package streams

import (
	"math"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/bucket"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/learn"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/store"
)

// Summary is what is worth keeping of learned callers: the latest stretch first, and in each the busiest first.
type Summary []Brief

// Brief is one stream over one stretch.
type Brief struct {
	Who   Who
	Cost  bucket.Cost
	Shape learn.Shape
	Fates
}

// Fates is what became of throttles: so many were a call's last attempt, and so many calls still await a retry.
type Fates struct{ Throttled, Failed, Pending float64 }

// Plus adds two counts.
func (f Fates) Plus(o Fates) Fates {
	return Fates{f.Throttled + o.Throttled, f.Failed + o.Failed, f.Pending + o.Pending}
}

// GivenUp returns the share of the throttles that were a call's last attempt. That none was is not known while a retry is awaited.
func (f Fates) GivenUp() (share float64, known bool) {
	if f.Throttled == 0 || math.Round(f.Failed) == 0 && math.Round(f.Pending) > 0 {
		return 0, false
	}
	return min(1, f.Failed/f.Throttled), true
}

// Summarise returns the callers in brief, counting their throttles from a second on.
func Summarise(callers []*Caller, from int) (s Summary) {
	for _, c := range callers {
		from = min(from, len(c.Failed))
		s = append(s, Brief{c.Who(), c.Cost, c.Shape(), Fates{stats.Sum(c.Throttled[from:]), stats.Sum(c.Failed[from:]), c.Pending}})
	}
	return s
}

// Of returns a caller's latest and busiest stream in a bucket, and the share of its throttles that were a call's last attempt.
// A caller too small to have been studied has no Shape, and the share of the small callers together.
func (s Summary) Of(caller call.Caller, member int) (main Brief, givenUp float64, known bool) {
	for _, pooled := range []bool{false, true} {
		var fates Fates
		for _, b := range s {
			if b.Cost[member] == 0 || b.Who.Pooled != pooled || !pooled && b.Who.Caller != caller {
				continue
			}
			if fates = fates.Plus(b.Fates); main.Shape.Kind == learn.Unknown && !pooled {
				main = b
			}
		}
		if fates.Throttled > 0 {
			givenUp, known = fates.GivenUp()
			return main, givenUp, known
		}
	}
	return main, 0, false
}

// Archive keeps the summaries of one series' past hours.
type Archive struct{ hours map[span.Interval]archived }

type archived struct {
	Summary
	revision int
	gaps     span.Set
	inPart   coverage.InPart
}

// mostArchived is how many hours are summarised. A week of them shows how a caller behaves as well as months would.
const mostArchived = 7 * 24

// Throttled returns the summary of the latest hours of iv that had throttles, the latest first.
func (a *Archive) Throttled(s *store.Series, iv span.Interval, gaps span.Set, inPart coverage.InPart) (all Summary) {
	var hours []span.Interval
	for _, minutes := range s.Minutes(iv) {
		for _, m := range minutes {
			if hour := hourOf(m).Clip(iv); m.Trouble != nil && m.Trouble.Observed > 0 && (len(hours) == 0 || hours[len(hours)-1] != hour) {
				hours = append(hours, hour)
			}
		}
	}
	slices.SortFunc(hours, func(a, b span.Interval) int { return int(b.From - a.From) })
	kept := map[span.Interval]archived{}
	hours = slices.Compact(hours)
	for _, hour := range hours[:min(len(hours), mostArchived)] {
		past, ok := a.hours[hour]
		unread, some := gaps.Clip(hour), span.EachWithin(inPart, span.Of(hour))
		if !ok || s.ChangedSince(past.revision, hour) || !slices.Equal(unread, past.gaps) || !some.Equal(past.inPart) {
			past = archived{Summarise(Callers(s, hour, unread, some), 0), s.Revision(), unread, some}
		}
		kept[hour], all = past, append(all, past.Summary...)
	}
	a.hours = kept
	return all
}

func hourOf(m level.Summary) span.Interval {
	from := int64(m.Minute) * 60 / LongestPast * LongestPast
	return span.New(from, from+LongestPast)
}
