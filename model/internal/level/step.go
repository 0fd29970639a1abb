package level

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/model/internal/bucket"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/quotas"
)

// Second is one second of a series in which there were calls.
type Second struct {
	At      int64
	Timing  bucket.Timing
	Members [bucket.MaxMembers]BucketSecond
	// Slack is each member's lowest level before throttles were allowed for. It decides which member refused a call.
	Slack [bucket.MaxMembers]float64
}

// BucketSecond is what happened to one bucket in one second.
type BucketSecond struct {
	Demand, Taken     int // tokens asked for, and those that AWS did not refuse
	NoOutcome         int // tokens asked for by calls with no known outcome
	cheapest, dearest int // tokens that one call asked for
	// Calls refused: by AWS, of those the ones blamed on this member by inference, and by the mirror.
	Observed, inferred, Modelled int
	fewest, most                 float64 // calls refused under the kindest and the harshest timing
	Before, Lowest               float64
	End                          Band
}

// Refused is the calls that count as throttled: AWS's word, or the mirror's where no outcome is known.
func (l *BucketSecond) Refused() int {
	if l.NoOutcome == l.Demand {
		return l.Modelled
	}
	return l.Observed
}

// LikeCalls are calls of one second that have the same cost, outcome and time.
type LikeCalls struct {
	Cost    bucket.Cost
	Count   int
	At      call.Stamp // only the part within its second matters
	Outcome call.Outcome
	// Inferred says that a refusal could have come from more than one bucket.
	Inferred bool
}

// Stepper runs calls through a group of buckets, a second at a time.
type Stepper struct {
	Position
	Now    Second // the latest step
	limits []quotas.Limit
	gate   bucket.Gate

	// The present second's calls, all of them and those not throttled; kept to reuse the memory.
	asked, admitted           []bucket.Load
	askedExact, admittedExact []bucket.Run
	runs                      []bucket.Run
}

// NewStepper returns a stepper for a group's limits. Call Start before its first step.
func NewStepper(limits []quotas.Limit) Stepper {
	return Stepper{limits: limits, gate: bucket.NewGate(limits)}
}

// Start goes to a position.
func (s *Stepper) Start(p Position) {
	s.Position = Position{p.At, append(s.Tracks[:0], p.Tracks...)}
	for _, limit := range s.limits[len(s.Tracks):] {
		s.Tracks = append(s.Tracks, FullTrack(limit))
	}
}

// Use changes the limits. Tokens beyond a smaller capacity are lost at the next rest.
func (s *Stepper) Use(limits []quotas.Limit) {
	if !slices.Equal(limits, s.limits) {
		s.limits, s.gate = limits, bucket.NewGate(limits)
	}
}

// RestUntil lets the buckets refill until the start of a second.
func (s *Stepper) RestUntil(sec int64) {
	for member := range s.Tracks {
		s.Tracks[member].Rest(s.limits[member], max(0, sec-s.At))
	}
	s.At = sec
}

// Step runs one second's calls, and leaves the result in Now.
func (s *Stepper) Step(at int64, calls []LikeCalls, guess bucket.Timing) {
	s.RestUntil(at)
	s.Now.At, s.Now.Timing = at, guess
	clear(s.Now.Members[:len(s.Tracks)])
	throttled := s.gather(calls)

	s.runs = guess.Schedule(s.runs, s.asked, s.askedExact)
	lastCall := s.runs[len(s.runs)-1].Last()
	s.model()

	if throttled {
		s.runs = guess.Schedule(s.runs, s.admitted, s.admittedExact)
	}
	var floors [bucket.MaxMembers]float64
	for member := range s.Tracks {
		floors[member] = s.Tracks[member].Low - float64(s.Now.Members[member].Taken)
		s.follow(member)
	}
	if throttled {
		s.blame(calls, floors, lastCall)
	}
	for member := range s.Tracks {
		t, l := &s.Tracks[member], &s.Now.Members[member]
		t.Estimate = max(t.Low, min(t.High, t.Estimate))
		l.Lowest = max(0, min(l.Lowest, t.Estimate))
		l.End = t.Band()
	}
	s.At = at + 1
}

