package trail

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Times outside these years are damage, and would overflow the mirror's arithmetic.
const firstYear, lastYear = 2000, 2200

func plausible(t time.Time) bool {
	year := t.Year()
	return firstYear <= year && year <= lastYear
}

// parseTime reads a time in any unambiguous spelling; one with no zone is UTC.
// Precise says that it has a fraction of a second. Many tools write whole seconds with ".000".
func parseTime(text string) (t time.Time, precise bool, err error) {
	if t, err = time.Parse(time.RFC3339, text); err != nil {
		if t, err = parseLoosely(strings.TrimSpace(text)); err != nil {
			return time.Time{}, false, err
		}
	}
	if t = t.UTC(); !plausible(t) {
		return time.Time{}, false, fmt.Errorf("the time %s is not between the years %d and %d", quote(text), firstYear, lastYear)
	}
	return t, t.Nanosecond() != 0, nil
}

var (
	// timeParts splits a date from its time of day and its zone.
	timeParts = regexp.MustCompile(`^(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? )?(.+?)(?:,? (?:AT )?|T)` +
		`(\d{1,2}:\d\d)(:\d\d(?:[.,]\d+)?)? ?([AP]M)? ?\(?(?:Z|UTC|GMT)? ?([+-]\d\d(?::?\d\d)?)?\)?(?: UTC)?$`)
	// numericDate is a date whose year comes last, so that day and month may be in either order.
	numericDate = regexp.MustCompile(`^(\d{1,2})([/.-])(\d{1,2})[/.-](\d{4}|\d\d)\b`)
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "January 2, 2006", "Jan 2, 2006", "January 2 2006", "Jan 2 2006",
		"2 January 2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2/Jan/2006",
	}
	zoneLayouts = map[int]string{len("+01"): "-07", len("+0100"): "-0700", len("+01:00"): "-07:00"}
)

func parseLoosely(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, errors.New("the time is missing")
	}
	if number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil && !strings.ContainsAny(text, "eEnN") {
		return numberTime(number, text)
	}
	parts := timeParts.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(text), " ")))
	if parts == nil {
		return time.Time{}, errNotATime(text)
	}
	date, minute, second, half, zone := parts[1], parts[2], parts[3], parts[4], parts[5]
	if second == "" {
		return time.Time{}, errNoSeconds(text)
	}
	date, err := dayOrder(0).yearFirst(date)
	if err != nil {
		return time.Time{}, err
	}
	clock := " 15:04:05"
	if half != "" {
		clock = " 3:04:05PM"
	}
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout+clock+zoneLayouts[len(zone)], date+" "+minute+second+half+zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errNotATime(text)
}

func errNotATime(text string) error {
	return fmt.Errorf("%s is not a date and time, such as 2026-01-31T14:05:09Z", quote(text))
}

func errNoSeconds(text string) error {
	return fmt.Errorf("the time %s has no seconds, which a bucket needs; use the original export, or save times as yyyy-mm-dd hh:mm:ss", quote(text))
}

// numberTime reads Unix seconds or milliseconds, or a spreadsheet's days since 1899-12-30.
// Between firstYear and lastYear their ranges do not overlap.
func numberTime(number float64, text string) (time.Time, error) {
	const unixEpochDay, secondsPerDay = 25569, 86400
	switch {
	case number > 1e11:
		return time.UnixMilli(int64(min(number, 1e15))), nil
	case number > 1e6:
		return time.UnixMilli(int64(math.Round(number * 1000))), nil
	case !strings.ContainsAny(text, ".,"):
		return time.Time{}, errNoSeconds(text)
	}
	return time.Unix(int64(math.Round((max(number, 0)-unixEpochDay)*secondsPerDay)), 0), nil
}

// dayOrder says whether a file writes the day or the month first. The zero value is not known.
type dayOrder uint8

const (
	dayFirst dayOrder = iota + 1
	monthFirst
)

var errAmbiguousDate = errors.New("could be day/month or month/day; use the original export, or save times as yyyy-mm-dd hh:mm:ss")

// orderShown returns the order that the date at the start of text proves, if any.
func orderShown(text string) dayOrder {
	parts := numericDate.FindStringSubmatch(text)
	if parts == nil {
		return 0
	}
	first, _ := strconv.Atoi(parts[1])
	second, _ := strconv.Atoi(parts[3])
	switch {
	case second > 12:
		return monthFirst
	case first > 12, parts[2] == ".":
		return dayFirst
	}
	return 0
}

// yearFirst rewrites a date such as 31/01/2026 at the start of text as 2026-01-31, and leaves other text alone.
func (o dayOrder) yearFirst(text string) (string, error) {
	parts := numericDate.FindStringSubmatch(text)
	if parts == nil {
		return text, nil
	}
	day, month, year := parts[1], parts[3], parts[4]
	if shown := orderShown(text); shown != 0 {
		o = shown
	}
	if o == 0 && strings.TrimPrefix(day, "0") != strings.TrimPrefix(month, "0") {
		return "", fmt.Errorf("the date %s %w", quote(parts[0]), errAmbiguousDate)
	}
	if o == monthFirst {
		day, month = month, day
	}
	if len(year) == 2 {
		year = "20" + year
	}
	return year + "-" + month + "-" + day + text[len(parts[0]):], nil
}

// formatTime keeps a precise time's fraction even if that is zero.
func formatTime(t time.Time, precise bool) string {
	if precise && t.Nanosecond() == 0 {
		return t.UTC().Format("2006-01-02T15:04:05.000Z")
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// quote shows a short piece of the input in a message.
func quote(text string) string { return fmt.Sprintf("%.40q", text) }
