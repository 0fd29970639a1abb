package model_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// dice draws the whole numbers of a seeded case.
type dice struct{ *rand.Rand }

func (d dice) from(low, high int) float64 { return float64(low + d.IntN(high-low+1)) }

// readBack returns stretches from the end of half an hour back to its start, given the seconds of each and of the gap before it.
func readBack(read, unread func() float64) (parts [][2]float64) {
	for to := 1800.0; to > 0; {
		from := max(0, to-read())
		parts, to = append(parts, [2]float64{from, to}), from-unread()
	}
	return parts
}

func always(seconds float64) func() float64 { return func() float64 { return seconds } }

var waysToRead = map[string]func(dice) [][2]float64{
	"regular gaps": func(d dice) [][2]float64 { return readBack(always(d.from(40, 70)), always(d.from(15, 40))) },
	"irregular gaps": func(d dice) [][2]float64 {
		return readBack(func() float64 { return d.from(5, 150) }, func() float64 { return d.from(3, 120) })
	},
	"slices": func(d dice) [][2]float64 {
		return readBack(func() float64 { return d.from(8, 20) }, func() float64 { return d.from(10, 30) })
	},
	"a long gap":      func(d dice) [][2]float64 { return [][2]float64{{0, d.from(600, 700)}, {d.from(1500, 1600), 1800}} },
	"a gap at first":  func(d dice) [][2]float64 { return [][2]float64{{0, 1}, {d.from(500, 900), 1800}} },
	"a gap near last": func(d dice) [][2]float64 { return [][2]float64{{0, d.from(1300, 1600)}, {1795, 1800}} },
}

func sweepOf(d dice, calls, rate, until float64) sim.Schedule {
	period := d.from(40, 70)
	return sim.Sweeps{From: d.from(2, 30) + 0.3, To: until, Period: period, Size: sim.Flat(calls), Rate: rate}.Schedule()
}

var habits = map[string]func(dice) sim.Schedule{
	"clockwork":        func(d dice) sim.Schedule { return sim.Even(0, sim.Never, sim.Flat(d.from(1, 15))) },
	"random":           func(d dice) sim.Schedule { return sim.Random(0, sim.Never, sim.Flat(d.from(2, 12))) },
	"sparse":           func(d dice) sim.Schedule { return sim.Random(0, sim.Never, sim.Flat(d.from(8, 16)/10)) },
	"ramp":             func(d dice) sim.Schedule { return sim.Random(0, sim.Never, sim.Ramp(1800, d.from(17, 18), 0.55)) },
	"harmless sweep":   func(d dice) sim.Schedule { return sweepOf(d, d.from(30, 70), 400, sim.Never) },
	"heavy sweep":      func(d dice) sim.Schedule { return sweepOf(d, d.from(150, 250), 400, sim.Never) },
	"long sweep":       func(d dice) sim.Schedule { return sweepOf(d, d.from(150, 300), 18, sim.Never) },
	"stopped sweep":    func(d dice) sim.Schedule { return sweepOf(d, d.from(150, 250), 400, 1000) },
	"stopped steadily": func(d dice) sim.Schedule { return sim.Even(0, 1000, sim.Flat(d.from(3, 15))) },
}

// wordsAndNumbers parts a pattern into its words and its numbers.
func wordsAndNumbers(pattern string) (words string, numbers []float64) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(pattern, "/s", " ")) {
		var n float64
		if _, err := fmt.Sscan(word, &n); err == nil {
			numbers = append(numbers, n)
		} else {
			words += word + " "
		}
	}
	return words, numbers
}

func readAs(t *testing.T, records []model.Call, read [][2]float64) model.Bucket {
	t.Helper()
	view := model.View{Now: at(1805), Window: model.Span{From: origin}}
	return bucket(t, mirrorWith(partsOf(records, 1800, read)...).Snapshot(view), "service-read")
}

func TestTheSameTrafficIsLearnedAndForecastAlikeWithAndWithoutGaps(t *testing.T) {
	for name, habit := range habits {
		for seed := range uint64(3) {
			t.Run(fmt.Sprint(name, ", seed ", seed), func(t *testing.T) {
				t.Parallel()
				account, app := sim.New(origin, seed, nil), lister("app", habit(dice{rand.New(rand.NewPCG(seed, 1))}))
				app.Retry = sim.Standard
				account.Add(app)
				records := account.Advance(1800)
				whole := readAs(t, records, [][2]float64{{0, 1800}})
				for way, read := range waysToRead {
					compareReadings(t, way, readAs(t, records, read(dice{rand.New(rand.NewPCG(seed, 2))})), whole)
				}
			})
		}
	}
}

