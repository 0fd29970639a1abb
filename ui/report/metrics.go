package report

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/headroom/headroom/internal/order"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/present"
)

// maxTargets bounds the label sets, since accounts and Regions come from the data.
// Those in trouble come first; see chooseTargets.
const maxTargets = 1000

// unmappedLabel stands for all the actions with no published limit, whichever bucket they are found to draw on.
const unmappedLabel = "(unmapped)"

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("headroom_"+name, help, labels, nil)
}

func describeTarget(name, help string, more ...string) *prometheus.Desc {
	return describe(name, help, append([]string{"account", "region"}, more...)...)
}

func describeBucket(name, help string, more ...string) *prometheus.Desc {
	return describeTarget(name, help, append([]string{"bucket"}, more...)...)
}

var (
	capacityDesc     = describeBucket("bucket_capacity", "Tokens that the bucket holds when it is full: its burst size.")
	refillDesc       = describeBucket("bucket_refill_per_second", "Tokens that AWS adds to the bucket each second: its refill rate.")
	estimatedDesc    = describeBucket("bucket_limit_estimated", "1 if AWS publishes no limit for the bucket, so that its capacity and refill are estimated from its throttles. Absent otherwise.")
	stateDesc        = describeBucket("bucket_state", "Always 1. The state label says which state the bucket is in.", "state")
	tokensDesc       = describeBucket("bucket_tokens", "Estimated tokens in the bucket now, projected from the last calls that were read. Absent when not known.")
	lowestDesc       = describeBucket("bucket_tokens_lowest", "Fewest tokens that the bucket had in the trailing window. Absent when not known.")
	headroomDesc     = describeBucket("bucket_headroom_ratio", "How many times the trailing window's traffic the bucket would hold. Under 1, it runs out of tokens. Absent when idle or not known.")
	demandDesc       = describeBucket("demand_total", "Tokens that calls asked for, throttled calls included. Absent until a source shows calls.")
	throttledDesc    = describeBucket("throttled_total", "Calls that AWS throttled. Absent until a source shows which calls were throttled.")
	lastThrottleDesc = describeBucket("last_throttle_timestamp_seconds", "Unix time at which AWS last throttled a call. Absent if it throttled none in the trailing window.")
	toThrottleDesc   = describeBucket("seconds_to_throttle", "Seconds until throttling is expected. +Inf if none is expected, and absent if there is no forecast.")
	chanceDesc       = describeBucket("throttle_chance", "Chance of throttling within the forecast's horizon, from 0 to 1. Absent if there is no forecast.")

	accountDesc   = describe("account_info", "Always 1. The name label is the account's alias, or else its profile, or else its ID.", "account", "name")
	optionalDesc  = describe("source_optional_denied", "1 if the source is down only because an optional permission is missing. Absent otherwise.", "source")
	sourceUpDesc  = describe("source_up", "1 if the source has loaded and answers for every account and Region, else 0.", "source")
	sourceLagDesc = describe("source_lag_seconds", "Seconds by which the source's data is behind the clock, in the account and Region where it is furthest behind.", "source")
	feedUpDesc    = describe("feed_up", "1 if the source has loaded and answers for this account and Region, else 0.", "source", "account", "region")
	droppedDesc   = describe("targets_dropped", "Pairs of account and Region that are left out to limit the number of series. Those in trouble are left out last.")
)

// NewCollector returns the metrics of a live run. Each scrape takes one snapshot,
// whose window should trail the clock by more than the sources' worst delay.
func NewCollector(snapshot func() *model.Snapshot) prometheus.Collector {
	return &collector{snapshot: snapshot, counters: map[model.Target]map[quotas.ID]counters{}}
}

type collector struct {
	snapshot func() *model.Snapshot

	mu       sync.Mutex
	exported map[model.Target]bool // in the last scrape
	// counters outlast a target's place in the scrape, so that none has fallen when it returns.
	counters map[model.Target]map[quotas.ID]counters
}

// counters are high-water marks, since late data can move a call from one bucket to another.
// Each appears once its value is known, and then stays.
type counters struct {
	demand, throttled       int
	hasDemand, hasThrottled bool
}

