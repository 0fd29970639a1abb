package bucket

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/quotas"
)

func limit(capacity, refill float64) quotas.Limit {
	return quotas.Limit{Capacity: capacity, Refill: refill}
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

// evenly spreads like calls over a second.
func evenly(calls int, cost Cost) []Run { return Timing{}.Schedule(nil, []Load{{cost, calls}}, nil) }

func TestAGateAdmitsACallWholeOrNotAtAll(t *testing.T) {
	gate := NewGate([]quotas.Limit{limit(3, 1), limit(10, 4)})
	for i, step := range []struct {
		at       float64
		cost     Cost
		tightest int
		admitted bool
		left     [2]float64
	}{
		{0, Cost{1, 8}, 1, true, [2]float64{2, 2}},
		{0, Cost{1, 3}, 1, false, [2]float64{2, 2}},
		{0.25, Cost{1, 3}, 1, true, [2]float64{1.25, 0}},
		{0.25, OneCall, 0, true, [2]float64{0.25, 0}},
		{0.1, OneCall, 0, false, [2]float64{0.25, 0}}, // time does not run back
		{0.75, Cost{1, 1}, 0, false, [2]float64{0.75, 2}},
		{60, Cost{0, 11}, 1, false, [2]float64{3, 10}},
	} {
		tightest, admitted := gate.admit(step.at, step.cost)
		if tightest != step.tightest || admitted != step.admitted || !near(gate[0].Tokens, step.left[0]) || !near(gate[1].Tokens, step.left[1]) {
			t.Errorf("step %d: member %d, admitted %t, leaving %g and %g", i, tightest, admitted, gate[0].Tokens, gate[1].Tokens)
		}
	}
}

func TestARunIsOfferedAsItsCallsWouldBeOneByOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		limits := []quotas.Limit{limit(float64(2+random.IntN(50)), float64(1+random.IntN(30)))}
		whole, single := NewGate(limits), NewGate(limits)
		for second := range 10 {
			runs, want := evenly(random.IntN(60), OneCall), 0
			for _, r := range runs {
				for i := range r.Calls {
					if _, ok := single.admit(r.First+float64(i)*r.step, OneCall); !ok {
						want++
					}
				}
			}
			single.Second(nil)
			if got := whole.Second(runs)[0]; got != want || !near(whole[0].Tokens, single[0].Tokens) {
				t.Fatalf("%v, second %d: %d refused and %g left, want %d and %g", limits, second, got, whole[0].Tokens, want, single[0].Tokens)
			}
		}
	}
}

func TestTheRefillCannotPayForAnEarlierCall(t *testing.T) {
	gate := Gate{{Limit: limit(10, 8)}}
	if refused := gate.Second([]Run{{Calls: 3, First: 0.1, step: 0.25, Cost: OneCall}}); refused[0] != 1 {
		t.Errorf("an empty bucket refused %d calls", refused[0])
	}
}

func TestTakeGoesIntoDebt(t *testing.T) {
	for name, c := range map[string]struct {
		tokens, price float64
		calls         int
		lowest, left  float64
	}{
		"faster than the refill": {10, 1, 20, -5.25, -5.25},
		"slower, from empty":     {0, 1, 2, 0.25, 1.75},
		"slower, from full":      {10, 1, 2, 9, 9},
		"dear calls":             {10, 10, 2, -7.5, -7.5},
	} {
		b := Bucket{Limit: limit(10, 5), Tokens: c.tokens}
		if lowest := b.Take(evenly(c.calls, OneCall)[0], c.price); !near(lowest, c.lowest) || !near(b.Tokens, c.left) {
			t.Errorf("%s: lowest %g, left %g", name, lowest, b.Tokens)
		}
	}
}

