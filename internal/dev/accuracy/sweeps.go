package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// throttledSweep returns an account in which a sweep is throttled six times before the second end.
func throttledSweep(seed uint64) (s *stage, p sim.Program, account *sim.Account, end int) {
	const runs = 6
	s = newStage(rand.New(rand.NewPCG(seed, 0)))
	size, replicas := s.between(1.3, 4), oneOf(s, 1, 1, 1, 2, 3)
	p = s.pool(size/float64(replicas), max(30, 1.5*s.recovery(size)))
	p.Replicas, p.Stagger, p.Jitter = replicas, s.between(0, 2), s.between(0, 1)
	if s.IntN(4) == 0 {
		p.Workers, p.Rate = 0, float64(p.Workers)/p.Latency
	}
	p.To = p.From + (runs-0.5)*p.Period
	end = int(p.From + (runs-0.1)*p.Period)
	account = sim.New(origin, seed, nil)
	account.Start(p)
	account.Add(s.caller(sim.Random(-past, sim.Never, sim.Flat(s.refill*s.between(0, 0.1)))))
	return s, p, account, end
}

// sweepError returns how far off the reported size of a throttled sweep is, as a share.
func sweepError(seed uint64) float64 {
	s, p, account, end := throttledSweep(seed)
	for _, board := range mirror(account.Advance(float64(end)), end).Snapshot(model.View{}).Boards {
		for _, c := range board.Bucket(s.id).Callers {
			if c.Name == p.Who.Name() && c.CallsPerSweep.Known() {
				return math.Abs(c.CallsPerSweep.Value/float64(p.Calls*p.Replicas) - 1)
			}
		}
	}
	return 1
}

func measureSweeps(first uint64) []*table {
	offBy := inParallel(*cases/4, func(i int) float64 { return sweepError(first + uint64(i)) })
	slices.Sort(offBy)
	t := &table{name: "First attempts in a sweep", cases: fmt.Sprintf("%d cases", len(offBy)), columns: []string{"headroom"}}
	t.add("Median error", asPercent, atMost(0.1), median(offBy))
	t.add("Error in 19 cases of 20", asPercent, atMost(0.1), offBy[len(offBy)*95/100])
	return []*table{t}
}
