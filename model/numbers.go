package model

import (
	"math"
	"strconv"
	"time"

	"github.com/headroom/headroom/internal/words"
)

// number rounds to what a reader can use: 0.25, 2.5, 250.
func number(v float64) string {
	scale := 100.0
	switch size := math.Abs(v); {
	case size >= 100:
		scale = 1
	case size >= 1:
		scale = 10
	}
	return strconv.FormatFloat(math.Round(v*scale)/scale+0, 'f', -1, 64)
}

func moment(second int64) time.Time { return time.Unix(second, 0).UTC() }

func duration(d time.Duration) string {
	if d%time.Minute != 0 {
		return words.Count(int(d/time.Second), "second")
	}
	return words.Count(int(d/time.Minute), "minute")
}

// someCalls is count for a number of calls that need not be whole.
func someCalls(n float64) string {
	if n >= 10 || number(n) == "1" {
		return words.Count(int(math.Round(n)), "call")
	}
	return number(n) + " calls"
}
