package window

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/model"
)

func TestWindow(t *testing.T) {
	now := time.Date(2026, 3, 10, 14, 20, 0, 0, time.UTC)
	oneDay := model.Span{From: time.Date(2026, 3, 1, 14, 10, 0, 0, time.UTC), To: time.Date(2026, 3, 1, 14, 30, 0, 0, time.UTC)}
	overnight := model.Span{From: time.Date(2026, 3, 1, 23, 0, 0, 0, time.UTC), To: time.Date(2026, 3, 2, 1, 0, 0, 0, time.UTC)}
	var live model.Span
	for _, c := range []struct {
		data               model.Span
		since, until, want string
	}{
		{live, "", "", "10 13:50:00 - open"},
		{live, "90m", "", "10 12:50:00 - open"},
		{live, "2d", "1d12h", "08 14:20:00 - 09 02:20:00"},
		{live, "14:05", "now", "10 14:05:00 - open"},
		{live, "23:50", "00:10", "09 23:50:00 - 10 00:10:00"},
		{live, "14:00", "14:30", "10 14:00:00 - open"},
		{live, "15:00", "16:00", "09 15:00:00 - 09 16:00:00"},
		{live, "", "9:00", "10 08:30:00 - 10 09:00:00"},
		{live, "14:05:30 UTC", "", "10 14:05:30 - open"},
		{live, "15:05+01:00", "", "10 14:05:00 - open"},
		{live, "2026-03-08", "2026-03-08 06:00", "08 00:00:00 - 08 06:00:00"},
		{live, "2026-03-08t01:00:00.5z", "2026-03-08T01:00:00-05:00", "08 01:00:00 - 08 06:00:00"},
		{live, "14:00", "2026-03-08 15:00", "08 14:00:00 - 08 15:00:00"},
		{live, "2026-03-08 14:00", "15:00", "08 14:00:00 - 08 15:00:00"},
		{live, "2026-03-11", "", "in the future"},
		{live, "1h", "2h", "is not before"},
		{live, "yesterday", "", "is not a time"},
		{live, "-5m", "", "is not a time"},
		{live, "", "25:00", "is not a time"},
		{live, "14:05 EST", "", "is not a time"},
		{live, "03/04/2026", "", "is not a time"},
		{oneDay, "", "", "open - open"},
		{oneDay, "14:05", "15:00", "01 14:05:00 - 01 15:00:00"},
		{oneDay, "15:00", "", "01 15:00:00 - open"},
		{oneDay, "90m", "", "10 12:50:00 - open"},
		{oneDay, "14:20", "14:15", "is not before"},
		{overnight, "23:30", "00:30", "01 23:30:00 - 02 00:30:00"},
		{overnight, "23:30", "02:00", "01 23:30:00 - 02 02:00:00"},
		{overnight, "", "23:30", "open - 01 23:30:00"},
	} {
		w := Window{End{"--since", c.since}, End{"--until", c.until}, time.UTC}
		span, err := w.Within(c.data, now)
		if c.data == live {
			span, err = w.Live(now)
		}
		end := func(t time.Time) string {
			if t.IsZero() {
				return "open"
			}
			return t.Format("02 15:04:05")
		}
		got := end(span.From) + " - " + end(span.To)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("--since %q --until %q: got %s, want %s", c.since, c.until, got, c.want)
		}
	}
}

func TestTypedTimesAcrossSummerTime(t *testing.T) {
	berlin, err := config.ParseZone("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// Berlin's clocks went forward at 01:00 UTC on 29 March 2026, and back at 01:00 UTC on 25 October.
	spring, autumn := time.Date(2026, 3, 29, 10, 0, 0, 0, time.UTC), time.Date(2026, 10, 25, 10, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		now        time.Time
		text, want string // in UTC; empty if refused
	}{
		{spring, "01:30", "03-29 00:30"},
		{spring, "03:30", "03-29 01:30"},
		{spring, "14:00", "03-28 13:00"},
		{spring, "2026-03-29", "03-28 23:00"},
		{spring, "2026-07-01 12:00", "07-01 10:00"},
		{spring, "09:00 UTC", "03-29 09:00"},
		{spring, "09:00Z", "03-29 09:00"},
		{spring, "1d", "03-28 10:00"},
		{spring, "02:30", ""},
		{spring, "2026-03-29 02:30", ""},
		{autumn, "14:00", "10-24 12:00"},
		{autumn, "02:30", ""},
		{autumn.Add(-530 * time.Minute), "02:58", "10-25 00:58"}, // ten minutes after the change
		{autumn, "02:30 CEST", "10-25 00:30"},
		{autumn, "2026-10-25 02:30 cet", "10-25 01:30"},
		{autumn, "02:30+01:00", "10-25 01:30"},
		{autumn, "09:00 EST", ""},
	} {
		got := ""
		if at, err := ParseTime(c.text, c.now, berlin); err == nil {
			got = at.UTC().Format("01-02 15:04")
		}
		if got != c.want {
			t.Errorf("%q on %s: got %q, want %q", c.text, c.now, got, c.want)
		}
	}
}

func TestARepeatedTimeIsRefusedWithTheOffsetsToAdd(t *testing.T) {
	berlin, err := config.ParseZone("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	_, err = ParseTime("02:30", time.Date(2026, 10, 25, 10, 0, 0, 0, time.UTC), berlin)
	if err == nil || !strings.HasPrefix(err.Error(), "add +02:00 or +01:00") {
		t.Errorf("got %v", err)
	}
}
