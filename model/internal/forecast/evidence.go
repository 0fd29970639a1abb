package forecast

import (
	"math"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
	"github.com/headroom/headroom/quotas"
)

// rhythm is how a bucket's throttles have been coming.
type rhythm struct {
	seconds []int     // with a throttle, in order
	gaps    []float64 // between them, where longer than a pause
	end     int       // of the past
}

const (
	// pause is the longest gap, in seconds, within one spell of throttling.
	pause = 3
	// shortestStretch is the seconds within which throttles count as one occasion.
	shortestStretch = 10
	// relapse is the least chance for a bucket that has throttled a caller which still calls.
	relapse = 0.1
)

func rhythmOf(seconds []int, end int) rhythm {
	r := rhythm{seconds: seconds, end: end, gaps: []float64{pause}}
	for i := 1; i < len(seconds); i++ {
		if gap := float64(seconds[i] - seconds[i-1]); gap > pause {
			r.gaps = append(r.gaps, gap)
		}
	}
	return r
}

// rhythmRead returns the rhythm of some throttles in the seconds that were read, joined up.
func (q Question) rhythmRead(seconds []int) rhythm {
	var joined []int
	for _, second := range seconds {
		if !q.Gaps.Holds(int64(second)) {
			joined = append(joined, int(q.readBetween(0, float64(second))))
		}
	}
	return rhythmOf(joined, int(q.readBetween(0, float64(q.Past))))
}

func (r rhythm) last() int        { return r.seconds[len(r.seconds)-1] }
func (r rhythm) silence() float64 { return float64(r.end - r.last()) }

// occasions counts the throttles, taking those close together as one.
func (r rhythm) occasions() (n float64) {
	next := 0
	for _, second := range r.seconds {
		if second >= next {
			n, next = n+1, second+shortestStretch
		}
	}
	return n
}

// unbroken reports whether spells of throttling have kept coming for minutes, and the next is not overdue.
// Nothing that was learned of the callers can then show that their cause has gone.
func (r rhythm) unbroken() bool {
	const fewestSpells, shortest, usual, late = 5, 120, 0.75, 1.1 // count, seconds, quantile of the gaps, times that
	if len(r.gaps) < fewestSpells {
		return false
	}
	lasted := float64(r.last() - r.seconds[0])
	return lasted >= shortest && stats.Sum(r.gaps) > lasted/2 && r.silence() <= late*stats.Quantile(r.gaps, usual)
}

// chance returns the chance of a throttle in a horizon that begins so many seconds after the past.
// It goes by the share of past stretches that had one.
func (r rhythm) chance(now, horizon int) float64 {
	if len(r.seconds) < 2 {
		return 0
	}
	const stretches = 6
	first := r.seconds[0]
	span := float64(r.end - first)
	stretch := max(shortestStretch, min(span/stretches, float64(horizon)/2))
	hit, occasions := 1.0, r.occasions()
	for i, second := range r.seconds[1:] {
		if int(float64(second-first)/stretch) > int(float64(r.seconds[i]-first)/stretch) {
			hit++
		}
	}
	// The first stretch is hit by construction. The fractions keep a few occasions from giving certainty.
	share := min(1, (hit-1+0.1)/(max(hit, span/stretch)-1+0.5))
	chance := min(1-math.Pow(1-share, float64(horizon)/stretch), (occasions-1)/(occasions+0.2))
	if longest := slices.Max(r.gaps); r.silence() > longest {
		chance *= goesOn(math.Pow(longest/r.silence(), 2*min(occasions, 4)))
	}
	// Where the silences that lasted as long as this one went on past the horizon, so may this.
	silent := r.silence() + float64(now)
	longer := slices.DeleteFunc(slices.Clone(r.gaps), func(gap float64) bool { return gap < silent })
	if len(longer) > 0 && slices.Min(longer) > silent+0.8*float64(horizon) {
		chance /= 2
	}
	return chance
}

// goesOn returns the chance that something has not ended, given how likely its present silence would be if so.
func goesOn(silence float64) float64 {
	const ends = 0.02
	return (1 - ends) * silence / ((1-ends)*silence + ends)
}

// recurring returns the outlook that the bucket's throttles give by themselves: what keeps throttling will probably
// throttle again, whether or not a pattern was found in it.
func (p *past) recurring(q Question) (o BucketOutlook) {
	seconds := secondsWhere(p.refused)
	if len(seconds) == 0 {
		return o
	}
	if refused := p.mostRefused(q, 0); !q.rhythmRead(seconds).unbroken() || refused.fellSilent() || refused.Outdated > 0 {
		seconds = p.standingThrottles(q)
	}
	return p.outlookOf(q, seconds, q.rhythmRead(seconds))
}

