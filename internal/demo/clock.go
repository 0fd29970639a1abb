package demo

import (
	"slices"
	"time"
)

// speeds are those that the keys step through. --speed may give any other.
var speeds = []float64{0.25, 0.5, 1, 2, 5, 10, 30, 60}

// clock is the simulated time, in seconds from the console's opening.
type clock struct {
	real    func() time.Time
	speed   float64
	paused  bool
	seconds float64
	readAt  time.Time
	until   float64 // it waits there for the records to catch up
}

func (c *clock) read() float64 {
	now := c.real()
	if !c.paused {
		c.seconds = max(c.seconds, min(c.until, c.seconds+now.Sub(c.readAt).Seconds()*c.speed))
	}
	c.readAt = now
	return c.seconds
}

// stepped returns the value so many places on in a rising list, from one that need not be in it.
// It stops at the list's ends, and never moves against the steps.
func stepped(list []float64, from float64, steps int) float64 {
	i, listed := slices.BinarySearch(list, from)
	if !listed && steps > 0 {
		i--
	}
	to := list[max(0, min(i+steps, len(list)-1))]
	if steps > 0 {
		return max(from, to)
	}
	return min(from, to)
}

// Pause stops the simulation, or lets it go on.
func (a *Account) Pause(paused bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.clock.read()
	a.clock.paused = paused
}

// SpeedUp plays some steps faster, or slower if they are negative.
func (a *Account) SpeedUp(steps int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.clock.read()
	a.clock.speed = stepped(speeds, a.clock.speed, steps)
}

// Speed returns the simulated seconds in a real one.
func (a *Account) Speed() float64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.clock.speed
}
