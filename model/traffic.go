package model

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/headroom/headroom/quotas"
)

// stream is one caller's like calls over a stretch, with a value for every second.
type stream struct {
	caller              Caller
	pooled              bool // many small callers as one
	cost                cost
	action              string // the commonest
	items               int    // resources named by each call of that action; 0 if not known
	admitted, throttled []float64
}

func (s *stream) attempts() []float64 { return s.discounted(1) }

// maxStreams bounds the callers that are studied one by one.
const maxStreams = 50

type streamKey struct {
	caller Caller
	cost   cost
}

// streamCensus is a first look at a stream, to choose those worth a value for every second.
type streamCensus struct {
	streamKey
	calls, peak   int
	second, sofar int64
	byTrait       map[*trait]int
	stream        *stream
}

// streams splits the calls in iv by caller and cost, busiest first.
func (s *series) streams(iv interval) []*stream {
	s.settle()
	byKey, byTrait := map[streamKey]*streamCensus{}, map[*trait]*streamCensus{}
	for sec, t := range s.tallies(iv) {
		c := byTrait[t.trait]
		if c == nil {
			key := streamKey{t.trait.caller, s.costOf(t.trait)}
			if c = byKey[key]; c == nil {
				c = &streamCensus{streamKey: key, byTrait: map[*trait]int{}}
				byKey[key] = c
			}
			byTrait[t.trait] = c
		}
		if c.second != sec {
			c.second, c.sofar = sec, 0
		}
		c.sofar += int64(t.count)
		c.calls += int(t.count)
		c.peak = max(c.peak, int(c.sofar))
		c.byTrait[t.trait] += int(t.count)
	}
	streams := chooseStreams(slices.Collect(maps.Values(byKey)), int(iv.seconds()))
	for sec, t := range s.tallies(iv) {
		if to := byTrait[t.trait].stream; t.trait.outcome == Throttled {
			to.throttled[sec-iv.from] += float64(t.count)
		} else {
			to.admitted[sec-iv.from] += float64(t.count)
		}
	}
	return streams
}

func chooseStreams(census []*streamCensus, seconds int) (streams []*stream) {
	slices.SortFunc(census, func(a, b *streamCensus) int {
		if a.calls != b.calls {
			return b.calls - a.calls
		}
		return cmp.Or(strings.Compare(a.caller.Name(), b.caller.Name()), slices.Compare(a.cost[:], b.cost[:]))
	})
	pools := map[cost]*stream{}
	for rank, c := range census {
		// A trickle with no bursts adds only to the background, unless there is little else.
		pooled := rank >= maxStreams || (rank >= 3 && c.peak <= 2 && c.calls < seconds/4)
		if c.stream = pools[c.cost]; pooled && c.stream != nil {
			continue
		}
		c.stream = &stream{cost: c.cost, pooled: pooled, admitted: make([]float64, seconds), throttled: make([]float64, seconds)}
		streams = append(streams, c.stream)
		if pooled {
			pools[c.cost] = c.stream
			continue
		}
		c.stream.caller = c.caller
		c.stream.action, c.stream.items = commonestAction(c.byTrait)
	}
	return streams
}

func commonestAction(byTrait map[*trait]int) (action string, items int) {
	calls, named, total := map[string]int{}, map[string]int{}, map[string]int{}
	for t, n := range byTrait {
		calls[t.action] += n
		if t.items > 0 {
			named[t.action] += n
			total[t.action] += n * int(t.items)
		}
	}
	action = slices.MaxFunc(slices.Sorted(maps.Keys(calls)), func(a, b string) int { return calls[a] - calls[b] })
	return action, total[action] / max(1, named[action])
}

// flow is calls of one cost in each second. Fractions carry over to the next second.
type flow struct {
	cost  cost
	calls []float64
}

// addFlow adds calls, starting at an offset that may be negative, to the flow of that cost.
func addFlow(flows []flow, seconds int, c cost, calls []float64, offset int, scale float64) []flow {
	i := slices.IndexFunc(flows, func(f flow) bool { return f.cost == c })
	if i < 0 {
		i, flows = len(flows), append(flows, flow{c, make([]float64, seconds)})
	}
	into := flows[i].calls
	for at := max(0, -offset); at < len(calls) && at+offset < seconds; at++ {
		into[at+offset] += calls[at] * scale
	}
	return flows
}

// play runs made-up traffic through the buckets just as the mirror runs real calls. After each
// second it calls visit, which may stop it. The flows are rounded in place.
func (g gate) play(flows []flow, visit func(second int, refused [maxLanes]int) bool) {
	if len(flows) == 0 {
		return
	}
	seconds := len(flows[0].calls)
	totals := make([]int, seconds+4)
	for _, f := range flows {
		carry := 0.0
		for i, n := range f.calls {
			carry += n
			whole := max(0, int(carry+0.5))
			carry -= float64(whole)
			f.calls[i] = float64(whole)
			totals[i+2] += whole
		}
	}
	loads := make([]load, len(flows))
	var runs []run
	for i := range seconds {
		runs = runs[:0]
		if totals[i+2] > 0 {
			for k, f := range flows {
				loads[k] = load{f.cost, int(f.calls[i])}
			}
			runs = guessTiming([5]int(totals[i:])).schedule(runs, loads, nil)
		}
		if !visit(i, g.second(runs)) {
			return
		}
	}
}

// refusals returns how many calls one lane refuses, starting full, counting no further than most.
func refusals(limits []quotas.Limit, flows []flow, lane, most int) (total int) {
	newGate(limits).play(flows, func(_ int, refused [maxLanes]int) bool {
		total += refused[lane]
		return total < most
	})
	return total
}

// smallest returns the least whole number from low to high that passes a test which larger ones pass too.
// It gallops up from low, where the answer mostly lies and where a test that fails is soon over.
func smallest(low, high int, passes func(int) bool) (n int, ok bool) {
	for stride := 1; low <= high; stride *= 2 {
		top := min(high, low+stride-1)
		if passes(top) {
			return low + sort.Search(top-low, func(i int) bool { return passes(low + i) }), true
		}
		low = top + 1
	}
	return 0, false
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func mean(values []float64) float64 { return sum(values) / float64(max(1, len(values))) }

// quantile returns the value below which a share q of them lie. It leaves values as they are.
func quantile(values []float64, q float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted[int(q*float64(len(sorted)-1)+0.5)]
}
