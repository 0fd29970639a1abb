package forecast

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/model/internal/learn"
	"github.com/headroom/headroom/model/internal/load"
	"github.com/headroom/headroom/quotas"
)

const halfHour = 1800

// throttledAt returns half an hour at 20 calls a second, and a question in which the caller now has another rate.
func throttledAt(rateNow float64, seconds ...int) (*past, Question) {
	calls := slices.Repeat([]float64{20}, halfHour)
	p := &past{refused: make([]bool, halfHour), load: calls}
	c := Caller{Habits: &learn.Habits{Load: load.Load{Rate: rateNow}}, Admitted: calls, Throttled: make([]float64, halfHour), Cost: []float64{1}}
	for _, second := range seconds {
		p.refused[second], c.Throttled[second] = true, 1
	}
	return p, Question{Callers: []Caller{c}, Limits: []quotas.Limit{{Capacity: 100, Refill: 20}}, Past: halfHour, Horizon: 600}
}

func TestThrottlesStandWhileTheirLoadDoes(t *testing.T) {
	for rateNow, want := range map[float64][]int{19: {900}, 5: {}} {
		if p, q := throttledAt(rateNow, 900); !slices.Equal(p.standingThrottles(q), want) {
			t.Errorf("at %g calls a second: got %d, want %d", rateNow, p.standingThrottles(q), want)
		}
	}
}

func TestTheNextThrottleIsAUsualGapAwayAndAtLatestALongOne(t *testing.T) {
	p, q := throttledAt(20, 990, 1190, 1390, 1490, 1590, 1690, 1790)
	if o := p.recurring(q); !o.Expected() || o.Earliest != 0 || o.Likeliest != 90 || o.Latest != 200 {
		t.Errorf("got %+v", o)
	}
}

func TestOccasionalThrottlesAreLikelierInALongerHorizon(t *testing.T) {
	r := rhythmOf([]int{0, 10, 20, 30, 40, 50, 60, 70, 80, 1790}, halfHour)
	for _, c := range []struct {
		horizon  int
		from, to float64
	}{
		{20, 0.09, 0.11},  // two stretches of 10 s, of which 1 in 20 had a throttle
		{600, 0.35, 0.37}, // two of 300 s, of which 1 in 5 had
	} {
		if got := r.chance(0, c.horizon); got < c.from || got > c.to {
			t.Errorf("%+v: got %g", c, got)
		}
	}
}
