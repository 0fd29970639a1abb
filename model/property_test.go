package model_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

const seeds, oddSeeds, chaosSeconds = 24, 120, 150

var chaosBuckets = []quotas.ID{
	"cluster-read", "task-definition-modify",
	quotas.ClusterResourceModify, quotas.FargateRunTask, quotas.FargateOnDemand, quotas.FargateSpot,
}

// chaos returns a seed's random traffic, and the true levels at the end of each second.
func chaos(seed uint64) (records []model.Call, levels map[quotas.ID][]float64) {
	chance := rand.New(rand.NewPCG(seed, 7))
	account := sim.New(origin, seed, nil)
	for i := range 2 + chance.IntN(5) {
		c := sim.Caller{Who: sim.Role(string(rune('a'+i)), ""), Sessions: 3, Retry: []sim.Retry{{}, sim.Standard}[chance.IntN(2)]}
		c.Action = []string{"ListClusters", "ListClusters", "RegisterTaskDefinition", "StopTask", "RunTask", "RunTask", ""}[chance.IntN(7)]
		switch c.Action {
		case "RunTask":
			c.Tasks, c.Spot = 1+chance.IntN(10), chance.IntN(2) == 0
		case "":
			c.Tasks = 1
		}
		c.When = sim.Random(0, chaosSeconds, sim.Flat(chance.Float64()*12))
		if chance.IntN(2) == 0 {
			c.When = sim.Sweeps{
				From: 3 + 9*chance.Float64(), To: chaosSeconds, Period: 12 + 30*chance.Float64(), Jitter: 1,
				Size: sim.Flat(10 + 90*chance.Float64()), Rate: 20 + 900*chance.Float64(),
			}.Schedule()
		}
		account.Add(c)
	}
	levels = map[quotas.ID][]float64{}
	for second := range chaosSeconds {
		records = account.AppendUntil(records, float64(second+1))
		for _, id := range chaosBuckets {
			levels[id] = append(levels[id], account.Tokens(id))
		}
	}
	return records, levels
}

func TestLevelStaysInItsBandWhichHoldsTheTruth(t *testing.T) {
	capacity := map[quotas.ID]float64{}
	for _, b := range mirrorOf().IdleBoard(sim.Target).Buckets {
		capacity[b.ID] = b.Limit.Capacity
	}
	for seed := range uint64(seeds) {
		records, levels := chaos(seed)
		for row := range mirrorOf(records).Seconds(model.View{}) {
			const millisecond = 0.05 // in tokens: task events are rounded to one
			l, truth := row.Level, levels[row.Bucket][row.Time.Sub(origin)/time.Second]
			if !slices.IsSorted([]float64{0, l.Min, l.Tokens, l.Max, capacity[row.Bucket]}) || truth < l.Min-millisecond || truth > l.Max+millisecond {
				t.Fatalf("seed %d: the true level is %.2f in %+v", seed, truth, row)
			}
		}
	}
}

func TestTrueLimitAlwaysFits(t *testing.T) {
	for seed := range uint64(seeds) {
		records, _ := chaos(seed)
		for _, b := range snapshotOf(records).Boards[0].Buckets {
			if b.Fit != model.Agrees && b.Fit != model.Untested {
				t.Errorf("seed %d, %s: %s", seed, b.ID, b.FitNote)
			}
		}
	}
}

func TestOrderRepeatsAndSnapshotsInBetweenChangeNothing(t *testing.T) {
	view := model.View{ChartSpan: time.Minute}
	for seed := range uint64(seeds / 2) {
		records, _ := chaos(seed)
		want := mirrorOf(records)

		chance := rand.New(rand.NewPCG(seed, 8))
		jumbled := slices.Concat(records, records[:len(records)/3])
		chance.Shuffle(len(jumbled), func(i, j int) { jumbled[i], jumbled[j] = jumbled[j], jumbled[i] })
		got := mirrorOf()
		for batch := range slices.Chunk(jumbled, 1+len(jumbled)/3) {
			got.Add(model.Batch{Calls: batch})
			got.Snapshot(view)
			got.Expire(at(chaosSeconds)) // too soon to drop anything, but it repacks the IDs
		}
		if !reflect.DeepEqual(got.Snapshot(view).Boards, want.Snapshot(view).Boards) {
			t.Errorf("seed %d: the boards differ", seed)
		}
		if !slices.Equal(slices.Collect(got.Seconds(view)), slices.Collect(want.Seconds(view))) {
			t.Errorf("seed %d: the seconds differ", seed)
		}
		equal(t, "duplicates", got.Snapshot(view).Input.Duplicates, len(records)/3)
	}
}

// poorer returns a copy of a call as a source that leaves out one thing or another would show it.
func poorer(c model.Call, source uint64) model.Call {
	switch source % 4 {
	case 0:
		c.EventID = ""
	case 1:
		c.Outcome = model.OutcomeUnknown
	case 2:
		c.Caller = model.Caller{Tool: "Boto3"}
	default:
		c.Caller, c.Session = model.Caller{}, ""
	}
	return c
}

