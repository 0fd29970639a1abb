package cloudtrail_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// hiddenIncident is what a snapshot must show of one of awstest.Incidents, and how soon.
type hiddenIncident struct {
	name    string
	bucket  quotas.ID
	pattern model.Pattern
	// The culprit fits its bucket if it is spread over leastSpread seconds, or paced at mostRate calls a second.
	leastSpread, mostRate float64
	within                time.Duration
}

var hiddenIncidents = []hiddenIncident{
	{"burst", "task-definition-modify", model.Sweep, 40, 1.5, 10 * time.Second},
	{"sweep", "task-definition-read", model.Sweep, 5.5, 29, 30 * time.Second},
	{"overload", "service-read", model.SteadyOverload, math.Inf(1), 16.5, 30 * time.Second},
}

func (h hiddenIncident) is(i model.Incident) bool {
	if i.Bucket != h.bucket || !strings.HasPrefix(i.Culprit, awstest.Culprit) || i.Pattern != h.pattern || len(i.Remedies) == 0 {
		return false
	}
	fix := i.Remedies[0].Changes[0]
	return (fix.Kind == "spread" && fix.Value.Value >= h.leastSpread) || (fix.Kind == "rate" && fix.Value.Value <= h.mostRate)
}

// find follows the default sources as the console does, for as long as is allowed. It returns the time from which
// every snapshot had the bucket, the culprit, the pattern and a fix that works, and the look-ups made until then.
func (h hiddenIncident) find(tb testing.TB, fake *awstest.Server, c aws.Config) (took time.Duration, lookups int) {
	tb.Helper()
	ctx, stop := context.WithCancel(tb.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	start := time.Now()
	c.Follow = true
	feeds, err := aws.Feeds(ctx, c)
	if err != nil {
		tb.Fatal(err)
	}
	var mu sync.Mutex
	mirror := model.New(model.Options{})
	for _, feed := range feeds {
		running.Go(func() {
			_ = feed(ctx, func(b model.Batch) error { // a tail ends only with ctx
				mu.Lock()
				defer mu.Unlock()
				mirror.Add(b)
				return nil
			})
		})
	}
	var incidents []model.Incident
	for time.Since(start) < h.within {
		time.Sleep(time.Second)
		mu.Lock()
		s := mirror.Snapshot(model.View{Now: time.Now(), Window: model.Span{From: start.Add(-halfHour)}})
		mu.Unlock()
		if len(s.Boards) > 0 {
			incidents = s.Boards[0].Incidents
		}
		if !slices.ContainsFunc(incidents, h.is) {
			took = 0
		} else if took == 0 {
			took, lookups = time.Since(start), len(fake.Lookups())
		}
	}
	if took == 0 {
		tb.Errorf("after %v the incidents are %+v", h.within, incidents)
	}
	return took, lookups
}

// The clock is simulated, so these times are the look-ups' pace alone.
func TestIncidentsInABusyAccountAreFoundInTime(t *testing.T) {
	for _, h := range hiddenIncidents {
		for _, account := range []struct {
			name   string
			totals bool
			phase  time.Duration // records keep whole seconds, so it matters where in one a burst begins
		}{{"busy", true, 0}, {"busy", true, 250 * time.Millisecond}, {"busy", true, 700 * time.Millisecond}, {"busy", false, 0}, {"crowded", true, 500 * time.Millisecond}} {
			t.Run(fmt.Sprint(h.name, "/", account.name, "/totals=", account.totals, "/", account.phase), func(t *testing.T) {
				sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
					time.Sleep(account.phase)
					if w.HideIncident(account.name, h.name, time.Minute); !account.totals {
						denyTotals(w)
					}
					took, lookups := h.find(t, w.Server, w.Config())
					t.Logf("%d look-ups in %v", lookups, took)
					w.WantLookupsWithinLimit()
				})
			})
		}
	}
}

// BenchmarkBusyAccount measures the same over loopback, by the real clock.
func BenchmarkBusyAccount(b *testing.B) {
	for _, h := range hiddenIncidents {
		b.Run(h.name, func(b *testing.B) {
			for b.Loop() {
				fake := awstest.Start(b)
				fake.HideIncident("busy", h.name, 2*time.Minute)
				took, lookups := h.find(b, fake, aws.Config{})
				b.ReportMetric(took.Seconds(), "s-to-fix")
				b.ReportMetric(float64(lookups), "look-ups")
			}
		})
	}
}
