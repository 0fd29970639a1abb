package aws

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/lookup"
	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// RegionStatus is what a survey learned of a Region.
type RegionStatus uint8

// What a survey can learn, in the order in which it lists Regions.
const (
	RegionInUse      RegionStatus = iota + 1 // it has ECS calls
	RegionIdle                               // it has none
	RegionFailed                             // it gave no usable answer, and may give one later
	RegionDenied                             // these credentials may not look there
	RegionNotEnabled                         // the account has not opted in to it
)

// RegionUse is what one look-up shows of ECS in an account and Region.
type RegionUse struct {
	Profile string
	Target  model.Target
	Status  RegionStatus
	// Latest is the time of the newest call.
	Latest time.Time
	// Calls and Throttled count only the newest page of calls, so they are lower bounds.
	Calls, Throttled int
	// Rate is those calls a second, from the oldest of them to the end of the span that was asked for.
	Rate float64
	// Detail says in a few words why the Region was denied or failed.
	Detail string
}

// Summary says in a few words what was found.
func (u RegionUse) Summary(now time.Time) string {
	switch u.Status {
	case RegionIdle:
		return "no ECS calls"
	case RegionNotEnabled:
		return "not enabled"
	case RegionFailed, RegionDenied:
		return "unchecked: " + u.Detail
	}
	summary := fmt.Sprintf("%s, latest %s ago", u.traffic(), words.Duration(now.Sub(u.Latest)))
	if u.Throttled > 0 {
		summary = fmt.Sprintf("%d+ throttled, %s", u.Throttled, summary)
	}
	return summary
}

func (u RegionUse) traffic() string {
	switch perMinute := int(u.Rate * 60); {
	case u.Calls < lookup.PageSize:
		return words.Count(u.Calls, "call")
	case perMinute < 2:
		return fmt.Sprintf("%d+ calls", u.Calls)
	default:
		return fmt.Sprintf("%d+ calls a minute", perMinute)
	}
}

// count takes the newest calls of a span that ends at a time.
func (u *RegionUse) count(events []lookup.Event, end time.Time) {
	if u.Status = RegionIdle; len(events) == 0 {
		return
	}
	oldest, latest := events[0].Time, events[0].Time
	for _, e := range events {
		oldest, latest = min(oldest, e.Time), max(latest, e.Time)
		if e.Throttled {
			u.Throttled++
		}
	}
	u.Status, u.Calls, u.Latest = RegionInUse, len(events), time.Unix(latest, 0)
	u.Rate = float64(u.Calls) / float64(max(end.Unix()-oldest, 0)+1)
}

// Compare puts throttled Regions first, then the busiest, and then the rest by status and name.
func (u RegionUse) Compare(other RegionUse) int {
	return cmp.Or(cmp.Compare(u.Status, other.Status), cmp.Compare(other.Throttled, u.Throttled),
		cmp.Compare(other.Rate, u.Rate), cmp.Compare(u.Target.Region, other.Target.Region))
}

// Survey is what was found in each Region, by profile and then in the order of [RegionUse.Compare].
type Survey []RegionUse

// With returns the Regions that have one of some statuses.
func (s Survey) With(statuses ...RegionStatus) Survey {
	return slices.DeleteFunc(slices.Clone(s), func(u RegionUse) bool { return !slices.Contains(statuses, u.Status) })
}

// Regions returns the Regions' names.
func (s Survey) Regions() []string {
	return lists.Map(s, func(u RegionUse) string { return u.Target.Region })
}

// ByReason groups the Regions that have the same Detail.
func (s Survey) ByReason() (groups []Survey) {
	for _, reason := range lists.Distinct(lists.Map(s, func(u RegionUse) string { return u.Detail })) {
		groups = append(groups, slices.DeleteFunc(slices.Clone(s), func(u RegionUse) bool { return u.Detail != reason }))
	}
	return groups
}
