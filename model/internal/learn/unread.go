package learn

import (
	"math"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/load"
	"github.com/headroom/headroom/model/internal/retries"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/work"
)

// unread is the seconds of a caller's counts that were not read. They are no silence, and show nothing.
// Retries, bursts and rates are learned from the other seconds, joined up. Timers, trends and waves keep to the clock.
type unread span.Set

func (u unread) between(from, to int) bool {
	return span.Set(u).Overlaps(span.New(int64(from), int64(to)))
}

// hides reports whether a job that was due at a time, give or take, could have begun unseen.
func (u unread) hides(due, reach float64) bool { return u.share(due, reach) > 0 }

// share returns how much of the time within reach of a moment was not read.
func (u unread) share(at, reach float64) float64 {
	near := span.New(int64(math.Floor(at-reach)), int64(at+reach)+1)
	return float64(span.Set(u).Clip(near).Seconds()) / float64(near.Seconds())
}

// without returns the values of the seconds that were read, one after the other.
func (u unread) without(values []float64) []float64 { return stats.Read(values, span.Set(u)) }

func (u unread) loadOf(arrivals []float64) load.Load { return load.Of(arrivals, span.Set(u)) }

// Outdate says that the caller's lasting work changed unseen, by a second. Only what was read since then shows it.
func (h *Habits) Outdate(second int) {
	for i, run := range h.Runs {
		if run.To <= second {
			h.Work.Jobs[i].Unfinished = false
		}
	}
	since := unread(span.Set(h.unread).Plus(span.New(0, int64(second))))
	h.Load, h.Outdated = since.loadOf(h.Work.Arrivals), second
}

// Silences measures the pauses in some of the caller's counts, in seconds that were read.
func (h *Habits) Silences(calls []float64) stats.Silences {
	return stats.SilencesOf(h.unread.without(calls))
}

// spells returns the counts that show the process's retry rule: the latest stretches that were read and had throttles.
// The calls after a gap are no retries of those before it.
func (p *process) spells() (spells []retries.Counts) {
	const most = 16
	for _, iv := range span.Set(p.unread).Missing(span.New(0, int64(len(p.Admitted)))) {
		c := retries.Counts{Admitted: p.Admitted[iv.From:iv.To], Throttled: p.Throttled[iv.From:iv.To]}
		if slices.Max(c.Throttled) > 0 {
			spells = append(spells, c)
		}
	}
	// The rule shows in how throttling begins and ends, so those that a gap cuts count only if there is no other.
	cut := func(c retries.Counts) bool {
		return len(p.unread) > 0 && c.Throttled[0]+c.Throttled[len(c.Throttled)-1] > 0
	}
	if whole := slices.DeleteFunc(slices.Clone(spells), cut); len(whole) > 0 {
		spells = whole
	}
	return spells[max(0, len(spells)-most):]
}

// joined is the seconds of a process that were read, as a process with no gaps.
type joined struct {
	process
	seconds []int // each one's time by the clock
}

// separate tells the process's first attempts from its retries, and returns the seconds that were read.
func (p *process) separate() *joined {
	counts := retries.Counts{Admitted: p.unread.without(p.Admitted), Throttled: p.unread.without(p.Throttled)}
	read := &joined{process{Counts: counts, retry: p.retry}, stats.ReadSeconds(len(p.Admitted), span.Set(p.unread))}
	read.Attempts = retries.Separate(read.Counts, p.retry)
	read.restarts = read.findRestarts(read.seconds)
	if p.Attempts = read.Attempts; len(p.unread) == 0 {
		return read
	}
	// The calls that a gap does show have fates too, but a retry that is missing there has not been given up.
	p.Attempts = retries.Separate(p.Counts, p.retry)
	for second, throttled := range p.Throttled {
		p.Failed[second], p.Waiting[second] = min(p.Failed[second], throttled), 0
	}
	for i, second := range read.seconds {
		p.First[second], p.Failed[second], p.Waiting[second], p.Due[second] = read.First[i], read.Failed[i], read.Waiting[i], read.Due[i]
	}
	return read
}

// burstsIn returns the bursts in the seconds that were read, by the clock. Nothing shows that the calls on the
// two sides of a gap are one job, so a gap parts them.
func (p *process) burstsIn(read *joined, longest int) (bursts []*burst) {
	stretches := span.Set(p.unread).Missing(span.New(0, int64(len(p.First))))
	for _, b := range read.findBursts(longest) {
		if b.lasted = b.seconds(); len(p.unread) == 0 {
			bursts = append(bursts, b)
			continue
		}
		whole := span.New(int64(read.seconds[b.from]), int64(read.seconds[b.to-1]+1))
		// A load may have risen slowly in the gap before it.
		const sharply = 2 // times the usual rate
		if p.unread.between(int(whole.From)-2, int(whole.From)+2) && b.size < sharply*b.usual*float64(b.seconds()) {
			continue
		}
		before := len(bursts)
		for i, stretch := range stretches {
			if part := p.partIn(b, whole, stretch); part != nil {
				part.over, part.resumed = i < len(stretches)-1, len(bursts) > before
				bursts = append(bursts, part)
			}
		}
	}
	return bursts
}

// couldBeLoad reports whether a burst that rose unseen may have done so slowly: it lasted, or it tops a load for all
// the time between two gaps.
func (b *burst) couldBeLoad() bool {
	return b.headless && !b.slowed && (b.lasted > longestOpen || b.cut && b.over && b.usual > 1)
}

// partIn returns what one stretch that was read holds of a burst that lasted some time, or nil if that is no burst.
func (p *process) partIn(b *burst, whole, stretch span.Interval) *burst {
	iv, end := whole.Clip(stretch), int(stretch.To)
	part := &burst{from: int(iv.From), to: int(iv.To), usual: b.usual, lasted: b.lasted, onset: -1, timer: work.NoTimer}
	quiet := func(second int) bool {
		return p.Throttled[second] == 0 && p.Admitted[second] <= b.usual+2*math.Sqrt(b.usual)
	}
	for iv.From > whole.From && part.from < part.to && quiet(part.from) {
		part.from++
	}
	for iv.To < whole.To && part.from < part.to && quiet(part.to-1) {
		part.to--
	}
	if part.from >= part.to {
		return nil
	}
	part.headless = p.unread.between(part.from-1, part.from)
	awaits := p.Waiting[end-1] >= 0.5 && end-part.to < work.MaxBackoff && slices.Max(p.Throttled[part.from:part.to]) > 0
	part.cut = b.cut && iv.To == whole.To || p.unread.between(end, end+1) && (part.to == end || awaits)
	if p.measure(part); !part.standsOut() {
		return nil
	}
	return part
}
