package search

import (
	"testing"
	"time"

	"github.com/headroom/headroom/internal/span"
)

func TestTime(t *testing.T) {
	zone := time.FixedZone("", -5*3600)
	day := func(d, hour int) int64 { return time.Date(2026, 5, d, hour, 0, 0, 0, time.UTC).Unix() }
	days, night := span.New(day(1, 0), day(4, 12)), span.New(day(3, 23), day(4, 1))
	for _, tt := range []struct {
		text string
		data span.Interval
		want string // in UTC, or empty for none
	}{
		{"2026-05-04T11:00:00+02:00", night, "05-04 09:00"},
		{"at 2026-05-04 11:00:00.123 UTC", night, "05-04 11:00"},
		{"2026-05-04T11:00:00Z", night, "05-04 11:00"},
		{"2026-05-04 11:00:00,5 ERROR", night, "05-04 16:00"},
		{"2026/05/02 11:00:00 Rate exceeded", days, "05-02 16:00"},
		{"2026-13-04 11:00:00", days, ""},
		{"[11:00:00Z] Rate exceeded", days, "05-04 11:00"},
		{"[13:00:00Z] Rate exceeded", days, "05-03 13:00"},
		{"May  3 18:30:00 host", night, "05-03 23:30"},
		{"7:30:00 PM", night, "05-04 00:30"},
		{"01:05:00 UTC gave up", night, "05-04 01:05"},
		{"13:30:00+14:00", span.New(day(3, 23), day(3, 24)-1000), "05-03 23:30"},
		{"13:30:00-11:00", span.New(day(3, 0), day(4, 0)), "05-03 00:30"},
		{"gave up after 00:05:00", night, ""},
		{"after 00:05:00, at 19:10:00, after 00:01:00", night, "05-04 00:10"},
		{"after 00:05:00, at 2026-05-02T08:00:00Z", days, "05-02 08:00"},
		{"19:10", night, "05-04 00:10"},
		{"paged at 7:10 pm", night, "05-04 00:10"},
		{"2026-05-02 11:00", days, "05-02 16:00"},
		{"2026-05-02T11:00Z", days, "05-02 11:00"},
		{"18:00", span.New(day(3, 23)+45, day(4, 0)), "05-03 23:00"},
		{"waited 19:20 min, until 19:10:00", night, "05-04 00:10"},
		{"dial 10.0.0.19:22 failed", night, ""},
		{"in 19:444455556666", night, ""},
		{"May  2 11:00:00 host", days, "05-02 16:00"},
		{"2026-05-02 11:00:00 UTC+02:00 Rate exceeded", days, "05-02 09:00"},
		{"Sat, 02 May 2026 11:00:00 GMT", days, "05-02 11:00"},
		{"[02/May/2026:11:00:00 +0100]", days, "05-02 10:00"},
		{"April 30, 2026 at 11:00:00 AM", days, "04-30 16:00"},
		{"attempt 2 declined at 19:10:00", night, "05-04 00:10"},
		{"Feb 30 11:00:00", days, ""},
		{`{"timestamp":1777852800123}`, night, "05-04 00:00"},
		{"1777852800.5 Rate exceeded", night, "05-04 00:00"},
		{"session 1577852800", night, ""},
		{"role/botocore-session-1777852800 at 19:10:00", night, "05-04 00:10"},
	} {
		got := ""
		if at, ok := Time(tt.text, zone, tt.data); ok {
			got = at.UTC().Format("01-02 15:04")
		}
		if got != tt.want {
			t.Errorf("%q: got %q, want %q", tt.text, got, tt.want)
		}
	}
}

func TestADateWithNoYearIsTheOneNearestToTheData(t *testing.T) {
	newYear := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, end := range []time.Time{newYear.Add(-time.Hour), newYear.Add(time.Hour)} {
		for text, want := range map[string]time.Time{"Dec 31 23:59:00": newYear.Add(-time.Minute), "Jan 1 00:01": newYear.Add(90 * time.Second)} {
			if got, _ := Time(text, time.UTC, span.New(end.Unix()-7200, end.Unix())); !got.Equal(want) {
				t.Errorf("%q, with data up to %v: got %v", text, end, got)
			}
		}
	}
}

func TestOnlyTime(t *testing.T) {
	for text, want := range map[string]bool{" 11:00:00 UTC\n": true, "2026-05-04T11:00:00Z": true, "Mon, 4 May 11:00": true, "1777852800123": true, "11:00:00 connection reset": false, "": false} {
		if OnlyTime(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}