// Batches that each hold one stretch of time leave most minutes untouched, so that whatever is cached must notice a change elsewhere.
func TestStretchesInAnyOrderAndPoorerCopiesChangeNothing(t *testing.T) {
	view := model.View{ChartSpan: time.Minute}
	for seed := range uint64(seeds / 3) {
		records, _ := chaos(seed)
		chance := rand.New(rand.NewPCG(seed, 11))
		var batches [][]model.Call
		for stretch := range slices.Chunk(records, 1+len(records)/3) {
			var copies []model.Call
			for _, c := range stretch {
				if c.Kind == model.APICall {
					copies = append(copies, poorer(c, seed))
				}
			}
			batches = append(batches, stretch, copies)
		}
		chance.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
		got, want := mirrorOf(), mirrorOf(records)
		for _, batch := range batches {
			got.Add(model.Batch{Calls: batch})
			got.Snapshot(view)
		}
		if !reflect.DeepEqual(got.Snapshot(view).Boards, want.Snapshot(view).Boards) {
			t.Errorf("seed %d: the boards differ", seed)
		}
		if !slices.Equal(slices.Collect(got.Seconds(view)), slices.Collect(want.Seconds(view))) {
			t.Errorf("seed %d: the seconds differ", seed)
		}
	}
}

func TestExactTimesAgreeWithAnIndependentLimiter(t *testing.T) {
	for seed := range uint64(seeds) {
		chance := rand.New(rand.NewPCG(seed, 9))
		oracle, refused := rate.NewLimiter(20, 50), 0.0
		var records []model.Call
		for when := origin; len(records) < 2000; {
			when = when.Add(time.Duration(chance.ExpFloat64()*45) * time.Millisecond)
			if !oracle.AllowN(when, 1) {
				refused++
			}
			records = append(records, model.Call{Time: when, Precise: true, Action: "ListClusters", Outcome: model.Succeeded})
		}
		between(t, "refused", bucket(t, snapshotOf(records), "cluster-read").Modelled.Value, refused-1, refused+1)
	}
}

// oddBatch returns a small batch of the kinds of thing that feeds send, put together at random.
func oddBatch(chance *rand.Rand, live bool) (b model.Batch) {
	when := func() float64 { return float64(chance.IntN([]int{3, 70, 700, 5000}[chance.IntN(4)])) }
	target := []model.Target{sim.Target, sim.Target, {}, {Account: "1"}}[chance.IntN(4)]
	action := []string{"RunTask", "ListTasks", "StopTask", "DeleteTaskDefinitions", "Poll"}[chance.IntN(5)]
	for range chance.IntN(4) {
		call := model.Call{
			Kind: model.Kind(chance.IntN(7) / 5), Target: target, Action: action, Outcome: model.Outcome(chance.IntN(4)),
			Caller: sim.Role(string(rune('a'+chance.IntN(3))), ""), Precise: chance.IntN(5) == 0, Count: chance.IntN(2) * chance.IntN(300),
			Launch: model.Launch{Known: chance.IntN(2) == 0, Fargate: true, OnDemand: chance.IntN(11), Spot: chance.IntN(2)},
		}
		first, period := when(), float64(1+chance.IntN(40))
		for i := range 1 + chance.IntN(12) {
			call.Time, call.Created = at(first+period*float64(i)), at(when())
			if call.Count == 0 {
				call.EventID, call.Launch.Tasks = strconv.Itoa(chance.IntN(40)), []model.Task{{ARN: strconv.Itoa(chance.IntN(9))}}
			}
			b.Calls = append(b.Calls, call)
		}
	}
	if chance.IntN(4) == 0 {
		b.Usage = usage(action, chance.IntN(2000), chance.IntN(20))
	}
	if chance.IntN(6) == 0 {
		b.Gaps, b.Owns = []model.Span{span(when(), when())}, []model.Target{target}
	}
	if b.Covered = span(0, when()); live {
		b.Feed = model.Feed{
			Name: action, Target: target, Shows: model.Shows(chance.IntN(64)), Watermark: at(when()),
			Health: []model.Health{model.Loading, model.Live, model.Live, model.Stale}[chance.IntN(4)],
		}
	}
	return b
}

func TestOddInputAndViewsGiveSoundFigures(t *testing.T) {
	for seed := range uint64(oddSeeds) {
		chance := rand.New(rand.NewPCG(seed, 10))
		live := chance.IntN(2) == 0
		m := model.New(model.Options{Rules: quotas.Rules{PodsPerSecond: float64(chance.IntN(2) * chance.IntN(30))}})
		for range 4 {
			m.Add(oddBatch(chance, live))
			view := model.View{ChartSpan: []time.Duration{0, time.Minute, 2 * time.Hour}[chance.IntN(3)], Horizon: time.Duration(chance.IntN(90)) * time.Second}
			if chance.IntN(2) == 0 {
				view.Window = span(float64(chance.IntN(100)), float64(chance.IntN(1000)))
			}
			if live {
				view.Now = at(float64(chance.IntN(3000)))
				m.Expire(view.Now)
			}
			s := m.Snapshot(view)
			if text, err := json.Marshal(s); err != nil || bytes.Contains(text, []byte("NaN")) || bytes.Contains(text, []byte("+Inf")) {
				t.Fatalf("seed %d: a figure is not a number: %v", seed, err)
			}
			for _, board := range s.Boards {
				for _, b := range board.Buckets {
					if b.Demand < 0 || !slices.IsSorted([]float64{0, b.Now.Min, b.Now.Tokens, b.Now.Max, b.Limit.Capacity}) {
						t.Fatalf("seed %d: %s has demand %d and level %+v", seed, b.ID, b.Demand, b.Now)
					}
				}
			}
		}
	}
}
