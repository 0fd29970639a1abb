package lookup

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/span"
)

// A tail's rhythm, in seconds.
const (
	// wholeRound is how often newly due time is read while all of ECS can be, and actionRound while it
	// cannot: a page for each action takes 30 s.
	wholeRound, actionRound = 10, 45
	launchRound             = 60
	// longestSearch is how long the first search of a busy account's window may hold up keeping up.
	longestSearch = 90
	headEvery     = 5
	// lateEvery, with the 19 pages that a call a second makes, finds a late record within 30 s.
	lateEvery = 22
	// renewEvery is how often the groups' allowances are renewed.
	renewEvery = 5 * 60
	// keptBehind is how long after leaving the window unread time is still worth reading in a lasting storm.
	keptBehind = 60 * 60
)

const (
	// keepUpRate is the most calls a second with which reading all of ECS leaves time for anything else.
	keepUpRate = 80
	// rereadTurn gives every so many look-ups to new and late records while there is a backlog.
	rereadTurn = 8
	// tokenPages is how far a re-read follows page tokens, which may not show what came after the first page.
	tokenPages = 4
	// hopelessPages is an hour of look-ups.
	hopelessPages = 6500
)

// rounds is a tail's schedule.
type rounds struct {
	known  *knowledge
	scans  *scans
	lateBy int64 // how many seconds after its call a record may still appear

	began    int64
	length   int64 // of the window at the start
	firstDue int64 // the end of that window
	keptFrom int64 // the end of the first round, after which it has tried to keep up; 0 before
	lastDue  int64 // the due time before the present one
	// These are when each next begins.
	next, launches, head, late, renewal int64

	searched    bool    // the window's likely places have all been read
	lateFrom    int64   // when the last search for late records began
	rereads     []*scan // in the order of their turns
	headWasLast bool
}

// begin starts the schedule once the first page has improved on the assumed delay.
func (r *rounds) begin(first *scan, delay int64) {
	now := first.began
	r.known.due = min(max(r.known.window.From, now-delay), r.known.window.To)
	r.known.launchesDue = r.known.due
	r.began, r.length, r.firstDue, r.lastDue, r.lateFrom = now, now-r.known.window.From, r.known.due, r.known.due, now
	r.next, r.launches, r.head, r.late, r.renewal = now+wholeRound, now+launchRound, now+headEvery, now+lateEvery/2, now+renewEvery
	if first.left.To > r.known.due {
		first.role = headRead
	}
}

// keepsUp reports whether reading all of ECS can keep up with the account.
func (r *rounds) keepsUp() bool {
	return r.known.calls(allOfECS, span.Interval{From: r.known.due - wholeRound, To: r.known.due}) <= keepUpRate*wholeRound
}

// advance starts what has become due.
func (r *rounds) advance(m Moment) {
	// In a busy account, the search of the window goes before keeping up, which can take half the look-ups.
	searchFirst := !r.searched && m.Now < r.began+longestSearch && r.known.backlog() > quietPages
	if m.Now >= r.next && !searchFirst {
		r.lastDue, r.known.due, r.next = r.known.due, min(max(r.known.due, m.Now-m.Delay), r.known.window.To), m.Now+wholeRound
		r.keptFrom = cmp.Or(r.keptFrom, r.known.due)
		if !r.keepsUp() {
			r.next = m.Now + actionRound
		}
		if m.Now >= r.launches || r.known.launches.Overlaps(span.Interval{From: r.known.launchesDue, To: r.known.due}) && m.Now >= r.launches-launchRound/2 {
			r.known.launchesDue, r.launches = r.known.due, m.Now+launchRound
		}
	}
	if m.Now >= r.renewal {
		r.renewal = m.Now + renewEvery
		for _, g := range r.known.groups {
			g.spent = [tiers]int{}
		}
		r.known.forget(m.Now - r.length - keptBehind)
	}
	recent := r.known.window.Clip(span.Interval{From: m.Now - r.lateBy, To: m.Now + 1})
	if m.Now >= r.head {
		r.head = m.Now + headEvery
		if !r.running(headRead) {
			r.again(headRead, allOfECS, span.Of(recent), m.Now)
		}
	}
	if m.Now >= r.late && !r.running(lateRead) {
		// Going by when the last search began also covers what came late during an outage.
		recent.From = max(r.known.window.From, min(recent.From, r.lateFrom+lateEvery-r.lateBy))
		r.late, r.lateFrom = m.Now+lateEvery, m.Now
		r.searchLate(recent, m.Now)
	}
}

