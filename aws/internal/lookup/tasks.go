package lookup

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/span"
)

// newestSeconds is the end of a window that is read first where no totals point elsewhere: someone who looks has just been paged.
const newestSeconds = 2 * 60

// task is some time of one group that is worth reading.
type task struct {
	group  *group
	unread span.Set
	tier   tier
	rank   float64 // orders the tasks of a tier, lowest first
	cost   int
	// spot says that the task is a look at one place, which is not to be widened.
	spot bool
}

// firstAction returns the action of a task to read now, with what is wanted of it: one that the user
// named, or else the cheapest, so that the bucket's coverage grows with each page of the dearest.
// A look at one place is for the dearest.
func (t task) firstAction(k *knowledge, named []string) (first Filter, wanted span.Set) {
	least := 0
	for _, f := range t.group.actions {
		unread := k.unreadOf(t.group, f).Within(t.unread)
		if len(unread) == 0 {
			continue
		}
		if slices.ContainsFunc(named, f.isNamed) {
			return f, unread
		}
		cost := k.cost(f, unread)
		if t.spot {
			cost = -cost
		}
		if wanted == nil || cost < least {
			first, wanted, least = f, unread, cost
		}
	}
	return first, wanted
}

// taskList collects a group's tasks.
type taskList struct {
	known   *knowledge
	routine routine
	group   *group
	unread  span.Set
	pages   int // that there is time for
	tasks   []task
}

// whole adds a task that is of use only if there is time to finish it. Cheaper ones come first.
func (l *taskList) whole(t tier, of span.Set, weight float64) bool {
	unread := l.unread.Within(of)
	cost := l.known.groupCost(l.group, unread)
	if len(unread) == 0 || cost > l.pages {
		return false
	}
	l.tasks = append(l.tasks, task{group: l.group, unread: unread, tier: t, rank: float64(cost) / weight, cost: cost})
	return true
}

// sample adds a task for the first of some parts that is unread, while the group's allowance in the tier lasts.
func (l *taskList) sample(t tier, allowance int, rank float64, parts ...span.Set) bool {
	for _, part := range parts {
		if unread := l.unread.Within(part); len(unread) > 0 && l.group.spent[t] < allowance && l.pages > 0 {
			l.tasks = append(l.tasks, task{group: l.group, unread: unread, tier: t, rank: rank, cost: l.known.groupCost(l.group, unread)})
			return true
		}
	}
	return false
}

func compareTasks(a, b task) int {
	return cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(a.rank, b.rank))
}

// addNamed gives a group that the user points at all the look-ups for a while, and then every other one.
func (l *taskList) addNamed(place int, itsTurn bool) {
	k, g := l.known, l.group
	parts := g.trouble()
	for _, s := range g.risk.spikes {
		parts = append(parts, span.Set{span.Minute(s.minute)})
	}
	allowance := urgentPages
	if itsTurn && k.groupCost(g, l.unread) <= l.pages {
		allowance = g.spent[tierNamed] + 1
	}
	l.sample(tierNamed, allowance, float64(place), append(parts, k.suspect(g), l.unread)...)
}

func (l *taskList) addBucket() {
	k, g := l.known, l.group
	trouble := g.trouble()
	// Troubled buckets take turns, so that each soon has a culprit.
	if l.sample(tierTrouble, urgentPages, float64(g.spent[tierTrouble]), trouble...) {
		return
	}
	for _, s := range g.risk.spikes {
		minute := span.Minute(s.minute)
		minute.From -= leadIn
		if g.spent[tierSpike] < urgentPages && !g.risk.full.Overlaps(minute) && l.whole(tierSpike, span.Set{minute}, s.height) {
			return
		}
	}
	if l.routine.course == watching {
		l.addWatch()
		return
	}
	suspect := l.unread.Within(k.suspect(g))
	small := func(of span.Set) bool { return k.groupCost(g, of) <= smallPages+len(g.actions) }
	concern := len(trouble) > 0 || len(l.unread.Within(g.risk.open)) > 0
	switch {
	case concern && small(l.unread):
		l.whole(tierSmall, l.unread, 1)
	case len(suspect) == 0:
	case !small(suspect):
		l.addLarge(suspect)
	case concern || g.among(usualSuspects):
		l.whole(tierSmall, suspect, 1)
	default:
		l.whole(tierUncounted, suspect, 1)
	}
	if len(trouble) > 0 {
		for _, part := range append(trouble, l.unread) {
			if l.whole(tierRestOfStorm, part, 1) {
				break
			}
		}
	}
	if len(l.tasks) == 0 && len(suspect) == 0 {
		l.whole(tierSafe, l.unread, 1)
	}
}

