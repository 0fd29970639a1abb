package ui

import (
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// clock writes times for a screen, whose header names the zone.
type clock struct{ words.Calendar }

// noDay is the today of a clock that dates every time.
var noDay time.Time

func newClock(zone *time.Location, today time.Time) clock {
	return clock{words.Calendar{Zone: zone, Today: today}}
}

// on returns the clock as seen from the day of another time.
func (c clock) on(today time.Time) clock { return newClock(c.Zone, today) }

// otherZone reports whether a time lies across a change of summer time, which makes an hour come twice.
func (c clock) otherZone(t time.Time) bool {
	return !c.Today.IsZero() && c.ZoneAt(t) != c.ZoneAt(c.Today)
}

// stamp names the zone only if it is not the header's.
func (c clock) stamp(t time.Time) string {
	if c.otherZone(t) {
		return c.Zoned(t)
	}
	return c.Dated(t)
}

// interval does likewise.
func (c clock) interval(s model.Span) string {
	switch {
	case c.otherZone(s.From) || c.otherZone(s.To):
		return c.zonedInterval(s)
	case !s.To.After(s.From):
		return c.Dated(s.From)
	}
	return c.Dated(s.From) + " to " + c.on(s.From).Dated(s.To)
}

func (c clock) zonedInterval(s model.Span) string {
	if !s.To.After(s.From) {
		return c.Zoned(s.From)
	}
	return c.Between(s.From, s.To)
}
