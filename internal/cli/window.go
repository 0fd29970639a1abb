package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

const (
	day = 24 * time.Hour
	// liveWindow is how much history a live command loads unless told otherwise.
	liveWindow = 30 * time.Minute
)

var leadingDays = regexp.MustCompile(`^(\d{1,5}(?:\.\d+)?)d(.*)$`)

func parseDuration(text string) (time.Duration, error) {
	if parts := leadingDays.FindStringSubmatch(text); parts != nil {
		days, _ := strconv.ParseFloat(parts[1], 64) // the pattern admits only numbers
		text = fmt.Sprintf("%fh%s", 24*days, parts[2])
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("want a duration such as 45s, 90m or 2d")
	}
	return d, nil
}

// bound is one end of a window, as given. The zero value is an open end.
type bound struct {
	at time.Time
	// undated marks a time of day: only the clock and zone of at count.
	undated bool
}

func (b bound) dated() bool { return !b.undated && !b.at.IsZero() }

func parseBound(text string, now time.Time) (bound, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return bound{}, nil
	}
	if strings.EqualFold(text, "now") {
		return bound{at: now}, nil
	}
	if ago, err := parseDuration(text); err == nil {
		return bound{at: now.Add(-ago)}, nil
	}
	// The screen writes "14:05:00 UTC". Other zone names are ambiguous, so only offsets are taken.
	plain := strings.TrimSpace(strings.TrimSuffix(strings.ToUpper(text), "UTC"))
	if at, err := time.Parse(time.DateOnly, plain); err == nil {
		return bound{at: at}, nil
	}
	for _, date := range []string{"2006-01-02T", "2006-01-02 ", ""} {
		for _, clock := range []string{"15:04:05", "15:04"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"} {
				if at, err := time.Parse(date+clock+zone, plain); err == nil {
					return bound{at, date == ""}, nil
				}
			}
		}
	}
	return bound{}, fmt.Errorf("%q is not a time such as 90m, 2d, 14:05, 2026-03-01 or 2026-03-01T14:05:00+01:00", text)
}

// on dates a time of day: it falls on the last day of the data, or on the day before
// if that would be after the data's end and the data reaches back so far.
func (b bound) on(data model.Span) (at time.Time, dayBefore bool) {
	if !b.undated {
		return b.at, false
	}
	_, offset := b.at.Zone()
	zone := time.FixedZone("", offset)
	year, month, date := data.To.Add(-time.Nanosecond).In(zone).Date()
	at = time.Date(year, month, date, b.at.Hour(), b.at.Minute(), b.at.Second(), 0, zone)
	if at.After(data.To) && data.From.Before(time.Date(year, month, date, 0, 0, 0, 0, zone)) {
		return at.Add(-day), true
	}
	return at, false
}

// window is --since and --until.
type window struct{ since, until bound }

func (o *options) window(now time.Time) (window, error) {
	since, err := parseBound(o.since, now)
	if err != nil {
		return window{}, usagef("--since: %w", err)
	}
	until, err := parseBound(o.until, now)
	if err != nil {
		return window{}, usagef("--until: %w", err)
	}
	return window{since, until}, nil
}

func (w window) undated() bool { return w.since.undated || w.until.undated }

// within places the window, given the span that there is data for. Ends not given stay zero.
func (w window) within(data model.Span) (model.Span, error) {
	// A time of day takes its date from the other end, if that has one.
	switch {
	case w.until.dated() && w.until.at.Before(data.To):
		data.To = w.until.at
	case w.since.dated() && w.since.at.Add(day).Before(data.To):
		data.To = w.since.at.Add(day)
	}
	from, _ := w.since.on(data)
	to, dayBefore := w.until.on(data)
	if dayBefore && !from.Before(to) {
		to = to.Add(day)
	}
	if !from.IsZero() && !to.IsZero() && !from.Before(to) {
		return model.Span{}, usagef("--since (%s) is not before --until (%s)", words.Stamp(from), words.Stamp(to))
	}
	return model.Span{From: from.UTC().Truncate(time.Second), To: to.UTC().Truncate(time.Second)}, nil
}

// live places the window against the clock. Its end stays zero unless it lies in the past.
func (w window) live(now time.Time) (model.Span, error) {
	span, err := w.within(model.Span{To: now})
	if err != nil {
		return span, err
	}
	if !span.To.Before(now) {
		span.To = time.Time{}
	}
	if span.From.IsZero() {
		span.From = cmp.Or(span.To, now).Add(-liveWindow).UTC().Truncate(time.Second)
	}
	if span.From.After(now) {
		return span, usagef("--since (%s) is in the future; times are UTC unless they have a zone", words.Stamp(span.From))
	}
	return span, nil
}
