package learn

import (
	"math"
	"slices"

	"github.com/headroom/headroom/model/internal/stats"
)

// crossing is a short run that the end of a second cut in two.
type crossing struct {
	at, beat float64
	calls    float64 // made since the timer started it or, with a fixed delay, since the first run
}

// sharpenPace measures the pace of runs too short to fill a second, if their timer is punctual. Each second's end
// that falls within a run is then a clock reading: so many periods have passed, and so many calls been made.
func (c beats) sharpenPace(runs []*burst) {
	newest := c.members[0]
	for _, fixedDelay := range []bool{false, true} {
		perCall, doubt, ok := secondsPerCall(c.crossings(fixedDelay))
		if !ok || doubt*newest.size >= newest.doubt || math.Abs(perCall-1/newest.pace)*newest.size > 4*newest.doubt {
			continue
		}
		for _, b := range runs {
			if b.doubt > 0 {
				b.pace, b.doubt = 1/perCall, doubt*b.size
				b.place()
			}
		}
		return
	}
}

func (c beats) crossings(fixedDelay bool) (all []crossing) {
	before := 0.0
	for k, b := range slices.Backward(c.members) {
		if b.seconds() == 2 && b.onset < 0 && (!b.cut || !b.over) {
			all = append(all, crossing{float64(b.from + 1), float64(-c.back[k]), before + b.calls[0]})
		}
		before += b.size * bit(fixedDelay)
	}
	return all
}

// secondsPerCall fits the crossings' times to their beats and calls, and reports whether they fit all but exactly.
func secondsPerCall(all []crossing) (seconds, standardError float64, ok bool) {
	const fewest, exact, sure = 4, 0.02, 4 // one more than there are unknowns; seconds; standard errors
	if len(all) < fewest {
		return 0, 0, false
	}
	// What the beat does not explain of the times is fitted to what it does not explain of the calls.
	var times, calls, rest stats.Line
	for _, x := range all {
		times, calls = times.With(x.beat, x.at), calls.With(x.beat, x.calls)
	}
	for _, x := range all {
		rest = rest.With(x.calls-calls.At(x.beat), x.at-times.At(x.beat))
	}
	// Crossings that the beat alone explains, as with a period of whole seconds, say nothing of the pace.
	seconds, standardError = rest.Slope(), rest.SlopeError(exact*exact/4)
	return seconds, standardError, seconds > sure*standardError && rest.Variance() < exact*exact
}