func compareReadings(t *testing.T, way string, got, want model.Bucket) {
	t.Helper()
	const alike = 0.12
	words, numbers := wordsAndNumbers(patternOf(t, got, "app"))
	wantWords, wantNumbers := wordsAndNumbers(patternOf(t, want, "app"))
	if words != wantWords || !slices.EqualFunc(numbers, wantNumbers, func(a, b float64) bool { return math.Abs(a-b) <= alike*b }) {
		t.Errorf("%s: got %q, want %q", way, patternOf(t, got, "app"), patternOf(t, want, "app"))
	}
	f, w := got.Forecast, want.Forecast
	slack := 3 * time.Second
	if len(wantNumbers) > 0 && want.Callers[0].Period == 0 {
		slack = 2 * time.Minute // a load has no moment of its own
	}
	if !f.Known || math.Abs(f.Chance-w.Chance) > 0.2 || f.At.Sub(w.At).Abs() > slack {
		t.Errorf("%s: got %+v, want %+v", way, f, w)
	}
}

func TestASweepThatBeginsWithEachStretchReadIsStillASweep(t *testing.T) {
	read := append(readBack(always(60), always(60)), [2]float64{0, 1})
	b := partlyRead(t, 1800, read, poller("app", 60, 120, 400, 15))
	equal(t, "pattern", patternOf(t, b, "app"), "400 calls every 120 s")
}

func TestASweepThatNoStretchHoldsWholeIsPiecedTogether(t *testing.T) {
	b := partlyRead(t, 1800, readBack(always(17), always(20)), poller("app", 10, 90, 540, 18))
	between(t, "calls", b.Callers[0].CallsPerSweep.Value, 510, 570)
	between(t, "period", b.Callers[0].Period.Seconds(), 89, 91)
}

func TestThrottlesThatKeepComingAreExpectedThoughNoneCameSinceTheLastGap(t *testing.T) {
	// They are refused for calls that the data does not show, so no future has them.
	records := halfAnHourOf()
	for second := 20.0; second < 1500; second += 50 {
		records = append(records, throttled(byRole("dashboard", calls(1, "ListServices", second)))...)
	}
	between(t, "chance", readAs(t, records, [][2]float64{{0, 1500}, {1790, 1800}}).Forecast.Chance, 0.5, 1)
}

func TestSmallCallersAreToldApartByTheirRateInTheTimeRead(t *testing.T) {
	var callers []sim.Caller
	for i := range 5 {
		callers = append(callers, lister(fmt.Sprint("app-", i), sim.Even(0, sim.Never, sim.Flat(1))))
	}
	for _, c := range partlyRead(t, 1800, readBack(always(10), always(50)), callers...).Callers {
		equal(t, c.Name, c.Pattern, "steady 1/s")
	}
}

func TestABucketIsNearItsLimitByItsRateInTheTimeRead(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(lister("app", sim.Even(0, sim.Never, sim.Ramp(1800, 18, 0.5))))
	m := mirrorWith(partsOf(account.Advance(1800), 1800, readBack(always(10), always(50)))...)
	says(t, bucket(t, m.Snapshot(model.View{Now: at(1800), Window: model.Span{From: origin}}), "service-read").Forecast.Reason, "grows by 0.5/s")
}

func TestACallerIsLearnedOnlyWhereAllItsMainActionsWereRead(t *testing.T) {
	account, describer := sim.New(origin, 1, nil), lister("app", sim.Even(0, sim.Never, sim.Flat(4)))
	describer.Action = "DescribeServices"
	account.Add(lister("app", sim.Even(0, sim.Never, sim.Flat(5))), describer)
	records := account.Advance(1800)
	lists := delivery(model.ShowsCalls, 1800, slices.DeleteFunc(slices.Clone(records), func(c model.Call) bool {
		return c.Action != "ListServices" || c.Time.Before(at(120))
	}))
	lists.Actions = []string{"ListServices"}
	b := bucket(t, liveSnapshot(1805, append(partsOf(records, 1800, [][2]float64{{0, 120}}), lists)...), "service-read")
	equal(t, "pattern", patternOf(t, b, "app"), "steady 9/s")
}

