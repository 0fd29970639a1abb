package stats

import "github.com/headroom/headroom/internal/span"

// Read returns the values of the seconds that were read, one after the other. It is the time base of all that is
// learned, since an unread second shows neither calls nor silence. With nothing unread it returns values itself.
func Read(values []float64, unread span.Set) (read []float64) {
	if len(unread) == 0 {
		return values
	}
	for _, iv := range unread.Missing(span.New(0, int64(len(values)))) {
		read = append(read, values[iv.From:iv.To]...)
	}
	return read
}

// ReadSeconds returns the second of each value that Read keeps of so many.
func ReadSeconds(n int, unread span.Set) []int {
	seconds := make([]int, 0, n)
	for _, iv := range unread.Missing(span.New(0, int64(n))) {
		for second := iv.From; second < iv.To; second++ {
			seconds = append(seconds, int(second))
		}
	}
	return seconds
}

// ReadBetween returns how many of the seconds between two times were read.
func ReadBetween(from, to float64, unread span.Set) float64 {
	return to - from - float64(unread.Clip(span.New(int64(from), int64(to))).Seconds())
}