// mostRefused returns the caller that the bucket has throttled most since a second.
func (p *past) mostRefused(q Question, since int) Caller {
	return q.most(func(c Caller) float64 { return min(1, c.Cost[p.bucket]) * stats.Sum(c.Throttled[since:]) })
}

// outlookOf returns what follows if the throttles in some seconds keep their rhythm.
func (p *past) outlookOf(q Question, seconds []int, r rhythm) (o BucketOutlook) {
	since := 0
	if len(seconds) > 0 {
		since = seconds[0]
	}
	refused := p.mostRefused(q, since)
	if o.Chance = r.chance(q.Now, q.Horizon); refused.stillCalls() {
		o.Chance = max(o.Chance, relapse)
	}
	if !o.Expected() {
		return o
	}
	o.Cause = Cause{Kind: Recurring, First: refused.Who}
	usual := stats.Quantile(r.gaps, 0.5)
	next := int(usual*max(1, math.Ceil((r.silence()+float64(q.Now))/usual)) - r.silence())
	end := q.Now + q.Horizon - 1
	o.Earliest, o.Likeliest, o.Latest = q.Now, min(end, next), min(end, max(next, q.Now+int(stats.Quantile(r.gaps, 0.9))))
	return o
}

// fellSilent reports whether the caller has gone without a call for clearly longer than ever before.
// That rests on its counts alone.
func (c Caller) fellSilent() bool {
	const clearly, shortest = 1.25, 10 // times; seconds
	s := c.Silences(c.Admitted)
	return s.Busy > 1 && float64(s.Latest) > max(shortest, clearly*float64(s.Longest))
}

func (c Caller) stillCalls() bool {
	return hasLoad(c.Load) || slices.ContainsFunc(c.Work.Timers, func(t work.Timer) bool { return !t.Stopped })
}

func secondsWhere(marked []bool) (seconds []int) {
	for second, is := range marked {
		if is {
			seconds = append(seconds, second)
		}
	}
	return seconds
}

// standingThrottles returns the throttled seconds whose cause has not gone. Of a job that has finished, only the first counts.
func (p *past) standingThrottles(q Question) []int {
	refused, limit := slices.Clone(p.refused), q.Limits[p.bucket]
	load := 0.0
	for _, c := range q.Callers {
		price := c.Cost[p.bucket]
		if load += price * c.Load.Rate; len(c.Load.Wave) > 0 {
			load += price * slices.Max(c.Load.Wave)
		}
		for k, j := range c.Work.Jobs {
			run := c.Runs[k]
			if j.Unfinished || price*float64(j.Calls) < limit.Capacity/4 {
				continue
			}
			during := refused[run.From:min(len(refused), run.To+2)]
			onset := slices.Index(during, true)
			clear(during)
			if onset >= 0 && (j.Timer == work.NoTimer && !run.Resumed || j.Timer != work.NoTimer && !c.Work.Timers[j.Timer].Stopped) {
				during[onset] = true
			}
		}
	}
	return p.sinceLoadFell(secondsWhere(refused), load, limit)
}

// sinceLoadFell drops the throttles that came with a load well above the present one, unless it has fallen as far before and come back.
func (p *past) sinceLoadFell(seconds []int, load float64, limit quotas.Limit) []int {
	const fallen, shortest, longest = 0.7, 10, 60
	over := int(max(shortest, min(longest, 3*limit.Capacity/max(1, limit.Refill))))
	before := func(second int) float64 {
		from := max(0, second-over)
		return stats.Mean(stats.Read(p.load[from:second+1], p.gaps.Clip(span.New(int64(from), int64(second+1))).CountedFrom(int64(from))))
	}
	gone := func(second int) bool { return before(second) > limit.Refill/3 && load < fallen*before(second) }
	heavy := slices.DeleteFunc(slices.Clone(seconds), func(second int) bool { return !gone(second) })
	for i := 1; i < len(heavy); i++ {
		for second := heavy[i-1] + over; second < heavy[i]; second += shortest {
			if !p.gaps.Holds(int64(second)) && before(second) <= max(load, before(len(p.load)-1)) {
				return seconds
			}
		}
	}
	return slices.DeleteFunc(seconds, gone)
}
