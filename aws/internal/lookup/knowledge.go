package lookup

import (
	"iter"
	"slices"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/quotas"
)

// launchSeconds is how long a task goes on calling other services after it is asked for.
const launchSeconds = 3 * 60

// knowledge is what is known of one account and Region: what is to be read, what has been, and what pages and totals have shown.
type knowledge struct {
	window span.Interval
	only   []quotas.ID
	groups []*group
	// due is the time up to which there is something to read: in a tail, a delivery delay behind the clock.
	due int64
	// launchesDue is the same for the services on a launch's path, which are read less often.
	launchesDue int64

	read     map[Filter]span.Set
	silent   map[Filter]span.Set // what the totals show to have had no call
	held     map[Filter]span.Set // what an earlier run read too soon to be sure of
	trusted  map[Filter]span.Set // all that earlier runs read, less what the totals have contradicted
	lastRun  int64               // when the last of those read; 0 if none read any of the window
	launches span.Set            // when tasks may have been starting
	// foundFrom is the time from which it is known how many calls earlier runs found.
	foundFrom int64
	totals    totals
	seen      evidence
}

func newKnowledge(window span.Interval, only []quotas.ID, groups []*group) *knowledge {
	return &knowledge{
		window: window, only: only, groups: groups, due: window.To, launchesDue: window.To,
		read: map[Filter]span.Set{}, silent: map[Filter]span.Set{}, held: map[Filter]span.Set{}, trusted: map[Filter]span.Set{},
		totals: newTotals(), seen: newEvidence(),
	}
}

// buckets yields the groups of ECS actions.
func (k *knowledge) buckets() iter.Seq[*group] {
	return func(yield func(*group) bool) {
		for _, g := range k.groups {
			if !g.launchPath && !yield(g) {
				return
			}
		}
	}
}

// groupOf returns nil for an action that is not to be read. It takes in ECS actions that are in no bucket.
func (k *knowledge) groupOf(f Filter) *group {
	for _, g := range k.groups {
		if slices.Contains(g.actions, f) {
			return g
		}
	}
	for g := range k.buckets() {
		if g.unmapped && f.Service == "" && f.Action != "" && len(g.actions) < mostUnmapped {
			g.actions = append(g.actions, f)
			return g
		}
	}
	return nil
}

// mostUnmapped is about twice as many actions as ECS has outside its published buckets.
const mostUnmapped = 80

// actionsOf names what a look-up with this filter vouches for.
func (k *knowledge) actionsOf(f Filter) (names []string) {
	if f.Action != "" {
		return []string{f.String()}
	}
	for _, g := range k.groups {
		if len(g.actions) > 0 && g.actions[0].Service == f.Service {
			names = append(names, g.names()...)
		}
	}
	return names
}

// wanted is the time that a group is to be read for.
func (k *knowledge) wanted(g *group) span.Set {
	switch {
	case !g.launchPath:
		return span.Of(span.Interval{From: k.window.From, To: k.due})
	case g.showsLaunches || g.named:
		return span.Of(span.Interval{From: k.window.From, To: k.launchesDue})
	}
	return k.launches.Clip(span.Interval{From: k.window.From, To: k.launchesDue})
}

func (k *knowledge) lacking(f Filter, of span.Set) span.Set {
	return of.Minus(k.read[f.service()]).Minus(k.read[f]).Minus(k.silent[f])
}

func (k *knowledge) unreadOf(g *group, f Filter) span.Set { return k.lacking(f, k.wanted(g)) }

// unread is the time in which some action of a group has not been read.
func (k *knowledge) unread(g *group) (unread span.Set) {
	for _, f := range g.actions {
		unread = unread.Plus(k.unreadOf(g, f)...)
	}
	return unread
}

// unreadECS is the part of an interval in which some bucket has not been read.
func (k *knowledge) unreadECS(iv span.Interval) span.Set {
	var unread []span.Interval
	whole := span.Of(iv)
	for g := range k.buckets() {
		for _, f := range g.actions {
			unread = append(unread, k.lacking(f, whole)...)
		}
	}
	return span.Of(unread...)
}

// suspect is the time in which the totals do not rule out a throttle in a group.
func (k *knowledge) suspect(g *group) span.Set {
	return g.risk.open.Plus(g.throttled...).Plus(k.unproven(g)...)
}

// unproven is the time in which the totals of some action of a group cannot be taken at their word.
func (k *knowledge) unproven(g *group) (unproven span.Set) {
	for _, f := range g.actions {
		unproven = unproven.Plus(k.wanted(g).Minus(span.Of(k.totals.proven(f)))...)
	}
	return unproven
}

func (k *knowledge) inTrouble() bool {
	return slices.ContainsFunc(k.groups, func(g *group) bool { return !g.launchPath && len(g.trouble()) > 0 })
}

// launchActions make ECS start tasks.
var launchActions = []string{runTask, "StartTask", "CreateService", "UpdateService"}

func (k *knowledge) noteLaunches(counts []Count) {
	var launches []span.Interval
	for _, c := range counts {
		if c.Calls > 0 && slices.Contains(launchActions, c.Action) {
			launches = append(launches, aroundLaunch(span.Minute(c.Minute)))
		}
	}
	k.launches = k.launches.Plus(launches...)
}

func aroundLaunch(when span.Interval) span.Interval {
	return span.Interval{From: when.From - leadIn, To: when.To + launchSeconds}
}
