package aws_test

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/model"
)

// deliver gives records to the log group, the queue and the bucket as soon as they were made.
func deliver(fake *awstest.Server, records []awstest.Record) {
	for _, r := range records {
		fake.PutLog(r.JSON(), r.Time, r.Time)
		fake.SendAt(r.Time, r.Event())
	}
	for file := range slices.Chunk(records, 5) {
		fake.Deliver("AWSLogs/", file[len(file)-1].Time, file...)
	}
}

func mustFeed(ctx context.Context, t *testing.T, config aws.Config) []aws.Feed {
	t.Helper()
	feeds, err := aws.Feeds(ctx, config)
	if err != nil {
		t.Fatal(err)
	}
	return feeds
}

// TestOkNeedsProof judges what a one-off read of each source gives the mirror.
func TestOkNeedsProof(t *testing.T) {
	type fake = *awstest.Server
	trail := []string{groupSource, bucketSource}
	all := []string{groupSource, bucketSource, queueSource}
	const ok, idle, unknown = model.StateOK, model.StateIdle, model.StateUnknown
	calls := func(service, action string, lastAgo int) func(fake) {
		return func(f fake) { deliver(f, sourcetest.Minutely(service, action, 40, lastAgo)) }
	}
	for name, test := range map[string]struct {
		sources       []string
		totals        bool
		happen        func(fake)
		reads, writes model.State
	}{
		"busy":                  {all, false, calls("", "ListTasks", 0), ok, idle},
		"empty":                 {all, false, func(fake) {}, unknown, unknown},
		"silent for 25 minutes": {all, false, calls("", "ListTasks", 25), unknown, unknown},
		"silent for 17 minutes": {all, false, calls("", "ListTasks", 17), unknown, unknown},
		"quiet for 8 minutes":   {all, false, calls("", "ListTasks", 8), ok, idle},
		"only other services":   {trail, false, calls("iam", "ListRoles", 0), idle, idle},
		"only writes":           {all, false, calls("", "UpdateService", 0), unknown, ok},
		"silent, and idle by the totals": {all, true, func(f fake) {
			records := sourcetest.Minutely("", "ListTasks", 40, 25)
			deliver(f, records)
			f.Count(records...)
		}, ok, idle},
		"silent, and busy by the totals": {all, true, func(f fake) {
			calls("", "ListTasks", 25)(f)
			f.SetCallCount("ListTasks", f.Now().Add(-10*time.Minute), 600)
			f.SetCallCount("UpdateService", f.Now().Add(-10*time.Minute), 200)
		}, unknown, unknown},
	} {
		for _, source := range test.sources {
			t.Run(name+"/"+source[:2], func(t *testing.T) {
				sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
					f, sources := w.Server, []string{source}
					if test.happen(f); test.totals {
						sources = append(sources, "cloudwatch")
					}
					config := signIn(t.Context(), t, aws.Config{HTTPClient: f}, 30*time.Minute, sources...)
					counted := loopFor(config)
					_ = counted.Run(t.Context(), mustFeed(t.Context(), t, config)...) // an empty bucket is an error as well
					snapshot := counted.Snapshot(model.View{Window: config.Window})
					states := map[string]model.State{}
					for _, b := range snapshot.Boards[0].Buckets {
						states[string(b.ID)] = b.State
					}
					if reads, writes := states["cluster-resource-read"], states["service-modify"]; reads != test.reads || writes != test.writes {
						t.Errorf("reads are %s and writes %s: %s %q", reads, writes, snapshot.Verdict, snapshot.Warnings)
					}
				})
			})
		}
	}
}

// slow makes each request take long.
type slow struct{ *awstest.Server }

func (s slow) Do(r *http.Request) (*http.Response, error) {
	time.Sleep(3 * time.Second)
	return s.Server.Do(r)
}

func TestALongWindowThatLoadsLateHasExactTotals(t *testing.T) {
	const calls = 2400
	for _, source := range []string{groupSource, queueSource, bucketSource} {
		t.Run(source[:2], func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				fake := w.Server
				records := awstest.Series(awstest.Record{Time: time.Now().Add(-2 * time.Hour), Action: "ListTasks"}, calls, 3*time.Second)
				deliver(fake, records)
				fake.Count(records...)
				fake.SetKey(awstest.AccessKey, "")
				time.AfterFunc(65*time.Second, func() { fake.SetKey(awstest.AccessKey, awstest.Account) })

				ctx, stop := context.WithCancel(t.Context())
				config := signIn(ctx, t, aws.Config{Follow: true, HTTPClient: slow{fake}}, 2*time.Hour+time.Minute, source, "cloudwatch")
				counted, feeds := loopFor(config), mustFeed(ctx, t, config)
				var running sync.WaitGroup
				running.Go(func() { _ = counted.Run(ctx, feeds...) }) // failures show in the snapshot
				time.Sleep(6 * time.Minute)
				snapshot := counted.Snapshot(model.View{Window: config.Window})
				stop()
				running.Wait()
				var demand int
				for _, b := range snapshot.Boards[0].Buckets {
					demand += b.Demand
				}
				if demand != calls || snapshot.Input.TooLate > 0 || len(snapshot.Boards) != 1 || snapshot.State != model.StateOK {
					t.Errorf("%d of %d calls on %d boards, %+v: %s %q", demand, calls, len(snapshot.Boards), snapshot.Input, snapshot.Verdict, snapshot.Warnings)
				}
			})
		})
	}
}

func loopFor(config aws.Config) *loop.Loop {
	return loop.New(model.New(model.Options{Window: config.Window}), loop.Options{Clock: config.Now, Follow: config.Follow})
}

// signIn completes a Config with sources, and a window that began so long ago.
func signIn(ctx context.Context, t *testing.T, config aws.Config, since time.Duration, sources ...string) aws.Config {
	t.Helper()
	for _, text := range sources {
		source, err := aws.ParseSource(text)
		if err != nil {
			t.Fatal(err)
		}
		config.Sources = append(config.Sources, source)
	}
	config, err := aws.SignIn(ctx, config)
	if err != nil {
		t.Fatal(err)
	}
	config.Window.From = config.Now().Add(-since).Truncate(time.Second)
	return config
}
