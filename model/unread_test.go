package model_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
)

// partlyRead returns Service read on a live board of which only some stretches, each from and to a second, were read.
func partlyRead(t *testing.T, watermark float64, read [][2]float64, callers ...sim.Caller) model.Bucket {
	t.Helper()
	account := sim.New(origin, 1, nil)
	account.Add(callers...)
	return bucket(t, liveSnapshot(watermark+5, partsOf(account.Advance(watermark), watermark, read)...), "service-read")
}

func partsOf(records []model.Call, watermark float64, read [][2]float64) (batches []model.Batch) {
	for _, part := range read {
		b := delivery(model.ShowsCalls, watermark, slices.DeleteFunc(slices.Clone(records), func(c model.Call) bool {
			return c.Time.Before(at(part[0])) || !c.Time.Before(at(part[1]))
		}))
		b.Covered = span(part[0], part[1])
		batches = append(batches, b)
	}
	return batches
}

func lister(name string, when sim.Schedule) sim.Caller {
	return sim.Caller{Who: sim.Role(name, ""), Action: "ListServices", When: when}
}

func patternOf(t *testing.T, b model.Bucket, caller string) string {
	t.Helper()
	i := slices.IndexFunc(b.Callers, func(c model.CallerStats) bool { return c.Name == caller })
	if i < 0 {
		t.Fatalf("no %s among %+v", caller, b.Callers)
	}
	return b.Callers[i].Pattern
}

// The sweeps of these tests run at 17 s and every 300 s from then, so last at 1,517 s.
var partsRead = map[string][][2]float64{
	"all":                           {{0, 1800}},
	"all but one run":               {{0, 900}, {960, 1800}},
	"all but the latest run":        {{0, 1500}, {1560, 1800}},
	"all but the run before it":     {{0, 1200}, {1260, 1800}},
	"all up to two runs ago":        {{0, 1100}},
	"that and the last seconds":     {{0, 1100}, {1785, 1800}},
	"the minutes of the runs":       {{0, 60}, {300, 360}, {600, 660}, {900, 960}, {1200, 1260}, {1500, 1560}, {1740, 1800}},
	"the minutes of a few of these": {{0, 60}, {300, 360}, {900, 960}, {1200, 1260}},
}

func TestAGapChangesNoCallersPattern(t *testing.T) {
	for name, read := range partsRead {
		t.Run(name, func(t *testing.T) {
			b := partlyRead(t, 1800, read, poller("sweeper", 17, 300, 200, 500), lister("dashboard", sim.Even(0, sim.Never, sim.Flat(3))))
			equal(t, "sweeper", patternOf(t, b, "sweeper"), "200 calls every 300 s")
			equal(t, "dashboard", patternOf(t, b, "dashboard"), "steady 3/s")
			between(t, "next throttle", b.Forecast.At.Sub(origin).Seconds(), 1816, 1818)
		})
	}
}

func TestASweepAmongOtherJobsIsFollowedAcrossGaps(t *testing.T) {
	for name, read := range partsRead {
		t.Run(name, func(t *testing.T) {
			b := partlyRead(t, 1800, read, poller("sweeper", 17, 300, 200, 500), lister("sweeper", sim.Burst(340, 40, 1)))
			equal(t, "sweeper", patternOf(t, b, "sweeper"), "200 calls every 300 s")
		})
	}
}

func TestASweepOfWhichTooLittleWasReadIsNotCalledABurst(t *testing.T) {
	for name, tt := range map[string]struct {
		period       float64
		read         [][2]float64
		pattern, job string
	}{
		"one run":        {300, [][2]float64{{0, 10}, {1500, 1560}, {1740, 1800}}, "a run of 300 calls in the time read, finished", "300-call run"},
		"two runs":       {300, [][2]float64{{1200, 1260}, {1500, 1560}, {1740, 1800}}, "runs of about 300 calls in the time read", "300-call run"},
		"all of a burst": {3000, [][2]float64{{0, 1800}}, "one burst of 300 calls, finished", "300-call burst"},
	} {
		t.Run(name, func(t *testing.T) {
			account := sim.New(origin, 1, nil)
			account.Add(poller("sweeper", 1517-math.Floor(1517/tt.period)*tt.period, tt.period, 300, 80))
			s := liveSnapshot(1805, partsOf(account.Advance(1800), 1800, tt.read)...)
			equal(t, "pattern", patternOf(t, bucket(t, s, "service-read"), "sweeper"), tt.pattern)
			says(t, onlyIncident(t, s).Fix, tt.job)
		})
	}
}

