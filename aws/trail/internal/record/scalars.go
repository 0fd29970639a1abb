package record

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/trail/internal/printed"
)

// Flag is CloudTrail's "true", which a tool may have rewritten without its quotes.
type Flag bool

// UnmarshalJSON takes true with or without quotes.
func (f *Flag) UnmarshalJSON(text []byte) error {
	*f = strings.Trim(string(text), `"`) == "true"
	return nil
}

// MarshalJSON writes the quotes, as CloudTrail does.
func (f Flag) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, `"%t"`, bool(f)), nil }

// whole is an integer that a tool may have rewritten as 3.0 or "3".
type whole int

func (w *whole) UnmarshalJSON(text []byte) error {
	*w = whole(gjson.ParseBytes(text).Int())
	return nil
}

// stamp is a time that the AWS CLI may have printed as a number.
type stamp string

func (s *stamp) UnmarshalJSON(text []byte) error {
	if text := strings.Trim(string(text), `"`); text != "null" {
		*s = stamp(text)
	}
	return nil
}

// time is zero if the stamp is absent or cannot be read.
func (s stamp) time() time.Time {
	if s == "" {
		return time.Time{}
	}
	t, _, _ := printed.Time(string(s))
	return t
}

func stampOf(t time.Time) stamp {
	if t.IsZero() {
		return ""
	}
	return stamp(formatTime(t, false))
}

// formatTime keeps a precise time's fraction even if that is zero.
func formatTime(t time.Time, precise bool) string {
	if precise && t.Nanosecond() == 0 {
		return t.UTC().Format("2006-01-02T15:04:05.000Z")
	}
	return t.UTC().Format(time.RFC3339Nano)
}
