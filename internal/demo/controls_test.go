package demo

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// stopwatch is an account whose real clock a test moves.
type stopwatch struct {
	*Account
	now time.Time
}

func started(t *testing.T, name string, o Options) *stopwatch {
	t.Helper()
	w := &stopwatch{now: time.Date(2026, time.June, 1, 3, 0, 0, 0, time.UTC)}
	o.Clock = func() time.Time { return w.now }
	var err error
	if w.Account, err = New(name, o); err != nil {
		t.Fatal(err)
	}
	w.Delivered()
	return w
}

func (w *stopwatch) after(seconds int) model.Batch {
	w.now = w.now.Add(time.Duration(seconds) * time.Second)
	return w.Delivered()
}

func count(b model.Batch, action string, outcome model.Outcome) int {
	return len(slices.DeleteFunc(b.Calls, func(c model.Call) bool { return c.Action != action || c.Outcome != outcome }))
}

func TestPauseAndSpeedSetTheSimulatedTime(t *testing.T) {
	w := started(t, "", Options{Speed: 3})
	for _, step := range []struct {
		name string
		do   func()
		want time.Duration
	}{
		{"--speed", func() {}, 12 * time.Second},
		{"pause", func() { w.Pause(true) }, 0},
		{"faster while paused", func() { w.SpeedUp(1) }, 0},
		{"play", func() { w.Pause(false) }, 20 * time.Second},
		{"slowest", func() { w.SpeedUp(-100) }, time.Second},
		{"fastest", func() { w.SpeedUp(100) }, 4 * time.Minute},
	} {
		step.do()
		if covered := w.after(4).Covered; covered.To.Sub(covered.From) != step.want {
			t.Errorf("%s: 4 s covered %v, want %v", step.name, covered.To.Sub(covered.From), step.want)
		}
	}
}

func TestStepsNeverGoTheWrongWay(t *testing.T) {
	for _, c := range []struct {
		from  float64
		steps int
		want  float64
	}{{3, -1, 2}, {3, 1, 5}, {600, 1, 600}, {600, -1, 60}, {0.1, -1, 0.1}, {0.1, 1, 0.25}} {
		if got := stepped(speeds, c.from, c.steps); got != c.want {
			t.Errorf("%d from %g is %g, want %g", c.steps, c.from, got, c.want)
		}
	}
}

func TestTheUsersLimitsAreThoseOfTheSimulatedAWS(t *testing.T) {
	roomy := quotas.Limit{Capacity: 400, Refill: 80}
	for name, rules := range map[string]quotas.Rules{
		"flag":   {Flags: map[quotas.ID]quotas.Limit{"service-read": roomy, quotas.FargateRunTask: roomy}},
		"config": {Config: []quotas.ScopedLimit{{ID: "service-read", Limit: roomy}, {ID: quotas.FargateRunTask, Limit: roomy}}},
	} {
		for scenario, action := range map[string]string{"growing-sweep": "DescribeServices", "event-flood": "RunTask"} {
			w := started(t, scenario, Options{Rules: rules})
			if live, whole := count(w.after(90), action, model.Throttled), count(w.Play(), action, model.Throttled); live+whole > 0 {
				t.Errorf("%s, %s: %d throttles in the console, and %d in a report", name, scenario, live, whole)
			}
		}
	}
	tight := quotas.Rules{Flags: map[quotas.ID]quotas.Limit{"service-read": {Capacity: 20, Refill: 5}}}
	for past := range started(t, "fleet", Options{Rules: tight}).Past() {
		if count(past, "DescribeServices", model.Throttled) > 0 {
			return
		}
	}
	t.Error("the fleet's past was not throttled under a tight limit")
}

func TestTrafficScalesWithinBounds(t *testing.T) {
	roomy := quotas.Rules{Flags: map[quotas.ID]quotas.Limit{"cluster-resource-read": {Capacity: 1e6, Refill: 1e6}}}
	for _, scenario := range []string{"poll-storm", "event-storm"} { // a caller, and a program
		calls := func(presses, steps int) float64 {
			w := started(t, scenario, Options{Rules: roomy})
			for range presses {
				w.ScaleTraffic(steps)
			}
			return float64(count(w.after(300), "DescribeTasks", model.Succeeded))
		}
		usual := calls(0, 0)
		for want, got := range map[float64]float64{2: calls(2, 1), 4: calls(50, 1), 0.25: calls(50, -1)} {
			if math.Abs(got/usual/want-1) > 0.1 {
				t.Errorf("%s at ×%g made %.2f times the calls", scenario, want, got/usual)
			}
		}
	}
}

func TestKeysThatAreHeldDownStayBounded(t *testing.T) {
	w := started(t, "", Options{})
	for range 100 {
		w.Raise(sim.Target, "task-definition-read")
		w.Sweep(sim.Target)
	}
	batch := w.after(30)
	if grants, calls := len(batch.Grants), count(batch, "DescribeTaskDefinition", model.Succeeded); grants != 4 || calls != 4*240 {
		t.Errorf("%d raises and %d calls", grants, calls)
	}
	if got := w.Changes(sim.Target); !slices.Equal(got, []string{"Task definition read raised to 800/320"}) {
		t.Errorf("the changes are %q", got)
	}
}

func TestALimitThatIsAdvisedIsGrantedOnce(t *testing.T) {
	w := started(t, "poll-storm", Options{})
	in := &model.Incident{Target: sim.Target, Bucket: "cluster-resource-read", Wanted: quotas.Limit{Capacity: 100, Refill: 116}}
	remedy := model.Remedy{Changes: []model.Change{{Kind: "limit"}}}
	_, first := w.Fix(in, remedy)
	_, second := w.Fix(in, remedy)
	if throttled := count(w.after(60), "DescribeTasks", model.Throttled); !first || second || throttled > 0 {
		t.Errorf("it was new %t and then %t, and %d calls were throttled", first, second, throttled)
	}
}

func TestASpeedThatCannotBeKeptUpLeavesNoBacklog(t *testing.T) {
	w := started(t, "poll-storm", Options{Speed: maxSpeed, Lag: 3 * time.Second})
	w.ScaleTraffic(100)
	w.allow(1)
	var last model.Batch
	for range 30 {
		w.now = w.now.Add(time.Minute)
		if last = w.next(); len(last.Calls) > 15000 {
			t.Fatalf("a batch has %d calls", len(last.Calls))
		}
	}
	if len(last.Calls) < 2500 {
		t.Errorf("it slowed to %d calls a batch", len(last.Calls))
	}
}
