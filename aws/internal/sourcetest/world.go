// Package sourcetest runs feeds for their tests, against the fake AWS and on a simulated clock.
package sourcetest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// Home is the fake's account and Region.
var Home = model.Target{Account: awstest.Account, Region: awstest.Region}

// World runs the real SDK clients against the fake on a simulated clock, which starts at noon.
type World struct {
	*awstest.Server
	T *testing.T
	// Refuse, if set, picks the batches that cannot be kept, as on a full disk.
	Refuse func(model.Batch) bool

	mu      sync.Mutex
	batches []model.Batch
	Notices []string
}

// Simulate runs a test in a new World.
func Simulate(t *testing.T, test func(*testing.T, *World)) {
	t.Helper()
	awstest.Simulate(t, func(t *testing.T) {
		test(t, &World{Server: awstest.New(), T: t})
	})
}

// Config returns one that reads these sources from the fake.
func (w *World) Config(sources ...string) aws.Config {
	c := aws.Config{HTTPClient: w.Server, Notice: func(text string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.Notices = append(w.Notices, text)
	}}
	for _, text := range sources {
		source, err := aws.ParseSource(text)
		if err != nil {
			w.T.Fatal(err)
		}
		c.Sources = append(c.Sources, source)
	}
	return c
}

// Emit keeps a batch.
func (w *World) Emit(batch model.Batch) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.Refuse != nil && w.Refuse(batch) {
		return errors.New("the batch was refused")
	}
	batch.Calls = slices.Clone(batch.Calls)
	w.batches = append(w.batches, batch)
	return nil
}

// Sent returns the batches so far.
func (w *World) Sent() []model.Batch {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.batches)
}

// Forget drops the batches so far, between two runs.
func (w *World) Forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.batches = nil
}

// Start runs the feeds until ctx ends.
func (w *World) Start(ctx context.Context, c aws.Config) (wait func() error) {
	w.T.Helper()
	feeds, err := aws.Feeds(ctx, c)
	if err != nil {
		w.T.Fatal(err)
	}
	errs := make([]error, len(feeds))
	var running sync.WaitGroup
	for i, feed := range feeds {
		running.Go(func() { errs[i] = feed(ctx, w.Emit) })
	}
	return func() error {
		running.Wait()
		return errors.Join(errs...)
	}
}

// Once reads the window, with the two minutes that a report allows.
func (w *World) Once(c aws.Config) error {
	w.T.Helper()
	ctx, cancel := context.WithTimeout(w.T.Context(), 2*time.Minute)
	defer cancel()
	return w.Start(ctx, c)()
}

// MustRead is Once, and fails the test on an error.
func (w *World) MustRead(c aws.Config) {
	w.T.Helper()
	if err := w.Once(c); err != nil {
		w.T.Fatal(err)
	}
}

// Follow tails until the test ends.
func (w *World) Follow(c aws.Config) {
	w.T.Helper()
	c.Follow = true
	wait := w.Start(w.T.Context(), c)
	w.T.Cleanup(func() {
		if err := wait(); !errors.Is(err, context.Canceled) {
			w.T.Errorf("the tail ended with %v", err)
		}
	})
}

// Sum is the sum of one feed's batches.
type Sum struct {
	model.Batch
	Covered span.Set
	Healths []model.Health // each change
}

// Feed sums the batches of the feeds whose name begins so. Feed is the last status.
func (w *World) Feed(name string) (a Sum) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.batches {
		if !strings.HasPrefix(b.Feed.Name, name) {
			continue
		}
		delivery.Merge(&a.Batch, b)
		a.Feed, a.Usage, a.VCPUs = b.Feed, append(a.Usage, b.Usage...), append(a.VCPUs, b.VCPUs...)
		a.Gaps, a.Owns = append(a.Gaps, b.Gaps...), append(a.Owns, b.Owns...)
		a.Healths = slices.Compact(append(a.Healths, b.Feed.Health))
		a.Covered = a.Covered.Plus(times.SecondsOf(b.Covered))
		for _, gap := range b.Gaps {
			a.Covered = a.Covered.Minus(span.Of(times.SecondsOf(gap)))
		}
		if b.Quotas != nil {
			a.Quotas = b.Quotas
		}
	}
	return a
}

// Covers reports whether the feed has vouched for all of a span.
func (a Sum) Covers(from, to time.Time) bool {
	return len(span.Of(times.SecondsOf(times.Between(from, to))).Minus(a.Covered)) == 0
}

// WantCalls checks that exactly so many calls came, each once.
func (a Sum) WantCalls(t *testing.T, want int) {
	t.Helper()
	ids := map[string]bool{}
	for _, call := range a.Calls {
		ids[call.EventID] = true
	}
	if len(a.Calls) != want || len(ids) != want || a.Input.Records != want {
		t.Errorf("got %d calls, %d distinct, in %d records; want %d", len(a.Calls), len(ids), a.Input.Records, want)
	}
}

// WantStatus checks the feed's last health, and part of its detail.
func (a Sum) WantStatus(t *testing.T, health model.Health, detail string) {
	t.Helper()
	if a.Feed.Health != health || !strings.Contains(a.Feed.Detail, detail) {
		t.Errorf("%s is %q (%s); want %q with %q", a.Feed.Name, a.Feed.Health, a.Feed.Detail, health, detail)
	}
}

// WantError checks that there is an error which has all the parts.
func WantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v; want one with %q", err, part)
		}
	}
}

// WantText checks that one of the texts has the part.
func WantText(t *testing.T, texts []string, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(texts, "\n"), part) {
		t.Errorf("%q does not mention %q", texts, part)
	}
}

// WantLookupsWithinLimit checks that no second had more than two LookupEvents.
func (w *World) WantLookupsWithinLimit() {
	w.T.Helper()
	requests := w.Requests("LookupEvents")
	for i := 2; i < len(requests); i++ {
		if apart := requests[i].Time.Sub(requests[i-2].Time); apart <= time.Second {
			w.T.Fatalf("three LookupEvents within %v", apart)
		}
	}
}
