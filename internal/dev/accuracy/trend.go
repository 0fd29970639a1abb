package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
)

const (
	daysAhead = 14
	// daysAfter is how much longer the accounts run, to show how many alarms were only early.
	daysAfter  = 7
	daySeconds = 24 * 60 * 60
)

// trendKind is how the load of an account's daily sweep moves: 1 empties the bucket.
// Days count from the end of the data, so those that the trend sees are negative.
type trendKind struct {
	name  string
	grows bool
	draw  func(r *rand.Rand) func(day float64) float64
}

func uniform(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

// fullOn draws the day on which a growing account fills its bucket: any, as far as the trend looks.
func fullOn(r *rand.Rand) float64 { return uniform(r, 1, 90) }

// climb gains up to 3% of the bucket each day.
func climb(r *rand.Rand, full float64) func(float64) float64 {
	slope := min(uniform(r, 0.012, 0.03), 0.85/(full+21))
	return func(day float64) float64 { return 1 + slope*(day-full) }
}

// switched follows one course until a day in the last two weeks, and another from then on.
func switched(r *rand.Rand, before func(float64) float64, after func(at float64) float64) func(float64) float64 {
	at := math.Floor(uniform(r, -14, -2))
	level := after(at)
	return func(day float64) float64 {
		if day < at {
			return before(day)
		}
		return level
	}
}

var trendKinds = []trendKind{
	{"linear", true, func(r *rand.Rand) func(float64) float64 { return climb(r, fullOn(r)) }},
	{"compound", true, func(r *rand.Rand) func(float64) float64 {
		full := fullOn(r)
		rate := min(uniform(r, 0.02, 0.06), 2/(full+21))
		return func(day float64) float64 { return math.Exp(rate * (day - full)) }
	}},
	{"late start", true, func(r *rand.Rand) func(float64) float64 {
		full, from := fullOn(r), uniform(r, -16, -9)
		slope := min(uniform(r, 0.018, 0.028), 0.85/(full-from))
		return func(day float64) float64 { return 1 + slope*(max(day, from)-full) }
	}},
	{"in steps", true, func(r *rand.Rand) func(float64) float64 {
		line, every := climb(r, fullOn(r)), uniform(r, 2, 6)
		return func(day float64) float64 { return line(every * math.Round(day/every)) }
	}},
	{"level", false, func(r *rand.Rand) func(float64) float64 { return sim.Flat(uniform(r, 0.2, 0.8)) }},
	{"shrinking", false, func(r *rand.Rand) func(float64) float64 {
		now := uniform(r, 0.3, 0.55)
		return func(day float64) float64 { return now * math.Exp(-0.015*day) }
	}},
	{"fixed", false, func(r *rand.Rand) func(float64) float64 {
		line := climb(r, uniform(r, -8, 10))
		return switched(r, line, func(at float64) float64 { return line(at) * uniform(r, 0.3, 0.7) })
	}},
	{"step up", false, func(r *rand.Rand) func(float64) float64 {
		level := uniform(r, 0.4, 0.8)
		return switched(r, sim.Flat(level*uniform(r, 0.4, 0.75)), sim.Flat(level))
	}},
	{"levelled off", false, func(r *rand.Rand) func(float64) float64 {
		level, from := uniform(r, 0.5, 0.8), uniform(r, -14, -7)
		return func(day float64) float64 { return level * (1 + 0.03*min(0, day-from)) }
	}},
}

// longerSweep gains the same calls each day at one pace, so that more and more of it is paid for by the refill.
// Its load creeps up to the limit, which makes its date the hardest to tell. It is scored apart.
var longerSweep = trendKind{"longer sweep", true, func(r *rand.Rand) func(float64) float64 {
	calls, refilled := climb(r, fullOn(r)), uniform(r, 0.1, 0.5)
	return func(day float64) float64 { return calls(day) / (1 - refilled + refilled*calls(day)) }
}}

// trendTrial is what the trend said of one account, and what then happened.
type trendTrial struct {
	kind      trendKind
	row       trend.Row
	end       time.Time
	throttles time.Time // first, after the data; zero if it does not
	already   bool      // it throttled on an ordinary day of its last week, so there is nothing to foresee
}

// newTrendTrial simulates two sweeps a day on exact buckets, the larger one in the afternoon, beside a steady poller.
// Any account may have quiet weekends, a one-off spike, and days that were read only in the morning.
func newTrendTrial(kind trendKind, seed uint64) trendTrial {
	r := rand.New(rand.NewPCG(seed, 14))
	t := trendTrial{kind: kind, end: time.Date(2026, 3, 1+r.IntN(7), 0, 0, 0, 0, time.UTC)}
	load, noise, days := t.kind.draw(r), uniform(r, 0.01, 0.06), 21+r.IntN(8)
	weekend, spikeOn := []float64{1, uniform(r, 0.2, 0.8)}[r.IntN(2)], -1-r.IntN(2*days)
	partly := []float64{0, 0.15}[r.IntN(2)]
	// Over a sweep of n calls at this pace the bucket gains n*refill/pace tokens, less what the poller takes.
	const capacity, refill, polls = 100.0, 20.0, 1.0
	pace := 50 * math.Exp2(uniform(r, 0, 3))
	collector := trend.New(trend.Options{})
	defer collector.Close()
	for day := -days; day < daysAhead+daysAfter && t.throttles.IsZero(); day++ {
		midnight := t.end.AddDate(0, 0, day)
		today := load(float64(day)+0.5) * math.Exp(noise*r.NormFloat64())
		if weekday := midnight.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			today *= weekend
		}
		if day == spikeOn {
			today *= uniform(r, 1.6, 3)
		}
		size := today * capacity / (1 - (today*refill-polls)/pace)
		account, read := sim.New(midnight, r.Uint64(), nil), float64(daySeconds)
		for _, sweep := range []struct{ hour, size float64 }{{4, size / 3}, {15, size}} {
			at := 3600*sweep.hour + r.Float64()
			account.Add(
				sim.Caller{Who: model.Caller{Principal: "sweeper"}, Action: "DescribeServices", When: sim.Burst(at, max(1, int(sweep.size)), sweep.size/pace)},
				sim.Caller{Who: model.Caller{Principal: "poller"}, Action: "ListServices", When: sim.Random(at-10, at+10, sim.Flat(polls))})
		}
		if day < 0 && r.Float64() < partly {
			read = uniform(r, 5, 14) * 3600
		}
		calls := account.Advance(read)
		refused := slices.IndexFunc(calls, func(c model.Call) bool { return c.Outcome == model.Throttled })
		switch {
		case day >= 0 && refused >= 0:
			t.throttles = calls[refused].Time
		case day < 0:
			t.already = t.already || (refused >= 0 && day >= -7 && day != spikeOn && t.kind.grows)
			note := model.Batch{Feed: model.Feed{Target: sim.Target}, Covered: model.Span{From: midnight, To: midnight.Add(time.Duration(read) * time.Second)}}
			must(collector.Add(model.Batch{Calls: calls, Partial: true}))
			must(collector.Add(note))
		}
	}
	report, err := collector.Report(context.Background())
	must(err)
	t.row = report.Rows[0]
	return t
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// trendScore sums up trials.
type trendScore struct {
	flagged, falseAlarms, early, dated, inRange, blamed average
	dateErrors                                          []float64
}

func scoreTrend(kinds []trendKind, firstSeed uint64, cases int) (s trendScore) {
	for _, t := range inParallel(cases, func(i int) trendTrial {
		seed := firstSeed + uint64(i)
		return newTrendTrial(kinds[seed%uint64(len(kinds))], seed)
	}) {
		alarm, full := t.row.Outlook.Alarming(), t.row.FullAt
		switch {
		case t.already || (*onlyFamily != "" && *onlyFamily != t.kind.name):
		case t.throttles.IsZero() || t.throttles.After(t.end.AddDate(0, 0, daysAhead)):
			s.falseAlarms.add(bit(alarm))
			if !t.throttles.IsZero() {
				s.early.add(bit(alarm))
			}
			if !t.kind.grows {
				s.dated.add(bit(!full.At.IsZero()))
			}
		case full.At.IsZero():
			s.flagged.add(bit(alarm))
			s.dateErrors = append(s.dateErrors, math.Inf(1))
		default:
			s.flagged.add(bit(alarm))
			s.dateErrors = append(s.dateErrors, math.Abs(full.At.Sub(t.throttles).Hours()/24))
			s.inRange.add(bit(!t.throttles.Before(full.Earliest) && !t.throttles.After(full.Latest)))
			s.blamed.add(bit(t.row.GrowingCaller == "sweeper"))
		}
	}
	return s
}

func measureTrend(firstSeed uint64) []*table {
	// Few accounts are about to throttle, so it takes more cases than the other parts do.
	return []*table{trendTable("Trend", trendKinds, firstSeed, 4**cases), trendTable("Trend of longer sweeps", []trendKind{longerSweep}, firstSeed, *cases/2)}
}

func trendTable(name string, kinds []trendKind, firstSeed uint64, accounts int) *table {
	s := scoreTrend(kinds, firstSeed, accounts)
	t := &table{name: name, cases: fmt.Sprintf("%d accounts", accounts), columns: []string{"headroom", "Of"}}
	of := func(a average) string { return fmt.Sprintf("%.0f", a.n) }
	t.add("Flagged, of those that throttle in 14 days", asPercent, atLeast(0.9), s.flagged.value(), of(s.flagged))
	t.add("Median error in their date", asDays, atMost(3), median(s.dateErrors), of(s.flagged))
	t.add("Flagged, of the others", asPercent, atMost(0.05), s.falseAlarms.value(),
		fmt.Sprintf("%s; %.0f of the %.0f flagged throttle in the week after", of(s.falseAlarms), s.early.sum, s.falseAlarms.sum))
	if s.dated.n > 0 {
		t.add("Given any date, of those that do not grow", asPercent, atMost(0.05), s.dated.value(), of(s.dated))
	}
	t.add("The range holds the first throttle", asPercent, atLeast(0.9), s.inRange.value(), of(s.inRange))
	t.add("The growing caller is named", asPercent, atLeast(0.95), s.blamed.value(), of(s.blamed))
	return t
}
