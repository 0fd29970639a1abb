package present

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// request is what a draft about one bucket rests on.
type request struct {
	snapshot  *model.Snapshot
	board     *model.Board
	bucket    *model.Bucket
	incidents []*model.Incident // that it covers, worst first
	leftOut   int               // the bucket's other incidents

	needsQuota, belowLimit bool
	wanted                 quotas.Limit // zero unless the incidents show that more than the present limit is needed
	peak, sustained        float64      // had no call been throttled
}

// newRequest covers the incidents that need a higher limit, or those that do not: one that a caller can fix
// must not swell the request. Throttles below the limit are all evidence of the same thing.
func newRequest(s *model.Snapshot, board *model.Board, b *model.Bucket, needsQuota bool) *request {
	r := &request{snapshot: s, board: board, bucket: b, belowLimit: throttledBelowLimit(board, b)}
	for _, in := range lists.Pointers(board.Incidents) {
		switch {
		case in.Bucket != b.ID:
		case in.NeedsQuota != needsQuota && !r.belowLimit:
			r.leftOut++
		default:
			r.incidents, r.needsQuota = append(r.incidents, in), r.needsQuota || in.NeedsQuota
			r.wanted = quotas.Limit{Capacity: max(r.wanted.Capacity, in.Wanted.Capacity), Refill: max(r.wanted.Refill, in.Wanted.Refill)}
			r.peak, r.sustained = max(r.peak, in.PeakRate), max(r.sustained, in.Sustained)
		}
	}
	if r.wanted.Capacity <= b.Limit.Capacity && r.wanted.Refill <= b.Limit.Refill {
		r.wanted = quotas.Limit{}
	}
	return r
}

func (r *request) wantsMore() bool { return r.wanted.Capacity > 0 }

func (r *request) draft() *Draft {
	b := r.bucket
	return &Draft{
		Target: r.board.Target, Bucket: b.ID, Name: b.Name,
		Needed: r.needed(), Notes: r.notes(),
		Subject: r.subject(), Ask: r.ask(),
		Facts: slices.Concat(placeFacts(r.board.Target), []Fact{
			{"Category", category(b.Bucket)},
			{"Present limit", r.presentLimit()},
			{"Wanted limit", r.wantedLimit()},
			{"Evidence", r.evidence()},
		}, quotaFacts(b.Bucket), r.rates(), []Fact{
			{"Throttled", r.throttled()},
			{"Actions hit", r.actions()},
			{"Request IDs", r.requestIDs()},
			{"Already tried", fillIn(r.usualCures())},
		}),
	}
}

func (r *request) subject() string {
	b, where := r.bucket, inRegion(r.board.Target)
	limit := fmt.Sprintf("the Amazon ECS API rate limit %q", b.Name)
	switch {
	case b.IsUnlisted():
		return "Confirm and raise the Amazon ECS API rate limit on " + b.Name + where
	case b.ID.CountsTasks():
		limit = "the " + b.Name + " launch rate"
	}
	if r.belowLimit {
		return "Throttled below " + limit + where
	}
	return "Raise " + limit + where
}

// ask is the request in words. It claims only what the data shows.
func (r *request) ask() string {
	b := r.bucket
	seen := func(in *model.Incident) bool { return !in.Modelled }
	var says []string
	switch {
	case r.belowLimit:
		says = append(says, r.askToRestore())
	case slices.ContainsFunc(r.incidents, seen):
		says = append(says, "Amazon ECS is throttling our "+r.traffic()+".", r.askToRaise())
	case b.State == model.StateAtRisk:
		says = append(says, "Our "+r.traffic()+" are at risk of being throttled.", r.askToRaise())
	default:
		says = append(says, "We would like more room for our "+r.traffic()+".", r.askToRaise())
	}
	if b.Inferred > 0 {
		says = append(says, "A RunTask call on Fargate draws on several limits, and its error does not name one. We inferred this one from our rates, so please check it.")
	}
	if len(b.Guests) > 0 && !b.IsUnlisted() {
		says = append(says, "AWS publishes no category for "+strings.Join(b.Guests, ", ")+". The throttles suggest this one, so please confirm that too.")
	}
	if r.needsQuota && !r.belowLimit {
		says = append(says, "We replayed these calls against a model of the bucket, and no change to the callers was enough.")
	}
	return strings.Join(says, " ")
}

func (r *request) traffic() string {
	switch b := r.bucket; {
	case b.ID.CountsTasks():
		return b.Name + " launches"
	case b.ID == quotas.FargateRunTask:
		return SharedBy(b.Bucket)
	case b.IsUnlisted():
		return "calls to " + b.Name
	}
	return fmt.Sprintf("calls in the category %q", r.bucket.Name)
}

