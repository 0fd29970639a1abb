package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/launch"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/limit"
	"github.com/headroom/headroom/model/internal/others"
	"github.com/headroom/headroom/model/internal/privacy"
	"github.com/headroom/headroom/model/internal/stats"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/wording"
)

// launchPath is what happened next to ECS's buckets in one account and Region: to launches, and in other services.
type launchPath struct {
	launch.Summary
	tracker     *launch.Tracker
	records     []launch.Record
	calls       []others.Calls
	uses        []others.Use
	secondsFrom int64
}

func (m *Mirror) launchPathOf(l *store.Ledger, window span.Interval) launchPath {
	p, unnamed := launchPath{tracker: cmp.Or(m.trackers[l.Target], new(launch.Tracker)), secondsFrom: m.secondsFrom}, map[string]int{}
	p.calls = make([]others.Calls, 0, l.Unbucketed.MostTallies(window))
	for sec, t := range l.Unbucketed.Tallies(window) {
		c := t.Class
		if c.Service != "" {
			p.calls = append(p.calls, others.Calls{At: sec, Count: int(t.Count), Profile: &c.Profile})
		}
		switch {
		case c.Attempt.Troubled:
			why := launch.Reason{Group: c.Attempt.Group, Kind: limit.Kind(c.Other), Pattern: c.Attempt.Reason}
			p.records = append(p.records, launch.Record{At: sec, Count: int(t.Count), Form: formOf(&c.Profile), Action: c.Action, Reason: why, Call: &c.Profile})
		case c.Attempt.Unnamed > 0 && !l.SeesLaunches(): // or else their events count them
			unnamed[c.Attempt.Group] += int(t.Count) * int(c.Attempt.Unnamed)
		}
	}
	p.Summary = p.tracker.Summarise(window, p.records, unnamed)
	p.uses = others.Sum(p.calls, m.secondsFrom)
	return p
}

func formOf(p *call.Profile) launch.Form {
	switch event := p.Kind == call.ServiceEvent; {
	case event && p.Attempt.Refused:
		return launch.PlacementRefused
	case event:
		return launch.Reported
	case p.Attempt.Refused:
		return launch.RequestRefused
	}
	return launch.CallFailed
}

func lostToLimit(s launch.Problem) bool { return s.Form.Lost() && s.Cause != nil }

// lastLoss returns the latest second in which a limit cost a launch, or 0.
func (p *launchPath) lastLoss() (last int64) {
	for _, s := range p.Problems {
		if lostToLimit(s) {
			last = max(last, s.Last)
		}
	}
	return last
}

// finding ties a problem to the throttles of the same seconds.
func (p *launchPath) finding(s launch.Problem) wording.Problem {
	f := wording.Problem{Problem: s}
	if s.Cause != nil && s.Form != launch.TaskDied {
		if use, ok := p.refusing(cmp.Or(s.Cause.Upstream, s.Cause), s.During); ok {
			f.Refusing = &use
		}
	}
	return f
}

// refusing returns the action whose refusals in some seconds bear a cause out.
func (p *launchPath) refusing(cause *limit.Cause, during span.Set) (others.Use, bool) {
	return others.Refusing(p.calls, cause, during, p.secondsFrom)
}

// worstLoss returns the largest loss to the cause that cost most of late, and how much else was lost to limits.
func (p *launchPath) worstLoss() (worst launch.Problem, rest wording.MoreLost, ok bool) {
	last, cost, most := p.lastLoss(), map[*limit.Cause]int{}, 0
	recent := func(s launch.Problem) bool { return lostToLimit(s) && last-s.Last < level.IncidentPause }
	for _, s := range p.Problems {
		if recent(s) {
			cost[s.Cause] += s.Count
			most = max(most, cost[s.Cause])
		}
	}
	for _, s := range p.Problems {
		switch {
		case !ok && recent(s) && cost[s.Cause] == most:
			worst, ok = s, true
		case lostToLimit(s):
			addLoss(&rest, s)
		}
	}
	return worst, rest, ok
}

// allLosses returns how much was lost to limits.
func (p *launchPath) allLosses() (all wording.MoreLost) {
	for _, s := range p.Problems {
		if lostToLimit(s) {
			addLoss(&all, s)
		}
	}
	return all
}

// otherFailures returns how much was lost, but not to limits.
func (p *launchPath) otherFailures() (n wording.OtherFailures) {
	for _, s := range p.Problems {
		if s.Form.Lost() && s.Cause == nil {
			n += wording.OtherFailures(s.Count)
		}
	}
	return n
}

func addLoss(to *wording.MoreLost, s launch.Problem) {
	if to.ByKind == nil {
		to.ByKind = map[limit.Kind]int{}
	}
	to.Count += s.Count
	to.ByKind[s.Cause.Kind] += s.Count
}

// worstOther returns the largest trouble that cost no launch, or that is no known limit, and the other limits that
// cost none. Limits come first. Count quotas are told of apart.
func (p *launchPath) worstOther() (worst launch.Problem, more wording.MoreLimits, ok bool) {
	rest := slices.DeleteFunc(slices.Clone(p.Problems), func(s launch.Problem) bool {
		return lostToLimit(s) || atCountQuota(s) || s.Cause != nil && s.Cause.OwnRate
	})
	rest = launch.Merge(rest, func(s launch.Problem) launch.Problem {
		if s.Cause != nil {
			s.Group = "" // the limit is the account's
		}
		return s
	})
	if len(rest) == 0 {
		return worst, more, false
	}
	worst = rest[max(0, slices.IndexFunc(rest, func(s launch.Problem) bool { return s.Cause != nil }))]
	for _, s := range rest {
		if s.Cause != nil && s.Cause != worst.Cause && !slices.Contains(more.Causes, s.Cause) {
			more.Causes = append(more.Causes, s.Cause)
		}
	}
	return worst, more, true
}