func TestACalmIsExpectedOnlyFromEnoughReading(t *testing.T) {
	for _, tt := range []struct {
		read    float64
		horizon time.Duration
		known   bool
	}{
		{5, 0, false},
		{15, 0, false},
		{119, 0, false},
		{120, 0, true},
		{59, time.Second, false},
		{60, time.Second, true},
		{599, 24 * time.Hour, false},
		{600, 24 * time.Hour, true},
	} {
		s := simulate(tt.read, nil, lister("app", sim.Even(0, sim.Never, sim.Flat(3)))).Snapshot(model.View{Horizon: tt.horizon})
		what := fmt.Sprintf("%+v", tt)
		equal(t, what+", known", bucket(t, s, "service-read").Forecast.Known, tt.known)
		equal(t, what+", known of an idle bucket", bucket(t, s, "cluster-read").Forecast.Known, tt.known)
		equal(t, what+", the verdict expects a calm", strings.Contains(s.Verdict, "No throttling is expected"), tt.known)
		equal(t, what+", state", s.State, model.StateOK)
	}
	b := partlyRead(t, 1800, [][2]float64{{0, 20}, {1785, 1800}}, lister("app", sim.Even(0, sim.Never, sim.Flat(3))))
	equal(t, "known from 35 s of half an hour", b.Forecast.Known, false)
}

func TestTroubleIsForecastFromLittleReading(t *testing.T) {
	f := bucket(t, simulate(15, nil, lister("app", sim.Even(0, sim.Never, sim.Flat(24)))).Snapshot(model.View{}), "service-read").Forecast
	between(t, "first throttle of an overload, in seconds", f.At.Sub(origin).Seconds(), 22, 28)
	equal(t, "known", f.Known, true)

	f = partlyRead(t, 5, [][2]float64{{0, 5}}, lister("app", sim.Even(0, sim.Never, sim.Flat(90)))).Forecast
	equal(t, "a feed that ends in throttles", f.Known && f.At.Equal(at(10)), true)

	const hour = 3600
	read := [][2]float64{{0, 2*hour - 3000}, {2*hour + 90, 2*hour + 110}, {3*hour - 30, 3 * hour}}
	f = partlyRead(t, 3*hour, read, poller("app", 100.2, hour, 200, 500)).Forecast
	equal(t, "an hourly job", f.Known && f.At.Equal(at(3*hour+100)), true)
}

func TestAPlanRunsOnTheTrafficOfTheTimeRead(t *testing.T) {
	seconds := func(read [][2]float64, callers ...sim.Caller) model.Figure {
		account := sim.New(origin, 1, nil)
		account.Add(append(callers, lister("app", sim.Even(0, sim.Never, sim.Flat(10))))...)
		board := liveSnapshot(1805, partsOf(account.Advance(1800), 1800, read)...).Boards[0]
		plan, err := board.Plan(model.Job{Calls: map[string]int{"ListServices": 600}})
		if err != nil {
			t.Fatal(err)
		}
		return plan.Seconds
	}
	for name, read := range map[string][][2]float64{
		"all":                     {{0, 1800}},
		"slices":                  readBack(always(4), always(50)),
		"all but the last minute": {{0, 1740}},
		"only earlier minutes":    {{0, 900}},
	} {
		between(t, name, seconds(read).Value, 50, 51)
	}
	storm := func() sim.Caller { return lister("job", sim.Even(1500, 1600, sim.Flat(30))) }
	between(t, "a storm was read to have ended", seconds([][2]float64{{0, 1680}, {1790, 1800}}, storm()).Value, 50, 51)
	equal(t, "fits when it was not", seconds([][2]float64{{0, 1590}}, storm()).Known(), false)
}

func TestABucketsMeanAndTrendAreThoseOfTheTimeRead(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(lister("app", sim.Even(0, sim.Never, sim.Flat(6))))
	records := account.Advance(1800)
	page := delivery(model.ShowsCalls, 1800, slices.DeleteFunc(slices.Clone(records), func(c model.Call) bool {
		return c.Time.Before(at(1530)) || !c.Time.Before(at(1540))
	}))
	page.Covered = model.Span{}
	b := bucket(t, liveSnapshot(1805, append(partsOf(records, 1800, [][2]float64{{0, 1510}, {1790, 1800}}), page)...), "service-read")
	between(t, "mean", b.Mean.Value, 5.99, 6.01)
	between(t, "trend", b.Trend.Value, -0.01, 0.01)
}
