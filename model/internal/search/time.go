package search

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/internal/timetext"
)

const (
	monthName = `(?:(?:JAN|FEBR?)(?:UARY)?|MAR(?:CH)?|APR(?:IL)?|MAY|JUNE?|JULY?|AUG(?:UST)?|SEP(?:TEMBER)?|OCT(?:OBER)?|(?:NOV|DEC)(?:EMBER)?)`
	dateLike  = `\d{4}[-/]\d\d[-/]\d\d|\b` + monthName + ` +\d\d?(?:,? \d{4})?|\b\d\d?[-/ ]` + monthName + `(?:[-/ ]\d{4})?`
)

var (
	// timeLike finds where a time stands in a text in capitals. Its group is what sets a time with no date apart as a word.
	timeLike = regexp.MustCompile(`(?:` + timetext.Weekday + `(?:` + dateLike + `)(?:[T:]|,? (?:AT )?)|([\s\[(])|\b)` +
		`\d\d?:\d\d+(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M\b)?(?: ?(?:(?:UTC|GMT)?[+-]\d\d:?\d\d|Z|UTC|GMT)\b)?`)
	// unixLike is Unix time in seconds or milliseconds, but not as the end of a name: a session's often says when it began.
	unixLike = regexp.MustCompile(`(?:^|[\s\[(:="])(\d{10})(?:\d{3}|\.\d+)?\b`)
)

// loggedWithin is how many seconds after a throttle its caller may log it, having waited for its retries.
const loggedWithin = 600

// Time returns the first time in a text that has a date. Failing that, it returns the first that the data holds, on the
// latest day that does: any other may be a duration or an ID. One with no offset is in the reader's zone. One with no
// seconds comes last, and stands for the middle of its minute.
func Time(text string, zone *time.Location, data span.Interval) (time.Time, bool) {
	data.To += loggedWithin
	var dated, exact, rough time.Time
	for _, found := range timeLike.FindAllStringSubmatch(" "+strings.ToUpper(text), -1) {
		w, ok := timetext.Parse(strings.TrimPrefix(found[0], found[1]))
		if w.Clock = w.Clock.Truncate(time.Second); !w.HasSeconds {
			w.Clock = w.Clock.Add(30 * time.Second)
		}
		switch {
		case !ok:
		case w.Date != "":
			if day, ok := timetext.DayNear(w.Date, time.Unix(data.To, 0).UTC()); ok {
				dated = cmp.Or(dated, w.On(day, zone))
			}
		case w.HasSeconds:
			exact = cmp.Or(exact, latestWithin(w, data, zone))
		case found[1] != "": // or else it may be an address and a port
			rough = cmp.Or(rough, latestWithin(w, span.New(data.From-30, data.To), zone))
		}
	}
	for _, parts := range unixLike.FindAllStringSubmatch(text, -1) {
		if second, _ := strconv.ParseInt(parts[1], 10, 64); data.Holds(second) {
			dated = cmp.Or(dated, time.Unix(second, 0))
		}
	}
	at := cmp.Or(dated, exact, rough)
	return at, !at.IsZero()
}

// OnlyTime reports whether a text is a time and nothing else.
func OnlyTime(text string) bool {
	text = strings.ToUpper(strings.TrimSpace(text))
	return text != "" && (timeLike.FindString(text) == text || unixLike.FindString(text) == text)
}

// latestWithin returns the last moment of the data that has the time of day, or zero if none has.
func latestWithin(w timetext.Written, data span.Interval, zone *time.Location) time.Time {
	// Under another offset, the data's last day can be the one before or after.
	for day := 1; day >= -2; day-- {
		if at := w.On(time.Unix(data.To, 0).UTC().AddDate(0, 0, day), zone); data.Holds(at.Unix()) {
			return at
		}
	}
	return time.Time{}
}
