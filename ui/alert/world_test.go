package alert

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

var (
	noon      = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	prod      = model.Target{Account: "111122223333", Region: "us-east-1"}
	staging   = model.Target{Account: "444455556666", Region: "us-east-1"}
	stagingEU = model.Target{Account: "444455556666", Region: "eu-west-1"}
)

// world is a live run on the real model. Its times count from noon, when it starts.
type world struct {
	*testing.T
	targets []model.Target
	calls   []model.Call // all that there will be
	health  func(model.Target, time.Duration) model.Health

	mirror  *model.Mirror
	tracker *Tracker
	read    map[model.Target]time.Duration
	clock   time.Duration
	events  []Event
	studies int
}

func newWorld(t *testing.T, targets ...model.Target) *world {
	w := &world{T: t, targets: targets, health: func(model.Target, time.Duration) model.Health { return model.Live }}
	return w.restart(nil)
}

// restart begins a new run, which reads the window again.
func (w *world) restart(told []Record) *world {
	w.mirror, w.tracker, w.read, w.events = model.New(model.Options{}), NewTracker(told), map[model.Target]time.Duration{}, nil
	for _, target := range w.targets {
		w.read[target] = w.clock - model.LiveWindow - 2*time.Minute
	}
	return w
}

// sweep makes so many calls in one second. A full bucket admits 100 of them.
func (w *world) sweep(target model.Target, role, action string, at time.Duration, calls int) {
	for i := range calls {
		call := model.Call{
			Time: noon.Add(at), Target: target, Action: action, Outcome: model.Succeeded,
			Caller: model.Caller{Principal: role, Tool: "Boto3"}, EventID: fmt.Sprint(len(w.calls)),
		}
		if i >= 110 {
			call.Outcome = model.Throttled
		}
		w.calls = append(w.calls, call)
	}
}

// throttle empties Service read.
func (w *world) throttle(target model.Target, role string, at ...time.Duration) *world {
	for _, at := range at {
		w.sweep(target, role, "DescribeServices", at, 140)
	}
	return w
}

func every(period, from, to time.Duration) (times []time.Duration) {
	for at := from; at <= to; at += period {
		times = append(times, at)
	}
	return times
}

// until looks every so often.
func (w *world) until(end time.Duration) *world {
	const step = 10 * time.Second
	for ; w.clock <= end; w.clock += step {
		now := noon.Add(w.clock)
		for _, target := range w.targets {
			w.deliver(target, now)
		}
		view := model.View{Now: now, Window: model.Span{From: now.Add(-model.LiveWindow)}}
		light := view
		light.ChartSpan = time.Second
		w.events = append(w.events, w.tracker.See(w.mirror.Snapshot(light), func() *model.Snapshot {
			w.studies++
			return w.mirror.Snapshot(view)
		})...)
	}
	return w
}

func (w *world) deliver(target model.Target, now time.Time) {
	from := noon.Add(w.read[target])
	b := model.Batch{Feed: model.Feed{Name: "cloudtrail", Target: target, Shows: model.ShowsCalls, Health: w.health(target, w.clock), Heard: now, Watermark: from}}
	if b.Feed.Health == model.Live {
		b.Covered, b.Feed.Watermark, w.read[target] = model.Span{From: from, To: now}, now, w.clock
		for _, c := range w.calls {
			if c.Target == target && !c.Time.Before(from) && c.Time.Before(now) {
				b.Calls = append(b.Calls, c)
			}
		}
	} else if b.Feed.Health != model.Loading {
		b.Feed.Detail = "The credentials have expired."
	}
	w.mirror.Add(b)
}

// told wants just these events since it was last called.
func (w *world) told(kinds ...Kind) (events []Event) {
	w.Helper()
	events, w.events = w.events, nil
	var got []Kind
	var texts []string
	for _, e := range events {
		got, texts = append(got, e.Kind), append(texts, e.Time.Format(time.TimeOnly)+" "+strings.Join(e.Lines, "\n\t"))
		if len(e.Lines) < 2 || len(e.Lines) > 5 || e.Lines[0] != e.Headline {
			w.Errorf("a message has the lines %q", e.Lines)
		}
	}
	if w.Log(strings.Join(texts, "\n")); !slices.Equal(got, kinds) {
		w.Fatalf("by %s it has told %v, want %v", w.clock, got, kinds)
	}
	return events
}

func (w *world) titled(want string) *world {
	w.Helper()
	if got := w.tracker.Title(); got != want {
		w.Errorf("at %s the title is %q, want %q", w.clock, got, want)
	}
	return w
}

func says(t *testing.T, e Event, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if text := strings.Join(e.Lines, "\n"); !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}
