package screen

import (
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// Clock writes times for a screen, whose header names the zone.
type Clock struct{ words.Calendar }

// NoDay is the today of a clock that dates every time.
var NoDay time.Time

func newClock(zone *time.Location, today time.Time) Clock {
	return Clock{words.Calendar{Zone: zone, Today: today}}
}

// On returns the clock as seen from the day of another time.
func (c Clock) On(today time.Time) Clock { return newClock(c.Zone, today) }

// otherZone reports whether a time lies across a change of summer time, which makes an hour come twice.
func (c Clock) otherZone(t time.Time) bool {
	return !c.Today.IsZero() && c.ZoneAt(t) != c.ZoneAt(c.Today)
}

// Stamp names the zone only if it is not the header's.
func (c Clock) Stamp(t time.Time) string {
	if c.otherZone(t) {
		return c.Zoned(t)
	}
	return c.Dated(t)
}

// interval does likewise.
func (c Clock) interval(s model.Span) string {
	switch {
	case c.otherZone(s.From) || c.otherZone(s.To):
		return c.ZonedInterval(s)
	case !s.To.After(s.From):
		return c.Dated(s.From)
	}
	return c.Dated(s.From) + " to " + c.On(s.From).Dated(s.To)
}

// ZonedInterval always names the zone.
func (c Clock) ZonedInterval(s model.Span) string {
	if !s.To.After(s.From) {
		return c.Zoned(s.From)
	}
	return c.Between(s.From, s.To)
}
