package present

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// otherDrafts are for the limits that are none of ECS's buckets, and that AWS may raise.
func otherDrafts(s *model.Snapshot, board *model.Board) (drafts []*Draft) {
	for _, other := range OtherLimits(board) {
		if canBeRaised(other) {
			drafts = append(drafts, otherLimitDraft(board, other))
		}
	}
	for _, use := range board.OtherServices {
		if use.Throttled > 0 {
			drafts = append(drafts, serviceDraft(board, use))
		}
	}
	for _, d := range drafts {
		d.Notes = append(d.Notes, maskNote(s, board.Target)...)
	}
	return drafts
}

func canBeRaised(other model.OtherLimitCount) bool {
	return other.MayBeOwnRate || other.Kind == model.VCPUQuota || other.Kind == model.CountQuota || other.Kind == model.OtherQuota
}

// NotDrafted says of each other limit that was reached, and has no draft, what to do instead.
func NotDrafted(s *model.Snapshot) (lines []string) {
	for _, board := range lists.Pointers(s.Boards) {
		for _, other := range OtherLimits(board) {
			if !canBeRaised(other) {
				lines = append(lines, "A higher ECS limit would not help where "+other.What+". "+other.Advice)
			}
		}
	}
	return lists.Distinct(lines)
}

func otherLimitDraft(board *model.Board, other model.OtherLimitCount) *Draft {
	d := &Draft{Target: board.Target, Name: LimitName(other.Kind), Needed: say(Muted, "Perhaps. "+other.Advice)}
	limits := []Fact{{"Quota", fillIn("its name and code in Service Quotas")}, {"Present limit", fillIn("")}}
	switch {
	case other.Kind == model.SchedulerThrottled:
		d.Subject = "The Amazon ECS service scheduler is throttled" + inRegion(board.Target)
		d.Ask = "Our services report that the scheduler is throttled, and our data does not show which limit was reached. Please tell us which it was, and raise it."
		limits = nil
	case other.FargateQuota:
		d.Subject = "Raise the Fargate vCPU quota" + inRegion(board.Target)
		d.Ask = "Our tasks cannot start, because " + other.What + ". Please raise it as given below."
		d.Notes = []Text{say(Muted, "Fargate's vCPU quotas are raised in Service Quotas, under AWS Fargate. Keep the one that your tasks use: On-Demand or Spot.")}
		limits = []Fact{vcpuFact(quotas.OnDemandVCPU, board.OnDemandVCPU), vcpuFact(quotas.SpotVCPU, board.SpotVCPU)}
	default:
		d.Subject = "Raise a quota that our use of Amazon ECS has reached" + inRegion(board.Target)
		d.Ask = "Our requests to Amazon ECS fail with the error below. Please confirm which quota that is, and raise it if it is adjustable."
		d.Notes = []Text{say(Muted, "Look the quota up in Service Quotas first. It can be raised there, if it can be at all.")}
	}
	var when Text
	if at, known := board.OtherLimitSpans[other.Kind]; known {
		when = say(Plain, IncidentTime(inUTC, &model.Incident{Span: at})+" ")
	}
	d.Facts = slices.Concat(placeFacts(board.Target), limits, []Fact{
		{"Wanted limit", fillIn("")},
		{"Errors", when.and(Plain, "("+words.Count(other.Count, "error")+")")},
		{"AWS said", say(Plain, other.Example)},
		{"Already tried", fillIn("")},
	})
	return d
}

func vcpuFact(q quotas.Quota, vcpu model.VCPU) Fact {
	text := quotaText(q)
	if vcpu.Quota.Known() {
		text = text.and(Plain, ", now "+Decimal(vcpu.Quota.Value, 0))
	}
	if vcpu.InUse.Known() {
		text = text.and(Plain, ", with about "+Decimal(vcpu.InUse.Value, 0)+" in use")
	}
	return Fact{"Quota", text}
}

func serviceDraft(board *model.Board, use model.ServiceUse) *Draft {
	name := use.Name + " " + use.Action
	limit, peak := say(Muted, "not known"), say(Muted, "not known")
	if use.Limit.Known() {
		limit = say(Plain, Decimal(use.Limit.Value, mostDecimals)+"/s").and(Muted, " (AWS's default)")
	}
	if use.Peak.Known() {
		peak = say(Plain, Rate(use.Peak).perSecond()).and(Muted, " in the busiest second, retries included")
	}
	throttled := say(Plain, words.Count(use.Throttled, "call"))
	if !use.LastThrottle.IsZero() {
		throttled = throttled.and(Plain, ", the last at "+inUTC.Zoned(use.LastThrottle.Truncate(time.Second)))
	}
	return &Draft{
		Target: board.Target, Name: name,
		Needed:  say(Muted, "Not known. This is a limit of "+use.Name+", for which headroom replays no fix. Try fewer calls at once first."),
		Notes:   []Text{say(Muted, "Open the case under "+use.Name+", or look for the quota in Service Quotas.")},
		Subject: "Raise the rate limit on " + name + inRegion(board.Target),
		Ask:     use.Name + " is throttling " + use.Action + " calls in our account. Please confirm which limit applies, and raise it as given below.",
		Facts: append(placeFacts(board.Target),
			Fact{"Quota", fillIn("its name and code, if Service Quotas lists it")},
			Fact{"Present limit", limit}, Fact{"Wanted limit", fillIn("")}, Fact{"Peak rate", peak}, Fact{"Throttled", throttled},
			Fact{"Request IDs", fillIn("from CloudTrail")}, Fact{"Already tried", fillIn("")}),
	}
}

func inRegion(t model.Target) string {
	if t.Region == "" {
		return ""
	}
	return " in " + t.Region
}
