package main

import (
	"math"
	"strings"
	"testing"
)

func TestAGoalAsksNoMoreThanToComeNearTheOracle(t *testing.T) {
	for name, tt := range map[string]struct {
		stated       goal
		oracle, want float64
	}{
		"far past the goal":              {atLeast(0.96), 0.99, 0.96},
		"just past the goal":             {atLeast(0.96), 0.963, 0.943},
		"just short of the goal":         {atLeast(0.96), 0.959, 0.939},
		"nothing to foresee":             {atLeast(0.96), 0, 0},
		"an error far under the goal":    {atMost(0.04), 0.013, 0.04},
		"an error just under the goal":   {atMost(0.04), 0.024, 0.044},
		"an error that is over the goal": {atMost(0.04), 0.05, 0.07},
	} {
		if got := tt.stated.besideOracle(tt.oracle); math.Abs(got.figure-tt.want) > 1e-9 || got.better != tt.stated.better {
			t.Errorf("%s: got %+v, want %v", name, got, tt.want)
		}
	}
}

func TestTheOraclesFigureSetsTheGoalOfAForecastRow(t *testing.T) {
	var scores [methods]forecastScores
	for method, foreseen := range [methods]float64{byHeadroom: 80, byOracle: 90, byAlarm: 20} {
		scores[method].firstEver = average{foreseen, 100}
	}
	forecast := &table{}
	compare(forecast, scores, "Foreseen", asPercent, atLeast(0.92), func(s forecastScores) float64 { return s.firstEver.value() })
	if r := forecast.rows[0]; math.Abs(r.goal.figure-0.88) > 1e-9 || r.figure != 0.8 || strings.Join(r.others, " ") != "90.0% 20.0% 0.0%" {
		t.Errorf("got %+v", r)
	}
}

func TestAFigureIsPrintedBesideItsGoalAndFloor(t *testing.T) {
	var got strings.Builder
	scored(0.9, 0.03).print(&got, floors{"Set: Found": 0.88})
	const want = `Set, 10 cases  Goal               Floor  headroom
Found          >= 0.960, not met  0.880  0.900
Error          <= 4.0%                   3.0%

`
	if got.String() != want {
		t.Errorf("got\n%s", &got)
	}
}