// Describe sends nothing, since which series exist depends on the data.
func (c *collector) Describe(chan<- *prometheus.Desc) {}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.snapshot()
	kept := c.chooseTargets(s.Boards)
	for _, board := range kept {
		if c.counters[board.Target] == nil {
			c.counters[board.Target] = map[quotas.ID]counters{}
		}
		marks := c.counters[board.Target]
		for _, b := range board.Buckets {
			if !b.IsUnlisted() { // such buckets come and go, and their throttles count under unmappedLabel
				marks[b.ID] = marks[b.ID].raise(b)
			}
			collectBucket(out, s.Now, board.Target, b, marks[b.ID])
		}
		marks[unmappedLabel] = marks[unmappedLabel].raiseUnmapped(board)
		collectUnmapped(out, board, marks[unmappedLabel])
		whole := readWhole(board, s.Feeds)
		collectLaunches(out, board, whole)
		collectServices(out, board, whole)
	}
	out <- prometheus.MustNewConstMetric(droppedDesc, prometheus.GaugeValue, float64(len(s.Boards)-len(kept)))
	collectNames(out, kept)
	collectFeeds(out, s)
}

// chooseTargets returns the boards to export: those in trouble, worst first, and then the others.
// Among equals the last scrape's keep their place, so that series do not come and go.
func (c *collector) chooseTargets(boards []model.Board) (kept []model.Board) {
	ranked := make([]*model.Board, len(boards))
	for i := range boards {
		ranked[i] = &boards[i]
	}
	slices.SortStableFunc(ranked, func(a, b *model.Board) int {
		return cmp.Or(trouble(b)-trouble(a), order.TrueFirst(c.exported[a.Target], c.exported[b.Target]))
	})
	c.exported = map[model.Target]bool{}
	for _, board := range ranked {
		if len(kept) < maxTargets && !c.exported[board.Target] { // masking can give two accounts one name
			c.exported[board.Target], kept = true, append(kept, *board)
		}
	}
	return kept
}

// trouble is above 0 for a board on which an alert may fire for something that was seen, and higher the worse that is.
func trouble(b *model.Board) int {
	switch {
	case b.State == model.StateThrottled:
		return 3
	case b.State == model.StateAtRisk:
		return 2
	case present.UnsuccessfulLaunches(b)+present.ServiceThrottles(b) > 0:
		return 1
	}
	return 0
}

// collectNames gives each account one name, so that a query can join on it.
func collectNames(out chan<- prometheus.Metric, boards []model.Board) {
	names := map[string]string{}
	for _, b := range boards {
		if name := cmp.Or(b.Alias, b.Profile); names[b.Target.Account] == "" || (name != "" && name < names[b.Target.Account]) {
			names[b.Target.Account] = name
		}
	}
	for account, name := range names {
		out <- prometheus.MustNewConstMetric(accountDesc, prometheus.GaugeValue, 1, account, cmp.Or(name, account))
	}
}

func (c counters) raise(b model.Bucket) counters {
	known := b.State != model.StateUnknown && b.DemandBasis == model.Observed
	return counters{
		demand: max(c.demand, b.TotalDemand), throttled: max(c.throttled, b.TotalObserved),
		hasDemand:    c.hasDemand || b.TotalDemand > 0 || known,
		hasThrottled: c.hasThrottled || b.TotalObserved > 0 || b.Observed.Known(),
	}
}

// raiseUnmapped starts the counter at 0 as soon as any bucket's does, since increase() misses a series' first value.
func (c counters) raiseUnmapped(board model.Board) counters {
	c.throttled = max(c.throttled, board.TotalUnmappedThrottled)
	c.hasThrottled = c.hasThrottled || c.throttled > 0 || slices.ContainsFunc(board.Buckets, func(b model.Bucket) bool { return b.Observed.Known() })
	return c
}

