package forecast

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/model/internal/work"
)

// occasion is jobs on no timer that ran together, such as a deploy. Others like it may come at any time.
type occasion struct {
	pulses   []pulse // from its start
	from, to float64 // seconds from the start of the Past
	tokens   float64 // of the first bucket that it takes most of
	rate     float64 // at which it comes again, each second
	unlike   float64 // how much the next may differ from it, as a log
}

func occasionsOf(q Question) (occasions []occasion) {
	var jobs []pulse
	ends := map[pulse]float64{}
	for i, c := range q.Callers {
		for k, j := range c.Work.Jobs {
			if j.Timer == work.NoTimer {
				p := pulse{caller: i, timer: work.NoTimer, from: j.Start, to: j.Start + j.Seconds(), calls: float64(j.Calls), replica: j.Replica}
				jobs, ends[p] = append(jobs, p), float64(c.Runs[k].To)
			}
		}
	}
	slices.SortStableFunc(jobs, func(a, b pulse) int { return cmp.Compare(a.from, b.from) })
	const together, longest, most = 2, 60, 300 // seconds, seconds, occasions
	for _, j := range jobs {
		if n := len(occasions); n == 0 || j.from > min(occasions[n-1].to+together, occasions[n-1].from+longest) {
			occasions = append(occasions, occasion{from: j.from})
		}
		o := &occasions[len(occasions)-1]
		o.to, o.tokens = max(o.to, ends[j]), o.tokens+j.calls*slices.Max(q.Callers[j.caller].Cost)
		j.from, j.to = j.from-o.from, j.to-o.from
		o.pulses = append(o.pulses, j)
	}
	since := 0.0
	if len(occasions) > most {
		occasions = occasions[len(occasions)-most:]
		since = occasions[0].from
	}
	for i := range occasions {
		occasions[i].rate = q.rateOf(occasions[i], occasions, since)
		// The more there are, the better they show the range of sizes by themselves.
		occasions[i].unlike = 0.15 / math.Sqrt(float64(len(occasions)))
	}
	return occasions
}

// rateOf returns how often an occasion is expected again. One with few like it is probably a one-off.
func (q Question) rateOf(o occasion, all []occasion, since float64) float64 {
	const like, oneOff, shortestProof = 2.5, 0.85, 1200
	n := 0.0
	for _, other := range all {
		if other.tokens*like >= o.tokens {
			n++
		}
	}
	// A few in a short time are no proof of a high rate.
	seconds := max(q.readBetween(since, float64(q.Past)), shortestProof/(n*n))
	return (n - oneOff) / n / seconds
}

// largestOccasion returns the greatest share of a bucket that any occasion takes.
func (p *player) largestOccasion(bucket int) (share float64) {
	for _, o := range p.occasions {
		tokens := 0.0
		for _, j := range o.pulses {
			tokens += j.calls * p.Callers[j.caller].Cost[bucket]
		}
		share = max(share, tokens/max(1, p.Limits[bucket].Capacity))
	}
	return share
}
