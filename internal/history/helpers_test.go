package history

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

var (
	noon  = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)
	prod  = model.Target{Account: "111122223333", Region: "us-east-1"}
	other = model.Target{Account: "444455556666", Region: "us-east-1"}
	scope = Scope{Targets: []model.Target{prod}}
)

// at is so many seconds after noon.
func at(seconds int) time.Time { return noon.Add(time.Duration(seconds) * time.Second) }

func between(from, to int) model.Span { return model.Span{From: at(from), To: at(to)} }

func seconds(from, to int) span.Set { return span.Of(intervalOf(between(from, to))) }

// open returns a store whose clock stands two hours after noon.
func open(t testing.TB, dir string, limits Limits) *Store {
	t.Helper()
	s, err := Open(Options{Dir: dir, Limits: limits, Now: func() time.Time { return at(7200) }})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func callAt(target model.Target, second int) model.Call {
	return model.Call{
		Time: at(second), Target: target, Action: "ListTasks", Outcome: model.Succeeded,
		EventID: fmt.Sprint(target.Account, "-", second), Caller: model.Caller{Principal: "app"},
	}
}

// page is a loading feed's batch with a call in each second that it covers.
func page(from, to int) model.Batch {
	b := model.Batch{Feed: model.Feed{Name: "cloudtrail", Target: prod, Shows: model.ShowsCalls}, Covered: between(from, to)}
	for second := from; second < to; second++ {
		b.Calls = append(b.Calls, callAt(prod, second))
	}
	return b
}

// write stores batches as one feed of one run.
func write(t testing.TB, s *Store, batches ...model.Batch) {
	t.Helper()
	w := s.newWriter(scope)
	for _, b := range batches {
		if err := w.Write(b); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
}

// contents is all that a read gave.
type contents struct {
	findings
	calls  []model.Call
	usage  []model.Usage
	called span.Set // the seconds of the calls
	proven coverage
	input  model.Input
}

func read(t testing.TB, s *Store, q selection) contents {
	t.Helper()
	if q.Targets == nil {
		q.Targets = []model.Target{prod}
	}
	c := contents{proven: coverage{}}
	var called []span.Interval
	var err error
	c.findings, err = s.read(t.Context(), q, func(b model.Batch) error {
		c.calls, c.usage = append(c.calls, b.Calls...), append(c.usage, b.Usage...)
		for _, call := range b.Calls {
			called = append(called, span.Interval{From: call.Time.Unix(), To: call.Time.Unix() + 1})
		}
		c.input.Malformed += b.Input.Malformed
		c.proven.add(b)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	c.called = span.Of(called...)
	return c
}

// wantSound fails if the history vouches for a second whose call it has lost.
func (c contents) wantSound(t *testing.T, after string) {
	t.Helper()
	if lost := c.proven[everyAction].Minus(c.called); len(lost) > 0 {
		t.Fatalf("%s: vouches for %v, but has none of their calls", after, lost)
	}
}

func hourFiles(t *testing.T, s *Store) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(s.folder(prod), "*"+hourSuffix))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files: %v", err)
	}
	return paths
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func replaceFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}
