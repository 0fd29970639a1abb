// Package others sums up the calls to services other than ECS: who was refused, and how near the
// calls on a launch's path came to their published rates. There is no gauge, as AWS publishes few burst sizes.
package others

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/order"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/limit"
)

// Calls are like calls of one second.
type Calls struct {
	At    int64
	Count int
	*call.Profile
}

// Counts are calls by their outcome.
type Counts struct{ Admitted, Throttled int }

// Use is the calls to one action.
type Use struct {
	Service services.Service
	Action  string
	Counts
	Callers map[call.Caller]Counts
	Last    int64 // the latest throttle
	// OnPath says that admitted calls are kept too, and Rate which limit they share.
	OnPath bool
	Rate   services.Rate
	// Exempt says that every call was AWS's own, which the customer's limits do not meter.
	Exempt bool
	// Peak is the calls in its busiest second, and SharedPeak those of all the actions that share its rate.
	// They leave exempt calls out, unless there are no others.
	Peak, SharedPeak int
}

// nearShare is the part of a published rate from which on a peak is worth a warning.
const nearShare = 0.8

// Is reports whether both are of one action.
func (u Use) Is(other Use) bool { return u.Service.ID == other.Service.ID && u.Action == other.Action }

// Limit returns the published rate that meters these calls, or 0.
func (u Use) Limit() float64 {
	if u.Exempt {
		return 0
	}
	return u.Rate.PerSecond
}

// Near reports whether the calls came close to their published rate, or passed it.
func (u Use) Near() bool { return u.Limit() > 0 && float64(u.SharedPeak) >= nearShare*u.Limit() }

type action struct{ service, name string }

// Sum returns the use of each action, most throttled first. Calls before secondsFrom are known only by the minute, and set no peak.
func Sum(calls []Calls, secondsFrom int64) []Use {
	type seconds struct{ metered, exempt map[int64]int }
	uses, loads := map[action]*Use{}, map[action]seconds{}
	// A caller is a costly key, so calls are first summed by their profile.
	type profileSum struct {
		calls, last int64
		load        map[int64]int
	}
	sums := map[*call.Profile]*profileSum{}
	for _, c := range calls {
		sum := sums[c.Profile]
		if sum == nil {
			key := action{c.Service, c.Action}
			u := uses[key]
			if u == nil {
				u = &Use{Service: services.Of(c.Service), Action: c.Action, Callers: map[call.Caller]Counts{}, Exempt: true}
				u.Rate, u.OnPath = u.Service.RateOf(c.Action)
				uses[key], loads[key] = u, seconds{map[int64]int{}, map[int64]int{}}
			}
			sum = &profileSum{load: loads[key].exempt}
			if sums[c.Profile] = sum; !c.ByAWS || !u.Service.ExemptsECS {
				u.Exempt, sum.load = false, loads[key].metered
			}
		}
		if sum.calls, sum.last = sum.calls+int64(c.Count), max(sum.last, c.At); c.At >= secondsFrom {
			sum.load[c.At] += c.Count
		}
	}
	for p, sum := range sums {
		uses[action{p.Service, p.Action}].add(Calls{At: sum.last, Count: int(sum.calls), Profile: p})
	}
	var all []Use
	for key, u := range uses {
		u.Peak = peak(loads[key].metered)
		if u.Exempt {
			u.Peak = peak(loads[key].exempt)
		}
		var sharing []map[int64]int
		for _, name := range u.Rate.Actions {
			sharing = append(sharing, loads[action{key.service, name}].metered)
		}
		u.SharedPeak = max(u.Peak, peak(sharing...))
		all = append(all, *u)
	}
	slices.SortFunc(all, func(a, b Use) int {
		return cmp.Or(b.Throttled-a.Throttled, b.Admitted-a.Admitted, cmp.Compare(a.Service.ID, b.Service.ID), cmp.Compare(a.Action, b.Action))
	})
	return all
}

