package main

import (
	"math"
	"testing"

	"github.com/headroom/headroom/internal/sim"
)

func TestF1(t *testing.T) {
	var h hits
	for _, answer := range [][2]bool{{true, true}, {true, true}, {true, false}, {false, true}, {false, false}} {
		h.add(answer[0], answer[1])
	}
	if got := h.f1(); math.Abs(got-2.0/3) > 1e-9 {
		t.Errorf("got %v", got)
	}
}

func TestOneCaseOfEachSimpleFamilyIsScored(t *testing.T) {
	s := scoreMirror(0, len(simple))
	if s.calm.n != float64(len(simple)) || s.held.n < 1000 || s.held.value() < 0.999 {
		t.Errorf("got %+v", s)
	}
}

func TestTheOracleKnowsTheShapeButNoCallerThatIsYetToCome(t *testing.T) {
	for name, tt := range map[string]struct {
		from, load, chance float64
	}{"overload": {-past, 2, 1}, "light load": {-past, 0.3, 0}, "newcomer": {10, 2, 0}} {
		f := family{name, func(s *stage) []sim.Caller {
			return []sim.Caller{s.steady(tt.from, sim.Never, sim.Flat(tt.load*s.refill))}
		}}
		if got := newTrial(f, 1, nil).oracle().chance; got != tt.chance {
			t.Errorf("%s: got %v, want %v", name, got, tt.chance)
		}
	}
}

func TestChancesAreScored(t *testing.T) {
	said := func(chance float64, truly bool) outcome {
		return outcome{answers: [methods]answer{{throttles: chance >= 0.5, chance: chance}}, truth: certain(truly), firstEver: truly}
	}
	s := scoreForecasts([]outcome{said(1, false), said(0.5, true), said(0, false), said(0.02, true)})[byHeadroom]
	if math.Abs(s.brier.value()-(1+0.25+0.9604)/4) > 1e-9 || s.sureAndWrong.value() != 0.5 || s.firstEver.value() != 0.5 {
		t.Errorf("got %+v", s)
	}
}
