package model

import (
	"iter"
	"math"
	"slices"
)

// summary is one bucket's minute. It is all that is kept once the seconds are gone, so it is small.
type summary struct {
	minuteLoad
	trouble *trouble // nil for most minutes
}

type minuteLoad struct {
	minute       int32
	demand, peak uint32
	lowest       float32
}

// trouble is what there is to say of a stretch in which calls were or could have been refused.
type trouble struct {
	observed, inferred, modelled int
	blind                        int
	fewest, most                 float64
	refused                      int      // see laneSecond.refused
	span                         interval // of the refusals
}

func (t *trouble) add(o trouble) {
	t.observed += o.observed
	t.inferred += o.inferred
	t.modelled += o.modelled
	t.blind += o.blind
	t.fewest += o.fewest
	t.most += o.most
	t.refused += o.refused
	t.span = t.span.join(o.span)
}

// summarise walks a block and returns a summary, by lane, of its seconds inside iv.
func (w *walker) summarise(b *block, iv interval, reuse []summary) []summary {
	sums := reuse[:0]
	for range w.tracks {
		sums = append(sums, summary{minuteLoad: minuteLoad{minute: int32(b.minute), lowest: math.MaxFloat32}})
	}
	w.block(b, iv, func(sec *second) bool {
		for lane := range sums {
			sums[lane].add(sec.at, &sec.lanes[lane])
		}
		return true
	})
	return sums
}

func (s *summary) add(at int64, l *laneSecond) {
	if l.demand == 0 {
		return
	}
	s.demand = uint32(min(math.MaxUint32, int64(s.demand)+int64(l.demand)))
	s.peak = max(s.peak, uint32(min(math.MaxUint32, int64(l.demand))))
	s.lowest = min(s.lowest, float32(l.lowest))
	if l.observed+l.modelled+l.blind == 0 && l.most == 0 {
		return
	}
	t := trouble{l.observed, l.inferred, l.modelled, l.blind, l.fewest, l.most, l.refused(), interval{}}
	if t.refused > 0 {
		t.span = interval{at, at + 1}
	}
	if s.trouble == nil {
		s.trouble = new(trouble)
	}
	s.trouble.add(t)
}

// minutes returns, by lane, the summaries of the minutes with demand in iv, cut to fit it.
// Minutes that have lost their seconds count whole if they start inside it.
func (s *series) minutes(iv interval) (byLane [maxLanes][]summary) {
	s.settle()
	for lane := range s.buckets {
		byLane[lane] = slices.Collect(s.rolled[lane].within(iv))
	}
	for _, b := range s.within(iv) {
		sums := b.sums
		if whole := minuteInterval(b.minute); whole.from < iv.from || whole.to+2 > iv.to {
			w := newWalker(s, iv.to)
			w.start(s.positionBefore(whole.from))
			sums = w.summarise(b, iv, nil)
		}
		for lane, sum := range sums {
			if sum.demand > 0 {
				byLane[lane] = append(byLane[lane], sum)
			}
		}
	}
	return byLane
}

// totals is summaries added up.
type totals struct {
	trouble
	demand, peak int
	lowest       float64 // meaningless with no demand
	lowestMinute int64
}

func (t *totals) add(s summary) {
	if s.demand == 0 {
		return
	}
	if t.demand == 0 || float64(s.lowest) < t.lowest {
		t.lowest, t.lowestMinute = float64(s.lowest), int64(s.minute)
	}
	t.demand += int(s.demand)
	t.peak = max(t.peak, int(s.peak))
	if s.trouble != nil {
		t.trouble.add(*s.trouble)
	}
}

func totalsOf(byLane [maxLanes][]summary) (sums [maxLanes]totals) {
	for lane, minutes := range byLane {
		for _, m := range minutes {
			sums[lane].add(m)
		}
	}
	return sums
}

// everSummaries yields every summary that one lane holds, oldest first.
func (s *series) everSummaries(lane int) iter.Seq[summary] {
	return func(yield func(summary) bool) {
		s.settle()
		for sum := range s.rolled[lane].within(forever) {
			if !yield(sum) {
				return
			}
		}
		for _, b := range s.blocks {
			if !yield(b.sums[lane]) {
				return
			}
		}
	}
}
