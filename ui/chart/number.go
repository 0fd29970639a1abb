package chart

import (
	"math"
	"strconv"
)

// Number is at most five cells wide: 0.25, 2.5, 250, 25000, 250k, 2.5M.
func Number(v float64) string {
	switch size := math.Abs(v); {
	case size >= 1e9:
		return Number(v/1e9) + "G"
	case size >= 1e6:
		return Number(v/1e6) + "M"
	case size >= 1e5:
		return Number(v/1e3) + "k"
	case size >= 10:
		v = math.Round(v)
	case size >= 1:
		v = math.Round(v*10) / 10
	default:
		v = math.Round(v*100) / 100
	}
	if v == 0 {
		return "0" // not "-0"
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
