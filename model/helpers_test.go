package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

var origin = time.Date(2026, time.May, 4, 9, 0, 0, 0, time.UTC)

func at(seconds float64) time.Time { return origin.Add(time.Duration(seconds * float64(time.Second))) }

func span(from, to float64) model.Span { return model.Span{From: at(from), To: at(to)} }

// calls returns n successful calls in one second, or at one instant if the time has a fraction.
func calls(n int, action string, seconds float64) []model.Call {
	call := model.Call{
		Time: at(seconds), Precise: seconds != float64(int(seconds)), Target: sim.Target,
		Action: action, Outcome: model.Succeeded, Caller: sim.Role("app", ""),
	}
	return slices.Repeat([]model.Call{call}, n)
}

func edited(batch []model.Call, edit func(i int, c *model.Call)) []model.Call {
	for i := range batch {
		edit(i, &batch[i])
	}
	return batch
}

func throttled(batch []model.Call) []model.Call {
	return edited(batch, func(_ int, c *model.Call) { c.Outcome, c.Launch = model.Throttled, model.Launch{} })
}

func withIDs(prefix string, batch []model.Call) []model.Call {
	return edited(batch, func(i int, c *model.Call) {
		c.EventID, c.RequestID = fmt.Sprint(prefix, "-event-", i), fmt.Sprint(prefix, "-request-", i)
	})
}

func runTasks(n, onDemand, spot int, seconds float64) []model.Call {
	return edited(calls(n, "RunTask", seconds), func(_ int, c *model.Call) {
		c.Launch = model.Launch{Known: true, Fargate: onDemand+spot > 0, OnDemand: onDemand, Spot: spot}
	})
}

func mirrorOf(batches ...[]model.Call) *model.Mirror {
	m := model.New(model.Options{})
	for _, b := range batches {
		m.Add(model.Batch{Calls: b})
	}
	return m
}

func snapshotOf(batches ...[]model.Call) *model.Snapshot {
	return mirrorOf(batches...).Snapshot(model.View{})
}

// simulate returns a mirror of what the callers did from 0 to a time.
func simulate(until float64, limits map[quotas.ID]quotas.Limit, callers ...sim.Caller) *model.Mirror {
	account := sim.New(origin, 1, limits)
	account.Add(callers...)
	m := model.New(model.Options{})
	m.Add(model.Batch{Calls: account.Advance(until), Covered: span(0, until)})
	return m
}

func bucket(t testing.TB, s *model.Snapshot, id quotas.ID) model.Bucket {
	t.Helper()
	if len(s.Boards) == 0 {
		t.Fatalf("no board: %s", s.Verdict)
	}
	buckets := s.Boards[0].Buckets
	return buckets[slices.IndexFunc(buckets, func(b model.Bucket) bool { return b.ID == id })]
}

func onlyIncident(t *testing.T, s *model.Snapshot) model.Incident {
	t.Helper()
	if len(s.Boards) != 1 || len(s.Boards[0].Incidents) != 1 {
		t.Fatalf("want one incident, got %+v", s.Timeline)
	}
	return s.Boards[0].Incidents[0]
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func between(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s: got %v, want %v to %v", what, got, low, high)
	}
}

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q does not say %q", text, phrase)
		}
	}
}
