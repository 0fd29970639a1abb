package ui

import (
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

var atNoon = newScene(&model.Snapshot{Window: model.Span{To: noon}}, 2*time.Second)

func TestNoSpikeIsLostAtAnyWidth(t *testing.T) {
	const seconds = 120
	calm := model.Point{Level: model.Level{Tokens: 100, Min: 100, Max: 100, Basis: model.Observed}, Demand: 1}
	spike := model.Point{Level: model.Level{Basis: model.Observed}, Demand: 500, Throttled: 3}
	for _, slots := range []int{7, 60, 119, 120, 121, 333} {
		// The oldest slot is skipped: it scrolls out a second at a time.
		for second := seconds/slots + 1; second < seconds; second++ {
			b := &model.Bucket{Step: time.Second, Points: slices.Repeat([]model.Point{calm}, seconds)}
			b.Points[second] = spike
			samples := atNoon.resample(b, timeScale{noon, seconds * time.Second, slots})
			if !slices.ContainsFunc(samples, func(s sample) bool { return s.demand == 500 && s.level.Tokens == 0 && s.throttled }) {
				t.Fatalf("second %d is lost in %d slots", second, slots)
			}
			if i := slices.IndexFunc(samples, func(s sample) bool { return s.basis == model.Unknown }); i >= 0 {
				t.Fatalf("slot %d of %d is empty", i, slots)
			}
		}
	}
}

func TestMissingSecondsAreNotZero(t *testing.T) {
	b := &model.Bucket{Step: time.Second, State: model.StateOK, Points: []model.Point{{}, {Level: model.Level{Basis: model.Observed}}}}
	b.Limit.Refill = 20
	if got := atNoon.sparkline(b, 2).String(); got != "?▁" {
		t.Errorf("a missing second and a silent one are drawn as %q", got)
	}
}

func TestAnExpectedThrottleIsNotShownAsSeen(t *testing.T) {
	var s sample
	s.add(model.Point{Level: model.Level{Basis: model.Observed}, Demand: 50})
	s.add(model.Point{Level: model.Level{Basis: model.Projected}, Demand: 40, Throttled: 5})
	if s.throttled || !s.expected {
		t.Errorf("the slot is %+v", s)
	}
}

func TestAProjectionDoesNotFlattenAnOverloadThatWasSeen(t *testing.T) {
	for _, c := range []struct{ seen, projected, want float64 }{{60, 600, 180}, {60, 90, 90}, {60, 10, 60}, {5, 600, 600}} {
		samples := []sample{{demand: c.seen, basis: model.Observed}, {demand: c.projected, basis: model.Projected}}
		if got := chartPeak(samples, 20); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
