package screen

import (
	"slices"
	"time"

	"github.com/headroom/headroom/ui/draw"
)

var zooms = []time.Duration{
	time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, 24 * time.Hour,
}

// ZoomFor returns the least zoom that holds a length of time, or the one that is some steps wider. It stops at the ends.
func ZoomFor(length time.Duration, wider int) time.Duration {
	i, _ := slices.BinarySearch(zooms, length)
	return zooms[draw.Clamp(i+wider, 0, len(zooms)-1)]
}
