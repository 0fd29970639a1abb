package learn

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/model/internal/retries"
	"github.com/headroom/headroom/model/internal/work"
)

func TestABurstIsSlowedOnlyByAFallThatIsLargeAndBeyondNoise(t *testing.T) {
	const onset, seconds = 11, 40
	for _, c := range []struct {
		before, after float64
		want          bool
	}{{100, 50, true}, {100, 90, false}, {4, 3, false}} {
		calls := slices.Concat(slices.Repeat([]float64{c.before}, onset+1), slices.Repeat([]float64{c.after}, seconds-onset-1))
		throttled, none := slices.Concat(make([]float64, onset), slices.Repeat([]float64{1}, seconds-onset)), make([]float64, seconds)
		p, b := newProcess(calls, throttled), &burst{to: seconds, calls: calls, onset: onset}
		p.Attempts = retries.Attempts{First: calls, Waiting: none, Due: none}
		if p.measureSlowing(b); b.slowed != c.want {
			t.Errorf("from %g to %g calls a second: slowed is %t", c.before, c.after, b.slowed)
		}
	}
}

func TestAFallThatRandomCallsCouldShowIsASlowingOfEvenOnes(t *testing.T) {
	const onset, seconds = 4, 200
	for want, during := range map[bool][]float64{true: {5, 6}, false: {3, 8}} {
		calls := slices.Concat(slices.Repeat([]float64{9}, onset+1), slices.Repeat(during, seconds))[:seconds]
		throttled, none := slices.Concat(make([]float64, onset), slices.Repeat([]float64{1}, seconds-onset)), make([]float64, seconds)
		p, b := newProcess(calls, throttled), &burst{to: seconds, calls: calls, onset: onset}
		p.Attempts = retries.Attempts{First: calls, Waiting: none, Due: none}
		if p.measureSlowing(b); b.slowed != want {
			t.Errorf("from 9 calls a second to %g in turn: slowed is %t", during, b.slowed)
		}
	}
}

func TestRetriesDoNotPassForAChangeOfPace(t *testing.T) {
	type stretch struct {
		seconds               int
		first, throttled, due float64
	}
	for name, tt := range map[string]struct {
		stretches []stretch
		slowed    bool
	}{
		"retries that trail on after the last call": {[]stretch{{6, 10, 0, 0}, {64, 10, 1, 0}, {200, 1, 1, 100}}, false},
		"a clump of retries":                        {[]stretch{{1, 20, 1, 0}, {1, 50, 1, 100}, {100, 20, 1, 100}}, false},
		"a pace that shows only between throttles":  {[]stretch{{50, 10, 1, 0}, {8, 30, 0, 0}, {50, 10, 1, 0}}, true},
	} {
		p := &process{retry: work.Standard}
		for _, s := range tt.stretches {
			for range s.seconds {
				p.First, p.Throttled, p.Due = append(p.First, s.first), append(p.Throttled, s.throttled), append(p.Due, s.due)
			}
		}
		none := make([]float64, len(p.First))
		p.Admitted, p.Failed, p.Waiting = p.First, none, none
		b := &burst{to: len(p.First), cut: true, onset: -1}
		if p.measure(b); b.slowed != tt.slowed {
			t.Errorf("%s: slowed is %t", name, b.slowed)
		}
	}
}

func TestTheCallsThatReplicasGiveUpAreAdded(t *testing.T) {
	var replicas []*process
	for _, throttled := range [][]float64{{0, 1}, {2, 1}} {
		p := newProcess([]float64{1, 1}, throttled)
		p.study(work.Retry{}, FewestInJob)
		replicas = append(replicas, p)
	}
	if got := combine(replicas, work.Retry{}).Failed; !slices.Equal(got, []float64{2, 2}) {
		t.Errorf("got %g", got)
	}
}

func TestOnlyAClientThatRetriesStallsAndOnlyWhereThatWasSeen(t *testing.T) {
	for name, change := range map[string]func(p *process, before, b *burst){
		"":                       func(*process, *burst, *burst) {},
		"it makes no retries":    func(p *process, _, _ *burst) { p.retry.Attempts = 1 },
		"the pause was not read": func(_ *process, before, _ *burst) { before.cut = true },
		"it is the next run":     func(_ *process, _, b *burst) { b.late = true },
	} {
		p := newProcess(make([]float64, 8), []float64{0, 1, 0, 0, 0, 0, 0, 0})
		before, b := &burst{from: 0, to: 3, timer: work.NoTimer}, &burst{from: 6, to: 8, timer: work.NoTimer}
		p.retry = work.Standard
		if change(p, before, b); p.resumes(before, b) != (name == "") {
			t.Errorf("%q: resumes is %v", name, name != "")
		}
	}
}

func TestALongBurstWithOneBusySecondIsNoShortOne(t *testing.T) {
	b := &burst{calls: slices.Repeat([]float64{40}, 80), size: 3230, onset: -1, timer: work.NoTimer}
	b.calls[60] = 70
	if setPace([]*burst{b}, false); b.pace < 40 || b.pace > 70 {
		t.Errorf("its pace is %v", b.pace)
	}
}

func TestAShortBurstWithStragglersShowsNoPace(t *testing.T) {
	b := &burst{calls: []float64{200, 15, 15, 15}, onset: -1}
	if pace, ok := b.measuredPace(false); ok {
		t.Errorf("its pace is %v", pace)
	}
}
