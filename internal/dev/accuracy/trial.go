package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

var origin = time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)

func at(second int) time.Time  { return origin.Add(time.Duration(second) * time.Second) }
func secondOf(t time.Time) int { return int(t.Sub(origin) / time.Second) }
func minuteOf(second int) int  { return (second + past) / 60 }

const minutes = (past + horizon) / 60

// trial is one simulated account: what really happened, and what CloudTrail shows of it.
type trial struct {
	family    family
	seed      uint64
	stage     *stage
	levels    []float64 // at the end of each second
	throttles []int     // their seconds, in order
	perMinute [minutes]float64
	records   []model.Call
}

// newTrial reuses the memory of an earlier trial's records.
func newTrial(f family, seed uint64, reuse []model.Call) *trial {
	t := &trial{family: f, seed: seed, stage: newStage(rand.New(rand.NewPCG(seed, 0))), records: reuse[:0]}
	callers := f.traffic(t.stage)
	account := sim.New(origin, seed, t.stage.limits)
	account.Add(callers...)
	account.Start(t.stage.programs...)
	account.Advance(-past)
	for second := -past; second < horizon; second++ {
		before := len(t.records)
		t.records = account.AppendUntil(t.records, float64(second+1))
		for _, c := range t.records[before:] {
			t.perMinute[minuteOf(second)]++
			if c.Outcome == model.Throttled {
				t.throttles = append(t.throttles, second)
			}
		}
		if t.stage.lost > 0 {
			kept := slices.DeleteFunc(t.records[before:], func(model.Call) bool { return t.stage.Float64() < t.stage.lost })
			t.records = t.records[:before+len(kept)]
		}
		for _, c := range t.records[before:] {
			if t.stage.IntN(20) == 0 {
				t.records = append(t.records, c)
			}
		}
		t.levels = append(t.levels, account.Tokens(t.stage.id))
	}
	t.stage.Shuffle(len(t.records), func(i, j int) { t.records[i], t.records[j] = t.records[j], t.records[i] })
	return t
}

// mirror returns an engine that has been shown the records before a second.
func mirror(records []model.Call, until int) *model.Mirror {
	m := model.New(model.Options{Window: model.Span{To: at(until)}})
	m.Add(model.Batch{Calls: records, Covered: model.Span{From: at(-past), To: at(until)}})
	return m
}

// scoreThrottles hides the records' error codes, for good, and judges the throttles that the mirror finds.
func (t *trial) scoreThrottles(s *mirrorScores) {
	hidden := t.records
	for i := range hidden {
		if hidden[i].Outcome == model.Throttled && t.stage.tasks > 0 {
			hidden[i].Launch = model.Launch{Known: true, Fargate: true, OnDemand: t.stage.tasks}
		}
		hidden[i].Outcome = model.Succeeded
	}
	var truly, modelled [minutes]bool
	for _, second := range t.throttles {
		truly[minuteOf(second)] = true
	}
	count := 0.0
	for row := range mirror(hidden, horizon).Seconds(model.View{}) {
		if row.Modelled.Value > 0 {
			modelled[minuteOf(secondOf(row.Time))] = true
			count += row.Modelled.Value
		}
	}
	for minute := range minutes {
		s.minutes.add(modelled[minute], truly[minute])
		s.minutesByAlarm.add(t.alarm(minute), truly[minute])
	}
	const enough = 20 // one call more or less would swamp the share
	if truth := float64(len(t.throttles)); truth >= enough {
		s.countError.add(math.Abs(count-truth) / truth)
	}
}

func (t *trial) scoreLevels(s *mirrorScores) {
	capacity := t.stage.burst * float64(max(1, t.stage.tasks))
	for row := range mirror(t.records, horizon).Seconds(model.View{}) {
		if row.Bucket != t.stage.id {
			continue
		}
		const rounding = 1e-6
		truth := t.levels[secondOf(row.Time)+past]
		s.held.add(bit(row.Level.Min-rounding <= truth && truth <= row.Level.Max+rounding))
		s.width.add((row.Level.Max - row.Level.Min) / capacity)
		if truth < 0.9*capacity {
			s.levelError.add(math.Abs(row.Level.Tokens-truth) / capacity)
		}
	}
}

// alarm is the usual CloudWatch alarm: a minute's calls above 80% of the sustained rate.
func (t *trial) alarm(minute int) bool { return t.perMinute[minute] > 0.8*60*t.stage.refill }

func bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
