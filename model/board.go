package model

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/order"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/bucket"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/fit"
	"github.com/headroom/headroom/model/internal/level"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/model/internal/wording"
	"github.com/headroom/headroom/quotas"
)

// madeBoard is a Board, with the findings behind its sentences.
type madeBoard struct {
	Board
	ledger   *store.Ledger
	pasts    []bucketPast
	verdict  []wording.Finding
	evidence []evidence // of each of its Incidents
	caveats  []caveat
	lastLoss int64 // the latest second in which a limit cost a launch, or 0
	asOf     int64 // the second up to which its state holds, or 0
	// someClients says that only clients' own reports show it.
	someClients bool
}

// boardInput is what the buckets of one account and Region are worked out from.
type boardInput struct {
	frame        *frame
	ledger       *store.Ledger
	analyses     analyses
	usage        *store.Usage
	feeds        []coverage.Feed
	unbucketed   unbucketed
	path         launchPath
	sessions     *store.SessionNames
	samples      store.RequestSamples
	dropped      span.Set
	earlier      map[earlierKey][]level.Incident
	only         []quotas.ID
	each         func(n int, work func(i int))
	seesLaunches bool
	// awaitsLaunches says that a feed will show launches, and has not yet.
	awaitsLaunches bool
	effort         effort
	detail         bool // callers, headroom and fixes are wanted
}

func (in *boardInput) callsRead(b quotas.Bucket) coverage.Coverage {
	return coverage.OfCalls(in.feeds, b, in.frame.judged).Without(in.dropped.Clip(in.frame.window).Plus(in.frame.beyond))
}

func (in *boardInput) totalsRead(b quotas.Bucket) coverage.Coverage {
	return coverage.OfTotals(in.feeds, b, in.frame.judged)
}

// charted reports whether the board's buckets get Points.
func (in *boardInput) charted() bool { return in.detail && in.frame.chartSpan > 0 }

// inputOf returns enough to work out a ledger's levels and forecasts.
func (m *Mirror) inputOf(l *store.Ledger, cached analyses, all *frame) *boardInput {
	at, feeds := m.ownFrame(l, all)
	return &boardInput{
		frame: at, ledger: l, analyses: cached, usage: m.usageOf(l), feeds: feeds, dropped: m.dropped[l.Target],
		earlier: m.earlier, only: m.options.Only, sessions: &m.store.Sessions, samples: m.store.Samples, each: m.options.Each,
	}
}

func (m *Mirror) board(l *store.Ledger, cached analyses, all *frame, effort effort) madeBoard {
	in := m.inputOf(l, cached, all)
	at := in.frame
	in.effort, in.detail = effort, effort == inDetail
	in.seesLaunches = l.SeesLaunches() || slices.ContainsFunc(in.feeds, func(f coverage.Feed) bool { return f.Shows&coverage.Launches != 0 })
	in.awaitsLaunches = slices.ContainsFunc(m.feedsOf(l.Target), func(f *feedState) bool { return f.AwaitsLaunches && !f.status(at).Failing() })
	in.unbucketed = countUnbucketed(m.store, l, in.usage, at.tallied())
	in.path = m.launchPathOf(l, at.tallied())
	j := in.judge(m.store.PlacesIn(l))
	buckets, mask := j.buckets, at.style.Privacy

	b := Board{
		Target: at.shown(l.Target), Profile: at.style.Privacy.Text(m.profileOfTarget(l.Target)), Until: moment(at.window.To),
		Alias: at.style.Privacy.Text(m.options.Aliases[l.Target.Account]), State: j.state(), SeesLaunches: in.seesLaunches, Coverage: shareShown(buckets),
		OnDemandVCPU: in.vcpu(false, quotas.OnDemandVCPUCode), SpotVCPU: in.vcpu(true, quotas.SpotVCPUCode),
		OtherLimits: in.path.otherLimits(at.style), Launches: in.path.groups(mask), OtherServices: in.path.otherServices(mask),
		OtherLimitSpans: in.path.otherLimitSpans(), Buckets: make([]Bucket, len(buckets)), quotas: l.Values,
	}
	if in.charted() {
		in.path.chart(&b, at)
	}
	for i := range buckets {
		b.Buckets[i] = buckets[i].Bucket
	}
	b.Incidents = lists.Map(j.incidents, func(made madeIncident) Incident { return made.Incident })
	b.Unmapped, b.UnmappedThrottled = in.unbucketed.unmappedCounts(at.style.Privacy)
	b.TotalUnmappedThrottled = l.UnmappedThrottles
	if last := max(in.unbucketed.lastThrottle, j.lastUntied()); last > 0 {
		b.LastUnmappedThrottle = moment(last)
	}
	if last := j.lastLaunchAtRisk(); last > 0 {
		b.LastLaunchAtRisk = moment(last)
	}
	b.Unlisted = lists.Map(busiestFirst(j.unjudged), func(b *madeBucket) Bucket { return b.Bucket })
	calls, doubtful := sharedCoverage(buckets)
	if b.Gaps = spansOf(calls.Gaps.Plus(doubtful...)); calls.Watermark > 0 {
		b.Watermark = moment(calls.Watermark)
	}

	for _, f := range m.feedsOf(l.Target) {
		j.feeds = append(j.feeds, f.status(at))
	}
	v := m.awaitSources(&b, l.Target, j.withCountQuotas(j.verdict()), at)
	b.Verdict, b.Phrases = at.phrased(v.findings...)
	b.Topics = v.topics
	return madeBoard{
		Board: b, ledger: l, pasts: pastsOf(slices.Concat(buckets, j.unjudged)), verdict: v.findings, caveats: in.caveats(&b, &j, calls, all),
		lastLoss: j.path.lastLoss(), asOf: j.moment.Until, someClients: in.seesOnlySomeClients(), evidence: lists.Map(j.incidents, in.evidenceOf),
	}
}

