package model

import (
	"slices"
	"sort"
)

// interval is a Span in Unix seconds.
type interval struct{ from, to int64 }

// forever holds every time that a record may have.
var forever = interval{946684800, 7258118400} // the years 2000 to 2200

func (iv interval) empty() bool              { return iv.to <= iv.from }
func (iv interval) holds(sec int64) bool     { return iv.from <= sec && sec < iv.to }
func (iv interval) seconds() int64           { return max(0, iv.to-iv.from) }
func (iv interval) clip(o interval) interval { return interval{max(iv.from, o.from), min(iv.to, o.to)} }

// join returns the smallest interval that holds both.
func (iv interval) join(o interval) interval {
	switch {
	case o.empty():
		return iv
	case iv.empty():
		return o
	}
	return interval{min(iv.from, o.from), max(iv.to, o.to)}
}

func (iv interval) span() Span {
	if iv == (interval{}) {
		return Span{}
	}
	return Span{moment(iv.from), moment(iv.to)}
}

func (s Span) interval() interval {
	if s.From.IsZero() || s.To.IsZero() {
		return interval{}
	}
	return interval{s.From.Unix(), s.To.Unix()}
}

func minuteOf(sec int64) int64        { return sec / 60 }
func minuteInterval(m int64) interval { return interval{m * 60, m*60 + 60} }

// intervals is a set of seconds, as sorted intervals that do not touch.
type intervals []interval

func (set intervals) plus(iv interval) intervals {
	if iv.empty() {
		return set
	}
	first := sort.Search(len(set), func(i int) bool { return set[i].to >= iv.from })
	end := first
	for ; end < len(set) && set[end].from <= iv.to; end++ {
		iv = iv.join(set[end])
	}
	return slices.Replace(set, first, end, iv)
}

func (set intervals) minus(holes ...interval) intervals {
	for _, hole := range holes {
		if hole.empty() {
			continue
		}
		var rest intervals
		for _, iv := range set {
			for _, piece := range [...]interval{{iv.from, min(iv.to, hole.from)}, {max(iv.from, hole.to), iv.to}} {
				if !piece.empty() {
					rest = append(rest, piece)
				}
			}
		}
		set = rest
	}
	return set
}

// missing returns the parts of iv that the set lacks.
func (set intervals) missing(iv interval) intervals { return intervals{}.plus(iv).minus(set...) }

func (set intervals) overlaps(iv interval) bool {
	i := sort.Search(len(set), func(i int) bool { return set[i].to > iv.from })
	return i < len(set) && set[i].from < iv.to
}

func (set intervals) holds(sec int64) bool { return set.overlaps(interval{sec, sec + 1}) }

func (set intervals) extent() interval {
	if len(set) == 0 {
		return interval{}
	}
	return interval{set[0].from, set[len(set)-1].to}
}
