package trigger

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/model/internal/work"
)

const seconds = 1000

// backlog is a storm of events in one second, and how long a consumer then works at 40 calls a second.
type backlog struct{ at, events, lasts int }

func find(backlogs ...backlog) *Runs {
	calls, throttled := make([]float64, seconds), make([]float64, seconds)
	var marks []Mark
	for _, b := range backlogs {
		marks = append(marks, Mark{b.at, b.events})
		copy(calls[b.at+1:], slices.Repeat([]float64{40}, b.lasts))
		throttled[b.at+b.lasts] = 10
	}
	return Find(Caller{
		Work: work.Caller{Arrivals: calls}, First: calls, Admitted: calls, Throttled: throttled, Failed: make([]float64, seconds), Refused: throttled,
		Repeats: func(int, int) []float64 { return nil },
	}, []Candidate{{Marks: marks}})
}

func TestTwoStormsShowATriggerOnlyIfTheWorkIsInProportion(t *testing.T) {
	if r := find(backlog{100, 20, 10}, backlog{600, 60, 30}); r == nil || r.Run.Calls != 20 || len(r.Starts) != 80 || r.Overlap {
		t.Errorf("got %+v", r)
	}
	for name, r := range map[string]*Runs{
		"out of proportion":   find(backlog{100, 20, 30}, backlog{600, 60, 10}),
		"alike, as on timers": find(backlog{100, 20, 10}, backlog{600, 20, 10}),
		"one storm":           find(backlog{100, 20, 10}),
	} {
		if r != nil {
			t.Errorf("%s: got %+v", name, r.Run)
		}
	}
}

func TestOneBurstAfterAnotherCallersShowsATriggerOnlyIfItHoldsWholeRuns(t *testing.T) {
	for size, want := range map[float64]bool{100: false, 120: false, 300: true} {
		calls, throttled := make([]float64, seconds), make([]float64, seconds)
		calls[503], throttled[503] = size, 10
		caller := Caller{
			Work: work.Caller{Arrivals: calls}, First: calls, Admitted: calls, Throttled: throttled, Failed: make([]float64, seconds), Refused: throttled,
			Repeats: func(int, int) []float64 { return []float64{100} },
		}
		if r := Find(caller, []Candidate{{Marks: []Mark{{500, 100}}, Calls: true}}); (r != nil) != want {
			t.Errorf("%v calls after 100: got %+v", size, r)
		}
	}
}

func TestOneRunServesAllTheEventsOfAWindow(t *testing.T) {
	r := Runs{Starts: []float64{1, 2, 6, 6.5, 30}}
	if got, want := r.Debounced(5), []float64{6, 11.5, 35}; !slices.Equal(got, want) {
		t.Errorf("runs at %v, want %v", got, want)
	}
}

func TestATimerKeepsItsOwnSizeWhereAStormMetIt(t *testing.T) {
	w := work.Caller{Arrivals: make([]float64, seconds), Timers: []work.Timer{{Period: 60, Calls: 110}}}
	for i, calls := range []int{10, 10, 410, 10} {
		w.Jobs = append(w.Jobs, work.Job{Start: 60 * float64(i), Calls: calls, Pace: 40})
	}
	a := attribution{Caller: Caller{Work: w}, answers: []spell{{from: 119, to: 135}}}
	if jobs := a.rest().Jobs; len(jobs) != 4 || jobs[2].Calls != 10 {
		t.Errorf("got %+v", jobs)
	}
}

func TestAThrottledBacklogIsNotTheUsualRate(t *testing.T) {
	c := Caller{First: slices.Repeat([]float64{20}, seconds), Throttled: make([]float64, seconds)}
	marks := []Mark{{100, 1}, {500, 1}}
	if got := c.usualRate(marks); got != 20 {
		t.Errorf("unthrottled, got %v", got)
	}
	c.Throttled = slices.Repeat([]float64{3}, seconds)
	if got := c.usualRate(marks); got != 0 {
		t.Errorf("throttled, got %v", got)
	}
}

func TestRunsThatTheDataCutsAreAsLargeAsTheIdleOnes(t *testing.T) {
	idle := spell{calls: 30, clean: true}
	a := attribution{Caller: Caller{First: make([]float64, seconds)}, others: []spell{idle, idle}}
	for end, want := range map[int]float64{seconds: 30, seconds - 100: 9} {
		a.answers = []spell{{from: end - 6, to: end, calls: 225, marks: []Mark{{end - 7, 25}}}}
		if got := a.runSize(); got != want {
			t.Errorf("a storm that ends at %d has runs of %v calls, want %v", end, got, want)
		}
	}
}
