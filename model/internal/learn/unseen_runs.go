package learn

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// mostUnseen is the most periods that are tried between the two closest runs that were read.
const mostUnseen = 12

// periodsBetween returns the periods of the timers that could have begun two jobs in a row, or with only unseen ones between.
func (u unread) periodsBetween(older, newer *burst) (periods []float64) {
	for n := 1; n <= min(mostUnseen, newer.from-older.from); n++ {
		if c := (beats{members: []*burst{newer, older}, back: []int{0, n}}); c.skipped(u, 1) == 0 {
			periods = append(periods, float64(newer.from-older.from)/float64(n))
		}
	}
	return periods
}

// numberings returns the ways to put bursts, newest first, on one beat, the longest period first. Each says how many
// periods before the first each burst began. Only a gap can hold a beat that is missing.
func (u unread) numberings(bursts []*burst) (all [][]int) {
	var seen []float64
	closest := math.Inf(1)
	for i := 1; i < len(bursts); i++ {
		apart := float64(bursts[i-1].from - bursts[i].from)
		if closest = min(closest, apart); !u.between(bursts[i].from, bursts[i-1].from) {
			seen = append(seen, apart)
		}
	}
	if len(seen) > 0 {
		return [][]int{u.number(bursts, stats.Quantile(seen, 0.5))}
	}
	for beats := 1.0; beats <= min(mostUnseen, closest); beats++ {
		all = append(all, u.number(bursts, closest/beats))
	}
	return all
}

// number counts the periods from burst to burst. It takes the closest first, as they refine the period for the rest.
func (u unread) number(bursts []*burst, period float64) []int {
	apart := func(i int) int { return bursts[i-1].from - bursts[i].from }
	back, order := make([]int, len(bursts)), make([]int, len(bursts)-1)
	for i := range order {
		order[i] = i + 1
	}
	slices.SortStableFunc(order, func(a, b int) int { return apart(a) - apart(b) })
	seconds, periods := period, 1
	for _, i := range order {
		if back[i] = 1; u.between(bursts[i].from, bursts[i-1].from) {
			back[i] = max(1, int(float64(apart(i)*periods)/seconds+0.5))
		}
		seconds, periods = seconds+float64(apart(i)), periods+back[i]
	}
	for i := 1; i < len(back); i++ {
		back[i] += back[i-1]
	}
	return back
}

// beatsBetween yields the times of the beats between the members that have none.
func (c beats) beatsBetween() iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for i := 1; i < len(c.members); i++ {
			from, to, periods := c.members[i].from, c.members[i-1].from, c.back[i]-c.back[i-1]
			for beat := 1; beat < periods; beat++ {
				if !yield(float64(from) + float64((to-from)*beat)/float64(periods)) {
					return
				}
			}
		}
	}
}

// skipped counts the beats between the members that were read, and had none.
func (c beats) skipped(gaps unread, reach float64) (n int) {
	for beat := range c.beatsBetween() {
		n += int(bit(!gaps.hides(beat, reach)))
	}
	return n
}

// beatBefore returns when the run was due that may have been going on at a second, counting from the nearest members.
func (c beats) beatBefore(second int) float64 {
	n := len(c.members) - 1
	period := float64(c.members[0].from-c.members[n].from) / float64(c.back[n])
	i := slices.IndexFunc(c.members, func(b *burst) bool { return b.from <= second })
	if i > 0 {
		period = float64(c.members[i-1].from-c.members[i].from) / float64(c.back[i]-c.back[i-1])
	} else if i < 0 {
		i = n
	}
	from, early := float64(c.members[i].from), max(1, period/10)
	return from + period*math.Floor((float64(second)+early-from)/period)
}

// tails returns the bursts on no timer that began in a gap, and are the rest of one of the timer's runs.
func (c beats) tails(all []*burst) (tails []*burst) {
	const longer, blur = 1.5, 3 // times; seconds
	longest, ended := 0.0, false
	for _, b := range c.members {
		longest, ended = max(longest, float64(b.seconds())), ended || !b.cut
	}
	offset := func(b *burst) float64 { return float64(b.from) - c.beatBefore(b.from) }
	headless := slices.DeleteFunc(slices.Clone(all), func(b *burst) bool {
		return !b.headless || b.timer != work.NoTimer || slices.Contains(c.members, b)
	})
	slices.SortStableFunc(headless, func(a, b *burst) int { return cmp.Compare(offset(a), offset(b)) })
	for _, b := range headless {
		// Until one shows where a run ends, each part shows it to go on for longer.
		switch end := offset(b) + float64(b.seconds()); {
		case ended && end <= longer*longest+blur:
			tails = append(tails, b)
		case !ended && offset(b) <= longer*longest+blur:
			tails, longest, ended = append(tails, b), max(longest, end), !b.cut
		}
	}
	return tails
}

// piecedSize returns the calls of a run, from the parts that were read of many. Each of its seconds has the
// mean of the parts that show it, or else as many as the second before.
func (c beats) piecedSize(parts []*burst) (size float64) {
	var calls, shown []float64
	for _, b := range parts {
		offset := 0
		if b.headless {
			offset = max(0, b.from-int(math.Round(c.beatBefore(b.from))))
		}
		for len(calls) < offset+b.seconds() {
			calls, shown = append(calls, 0), append(shown, 0)
		}
		for i, n := range b.calls {
			calls[offset+i], shown[offset+i] = calls[offset+i]+n, shown[offset+i]+1
		}
	}
	rate := 0.0
	for i := range calls {
		if shown[i] > 0 {
			rate = calls[i] / shown[i]
		}
		size += rate
	}
	return size
}

// carryOn takes the timer through the beats since its latest run, of which some may be skipped. It has run on those that
// were not read, and has stopped once it is unlikely that gaps hid them all.
func (t *timer) carryOn(latest *burst, seconds int, gaps unread, skips bool) {
	const unlikely = 0.05
	overdue, hidden := 0.25*t.Period+3*t.Jitter+2, 1.0
	due, dueError := t.Due, t.DueError
	for n := 1.0; due+n*t.Period < float64(seconds) && !t.Stopped; n++ {
		at, drift := due+n*t.Period, n*t.PeriodError+math.Sqrt(n)*t.Jitter*bit(t.FixedDelay)
		reach := 1 + 3*math.Hypot(t.Jitter, drift)
		// A long run would have been seen if its start or its middle was read.
		unseen := min(gaps.share(at, reach), gaps.share(at+float64(t.latest.seconds()/2), reach))
		if toCome := max(0, at+reach-float64(seconds)) / (2 * reach); unseen > toCome {
			t.Due, t.DueError, latest.over = at, dueError+drift, true
		}
		switch {
		case float64(seconds) <= max(at, float64(latest.to))+overdue:
		case skips && unseen == 0:
			skips = false
		default:
			hidden *= unseen
			t.Stopped = hidden < unlikely
		}
	}
}
