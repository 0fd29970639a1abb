package printed

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// DayOrder says whether a file writes the day or the month first. The zero value is not known.
type DayOrder uint8

const (
	dayFirst DayOrder = iota + 1
	monthFirst
)

// ErrAmbiguousDate is for a row that can be read once the DayOrder is known.
var ErrAmbiguousDate = errors.New("could be day/month or month/day. Use the original export, or save times as yyyy-mm-dd hh:mm:ss")

// numericDate is a date whose year comes last, so that day and month may be in either order.
var numericDate = regexp.MustCompile(`^(\d{1,2})([/.-])(\d{1,2})[/.-](\d{4}|\d\d)\b`)

func numericDateOf(text string) []string {
	if !strings.ContainsAny(text[:min(len(text), len("31/"))], "/.-") {
		return nil
	}
	return numericDate.FindStringSubmatch(text)
}

// OrderShown returns the order that the date at the start of text proves, if any.
func OrderShown(text string) DayOrder {
	parts := numericDateOf(text)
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

// YearFirst rewrites a date such as 31/01/2026 at the start of text as 2026-01-31, and leaves other text alone.
func (o DayOrder) YearFirst(text string) (string, error) {
	parts := numericDateOf(text)
	if parts == nil {
		return text, nil
	}
	day, month, year := parts[1], parts[3], parts[4]
	if shown := OrderShown(text); shown != 0 {
		o = shown
	}
	if o == 0 && strings.TrimPrefix(day, "0") != strings.TrimPrefix(month, "0") {
		return "", fmt.Errorf("the date %s %w", Quote(parts[0]), ErrAmbiguousDate)
	}
	if o == monthFirst {
		day, month = month, day
	}
	if len(year) == 2 {
		year = "20" + year
	}
	return year + "-" + month + "-" + day + text[len(parts[0]):], nil
}
