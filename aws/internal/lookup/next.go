package lookup

import (
	"slices"

	"github.com/headroom/headroom/internal/span"
)

// Next returns the look-up to make. Without one, a one-off read is over, and a tail has nothing to do until [Planner.Wake].
// Each Query must be answered with [Planner.Took] before the next is asked for.
func (p *Planner) Next(m Moment) (Query, bool) {
	if p.options.Follow && p.pages > 0 {
		p.rounds.advance(m)
	}
	p.current = p.choose(m)
	if p.current == nil {
		return Query{}, false
	}
	return p.current.query(), true
}

// Wake returns when a tail with nothing to do has something again.
func (p *Planner) Wake() int64 { return min(p.rounds.next, p.rounds.head, p.rounds.late) }

func (p *Planner) choose(m Moment) *scan {
	if p.pages == 0 && !p.options.Sample {
		return p.probe(m)
	}
	if p.options.Routine {
		p.routine.setCourse(p.known, m)
	}
	best, found := p.bestTask(m)
	p.rounds.searched = p.rounds.searched || !found || best.tier > tierUncounted
	if again := p.rounds.reread(best, found, p.pages); again != nil {
		return again
	}
	if !found {
		return p.checkSilence(m)
	}
	best.group.spent[best.tier]++
	s := p.aim(best, m)
	keepingUp := s.filter == allOfECS && s.pages == 0 && p.known.cost(allOfECS, span.Set{s.left}) == 1
	s.spare = p.options.Follow && (keepingUp || best.group.launchPath && p.known.backlog() == 0)
	return s
}

// probe begins with the newest records of all ECS. In a quiet account they are everything,
// and in another they show what is noisy and how late records come.
func (p *Planner) probe(m Moment) *scan {
	whole := p.known.window
	if p.options.Follow {
		whole.To = min(whole.To, m.Now+1)
	}
	unread := p.known.unreadECS(whole)
	if len(unread) == 0 {
		p.pages++
		return p.choose(m)
	}
	return p.scans.begin(allOfECS, unread.Extent(), m.Now)
}

// checkSilence lists the time of which the totals alone have spoken, if they say that ECS was all but idle.
// It costs a page, and shows up totals that lack whole minutes.
func (p *Planner) checkSilence(m Moment) *scan {
	unasked := span.Of(span.Interval{From: p.known.window.From, To: p.known.due})
	for f, read := range p.known.read {
		if f.Service == "" {
			unasked = unasked.Minus(read)
		}
	}
	if p.options.Sample || len(unasked) == 0 || p.known.cost(allOfECS, unasked) > min(slackPages, m.Pages) {
		return nil
	}
	return p.scans.resume(allOfECS, unasked[len(unasked)-1], unasked[0].From, m.Now)
}

// aim turns a task into a listing: of all ECS if that costs little more, or else of one action.
func (p *Planner) aim(t task, m Moment) *scan {
	if !t.group.launchPath && !p.options.Sample {
		if whole := p.wholeInstead(t, m); len(whole) > 0 {
			return p.scans.resume(allOfECS, whole[len(whole)-1], whole[0].From, m.Now)
		}
	}
	f, wanted := t.firstAction(p.known, m.First)
	unread := p.known.unreadOf(t.group, f)
	run, from := wanted[len(wanted)-1], unread[0].From
	// A rare action's whole window takes no more pages than the part of it that is wanted.
	if p.known.cost(f, span.Set{unread.Extent()}) <= p.known.cost(f, wanted)+1 && !t.spot {
		run = unread[len(unread)-1]
	} else if p.options.Sample {
		from = run.From
	}
	if p.options.Follow { // what is left of the page looks for late records
		from = max(p.known.window.From, min(from, m.Now-p.options.Late))
	}
	if t.group.byService && !p.known.seen.mostlyOther(t.group) {
		f = f.service()
	}
	s := p.scans.resume(f, run, from, m.Now)
	s.serves = t.group.name
	return s
}

func (p *Planner) bestTask(m Moment) (best task, found bool) {
	if p.options.Sample {
		return p.sampler.next(p.known, m)
	}
	var tasks []task
	for _, g := range p.known.groups {
		place := slices.IndexFunc(m.First, g.isNamed)
		g.named = g.named || place >= 0
		l := taskList{known: p.known, routine: p.routine, group: g, unread: p.known.unread(g), pages: m.Pages}
		if len(l.unread) == 0 {
			continue
		}
		if place >= 0 && p.routine.course != watching {
			l.addNamed(place, p.pages%2 == 0)
		}
		if g.launchPath {
			l.addLaunchPath()
		} else {
			l.addBucket()
		}
		tasks = append(tasks, l.tasks...)
	}
	skipped := p.notWorthTheWait(m)
	if tasks = slices.DeleteFunc(tasks, func(t task) bool { return slices.Contains(skipped, t.tier) }); len(tasks) == 0 {
		return task{}, false
	}
	return slices.MinFunc(tasks, compareTasks), true
}

// notWorthTheWait returns the tiers that a one-off read leaves out, since someone waits for it: those that cannot
// change its answer and, if it has found trouble and cannot finish anyway, those that are unlikely to.
func (p *Planner) notWorthTheWait(m Moment) []tier {
	if p.options.Follow || p.routine.course == watching {
		return nil
	}
	switch backlog := p.known.backlog(); {
	case backlog <= quietPages:
		return nil
	case backlog > m.Pages && p.known.inTrouble():
		return []tier{tierSample, tierLarge, tierSafe}
	}
	return []tier{tierSafe}
}

// wholeInstead returns the time to read for all of ECS in place of a task, if that is the better way.
func (p *Planner) wholeInstead(t task, m Moment) span.Set {
	everything := p.known.unreadECS(span.Interval{From: p.known.window.From, To: p.known.due})
	cost := p.known.cost(allOfECS, everything)
	if cost <= min(t.cost+slackPages, m.Pages) {
		return everything
	}
	if t.tier <= tierSpike || len(p.known.only) > 0 || p.options.Follow && !p.rounds.keepsUp() {
		return nil
	}
	if cost <= min(quietPages, m.Pages) {
		return everything
	}
	same := everything.Clip(t.unread.Extent())
	if len(same) > 0 && !t.spot && p.known.cost(allOfECS, same) <= min(p.known.pagesSaved(t.group, same), m.Pages) {
		return same
	}
	return nil
}
