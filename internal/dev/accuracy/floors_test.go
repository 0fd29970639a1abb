package main

import (
	"maps"
	"math"
	"slices"
	"testing"
)

// scored returns a table with one figure that should be high, and one that should be low.
func scored(found, off float64) *table {
	t := &table{name: "Set", cases: "10 cases", columns: []string{"headroom"}}
	t.add("Found", asScore, atLeast(0.96), found)
	t.add("Error", asPercent, atMost(0.04), off)
	return t
}

func TestOnlyAFigureWorseThanItsFloorFails(t *testing.T) {
	underGoals, overGoals := floors{"Set: Found": 0.9, "Set: Error": 0.1}, floors{"Set: Found": 0.99, "Set: Error": 0.01}
	for name, tt := range map[string]struct {
		held       floors
		found, off float64
		want       []string
	}{
		"goals missed":  {underGoals, 0.91, 0.09, nil},
		"on the floors": {underGoals, 0.9, 0.1, nil},
		"goals met, but worse than was reached": {overGoals, 0.98, 0.02, []string{
			"Set: Found is 0.980, worse than its floor of 0.990", "Set: Error is 2.0%, worse than its floor of 1.0%",
		}},
		"not a number": {underGoals, math.NaN(), 0, []string{"Set: Found is NaN, worse than its floor of 0.900"}},
		"a new row":    {floors{"Set: Error": 0.1}, 1, 0, []string{"Set: Found has no floor; -raise sets one"}},
	} {
		if got := tt.held.broken([]*table{scored(tt.found, tt.off)}); !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAFloorThatLostItsRowFails(t *testing.T) {
	got := floors{"Set: Found": 0.9, "Set: Gone": 0.9}.unmeasured([]*table{scored(1, 0)})
	if !slices.Equal(got, []string{"Set: Gone has a floor, but was not measured"}) {
		t.Errorf("got %q", got)
	}
}

func TestAFloorRisesToTheFigureLessItsNoiseAndNeverFalls(t *testing.T) {
	reached := []*table{scored(0.9487, 0.0302)}
	reruns := []*table{scored(0.90, 0.01), scored(0.92, 0.02), scored(0.94, 0.03)} // deviations of 0.02 and 0.01
	fresh := floors{"Set: Found": 0.928, "Set: Error": 0.041}
	for name, tt := range map[string]struct{ held, want floors }{
		"none yet":       {floors{}, fresh},
		"improved":       {floors{"Set: Found": 0.9, "Set: Error": 0.05}, fresh},
		"already higher": {floors{"Set: Found": 0.94, "Set: Error": 0.035}, floors{"Set: Found": 0.94, "Set: Error": 0.035}},
	} {
		if tt.held.raise(reached, reruns); !maps.Equal(tt.held, tt.want) {
			t.Errorf("%s: got %v", name, tt.held)
		}
	}
}
