package aws

import (
	"slices"
	"time"
)

const (
	// trailDelay is AWS's figure for the average delivery delay of CloudTrail.
	trailDelay = 5 * time.Minute
	// longestDelay is how late a record may come and still be found.
	longestDelay = 15 * time.Minute
	// lateReach is how far back a tail re-reads: longestDelay, and time to come round.
	lateReach     = longestDelay + 45*time.Second
	shortestDelay = 5 * time.Second

	fewestDelays, mostDelays = 10, 1000
)

// delayMeter estimates how long after a call its record can be read.
type delayMeter struct {
	assumed time.Duration
	samples []time.Duration // a ring of the latest
	count   int
}

// bound takes the age of a record when it was read. Until delays have been measured, a young
// record shows that the assumption is too cautious; the margin is for its slower peers.
func (m *delayMeter) bound(age time.Duration) {
	if age < m.assumed {
		m.assumed = min(m.assumed, age+age/2)
	}
}

// measure takes the delay of a record that was seen to arrive.
func (m *delayMeter) measure(delay time.Duration) {
	if len(m.samples) < mostDelays {
		m.samples = append(m.samples, delay)
	} else {
		m.samples[m.count%mostDelays] = delay
	}
	m.count++
}

// delay is the time within which 19 in 20 recent records came.
func (m *delayMeter) delay() time.Duration {
	estimate := m.assumed
	if n := len(m.samples); n >= fewestDelays {
		estimate = slices.Sorted(slices.Values(m.samples))[(n-1)*19/20]
	}
	return min(max(estimate, shortestDelay), longestDelay).Round(time.Second)
}

// watermark is the whole second up to which a read made at the given time is believed complete.
func (m *delayMeter) watermark(read time.Time) time.Time {
	return read.Add(-m.delay()).Truncate(time.Second)
}
