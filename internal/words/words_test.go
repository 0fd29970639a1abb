package words

import (
	"testing"
	"time"
)

func TestPhrases(t *testing.T) {
	evening := time.Date(2026, time.May, 4, 23, 30, 0, 0, time.FixedZone("", -3600))
	for _, pair := range [][2]string{
		{Count(1, "launch"), "1 launch"}, {Count(2, "launch"), "2 launches"}, {Count(0, Unit("fargate-spot")), "0 tasks"},
		{Percent(0), "0%"}, {Percent(0.001), "<1%"}, {Percent(0.876), "88%"},
		{Clock(evening), "00:30:00"}, {Stamp(evening), "2026-05-05T00:30:00Z"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %q, want %q", pair[0], pair[1])
		}
	}
}
