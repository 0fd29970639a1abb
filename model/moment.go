package model

import (
	"github.com/headroom/headroom/model/internal/wording"
)

// asOf returns the second up to which what is said of a bucket holds, or 0 if nothing has been read.
func (g *gauge) asOf() int64 {
	calls := g.proved()
	switch {
	case calls.Fresh:
		return calls.Watermark
	case g.totals.Fresh:
		return g.totals.Watermark
	}
	return max(g.calls.Watermark, g.totals.Watermark)
}

// earlier returns the earlier of two seconds, of which 0 is none.
func earlier(a, b int64) int64 {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}

// momentOf says how far the data reaches, and how far behind the clock that is.
func (f *frame) momentOf(asOf int64) wording.Moment {
	m := wording.Moment{Until: asOf}
	if !f.now.IsZero() && f.window.To >= f.now.Unix() {
		m.Awaited = max(0, f.now.Unix()-asOf)
	}
	return m
}

// overallMoment returns the second up to which the overall state holds. Good news on live accounts is only as new as the oldest.
func overallMoment(boards []madeBoard, at *frame) (asOf int64) {
	for i := range boards {
		if b := &boards[i]; i == 0 || !at.now.IsZero() && !b.Excluded && boards[0].State.Severity() < StateUnknown.Severity() {
			asOf = earlier(asOf, b.asOf)
		}
	}
	return asOf
}
