package delivery

import (
	"slices"
	"time"
)

const (
	// LateFiles is how long after a call the file that holds it is looked for.
	LateFiles = 3 * time.Hour
	// BehindAfter is how long a poll or a queue's backlog may take before the reader says that it is behind.
	BehindAfter = time.Minute
	// TrailDelay is AWS's figure for the average delivery delay of CloudTrail.
	TrailDelay = 5 * time.Minute
	// LongestDelay is how late a record may come and still be found.
	LongestDelay = 15 * time.Minute
	// LateReach is how far back a tail re-reads: LongestDelay, and time to come round.
	LateReach     = LongestDelay + 45*time.Second
	shortestDelay = 5 * time.Second

	fewestDelays, mostDelays = 10, 1000
)

// DelayMeter estimates how long after a call its record can be read.
type DelayMeter struct {
	Assumed time.Duration
	samples []time.Duration // a ring of the latest
	count   int
}

// Bound takes the age of a record when it was read. Until delays have been measured, a young
// record shows that the assumption is too cautious; the margin is for its slower peers.
func (m *DelayMeter) Bound(age time.Duration) {
	if age < m.Assumed {
		m.Assumed = min(m.Assumed, age+age/2)
	}
}

// Measure takes the delay of a record that was seen to arrive.
func (m *DelayMeter) Measure(delay time.Duration) {
	if len(m.samples) < mostDelays {
		m.samples = append(m.samples, delay)
	} else {
		m.samples[m.count%mostDelays] = delay
	}
	m.count++
}

// Measured reports whether Delay rests on records that were seen to arrive.
func (m *DelayMeter) Measured() bool { return len(m.samples) >= fewestDelays }

// Delay is the time within which 19 in 20 recent records came.
func (m *DelayMeter) Delay() time.Duration {
	estimate := m.Assumed
	if n := len(m.samples); m.Measured() {
		estimate = slices.Sorted(slices.Values(m.samples))[(n-1)*19/20]
	}
	return min(max(estimate, shortestDelay), LongestDelay).Round(time.Second)
}

// Watermark is the whole second up to which a read made at the given time is believed complete.
func (m *DelayMeter) Watermark(read time.Time) time.Time {
	return read.Add(-m.Delay()).Truncate(time.Second)
}