func collectUnmapped(out chan<- prometheus.Metric, board model.Board, totals counters) {
	if totals.hasThrottled {
		out <- prometheus.MustNewConstMetric(throttledDesc, prometheus.CounterValue, float64(totals.throttled),
			board.Target.Account, board.Target.Region, unmappedLabel)
	}
	if last := board.LastUnmappedThrottle; !last.IsZero() {
		sendGauge(out, lastThrottleDesc, float64(last.Unix()), board.Target, unmappedLabel)
	}
}

func collectBucket(out chan<- prometheus.Metric, now time.Time, target model.Target, b model.Bucket, totals counters) {
	send := func(desc *prometheus.Desc, kind prometheus.ValueType, known bool, value float64, more ...string) {
		if known {
			labels := append([]string{target.Account, target.Region, string(b.ID)}, more...)
			out <- prometheus.MustNewConstMetric(desc, kind, value, labels...)
		}
	}
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	send(capacityDesc, gauge, b.HasLimit(), b.Limit.Capacity)
	send(refillDesc, gauge, b.HasLimit(), b.Limit.Refill)
	send(estimatedDesc, gauge, b.Origin == quotas.Estimated, 1)
	send(stateDesc, gauge, true, 1, b.State.String())
	send(tokensDesc, gauge, b.Now.Basis != model.Unknown, present.ExactTokens(b.Now.Tokens))
	send(lowestDesc, gauge, b.Lowest.Known() && b.State != model.StateUnknown, present.ExactTokens(b.Lowest.Value))
	send(headroomDesc, gauge, hasHeadroom(&b), present.ExactHeadroom(b.Headroom.Value))
	send(demandDesc, counter, totals.hasDemand, float64(totals.demand))
	send(throttledDesc, counter, totals.hasThrottled, float64(totals.throttled))
	send(lastThrottleDesc, gauge, !b.LastThrottle.IsZero(), float64(b.LastThrottle.Unix()))
	send(chanceDesc, gauge, b.Forecast.Known && b.State != model.StateUnknown, present.Round(b.Forecast.Chance, 2))
	if !present.ExpectsThrottle(&b) {
		send(toThrottleDesc, gauge, present.HasForecast(&b), math.Inf(1))
	} else {
		send(toThrottleDesc, gauge, true, present.Round(max(b.Forecast.At.Sub(now), 0).Seconds(), 0))
	}
}

// hasHeadroom is false for enough room in a bucket that was not read whole: that is only an upper bound, and a gauge cannot say so.
func hasHeadroom(b *model.Bucket) bool {
	return present.Headroom(b).Known() && (b.Headroom.Value < 1 || b.State != model.StateUnknown && !present.PartlyRead(b))
}

func collectFeeds(out chan<- prometheus.Metric, s *model.Snapshot) {
	sourceUp, sourceLag, feedUp := map[string]float64{}, map[string]float64{}, map[[3]string]float64{}
	failing := map[string]bool{} // other than for an optional permission
	for _, f := range s.Feeds {
		if f.Shows == 0 {
			continue // Service Quotas, for which the default limits stand in
		}
		up := 0.0
		if f.Answers() {
			up = 1
		} else if !f.NotAllowed {
			failing[f.Name] = true
		}
		keepLowest(sourceUp, f.Name, up)
		keepLowest(feedUp, [3]string{f.Name, f.Target.Account, f.Target.Region}, up)
		if lag, known := present.Lag(f, s.Now); known {
			sourceLag[f.Name] = max(sourceLag[f.Name], lag.Seconds())
		}
	}
	for name, up := range sourceUp {
		out <- prometheus.MustNewConstMetric(sourceUpDesc, prometheus.GaugeValue, up, name)
		if up == 0 && !failing[name] {
			out <- prometheus.MustNewConstMetric(optionalDesc, prometheus.GaugeValue, 1, name)
		}
	}
	for name, behind := range sourceLag {
		out <- prometheus.MustNewConstMetric(sourceLagDesc, prometheus.GaugeValue, behind, name)
	}
	for labels, up := range feedUp {
		out <- prometheus.MustNewConstMetric(feedUpDesc, prometheus.GaugeValue, up, labels[:]...)
	}
}

func keepLowest[K comparable](values map[K]float64, key K, v float64) {
	if old, ok := values[key]; !ok || v < old {
		values[key] = v
	}
}