// judge works out the buckets and their incidents. If only some buckets are asked for, nothing beside them is judged.
func (in *boardInput) judge(places []store.Place) judgement {
	var buckets, unjudged []*madeBucket
	var incidents []madeIncident
	groups := in.readAll()
	for _, p := range places {
		if !in.wants(in.ledger.Series[p.Series].Buckets[p.Member]) {
			continue
		}
		if b := &groups[p.Series][p.Member]; in.isJudged(b) {
			buckets = append(buckets, b)
		} else {
			unjudged = append(unjudged, b)
		}
	}
	untied := in.tieScheduler(buckets)
	var asOf int64
	for _, b := range buckets {
		incidents, asOf = append(incidents, b.incidents...), earlier(asOf, b.asOf)
	}
	slices.SortStableFunc(buckets, func(a, b *madeBucket) int { return compareBuckets(&a.Bucket, &b.Bucket) })
	slices.SortStableFunc(incidents, func(a, b madeIncident) int {
		return cmp.Or(order.TrueFirst(a.Ongoing, b.Ongoing), b.Throttled-a.Throttled, b.Span.From.Compare(a.Span.From))
	})
	j := judgement{buckets: buckets, unjudged: unjudged, incidents: incidents, path: &in.path, horizon: in.frame.horizon, chosen: len(in.only) > 0}
	j.seen = time.Duration(in.frame.window.Seconds()) * time.Second
	j.from, j.moment = in.frame.judged.From, in.frame.momentOf(asOf)
	j.goingOn = wording.GoingOn{Live: in.frame.window.To >= in.frame.now.Unix() && !in.frame.now.IsZero(), AsOf: in.frame.window.To - 1}
	if j.chosen {
		j.path = new(launchPath)
		return j
	}
	j.unknownCost = in.refusalsOfUnknownCost()
	if n := len(untied); n > 0 {
		j.untied = &untied[n-1]
	}
	return j
}

// readAll works out the buckets of each series that is wanted. Studying one in detail is work enough for a core.
func (in *boardInput) readAll() [][]madeBucket {
	series := in.ledger.Series
	groups := make([][]madeBucket, len(series))
	read := func(i int) { groups[i] = in.read(series[i], in.gauges(series[i])) }
	var studied []int
	for i, s := range series {
		switch {
		case !slices.ContainsFunc(s.Buckets, in.wants):
		case in.detail && !s.Unused():
			in.analyses.of(s) // the map must not grow while it is shared
			studied = append(studied, i)
		default:
			read(i)
		}
	}
	if len(studied) > 1 {
		in.ledger.PutInOrder()
	}
	in.each(len(studied), func(i int) { read(studied[i]) })
	return groups
}

func (in *boardInput) wants(b quotas.Bucket) bool {
	return len(in.only) == 0 || b.Among(in.only)
}

// sharedCoverage returns what holds for all the buckets that any feed shows, and the further gaps of those
// that their totals do not prove safe.
func sharedCoverage(buckets []*madeBucket) (shared coverage.Coverage, doubtful span.Set) {
	for _, b := range buckets {
		switch {
		case b.calls.Watermark == 0:
			continue
		case shared.Watermark == 0:
			shared = b.calls
		}
		shared.Watermark, shared.Gaps = min(shared.Watermark, b.calls.Watermark), shared.Gaps.Within(b.calls.Gaps)
		if b.State.Severity() >= StateUnknown.Severity() {
			doubtful = doubtful.Plus(b.calls.Gaps...)
		}
	}
	return shared, doubtful
}

