package model

import (
	"fmt"
	"math"
	"strconv"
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
	if n != 1 {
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
