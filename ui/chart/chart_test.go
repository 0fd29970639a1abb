package chart

import (
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

func TestNoSpikeIsLostAtAnyWidth(t *testing.T) {
	const seconds = 120
	calm := model.Point{Level: model.Level{Tokens: 100, Min: 100, Max: 100, Basis: model.Observed}, Demand: 1}
	spike := model.Point{Level: model.Level{Basis: model.Observed}, Demand: 500, Throttled: 3}
	for _, slots := range []int{7, 60, 119, 120, 121, 333} {
		// The oldest slot is skipped: it scrolls out a second at a time.
		for second := seconds/slots + 1; second < seconds; second++ {
			b := &model.Bucket{Step: time.Second, Points: slices.Repeat([]model.Point{calm}, seconds)}
			b.Points[second] = spike
			samples := OfBucket(b, time.Time{}, noon)(timeScale{noon, seconds * time.Second, slots})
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
	c := Chart{Series: OfBucket(b, time.Time{}, noon), Limit: quotas.Limit{Refill: 20}, End: noon, Span: 2 * time.Second}
	if got := c.Sparkline(2).String(); got != "?▁" {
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
		if got := scalePeak(samples, 20); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestOnlyTheRefusedPartOfABarIsRed(t *testing.T) {
	seconds := []model.Activity{{Time: noon.Add(-time.Second), Count: 80, Lost: 20}}
	c := Chart{End: noon, Span: 10 * time.Second, Series: OfActivity(seconds)}
	var inks []draw.Ink
	for _, row := range c.Draw(draw.Area{Width: gutterWidth + 10, Height: 5})[:4] {
		inks = append(inks, row.At(gutterWidth+9).Ink)
	}
	if want := []draw.Ink{draw.Bad, draw.CalmAccent, draw.CalmAccent, draw.CalmAccent}; !slices.Equal(inks, want) {
		t.Errorf("from the top the inks are %v, want %v", inks, want)
	}
}

func TestTicksAreRoundInTheZone(t *testing.T) {
	for name, want := range map[string][]string{
		"Europe/Berlin":  {"Oct 24 22:00 CEST", "00:00 CEST", "02:00 CEST", "02:00", "04:00"},
		"Asia/Kathmandu": {"02:00", "04:00", "06:00", "08:00"},
	} {
		var got []string
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		end := time.Date(2026, 10, 25, 3, 30, 0, 0, time.UTC) // Berlin's clocks went back at 01:00 UTC
		for _, tick := range ticks(words.Calendar{Zone: zone, Today: end}, model.Span{From: end.Add(-8 * time.Hour), To: end}, 2*time.Hour) {
			got = append(got, tick.Label)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has ticks %q, want %q", name, got, want)
		}
	}
}

var noon = time.Date(2026, 3, 9, 14, 32, 5, 0, time.UTC)
