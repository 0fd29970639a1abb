// Package timetext reads a date and time as people and tools write it: in a flag, a file's cell or a pasted log line.
// It says what the text gives. Each user decides what a missing date, second or zone stands for.
package timetext

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Weekday is a pattern for the optional name of a day before a date, in capitals.
const Weekday = `(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? )?`

var (
	parts = regexp.MustCompile(`^` + Weekday + `(?:(.+?)(?:,? (?:AT |@ )?|[T:]))??` +
		`(\d\d?:\d\d)(:\d\d(?:[.,]\d+)?)? ?([AP]M)? ?\(?(Z|UTC|GMT)? ?([+-]\d\d(?::?\d\d)?)?\)?(?: UTC)?$`)
	dateLayouts = []string{"2006 1 2", "20060102", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006"}
)

// Written is a time of day, with whatever else the text gives.
type Written struct {
	Date       string    // as written, for [Day]; empty if there is none
	Clock      time.Time // the time of day, in UTC on the zero date
	HasSeconds bool
	Zone       *time.Location // nil if the text has no offset and does not say UTC
}

// Parse reads a text that is a time of day and nothing else, but perhaps a date before it and an offset after it.
func Parse(text string) (w Written, ok bool) {
	found := parts.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(text), " ")))
	if found == nil {
		return Written{}, false
	}
	date, minute, second, half, utc, offset := found[1], found[2], found[3], found[4], found[5], found[6]
	w = Written{Date: date, HasSeconds: second != ""}
	if !w.HasSeconds {
		second = ":00"
	}
	layout := time.TimeOnly
	if half != "" {
		layout = "3:04:05PM"
	}
	var err error
	if w.Clock, err = time.Parse(layout, minute+second+half); err != nil {
		return Written{}, false
	}
	switch {
	case offset != "":
		shifted, err := time.Parse("-0700", (strings.Replace(offset, ":", "", 1) + "00")[:len("+0100")])
		if err != nil {
			return Written{}, false
		}
		_, seconds := shifted.Zone()
		w.Zone = time.FixedZone("", seconds)
	case utc != "":
		w.Zone = time.UTC
	}
	return w, true
}

// On returns the time of day on a date. It is in the given zone unless the text had its own.
func (w Written) On(day time.Time, zone *time.Location) time.Time {
	if w.Zone != nil {
		zone = w.Zone
	}
	return time.Date(day.Year(), day.Month(), day.Day(), w.Clock.Hour(), w.Clock.Minute(), w.Clock.Second(), w.Clock.Nanosecond(), zone)
}

// Day returns midnight UTC of a date whose year comes first or whose month is a word. It refuses 03/04/2026, which is ambiguous.
func Day(date string) (time.Time, bool) {
	if day, err := time.Parse("2-Jan-06", date); err == nil {
		return day, true
	}
	spaced := strings.Join(strings.FieldsFunc(date, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
	for _, layout := range dateLayouts {
		if day, err := time.Parse(layout, spaced); err == nil {
			return day, true
		}
	}
	return time.Time{}, false
}

// DayNear is like [Day], and gives a date with no year the one that brings it nearest to a time.
func DayNear(date string, near time.Time) (time.Time, bool) {
	const halfAYear = 183 * 24 * time.Hour
	if day, ok := Day(date); ok {
		return day, true
	}
	for year := near.Year() - 1; year <= near.Year()+1; year++ {
		if day, ok := Day(date + " " + strconv.Itoa(year)); ok && day.Sub(near).Abs() <= halfAYear {
			return day, true
		}
	}
	return time.Time{}, false
}
