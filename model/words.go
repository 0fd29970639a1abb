package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/quotas"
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

func count(n int, noun string) string {
	switch {
	case n != 1 && strings.HasSuffix(noun, "ch"):
		noun += "es"
	case n != 1:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// unit is what one token of the bucket pays for.
func unit(id quotas.ID) string {
	if id.CountsTasks() {
		return "task"
	}
	return "call"
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func moment(second int64) time.Time { return time.Unix(second, 0).UTC() }

func clock(t time.Time) string { return t.UTC().Format(time.TimeOnly) }

func duration(d time.Duration) string {
	if d%time.Minute != 0 {
		return count(int(d/time.Second), "second")
	}
	return count(int(d/time.Minute), "minute")
}

// someCalls is count for a number of calls that need not be whole.
func someCalls(n float64) string {
	if n >= 10 || number(n) == "1" {
		return count(int(math.Round(n)), "call")
	}
	return number(n) + " calls"
}
