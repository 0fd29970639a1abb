package model

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// second is one second of a series in which there were calls.
type second struct {
	at      int64
	tallies []tally
	timing  timing
	lanes   [maxLanes]laneSecond
	// slack is each lane's lowest level before throttles were allowed for. It decides which lane refused a call.
	slack [maxLanes]float64
}

// laneSecond is what happened to one bucket in one second.
type laneSecond struct {
	demand, taken     int // tokens asked for, and those that AWS did not refuse
	blind             int // tokens asked for by calls with no known outcome
	cheapest, dearest int // tokens that one call asked for
	// Calls refused: by AWS, of those the ones blamed on this lane by inference, and by the mirror.
	observed, inferred, modelled int
	fewest, most                 float64 // calls refused under the kindest and the harshest timing
	before, lowest               float64
	end                          Level
}

// refused is the calls that count as throttled: AWS's word, or the mirror's where no outcome is known.
func (l *laneSecond) refused() int {
	if l.blind == l.demand {
		return l.modelled
	}
	return l.observed
}

// walker runs a series' calls through its buckets, a second at a time.
type walker struct {
	position
	series *series
	until  int64 // nothing from here on is looked at
	gate   gate
	now    second

	// The present second's calls, all of them and those not throttled; kept to reuse the memory.
	asked, admitted           []load
	askedExact, admittedExact []run
	runs                      []run
}

func newWalker(s *series, until int64) *walker {
	return &walker{series: s, until: until, gate: newGate(s.limits)}
}

func (w *walker) start(p position) {
	w.position = position{p.at, append(w.tracks[:0], p.tracks...)}
	for _, limit := range w.series.limits[len(w.tracks):] {
		w.tracks = append(w.tracks, fullTrack(limit))
	}
}

func (w *walker) restUntil(sec int64) {
	for lane := range w.tracks {
		w.tracks[lane].rest(w.series.limits[lane], max(0, sec-w.at))
	}
	w.at = sec
}

// seconds yields each second of iv that had calls, as if the data ended at until. The value is reused.
func (s *series) seconds(iv interval, until int64) iter.Seq[*second] {
	return func(yield func(*second) bool) { s.walk(iv, until, yield) }
}

// tracksAt returns the levels at the start of sec, from the calls before it alone.
func (s *series) tracksAt(sec int64) []track {
	w := s.walk(interval{sec, sec}, sec, nil)
	w.restUntil(sec)
	return w.tracks
}

func (s *series) walk(iv interval, until int64, yield func(*second) bool) *walker {
	// A block's stored end has seen two seconds past it, which until may forbid.
	from := min(iv.from, until-2)
	w := newWalker(s, until)
	w.start(s.positionBefore(from))
	for _, b := range s.within(interval{from, iv.to}) {
		if !w.block(b, iv, yield) {
			break
		}
	}
	return w
}

// block steps through one minute up to iv's end, and yields the seconds inside iv.
func (w *walker) block(b *block, iv interval, yield func(*second) bool) bool {
	calls := w.callsAround(b)
	for rest := b.tallies; len(rest) > 0; {
		offset, n := rest[0].at.second(), 1
		for n < len(rest) && rest[n].at.second() == offset {
			n++
		}
		at := b.minute*60 + int64(offset)
		if at >= min(iv.to, w.until) {
			return false
		}
		w.step(at, rest[:n], guessTiming([5]int(calls[offset:])))
		if at >= iv.from && !yield(&w.now) {
			return false
		}
		rest = rest[n:]
	}
	return true
}