// byReason adds up problems by their limit and its advice or, with none, by their words.
func byReason(problems []launch.Problem, mask privacy.Mask) (reasons []Reason) {
	type key struct {
		kind                             OtherLimit
		advice, pattern, service, action string
	}
	places := map[key]int{}
	for _, s := range problems { // largest first, so that gives the example
		r := Reason{Example: mask.Text(s.Example), Pattern: mask.Text(s.Pattern)}
		if s.Cause != nil {
			r.Kind, r.Advice = OtherLimit(s.Cause.Kind), s.Cause.Advice
		}
		if s.Form == launch.TaskDied {
			r.Service, r.Name, r.Action = mask.Text(s.Service), mask.Text(services.Of(s.Service).Name), mask.Text(s.Action)
		}
		k := key{r.Kind, r.Advice, s.Pattern, r.Service, r.Action}
		i, seen := places[k]
		if !seen {
			i, places[k], reasons = len(reasons), len(reasons), append(reasons, r)
		}
		if reasons[i].Count += s.Count; s.Form.Lost() {
			reasons[i].Lost += s.Count
		}
		if last := moment(s.Last); last.After(reasons[i].Last) {
			reasons[i].Last = last
		}
	}
	slices.SortStableFunc(reasons, func(a, b Reason) int { return b.Count - a.Count })
	return reasons
}

// otherLimits gives one count for each kind, with the advice for its largest problem.
func (p *launchPath) otherLimits(style wording.Style) (counts []OtherLimitCount) {
	for _, s := range p.Problems {
		if s.Cause == nil {
			continue
		}
		kind := OtherLimit(s.Cause.Kind)
		if i := slices.IndexFunc(counts, func(c OtherLimitCount) bool { return c.Kind == kind }); i >= 0 {
			counts[i].Count += s.Count
			counts[i].MayBeOwnRate = counts[i].MayBeOwnRate || s.Cause.MayBeOwnRate()
		} else {
			counts = append(counts, OtherLimitCount{
				Kind: kind, Count: s.Count, Advice: s.Cause.Advice, What: s.Cause.What, Example: style.Privacy.Text(s.Example),
				FargateQuota: s.Cause.Fargate, MayBeOwnRate: s.Cause.MayBeOwnRate(),
			})
			if kind == CountQuota {
				counts[len(counts)-1].Detail = style.Say(wording.CountQuotas{Problems: p.countQuotas(), Named: quotasInDetail}).String()
				counts[len(counts)-1].Caller = p.callerAtQuotas(style)
			}
		}
	}
	slices.SortStableFunc(counts, func(a, b OtherLimitCount) int { return b.Count - a.Count })
	return counts
}

func (p *launchPath) otherLimitSpans() map[OtherLimit]Span {
	spans := map[OtherLimit]Span{}
	for _, s := range p.Problems {
		if s.Cause != nil {
			kind := OtherLimit(s.Cause.Kind)
			spans[kind] = spanOf(spans[kind].interval().Join(span.New(s.First, s.Last+1)))
		}
	}
	return spans
}

func (p *launchPath) groups(mask privacy.Mask) (groups []LaunchGroup) {
	problems := map[string][]launch.Problem{}
	for _, s := range p.Problems {
		if s.Cause == nil || s.Form.Lost() || s.Cause.Kind.ConcernsLaunches() {
			problems[s.Group] = append(problems[s.Group], s)
		}
	}
	for _, g := range p.Groups {
		groups = append(groups, LaunchGroup{
			Group: mask.Text(g.Name), Launched: g.Launched, Started: g.Started, Failed: g.Failed, Died: g.Died, Refused: g.Refused,
			Start: durationsOf(g.Starts), Pull: durationsOf(g.Pulls), Reasons: byReason(problems[g.Name], mask),
		})
	}
	return groups
}

func durationsOf(seconds []float64) Durations {
	if len(seconds) == 0 {
		return Durations{}
	}
	at := func(q float64) Figure { return Figure{math.Round(10*stats.Quantile(seconds, q)) / 10, Observed} }
	return Durations{at(0.5), at(0.95)}
}

// serviceCallersShown is how many callers are listed for an action of another service.
const serviceCallersShown = 20

func (p *launchPath) otherServices(mask privacy.Mask) (uses []ServiceUse) {
	for _, u := range p.uses {
		use := ServiceUse{Service: mask.Text(u.Service.ID), Name: mask.Text(u.Service.Name), Action: mask.Text(u.Action), Throttled: u.Throttled, Near: u.Near()}
		if u.Throttled > 0 {
			use.LastThrottle = moment(u.Last)
		}
		if u.OnPath {
			use.Calls = Figure{float64(u.Admitted + u.Throttled), Observed}
		}
		if u.OnPath && u.Peak > 0 {
			use.Peak = Figure{float64(u.Peak), Observed}
		}
		if u.Limit() > 0 {
			use.Limit = Figure{u.Limit(), Observed}
		}
		callers := u.Ranked()
		for _, c := range callers[:min(len(callers), serviceCallersShown)] {
			use.Callers = append(use.Callers, Part{mask.Caller(c).Name(), u.Callers[c].Admitted, u.Callers[c].Throttled})
		}
		uses = append(uses, use)
	}
	return uses
}
