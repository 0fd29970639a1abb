package store

import (
	"iter"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/bucket"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/level"
)

// Second is a second's calls and what they did to the levels.
type Second struct {
	*level.Second
	Tallies []Tally
}

// walker runs a series' calls through its buckets.
type walker struct {
	level.Stepper
	series *Series
	until  int64 // nothing from here on is looked at
	walked Second
	calls  []level.LikeCalls // kept to reuse the memory
}

func newWalker(s *Series, until int64) *walker {
	return &walker{Stepper: level.NewStepper(s.Limits), series: s, until: until}
}

func (w *walker) priced(tallies []Tally) []level.LikeCalls {
	w.calls = w.calls[:0]
	for _, t := range tallies {
		class, price := t.Class, w.series.CostOf(t.Class)
		inferred := class.Outcome == call.Throttled && class.IsRunTask() && (price != bucket.OneCall || !class.Launch.Known)
		w.calls = append(w.calls, level.LikeCalls{Cost: price, Count: int(t.Count), At: call.Stamp(t.at), Outcome: class.Outcome, Inferred: inferred})
	}
	return w.calls
}

// Seconds yields each second of iv that had calls, as if the data ended at until. The value is reused.
func (s *Series) Seconds(iv span.Interval, until int64) iter.Seq[*Second] {
	return func(yield func(*Second) bool) { s.walk(iv, until, yield) }
}

// TracksAt returns the levels at the start of sec, from the calls before it alone.
func (s *Series) TracksAt(sec int64) []level.Track {
	w := s.walk(span.New(sec, sec), sec, nil)
	w.Use(s.LimitsAt(sec - 1))
	w.RestUntil(sec)
	return w.Tracks
}

func (s *Series) walk(iv span.Interval, until int64, yield func(*Second) bool) *walker {
	// A block's stored end has seen two seconds past it, which until may forbid.
	from := min(iv.From, until-2)
	w := newWalker(s, until)
	w.Start(s.positionBefore(from))
	for _, b := range s.within(span.New(from, iv.To)) {
		if !w.block(b, iv, yield) {
			break
		}
	}
	return w
}

// block steps through one minute up to iv's end, and yields the seconds inside iv.
func (w *walker) block(b *block, iv span.Interval, yield func(*Second) bool) bool {
	calls := w.callsAround(b)
	for rest := b.tallies; len(rest) > 0; {
		offset, n := rest[0].at.second(), 1
		for n < len(rest) && rest[n].at.second() == offset {
			n++
		}
		at := b.minute*60 + int64(offset)
		if at >= min(iv.To, w.until) {
			return false
		}
		if len(w.series.eras) > 0 {
			w.Use(w.series.LimitsAt(at))
		}
		w.Step(at, w.priced(rest[:n]), bucket.GuessTiming([5]int(calls[offset:])))
		w.walked = Second{&w.Now, rest[:n]}
		if at >= iv.From && !yield(&w.walked) {
			return false
		}
		rest = rest[n:]
	}
	return true
}

// callsAround counts the calls in each second of a block and in the two on either side.
func (w *walker) callsAround(b *block) (calls [64]int) {
	first := b.minute*60 - 2
	note := func(minute int64, t Tally) bool {
		at := minute*60 + int64(t.at.second())
		inRange := at >= first && at < first+int64(len(calls))
		if inRange && at < w.until {
			calls[at-first] += int(t.Count)
		}
		return inRange
	}
	for _, t := range b.tallies {
		note(b.minute, t)
	}
	if before := w.series.byMinute[b.minute-1]; before != nil {
		for i := len(before.tallies) - 1; i >= 0 && note(before.minute, before.tallies[i]); {
			i--
		}
	}
	if after := w.series.byMinute[b.minute+1]; after != nil {
		for i := 0; i < len(after.tallies) && note(after.minute, after.tallies[i]); {
			i++
		}
	}
	return calls
}

// summarise walks a block and returns a summary, by member, of its seconds inside iv, and their refusals.
func (w *walker) summarise(b *block, iv span.Interval, reuse []level.Summary) (sums []level.Summary, refusals []refusal) {
	sums = reuse[:0]
	for range w.Tracks {
		sums = append(sums, level.Summary{MinuteLoad: level.MinuteLoad{Minute: int32(b.minute), Lowest: math.MaxFloat32}})
	}
	w.block(b, iv, func(sec *Second) bool {
		refused := 0
		for member := range sums {
			sums[member].Add(sec.At, &sec.Members[member])
			refused += sec.Members[member].Observed
		}
		if refused > 0 && len(sums) > 1 {
			refusals = append(refusals, refusal{sec.At, sec.Slack})
		}
		return true
	})
	return sums, refusals
}

// Minutes returns, by member, the summaries of the minutes with demand in iv, cut to fit it.
// Minutes that have lost their seconds count whole.
func (s *Series) Minutes(iv span.Interval) (byMember [bucket.MaxMembers][]level.Summary) {
	s.settle()
	for member := range s.Buckets {
		byMember[member] = slices.Collect(s.rolledOf(member).within(iv))
	}
	for _, b := range s.within(iv) {
		sums := b.sums
		if whole := span.Minute(b.minute); whole.From < iv.From || b.seesPast(iv.To) {
			w := newWalker(s, iv.To)
			w.Start(s.positionBefore(whole.From))
			sums, _ = w.summarise(b, iv, nil)
		}
		for member, sum := range sums {
			if sum.Demand > 0 {
				byMember[member] = append(byMember[member], sum)
			}
		}
	}
	return byMember
}

// EverSummaries yields every summary that one member holds, oldest first.
func (s *Series) EverSummaries(member int) iter.Seq[level.Summary] {
	return func(yield func(level.Summary) bool) {
		s.settle()
		for sum := range s.rolledOf(member).within(span.Forever) {
			if !yield(sum) {
				return
			}
		}
		for _, b := range s.blocks {
			if !yield(b.sums[member]) {
				return
			}
		}
	}
}
