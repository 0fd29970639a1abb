package lookup

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/internal/order"
	"github.com/headroom/headroom/internal/span"
)

// Progress is how far a Planner has got.
type Progress struct {
	Spent int // look-ups so far
	Pages int // look-ups that the unread ECS calls will take
	// Turns is how many look-ups will be made until then: a tail also keeps up with new calls.
	// It is 0 if those take them all.
	Turns int
	// Pending is the earliest second that may yet be read for the first time; 0 if there is none.
	Pending int64
	// Settled is the time up to which every bucket that the look-ups keep up with has been read.
	Settled int64
	// Loading says that some of the window that was asked for is unread.
	Loading bool
	// AwaitsLaunches says that the network interfaces of that window have yet to be read, as far as their allowance goes.
	AwaitsLaunches bool
	// Behind says that a tail has fallen well behind the calls made since it began to keep up.
	Behind bool
}

// Progress estimates what is left.
func (p *Planner) Progress() Progress {
	if p.options.Sample {
		pages := p.sampler.backlog(p.known)
		return Progress{Spent: p.pages, Pages: pages, Turns: pages, Settled: p.known.due, Loading: pages > 0}
	}
	progress := Progress{Spent: p.pages, Pages: p.known.backlog(), Settled: p.known.due}
	progress.Turns = progress.Pages
	unread := p.known.unreadECS(span.Interval{From: p.known.window.From, To: p.known.due})
	progress.Loading = len(unread) > 0
	if r := p.rounds; p.options.Follow {
		progress.Loading = p.pages == 0 || len(unread) > 0 && unread[0].From < r.firstDue
		progress.Turns = 0
		if free := p.freeShare(); free > 0 {
			progress.Turns = int(float64(progress.Pages) / free)
		}
		progress.Behind = r.keptFrom != 0 && p.known.byEitherWay(unread.Clip(span.Interval{From: r.keptFrom, To: r.lastDue})) > quietPages
		if len(unread) > 0 && unread.Extent().To > r.lastDue {
			progress.Settled = r.lastDue
		}
	}
	for _, g := range p.known.groups {
		if g.launchPath {
			unread = unread.Plus(p.known.unread(g)...)
		}
		if g.showsLaunches {
			progress.AwaitsLaunches = p.awaits(g)
		}
	}
	progress.Pending = unread.Extent().From
	return progress
}

// awaits reports whether a group of the launch path has yet to have its turn at the window that was asked for.
func (p *Planner) awaits(g *group) bool {
	unread := p.known.unread(g)
	if p.options.Follow {
		if p.pages == 0 { // the first page sets the window's end
			return true
		}
		unread = unread.Clip(span.Interval{From: p.known.window.From, To: p.rounds.firstDue})
	}
	return len(unread) > 0 && g.spent[tierNamed]+g.spent[tierLaunches] < urgentPages
}

// freeShare is the share of a tail's look-ups that is left for its backlog, going by the calls of the last
// minute, or of its latter half if they have ebbed: a storm that is over takes no more.
func (p *Planner) freeShare() float64 {
	const pagesInMinute = 109
	inLast := func(seconds int64) float64 {
		return p.known.calls(allOfECS, span.Interval{From: p.known.due - seconds, To: p.known.due})
	}
	return 1 - 1.0/rereadTurn - min(inLast(60), 2*inLast(30))/PageSize/pagesInMinute
}

// Unread is what is left of one bucket, or of one service on a launch's path.
type Unread struct {
	Name    string
	Actions []string
	Spans   span.Set
	// Safe says that the totals rule out a throttle in all of it.
	Safe bool
	// Sampled says that the start and the worst of its storm have been read.
	Sampled bool

	launchPath bool
}

// Left returns the groups that have not been read whole: buckets before services, and those with most unread time first.
func (p *Planner) Left() (left []Unread) {
	for _, g := range p.known.groups {
		unread := p.known.unread(g)
		if len(unread) == 0 {
			continue
		}
		u := Unread{launchPath: g.launchPath, Name: g.name, Actions: g.names(), Spans: unread, Safe: len(unread.Within(p.known.suspect(g))) == 0}
		if storms := g.risk.full; len(storms) > 0 && len(unread.Within(storms)) > 0 {
			samples := g.risk.samplesOf(storms[len(storms)-1])
			u.Sampled = len(unread.Within(samples[0].Plus(samples[1]...))) == 0
		}
		left = append(left, u)
	}
	slices.SortStableFunc(left, func(a, b Unread) int {
		return cmp.Or(order.TrueFirst(!a.launchPath, !b.launchPath), cmp.Compare(b.Spans.Seconds()/60, a.Spans.Seconds()/60))
	})
	return left
}

// Watching reports whether a routine read has kept to what the totals point at.
func (p *Planner) Watching() bool { return p.routine.course == watching }

// Sampled returns how many minutes of buckets have been read as samples, and how many there was no time for.
func (p *Planner) Sampled() (read, skipped int) {
	return p.sampler.sampled, p.sampler.skipped + len(p.sampler.samples)
}
