package forecast_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/forecast"
	"github.com/headroom/headroom/model/internal/learn"
	"github.com/headroom/headroom/model/internal/load"
	"github.com/headroom/headroom/model/internal/streams"
	"github.com/headroom/headroom/quotas"
)

const now, horizon = 1800, 600

var assumed = quotas.Limit{Capacity: 100, Refill: 20}

// ask runs callers against a bucket with a real limit up to a second, and returns the question that its records pose.
// Callers that name no role each have their own.
func ask(seconds int, limit quotas.Limit, callers ...sim.Caller) forecast.Question {
	account := sim.New(time.Unix(0, 0), 1, map[quotas.ID]quotas.Limit{"service-read": limit})
	q := forecast.Question{Limits: []quotas.Limit{assumed}, Past: seconds, Horizon: horizon}
	index := map[string]int{}
	for i, c := range callers {
		if c.Action = "ListServices"; c.Who.Principal == "" {
			c.Who.Principal = fmt.Sprint("role-", i)
		}
		account.Add(c)
		if _, ok := index[c.Who.Principal]; !ok {
			index[c.Who.Principal] = len(q.Callers)
			q.Callers = append(q.Callers, forecast.Caller{
				Who: streams.Who{Caller: call.Caller{Principal: c.Who.Principal}}, Cost: []float64{1},
				Admitted: make([]float64, seconds), Throttled: make([]float64, seconds),
			})
		}
	}
	for _, record := range account.Advance(float64(seconds)) {
		if c := q.Callers[index[record.Caller.Principal]]; record.Outcome == model.Throttled {
			c.Throttled[record.Time.Unix()]++
		} else {
			c.Admitted[record.Time.Unix()]++
		}
	}
	for i, c := range q.Callers {
		q.Callers[i].Habits = new(learn.Learn(learn.Counts{Admitted: c.Admitted, Throttled: c.Throttled}, assumed.Capacity/10))
	}
	q.Tokens = []float64{assumed.Capacity * account.Tokens("service-read") / limit.Capacity}
	return q
}

func retrying(when sim.Schedule) sim.Caller { return sim.Caller{When: when, Retry: sim.Standard} }

func sweep(from, to, period float64, size sim.Curve) sim.Caller {
	return retrying(sim.Sweeps{From: from, To: to, Period: period, Size: size, Rate: 200}.Schedule())
}

func between(low, high float64) sim.Curve {
	chance := rand.New(rand.NewPCG(1, 2))
	return func(float64) float64 { return low + (high-low)*chance.Float64() }
}

// deploys returns five roles that between them make a burst about every two minutes, at random.
func deploys(low, high float64) (callers []sim.Caller) {
	sizes := between(low, high)
	for range 5 {
		callers = append(callers, retrying(sim.Bursts(sim.Random(0, sim.Never, sim.Flat(1.0/600)), sizes, 200)))
	}
	return callers
}

// turnsTaken returns one role with more timers than are looked for, no two of which ever meet.
func turnsTaken() (callers []sim.Caller) {
	for i, period := range []float64{60, 60, 60, 60, 60, 60, 120, 120, 180} {
		c := sweep([]float64{1, 7, 15, 20, 29, 35, 42, 47, 54}[i], sim.Never, period, sim.Flat(80))
		c.Who.Principal = "shared"
		callers = append(callers, c)
	}
	return callers
}

