package main

import (
	"math"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// culprits is a kind of traffic that throttles, made of programs that a remedy can change.
type culprits struct {
	name     string
	programs func(s *stage) []sim.Program
}

// The programs start soon after -past, and begin no run after lastRun. Their records end at 0.
const lastRun = -past / 2

var culpritKinds = []culprits{
	{"sweep", func(s *stage) []sim.Program {
		p := s.sweep(s.between(1.3, 4))
		p.Jitter, p.Uneven = s.between(0, 2), oneOf(s, 0, 0, 0.1)
		return []sim.Program{p}
	}},
	{"one-off", func(s *stage) []sim.Program {
		p := s.sweep(s.between(1.5, 6))
		p.Period = 0
		if s.IntN(2) == 0 { // a fan-out, which waits for nothing
			p.Workers, p.Rate = 0, float64(p.Workers)/p.Latency
		}
		return []sim.Program{p}
	}},
	{"serial", func(s *stage) []sim.Program {
		p := s.program()
		pace := s.refill * s.between(1.5, 4)
		p.From, p.Workers, p.Latency = -past+s.between(30, 90), 1, 1/pace
		p.Calls = int(s.burst*3 + s.refill*s.between(60, 300))
		return []sim.Program{p}
	}},
	{"replicas", func(s *stage) []sim.Program {
		replicas, size := 2+s.IntN(3), s.between(1.6, 4)
		p := s.sweep(size)
		p.Replicas, p.Stagger, p.Calls = replicas, s.between(0, 1), p.Calls/replicas
		return []sim.Program{p}
	}},
	{"waiters", func(s *stage) []sim.Program {
		p := s.program()
		p.Client.Waiter, p.Pause = true, oneOf(s, 1.0, 6, 15)*math.Ceil(5/s.refill)
		p.Workers, p.Ramp = int(p.Pause*s.refill*s.between(1.3, 3)), p.Pause*s.between(1, 3)
		p.From = -past + s.between(30, 90)
		p.To = p.From + s.between(200, 500)
		return []sim.Program{p}
	}},
	{"steady", func(s *stage) []sim.Program {
		p := s.program()
		p.Client, p.Retry = model.Client{}, oneOf(s, sim.Retry{}, sim.Standard, sim.Legacy) // many processes, which share no client
		p.From, p.Rate = -past+s.between(30, 90), s.refill*s.between(1.2, 3)
		p.Calls = int(p.Rate * s.between(200, 400))
		return []sim.Program{p}
	}},
	{"cron", func(s *stage) (jobs []sim.Program) {
		size, jitter := s.between(2.5, 5), oneOf(s, 0.5, 2, 45*s.burst/s.refill/50)
		period := 60 * math.Ceil(s.recovery(size)/60)
		for range 12 {
			p := s.pool(size/12*s.between(0.7, 1.3), period)
			p.From, p.To, p.Jitter = -past+60, lastRun, jitter
			jobs = append(jobs, p)
		}
		return jobs
	}},
	{"two causes", func(s *stage) []sim.Program {
		first, second := s.sweep(s.between(1.5, 3)), s.sweep(s.between(1.5, 3))
		first.Period, second.Period, second.From = 0, 0, first.From+s.between(150, 250)
		return []sim.Program{first, second}
	}},
}

// sweep returns a pool whose runs are of a size in buckets, with time between them for the bucket to fill.
func (s *stage) sweep(size float64) sim.Program {
	p := s.pool(size, max(30, s.between(1, 2)*s.recovery(size)))
	p.From, p.To = -past+s.between(30, 90), lastRun
	return p
}
