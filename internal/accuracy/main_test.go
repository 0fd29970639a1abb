package main

import (
	"math"
	"strings"
	"testing"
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

func TestOneCaseOfEachFamilyIsScored(t *testing.T) {
	s := measure(0, uint64(len(families)), "")
	var table strings.Builder
	s.report(&table)
	if s.calm.n != float64(len(families)) || s.held.n < 1000 || s.held.value() < 0.999 {
		t.Errorf("got\n%s", &table)
	}
}

func TestMissedTargetsAreNamed(t *testing.T) {
	if missed := new(scores).report(new(strings.Builder)); !strings.Contains(strings.Join(missed, ";"), "Band holds") {
		t.Errorf("got %q", missed)
	}
}