func TestChanceAndCause(t *testing.T) {
	one := func(c sim.Caller) []sim.Caller { return []sim.Caller{c} }
	raised, lowered := quotas.Limit{Capacity: 300, Refill: 40}, quotas.Limit{Capacity: 40, Refill: 10}
	const calm = forecast.CauseKind(255)
	for _, tt := range []struct {
		name        string
		limit       quotas.Limit
		callers     []sim.Caller
		least, most float64
		cause       forecast.CauseKind
	}{
		{"overload", assumed, one(retrying(sim.Random(0, sim.Never, sim.Flat(26)))), 0.95, 0.99, forecast.Overload},
		{"light load", assumed, one(retrying(sim.Random(0, sim.Never, sim.Flat(12)))), 0.01, 0.02, calm},
		{"ramp", assumed, one(retrying(sim.Random(0, sim.Never, sim.Ramp(now, 16, 1)))), 0.95, 0.99, forecast.Trend},
		{"wave in its trough", assumed, one(retrying(sim.Random(0, sim.Never, sim.Wave(5, 26, now+350, 700)))), 0.9, 0.99, forecast.Wave},
		{"wave under the refill", assumed, one(retrying(sim.Random(0, sim.Never, sim.Wave(5, 16, now+350, 700)))), 0.01, 0.05, calm},
		{"sweep", assumed, one(sweep(7.3, sim.Never, 60, sim.Flat(160))), 0.95, 0.99, forecast.Sweep},
		{"growing sweep", assumed, one(sweep(7.3, sim.Never, 60, sim.Ramp(now, 90, 5))), 0.95, 0.99, forecast.GrowingSweep},
		{"uneven sweep", assumed, one(sweep(7.3, sim.Never, 60, between(30, 150))), 0.9, 0.99, forecast.Sweep},
		{"sweep that stopped", assumed, one(sweep(7.3, now-150, 60, sim.Flat(160))), 0.01, 0.05, calm},
		{"wave that stopped", assumed, one(retrying(sim.Random(0, now-80, sim.Wave(8, 26, now-350, 500)))), 0.01, 0.45, calm},
		{"pollers that meet as the past ends", assumed, []sim.Caller{
			sweep(now-0.8-29*60, sim.Never, 60, sim.Flat(80)), sweep(now+0.6-30*59, sim.Never, 59, sim.Flat(65)),
		}, 0.9, 0.99, forecast.Coincidence},
		{"one-off", assumed, one(retrying(sim.Burst(now-100, 400, 2))), 0.02, 0.2, calm},
		{"random deploys", assumed, deploys(90, 200), 0.8, 0.99, forecast.Unscheduled},
		{"small random deploys", assumed, deploys(20, 40), 0.01, 0.05, calm},
		{"timers of one role that never meet", assumed, turnsTaken(), 0.01, 0.35, calm},
		{"sweep that a raised limit has passed 30 times", raised, one(sweep(7.3, sim.Never, 60, sim.Flat(240))), 0.01, 0.05, calm},
		{"sweep over a raised limit", raised, one(sweep(7.3, sim.Never, 60, sim.Flat(500))), 0.95, 0.99, forecast.Sweep},
		{"sweep over a lowered limit", lowered, one(sweep(7.3, sim.Never, 60, sim.Flat(60))), 0.95, 0.99, forecast.Sweep},
	} {
		t.Run(tt.name, func(t *testing.T) {
			o := forecast.Answer(ask(now, tt.limit, tt.callers...))[0]
			if o.Chance < tt.least || o.Chance > tt.most {
				t.Errorf("chance %v, want %v to %v", o.Chance, tt.least, tt.most)
			}
			if tt.cause != calm && (o.Cause.Kind != tt.cause || o.Cause.LowerLimit != (tt.limit == lowered)) {
				t.Errorf("cause %+v, want kind %v", o.Cause, tt.cause)
			}
		})
	}
}

func TestTheNextSweepIsExpectedAtEverySecondOfItsPeriod(t *testing.T) {
	for seconds := 300; seconds < 315; seconds++ {
		c := sim.Caller{When: sim.Sweeps{From: 3, To: sim.Never, Period: 15, Size: sim.Flat(240), Rate: 160}.Schedule(), Retry: sim.Legacy}
		o := forecast.Answer(ask(seconds, assumed, c))[0]
		if o.Chance < 0.95 || o.Latest > 15 || o.Cause.Kind != forecast.Sweep || o.Cause.Tokens < 220 || o.Cause.Tokens > 260 {
			t.Errorf("at %d s: %+v", seconds, o)
		}
	}
}

