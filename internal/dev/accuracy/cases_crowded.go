package main

import (
	"fmt"
	"math"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func oneOf[T any](s *stage, choices ...T) T { return choices[s.IntN(len(choices))] }

// program returns a caller that reacts, on one of the common SDKs. It has no work yet.
func (s *stage) program() sim.Program {
	s.named++
	p := oneOf(s,
		sim.Program{Client: model.Client{SDK: "boto3", RetryMode: "legacy"}, Retry: sim.Legacy},
		sim.Program{Client: model.Client{SDK: "boto3", RetryMode: "standard"}, Retry: sim.Budgeted},
		sim.Program{Client: model.Client{SDK: "go-v2"}, Retry: sim.Budgeted},
		sim.Program{Client: model.Client{SDK: "go-v2", RetryMode: "adaptive"}, Retry: sim.Adaptive},
		sim.Program{Retry: oneOf(s, sim.Retry{}, sim.Standard, sim.Legacy)},
	)
	p.Who, p.Action, p.Tasks, p.To = sim.Role(fmt.Sprint("role-", s.named), ""), s.action, s.tasks, sim.Never
	return p
}

// pool returns a program whose runs are of a size in buckets: at 1, a run on its own just empties the bucket.
func (s *stage) pool(size, period float64) sim.Program {
	p := s.program()
	pace := max(2*s.refill, 15) * s.between(1, 8)
	p.Workers = max(1, int(pace*s.between(0.02, 0.1)))
	p.Latency = float64(p.Workers) / pace
	p.Calls = max(1, int(size*s.burst/(1-s.refill/pace)))
	p.From, p.Period = -past+s.between(1, period), period
	return p
}

// recovery is a period in which the bucket fills again after a run of a size in buckets.
func (s *stage) recovery(size float64) float64 { return 2 * size * s.burst / s.refill }

// scaleLimit makes the real limit a multiple of the one that the engine assumes. Sizes are then in real buckets.
func (s *stage) scaleLimit(burst, refill float64) {
	s.burst, s.refill = math.Round(s.burst*burst), s.refill*refill
	price := float64(max(1, s.tasks))
	s.limits = map[quotas.ID]quotas.Limit{s.id: {Capacity: s.burst * price, Refill: s.refill * price}}
}

// sweepOrSteady is traffic from well under the real limit to somewhat over it.
func (s *stage) sweepOrSteady() []sim.Caller {
	if s.IntN(3) == 0 {
		return []sim.Caller{s.steady(-past, sim.Never, sim.Flat(s.refill*s.between(0.4, 1.2)))}
	}
	return []sim.Caller{s.caller(s.sweeps(sim.Flat(s.between(0.4, 1.4))).Schedule())}
}

// crowd is a dozen callers on the timers that people choose, and a few on none.
func crowd(s *stage) (callers []sim.Caller) {
	busy := s.between(0.3, 1.3)
	for range 9 {
		period := oneOf(s, 15.0, 30, 60, 60, 120, 300)
		p := s.pool(min(busy*s.between(0.1, 0.7), 0.08*period*s.refill/s.burst), period)
		p.Jitter, p.FixedDelay = oneOf(s, 0, 0.3, 2), s.IntN(3) == 0
		s.programs = append(s.programs, p)
	}
	for range 3 {
		callers = append(callers, s.steady(-past, sim.Never, sim.Flat(s.refill*busy*s.between(0.02, 0.15))))
	}
	return callers
}

// crowded are the kinds with many callers, callers that react or keep no strict time, and data or limits that mislead.
var crowded = []family{
	{"slow waves", func(s *stage) []sim.Caller {
		period := s.between(150, 900)
		load := sim.Wave(s.refill*s.between(0.1, 0.5), s.refill*s.between(0.7, 1.6), s.between(0, period), period)
		return []sim.Caller{s.steady(-past, sim.Never, load)}
	}},
	{"random deploys", func(s *stage) (callers []sim.Caller) {
		roles, apart, size := 3+s.IntN(6), s.between(40, 200), s.burst*s.between(0.15, 1.8)
		for range roles {
			starts := sim.Random(-past, sim.Never, sim.Flat(1/(apart*float64(roles))))
			sizes := func(float64) float64 { return size * s.between(0.6, 1.4) }
			callers = append(callers, s.caller(sim.Bursts(starts, sizes, max(20, s.refill)*s.between(3, 10))))
		}
		return callers
	}},
	{"uneven sweeps", func(s *stage) []sim.Caller {
		size := s.between(0.3, 1.4)
		p := s.pool(size, max(s.recovery(size), s.between(20, 120)))
		p.Uneven = s.between(0.3, 0.8)
		s.programs = append(s.programs, p)
		return nil
	}},
	{"crowd", crowd},
	{"cron with jitter", func(s *stage) []sim.Caller {
		jobs, period, size := 1+s.IntN(6), oneOf(s, 120.0, 300, 300), s.between(0.15, 1.5)
		first := -past + s.between(45, period)
		for range jobs {
			p := s.pool(size*s.between(0.8, 1.2), period)
			p.From, p.Jitter = first, oneOf(s, 22.5, 45)
			s.programs = append(s.programs, p)
		}
		return nil
	}},
	{"raised limit", func(s *stage) []sim.Caller {
		if s.tasks > 0 { // the buckets that are tied to it must not be the tighter ones
			s.scaleLimit(s.between(1.5, 2.5), s.between(1, 2))
		} else {
			s.scaleLimit(s.between(1.5, 4), s.between(1, 3))
		}
		return s.sweepOrSteady()
	}},
	{"lowered limit", func(s *stage) []sim.Caller {
		s.scaleLimit(s.between(0.3, 0.7), s.between(0.4, 1))
		return s.sweepOrSteady()
	}},
	{"lost records", func(s *stage) []sim.Caller {
		if s.lost = 0.04; s.IntN(3) == 0 {
			return crowd(s)
		}
		return s.sweepOrSteady()
	}},
	{"replicas", func(s *stage) []sim.Caller {
		replicas := 2 + s.IntN(4)
		size := s.between(0.3, 2.2)
		p := s.pool(size/float64(replicas), max(s.recovery(size), oneOf(s, 15.0, 30, 60)))
		p.Replicas, p.Stagger, p.Jitter = replicas, oneOf(s, 0.2, s.between(0, p.Period/float64(replicas))), 0.3
		s.programs = append(s.programs, p)
		return nil
	}},
	{"waiters", func(s *stage) []sim.Caller {
		p := s.program()
		p.Client.Waiter, p.Pause = p.Client.SDK != "", oneOf(s, 6.0, 15)
		p.Workers, p.Ramp = max(1, int(p.Pause*s.refill*s.between(0.4, 1.4))), s.between(10, 60)
		if p.From = -s.between(200, past); s.IntN(4) == 0 {
			p.To = -s.between(20, 100)
		}
		s.programs = append(s.programs, p)
		return nil
	}},
}
