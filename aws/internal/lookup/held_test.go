package lookup

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/internal/span"
)

func TestOldHeldMinutesAreReadAgainOnlyIfClearlyShort(t *testing.T) {
	const minute = noon/60 - 25
	for name, c := range map[string]struct {
		found     map[int64]int // where it is not the 120 that were counted
		usual     int
		heldFrom  int64
		foundFrom int64
		want      span.Set
	}{
		"short":                   {found: map[int64]int{minute: 100}, usual: 120, want: span.Of(span.Minute(minute))},
		"always a little short":   {usual: 110},
		"totals omit throttles":   {usual: 170},
		"counted a minute later":  {found: map[int64]int{minute - 1: 160, minute: 80}, usual: 120},
		"older than what is told": {found: map[int64]int{minute: 0}, usual: 120, foundFrom: (minute + 1) * 60},
		"held in part":            {found: map[int64]int{minute: 60}, usual: 120, heldFrom: minute*60 + 30, want: span.Of(span.Interval{From: halfHour.From, To: minute*60 + 30})},
	} {
		h := newLookups(Options{Window: halfHour}, calls("DescribeTasks", 3600, halfHour.From, 1800))
		var found []Count
		for m := halfHour.From / 60; m < noon/60; m++ {
			n, unusual := c.found[m]
			if !unusual {
				n = c.usual
			}
			found = append(found, Count{"DescribeTasks", m, n})
		}
		h.Hold([]Held{{Span: span.Interval{From: max(halfHour.From, c.heldFrom), To: noon}, At: noon + late}}, found, c.foundFrom)
		h.count(noon)
		if got := h.known.unreadECS(halfHour); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v is to be read; want %v", name, got, c.want)
		}
	}
}

func TestAHeldMinuteThatStaysShortIsReadAgainOnce(t *testing.T) {
	h := newLookups(Options{Window: halfHour})
	h.Hold([]Held{{Span: halfHour, At: noon + late}}, nil, 0)
	reading := newLookups(Options{}, calls("DescribeTasks", 60, noon-1500, 60)).totalsUntil(noon)
	h.Count(reading)
	h.run(200)
	if h.Count(reading); !h.read["DescribeTasks"].Holds(noon-1500) || len(h.known.unreadECS(halfHour)) > 0 {
		t.Errorf("after %d look-ups, %v is to be read", len(h.queries), h.known.unreadECS(halfHour))
	}
}

func TestAMinuteThatTheWindowCutsIsNotComparedWithItsTotal(t *testing.T) {
	window := span.Interval{From: halfHour.From + 55, To: noon}
	h := newLookups(Options{Window: window}, calls("DescribeTasks", 120, halfHour.From, 60))
	h.Hold([]Held{{Span: halfHour, At: noon + late}}, []Count{{"DescribeTasks", halfHour.From / 60, 10}}, 0)
	if h.count(noon); len(h.known.unreadECS(window)) > 0 {
		t.Errorf("%v is to be read", h.known.unreadECS(window))
	}
}
