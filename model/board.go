package model

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"

	"github.com/headroom/headroom/quotas"
)

// boardMaker fills in one board.
type boardMaker struct {
	*viewer
	ledger *ledger
	detail bool
	Board
	usage  *usageBook
	totals sight
	asides
	seen, counted int // calls shown by the feeds and counted by CloudWatch, over minutes that both cover
}

func (v *viewer) board(l *ledger, detail bool) Board {
	m := &boardMaker{viewer: v, ledger: l, detail: detail, usage: v.usageOf(l), totals: v.sightOfTotals(l)}
	m.Target, m.Profile = v.Privacy.target(l.target), v.Privacy.Text(v.profileOf(l))
	m.SeesLaunches = l.seesLaunches || len(v.feedsOf(l.target, func(s Shows) bool { return s&ShowsLaunches != 0 })) > 0
	m.countAside()

	gauges := make([][]Bucket, len(l.series))
	for i, s := range l.series {
		gauges[i] = m.gauges(s)
	}
	for _, p := range v.layout.places {
		m.Buckets = append(m.Buckets, gauges[p.series][p.lane])
	}
	slices.SortStableFunc(m.Buckets, func(a, b Bucket) int { return compareBuckets(&a, &b) })
	slices.SortStableFunc(m.Incidents, func(a, b Incident) int {
		return cmp.Or(b.Throttled-a.Throttled, b.Span.From.Compare(a.Span.From))
	})
	if m.State = m.Buckets[0].State; len(m.UnmappedThrottled) > 0 {
		m.State = StateThrottled
	}

	calls := v.sightOfCalls(l, l.series[launchSeries].buckets[apiLane])
	if calls.watermark > 0 {
		m.Watermark = moment(calls.watermark)
	}
	for _, gap := range calls.gaps {
		m.Gaps = append(m.Gaps, gap.span())
	}
	if m.counted > 0 {
		m.Coverage = Figure{float64(m.seen) / float64(m.counted), Estimated}
	}
	m.OnDemandVCPU, m.SpotVCPU = m.vcpu(0, quotas.OnDemandVCPUCode), m.vcpu(1, quotas.SpotVCPUCode)
	m.Verdict = m.verdict()
	m.warn(calls)
	return m.Board
}

// compareBuckets puts the worse first.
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
		cmp.Compare(b.Observed.Value, a.Observed.Value),
		cmp.Compare(soon(a), soon(b)),
		cmp.Compare(left(a), left(b)),
		cmp.Compare(float64(b.Demand)/b.Limit.Refill, float64(a.Demand)/a.Limit.Refill),
	)
}

func sumValues[K comparable](m map[K]int) (total int) {
	for _, n := range m {
		total += n
	}
	return total
}

func (m *boardMaker) vcpu(kind int, code string) VCPU {
	vcpu := VCPU{InUse: m.usage.vcpusAt(kind, m.window.to)}
	if quota, ok := m.ledger.values[code]; ok {
		vcpu.Quota = Figure{quota.Amount, Observed}
	}
	return vcpu
}

// gauges fills in a series' buckets, by lane, and adds its incidents to the board.
func (m *boardMaker) gauges(s *series) []Bucket {
	minutes := s.minutes(m.window)
	sums := totalsOf(minutes)
	gauges := make([]gauge, len(s.buckets))
	for lane, b := range s.buckets {
		gauges[lane] = gauge{
			boardMaker: m, series: s, lane: lane, minutes: minutes[lane], sums: sums,
			calls: m.sightOfCalls(m.ledger, b), bucket: Bucket{Bucket: b},
		}
		for _, key := range incidentsIn(slices.Values(minutes[lane]), lane) {
			m.Incidents = append(m.Incidents, m.incident(m.ledger, s, key, m.detail))
		}
	}
	// A feed may show launches and no calls, so the lane that sees most sets the history.
	best := slices.MaxFunc(gauges, func(a, b gauge) int { return cmp.Compare(a.calls.watermark, b.calls.watermark) })
	var o *outlook
	if m.detail || !farFromLimits(s.limits, minutes) {
		o = m.outlookOf(s, best.calls)
	}
	var census [maxLanes]*census
	if m.detail {
		census = s.census(m.window)
	}
	buckets := make([]Bucket, len(gauges))
	for lane := range gauges {
		buckets[lane] = gauges[lane].fill(o, census[lane])
	}
	return buckets
}

// farFromLimits reports whether traffic is so light that a board out of focus needs no forecast for it.
func farFromLimits(limits []quotas.Limit, minutes [maxLanes][]summary) bool {
	for lane, limit := range limits {
		for _, m := range minutes[lane] {
			if m.trouble != nil || float64(m.lowest) < 0.85*limit.Capacity || float64(m.demand) > 0.25*60*limit.Refill {
				return false
			}
		}
	}
	return true
}

// outlookOf returns a series' forecast, or nil if it has no calls to learn from.
func (m *boardMaker) outlookOf(s *series, calls sight) *outlook {
	if !calls.fresh || len(s.blocks) == 0 {
		return nil
	}
	history := interval{max(calls.watermark-learnFrom, m.secondsFrom, m.held.from), calls.watermark}
	for _, iv := range calls.covered {
		if iv.holds(history.to - 1) {
			history = history.clip(iv) // a gap would look like callers stopping
		}
	}
	if history.seconds() < leastHistory || len(s.within(history)) == 0 {
		return nil
	}
	if o := s.outlook; o != nil && o.horizon == m.horizon {
		same := o.version == s.version && o.history == history && o.now == m.window.to && (o.hasPaths() || !m.charted())
		// Boards out of focus are forecast every so often, and not all at once.
		const every = 15
		turn := int64(crc32.ChecksumIEEE([]byte(m.ledger.target.Account + m.ledger.target.Region)))
		recent := o.now <= m.window.to && (o.now+turn)/every == (m.window.to+turn)/every
		if same || (recent && !m.detail) {
			return o
		}
	}
	s.outlook = s.project(history, m.window.to, m.horizon)
	if !m.charted() {
		s.outlook.forgetPaths()
	}
	return s.outlook
}

// charted reports whether the board's buckets get Points.
func (m *boardMaker) charted() bool { return m.detail && m.History > 0 }
