package model

import "time"

// Forecast is the first throttle expected within the horizon.
type Forecast struct {
	Known            bool      // false without fresh calls, or with too few seconds read to expect a calm
	At               time.Time // the likeliest time; zero if none is expected
	Earliest, Latest time.Time
	Chance           float64 // of a throttle within the horizon, from 0 to 1; At is set from 0.5 on
	Reason           string  // a sentence; empty if none is expected
	Culprit          string  // the caller that the Reason names first; may be empty
	Record           ForecastRecord
}

// ForecastRecord is how the forecast would have done on the bucket's own past, horizon by horizon.
type ForecastRecord struct {
	Foreseen, Missed  int // horizons with a throttle
	FalseAlarms, Calm int // horizons without one
}

// CallerStats is one caller's use of a bucket.
type CallerStats struct {
	Name          string
	Admitted      int           // tokens taken
	Throttled     int           // calls refused
	Share         float64       // of all tokens taken, from 0 to 1
	Period        time.Duration // of its sweep; 0 if it has none
	Pattern       string        // such as "260 calls every 60 s, growing"; may be empty
	CallsPerSweep Figure        // first attempts, all sessions together
	RetryMode     string        // "legacy", "standard" or "adaptive"; empty if not known
	Failed        Figure        // calls that it gave up on, estimated
	// SessionCount is the number of distinct sessions. The lists hold the busiest 20.
	SessionCount                int
	Actions, Sessions, Clusters []Part
}

// Part is the share of a caller's traffic with one action, session or cluster.
type Part struct {
	Name                string
	Admitted, Throttled int
}
