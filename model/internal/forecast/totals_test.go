package forecast

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/learn"
	"github.com/headroom/headroom/model/internal/load"
	"github.com/headroom/headroom/model/internal/work"
	"github.com/headroom/headroom/quotas"
)

// counted asks about ten minutes of a caller, of which only the first was read, and which have these totals.
func counted(h learn.Habits, calls ...float64) Question {
	if h.Work.Arrivals == nil {
		h.Work.Arrivals = make([]float64, 600)
	}
	return Question{
		Callers: []Caller{{Habits: &h, Admitted: make([]float64, 600), Throttled: make([]float64, 600), Cost: []float64{1}}},
		Limits:  []quotas.Limit{{Capacity: 100, Refill: 20}}, Past: 600, Gaps: span.Of(span.New(60, 600)), Totals: []Totals{{Calls: calls}},
	}
}

func TestALoadEndsWhenTheLatestTotalsAreClearlyTooLow(t *testing.T) {
	wave := func(trough float64) load.Load { // two minutes each way
		return load.Load{Rate: 30, Wave: slices.Concat(slices.Repeat([]float64{trough}, 24), slices.Repeat([]float64{30}, 24))}
	}
	for name, tt := range map[string]struct {
		load  load.Load
		calls []float64
		ended bool
	}{
		"fallen":                {load.Load{Rate: 30}, []float64{1800, 1800, 1300, 1300}, true},
		"a little lower":        {load.Load{Rate: 30}, []float64{1800, 1800, 1400, 1400}, false},
		"lower by chance":       {load.Load{Rate: 0.5}, []float64{30, 30, 15, 15}, false},
		"in a wave's trough":    {wave(2), []float64{1800, 1800, 120, 120}, false},
		"under a wave's trough": {wave(10), []float64{1800, 1800, 120, 120}, true},
		"low for a whole round": {wave(2), []float64{1800, 120, 120, 120, 120, 120}, true},
		"low for nearly one":    {wave(2), []float64{1800, 1800, 120, 120, 120, 120}, false},
	} {
		q := counted(learn.Habits{Load: tt.load}, tt.calls...)
		if q.endInGaps(); (q.Callers[0].Load.Rate == 0) != tt.ended {
			t.Errorf("%s: %+v", name, q.Callers[0].Load)
		}
	}
}

func TestALoadIsLearnedAgainFromWhenTheTotalsFell(t *testing.T) {
	arrivals := slices.Concat(slices.Repeat([]float64{30}, 130), slices.Repeat([]float64{5}, 470))
	q := counted(learn.Habits{Load: load.Load{Rate: 30}, Work: work.Caller{Arrivals: arrivals}}, 1800, 1800, 550, 300, 300)
	if q.endInGaps(); q.Callers[0].Load.Rate != 5 || q.Callers[0].Load.Held != 420 {
		t.Errorf("got %+v", q.Callers[0].Load)
	}
}

func TestTotalsHaveNoSayOverMinutesThatWereRead(t *testing.T) {
	q := counted(learn.Habits{Load: load.Load{Rate: 30}}, 1800, 1800, 300, 300)
	q.Gaps = span.Of(span.New(60, 120))
	if q.endInGaps(); q.Callers[0].Load.Rate != 30 {
		t.Errorf("got %+v", q.Callers[0].Load)
	}
}

func TestOnlyAJobFromBeforeTheTotalsFellIsEndedByThem(t *testing.T) {
	running := work.Job{Pace: 30, Timer: work.NoTimer, Unfinished: true}
	h := learn.Habits{Work: work.Caller{Jobs: []work.Job{running, running}}, Runs: []learn.Run{{From: 40, To: 60}, {From: 200, To: 220}}}
	q := counted(h, 1800, 1800, 300, 300)
	if q.endInGaps(); h.Work.Jobs[0].Unfinished || !h.Work.Jobs[1].Unfinished {
		t.Errorf("got %+v", h.Work.Jobs)
	}
}

func TestATimerHasStoppedWhenItsLastCountedRunIsMissing(t *testing.T) {
	for name, tt := range map[string]struct {
		period, jitter float64
		calls          []float64
		stopped        bool
	}{
		"missing":                     {180, 0, []float64{220, 100, 100, 220, 100, 100, 100}, true},
		"there":                       {180, 0, []float64{220, 100, 100, 100, 100, 100, 220}, false},
		"late, by its jitter":         {180, 8, []float64{220, 100, 100, 220, 100, 100, 100, 220}, false},
		"lost among many other calls": {180, 0, []float64{1620, 1500, 1500, 1620, 1500, 1500, 1540}, false},
		"there in every minute":       {60, 0, []float64{500, 130, 130, 130}, false},
		"missing from every minute":   {60, 0, []float64{130, 10, 10, 10}, true},
		"not yet counted":             {180, 0, []float64{220, 100, 100}, false},
	} {
		run := work.Job{Start: 50, Calls: 120, Pace: 120}
		q := counted(learn.Habits{
			Work:   work.Caller{Jobs: []work.Job{run}, Timers: []work.Timer{{Period: tt.period, Jitter: tt.jitter}}},
			Runs:   []learn.Run{{From: 50, To: 51}},
			Sweeps: []learn.Outlook{{Due: 590, Latest: run}},
		}, tt.calls...)
		q.Callers[0].Admitted[50] = 120
		if q.endInGaps(); q.Callers[0].Work.Timers[0].Stopped != tt.stopped {
			t.Errorf("%s: want stopped to be %v", name, tt.stopped)
		}
	}
}

func TestAStormLastsFromAllTheRefillUntilClearlyLess(t *testing.T) {
	storms := Totals{Calls: []float64{100, 1100, 1200, 1000, 1200, 800, 1100}}.storms(quotas.Limit{Capacity: 100, Refill: 20})
	if !slices.Equal(storms, span.Of(span.New(120, 300))) {
		t.Errorf("got %v", storms)
	}
}

func TestStormsThatWereReadNeedNoTotals(t *testing.T) {
	q := counted(learn.Habits{}, 1800, 0, 0, 1800, 0, 0, 1800, 0, 0)
	q.Horizon, q.Callers[0].Throttled[30] = 600, 10
	p := &past{refused: make([]bool, 600)}
	p.refused[30] = true
	unread := p.storming(q)
	q.Gaps = span.Of(span.New(60, 120))
	if read := p.storming(q); !unread.Expected() || read.Chance > 0 {
		t.Errorf("unread %+v, read %+v", unread, read)
	}
}