func (u *Use) add(c Calls) {
	mine := u.Callers[c.Caller]
	if c.Outcome == call.Throttled {
		u.Throttled, mine.Throttled, u.Last = u.Throttled+c.Count, mine.Throttled+c.Count, max(u.Last, c.At)
	} else {
		u.Admitted, mine.Admitted = u.Admitted+c.Count, mine.Admitted+c.Count
	}
	u.Callers[c.Caller] = mine
}

// peak returns the most calls that some loads have between them in one second.
func peak(loads ...map[int64]int) (most int) {
	for _, load := range loads {
		for at := range load {
			n := 0
			for _, other := range loads {
				n += other[at]
			}
			most = max(most, n)
		}
	}
	return most
}

// NearlyRefused returns one use for each rate that was neared with no throttle yet. The uses are in Sum's order.
func NearlyRefused(uses []Use) (near []Use) {
	seen := map[action]bool{}
	for _, u := range uses {
		if !u.Near() {
			continue
		}
		rate := action{u.Service.ID, u.Rate.Actions[0]}
		if !seen[rate] && u.Throttled == 0 {
			near = append(near, u)
		}
		seen[rate] = true
	}
	return near
}

// Ranked returns the callers, most throttled first.
func (u Use) Ranked() []call.Caller {
	callers := call.SortedCallers(u.Callers)
	slices.SortStableFunc(callers, func(a, b call.Caller) int {
		return cmp.Or(u.Callers[b].Throttled-u.Callers[a].Throttled, u.Callers[b].Admitted-u.Callers[a].Admitted)
	})
	return callers
}

// Refusing returns the action whose refusals in some seconds best bear a cause out, and its use in them.
// An action that a launch calls goes before one that shares its limit, and that before any other.
func Refusing(calls []Calls, cause *limit.Cause, during span.Set, secondsFrom int64) (Use, bool) {
	var then []Calls
	for _, c := range calls {
		when := span.New(c.At, c.At+1)
		if c.At < secondsFrom {
			when = span.Minute(span.MinuteOf(c.At))
		}
		if slices.Contains(cause.Services, c.Service) && during.Overlaps(when) && c.mayLieBehind(cause) {
			then = append(then, c)
		}
	}
	refused := slices.DeleteFunc(Sum(then, secondsFrom), func(u Use) bool { return u.Throttled == 0 })
	if len(refused) == 0 {
		return Use{}, false
	}
	called := func(u Use) bool { return u.OnPath && u.Rate.Actions[0] == u.Action }
	return slices.MinFunc(refused, func(a, b Use) int {
		return cmp.Or(order.TrueFirst(called(a), called(b)), order.TrueFirst(a.OnPath, b.OnPath))
	}), true
}

// mayLieBehind is false for a service's actions off the launch path, which have limits of their own, unless ECS itself called them.
// Of a service with none on the path, such as KMS, any action will do if the cause is that service's own.
func (c Calls) mayLieBehind(cause *limit.Cause) bool {
	if len(cause.Actions) > 0 {
		return slices.Contains(cause.Actions, c.Action) && (byECS(c.Caller) || byAutoScaling(c.Caller))
	}
	service := services.Of(c.Service)
	_, onPath := service.RateOf(c.Action)
	lookUp := cause.Kind == limit.DownstreamThrottle && services.IsRead(c.Action) // ECS may look anything up, and in its caller's name
	own := len(service.Rates) == 0 && cause.Services[0] == c.Service
	return onPath || lookUp || own || slices.Contains(service.Indirect, c.Action) || byECS(c.Caller)
}

func byECS(c call.Caller) bool { return c.Service == "ECS" || c.Principal == "AWSServiceRoleForECS" }

// byAutoScaling allows for the suffix that the role may be given.
func byAutoScaling(c call.Caller) bool {
	return c.Service == "Auto Scaling" || strings.HasPrefix(c.Principal, "AWSServiceRoleForAutoScaling")
}

// OnlyECS reports whether ECS itself made every call that was refused.
func (u Use) OnlyECS() bool {
	for c, counts := range u.Callers {
		if counts.Throttled > 0 && !byECS(c) {
			return false
		}
	}
	return true
}
