// Package window turns the times that a user types into spans, by the clock or by the dates of saved data.
package window

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// Window is the time that the user asked for. It stays as typed, because "90m" and "14:05" depend on a clock or on data.
type Window struct {
	Since, Until End
	Zone         *time.Location // of times that have no offset
}

// End is one end of a window.
type End struct {
	Name string // what errors call it
	Text string // empty for an open end
}

// Error is a mistake in a window. Every error of a Window's methods is one.
type Error struct{ error }

func errorf(format string, args ...any) error { return Error{fmt.Errorf(format, args...)} }

// NeedsDate reports whether either end is a time of day.
func (w Window) NeedsDate() bool {
	return IsTimeOfDay(w.Since.Text, w.Zone) || IsTimeOfDay(w.Until.Text, w.Zone)
}

// Slides reports whether the start is an age or the default, and so can move with the clock.
func (w Window) Slides() bool {
	_, err := ParseDuration(strings.TrimSpace(w.Since.Text))
	return err == nil || w.Since.Text == ""
}

// Check finds the mistakes that show before there is any data.
func (w Window) Check(now time.Time) error {
	_, _, err := w.bounds(now)
	return err
}

func (w Window) bounds(now time.Time) (since, until bound, err error) {
	if since, err = parseBound(w.Since.Text, now, w.Zone); err != nil {
		return since, until, errorf("%s: %w", w.Since.Name, err)
	}
	if until, err = parseBound(w.Until.Text, now, w.Zone); err != nil {
		return since, until, errorf("%s: %w", w.Until.Name, err)
	}
	return since, until, nil
}

// Within places the window, given the span that there is data for. Ages count back from now, and open ends stay zero.
func (w Window) Within(data model.Span, now time.Time) (model.Span, error) {
	since, until, err := w.bounds(now)
	if err != nil {
		return model.Span{}, err
	}
	// A time of day takes its date from the other end, if that has one.
	switch {
	case until.dated() && until.at.Before(data.To):
		data.To = until.at
	case since.dated() && since.at.Add(day).Before(data.To):
		data.To = since.at.Add(day)
	}
	from, err := since.on(data, time.Time{})
	if err != nil {
		return model.Span{}, errorf("%s: %w", w.Since.Name, err)
	}
	to, err := until.on(data, from)
	if err != nil {
		return model.Span{}, errorf("%s: %w", w.Until.Name, err)
	}
	if !from.IsZero() && !to.IsZero() && !from.Before(to) {
		return model.Span{}, errorf("%s (%s) is not before %s (%s)", w.Since.Name, w.show(from), w.Until.Name, w.show(to))
	}
	return model.Span{From: from.UTC().Truncate(time.Second), To: to.UTC().Truncate(time.Second)}, nil
}

// Live places the window against the clock. Its end stays zero unless it lies in the past.
func (w Window) Live(now time.Time) (model.Span, error) {
	span, err := w.Within(model.Span{To: now}, now)
	if err != nil {
		return span, err
	}
	if !span.To.Before(now) {
		span.To = time.Time{}
	}
	if span.From.IsZero() {
		span.From = cmp.Or(span.To, now).Add(-model.LiveWindow).UTC().Truncate(time.Second)
	}
	if span.From.After(now) {
		return span, errorf("%s (%s) is in the future. A time with no offset is read in %s", w.Since.Name, w.show(span.From), w.Zone)
	}
	return span, nil
}

func (w Window) show(t time.Time) string { return words.Calendar{Zone: w.Zone}.Zoned(t) }
