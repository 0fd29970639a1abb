package alert

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

const minute = time.Minute

func TestAnIncidentIsOneMessageAndOneRecovery(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "scanner", every(minute, minute, 40*minute)...)
	w.until(minute).titled("idle").told()
	e := w.until(minute + 10*time.Second).titled("THROTTLED: Service read in 111122223333 us-east-1").told(Throttled)[0]
	if e.Target != prod || e.Bucket != "service-read" || e.Culprit != "scanner (Boto3)" || !e.Time.Equal(noon.Add(minute)) {
		t.Errorf("the event is %+v", e)
	}
	says(t, e, "THROTTLED: Service read in 111122223333 us-east-1", "30 calls", "scanner (Boto3)", "Spread")
	w.until(44 * minute).told()
	e = w.until(52 * minute).titled("recovered").told(Recovered)[0]
	if e.Target != prod || e.Bucket != "service-read" || e.Culprit != "scanner (Boto3)" {
		t.Errorf("the event is %+v", e)
	}
	if w.until(80 * minute).titled("idle").told(); w.studies != 1 {
		t.Errorf("%d studies, want 1", w.studies)
	}
}

func TestAJobThatComesBackIsNotToldAtEachRun(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "cron", every(20*minute, minute, 101*minute)...)
	w.until(22*minute).told(Throttled, Recovered, Throttled) // nothing showed that it would come back
	w.until(125 * minute).told()
	w.until(140 * minute).told(Recovered)
}

func TestAJobOnAKnownTimerHasNotRecoveredUntilItsNextRun(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "cron", minute)
	for _, at := range every(8*minute, -31*minute, -7*minute) {
		w.sweep(prod, "cron", "DescribeServices", at, 60)
	}
	w.until(10 * minute).told(Throttled)
}

func TestAnotherCulpritIsNewsThoughTheLastHasNotRecovered(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "cron", -25*minute, -5*minute).throttle(prod, "deploy", 3*minute)
	w.until(minute).told(Throttled)
	says(t, w.until(4 * minute).told(Throttled)[0], "deploy")
}

func TestJobsThatTakeTurnsAtABucketAreNotToldAtEachRun(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "cron", every(32*minute, minute, 65*minute)...).throttle(prod, "backup", every(32*minute, 17*minute, 81*minute)...)
	w.until(34*minute).told(Throttled, Recovered, Throttled, Recovered, Throttled)
	w.until(115 * minute).told()
	w.until(125 * minute).told(Recovered)
}

func TestIncidentsThatAreReadAtOnceEachHaveTheirRecovery(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "cron", -25*minute).throttle(prod, "deploy", -17*minute).throttle(prod, "scanner", -9*minute)
	events := w.until(4*minute).told(Throttled, Recovered, Throttled, Recovered, Throttled, Recovered)
	says(t, events[1], "cron", "in the 8m up to 11:43:00", "began at 11:35:00")
	says(t, events[5], "scanner", "began at 11:51:00")
	// The webhook took only the first before the run was killed.
	w.clock = minute
	w.restart(events[0].Memory).until(4*minute).told(Recovered, Throttled, Recovered, Throttled, Recovered)
}

func TestAGapBetweenTwoIncidentsProvesNoRecovery(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "cron", -minute).throttle(prod, "deploy", 10*minute)
	w.until(0).told(Throttled)
	w.clock = 11 * minute
	w.restart(w.tracker.Memory()).read[prod] = 8 * minute
	w.until(w.clock).told(Throttled)
}

func TestARecoveryGivesTheStartThatOlderRecordsShowed(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "cron", every(minute, -10*minute, -minute)...)
	w.read[prod] = -3 * minute
	says(t, w.until(0).told(Throttled)[0], "from 11:57:00")
	w.read[prod] = -model.LiveWindow
	says(t, w.until(8 * minute).told(Recovered)[0], "began at 11:50:00")
}

