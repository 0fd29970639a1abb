package aws

import (
	"time"

	"github.com/headroom/headroom/model"
)

const (
	day           = 24 * time.Hour
	defaultWindow = 30 * time.Minute
)

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// between returns the span from one time to another, or the zero span if that holds nothing.
func between(from, to time.Time) model.Span {
	if !from.Before(to) {
		return model.Span{}
	}
	return model.Span{From: from, To: to}
}

// until returns the part of a window, whose end may be open, that lies before t.
func until(window model.Span, t time.Time) model.Span {
	if !window.To.IsZero() {
		t = earlier(t, window.To)
	}
	return between(window.From, t)
}

// within reports whether t is in a window whose ends may be open.
func within(window model.Span, t time.Time) bool {
	return !t.Before(window.From) && (window.To.IsZero() || t.Before(window.To))
}

func roundUp(t time.Time, unit time.Duration) time.Time { return t.Add(unit - 1).Truncate(unit) }

func length(s model.Span) time.Duration { return s.To.Sub(s.From) }

// share returns part over whole, within 0 and 1.
func share(part, whole time.Duration) float64 {
	return min(max(float64(part)/float64(max(whole, 1)), 0), 1)
}

// vouch returns what a feed may call covered after reading all that had been delivered at a time.
// A tail stops at its watermark, since it will read the rest again; a one-off read will not.
func (l *link) vouch(window model.Span, read, watermark time.Time) model.Span {
	if l.follow {
		return until(window, watermark)
	}
	return until(window, roundUp(read, time.Second))
}
