package model_test

import (
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func usage(action string, perMinute ...int) (all []model.Usage) {
	for minute, n := range perMinute {
		all = append(all, model.Usage{Target: sim.Target, Minute: at(60 * float64(minute)), Action: action, Calls: n})
	}
	return all
}

func totalsOnly(action string, perMinute ...int) *model.Snapshot {
	m := model.New(model.Options{})
	m.Add(model.Batch{Usage: usage(action, perMinute...)})
	return m.Snapshot(model.View{})
}

// delivery is a batch from a healthy feed that has read from 0 up to a watermark.
func delivery(shows model.Shows, watermark float64, records []model.Call) model.Batch {
	name := "cloudtrail"
	if shows == model.ShowsTotals {
		name = "cloudwatch"
	}
	feed := model.Feed{Name: name, Target: sim.Target, Shows: shows, Health: model.Live, Watermark: at(watermark), Heard: at(watermark)}
	return model.Batch{Feed: feed, Calls: records, Covered: span(0, watermark)}
}

func liveSnapshot(now float64, batches ...model.Batch) *model.Snapshot {
	m := model.New(model.Options{})
	for _, b := range batches {
		m.Add(b)
	}
	return m.Snapshot(model.View{Now: at(now), Window: model.Span{From: at(0)}, ChartSpan: 10 * time.Minute})
}

func TestMinuteTotalsAlone(t *testing.T) {
	for want, perMinute := range map[model.State][]int{
		model.StateOK:      {20, 25, 20},
		model.StateUnknown: {30, 30, 30}, // two minutes' calls could meet at their boundary
		model.StateAtRisk:  {10, 1251, 10},
	} {
		b := bucket(t, totalsOnly("ListClusters", perMinute...), "cluster-read")
		equal(t, "state", b.State, want)
		equal(t, "basis", b.DemandBasis, model.Estimated)
		equal(t, "anything else known", b.Observed.Known() || b.Modelled.Known() || b.Lowest.Known() || b.Now.Basis != model.Unknown, false)
	}
	between(t, "trend", bucket(t, totalsOnly("ListClusters", 600, 660, 720, 780), "cluster-read").Trend.Value, 0.99, 1.01)
	equal(t, "launches", bucket(t, totalsOnly("RunTask", 30), quotas.FargateOnDemand).State, model.StateUnknown)
}

func TestTotalsFillGapsAndAreNeverAddedToCalls(t *testing.T) {
	trail := delivery(model.ShowsCalls, 180, append(calls(10, "ListClusters", 5), calls(10, "ListClusters", 125)...))
	totals := delivery(model.ShowsTotals, 180, nil)
	totals.Usage = usage("ListClusters", 10, 500, 10)

	s := liveSnapshot(180, trail, totals)
	equal(t, "demand with no gap", bucket(t, s, "cluster-read").Demand, 20)
	between(t, "coverage", s.Boards[0].Coverage.Value, 0.03, 0.04)
	equal(t, "state with calls missing", s.State, model.StateUnknown)

	trail.Gaps = []model.Span{span(60, 120)}
	s = liveSnapshot(180, trail, totals)
	equal(t, "demand with a gap", bucket(t, s, "cluster-read").Demand, 520)
	equal(t, "coverage outside the gap", s.Boards[0].Coverage.Value, 1)
	equal(t, "point in the gap", bucket(t, s, "cluster-read").Points[600-90].Basis, model.Estimated)
}

func TestATotalThatMayStillGrowHidesNoShortfall(t *testing.T) {
	queue := delivery(model.ShowsCalls, 240, append(calls(10, "ListTasks", 5), calls(90, "ListTasks", 185)...))
	totals := delivery(model.ShowsTotals, 120, nil)
	totals.Usage = usage("ListTasks", 20, 0, 0, 90)
	equal(t, "share of the calls that is shown", liveSnapshot(240, queue, totals).Boards[0].Coverage.Value, 0.5)
}

func TestNothingLooksHealthyUnlessItIsKnown(t *testing.T) {
	with := func(edit func(*model.Batch)) model.Batch {
		b := delivery(model.ShowsCalls, 600, calls(1, "ListClusters", 5))
		edit(&b)
		return b
	}
	tests := []struct {
		name  string
		now   float64
		batch model.Batch
		want  model.State
	}{
		{"healthy", 700, with(func(*model.Batch) {}), model.StateOK},
		{"answers with nothing", 700, with(func(b *model.Batch) { b.Calls = nil }), model.StateIdle},
		{"stale", 700, with(func(b *model.Batch) { b.Feed.Health = model.Stale }), model.StateUnknown},
		{"silent", 900, with(func(*model.Batch) {}), model.StateUnknown},
		{"denied", 700, with(func(b *model.Batch) { b.Feed.Health, b.Calls, b.Covered = model.Denied, nil, model.Span{} }), model.StateUnknown},
		{"loading", 700, with(func(b *model.Batch) { b.Feed.Health, b.Covered = model.Loading, span(300, 600) }), model.StateUnknown},
		{"gap", 700, with(func(b *model.Batch) { b.Gaps = []model.Span{span(100, 110)} }), model.StateUnknown},
		{"no reads", 700, with(func(b *model.Batch) { b.Feed.Shows |= model.NoReads }), model.StateUnknown},
		{"cannot look back", 700, with(func(b *model.Batch) { b.Feed.Shows |= model.NoLookBack; b.Covered = span(300, 600) }), model.StateUnknown},
		{"listens to clients", 700, with(func(b *model.Batch) { b.Feed.Shows |= model.NoLookBack | model.OptIn; b.Covered = span(300, 600) }), model.StateUnknown},
	}
	for _, tt := range tests {
		equal(t, tt.name, liveSnapshot(tt.now, tt.batch).State, tt.want)
	}
	equal(t, "no feed", liveSnapshot(700).State, model.StateUnknown)
	equal(t, "no input", snapshotOf().State, model.StateUnknown)

	signedOut := model.Batch{Feed: model.Feed{
		Name: "cloudtrail", Profile: "old", Target: model.Target{Region: sim.Target.Region}, Shows: model.ShowsCalls, Health: model.Stale,
	}}
	s := liveSnapshot(700, with(func(*model.Batch) {}), signedOut)
	equal(t, "one profile of two fails", s.State, model.StateUnknown)
	says(t, s.Verdict, "profile old")
}

func TestStormIsProjectedAcrossTheLag(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(sim.Caller{Action: "ListServices", When: sim.Even(0, sim.Never, sim.Flat(20.1))})
	// By the watermark the bucket has lost 60 tokens. The trickle after it is not the storm easing.
	b := bucket(t, liveSnapshot(720, delivery(model.ShowsCalls, 600, append(account.Advance(600), calls(3, "ListServices", 650)...))), "service-read")
	equal(t, "basis", b.Now.Basis, model.Projected)
	between(t, "level", b.Now.Tokens, 24, 32)
	between(t, "seconds to the first throttle", b.Forecast.At.Sub(at(720)).Seconds(), 240, 320)
	equal(t, "point before the watermark", b.Points[600-121].Basis, model.Observed)
	equal(t, "point after it", b.Points[600-120].Basis, model.Projected)
	equal(t, "points ahead", len(b.Ahead), 600)
	between(t, "level drawn where the trickle alone would leave more", b.Points[650-120].Tokens, 30, 40)
}

func TestAWindowEndsWhenItIsAskedToOrNow(t *testing.T) {
	m := mirrorWith(delivery(model.ShowsCalls, 600, calls(1, "ListServices", 10)))
	for asked, want := range map[float64]float64{300: 300, 9000: 700} {
		equal(t, "end", m.Snapshot(model.View{Now: at(700), Window: span(0, asked)}).Window.To.Unix(), at(want).Unix())
	}
}

func TestSpareRefillIsWhatTheLastMinutesLeave(t *testing.T) {
	steady := evenly(5, 600, 0, func(seconds float64) []model.Call { return calls(1, "ListServices", seconds) })
	between(t, "refill", bucket(t, liveSnapshot(600, delivery(model.ShowsCalls, 600, steady)), "service-read").Spare.Refill, 14.9, 15.1)
}

func TestLongRunKeepsTotalsAndIncidentsAfterTheSecondsGo(t *testing.T) {
	m := model.New(model.Options{})
	m.Add(delivery(model.ShowsCalls, 60, withIDs("x", append(calls(110, "ListServices", 30), throttled(calls(90, "ListServices", 30))...))))
	view := func(now float64) model.View {
		m.Add(delivery(model.ShowsCalls, now, nil))
		m.Expire(at(now))
		return model.View{Now: at(now), Window: model.Span{From: at(0)}}
	}
	for now := 120.0; now < 3600; now += 60 {
		view(now)
	}
	m.Add(delivery(model.ShowsCalls, 3600, withIDs("x", calls(4, "ListServices", 30))))

	s := m.Snapshot(view(3600))
	equal(t, "demand", bucket(t, s, "service-read").Demand, 200)
	equal(t, "too late", s.Input.TooLate, 4)
	says(t, strings.Join(s.Warnings, " "), "4 calls arrived too late")
	equal(t, "culprit", onlyIncident(t, s).Culprit, "app")
	says(t, onlyIncident(t, s).Fix, "200-call")

	b := bucket(t, m.Snapshot(view(26*3600)), "service-read")
	equal(t, "demand after a day", b.Demand, 0)
	equal(t, "total demand", b.TotalDemand, 200)
	equal(t, "total throttles", b.TotalObserved, 90)
}

func TestTotalsAheadOfTheCallsWarnOfAStorm(t *testing.T) {
	for lastMinute, want := range map[int]model.State{500: model.StateOK, 3600: model.StateAtRisk} {
		totals := delivery(model.ShowsTotals, 180, nil)
		totals.Usage = usage("ListServices", 1, 0, lastMinute)
		b := bucket(t, liveSnapshot(200, delivery(model.ShowsCalls, 60, calls(1, "ListServices", 5)), totals), "service-read")
		equal(t, "state", b.State, want)
		equal(t, "level known", b.Now.Basis != model.Unknown, want == model.StateOK)
		equal(t, "demand", b.Demand, 1)
	}
}

func TestASharedFeedMakesUpForADenialOnlyWhereItHasRecords(t *testing.T) {
	denied := model.Batch{Feed: model.Feed{Name: "cloudtrail", Target: sim.Target, Shows: model.ShowsCalls, Health: model.Denied}}
	for account, want := range map[string]model.State{sim.Target.Account: model.StateOK, "111122223333": model.StateUnknown} {
		shared := delivery(model.ShowsCalls, 100, edited(calls(1, "ListTasks", 5), func(_ int, c *model.Call) { c.Target.Account = account }))
		shared.Feed.Name, shared.Feed.Target = "s3://trail", model.Target{}
		equal(t, "state with records of "+account, liveSnapshot(100, denied, shared).State, want)
	}
}

func TestWhatWasAskedForAndNoSourceHoldsIsUnknown(t *testing.T) {
	const otherAccount = "111122223333"
	here, there := sim.Target, model.Target{Account: sim.Target.Account, Region: "eu-west-1"}
	for name, c := range map[string]struct {
		source        model.Target
		asked, served []model.Target
		unknown       model.Target
	}{
		"a Region that no feed reads":     {source: here, asked: []model.Target{here, there}, unknown: there},
		"a Region that the trail lacks":   {asked: []model.Target{here, there}, unknown: there},
		"an account that the trail lacks": {asked: []model.Target{here, {Account: otherAccount, Region: here.Region}}, unknown: model.Target{Account: otherAccount, Region: here.Region}},
		"a Region with no ECS calls":      {asked: []model.Target{here, there}, served: []model.Target{there}},
		"the reader's own account": {
			asked: []model.Target{{Account: otherAccount, Region: here.Region}, {Account: otherAccount, Region: there.Region}}, served: []model.Target{there},
		},
	} {
		trail := delivery(model.ShowsCalls, 100, calls(1, "ListTasks", 5))
		trail.Feed.Target, trail.Served = c.source, c.served
		batches := []model.Batch{trail}
		for _, target := range c.asked {
			batches = append(batches, model.Batch{Feed: model.Feed{Name: "quotas", Target: target, Health: model.Done}})
		}
		s := liveSnapshot(100, batches...)
		if c.unknown == (model.Target{}) {
			equal(t, name+": state", s.State, model.StateOK)
			equal(t, name+": warnings", len(s.Warnings), 0)
			continue
		}
		equal(t, name+": state", s.State, model.StateUnknown)
		equal(t, name+": worst", s.Boards[0].Target, c.unknown)
		equal(t, name+": the other", s.Boards[1].State, model.StateOK)
		says(t, s.Warnings[0], "No source shows", c.unknown.Account, c.unknown.Region)
	}
}

func TestASourceIsSilentOnlyAboutWhatItHolds(t *testing.T) {
	const otherAccount = "111122223333"
	here, there := sim.Target, model.Target{Account: sim.Target.Account, Region: "eu-west-1"}
	otherHere, otherThere := model.Target{Account: otherAccount, Region: here.Region}, model.Target{Account: otherAccount, Region: there.Region}
	some := calls(1, "ListTasks", 5)
	for name, c := range map[string]struct {
		source, unknown model.Target
		calls           []model.Call
		asked, served   []model.Target
		beside          model.Feed
	}{
		"totals that are denied": {
			calls: some, asked: []model.Target{here, there}, unknown: there,
			beside: model.Feed{Name: "cloudwatch", Target: there, Shows: model.ShowsTotals, Health: model.Denied},
		},
		"a queue with no message": {
			calls: some, asked: []model.Target{here, there}, unknown: there,
			beside: model.Feed{Name: "sqs", Shows: model.ShowsCalls | model.NoLookBack, Health: model.Done},
		},
		"one account's trail of one Region": {
			calls: some, asked: []model.Target{here, there, otherHere, otherThere}, served: []model.Target{there, otherHere}, unknown: otherThere,
		},
		"no call in any":           {asked: []model.Target{here, there}, unknown: there},
		"another account's prefix": {source: model.Target{Account: here.Account}, calls: some, asked: []model.Target{otherHere, otherThere}, served: []model.Target{there}},
	} {
		trail := delivery(model.ShowsCalls, 100, c.calls)
		trail.Feed.Target, trail.Served = c.source, c.served
		batches := []model.Batch{trail, {Feed: c.beside}}
		for _, target := range c.asked {
			batches = append(batches, model.Batch{Feed: model.Feed{Name: "quotas", Target: target, Health: model.Done}})
		}
		s := liveSnapshot(100, batches...)
		if c.unknown == (model.Target{}) {
			equal(t, name+": state", s.State, model.StateOK)
			continue
		}
		equal(t, name+": state", s.State, model.StateUnknown)
		equal(t, name+": worst", s.Boards[0].Target, c.unknown)
	}
}

func TestTheHistoryOfOneRegionDoesNotMakeAnotherOK(t *testing.T) {
	here, there := sim.Target, model.Target{Account: sim.Target.Account, Region: "eu-west-1"}
	for name, unread := range map[string]model.Batch{
		"a queue with nothing new": {Feed: model.Feed{Name: "sqs", Shows: model.ShowsCalls | model.NoLookBack, Health: model.Done}, Served: []model.Target{here}},
		"a log group of its own":   {Feed: model.Feed{Name: "logs", Target: here, Shows: model.ShowsCalls, Health: model.Denied}},
	} {
		s := liveSnapshot(100, unread,
			model.Batch{Calls: calls(1, "ListTasks", 5), Partial: true},
			model.Batch{Feed: model.Feed{Target: here, Shows: model.ShowsCalls}, Covered: span(0, 100)},
			model.Batch{Feed: model.Feed{Name: "quotas", Target: here, Health: model.Done}},
			model.Batch{Feed: model.Feed{Name: "quotas", Target: there, Health: model.Done}})
		equal(t, name+": state", s.State, model.StateUnknown)
		equal(t, name+": worst", s.Boards[0].Target, there)
	}
}

func TestOldCallsFromAQueueAreReturnedForRecording(t *testing.T) {
	for shows, want := range map[model.Shows]int{model.ShowsCalls: 0, model.ShowsCalls | model.NoLookBack: 1} {
		m := model.New(model.Options{Window: model.Span{From: at(1000)}})
		equal(t, "calls returned", len(m.Add(delivery(shows, 1100, calls(1, "ListTasks", 5))).Calls), want)
	}
}

func TestSavedTotalsSpeakForTheSecondsBeforeTheFirstCall(t *testing.T) {
	m := mirrorOf(calls(1, "ListServices", 59), calls(1, "ListServices", 119))
	m.Add(model.Batch{Usage: usage("ListServices", 3000, 1)})
	equal(t, "state", m.Snapshot(model.View{}).State, model.StateAtRisk)
}

func TestAnIncidentIsGoingOnNowOnlyIfItWasHeardOfLately(t *testing.T) {
	trail := delivery(model.ShowsCalls, 600, throttled(calls(30, "ListServices", 599)))
	says(t, liveSnapshot(780, trail).Verdict, "Throttling is still going on.")
	says(t, liveSnapshot(1200, trail).Verdict, "Throttling was still going on at "+at(599).Format(time.TimeOnly))
}

func TestAnIncidentWasGoingOnOnlyAsFarAsItWasRead(t *testing.T) {
	m := model.New(model.Options{})
	m.Add(delivery(model.ShowsCalls, 600, throttled(calls(30, "ListServices", 599))))
	says(t, m.Snapshot(model.View{Now: at(710), Window: span(0, 700)}).Verdict, "Throttling was still going on at "+at(599).Format(time.TimeOnly))
}

func TestACalmForecastSaysWhenItsWindowIsShort(t *testing.T) {
	for length, short := range map[float64]bool{120: true, 596: false} {
		verdict := liveSnapshot(length, delivery(model.ShowsCalls, length, calls(1, "ListServices", 60))).Verdict
		says(t, verdict, "No throttling is expected")
		equal(t, verdict, strings.Contains(verdict, "rests on only 2 minutes of data"), short)
		equal(t, verdict, strings.Contains(verdict, "misses"), short)
	}
}

func TestOnDemandIsUnknownWhileAFeedAwaitsLaunches(t *testing.T) {
	for name, c := range map[string]struct {
		awaits bool
		health model.Health
		beside model.Shows
		want   model.State
	}{
		"read":                   {false, model.Live, model.ShowsCalls, model.StateIdle},
		"awaited":                {true, model.Live, model.ShowsCalls, model.StateUnknown},
		"never coming":           {true, model.Denied, model.ShowsCalls, model.StateIdle},
		"shown by another's too": {true, model.Live, model.ShowsCalls | model.ShowsLaunches, model.StateIdle},
	} {
		trail, other := delivery(model.ShowsCalls, 600, calls(1, "ListClusters", 5)), delivery(c.beside, 600, nil)
		trail.Feed.AwaitsLaunches, trail.Feed.Health, other.Feed.Name = c.awaits, c.health, "logs"
		s := liveSnapshot(605, trail, other)
		equal(t, name, bucket(t, s, quotas.FargateOnDemand).State, c.want)
		equal(t, name+": Spot", bucket(t, s, quotas.FargateSpot).State, model.StateIdle)
	}
}
