package loop

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

var start = time.Date(2026, time.June, 1, 3, 0, 0, 0, time.UTC)

func batch(health model.Health, at time.Time, ids ...string) model.Batch {
	b := model.Batch{Feed: model.Feed{Name: "test", Shows: model.ShowsCalls, Health: health}}
	for _, id := range ids {
		b.Calls = append(b.Calls, model.Call{Time: at, Action: "ListTasks", Outcome: model.Succeeded, EventID: id})
	}
	return b
}

func demand(l *Loop) (total int) {
	for _, board := range l.Snapshot(model.View{}).Boards {
		for _, b := range board.Buckets {
			total += b.Demand
		}
	}
	return total
}

func TestOneFailingSourceDoesNotStopAnother(t *testing.T) {
	l := New(model.New(model.Options{}), Options{})
	denied, failed := errors.New("denied"), make(chan struct{})
	err := l.Run(t.Context(),
		func(context.Context, func(model.Batch) error) error { close(failed); return denied },
		func(ctx context.Context, emit func(model.Batch) error) error {
			<-failed
			return errors.Join(emit(batch(model.Done, start, "a", "b")), ctx.Err())
		},
	)
	if !errors.Is(err, denied) || errors.Is(err, context.Canceled) || demand(l) != 2 {
		t.Errorf("got %v and %d calls", err, demand(l))
	}
}

func TestRecordingGetsEachCallOnceAndItsFailureEndsTheRun(t *testing.T) {
	full, recorded := errors.New("disk full"), 0
	l := New(model.New(model.Options{}), Options{Record: func(b model.Batch) error {
		if recorded += len(b.Calls); recorded > 3 {
			return full
		}
		return nil
	}})
	err := l.Run(t.Context(),
		func(_ context.Context, emit func(model.Batch) error) error {
			if err := errors.Join(emit(batch(model.Live, start, "a", "b")), emit(batch(model.Live, start, "b", "c", "a"))); err != nil {
				t.Errorf("repeats were recorded: %v", err)
			}
			return emit(batch(model.Live, start, "d"))
		},
		func(ctx context.Context, _ func(model.Batch) error) error { <-ctx.Done(); return ctx.Err() },
	)
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestHistoryIsNotTooLateWhileItLoads(t *testing.T) {
	now := start
	l := New(model.New(model.Options{}), Options{Follow: true, Clock: func() time.Time { return now }})
	for i, health := range []model.Health{model.Loading, model.Loading, model.Live, model.Live} {
		now = now.Add(2 * time.Minute)
		if err := l.Add(batch(health, start.Add(-2*time.Hour), string(rune('a'+i)))); err != nil {
			t.Fatal(err)
		}
	}
	if late := l.Snapshot(model.View{}).Input.TooLate; demand(l) != 3 || late != 1 {
		t.Errorf("%d calls counted and %d too late", demand(l), late)
	}
}