func TestThrottlesThatNothingExplainsAreExpectedToGoOn(t *testing.T) {
	for name, tt := range map[string]struct {
		until    int
		expected bool
	}{"still coming": {now, true}, "long over": {now / 2, false}} {
		q := ask(now, assumed, retrying(sim.Random(0, sim.Never, sim.Flat(1))))
		for second := 30; second < tt.until; second += 70 {
			q.Callers[0].Throttled[second]++
		}
		o := forecast.Answer(q)[0]
		if o.Expected() != tt.expected || o.Chance < 0.1 || tt.expected && (o.Cause.Kind != forecast.Recurring || o.Likeliest != 50) {
			t.Errorf("%s: %+v", name, o)
		}
	}
}

func TestRecordsWithNoErrorCodesProveNothingOfTheLimit(t *testing.T) {
	q := ask(now, quotas.Limit{Capacity: 300, Refill: 40}, sweep(7.3, sim.Never, 60, sim.Flat(240)))
	if q.Blind = true; !forecast.Answer(q)[0].Expected() {
		t.Error("a sweep over the assumed limit is not expected to throttle")
	}
}

func TestThePathDrainsWhenTheThrottleIsExpected(t *testing.T) {
	q := ask(now, assumed, sweep(20.3, sim.Never, 60, sim.Flat(160)))
	q.Paths = true
	o := forecast.Answer(q)[0]
	if len(o.Path) != horizon || o.Likeliest != 20 || o.Path[19].Tokens < 99 || o.Path[20].Throttled+o.Path[21].Throttled == 0 {
		t.Errorf("likeliest at %d s, on the path %+v", o.Likeliest, o.Path[18:23])
	}
	if !reflect.DeepEqual(o, forecast.Answer(q)[0]) {
		t.Error("the same question has another answer")
	}
}

func TestThrottlesThatKeepComingOutweighASweepThatSeemsToHaveStopped(t *testing.T) {
	q := ask(now, assumed, sweep(7.3, sim.Never, 60, sim.Flat(160)))
	q.Callers[0].Work.Timers[0].Stopped = true
	if o := forecast.Answer(q)[0]; o.Chance < 0.9 || o.Cause.Kind != forecast.Recurring {
		t.Errorf("got %+v", o)
	}
}

func TestThrottlesOfALoadThatHasFallenAndComeBackStillCount(t *testing.T) {
	q := ask(now, assumed, retrying(sim.Even(0, sim.Never, sim.Wave(3, 40, now-250, 500))))
	q.Callers[0].Load = load.Load{Rate: 0.1} // as when calls are too sparse to show the wave
	if o := forecast.Answer(q)[0]; !o.Expected() || o.Cause.Kind != forecast.Recurring {
		t.Errorf("got %+v", o)
	}
}

func TestARhythmOfThrottlesEndsWhenItsCallerFallsSilent(t *testing.T) {
	q := ask(now, assumed, sweep(7.3, now-100, 60, sim.Flat(50)))
	for second := 7; second < now-100; second += 120 { // every other run
		q.Callers[0].Throttled[second]++
	}
	if o := forecast.Answer(q)[0]; o.Expected() {
		t.Errorf("got %+v", o)
	}
}

func TestAMomentsLullDoesNotEndASteadyLoad(t *testing.T) {
	calls := slices.Repeat([]float64{5}, now)
	calls[now-30], calls[now-29], calls[now-28] = 0, 0, 7
	if h := learn.Learn(learn.Counts{Admitted: calls, Throttled: make([]float64, now)}, 10); len(h.Work.Jobs) > 0 || h.Load.Rate < 4.5 {
		t.Errorf("got jobs %+v and load %+v", h.Work.Jobs, h.Load)
	}
}
