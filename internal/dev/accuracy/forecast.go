package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// The ways of forecasting that are compared.
const (
	byHeadroom = iota
	byOracle
	byAlarm
	byRepeat
	methods
)

var methodNames = []string{"headroom", "Oracle", "80% alarm", "Last 10 minutes"}

// answer is what one method says of the next ten minutes.
type answer struct {
	throttles bool
	chance    float64
	second    int // of the first throttle, if the method gives one
}

func certain(throttles bool) answer { return answer{throttles: throttles, chance: bit(throttles)} }

// outcome is one trial's forecasts, and the truth.
type outcome struct {
	family    string
	seed      uint64
	answers   [methods]answer
	truth     answer
	firstEver bool
	// throughGaps is what headroom says when it has read only a part.
	throughGaps answer
}

func (t *trial) forecasts() outcome {
	next, _ := slices.BinarySearch(t.throttles, 0)
	recent, _ := slices.BinarySearch(t.throttles, -horizon)
	o := outcome{family: t.family.name, seed: t.seed, truth: certain(next < len(t.throttles))}
	if o.truth.throttles {
		o.truth.second, o.firstEver = t.throttles[next], next == 0
	}
	o.throughGaps = forecastOf(t.readInPart())
	o.answers = [methods]answer{forecastOf(mirror(t.records, 0)), t.oracle(), certain(t.alarm(minuteOf(-1))), certain(recent < next)}
	if recent < next {
		o.answers[byRepeat].second = t.throttles[recent] + horizon
	}
	return o
}

func forecastOf(m *model.Mirror) (a answer) {
	for _, board := range m.Snapshot(model.View{}).Boards {
		for _, b := range board.Buckets {
			a.chance = max(a.chance, b.Forecast.Chance)
			if at := b.Forecast.At; !at.IsZero() && (!a.throttles || secondOf(at) < a.second) {
				a.throttles, a.second = true, secondOf(at)
			}
		}
	}
	return a
}

// oracle knows the real limit and the shape of every caller that has made a call, and runs them with other noise.
func (t *trial) oracle() answer {
	const runs, unanimous = 25, 8
	called := map[model.Caller]bool{}
	for _, c := range t.records {
		if c.Time.Before(origin) {
			called[c.Caller] = true
		}
	}
	throttled, run := 0, 0
	for ; run < runs && (run != unanimous || throttled%unanimous != 0); run++ {
		s := newStage(rand.New(rand.NewPCG(t.seed, 0)))
		callers := t.family.traffic(s)
		s.Rand = rand.New(rand.NewPCG(t.seed, uint64(2+run)))
		account := sim.New(origin, s.Uint64(), s.limits)
		account.Add(slices.DeleteFunc(callers, func(c sim.Caller) bool { return !called[c.Who] })...)
		account.Start(s.programs...)
		account.Throttles(0)
		throttled += min(1, account.Throttles(horizon))
	}
	return answer{throttles: 2*throttled > run, chance: float64(throttled) / float64(run)}
}

// forecastScores judges one method.
type forecastScores struct {
	hits
	brier, sureAndWrong, firstEver average
	timeErrors                     []float64
}

func scoreForecasts(outcomes []outcome) (scores [methods]forecastScores) {
	const sure = 0.95
	for _, o := range outcomes {
		for method, a := range o.answers {
			s, off := &scores[method], math.Abs(a.chance-o.truth.chance)
			s.add(a.throttles, o.truth.throttles)
			s.brier.add(off * off)
			s.sureAndWrong.add(bit(off > sure))
			if o.firstEver {
				s.firstEver.add(bit(a.throttles))
			}
			if a.throttles && o.truth.throttles {
				s.timeErrors = append(s.timeErrors, math.Abs(float64(a.second-o.truth.second)))
			}
		}
	}
	return scores
}

// measureForecasts scores the simple and the crowded families apart, and their first-ever throttles together:
// the crowded ones have only a handful.
func measureForecasts(first uint64) (tables []*table) {
	var all []outcome
	for _, set := range []struct {
		name     string
		families []family
	}{{"simple", simple}, {"crowded", crowded}} {
		if outcomes := eachTrial(set.families, first, *cases, (*trial).forecasts); len(outcomes) > 0 {
			tables, all = append(tables, forecastTable(set.name, outcomes)), append(all, outcomes...)
		}
	}
	s := scoreForecasts(all)
	t := &table{name: "Forecast of first-ever throttles", cases: fmt.Sprintf("%.0f cases", s[byHeadroom].firstEver.n), columns: methodNames}
	compare(t, s, "Foreseen", asPercent, atLeast(0.92), func(s forecastScores) float64 { return s.firstEver.value() })
	return append(tables, t, gapsTable(all))
}

// compare adds a row that has headroom's figure beside those of the other methods.
func compare(t *table, scores [methods]forecastScores, measure string, u unit, stated goal, of func(forecastScores) float64) {
	var others []string
	for _, s := range scores[byOracle:] {
		others = append(others, u.format(of(s)))
	}
	t.add(measure, u, stated.besideOracle(of(scores[byOracle])), of(scores[byHeadroom]), others...)
}

// forecastTable scores one set of families, as a whole and one by one.
func forecastTable(set string, outcomes []outcome) *table {
	s := scoreForecasts(outcomes)
	t := &table{name: "Forecast of " + set + " traffic", cases: fmt.Sprintf("%d cases", len(outcomes)), columns: methodNames}
	compare(t, s, "Throttles in 10 minutes, F1", asScore, atLeast(0.96), forecastScores.f1)
	compare(t, s, "Brier score of the chance", asScore, atMost(0.04), func(s forecastScores) float64 { return s.brier.value() })
	compare(t, s, "Over 95% sure and wrong", asPercent, atMost(0.01), func(s forecastScores) float64 { return s.sureAndWrong.value() })
	if set == "simple" { // the moment of a random deploy cannot be known
		t.add("Median error in their time", asSeconds, atMost(15), median(s[byHeadroom].timeErrors),
			"", "", asSeconds.format(median(s[byRepeat].timeErrors)))
	}
	var names []string
	byFamily := map[string][]outcome{}
	for _, o := range outcomes {
		if byFamily[o.family] = append(byFamily[o.family], o); len(byFamily[o.family]) == 1 {
			names = append(names, o.family)
		}
	}
	for _, name := range names {
		const nearRepeat = 0.05
		s = scoreForecasts(byFamily[name])
		compare(t, s, "F1, "+name, asScore, atLeast(max(0, s[byRepeat].f1()-nearRepeat)), forecastScores.f1)
	}
	return t
}
