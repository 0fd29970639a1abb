package timetext

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	today, zone := time.Date(2026, 12, 30, 0, 0, 0, 0, time.UTC), time.FixedZone("", -5*3600)
	for text, want := range map[string]string{ // in UTC; empty if refused
		"2026-03-14T21:05:09.25Z":              "2026-03-14 21:05:09.25",
		"2026-03-14 21:05":                     "2026-03-15 02:05:00",
		"20260314T21:05:09+01":                 "2026-03-14 20:05:09",
		"March 14, 2026, 22:05:09 (UTC+01:00)": "2026-03-14 21:05:09",
		"sat, 14-mar-26 9:05:09 pm gmt":        "2026-03-14 21:05:09",
		"14/Mar/2026:21:05:09 -0530":           "2026-03-15 02:35:09",
		"Jan  2 11:00:00Z":                     "2027-01-02 11:00:00",
		"11:05:09":                             "2026-12-30 16:05:09",
		"12:05 AM UTC":                         "2026-12-30 00:05:00",
		"03/04/2026 11:00":                     "",
		"2026-02-30 11:00":                     "",
		"25:00":                                "",
		"13:00 PM":                             "",
		"11:00+99":                             "",
		"11:00 EST":                            "",
	} {
		w, ok := Parse(text)
		day := today
		if ok && w.Date != "" {
			day, ok = DayNear(w.Date, today)
		}
		got := ""
		if ok {
			got = w.On(day, zone).UTC().Format(time.DateTime + ".999")
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
