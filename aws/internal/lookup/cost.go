package lookup

import "github.com/headroom/headroom/internal/span"

// totalsReach is how many seconds from a page its rate still says more than the last total does.
const totalsReach = 120

// calls estimates how many events a look-up would give.
func (k *knowledge) calls(f Filter, iv span.Interval) (n float64) {
	if f == allOfECS {
		for action := range k.seen.total {
			if _, counted := k.totals.series[action]; !counted && action.Service == "" && action.Action != "" {
				n += k.calls(action, iv)
			}
		}
		for action := range k.totals.series {
			n += k.calls(action, iv)
		}
		return n
	}
	counted, totals := k.totals.counted, k.totals.series[f]
	if k.totals.proven(f).Empty() {
		return max(totals.in(iv), k.seen.project(f, iv, k.window.To-k.window.From))
	}
	n = totals.in(iv)
	for _, rest := range (span.Set{iv}).Minus(span.Set{counted}) {
		last := counted.To/60 - 1 // which may be counted only in part
		lately := float64(max(totals.at(last), totals.at(last-1))) / 60 * float64(rest.Seconds())
		n += max(lately, k.seen.project(f, rest, totalsReach))
	}
	return n
}

// cost estimates the pages that a filter takes over some time, read in parts or straight through.
func (k *knowledge) cost(f Filter, of span.Set) int {
	if len(of) == 0 {
		return 0
	}
	pages := func(iv span.Interval) int { return int(k.calls(f, iv)+0.5)/PageSize + 1 }
	through := pages(of.Extent())
	if len(of) == 1 || len(of) >= through {
		return through
	}
	inParts := 0
	for _, iv := range of {
		inParts += pages(iv)
	}
	return min(inParts, through)
}

// groupCost estimates the pages that a group takes, action by action, over some time.
func (k *knowledge) groupCost(g *group, of span.Set) (pages int) {
	for _, f := range g.actions {
		pages += k.cost(f, k.unreadOf(g, f).Within(of))
	}
	return pages
}

// byEitherWay is the cost of some time by whichever is cheaper: all of ECS, or action by action.
func (k *knowledge) byEitherWay(of span.Set) int {
	if len(of) == 0 {
		return 0
	}
	byAction := 0
	for g := range k.buckets() {
		byAction += k.groupCost(g, of)
	}
	return min(byAction, k.cost(allOfECS, of))
}

// backlog is the pages that the unread ECS calls will take.
func (k *knowledge) backlog() int {
	return k.byEitherWay(k.unreadECS(span.Interval{From: k.window.From, To: k.due}))
}

// costOfProof is the pages that it takes to read all of some time that the totals do not rule out.
func (k *knowledge) costOfProof(iv span.Interval) int {
	var all span.Set
	byAction := 0
	for g := range k.buckets() {
		suspect := k.unread(g).Within(k.suspect(g)).Clip(iv)
		all, byAction = all.Plus(suspect...), byAction+k.groupCost(g, suspect)
	}
	return min(byAction, k.cost(allOfECS, all))
}

// pagesSaved is how many look-ups by action are spared if some time is read for all of ECS: those of one group,
// and of the actions that are nearly read. An action that needs a page for other time anyway spares none.
func (k *knowledge) pagesSaved(wanting *group, of span.Set) int {
	pages := k.groupCost(wanting, of)
	for g := range k.buckets() {
		for _, f := range g.actions {
			unread := k.unreadOf(g, f)
			if cost := k.cost(f, unread); g != wanting && cost <= smallPages {
				pages += max(0, cost-k.cost(f, unread.Minus(of)))
			}
		}
	}
	return pages
}
