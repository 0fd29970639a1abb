// Package times does the readers' arithmetic on times and spans, whose ends may be open.
package times

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// Day is a day of UTC, which has no summer time.
const Day = 24 * time.Hour

// Earlier returns the earlier of two times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Between returns the span from one time to another, or the zero span if that holds nothing.
func Between(from, to time.Time) model.Span {
	if !from.Before(to) {
		return model.Span{}
	}
	return model.Span{From: from, To: to}
}

// Until returns the part of a window, whose end may be open, that lies before t.
func Until(window model.Span, t time.Time) model.Span {
	if !window.To.IsZero() {
		t = Earlier(t, window.To)
	}
	return Between(window.From, t)
}

// Within reports whether t is in a window whose ends may be open.
func Within(window model.Span, t time.Time) bool {
	return !t.Before(window.From) && (window.To.IsZero() || t.Before(window.To))
}

// RoundUp returns the first multiple of unit that is not before t.
func RoundUp(t time.Time, unit time.Duration) time.Time { return t.Add(unit - 1).Truncate(unit) }

// Length returns the duration of a span with both ends.
func Length(s model.Span) time.Duration { return s.To.Sub(s.From) }

// Share returns part over whole, within 0 and 1.
func Share(part, whole time.Duration) float64 {
	return min(max(float64(part)/float64(max(whole, 1)), 0), 1)
}

// SecondsOf returns the whole seconds of a span.
func SecondsOf(s model.Span) span.Interval {
	return span.Interval{From: s.From.Unix(), To: s.To.Unix()}
}

// SecondOf returns the whole second that holds a moment.
func SecondOf(t time.Time) span.Interval { return span.Interval{From: t.Unix(), To: t.Unix() + 1} }

// SpanOf returns the zero span for an empty interval.
func SpanOf(iv span.Interval) model.Span {
	return Between(time.Unix(iv.From, 0).UTC(), time.Unix(iv.To, 0).UTC())
}

// Bridge adds an interval to a set, with the time between it and any neighbour that is at most reach away.
// It may overwrite the set.
func Bridge(set span.Set, iv span.Interval, reach time.Duration) span.Set {
	if iv.Empty() {
		return set
	}
	most := int64(reach / time.Second)
	first := sort.Search(len(set), func(i int) bool { return iv.From-set[i].To <= most })
	end := first
	for ; end < len(set) && set[end].From-iv.To <= most; end++ {
		iv = iv.Join(set[end])
	}
	return slices.Replace(set, first, end, iv)
}

// Sleep waits for d, or returns the error of ctx if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