// gather sorts a second's calls by cost, and reports whether any call was throttled.
func (s *Stepper) gather(calls []LikeCalls) (anyThrottled bool) {
	s.asked, s.admitted = s.asked[:0], s.admitted[:0]
	s.askedExact, s.admittedExact = s.askedExact[:0], s.admittedExact[:0]
	for _, t := range calls {
		c, n := t.Cost, t.Count
		throttled := t.Outcome == call.Throttled
		anyThrottled = anyThrottled || throttled
		for member := range s.Tracks {
			l, tokens := &s.Now.Members[member], n*int(c[member])
			if tokens == 0 {
				continue
			}
			l.Demand += tokens
			l.cheapest, l.dearest = min(cmp.Or(l.cheapest, math.MaxInt), int(c[member])), max(l.dearest, int(c[member]))
			if !throttled {
				l.Taken += tokens
			}
			if t.Outcome == call.OutcomeUnknown {
				l.NoOutcome += tokens
			}
		}
		if at := t.At; at.Precise() {
			exact := bucket.Run{Calls: n, First: at.Fraction(), Cost: c}
			s.askedExact = append(s.askedExact, exact)
			if !throttled {
				s.admittedExact = append(s.admittedExact, exact)
			}
			continue
		}
		s.asked = addLoad(s.asked, c, n)
		if !throttled {
			s.admitted = addLoad(s.admitted, c, n)
		}
	}
	return anyThrottled
}

func addLoad(loads []bucket.Load, c bucket.Cost, calls int) []bucket.Load {
	if i := slices.IndexFunc(loads, func(l bucket.Load) bool { return l.Cost == c }); i >= 0 {
		loads[i].Calls += calls
		return loads
	}
	return append(loads, bucket.Load{Cost: c, Calls: calls})
}

// model runs all the second's calls through the limits, whatever AWS answered.
func (s *Stepper) model() {
	for member := range s.Tracks {
		s.gate[member].Tokens = s.Tracks[member].modelled
	}
	refused := s.gate.Second(s.runs)
	for member := range s.Tracks {
		t, l := &s.Tracks[member], &s.Now.Members[member]
		t.modelled, l.Modelled = s.gate[member].Tokens, refused[member]
		if fewest, most := t.extremes(s.limits[member], float64(l.Demand)); most > 0 {
			l.fewest, l.most = fewest/float64(l.dearest), math.Ceil(most/float64(l.cheapest))
		}
	}
}

// follow moves a member's estimate and band by the calls that AWS admitted.
func (s *Stepper) follow(member int) {
	t, l, limit := &s.Tracks[member], &s.Now.Members[member], s.limits[member]
	after := func(tokens float64) (end, lowest float64) {
		b := bucket.Bucket{Limit: limit, Tokens: tokens}
		lowest = tokens
		for _, r := range s.runs {
			if r.Cost[member] > 0 {
				lowest = min(lowest, b.Take(r, float64(r.Cost[member])))
			}
		}
		b.Advance(1)
		return max(0, b.Tokens), lowest
	}
	l.Before = t.Estimate
	t.Estimate, l.Lowest = after(t.Estimate)
	s.Now.Slack[member] = l.Lowest
	if len(s.admitted) == 0 && l.NoOutcome == 0 { // every time is known
		t.Low, _ = after(t.Low)
		t.High, _ = after(t.High)
		return
	}
	t.widen(limit, float64(l.Taken), float64(l.NoOutcome))
	if l.NoOutcome > 0 && l.Modelled > 0 {
		t.Estimate = t.modelled
	}
}

// blame counts each throttled call in the member that was tightest, which must then have been empty.
func (s *Stepper) blame(calls []LikeCalls, floors [bucket.MaxMembers]float64, lastCall float64) {
	for _, t := range calls {
		if t.Outcome != call.Throttled {
			continue
		}
		c := t.Cost
		member := c.Tightest(s.Now.Slack)
		track, l, limit := &s.Tracks[member], &s.Now.Members[member], s.limits[member]
		l.Observed += t.Count
		if t.Inferred {
			l.inferred += t.Count
		}
		l.Lowest = 0
		price := float64(c[member])
		couldBeAnother := false
		for other := range s.Tracks {
			couldBeAnother = couldBeAnother || (other != member && c[other] > 0 && floors[other] < float64(c[other]))
		}
		if !couldBeAnother {
			track.emptied(limit, price, floors[member])
		}
		track.Estimate = min(track.Estimate, price/2+limit.Refill*(1-lastCall))
	}
}