func TestAnIncidentAtTheStartIsToldOnceAndNotAfterARestart(t *testing.T) {
	store := Store(filepath.Join(t.TempDir(), "new", "told.json"))
	again := func(w *world) *world {
		if err := store.Save(w.tracker.Memory(), noon.Add(w.clock)); err != nil {
			t.Fatal(err)
		}
		told, err := store.Load()
		if err != nil {
			t.Fatal(err)
		}
		return w.restart(told)
	}
	w := newWorld(t, prod, staging).throttle(prod, "deploy", -20*minute).throttle(staging, "scanner", every(minute, -10*minute, 20*minute)...)
	w.until(minute).told(Throttled, Throttled, Recovered)
	again(w).until(2 * minute).titled("THROTTLED: Service read in 444455556666 us-east-1").told()
	w.clock = 18 * minute // it was stopped for longer than ends an incident
	studies := w.studies
	if again(w).until(21 * minute).told(); w.studies != studies {
		t.Error("it took the same incident for news")
	}
	if e := again(w).until(32 * minute).told(Recovered)[0]; e.Target != staging {
		t.Errorf("it recovered in %v", e.Target)
	}
	again(w).until(60 * minute).told()
}

func TestAnEventsOwnMemoryIsEnoughNotToRepeatIt(t *testing.T) {
	w := newWorld(t, prod, staging).throttle(prod, "scanner", -20*minute).throttle(staging, "scanner", -19*minute)
	events := w.until(0).told(Throttled, Recovered)
	w.restart(events[0].Memory).until(minute).told(Recovered)
	w.restart(events[1].Memory).until(2 * minute).told()
}

func TestAnIncidentLongAfterOneThatNoRunSawEndIsNews(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "scanner", -minute, 10*time.Hour)
	w.until(0).told(Throttled)
	w.clock = 10*time.Hour + minute
	w.restart(w.tracker.Memory()).until(w.clock).told(Throttled)
}

func TestOneCauseInManyAccountsIsOneMessage(t *testing.T) {
	w := newWorld(t, prod, staging, stagingEU)
	w.throttle(prod, "scanner-111122223333", minute).throttle(staging, "scanner-444455556666", minute)
	w.throttle(stagingEU, "scanner-444455556666", 4*minute)
	e := w.until(5 * minute).titled("THROTTLED: Service read in 111122223333 us-east-1 +2").told(Throttled)[0]
	says(t, e, "and 1 more place", "60 calls", "Also in: 444455556666 us-east-1")
	w.until(8 * minute).told() // the first two are over, but not the third
	if e := w.until(10 * minute).told(Recovered)[0]; e.Target != prod || !slices.Equal(e.Others, []model.Target{staging, stagingEU}) {
		t.Errorf("it recovered in %v and %v", e.Target, e.Others)
	}
}

func TestThrottlingThatGoesOnInOneAccountDoesNotSilenceAnother(t *testing.T) {
	w := newWorld(t, prod, staging).throttle(staging, "deploy", every(4*minute, minute, 45*minute)...).throttle(prod, "deploy", 40*minute)
	w.until(39 * minute).told(Throttled)
	if e := w.until(41 * minute).told(Throttled)[0]; e.Target != prod {
		t.Errorf("it told of %v", e.Target)
	}
	if e := w.until(46 * minute).told(Recovered)[0]; e.Target != prod {
		t.Errorf("it recovered in %v", e.Target)
	}
}

func TestAnotherCauseIsAnotherMessage(t *testing.T) {
	w := newWorld(t, prod, staging).throttle(prod, "scanner", minute).throttle(staging, "deploy", minute)
	w.until(10*minute).told(Throttled, Throttled, Recovered, Recovered)
}

func TestAccountsThatLoadOneAfterAnotherShareAMessage(t *testing.T) {
	w := newWorld(t, prod, staging).throttle(prod, "scanner", -minute).throttle(staging, "scanner", -minute)
	w.health = func(target model.Target, at time.Duration) model.Health {
		return map[bool]model.Health{true: model.Loading, false: model.Live}[target == staging && at < 20*time.Second]
	}
	if e := w.until(minute).told(Throttled)[0]; len(e.Others) != 1 {
		t.Errorf("its other places are %v", e.Others)
	}
}

func grow(w *world, target model.Target, until time.Duration) {
	for i, at := range every(minute, -20*minute, until) {
		w.sweep(target, "proxy-"+target.Account, "DescribeServices", at, 20+3*i)
	}
}

func TestARiskThatComesTrueHasOneRecovery(t *testing.T) {
	w := newWorld(t, prod, staging)
	grow(w, prod, 14*minute)
	grow(w, staging, 6*minute)
	e := w.until(8 * minute).told(AtRisk)[0]
	if says(t, e, "AT RISK: Service read", "expected at about", "Also in"); e.Culprit != "proxy-111122223333 (Boto3)" {
		t.Errorf("its culprit is %q", e.Culprit)
	}
	w.until(14 * minute).told(Throttled)
	if e := w.until(80 * minute).told(Recovered)[0]; e.Target != prod || len(e.Others) != 1 {
		t.Errorf("it recovered in %v and %v", e.Target, e.Others)
	}
}