func TestACallerHasStoppedOnlyIfItsSilenceWasRead(t *testing.T) {
	for name, tt := range map[string]struct {
		read    [][2]float64
		stopped bool
	}{
		"silence before the gap": {[][2]float64{{0, 1320}, {1740, 1800}}, true},
		"silence after the gap":  {[][2]float64{{0, 1000}, {1400, 1800}}, true},
		"silence within the gap": {[][2]float64{{0, 1000}}, false},
		"no gap":                 {[][2]float64{{0, 1800}}, true},
	} {
		t.Run(name, func(t *testing.T) {
			b := partlyRead(t, 1800, tt.read, lister("dashboard", sim.Even(0, 1000, sim.Flat(3))),
				lister("sweeper", sim.Sweeps{From: 17, To: 1000, Period: 300, Size: sim.Flat(200), Rate: 500}.Schedule()))
			for _, caller := range []string{"sweeper", "dashboard"} {
				if pattern := patternOf(t, b, caller); strings.Contains(pattern, "stopped") != tt.stopped {
					t.Errorf("%s: %q", caller, pattern)
				}
			}
			equal(t, "a throttle is expected", b.Forecast.At.IsZero(), tt.stopped)
		})
	}
}

func TestTimeThatWasNotReadIsNoReasonToExpectCalm(t *testing.T) {
	harmless := func() sim.Caller { return poller("app", 17, 300, 70, 500) }
	equal(t, "known when all was read", partlyRead(t, 1500, [][2]float64{{0, 1500}}, harmless()).Forecast.Known, true)
	equal(t, "known when the end was not", partlyRead(t, 1500, [][2]float64{{0, 1100}}, harmless()).Forecast.Known, false)
}

func TestGapsRaiseNoAlarmOfTheirOwn(t *testing.T) {
	read := [][2]float64{{0, 400}, {700, 1100}, {1400, 1800}}
	for name, callers := range map[string][]sim.Caller{
		"a job that a gap cut short":   {lister("app", sim.Even(380, 500, sim.Flat(60)))},
		"a storm that a gap led into":  {lister("app", sim.Even(650, 705, sim.Flat(60))), poller("other", 17, 300, 70, 500)},
		"a load that rose in the gaps": {lister("app", sim.Even(0, sim.Never, sim.Ramp(1800, 15, 0.4)))},
	} {
		if f := partlyRead(t, 1800, read, callers...).Forecast; !f.Known || !f.At.IsZero() {
			t.Errorf("%s: %+v", name, f)
		}
	}
}

func TestAJobThatAGapCutShortHasEndedOnceLaterTimeIsRead(t *testing.T) {
	job := func() sim.Caller { return lister("app", sim.Even(390, 420, sim.Flat(60))) }
	equal(t, "nothing read since", strings.Contains(patternOf(t, partlyRead(t, 900, [][2]float64{{0, 400}}, job()), "app"), "still running"), true)
	equal(t, "read since", strings.Contains(patternOf(t, partlyRead(t, 900, [][2]float64{{0, 400}, {700, 900}}, job()), "app"), "finished"), true)
}

func TestAnActionThatWasReadInItsBucketsGapIsLearnedFrom(t *testing.T) {
	for name, watermark := range map[string]float64{"in the forecast's hour": 900, "before it": 3 * 3600} {
		account := sim.New(origin, 1, nil)
		account.Add(lister("app", sim.Sweeps{From: 17, To: 900, Period: 30, Size: sim.Flat(200), Rate: 500}.Schedule()))
		trail, action := delivery(model.ShowsCalls, watermark, account.Advance(watermark)), delivery(model.ShowsCalls, watermark, nil)
		trail.Covered = span(890, watermark) // the bucket's other actions were read only for this and the first second
		action.Covered, action.Actions = span(0, watermark), []string{"ListServices"}
		start := delivery(model.ShowsCalls, watermark, nil)
		start.Covered = span(0, 1)
		mirror := model.New(model.Options{})
		mirror.Add(start)
		for _, step := range []struct {
			batch   model.Batch
			learned bool
		}{{trail, false}, {action, true}} {
			mirror.Add(step.batch)
			b := bucket(t, mirror.Snapshot(model.View{Now: at(watermark + 5), Window: model.Span{From: origin}, ChartSpan: time.Minute}), "service-read")
			equal(t, name, strings.Contains(patternOf(t, b, "app"), "200 calls every 30 s"), step.learned)
		}
	}
}

func TestWhatAPageHadRoomForIsNoSignOfTheRestOfItsMinute(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(lister("app", sim.Even(0, sim.Never, sim.Flat(8))))
	// Two minutes were read, and then a page of each later one.
	trail := delivery(model.ShowsCalls, 1800, slices.DeleteFunc(account.Advance(1800), func(c model.Call) bool {
		second := int(c.Time.Sub(origin).Seconds())
		return second < 1200 || (second >= 1320 && second%60 < 55)
	}))
	trail.Covered = span(1200, 1320)
	equal(t, "pattern", patternOf(t, bucket(t, liveSnapshot(1805, trail), "service-read"), "app"), "steady 8/s")
}