// gauges gathers what is known of each bucket of a series.
func (in *boardInput) gauges(s *store.Series) []gauge {
	window := in.frame.window
	minutes := s.Minutes(window)
	sums := level.TotalsOf(minutes)
	gauges, pasts := make([]gauge, len(s.Buckets)), make([]past, len(s.Buckets))
	if !s.Unused() {
		pasts = in.analyses.of(s).past.of(s, in.frame.held.From)
	}
	for member, b := range s.Buckets {
		g := gauge{
			frame: in.frame, series: s, member: member, bucket: b, limit: s.Limits[member], minutes: minutes[member], sum: sums[member],
			agreement: fit.Of(sums[:], member), calls: in.callsRead(b), totals: in.totalsRead(b), usage: in.usage,
			unclear: in.unbucketed.unclear, seesLaunches: in.seesLaunches, awaitsLaunches: in.awaitsLaunches,
			past: pasts[member], earlier: in.earlier[earlierKey{in.ledger.Target, b.ID}],
		}
		if g.filtered = in.frame.now.IsZero() && in.ledger.OnlyErrors() && g.sum.Observed == 0; g.filtered {
			g.calls = coverage.Coverage{}
		}
		g.undelivered = slices.ContainsFunc(in.feeds, func(f coverage.Feed) bool {
			return f.Shows&coverage.Calls != 0 && f.Current && f.Watermark > 0 && f.Watermark <= in.frame.judged.From
		})
		g.counted = coverage.Reconcile(in.usage.PerMinute(b.Actions, window), g.totals.Watermark, g.minutes, g.proved(), window)
		gauges[member] = g
	}
	return gauges
}

// read works out a series' buckets, by member.
func (in *boardInput) read(s *store.Series, gauges []gauge) []madeBucket {
	var who [bucket.MaxMembers]census
	if in.detail {
		who = censusOf(s, in.frame.window)
	}
	if !s.Buckets[0].HasLimit() {
		return []madeBucket{in.withoutLimit(&gauges[0], who[0])}
	}
	o, buckets := in.outlook(s, gauges), make([]madeBucket, len(gauges))
	for member := range gauges {
		g, ahead := &gauges[member], o
		b := g.count()
		if g.overloadUnread() {
			ahead = nil
		} else {
			b.Now = g.levelNow(&b.Bucket, ahead)
			b.Forecast, b.expected = g.forecast(&b.Bucket, ahead)
		}
		b.Fit, b.Fitted, b.misfit = in.fit(g, &b.Bucket)
		b.FitNote = in.frame.say(b.misfit)
		if c := who[member]; c != nil && g.sum.Demand > 0 {
			b.Callers = c.callers(in.callerNames(g, ahead))
		}
		b.incidents = in.incidents(g, b.Callers)
		b.partly, b.Headroom = g.partlyRead(b.incidents), in.headroom(g)
		b = g.withPresent(g.withRecurrence(b))
		// Anything may have begun in unread seconds, so a forecast that ends in them can show a throttle but not a calm.
		if b.Forecast.At.IsZero() && g.calls.Gaps.Holds(g.calls.Watermark-1) {
			b.Forecast, b.Now, ahead = Forecast{}, Level{}, nil
		}
		if b.SomeClients { // the others may have taken all the rest
			if b.Now.Min = 0; b.Forecast.At.IsZero() {
				b.Forecast, ahead = Forecast{}, nil
			}
		}
		b.State, b.note = g.state(&b.Bucket)
		b.Note, b.Spare = b.note.String(), g.spare(&b.Bucket)
		b.recent = g.recentLoad(&b.Bucket)
		if in.charted() && (b.Demand > 0 || b.State != StateIdle) {
			b.Points, b.Ahead, b.Step = g.chart(&b.Bucket, ahead)
		}
		if b.ID == quotas.FargateOnDemand && in.path.Estimated > 0 {
			b.EstimatedLaunches, b.DemandBasis = in.path.Estimated, Estimated
			b.untest()
		}
		buckets[member] = b
	}
	return buckets
}

// compareBuckets puts the worse first, and what is going on before what is over.
func compareBuckets(a, b *Bucket) int {
	soon := func(b *Bucket) int64 {
		if b.Forecast.At.IsZero() {
			return math.MaxInt64
		}
		return b.Forecast.At.Unix()
	}
	left := func(b *Bucket) float64 {
		if !b.Lowest.Known() {
			return 1
		}
		return b.Lowest.Value / b.Limit.Capacity
	}
	return cmp.Or(
		b.State.Severity()-a.State.Severity(),
		order.TrueFirst(a.Ongoing, b.Ongoing),
		cmp.Compare(b.Observed.Value, a.Observed.Value),
		cmp.Compare(soon(a), soon(b)),
		cmp.Compare(left(a), left(b)),
		cmp.Compare(float64(b.Demand)/b.Limit.Refill, float64(a.Demand)/a.Limit.Refill),
	)
}

// shareShown returns the share of CloudWatch's count that the feeds of calls showed.
func shareShown(buckets []*madeBucket) Figure {
	seen, counted := 0, 0
	for _, b := range buckets {
		seen, counted = seen+b.seen, counted+b.counted
	}
	if counted == 0 {
		return Figure{}
	}
	return Figure{float64(seen) / float64(counted), Estimated}
}

func (in *boardInput) vcpu(spot bool, code string) (vcpu VCPU) {
	if inUse, ok := in.usage.VCPUsAt(spot, in.frame.window.To); ok {
		vcpu.InUse = Figure{inUse, Estimated}
	}
	if quota, ok := in.ledger.Values[code]; ok {
		vcpu.Quota = Figure{quota.Amount, Observed}
	}
	return vcpu
}
