package demo

import (
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// watch plays the default scenario, and returns a function that lets a second pass and reads a bucket.
func watch(t *testing.T, o Options) (*Account, func(quotas.ID) model.Bucket) {
	t.Helper()
	now := time.Date(2026, time.June, 1, 3, 0, 0, 0, time.UTC)
	o.Clock = func() time.Time { return now }
	a, err := New("", o)
	if err != nil {
		t.Fatal(err)
	}
	m := model.New(model.Options{})
	return a, func(id quotas.ID) model.Bucket {
		m.Add(a.Delivered())
		buckets := m.Snapshot(model.View{Now: a.Now(), ChartSpan: time.Minute}).Boards[0].Buckets
		now = now.Add(time.Second)
		return buckets[slices.IndexFunc(buckets, func(b model.Bucket) bool { return b.ID == id })]
	}
}

func TestWarningComesTrueWithinThirtySeconds(t *testing.T) {
	for seed := range uint64(3) {
		_, next := watch(t, Options{Seed: seed})
		opening := next("service-read")
		if opening.State != model.StateAtRisk || opening.Demand == 0 || opening.Now.Tokens < 90 {
			t.Fatalf("seed %d opens %s with %.0f tokens", seed, opening.State, opening.Now.Tokens)
		}
		var last model.Bucket
		for range 29 {
			last = next("service-read")
		}
		if miss := last.LastThrottle.Sub(opening.Forecast.At).Abs(); last.State != model.StateThrottled || miss > 5*time.Second || last.Now.Tokens < 90 {
			t.Errorf("seed %d ends %s with %.0f tokens, %s from the forecast", seed, last.State, last.Now.Tokens, miss)
		}
		if sweep := last.Callers[0].CallsPerSweep.Value; last.Forecast.At.IsZero() || sweep < 190 {
			t.Errorf("seed %d ends with a sweep of %.0f calls, and the next throttle at %v", seed, sweep, last.Forecast.At)
		}
	}
}

func TestKeysThrottleTheirBuckets(t *testing.T) {
	for id, press := range map[quotas.ID]func(*Account, model.Target) string{quotas.FargateOnDemand: (*Account).Wave, "task-definition-read": (*Account).Sweep} {
		a, next := watch(t, Options{Speed: 10})
		before := next(id)
		press(a, sim.Target)
		next(id)
		if after := next(id); before.State == model.StateThrottled || after.State != model.StateThrottled {
			t.Errorf("%s went from %s to %s", id, before.State, after.State)
		}
	}
}

func TestLagMakesTheGaugesProjected(t *testing.T) {
	_, next := watch(t, Options{Lag: 2 * time.Minute})
	if got := next("service-read").Now.Basis; got != model.Projected {
		t.Errorf("the basis is %v", got)
	}
}

func TestSeedDecidesTheRecords(t *testing.T) {
	play := func(seed uint64) []model.Call {
		a, err := New("fan-out", Options{Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		return a.Play().Calls
	}
	if first := play(1); !reflect.DeepEqual(first, play(1)) || reflect.DeepEqual(first, play(2)) {
		t.Error("the records do not follow the seed")
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for name, o := range map[string]Options{"no-such": {}, "": {Speed: -1}, "cleaner": {Lag: time.Hour}} {
		if _, err := New(name, o); err == nil {
			t.Errorf("%q with %+v was accepted", name, o)
		}
	}
}

func play(t *testing.T, name string) *Account {
	t.Helper()
	a, err := New(name, Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestScaleOutLosesTasksOnlyToOtherServices(t *testing.T) {
	launched, reasons, admitted := 0, map[string]int{}, map[time.Time]int{}
	for _, c := range play(t, "scale-out").Play().Calls {
		switch {
		case c.Service == "" && c.Outcome == model.Throttled:
			t.Fatalf("ECS throttled %+v", c)
		case c.Service == "ssm" && c.Outcome == model.Succeeded:
			admitted[c.Time]++
		case c.Kind == model.TaskEvent && c.Cluster == "shop" && (c.Attempt.Failed || !c.Attempt.Started.IsZero()):
			launched++
			reasons[c.Attempt.Reason]++
			if c.Attempt.Reason == ssmThrottled && c.Other != model.SecretsThrottle {
				t.Fatalf("SSM's refusal is of kind %q", c.Other)
			}
		}
	}
	if busiest := slices.Max(slices.Collect(maps.Values(admitted))); launched != 2000 || busiest != 40 {
		t.Errorf("%d tasks came to an end, and SSM admitted %d calls in a second", launched, busiest)
	}
	if reasons[ssmThrottled] < 200 || reasons[hubThrottled] == 0 || reasons[noImage] == 0 || reasons[""] < 1000 {
		t.Errorf("the reasons are %v", reasons)
	}
}

func TestFleetHasOneAccountDaysFromThrottling(t *testing.T) {
	a := play(t, "fleet")
	days := trend.New(trend.Options{Mirror: model.Options{Aliases: a.Aliases()}})
	defer days.Close()
	for batch := range a.Past() {
		if err := days.Add(batch); err != nil {
			t.Fatal(err)
		}
	}
	r, err := days.Report(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	first := r.Rows[0]
	if left := first.FullAt.At.Sub(a.Now()).Hours() / 24; first.Name != "shop-prod" || left < 4 || left > 8 || r.Rows[1].Outlook.Alarming() {
		t.Errorf("%s is full in %.1f days, and the next is %s", first.Name, left, r.Rows[1].Outlook)
	}
}

func TestEventStormOpensOnItsTriggerAndFix(t *testing.T) {
	for seed := range uint64(3) {
		a, err := New("event-storm", Options{Seed: seed, Clock: func() time.Time { return time.Date(2026, time.June, 1, 3, 0, 0, 0, time.UTC) }})
		if err != nil {
			t.Fatal(err)
		}
		m := model.New(model.Options{})
		m.Add(a.Delivered())
		incidents := m.Snapshot(model.View{Now: a.Now(), ChartSpan: time.Minute}).Boards[0].Incidents
		if len(incidents) != 1 || incidents[0].Culprit != "capacity-counter (Boto3)" {
			t.Fatalf("seed %d opens with %+v", seed, incidents)
		}
		if in := incidents[0]; in.Trigger == nil || in.Trigger.What != "container instance events" || in.Remedies[0].Changes[0].Kind != "debounce" {
			t.Errorf("seed %d has the trigger %+v and the fix %q", seed, in.Trigger, in.Fix)
		}
	}
}
