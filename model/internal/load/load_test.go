package load_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/headroom/headroom/model/internal/load"
)

const seconds = 1800

// counts returns the calls in each second at a rate, like clockwork or at random.
func counts(random bool, rate func(at float64) float64) []float64 {
	chance, calls, owed := rand.New(rand.NewPCG(1, 2)), make([]float64, seconds), 0.0
	for i := range calls {
		for owed += rate(float64(i)); owed > 0; calls[i]++ {
			if random {
				owed -= chance.ExpFloat64()
			} else {
				owed--
			}
		}
	}
	return calls
}

func flat(rate float64) func(float64) float64 { return func(float64) float64 { return rate } }

func TestLevelTrendAndRandomness(t *testing.T) {
	step := func(at float64) float64 { return 4 + 10*math.Floor(at/1500) }
	for name, tt := range map[string]struct {
		calls                   []float64
		rate, slope, dispersion float64
	}{
		"clockwork": {counts(false, flat(12)), 12, 0, 0},
		"random":    {counts(true, flat(12)), 12, 0, 1},
		"ramp":      {counts(true, func(at float64) float64 { return at / 100 }), 18, 0.01, 1},
		"late ramp": {counts(true, func(at float64) float64 { return max(0, at-500) / 1300 }), 1, 1.0 / 1300, 1},
		"step":      {counts(false, step), 14, 0, 0},
		"stopped":   {counts(false, func(at float64) float64 { return 12 - 12*math.Floor(at/1500) }), 0, 0, 0},
		"trickle":   {counts(false, flat(0.02)), 0.02, 0, 1},
	} {
		l := load.Of(tt.calls, nil)
		if math.Abs(l.Rate-tt.rate) > 0.05*tt.rate || math.Abs(l.Slope-tt.slope) > 0.1*tt.slope ||
			math.Abs(l.Dispersion-tt.dispersion) > 0.3 || l.Wave != nil {
			t.Errorf("%s: got %+v", name, l)
		}
	}
}

func TestAWaveGoesOnFromTheEndOfTheData(t *testing.T) {
	for _, period := range []float64{200, 700, 1200} {
		rate := func(at float64) float64 { return 12 + 8*math.Sin(2*math.Pi*at/period) }
		l := load.Of(counts(true, rate), nil)
		if !l.Periodic || math.Abs(float64(len(l.Wave)*load.WaveStep)/period-1) > 0.03 {
			t.Errorf("period %v: got %d steps, periodic %v", period, len(l.Wave), l.Periodic)
			continue
		}
		off := 0.0
		for i, r := range l.Wave {
			off += math.Abs(r-rate(seconds+(float64(i)+0.5)*load.WaveStep)) / float64(len(l.Wave))
		}
		if off > 1.5 {
			t.Errorf("period %v: off by %v calls a second", period, off)
		}
	}
}
