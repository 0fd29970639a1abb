package learn

import (
	"math"
	"slices"
	"sort"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// coincidence is the odds under which bursts did not line up by chance.
const coincidence = 0.03

// beats is bursts that may have been started by one timer, newest first.
type beats struct {
	members []*burst
	back    []int   // periods before the newest
	strayed float64 // mean distance from the beat, as a share of the period
}

// findTimers finds the bursts that keep a schedule, and marks them. Those under minor calls need more proof.
func (p *process) findTimers(bursts []*burst, minor float64) (timers []timer) {
	const mostPerProcess = 3
	for len(timers) < mostPerProcess {
		c, ok := p.nextBeats(bursts, minor)
		if !ok {
			break
		}
		timers = append(timers, c.timer(len(timers), bursts, len(p.First), p.unread))
	}
	return timers
}

// nextBeats looks for a beat among the bursts on no timer. One that begins where a gap ends shows a start only
// if the others show no beat, as when a job and the reading both begin on the minute.
func (p *process) nextBeats(bursts []*burst, minor float64) (c beats, ok bool) {
	free := slices.DeleteFunc(slices.Clone(bursts), func(b *burst) bool { return b.timer != work.NoTimer || b.late || b.headless && b.cut })
	tries := [][]*burst{slices.DeleteFunc(slices.Clone(free), func(b *burst) bool { return b.headless })}
	if len(tries[0]) < len(free) {
		tries = append(tries, free)
	}
	for _, starts := range tries {
		if c, ok = p.everyBurst(starts, bursts, minor); !ok {
			c, ok = p.bestBeats(starts, bursts, minor)
		}
		if ok {
			return c, true
		}
	}
	return c, false
}

// everyBurst tries whether all the large bursts are one to a beat, however loosely timed and unlike in size.
func (p *process) everyBurst(bursts, all []*burst, minor float64) (c beats, ok bool) {
	// Of an uneven sweep, the runs that are too small to matter still keep the beat.
	for _, least := range []float64{0, minor} {
		c = beats{}
		large := 0
		for _, b := range slices.Backward(bursts) {
			if b.size >= least {
				c.members = append(c.members, b)
			}
			if b.size >= minor {
				large++
			}
		}
		if len(c.members) < 3 || 2*large < len(c.members) {
			continue
		}
		best, tails := 0.0, 0
		for i, back := range p.unread.numberings(c.members) {
			tried := beats{members: c.members, back: back}
			// A shorter period is likelier if it accounts for more of the runs that began in gaps.
			odds, n := tried.oddsByChance(p.unread)+math.Log1p(float64(i)), len(tried.tails(all))
			if odds < math.Log(coincidence) && (!ok || n > tails || n == tails && odds < best-1) {
				c, ok, best, tails = tried, true, odds, n
			}
		}
		if ok {
			break
		}
	}
	return c, ok
}

// oddsByChance returns the odds, as a log, that bursts at random times in the seconds read would all fall so near
// their beats. The first and last set the beat. They are even if the bursts are not one to each beat that was read.
func (c beats) oddsByChance(gaps unread) float64 {
	const loosest = 0.5
	var starts stats.Line
	for i, b := range c.members {
		starts = starts.With(float64(-c.back[i]), float64(b.from))
	}
	period, reach := starts.Slope(), 0.5
	for i, b := range c.members {
		reach = max(reach, math.Abs(float64(b.from)-starts.At(float64(-c.back[i]))))
	}
	if reach >= loosest*period || c.skipped(gaps, 1+2*reach) > 0 {
		return 0
	}
	free := starts.N - 2
	orders, _ := math.Lgamma(free + 1)
	read := stats.ReadBetween(starts.At(float64(-c.back[len(c.back)-1])), starts.At(0), span.Set(gaps))
	return orders + free*math.Log(3*reach/max(1, read))
}

// secondReading looks for bursts in just two groups, of one size and well apart. If they name the same resources,
// that is enough to suspect a timer, such as a cache's expiry. It returns each group as one burst.
func (p *process) secondReading(bursts []*burst, minor float64) (both []*burst, ok bool) {
	const same, apart = 0.05, 3
	large := slices.DeleteFunc(slices.Clone(bursts), func(b *burst) bool { return b.size < minor })
	if len(large) < 2 {
		return nil, false
	}
	second := 1
	for i := range large[1:] {
		if large[i+1].from-large[i].to > large[second].from-large[second-1].to {
			second = i + 1
		}
	}
	for _, group := range [][]*burst{large[:second], large[second:]} {
		last := group[len(group)-1]
		b := &burst{from: group[0].from, to: last.to, usual: group[0].usual, cut: last.cut, over: last.over, onset: -1, timer: work.NoTimer}
		p.measure(b)
		both = append(both, b)
	}
	a, b := both[0], both[1]
	sameSize := b.size < (1+same)*a.size && (b.cut || b.size > (1-same)*a.size)
	return both, sameSize && b.from-a.from > apart*max(a.seconds(), b.seconds())
}

// bestBeats looks among other bursts for like ones that keep a beat closely.
func (p *process) bestBeats(bursts, all []*burst, minor float64) (best beats, ok bool) {
	const anchors, reach = 4, 8
	// Small bursts would crowd a large sweep out of the few that are tried, so the large ones go first.
	for _, least := range []float64{minor, 0} {
		var pool []int
		for i, b := range bursts {
			if b.size >= least {
				pool = append(pool, i)
			}
		}
		bestScore := 0.0
		for a := len(pool) - 1; a >= max(2, len(pool)-anchors); a-- {
			for b := a - 1; b >= max(1, a-reach); b-- {
				for _, period := range p.unread.periodsBetween(bursts[pool[b]], bursts[pool[a]]) {
					c, missed := p.followBeat(bursts, all, pool[a], period)
					score := float64(len(c.members)-missed) * (1 - 4*c.strayed)
					if score > bestScore && len(c.members) >= 4*missed && c.convincing(bursts, minor) {
						best, bestScore = c, score
					}
				}
			}
		}
		if bestScore > 0 {
			return best, true
		}
	}
	return best, false
}

func alike(a, b *burst) bool { return a.size < 3*b.size && b.size < 3*a.size }

// overran reports whether a throttled run was still going at a time, so that the next could not start.
func overran(all []*burst, at float64) bool {
	i := sort.Search(len(all), func(i int) bool { return float64(all[i].from) >= at })
	return i > 0 && all[i-1].onset >= 0 && float64(all[i-1].to) >= at-1
}

// followBeat steps back from one burst by a period, which it refines as it goes.
func (p *process) followBeat(bursts, all []*burst, from int, period float64) (c beats, missed int) {
	c = beats{members: []*burst{bursts[from]}, back: []int{0}}
	for last, steps, skipped := from, 1, 0; skipped <= 1; steps++ {
		due := float64(bursts[last].from) - period*float64(steps)
		tolerance := max(1, period/4)
		found, nearest := -1, tolerance+negligible
		i := sort.Search(last, func(i int) bool { return float64(bursts[i].from) >= due-tolerance })
		for ; i < last && float64(bursts[i].from) <= due+tolerance; i++ {
			if off := math.Abs(float64(bursts[i].from) - due); off < nearest && (alike(bursts[i], bursts[last]) || bursts[last].cut || bursts[i].cut) {
				found, nearest = i, off
			}
		}
		if found < 0 {
			if !overran(all, due) && !p.unread.hides(due, 1) {
				skipped++
			}
			continue
		}
		gap := float64(bursts[last].from-bursts[found].from) / float64(steps)
		c.strayed += max(0, nearest-1) / period
		period += (gap - period) / float64(min(len(c.members), 6))
		c.members, c.back = append(c.members, bursts[found]), append(c.back, c.back[len(c.back)-1]+steps)
		last, missed, steps, skipped = found, missed+skipped, 0, 0
	}
	c.strayed /= float64(max(1, len(c.members)-2)) // the first gap was the guess, and cannot stray
	return c, missed
}

// convincing reports whether chance is unlikely to have lined the bursts up.
func (c beats) convincing(bursts []*burst, minor float64) bool {
	const few, lookBack = 5, 600
	n := len(c.members)
	if n < 3 {
		return false
	}
	newest, typical, oldest := c.members[0], c.members[1], c.members[n-1]
	similar := 0
	for _, b := range bursts {
		if b.from >= min(oldest.from, newest.from-lookBack) && alike(b, typical) {
			similar++
		}
	}
	share := float64(n) / float64(max(n, similar))
	switch exact := c.strayed < 0.02 && newest.from-oldest.from >= 10*(n-1); {
	case n < few:
		return typical.size >= minor && share >= 0.75 && c.strayed < 0.03*float64(n-1)
	case exact:
		return share >= 0.25
	}
	return share >= 0.8
}