// callsAround counts the calls in each second of a block and in the two on either side.
func (w *walker) callsAround(b *block) (calls [64]int) {
	first := b.minute*60 - 2
	note := func(minute int64, t tally) bool {
		at := minute*60 + int64(t.at.second())
		inRange := at >= first && at < first+int64(len(calls))
		if inRange && at < w.until {
			calls[at-first] += int(t.count)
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

func (w *walker) step(at int64, tallies []tally, guess timing) {
	w.restUntil(at)
	w.now.at, w.now.tallies, w.now.timing = at, tallies, guess
	clear(w.now.lanes[:len(w.tracks)])
	throttled := w.gather(tallies)

	w.runs = guess.schedule(w.runs, w.asked, w.askedExact)
	lastCall := w.runs[len(w.runs)-1].last()
	w.model()

	if throttled {
		w.runs = guess.schedule(w.runs, w.admitted, w.admittedExact)
	}
	var floors [maxLanes]float64
	for lane := range w.tracks {
		floors[lane] = w.tracks[lane].low - float64(w.now.lanes[lane].taken)
		w.follow(lane)
	}
	if throttled {
		w.blame(floors, lastCall)
	}
	for lane := range w.tracks {
		t, l := &w.tracks[lane], &w.now.lanes[lane]
		t.estimate = max(t.low, min(t.high, t.estimate))
		l.lowest = max(0, min(l.lowest, t.estimate))
		l.end = t.level()
	}
	w.at = at + 1
}

// gather sorts a second's tallies by cost, and reports whether any call was throttled.
func (w *walker) gather(tallies []tally) (anyThrottled bool) {
	w.asked, w.admitted = w.asked[:0], w.admitted[:0]
	w.askedExact, w.admittedExact = w.askedExact[:0], w.admittedExact[:0]
	for _, t := range tallies {
		c, n := w.series.costOf(t.trait), int(t.count)
		throttled := t.trait.outcome == Throttled
		anyThrottled = anyThrottled || throttled
		for lane := range w.tracks {
			l, tokens := &w.now.lanes[lane], n*int(c[lane])
			if tokens == 0 {
				continue
			}
			l.demand += tokens
			l.cheapest, l.dearest = min(cmp.Or(l.cheapest, math.MaxInt), int(c[lane])), max(l.dearest, int(c[lane]))
			if !throttled {
				l.taken += tokens
			}
			if t.trait.outcome == OutcomeUnknown {
				l.blind += tokens
			}
		}
		if at := stamp(t.at); at.precise() {
			exact := run{calls: n, first: at.fraction(), cost: c}
			w.askedExact = append(w.askedExact, exact)
			if !throttled {
				w.admittedExact = append(w.admittedExact, exact)
			}
			continue
		}
		w.asked = addLoad(w.asked, c, n)
		if !throttled {
			w.admitted = addLoad(w.admitted, c, n)
		}
	}
	return anyThrottled
}

func addLoad(loads []load, c cost, calls int) []load {
	if i := slices.IndexFunc(loads, func(l load) bool { return l.cost == c }); i >= 0 {
		loads[i].calls += calls
		return loads
	}
	return append(loads, load{c, calls})
}

// model runs all the second's calls through the limits, whatever AWS answered.
func (w *walker) model() {
	for lane := range w.tracks {
		w.gate[lane].tokens = w.tracks[lane].modelled
	}
	refused := w.gate.second(w.runs)
	for lane := range w.tracks {
		t, l := &w.tracks[lane], &w.now.lanes[lane]
		t.modelled, l.modelled = w.gate[lane].tokens, refused[lane]
		if fewest, most := t.extremes(w.series.limits[lane], float64(l.demand)); most > 0 {
			l.fewest, l.most = fewest/float64(l.dearest), math.Ceil(most/float64(l.cheapest))
		}
	}
}

// follow moves a lane's estimate and band by the calls that AWS admitted.
func (w *walker) follow(lane int) {
	t, l, limit := &w.tracks[lane], &w.now.lanes[lane], w.series.limits[lane]
	after := func(tokens float64) (end, lowest float64) {
		b := tokenBucket{Limit: limit, tokens: tokens}
		lowest = tokens
		for _, r := range w.runs {
			if r.cost[lane] > 0 {
				lowest = min(lowest, b.take(r, float64(r.cost[lane])))
			}
		}
		b.advance(1)
		return max(0, b.tokens), lowest
	}
	l.before = t.estimate
	t.estimate, l.lowest = after(t.estimate)
	w.now.slack[lane] = l.lowest
	if len(w.admitted) == 0 && l.blind == 0 { // every time is known
		t.low, _ = after(t.low)
		t.high, _ = after(t.high)
		return
	}
	t.widen(limit, float64(l.taken), float64(l.blind))
	if l.blind > 0 && l.modelled > 0 {
		t.estimate = t.modelled
	}
}

// blame counts each throttled call in the lane that was tightest, which must then have been empty.
func (w *walker) blame(floors [maxLanes]float64, lastCall float64) {
	for _, t := range w.now.tallies {
		if t.trait.outcome != Throttled {
			continue
		}
		c := w.series.costOf(t.trait)
		lane := c.tightest(w.now.slack)
		track, l, limit := &w.tracks[lane], &w.now.lanes[lane], w.series.limits[lane]
		l.observed += int(t.count)
		if t.trait.isRunTask() && (c != oneCall || !t.trait.launch.known) {
			l.inferred += int(t.count)
		}
		l.lowest = 0
		price := float64(c[lane])
		couldBeAnother := false
		for other := range w.tracks {
			couldBeAnother = couldBeAnother || (other != lane && c[other] > 0 && floors[other] < float64(c[other]))
		}
		if !couldBeAnother {
			track.emptied(limit, price, floors[lane])
		}
		track.estimate = min(track.estimate, price/2+limit.Refill*(1-lastCall))
	}
}