func (r *request) askToRaise() string {
	to := "as given below."
	if r.wantsMore() {
		to = "to " + limitText(r.wanted) + "."
	}
	if r.bucket.IsUnlisted() {
		return "AWS publishes no limit for them. Please tell us which limit applies and which actions share it, and raise it " + to
	}
	return "Please raise the limit " + to
}

func (r *request) askToRestore() string {
	b := r.bucket
	limit := "the published limit"
	if b.Origin != quotas.Default && b.Limit != quotas.DefaultLimit(b.ID, r.board.Target.Region) {
		limit = "our account's limit"
	}
	ask := fmt.Sprintf("Amazon ECS is throttling our %s below %s of %s. Please confirm which limit is in force for this account, and restore it if it is lower. "+
		"If it is not, please tell us what else draws on it.", r.traffic(), limit, limitText(b.Limit))
	if r.wantsMore() {
		ask += " Our traffic also needs more than that limit, so please then raise it to " + limitText(r.wanted) + "."
	}
	return ask
}

func (r *request) presentLimit() Text {
	b := r.bucket
	limit := say(Plain, limitText(b.Limit))
	switch {
	case !b.HasLimit():
		return say(Plain, "not known").and(Muted, " (AWS publishes none)")
	case b.Origin == quotas.Estimated:
		return limit.and(Warning, " (our estimate from the throttles; AWS publishes none)")
	case b.Confirm:
		limit = limit.and(Warning, " (AWS's default for this Region as we read it; please confirm it)")
	case b.Origin == quotas.Applied:
		limit = limit.and(Muted, " (from Service Quotas)")
	case b.Origin == quotas.Override:
		limit = limit.and(Muted, " (by our own records)")
	default:
		limit = limit.and(Muted, " (AWS's default)")
	}
	switch {
	case lacksCalls(r.board, b):
	case Misfit(b) != "" && b.Fitted.Capacity > 0 && b.Observed.Value > 0:
		return limit.and(Warning, ", but the throttles fit "+limitText(b.Fitted))
	case b.Fit == model.LimitLooksHigher:
		return limit.and(Warning, ", but more calls were admitted than that allows")
	}
	return limit
}

func (r *request) wantedLimit() Text {
	switch {
	case r.wantsMore() && slices.ContainsFunc(r.incidents, func(in *model.Incident) bool { return in.WantedForMore }):
		return say(Plain, limitText(r.wanted)).and(Muted, " (with room for traffic that is still growing)")
	case r.wantsMore():
		return say(Plain, limitText(r.wanted))
	case r.belowLimit:
		return say(Plain, limitText(r.bucket.Limit)).and(Muted, ", in force")
	}
	return fillIn("the burst and refill that you need")
}

// evidence sets what AWS throttled against what the limit would have.
func (r *request) evidence() Text {
	b := r.bucket
	if !r.belowLimit {
		return nil
	}
	would := "none"
	if n := Whole(b.Modelled); n.Value > 0 {
		would = "about " + Decimal(n.Value, 0)
	}
	return say(Warning, "AWS throttled "+Throttled(b).InWords("call")+".").
		and(Plain, " In our replay of the same calls, a limit of "+limitText(b.Limit)+" throttles "+would+".")
}

func category(b quotas.Bucket) Text {
	if b.IsUnlisted() {
		return say(Plain, "none is published for "+SharedBy(b))
	}
	return say(Plain, b.Name).and(Muted, ", shared by "+SharedBy(b))
}

func quotaFacts(b quotas.Bucket) (facts []Fact) {
	for _, p := range b.Quotas() {
		var covers Text
		switch {
		case p.For != "":
			covers = say(Muted, " (for "+p.For+")")
		case b.ID == quotas.ServiceRevision:
			covers = say(Muted, " (this category has no quota of its own)")
		}
		facts = append(facts, Fact{"Burst quota", slices.Concat(quotaText(p.Burst), covers)}, Fact{"Sustained quota", slices.Concat(quotaText(p.Sustained), covers)})
	}
	if len(facts) > 0 {
		return facts
	}
	if p, ok := b.LikelyQuotas(); ok {
		return []Fact{
			{"Quota", say(Plain, "AWS publishes no quota code for these actions. The two below may be theirs.")},
			{"Burst quota", quotaText(p.Burst)}, {"Sustained quota", quotaText(p.Sustained)},
		}
	}
	return []Fact{{"Quota", say(Plain, "This limit is not in Service Quotas, so it has no quota name or code.")}}
}

