package screen

import (
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestCountdown(t *testing.T) {
	for _, c := range []struct {
		earliest, latest int
		want             string
	}{{12, 12, "in 12s"}, {10, 25, "in 10-25s"}, {170, 310, "in 3-5m"}, {230, 250, "in 4m"}, {-9, 0, "due now"}} {
		in := func(seconds int) time.Time { return noon.Add(time.Duration(seconds) * time.Second) }
		if got := countdown(model.Forecast{At: in(c.earliest), Earliest: in(c.earliest), Latest: in(c.latest)}, noon); got != c.want {
			t.Errorf("%d to %d s is %q, want %q", c.earliest, c.latest, got, c.want)
		}
	}
}