func TestACallAtTheEdgeOfAGapDoesNotMakeItRead(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(lister("dashboard", sim.Even(0, sim.Never, sim.Flat(3))))
	trail := delivery(model.ShowsCalls, 900, account.Advance(601))
	trail.Covered = span(0, 600)
	equal(t, "pattern", patternOf(t, bucket(t, liveSnapshot(905, trail), "service-read"), "dashboard"), "steady 3/s")
}

func TestPatternsChangeOnceAGapIsReadAndFoundEmpty(t *testing.T) {
	for name, watermark := range map[string]float64{"in the last hour": 1800, "before it": 3 * 3600} {
		account := sim.New(origin, 1, nil)
		account.Add(lister("sweeper", sim.Sweeps{From: 17, To: 1000, Period: 300, Size: sim.Flat(200), Rate: 500}.Schedule()))
		m, trail := model.New(model.Options{}), delivery(model.ShowsCalls, watermark, account.Advance(watermark))
		trail.Covered = span(watermark-20, watermark)
		m.Add(trail)
		for _, readTo := range []float64{1000, 1700} {
			trail.Calls, trail.Covered = nil, span(0, readTo)
			m.Add(trail)
			b := bucket(t, m.Snapshot(model.View{Now: at(watermark + 5), Window: model.Span{From: at(0)}}), "service-read")
			if pattern := patternOf(t, b, "sweeper"); strings.Contains(pattern, "stopped") != (readTo > 1000) {
				t.Errorf("%s, read to %v: %q", name, readTo, pattern)
			}
		}
	}
}

func TestAThrottleJustAfterAGapShowsNoLowerLimit(t *testing.T) {
	callers, read := []sim.Caller{lister("app", sim.Even(0, sim.Never, sim.Ramp(1800, 15, 0.1))), lister("new", sim.Even(1700, sim.Never, sim.Flat(3)))}, [][2]float64{{320, 1800}}
	// A job drains the bucket unseen, and its last calls are read. They are too long ago to be expected again.
	for from := 0.0; from < 300; from += 80 {
		callers = append(callers, lister(fmt.Sprint("job-", from), sim.Burst(from+77, 250, 3.1)))
		read = append(read, [2]float64{from, from + 50})
	}
	if f := partlyRead(t, 1800, read, callers...).Forecast; f.Chance > 0.3 {
		t.Errorf("got %+v", f)
	}
}

func TestJobsOnNoTimerAreCountedAgainstTheTimeThatWasRead(t *testing.T) {
	var deploys []sim.Caller
	for _, start := range []float64{20, 75, 190, 230} {
		deploys = append(deploys, lister("deployer", sim.Burst(start, 200, 1)))
	}
	between(t, "chance", partlyRead(t, 1800, [][2]float64{{0, 260}, {1780, 1800}}, deploys...).Forecast.Chance, 0.7, 0.99)
}

func TestTheTimeSinceAFeedFellBehindIsNoSilence(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(poller("sweeper", 17, 60, 200, 500), lister("dashboard", sim.Even(0, sim.Never, sim.Flat(3))), lister("job", sim.Even(590, sim.Never, sim.Flat(40))))
	b := bucket(t, liveSnapshot(1200, delivery(model.ShowsCalls, 600, account.Advance(600))), "service-read")
	equal(t, "sweeper", patternOf(t, b, "sweeper"), "200 calls every 60 s")
	equal(t, "dashboard", patternOf(t, b, "dashboard"), "steady 3/s")
	says(t, patternOf(t, b, "job"), "still running")
}

func TestCallsSeenOnlyInUnreadTimeGiveNoPattern(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(lister("app", sim.Even(300, 330, sim.Flat(40))))
	records := account.Advance(600)
	for name, covered := range map[string]model.Span{"nothing was read": {}, "other time was": span(500, 600)} {
		trail := delivery(model.ShowsCalls, 600, records)
		trail.Covered = covered
		equal(t, name, patternOf(t, bucket(t, liveSnapshot(605, trail), "service-read"), "app"), "")
	}
}

func TestAGapThatOpensAfterAnIncidentIsWordedAlikeWhoeverLookedBefore(t *testing.T) {
	account := sim.New(origin, 1, nil)
	account.Add(poller("sweeper", 1517, 3000, 300, 80))
	records := account.Advance(1800)
	early, late := partsOf(records, 1560, [][2]float64{{0, 1560}})[0], partsOf(records, 1800, [][2]float64{{1740, 1800}})[0]
	m, view := model.New(model.Options{}), model.View{Now: at(1805), Window: model.Span{From: at(0)}, ChartSpan: 10 * time.Minute}
	m.Add(early)
	m.Snapshot(view)
	m.Add(late)
	equal(t, "fix", onlyIncident(t, m.Snapshot(view)).Fix, onlyIncident(t, liveSnapshot(1805, early, late)).Fix)
}