func TestARiskThatPassesRecovers(t *testing.T) {
	w := newWorld(t, prod)
	w.sweep(prod, "batch", "DescribeServices", minute, 110)
	says(t, w.until(2 * minute).titled("AT RISK: Service read in 111122223333 us-east-1").told(AtRisk)[0], "batch (Boto3)")
	says(t, w.until(40 * minute).told(Recovered)[0], "no longer at risk")
}

func TestOneCauseInOtherBucketsIsOneMessage(t *testing.T) {
	w := newWorld(t, prod, staging).throttle(prod, "scanner", minute)
	w.sweep(staging, "scanner", "DescribeTasks", 4*minute, 140)
	w.until(5 * minute).told(Throttled)
}

func TestTheLowLevelsOfAnIncidentAreNoRiskOnceItsThrottlesLeaveTheWindow(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "batch", -28*minute)
	w.sweep(prod, "batch", "DescribeServices", -26*minute, 110)
	w.until(6*minute).told(Throttled, Recovered)
}

func TestAThrottleWaitsAMomentForItsCulprit(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "scanner", minute)
	admitted := w.calls[:110]
	w.calls = w.calls[110:]
	w.until(minute + 10*time.Second).told()
	w.mirror.Add(model.Batch{Calls: admitted})
	if e := w.until(minute + 20*time.Second).told(Throttled)[0]; e.Culprit != "scanner (Boto3)" {
		t.Errorf("its culprit is %q", e.Culprit)
	}
}

func TestARiskWaitsForTheSourcesToLoad(t *testing.T) {
	w := newWorld(t, prod, staging).throttle(staging, "batch", -minute)
	w.sweep(prod, "batch", "DescribeServices", -minute, 110)
	w.health = func(target model.Target, at time.Duration) model.Health {
		return map[bool]model.Health{true: model.Loading, false: model.Live}[target == staging && at < minute]
	}
	w.until(3 * minute).told(Throttled)
}

func TestASourceThatFailsLaterIsAnotherMessage(t *testing.T) {
	w := newWorld(t, prod, staging)
	w.health = func(target model.Target, at time.Duration) model.Health {
		return failing(map[model.Target]time.Duration{prod: minute, staging: 5 * minute}[target], 24*time.Hour)(target, at)
	}
	w.until(6*minute).told(Blind, Blind)
	w.restart(w.tracker.Memory()).until(7 * minute).told()
	w.clock = 10 * time.Hour // no run saw whether they worked meanwhile
	w.restart(w.tracker.Memory()).until(w.clock + minute).told(Blind)
}

func failing(from, to time.Duration) func(model.Target, time.Duration) model.Health {
	return func(_ model.Target, at time.Duration) model.Health {
		return map[bool]model.Health{true: model.Stale, false: model.Live}[at >= from && at < to]
	}
}

func TestSourcesThatFailTogetherAreOneMessage(t *testing.T) {
	w := newWorld(t, prod, staging, stagingEU)
	w.health = failing(minute, 60*minute)
	e := w.until(59 * minute).titled("BLIND: 111122223333 us-east-1 +2").told(Blind)[0]
	if says(t, e, "cloudtrail", "The credentials have expired.", "and 2 more places"); e.Bucket != "" || e.Culprit != "" {
		t.Errorf("the event is %+v", e)
	}
	says(t, w.until(61 * minute).titled("idle").told(Recovered)[0], "RECOVERED: headroom's view of 1111", "can see the present again")
}

func TestOneFailedRequestIsNoNews(t *testing.T) {
	w := newWorld(t, prod)
	w.health = failing(minute, minute+time.Second)
	w.until(3 * minute).told()
}

func TestASourceThatKeepsFailingIsNotToldEachTime(t *testing.T) {
	w := newWorld(t, prod)
	w.health = func(_ model.Target, at time.Duration) model.Health {
		return failing(0, minute)(prod, max(at%(3*minute), at-30*minute))
	}
	w.until(30*minute).told(Blind, Recovered, Blind)
	w.until(35 * minute).told(Recovered)
}

