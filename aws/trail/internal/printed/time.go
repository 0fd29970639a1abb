// Package printed reads values as tools and spreadsheets print them: times, account IDs, actions in
// any letter case, empty cells, and objects in Athena's {key=value} form.
package printed

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/timetext"
)

// Times outside these years are damage, and would overflow the model's arithmetic.
const firstYear, lastYear = 2000, 2200

var earliest, latest = time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix(), time.Date(lastYear+1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()

// Time reads a time in any unambiguous spelling; one with no zone is UTC.
// Precise says that it has a fraction of a second. Many tools write whole seconds with ".000".
func Time(text string) (t time.Time, precise bool, err error) {
	if t, err = time.Parse(time.RFC3339, text); err != nil {
		if t, err = parseLoosely(strings.TrimSpace(text)); err != nil {
			return time.Time{}, false, err
		}
	}
	if t = t.UTC(); t.Unix() < earliest || t.Unix() >= latest {
		return time.Time{}, false, fmt.Errorf("the time %s is not between the years %d and %d. Correct it, or use the original export", Quote(text), firstYear, lastYear)
	}
	return t, t.Nanosecond() != 0, nil
}

var (
	// dotNetDate is how Windows PowerShell's ConvertTo-Json prints a time. The number is UTC whatever zone follows it.
	dotNetDate = regexp.MustCompile(`^/Date\((\d+)(?:[+-]\d{4})?\)/$`)
)

func parseLoosely(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, errors.New("the time is missing. Export the file again with eventTime")
	}
	if t, err := time.Parse(time.DateTime, strings.TrimSuffix(text, " UTC")); err == nil { // as Athena and CloudTrail Lake print times
		return t, nil
	}
	if text[0] == '/' {
		text = dotNetDate.ReplaceAllString(text, "$1")
	}
	if strings.Count(text, ",") > 1 || strings.Count(text, ".") > 1 {
		text = cmp.Or(ungrouped(text), text)
	}
	if number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil && !strings.ContainsAny(text, "eEnN") {
		return numberTime(number, text)
	}
	written, ok := timetext.Parse(text)
	if !ok || written.Date == "" {
		return time.Time{}, errNotATime(text)
	}
	if !written.HasSeconds {
		return time.Time{}, errNoSeconds(text)
	}
	date, err := DayOrder(0).YearFirst(written.Date)
	if err != nil {
		return time.Time{}, err
	}
	day, ok := timetext.Day(date)
	if !ok {
		return time.Time{}, errNotATime(text)
	}
	return written.On(day, time.UTC), nil
}

func errNotATime(text string) error {
	return fmt.Errorf("%s is not a date and time, such as 2026-01-31T14:05:09Z. Correct it, or use the original export", Quote(text))
}

func errNoSeconds(text string) error {
	return fmt.Errorf("the time %s has no seconds, and headroom needs them to follow a token bucket. Use the original export, or save times as yyyy-mm-dd hh:mm:ss", Quote(text))
}

// numberTime reads Unix time in seconds or any thousandth of them, or a spreadsheet's days since 1899-12-30.
// Between firstYear and lastYear their ranges do not overlap.
func numberTime(number float64, text string) (time.Time, error) {
	const unixEpochDay, secondsPerDay = 25569, 24 * 60 * 60
	switch {
	case number > 1e17:
		return time.UnixMicro(int64(math.Round(min(number, 1e20) / 1000))), nil
	case number > 1e14:
		return time.UnixMicro(int64(number)), nil
	case number > 1e11:
		return time.UnixMilli(int64(number)), nil
	case number > 1e6:
		return time.UnixMilli(int64(math.Round(number * 1000))), nil
	case !strings.ContainsAny(text, ".,"):
		return time.Time{}, errNoSeconds(text)
	}
	return time.Unix(int64(math.Round((max(number, 0)-unixEpochDay)*secondsPerDay)), 0), nil
}
