package screen

import (
	"math"

	"github.com/headroom/headroom/model"
)

func countOf[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// rank is a sort key that puts unknown figures last. A negative scale puts the largest first.
func rank(f model.Figure, scale float64) float64 {
	if !f.Known() {
		return math.Inf(1)
	}
	return f.Value / scale
}
