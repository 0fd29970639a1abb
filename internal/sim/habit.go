package sim

import "math"

// Habit is when a caller calls, as plain data. Unlike a Schedule it can be told as a Program, which a remedy can change.
type Habit interface {
	Schedule() Schedule
	// program returns the timing of a program that goes on as a caller with so many sessions is calling at a time.
	// It no longer grows, since a remedy is sized for the traffic that was seen.
	program(at float64, sessions int) Program
	// endless returns the habit with no end. A single burst comes again every so many seconds.
	endless(every float64) Habit
}

// Steady is so many calls a second.
type Steady struct {
	From, To float64
	Rate     Curve
	Random   bool // they come independently, and not like clockwork
}

// Schedule returns the times of the calls.
func (s Steady) Schedule() Schedule {
	if s.Random {
		return Random(s.From, s.To, s.Rate)
	}
	return Even(s.From, s.To, s.Rate)
}

// program has a poller for each session or, if the sessions are not pollers, one for each call in a second.
func (s Steady) program(at float64, sessions int) Program {
	const slowest = 0.01
	rate := max(slowest, s.Rate(max(at, s.From)))
	pollers := int(math.Ceil(rate))
	if sessions > 1 && sessions <= 2*pollers {
		pollers = sessions
	}
	return Program{From: s.From, To: s.To, Workers: pollers, Pause: max(0, float64(pollers)/rate-defaultLatency)}
}

func (s Steady) endless(float64) Habit {
	return Steady{s.From, Never, func(at float64) float64 { return s.Rate(min(at, s.To)) }, s.Random}
}

// Once returns one burst of so many calls, spread over so many seconds.
func Once(at float64, calls int, seconds float64) Sweeps {
	return Sweeps{From: at, To: Never, Size: Flat(float64(calls)), Rate: float64(calls) / seconds}
}

// program takes a few sessions for replicas, and many for the steps of a fan-out.
func (s Sweeps) program(at float64, sessions int) Program {
	const mostReplicas, stepSeconds = 8, 1
	replicas, latest := 1, s.From
	if sessions > 1 && sessions <= mostReplicas {
		replicas = sessions
	}
	if s.Period > 0 && at > s.From {
		latest = at - math.Mod(at-s.From, s.Period)
	}
	return Program{
		From: s.From, To: s.To, Period: s.Period, Jitter: s.Jitter, FixedDelay: s.FixedDelay, Replicas: replicas,
		Calls: max(1, int(math.Round(s.Size(latest)/float64(replicas)))), Rate: s.Rate / float64(replicas), Latency: stepSeconds,
	}
}

func (s Sweeps) endless(every float64) Habit {
	if s.Period == 0 {
		s.Period = every
	}
	s.To = Never
	return s
}

// Endless returns callers whose habits do not end. A single burst comes again every so many seconds, unless that is 0.
func Endless(callers []Caller, every float64) []Caller {
	after := make([]Caller, len(callers))
	for i, c := range callers {
		if after[i] = c; c.Habit != nil {
			after[i].Habit = c.Habit.endless(every)
		}
	}
	return after
}
