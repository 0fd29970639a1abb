package forecast

import (
	"math"
	"slices"
	"sort"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/stats"
)

// Recurrence is incidents that keep a beat. It finds the jobs that run too seldom, such as hourly
// or nightly, for three of their runs to lie in the past that a forecast learns from. Its times are Unix seconds.
type Recurrence struct {
	Last, Due int64 // the start of the latest, and of the next
	Slack     int64 // how far the next may stray
	Period    float64
	Times     int
}

// Chance returns the chance that the next one comes.
func (r Recurrence) Chance() float64 { return float64(r.Times) / float64(r.Times+1) }

// RecurrenceOf looks among the sorted starts of incidents for the beat that is due soonest after the data read.
// Other incidents may lie between its own. A beat that fell in read time and brought no incident has ended,
// and so have the slower beats that skip some of its incidents.
func RecurrenceOf(starts []int64, read []span.Interval) (best Recurrence, ok bool) {
	const latest, reach, shortest, mostUnseen = 12, 40, 900, 3
	if len(read) == 0 {
		return best, false
	}
	ended := map[int]int{} // the most incidents of any ended beat that a start is in
	for a := len(starts) - 1; a >= max(2, len(starts)-latest); a-- {
		for b := a - 1; b >= max(1, a-reach); b-- {
			if starts[a]-starts[b] < shortest {
				continue
			}
			r, members, found := followIncidents(starts[:a+1], b)
			for beat := 1; found && r.Times >= ended[a] && beat <= mostUnseen; beat++ {
				r.Due = r.Last + int64(math.Round(float64(beat)*r.Period))
				if r.Due+r.Slack >= read[len(read)-1].To {
					if !ok || r.Due+r.Slack < best.Due-best.Slack || r.Due-r.Slack <= best.Due+best.Slack && r.Times > best.Times {
						best, ok = r, true
					}
					break
				}
				found = !slices.ContainsFunc(read, func(iv span.Interval) bool { return iv.Holds(r.Due-r.Slack) && iv.Holds(r.Due+r.Slack) })
				for i := 0; !found && i < len(members); i++ {
					ended[members[i]] = max(ended[members[i]], r.Times)
				}
			}
		}
	}
	return best, ok
}

// followIncidents steps back from the last start by its distance from another. The members are indexes of starts.
func followIncidents(starts []int64, second int) (r Recurrence, members []int, ok bool) {
	const fewest, most, coincidence = 3, 30, 0.02 // incidents, incidents, odds
	last := len(starts) - 1
	gaps, at := []float64{float64(starts[last] - starts[second])}, second
	members = []int{last, second}
	tolerance := min(0.1*gaps[0], 600)
	for len(gaps)+1 < most {
		due := float64(starts[at]) - float64(starts[last]-starts[at])/float64(len(gaps))
		i := sort.Search(at, func(i int) bool { return float64(starts[i]) >= due-tolerance })
		if i == at || float64(starts[i]) > due+tolerance {
			break
		}
		gaps, members, at = append(gaps, float64(starts[at]-starts[i])), append(members, i), i
	}
	r = Recurrence{Last: starts[last], Period: stats.Mean(gaps), Times: len(gaps) + 1, Slack: int64(2 + slices.Max(gaps) - slices.Min(gaps))}
	// The more incidents lie between the beats, the likelier it is that some line up by chance.
	between := float64(last - at - len(gaps))
	near := 2 * float64(r.Slack) * between / float64(starts[last]-starts[at])
	return r, members, r.Times >= fewest && between*math.Pow(near, float64(r.Times-2)) < coincidence
}