func TestGuessTiming(t *testing.T) {
	for name, c := range map[string]struct {
		calls [5]int
		want  Timing
	}{
		"steady":                   {[5]int{9, 9, 9, 9, 9}, Timing{}},
		"a dip":                    {[5]int{9, 9, 2, 9, 9}, Timing{}},
		"the middle of a sweep":    {[5]int{0, 30, 50, 30, 0}, Timing{}},
		"a lone burst":             {[5]int{0, 0, 25, 0, 0}, Timing{1, 0.4, 0.6}},
		"a large lone burst":       {[5]int{0, 0, 500, 0, 0}, Timing{1, 0.3, 0.7}},
		"a burst on steady calls":  {[5]int{25, 25, 50, 27, 25}, Timing{0.5, 0.4, 0.6}},
		"the start of a sweep":     {[5]int{0, 0, 10, 40, 40}, Timing{1, 0.75, 1}},
		"the end of a sweep":       {[5]int{40, 40, 10, 0, 0}, Timing{1, 0, 0.25}},
		"a burst split by seconds": {[5]int{0, 0, 25, 5, 0}, Timing{1, 1 - 1/4.2, 1}},
	} {
		if got := GuessTiming(c.calls); !near(got.bunched, c.want.bunched) || !near(got.from, c.want.from) || !near(got.to, c.want.to) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAScheduleHasEveryCallInOrder(t *testing.T) {
	launch := Cost{1, 1, 5}
	for name, c := range map[string]struct {
		timing Timing
		loads  []Load
		exact  []Run
		want   []float64
	}{
		"even":           {Timing{}, []Load{{OneCall, 2}, {launch, 0}}, nil, []float64{0.25, 0.75}},
		"half bunched":   {Timing{0.5, 0.5, 1}, []Load{{OneCall, 4}}, nil, []float64{0.25, 0.5 + 1.0/12, 0.75, 1 - 1.0/12}},
		"two costs":      {Timing{}, []Load{{OneCall, 2}, {launch, 1}}, nil, []float64{0.25, 0.5, 0.75}},
		"one known time": {Timing{}, []Load{{OneCall, 2}}, []Run{{Calls: 1, First: 0.3, Cost: OneCall}}, []float64{0.25, 0.3, 0.75}},
	} {
		var got []float64
		for _, r := range c.timing.Schedule(nil, c.loads, c.exact) {
			for i := range r.Calls {
				got = append(got, r.First+float64(i)*r.step)
			}
		}
		if !slices.EqualFunc(got, c.want, near) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func steadyPulses(from int64, seconds, tokens int) (pulses []Pulse) {
	for i := range seconds {
		pulses = append(pulses, Pulse{At: from + int64(i), Tokens: tokens})
	}
	return pulses
}

func TestHeadroomIsSetByTheTightestStretch(t *testing.T) {
	for name, c := range map[string]struct {
		pulses   []Pulse
		headroom float64
		during   span.Interval
	}{
		"no calls":          {nil, 0, span.Interval{}},
		"one call":          {steadyPulses(7, 1, 1), 100, span.New(7, 8)},
		"steady":            {steadyPulses(0, 100, 10), 2.09, span.New(0, 100)}, // (100 + 20 × 99.9) / 1000
		"overloaded":        {steadyPulses(0, 100, 40), 0.52, span.New(0, 100)}, // (100 + 20 × 99.975) / 4000
		"a burst amid calm": {slices.Concat(steadyPulses(0, 50, 1), []Pulse{{60, 50, Timing{1, 0.4, 0.6}}}, steadyPulses(70, 50, 1)), 2.07, span.New(60, 61)},
	} {
		if headroom, during := Tightest(limit(100, 20), c.pulses); headroom != c.headroom || during != c.during {
			t.Errorf("%s: %g during %v, want %g during %v", name, headroom, during, c.headroom, c.during)
		}
	}
}

func TestFlows(t *testing.T) {
	flows := AddFlow(nil, 4, OneCall, []float64{9, 1, 2}, -1, 1)
	flows = AddFlow(flows, 4, OneCall, []float64{1, 2, 3, 4}, 1, 0.5)
	if len(flows) != 1 || !slices.Equal(flows[0].Calls, []float64{1, 2.5, 1, 1.5}) {
		t.Errorf("got %v", flows)
	}
	steady := func(c Cost, perSecond float64) []Flow { return []Flow{{c, slices.Repeat([]float64{perSecond}, 100)}} }
	for name, c := range map[string]struct {
		flows              []Flow
		member, most, want int
	}{
		"at the refill":        {steady(OneCall, 2), 0, 1000, 0},
		"over it":              {steady(OneCall, 3), 0, 1000, 91},
		"fractions carry over": {steady(Cost{0, 50}, 0.25), 1, 1000, 25},
		"another member":       {steady(Cost{1, 50}, 1), 0, 1000, 0},
		"counting stops":       {steady(OneCall, 3), 0, 5, 5},
	} {
		if got := Refusals([]quotas.Limit{limit(10, 2), limit(20, 1)}, c.flows, c.member, c.most); got != c.want {
			t.Errorf("%s: %d refused, want %d", name, got, c.want)
		}
	}
}

func TestTheGroupOfALaunch(t *testing.T) {
	groups := quotas.Tied(quotas.Rules{}.Buckets("", "us-east-1", nil))
	for _, tied := range groups {
		if len(tied) > MaxMembers {
			t.Fatalf("a Cost has no room for the %d buckets tied to %s", len(tied), tied[0].ID)
		}
	}
	g := NewGroup(groups[0], 0)
	cost := g.Price(quotas.Request{Action: quotas.LaunchAction, Fargate: true, OnDemand: 2, Spot: 3})
	if cost != (Cost{1, 1, 2, 3}) || g.Tasks(cost) != 5 {
		t.Errorf("it costs %v for %d tasks", cost, g.Tasks(cost))
	}
	for pods, onDemand := range map[float64]quotas.Limit{5: limit(100, 15), 20: {}} {
		want := []quotas.Limit{g.Limits[0], g.Limits[1], onDemand, g.Limits[3]}
		if got := NewGroup(groups[0], pods).Limits; !slices.Equal(got, want) {
			t.Errorf("%g pods a second leave %v", pods, got)
		}
	}
}
