package coverage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
)

// Saved is what saved data proves: whole files by their first and last record of each account and
// Region, and recordings by their notes alone. The zero value holds nothing.
type Saved struct {
	byTarget map[call.Target]*savedTarget
	extent   span.Interval
	recent   *savedTarget                    // spares a look-up for each record
	lacking  map[call.Target]map[string]bool // the sources whose notes do not speak for a target
}

type savedTarget struct {
	target   call.Target
	days     map[int64]*day
	notes    map[Shows]*Proof
	noted    span.Interval // all that notes speak of, read or not
	asked    span.Interval
	gaps     span.Set
	recorded bool
	bySource map[string]*savedTarget // its notes again, if it leaves out the account or the Region
}

// day is one target's records within a UTC day.
type day struct {
	seen, whole    span.Interval // of all records, and of those in whole files
	calls, records int
	throttled      bool
}

const secondsPerDay = 24 * 60 * 60

func (s *Saved) of(t call.Target) *savedTarget {
	if s.recent != nil && s.recent.target == t {
		return s.recent
	}
	if s.byTarget == nil {
		s.byTarget = map[call.Target]*savedTarget{}
	}
	if s.byTarget[t] == nil {
		s.byTarget[t] = &savedTarget{target: t, days: map[int64]*day{}}
	}
	s.recent = s.byTarget[t]
	return s.recent
}

func (s *Saved) day(t call.Target, iv span.Interval) *day {
	days, n := s.of(t).days, iv.From/secondsPerDay
	d := days[n]
	if d == nil {
		d = new(day)
		days[n] = d
	}
	d.seen, s.extent = d.seen.Join(iv), s.extent.Join(iv)
	return d
}

// Call notes the time of a record. Only one from a whole file proves anything.
func (s *Saved) Call(t call.Target, sec int64, whole, throttled bool) {
	d := s.day(t, span.New(sec, sec+1))
	d.calls, d.throttled = d.calls+1, d.throttled || throttled
	if whole {
		d.whole = d.whole.Join(span.New(sec, sec+1))
	}
}

// Whole notes the first and last of so many records in a whole file.
func (s *Saved) Whole(t call.Target, iv span.Interval, records int) {
	if !iv.Empty() {
		d := s.day(t, iv)
		d.whole, d.records = d.whole.Join(iv), d.records+records
	}
}

// Ask notes that a recorded run set out to read a span, which may be empty.
func (s *Saved) Ask(t call.Target, source string, iv span.Interval) {
	s.mention(t, source, iv)
	for _, of := range s.books(t, source) {
		of.asked = of.asked.Join(iv)
	}
}

func (s *Saved) mention(t call.Target, source string, iv span.Interval) {
	for _, of := range s.books(t, source) {
		of.recorded, of.noted = true, of.noted.Join(iv)
	}
	s.extent = s.extent.Join(iv)
}

// Note takes a recording's word that a span was read. That closes a gap; records on both sides of one do not.
func (s *Saved) Note(t call.Target, source string, shows Shows, iv span.Interval, actions ...string) {
	for _, of := range s.books(t, source) {
		of.proof(cmp.Or(shows, Calls)).Add(iv, actions...)
	}
	if shows == Totals {
		s.mention(t, source, span.Interval{})
		return
	}
	s.mention(t, source, iv)
	if of := s.of(t); len(actions) == 0 {
		of.gaps = of.gaps.Minus(span.Of(iv))
	}
}

func (of *savedTarget) proof(shows Shows) *Proof {
	if of.notes == nil {
		of.notes = map[Shows]*Proof{}
	}
	if of.notes[shows] == nil {
		of.notes[shows] = new(Proof)
	}
	return of.notes[shows]
}

// Gap notes a span in which calls were missed.
func (s *Saved) Gap(t call.Target, source string, shows Shows, gap span.Interval, actions ...string) {
	for _, of := range s.books(t, source) {
		for kind, proof := range of.notes {
			if (kind == Totals) == (shows == Totals) {
				proof.Remove(gap, actions...)
			}
		}
		if shows != Totals {
			of.noted = of.noted.Join(gap)
		}
	}
	if of := s.of(t); shows != Totals {
		of.gaps, s.extent = of.gaps.Plus(gap), s.extent.Join(gap)
	}
}

// Extent runs from the first time that the data mentions to the last.
func (s *Saved) Extent() span.Interval { return s.extent }

// Noted reports whether a recording says anything of the time of just this target.
func (s *Saved) Noted(t call.Target) bool {
	return s.byTarget[t] != nil && !s.byTarget[t].noted.Empty()
}

// DropBefore forgets what is known of earlier time.
func (s *Saved) DropBefore(sec int64) {
	for _, of := range s.byTarget {
		maps.DeleteFunc(of.days, func(_ int64, d *day) bool { return d.seen.To <= sec })
		for _, proof := range of.notes {
			proof.Remove(span.New(0, sec))
		}
		for _, part := range of.bySource {
			for _, proof := range part.notes {
				proof.Remove(span.New(0, sec))
			}
		}
	}
}

// matching returns what is held of a target, also under a name that leaves out its account or Region.
func (s *Saved) matching(t call.Target) (held []*savedTarget) {
	names := []call.Target{t, {Account: t.Account}, {Region: t.Region}, {}}
	if t.Account == "" || t.Region == "" {
		names = slices.Collect(maps.Keys(s.byTarget))
	}
	for _, name := range names {
		if of := s.byTarget[name]; of != nil && name.Matches(t) {
			held = append(held, of.without(s.lacking[t]))
		}
	}
	return held
}