func TestSilenceIsNoRecovery(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "scanner", minute)
	w.health = failing(2*minute, 50*minute)
	w.until(49*minute).titled("THROTTLED: Service read in 111122223333 us-east-1").told(Throttled, Blind)
	w.until(51*minute).told(Recovered, Recovered)
}

func TestAGapHoldsUpARecoveryOnlyUntilFiveMinutesAfterItAreRead(t *testing.T) {
	w := newWorld(t, prod).throttle(prod, "scanner", minute)
	w.until(4 * minute).told(Throttled)
	w.clock, w.read[prod] = 8*minute, 8*minute
	w.until(12 * minute).told()
	says(t, w.until(13 * minute).told(Recovered)[0], "in the 5m up to 12:13:00")
}

func TestAnOldGapIsUnknownButNotBlind(t *testing.T) {
	w := newWorld(t, prod)
	w.read[prod] = 0
	w.until(20 * minute).titled("unknown").told()
}

func TestALoadThatNeverEndsIsBlind(t *testing.T) {
	w := newWorld(t, prod)
	w.health = func(model.Target, time.Duration) model.Health { return model.Loading }
	w.until(9 * minute).titled("loading").told()
	w.until(11 * minute).told(Blind)
}

func TestSourcesThatLearnTheirAccountRecover(t *testing.T) {
	nameless := model.Target{Region: prod.Region}
	w := newWorld(t, nameless)
	w.health = failing(0, minute)
	w.until(50 * time.Second).told(Blind)
	w.targets, w.read[prod] = []model.Target{prod}, w.read[nameless]
	w.until(2 * minute).told(Recovered)
}

func TestLostLaunchesAndTheSchedulersThrottlesAreTold(t *testing.T) {
	w := newWorld(t, prod, staging)
	for _, at := range every(minute, minute, 8*minute) {
		w.calls = append(w.calls,
			model.Call{Time: noon.Add(at), Target: prod, Action: "RunTask", Outcome: model.Failed, Other: model.VCPUQuota, Attempt: &model.Attempt{Refused: true}},
			model.Call{Time: noon.Add(at), Target: staging, Kind: model.ServiceEvent, Action: "ECS_OPERATION_THROTTLED", Other: model.SchedulerThrottled})
	}
	events := w.until(12*minute).told(Throttled, AtRisk)
	says(t, events[0], "scheduler in 444455556666")
	says(t, events[1], "Task launches in 111122223333", "vCPU")
	w.until(14*minute).told(Recovered, Recovered)
}

func TestRunsThatShareAStoreKeepEachOthersRecords(t *testing.T) {
	store := Store(filepath.Join(t.TempDir(), "told.json"))
	record := func(target model.Target, kind Kind, last time.Duration) []Record {
		return []Record{{Key: Key{target, "service-read"}, Kind: kind, Last: noon.Add(last)}}
	}
	for _, told := range [][]Record{record(stagingEU, Throttled, -25*time.Hour), record(prod, Throttled, 0), record(staging, AtRisk, 0), record(prod, Recovered, 0)} {
		if err := store.Save(told, noon); err != nil {
			t.Fatal(err)
		}
	}
	if told, err := store.Load(); err != nil || !reflect.DeepEqual(told, slices.Concat(record(staging, AtRisk, 0), record(prod, Recovered, 0))) {
		t.Errorf("it holds %+v, %v", told, err)
	}
}

func TestVersion1OfTheStoreOpens(t *testing.T) {
	told, err := Store("testdata/v1.json").Load()
	want := Record{
		Key: Key{prod, "service-read"}, Kind: Throttled, Story: "a", Culprit: "scanner (Boto3)",
		Since: noon, Told: noon.Add(minute), Harm: noon.Add(2 * minute), Last: noon.Add(3 * minute), Beat: minute,
	}
	if err != nil || !reflect.DeepEqual(told, []Record{want}) {
		t.Errorf("it holds %+v, %v", told, err)
	}
}

func TestADamagedStoreIsNamedAndReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "told.json")
	if err := os.WriteFile(path, []byte(`{"Version":1,"To`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Store(path).Load(); err == nil {
		t.Error("it opened")
	}
	if err := Store(path).Save([]Record{{Last: noon}}, noon); err != nil {
		t.Fatal(err)
	}
	if told, err := Store(path).Load(); err != nil || len(told) != 1 {
		t.Errorf("it holds %+v, %v", told, err)
	}
}