func (r *rounds) running(as role) bool {
	return slices.ContainsFunc(r.rereads, func(s *scan) bool { return s.role == as })
}

func (r *rounds) again(as role, f Filter, of span.Set, now int64) {
	for _, iv := range slices.Backward(of) {
		s := r.scans.begin(f, iv, now)
		s.role = as
		r.rereads = append(r.rereads, s)
	}
}

// searchLate reads recent time again: all of it in a quiet account, and in a busy one action by action,
// where the totals do not show that every call has come.
func (r *rounds) searchLate(recent span.Interval, now int64) {
	if r.known.cost(allOfECS, span.Of(recent)) <= quietPages {
		r.again(lateRead, allOfECS, span.Of(recent), now)
		return
	}
	read := span.Of(recent.Clip(span.Interval{From: recent.From, To: r.known.due}))
	for g := range r.known.buckets() {
		for _, f := range g.actions {
			doubtful := read.Minus(r.known.unreadOf(g, f))
			if proven := r.known.totals.proven(f); !proven.Empty() {
				doubtful = doubtful.Within(r.known.short(f, recent.Clip(proven)))
			}
			if len(doubtful) > 0 && r.known.cost(f, span.Set{doubtful.Extent()}) <= len(doubtful) {
				doubtful = span.Set{doubtful.Extent()}
			}
			r.again(lateRead, f, doubtful, now)
		}
	}
}

// reread returns a search for new or late records if it is their turn, after so many look-ups.
func (r *rounds) reread(best task, found bool, spent int) *scan {
	waiting := r.rereads
	backlog := found && best.tier != tierLeftOver
	switch {
	case len(waiting) == 0, backlog && (best.tier <= tierSpike && best.cost > slackPages || spent%rereadTurn != 0), found && !backlog && spent%2 == 0:
		return nil
	}
	s := waiting[0]
	// The head goes ahead of a long search for late records, but leaves it every other turn.
	if i := slices.IndexFunc(waiting, func(s *scan) bool { return s.role == headRead }); i >= 0 && !r.headWasLast {
		s = waiting[i]
	}
	r.headWasLast, s.spare = s.role == headRead, !backlog
	return s
}

// tookAgain decides whether a re-read goes on.
func (r *rounds) tookAgain(s *scan, page Page, spent int) {
	r.rereads = slices.DeleteFunc(r.rereads, func(other *scan) bool { return other == s })
	n := len(page.Events)
	switch {
	case s.left.Empty(), s.pages >= quietPages:
		return
	case s.role == headRead && (s.left.To <= r.known.due || n > 0 && !page.Events[n-1].New || !s.spare && spent > 1):
		return
	case s.role == lateRead && s.pages%tokenPages == 0 && s.left != s.asked:
		r.scans.restart(s)
	}
	r.rereads = append(r.rereads, s)
}

// short returns the minutes in which fewer of an action's calls have been found than were counted.
func (k *knowledge) short(f Filter, iv span.Interval) span.Set {
	var minutes []span.Interval
	for minute := iv.From / 60; minute*60 < iv.To; minute++ {
		if k.seen.found(f, minute) < k.totals.counts[f][minute] && minute*60 >= k.window.From {
			minutes = append(minutes, span.Minute(minute))
		}
	}
	return span.Of(minutes...)
}

// forget bounds what a long tail holds. It keeps a backlog that there is hope of reading.
func (k *knowledge) forget(before int64) {
	old := k.unreadECS(span.Interval{From: k.window.From, To: before})
	if before <= k.window.From || len(old) > 0 && k.backlog() < hopelessPages {
		return
	}
	k.window.From = before
	k.seen.forget(before)
	for _, sets := range []map[Filter]span.Set{k.read, k.silent, k.held, k.trusted} {
		for f, set := range sets {
			sets[f] = set.Clip(k.window)
		}
	}
	k.launches = k.launches.Clip(k.window)
	for _, g := range k.groups {
		g.throttled = g.throttled.Clip(k.window)
	}
}