// rates gives what was counted, and what would have been asked for with no throttling.
func (r *request) rates() []Fact {
	b, unit := r.bucket, words.Unit(r.bucket.ID)
	onlyThrottles := b.Demand > 0 && b.Observed.Value >= float64(b.Demand)
	atLeast := func(n Number) Number { return n.bounded(AtLeast, PartlyRead(b) || onlyThrottles) }
	peak, sustained := fillIn(""), fillIn("")
	if b.Busiest.Known() {
		peak = say(Muted, "not known, since we have only counts by the minute")
		minute, source := atLeast(Whole(b.Busiest)), ""
		if b.Busiest.Basis == model.Estimated { // CloudWatch counts a minute whole
			minute, source = Count(int(b.Busiest.Value)), ", by CloudWatch's count"
		}
		mean := Rate(model.Figure{Value: minute.Value / 60, Basis: minute.Basis})
		mean.Bound = minute.Bound
		sustained = say(Plain, mean.perSecond()).
			and(Muted, fmt.Sprintf(" over the busiest minute (%s from %s%s), retries included", minute.InWords(unit), inUTC.Zoned(b.BusiestAt), source))
	}
	if n := atLeast(Peak(b)); n.Value > 0 {
		peak = say(Plain, n.perSecond()).and(Muted, " in the busiest second, retries included")
	}
	facts := []Fact{{"Peak rate", peak}, {"Sustained rate", sustained}}
	if r.peak > 0 {
		demand := say(Plain, Rate(estimated(r.peak)).perSecond()+" at the peak and "+Rate(estimated(r.sustained)).perSecond()+" sustained")
		facts = append(facts, Fact{"Demand", demand.and(Muted, ", had no call been throttled")})
	}
	return facts
}

// inUTC gives every time its date.
var inUTC words.Calendar

func (r *request) throttled() Text {
	const mostTimes = 10
	if len(r.incidents) == 0 {
		return r.notThrottled()
	}
	shown := slices.Clone(lists.First(r.incidents, mostTimes))
	slices.SortStableFunc(shown, func(a, b *model.Incident) int { return a.Span.From.Compare(b.Span.From) })
	times := lists.Map(shown, func(in *model.Incident) Text {
		count := IncidentThrottled(r.board, in).InWords("call")
		switch {
		case in.Scheduler:
			count = IncidentThrottled(r.board, in).InWords("ECS_OPERATION_THROTTLED service event")
		case in.Modelled:
			count += ", estimated: our data has no error codes"
		}
		if in.Ongoing {
			count += ", not over when our data ends"
		}
		return say(Plain, IncidentTime(inUTC, in)).and(Muted, " ("+count+")")
	})
	if rest := len(r.incidents) - len(shown); rest > 0 {
		times = append(times, say(Muted, "and "+words.Count(rest, "more time")))
	}
	return joined("; ", times...)
}

func (r *request) notThrottled() Text {
	b, from := r.bucket, r.snapshot.Window.From
	if from.IsZero() || !r.board.Until.After(from) {
		return say(Muted, "not known")
	}
	window := " from " + inUTC.Between(from.Truncate(time.Second), r.board.Until)
	switch n := Throttled(b); {
	case !b.Observed.Known():
		return say(Muted, "not known, since our data"+window+" does not say which calls failed")
	case !n.Known():
		return say(Plain, "none seen"+window).and(Muted, ", in data with gaps")
	}
	return say(Plain, "none"+window)
}

// actions names those that were throttled, worst first.
func (r *request) actions() Text {
	counts := map[string]int{}
	var names []string
	for _, c := range r.bucket.Callers {
		for _, a := range c.Actions {
			if a.Throttled > 0 && counts[a.Name] == 0 {
				names = append(names, a.Name)
			}
			counts[a.Name] += a.Throttled
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	slices.SortStableFunc(names, func(a, b string) int { return counts[b] - counts[a] })
	return say(Plain, strings.Join(names, ", "))
}

// requestIDs takes from each incident in turn, so that Support can find as many of them as may be.
func (r *request) requestIDs() Text {
	const mostIDs = 5
	var ids []string
	for turn := range mostIDs {
		for _, in := range r.incidents {
			if turn < len(in.RequestIDs) && len(ids) < mostIDs {
				ids = append(ids, in.RequestIDs[turn])
			}
		}
	}
	if len(ids) == 0 {
		return say(Muted, "none in our data")
	}
	return say(Plain, strings.Join(ids, ", "))
}

func (r *request) usualCures() string {
	if r.bucket.ID.Fargate() {
		return launchCures
	}
	return callCures
}

// What Support will ask whether the sender has tried.
const (
	callCures   = "caching, batching, slower polling, backoff with jitter"
	launchCures = "staggered launches, several tasks in each call, backoff with jitter"
)
