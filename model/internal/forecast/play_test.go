package forecast

import (
	"math"
	"slices"
	"testing"

	"github.com/headroom/headroom/quotas"
)

func TestRandomCallsEmptyABucketThatTheirMeanWouldNot(t *testing.T) {
	for variance, short := range map[float64]bool{0: false, 16: true} {
		b := flowBuckets{
			limits: []quotas.Limit{{Capacity: 100, Refill: 16}}, costs: [][]float64{{1}},
			calls: []float64{16}, variances: []float64{variance}, spent: []float64{98}, short: []bool{false},
		}
		if b.pass(1); b.short[0] != short || b.spent[0] != 98 {
			t.Errorf("with a variance of %v: %+v", variance, b)
		}
	}
}

func TestALimitPaysForTheThrottlesThatItCannotExplain(t *testing.T) {
	held := slices.Repeat([]trial{{depth: 60}}, 3)
	calm, overruled := likelihood(telling(held), 100, 1), likelihood(telling(append([]trial{{depth: 10, throttled: true}}, held...)), 100, 1)
	if math.Abs(calm-1) > 1e-9 || overruled > 0.01 || overruled < 1e-3 {
		t.Errorf("got %v with no throttle, and %v with one that was overruled", calm, overruled)
	}
}