// addLarge looks at a bucket's likeliest places before it waits its turn.
func (l *taskList) addLarge(suspect span.Set) {
	k, g := l.known, l.group
	search, newest := tierSample, tierSample
	if g.among(usualSuspects) {
		search, newest = tierSearch, tierUncounted
	}
	uncounted := span.Interval{From: k.due - newestSeconds, To: k.due}
	if g.risk.load > 0 && !k.totals.omits {
		uncounted.From, newest = k.totals.counted.To, search
		l.sample(tierSample, samplePages, -g.risk.load, span.Set{span.Minute(g.risk.busiest)}, suspect)
	} else { // halving the longest unread stretch also shows what the rest will cost
		_, dearest := task{group: g, unread: suspect, spot: true}.firstAction(k, nil)
		longest := slices.MaxFunc(dearest, func(a, b span.Interval) int { return cmp.Compare(a.Seconds(), b.Seconds()) })
		longest.To -= longest.Seconds() / 2
		if l.sample(search, samplePages, float64(g.spent[search]), span.Set{longest}) {
			l.tasks[len(l.tasks)-1].spot = true
		}
	}
	if part := suspect.Clip(uncounted); g.spent[newest] < urgentPages && k.groupCost(g, part) <= urgentPages {
		l.whole(newest, part, 1)
	}
	if !l.whole(tierLarge, suspect, 1) && l.routine.course == catchingUp {
		l.sample(tierLarge, math.MaxInt, float64(k.groupCost(g, suspect)), suspect)
	}
}

// addLaunchPath always looks for the network interfaces that show launches. The other services
// are wanted only around launches, so they too cost more the more there are. One that throttles calls is in trouble, as a bucket would be.
func (l *taskList) addLaunchPath() {
	g := l.group
	if l.routine.course == watching && !g.showsLaunches {
		return
	}
	allowance, rank, rest := urgentPages/2, 1+float64(g.spent[tierLaunches]), tierLeftOver
	if g.showsLaunches || len(g.throttled) > 0 {
		allowance, rank = urgentPages, rank/4
	}
	if len(g.throttled) > 0 {
		rest = tierRestOfStorm
	}
	l.sample(tierLaunches, allowance, rank, l.unread)
	l.whole(rest, l.unread, 1)
}

// watchedAmong is how many of the newest minutes a sample is picked from, so that it stays long in the window.
const watchedAmong = 5

// addWatch reads a recent minute of a bucket that is not ruled out, unless the window holds one already.
// That shows what totals cannot: a burst that comes in every minute.
func (l *taskList) addWatch() {
	k, g := l.known, l.group
	var neverRead span.Set
	for _, f := range g.actions {
		neverRead = neverRead.Plus(k.unreadOf(g, f).Minus(k.held[f])...)
	}
	// In these minutes an idle action needs no page, and the history will vouch for what is read.
	var minutes []int64
	for _, iv := range g.risk.open.Minus(k.unproven(g)).Clip(span.Interval{From: k.window.From, To: l.routine.settled}) {
		for minute := (iv.From + 59) / 60; minute < iv.To/60; minute++ {
			minutes = append(minutes, minute)
		}
	}
	if len(minutes) == 0 || slices.ContainsFunc(minutes, func(minute int64) bool { return !neverRead.Overlaps(span.Minute(minute)) }) {
		return
	}
	busiest := slices.MaxFunc(minutes[max(0, len(minutes)-watchedAmong):], func(a, b int64) int { return g.risk.calls.at(a) - g.risk.calls.at(b) })
	most := smallPages
	if g.among(usualSuspects) {
		most = urgentPages
	}
	if minute := span.Of(span.Minute(busiest)); k.groupCost(g, minute) <= most {
		l.whole(tierSample, minute, 1)
	}
}
