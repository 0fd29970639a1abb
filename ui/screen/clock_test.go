package screen

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/headroom/headroom/model"
)

func TestTimesAreDatedAndTellSummerTimeApart(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	change := time.Date(2026, 10, 25, 1, 0, 0, 0, time.UTC) // 03:00 becomes 02:00
	c := newClock(berlin, change.Add(2*time.Hour))
	for _, test := range []struct {
		from, to time.Duration
		want     string
	}{
		{time.Hour, 90 * time.Minute, "03:00:00 to 03:30:00"},
		{-30 * time.Minute, 30 * time.Minute, "02:30:00 CEST to 02:30:00 CET"},
		{-30 * time.Minute, -20 * time.Minute, "02:30:00 to 02:40:00 CEST"},
		{-4 * time.Hour, -2 * time.Hour, "2026-10-24 23:00:00 to 2026-10-25 01:00:00 CEST"},
		{time.Hour, time.Hour, "03:00:00"},
	} {
		if got := c.interval(model.Span{From: change.Add(test.from), To: change.Add(test.to)}); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
