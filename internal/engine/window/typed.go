package window

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/headroom/headroom/internal/timetext"
	"github.com/headroom/headroom/model"
)

const day = 24 * time.Hour

var leadingDays = regexp.MustCompile(`^(\d{1,5}(?:\.\d+)?)d(.*)$`)

// ParseDuration reads a duration that is not negative, and also takes days.
func ParseDuration(text string) (time.Duration, error) {
	if parts := leadingDays.FindStringSubmatch(text); parts != nil {
		days, _ := strconv.ParseFloat(parts[1], 64) // the pattern admits only numbers
		text = fmt.Sprintf("%fh%s", 24*days, parts[2])
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("expected a duration such as 45s, 90m or 2d")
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

// parseBound reads a typed time. One without an offset is in zone.
func parseBound(text string, now time.Time, zone *time.Location) (bound, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return bound{}, nil
	}
	if strings.EqualFold(text, "now") {
		return bound{at: now}, nil
	}
	if ago, err := ParseDuration(text); err == nil {
		return bound{at: now.Add(-ago)}, nil
	}
	plain, zone := cutZoneName(strings.ToUpper(text), now, zone)
	if day, ok := timetext.Day(plain); ok {
		return bound{at: timetext.Written{}.On(day, zone)}, nil
	}
	written, ok := timetext.Parse(plain)
	if ok && written.Date == "" {
		return bound{at: written.On(time.Time{}, zone), undated: true}, nil
	}
	day, dated := timetext.Day(written.Date)
	switch {
	case !ok || !dated:
		return bound{}, fmt.Errorf("%q is not a time such as 90m, 2d, 14:05, 2026-03-01 or 2026-03-01T14:05:00+01:00", text)
	case written.Zone != nil:
		return bound{at: written.On(day, zone)}, nil
	}
	at, err := inZone(written.On(day, time.UTC), zone)
	return bound{at: at}, err
}

// cutZoneName takes off the name that the screen writes after a time: UTC, or that of the zone's
// winter or summer time. Names of other zones are ambiguous, so they stay, and are refused.
func cutZoneName(text string, now time.Time, zone *time.Location) (string, *time.Location) {
	for _, sample := range []time.Time{
		now.UTC(), time.Date(now.Year(), time.January, 1, 0, 0, 0, 0, zone), time.Date(now.Year(), time.July, 1, 0, 0, 0, 0, zone),
	} {
		name, offset := sample.Zone()
		if rest, found := strings.CutSuffix(text, name); found && unicode.IsLetter(rune(name[0])) {
			return strings.TrimSpace(rest), time.FixedZone(name, offset)
		}
	}
	return text, zone
}

// momentsOf returns the moments, in order, at which the zone's clocks show what wall shows in UTC.
// A change of summer time skips some readings and repeats others.
func momentsOf(wall time.Time, zone *time.Location) (moments []time.Time) {
	for _, near := range []time.Time{wall.Add(-day), wall.Add(day)} {
		_, offset := near.In(zone).Zone()
		at := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := at.Zone(); actual == offset && !slices.ContainsFunc(moments, at.Equal) {
			moments = append(moments, at)
		}
	}
	return moments
}

// inZone returns the moment of a reading, and refuses one that has none or two.
func inZone(wall time.Time, zone *time.Location) (time.Time, error) {
	moments := momentsOf(wall, zone)
	switch len(moments) {
	case 0:
		return time.Time{}, fmt.Errorf("%s does not exist in %s, because the clocks went forward", wall.Format(time.DateTime), zone)
	case 2:
		// The way out leads, since the console has one row for this.
		return time.Time{}, fmt.Errorf("add %s or %s to the time: %s came twice in %s, because the clocks went back",
			moments[0].Format("-07:00"), moments[1].Format("-07:00"), wall.Format(time.DateTime), zone)
	}
	return moments[0], nil
}

// on dates a time of day: it falls on the last day of the data, or on the day before if that would be
// after the data's end, the data reaches back so far, and the result is after notBefore.
func (b bound) on(data model.Span, notBefore time.Time) (time.Time, error) {
	if !b.undated {
		return b.at, nil
	}
	zone := b.at.Location()
	year, month, date := data.To.Add(-time.Nanosecond).In(zone).Date()
	daysOn := func(days int, zone *time.Location) time.Time {
		return time.Date(year, month, date+days, b.at.Hour(), b.at.Minute(), b.at.Second(), 0, zone)
	}
	if twice := momentsOf(daysOn(0, time.UTC), zone); len(twice) == 2 && !twice[0].After(data.To) {
		if twice[1].After(data.To) && twice[0].After(notBefore) {
			return twice[0], nil // the clocks have yet to show it again
		}
		return inZone(daysOn(0, time.UTC), zone)
	}
	if daysOn(0, zone).After(data.To) && data.From.Before(time.Date(year, month, date, 0, 0, 0, 0, zone)) && daysOn(-1, zone).After(notBefore) {
		return inZone(daysOn(-1, time.UTC), zone)
	}
	return inZone(daysOn(0, time.UTC), zone)
}

// ParseTime reads one typed time. A time of day or an age counts back from latest.
func ParseTime(text string, latest time.Time, zone *time.Location) (time.Time, error) {
	b, err := parseBound(text, latest, zone)
	if err != nil {
		return time.Time{}, err
	}
	return b.on(model.Span{To: latest}, time.Time{})
}

// IsTimeOfDay reports whether a typed time has no date, such as 14:05.
func IsTimeOfDay(text string, zone *time.Location) bool {
	b, _ := parseBound(text, time.Now(), zone) // what is no time is no time of day
	return b.undated
}
