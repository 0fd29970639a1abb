package aws

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/headroom/headroom/internal/awstest"
	"github.com/headroom/headroom/model"
)

var home = model.Target{Account: awstest.Account, Region: awstest.Region}

// world runs the real SDK clients against the fake on a simulated clock, which starts at noon.
type world struct {
	*awstest.Server
	t *testing.T

	mu      sync.Mutex
	batches []model.Batch
	notices []string
}

func simulate(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	awstest.Setenv(t, "http://127.0.0.1:1") // never dialled: the fake is the HTTP client
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)))
		test(t, &world{Server: awstest.New(), t: t})
	})
}

func ago(d time.Duration) time.Time { return time.Now().Add(-d) }

// calls returns n DescribeTasks, one every so often, from that long ago.
func calls(n int, start, every time.Duration) []awstest.Record {
	return awstest.Series(awstest.Record{Time: ago(start), Action: "DescribeTasks"}, n, every)
}

func (w *world) config(sources ...string) Config {
	c := Config{client: w.Server, Notice: func(text string) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.notices = append(w.notices, text)
	}}
	for _, text := range sources {
		source, err := ParseSource(text)
		if err != nil {
			w.t.Fatal(err)
		}
		c.Sources = append(c.Sources, source)
	}
	return c
}

func (w *world) emit(batch model.Batch) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	batch.Calls = slices.Clone(batch.Calls)
	w.batches = append(w.batches, batch)
	return nil
}

func (w *world) start(ctx context.Context, c Config) (wait func() error) {
	w.t.Helper()
	feeds, err := Feeds(ctx, c)
	if err != nil {
		w.t.Fatal(err)
	}
	errs := make([]error, len(feeds))
	var running sync.WaitGroup
	for i, feed := range feeds {
		running.Go(func() { errs[i] = feed(ctx, w.emit) })
	}
	return func() error {
		running.Wait()
		return errors.Join(errs...)
	}
}

// once reads the window, with the two minutes that a report allows.
func (w *world) once(c Config) error {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*time.Minute)
	defer cancel()
	return w.start(ctx, c)()
}

func (w *world) mustRead(c Config) {
	w.t.Helper()
	if err := w.once(c); err != nil {
		w.t.Fatal(err)
	}
}

// follow tails until the test ends.
func (w *world) follow(c Config) {
	w.t.Helper()
	c.Follow = true
	wait := w.start(w.t.Context(), c)
	w.t.Cleanup(func() {
		if err := wait(); !errors.Is(err, context.Canceled) {
			w.t.Errorf("the tail ended with %v", err)
		}
	})
}

// account is the sum of one feed's batches.
type account struct {
	model.Batch
	covered []model.Span
	healths []model.Health // each change
}

// feed sums the batches of the feeds whose name begins so. Feed is the last status.
func (w *world) feed(name string) (a account) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.batches {
		if !strings.HasPrefix(b.Feed.Name, name) {
			continue
		}
		merge(&a.Batch, b)
		a.Feed, a.Usage, a.VCPUs = b.Feed, append(a.Usage, b.Usage...), append(a.VCPUs, b.VCPUs...)
		a.Gaps, a.Owns = append(a.Gaps, b.Gaps...), append(a.Owns, b.Owns...)
		a.covered, a.healths = append(a.covered, b.Covered), slices.Compact(append(a.healths, b.Feed.Health))
		if b.Quotas != nil {
			a.Quotas = b.Quotas
		}
	}
	return a
}

func (a account) covers(from, to time.Time) bool {
	slices.SortFunc(a.covered, func(x, y model.Span) int { return x.From.Compare(y.From) })
	for _, span := range a.covered {
		if !span.From.After(from) {
			from = later(from, span.To)
		}
	}
	return !from.Before(to)
}

// wantCalls checks that exactly so many calls came, each once.
func (a account) wantCalls(t *testing.T, want int) {
	t.Helper()
	ids := map[string]bool{}
	for _, call := range a.Calls {
		ids[call.EventID] = true
	}
	if len(a.Calls) != want || len(ids) != want || a.Input.Records != want {
		t.Errorf("got %d calls, %d distinct, in %d records; want %d", len(a.Calls), len(ids), a.Input.Records, want)
	}
}

func (a account) wantStatus(t *testing.T, health model.Health, detail string) {
	t.Helper()
	if a.Feed.Health != health || !strings.Contains(a.Feed.Detail, detail) {
		t.Errorf("%s is %q (%s); want %q with %q", a.Feed.Name, a.Feed.Health, a.Feed.Detail, health, detail)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v; want one with %q", err, part)
		}
	}
}

func wantText(t *testing.T, texts []string, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(texts, "\n"), part) {
		t.Errorf("%q does not mention %q", texts, part)
	}
}

func (w *world) wantLookupsWithinLimit() {
	w.t.Helper()
	requests := w.Requests("LookupEvents")
	for i := 2; i < len(requests); i++ {
		if apart := requests[i].Time.Sub(requests[i-2].Time); apart <= time.Second {
			w.t.Fatalf("three LookupEvents within %v", apart)
		}
	}
}
