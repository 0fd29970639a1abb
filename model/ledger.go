package model

import (
	"slices"

	"github.com/headroom/headroom/quotas"
)

// place is where in a ledger a bucket is.
type place struct{ series, lane int }

// layout groups the buckets into series. It is the same for every account and Region.
type layout struct {
	places   []place // in catalogue order
	byAction map[string]place
	series   int
}

// launchSeries is the group that a RunTask draws on.
const launchSeries = 0

func newLayout(buckets []quotas.Bucket) layout {
	l := layout{byAction: map[string]place{}, series: launchSeries + 1}
	launchLanes := map[quotas.ID]int{
		quotas.FargateRunTask: runTaskLane, quotas.FargateOnDemand: onDemandLane, quotas.FargateSpot: spotLane,
	}
	apiBucket := quotas.ClusterResourceModify
	for _, b := range buckets {
		if slices.Contains(b.Actions, "RunTask") && !b.ID.Fargate() {
			apiBucket = b.ID
		}
	}
	launchLanes[apiBucket] = apiLane
	for _, b := range buckets {
		lane, tied := launchLanes[b.ID]
		p := place{launchSeries, lane}
		if !tied {
			p = place{l.series, apiLane}
			l.series++
		}
		l.places = append(l.places, p)
		for _, action := range b.Actions {
			l.byAction[action] = p
		}
	}
	return l
}

// ledger is everything held for one account and Region.
type ledger struct {
	target Target
	series []*series
	aside  timeline // calls that also count outside the buckets
	usage  usageBook
	values quotas.Values
	// owned is the time for which a feed of counts speaks alone.
	owned        intervals
	posted       int // records that count
	seesLaunches bool
}

func (m *Mirror) ledgerOf(t Target) *ledger {
	l := m.ledgers[t]
	if l == nil {
		l = m.newLedger(t)
		m.ledgers[t] = l
	}
	return l
}

func (m *Mirror) newLedger(t Target) *ledger {
	l := &ledger{target: t, series: make([]*series, m.layout.series)}
	for i := range l.series {
		l.series[i] = new(series)
	}
	m.setQuotas(l, nil)
	return l
}

func (m *Mirror) setQuotas(l *ledger, values quotas.Values) {
	l.values = values
	grouped := make([][]quotas.Bucket, len(l.series))
	grouped[launchSeries] = make([]quotas.Bucket, maxLanes)
	for i, b := range m.rules.Buckets(l.target.Account, l.target.Region, values) {
		if p := m.layout.places[i]; p.series == launchSeries {
			grouped[p.series][p.lane] = b
		} else {
			grouped[p.series] = []quotas.Bucket{b}
		}
	}
	for i, s := range l.series {
		s.setLimits(grouped[i], m.rules.PodsPerSecond)
	}
}

func (l *ledger) hasCalls() bool { return l.posted > 0 || l.seesLaunches }

// post counts calls, or takes them back if count is negative.
func (l *ledger) post(at stamp, t *trait, session uint32, count int) {
	if t.yieldsToCounts() && l.owned.holds(at.second()) {
		return
	}
	l.posted += count
	if t.series != nil {
		t.series.add(at, t, session, count)
	}
	if t.aside {
		l.aside.add(at, t, 0, count)
	}
}

// own gives iv over to a feed of counts, taking back what other feeds put there.
func (l *ledger) own(iv interval) {
	takeBack := func(tl *timeline, add func(stamp, *trait, uint32, int)) {
		for _, b := range tl.within(iv) {
			for _, t := range slices.Clone(b.tallies) {
				if at := stamp(b.minute*60*stampsPerSecond) + stamp(t.at); t.trait.yieldsToCounts() && iv.holds(at.second()) {
					add(at, t.trait, t.session, -int(t.count))
				}
			}
		}
	}
	for _, s := range l.series {
		takeBack(&s.timeline, s.add)
	}
	takeBack(&l.aside, l.aside.add)
	l.owned = l.owned.plus(iv)
}