// A lone record lies at least loneDays from the rest, with at most loneRecords beside it and
// loneRatio times as many elsewhere. It is more likely a wrong clock or a stray file than the end of the data.
const loneDays, loneRecords, loneRatio = 180, 3, 5

// Lone returns the spans of the records that lie far from the rest.
func (s *Saved) Lone() (lone span.Set) {
	if s.extent.Seconds() < loneDays*secondsPerDay {
		return nil
	}
	type cluster struct {
		span.Interval
		records int
	}
	var days []cluster
	for _, of := range s.byTarget {
		for _, d := range of.days {
			days = append(days, cluster{d.seen, max(d.calls, d.records)})
		}
	}
	slices.SortFunc(days, func(a, b cluster) int { return cmp.Compare(a.From, b.From) })
	var clusters []cluster
	largest := 0
	for _, d := range days {
		if n := len(clusters); n == 0 || d.From-clusters[n-1].To >= loneDays*secondsPerDay {
			clusters = append(clusters, cluster{})
		}
		last := &clusters[len(clusters)-1]
		*last = cluster{last.Join(d.Interval), last.records + d.records}
		largest = max(largest, last.records)
	}
	for _, c := range clusters {
		if c.records > 0 && c.records <= loneRecords && c.records*loneRatio <= largest {
			lone = append(lone, c.Interval)
		}
	}
	return lone
}

// Data is one account and Region's saved data, as feeds that have finished.
type Data struct {
	Feeds []Feed
	// Extent is all the time that it mentions, less a lone record after the rest. Noted is the part that notes speak of.
	Extent, Noted span.Interval
	Recorded      bool

	whole span.Interval
	gaps  span.Set
}

// Of returns the saved data of a target, given the spans of lone records.
func (s *Saved) Of(t call.Target, lone span.Set) (d Data) {
	var stray span.Interval
	for _, of := range s.matching(t) {
		for _, one := range of.days {
			if d.whole = d.whole.Join(one.whole); lone.Overlaps(one.seen) && !one.throttled {
				stray = stray.Join(one.seen)
			} else {
				d.Extent = d.Extent.Join(one.seen)
			}
		}
		d.Noted, d.gaps, d.Recorded = d.Noted.Join(of.noted), d.gaps.Plus(of.gaps...), d.Recorded || of.recorded
		for shows, proof := range of.notes {
			d.Feeds = append(d.Feeds, Feed{Shows: shows, Proof: proof})
		}
	}
	if d.Extent = d.Extent.Join(d.Noted); d.Extent.Empty() {
		d.Extent = stray
	} else if !stray.Empty() {
		d.Extent.From = min(d.Extent.From, stray.From)
	}
	return d
}

// Finished returns the feeds as they stood at the end of the data, and as if whole files went on until idleUntil.
// A recording may end in calls that its run had yet to vouch for, which is a feed's usual delay.
func (d Data) Finished(idleUntil int64) []Feed {
	feeds := slices.Clone(d.Feeds)
	for i := range feeds {
		if feeds[i].Current = true; feeds[i].Shows != Totals {
			feeds[i].Due = d.Noted.To
		}
	}
	if whole := d.whole; !whole.Empty() {
		if whole.To >= d.Extent.To {
			whole.To = max(whole.To, idleUntil)
		}
		feeds = append(feeds, Feed{Shows: Calls, Proof: &Proof{all: span.Of(whole).Minus(d.gaps)}, Due: max(d.Extent.To, idleUntil)})
	}
	return feeds
}

// longestPause is how many seconds a recorded run's minute totals may be silent. Longer is the time between two runs.
const longestPause = 15 * 60

// growingFor is how many seconds after its end a minute's total may still grow.
const growingFor = 2 * 60

// Totals returns the feed of the saved minute totals, given the minutes that have one. It reports false
// if there are none, or if notes already say what they cover.
func (d Data) Totals(minutes span.Set, until int64) (Feed, bool) {
	if len(minutes) == 0 || len(keep(d.Feeds, func(s Shows) bool { return s&Totals != 0 })) > 0 {
		return Feed{}, false
	}
	read := span.Of(minutes.Extent())
	if d.Recorded {
		pauses := slices.DeleteFunc(read.Minus(minutes), func(iv span.Interval) bool { return iv.Seconds() <= longestPause })
		// Its newest totals may have been read before they were whole, which is that feed's usual delay.
		read, until = read.Minus(pauses).Clip(span.New(0, read.Extent().To-growingFor)), until-growingFor
	}
	return Feed{Shows: Totals, Proof: &Proof{all: read}, Due: until, Current: d.Recorded}, true
}

// Active returns all time but the whole days between a target's first and last of which no file or note says anything.
func (s *Saved) Active(t call.Target) (active span.Set) {
	for _, of := range s.matching(t) {
		active = active.Plus(of.noted)
		for _, d := range of.days {
			active = active.Plus(span.New(d.seen.From/secondsPerDay*secondsPerDay, (d.seen.To+secondsPerDay-1)/secondsPerDay*secondsPerDay))
		}
	}
	return active
}
