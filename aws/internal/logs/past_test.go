package logs_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

// delivery gives the stamp and the time of ingestion of a call's record.
type delivery func(called time.Time, random *rand.Rand) (stamp, ingested time.Time)

func atOnce(called time.Time, _ *rand.Rand) (stamp, ingested time.Time) { return called, called }

// inBatches stamps five minutes of calls alike, so that pages end within a stamp.
func inBatches(called time.Time, _ *rand.Rand) (stamp, ingested time.Time) {
	at := times.RoundUp(called, 5*time.Minute)
	return at, at
}

func unevenly(called time.Time, random *rand.Rand) (stamp, ingested time.Time) {
	return called, called.Add(time.Duration(random.IntN(360)) * time.Second)
}

// fill puts a call for each second of the last hour in the group, 18 pages of them, in the order of their times.
func fill(w *sourcetest.World, deliver delivery) (c aws.Config, arrived []awstest.Record) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, r := range sourcetest.Calls(3600, time.Hour, time.Second) {
		stamp, ingested := deliver(r.Time, random)
		if w.PutLog(r.JSON(), stamp, ingested); !ingested.After(time.Now()) {
			arrived = append(arrived, r)
		}
	}
	c = w.Config(sourcetest.GroupSource)
	c.Window.From = sourcetest.Ago(time.Hour)
	return c, arrived
}

func readFor(w *sourcetest.World, c aws.Config, timeout time.Duration) sourcetest.Sum {
	ctx, cancel := context.WithTimeout(w.T.Context(), timeout)
	defer cancel()
	_ = w.Start(ctx, c)() // it may time out
	return w.Feed("logs")
}

// wantClaimsRead checks that no batch claimed the time of a record which had yet to be sent.
func wantClaimsRead(t *testing.T, batches []model.Batch, records []awstest.Record) {
	t.Helper()
	sent := map[string]bool{}
	for i, b := range batches {
		for _, call := range b.Calls {
			sent[call.EventID] = true
		}
		for _, r := range records {
			if times.SecondsOf(b.Covered).Holds(r.Time.Unix()) && !sent[r.ID] {
				t.Fatalf("batch %d claims %v without the call at %v", i, b.Covered, r.Time)
			}
		}
	}
}

func TestATimeoutLeavesTheGapInThePast(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		c, _ := fill(w, atOnce)
		got := readFor(w, c, time.Second) // five pages, of 200 s each
		if want := span.Of(span.New(sourcetest.MinutesAgo(0, 0).To-999, sourcetest.MinutesAgo(0, 0).To-5)); fmt.Sprint(got.Covered) != fmt.Sprint(want) {
			t.Errorf("it covers %v, want %v", got.Covered, want)
		}
		if progress := got.Feed.Progress; progress < 0.27 || progress > 0.28 {
			t.Errorf("its progress is %v", progress)
		}
	})
}

func TestOnlyTimeThatWasReadIsClaimed(t *testing.T) {
	for name, deliver := range map[string]delivery{"at once": atOnce, "in batches": inBatches, "unevenly": unevenly} {
		for _, order := range []awstest.LogOrder{awstest.AsAsked, awstest.OldestFirst, awstest.OnlyOldestFirst} {
			t.Run(fmt.Sprint(name, order), func(t *testing.T) {
				sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
					w.OrderLogs(order)
					w.EmptyPages()
					c, arrived := fill(w, deliver)
					got := readFor(w, c, time.Minute)
					got.WantCalls(t, len(arrived))
					wantClaimsRead(t, w.Sent(), arrived)
					if !got.Covers(c.Window.From, sourcetest.Ago(7*time.Minute)) || len(got.Gaps) > 0 {
						t.Errorf("it covers %v, with the gaps %v", got.Covered, got.Gaps)
					}
				})
			})
		}
	}
}

// The silence at the end of a past window counts as read, which must not be taken for the part that has yet to come.
func TestAServerThatIgnoresTheOrderLeavesTheGapAtTheEnd(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.OrderLogs(awstest.OldestFirst)
		c, arrived := fill(w, atOnce)
		c.Window.To = sourcetest.Ago(20 * time.Minute)
		got := readFor(w, c, 2*time.Second) // 2,000 s of 2,400
		wantClaimsRead(t, w.Sent(), arrived[:2400])
		if !got.Covers(c.Window.From, c.Window.From.Add(15*time.Minute)) {
			t.Errorf("it covers %v", got.Covered)
		}
	})
}

func TestAFailureHalfWayLeavesAGap(t *testing.T) {
	expired := awstest.Fault{Status: 400, Code: "InvalidParameterException", Message: "The specified nextToken is invalid."}
	for _, test := range []struct {
		fault awstest.Fault
		times int
		whole bool
	}{{awstest.Denial, awstest.Always, false}, {awstest.Hang, awstest.Always, false}, {awstest.Unavailable, 3, true}, {expired, 1, true}} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			c, arrived := fill(w, inBatches)
			present := model.Span{From: sourcetest.Ago(12 * time.Minute), To: sourcetest.Ago(6 * time.Minute)}
			time.AfterFunc(2*time.Second, func() { w.Fail("FilterLogEvents", test.times, test.fault) })
			got := readFor(w, c, time.Minute)
			wantClaimsRead(t, w.Sent(), arrived)
			if !got.Covers(present.From, present.To) || got.Covers(c.Window.From, present.To) != test.whole {
				t.Errorf("after %v it covers %v", test.fault, got.Covered)
			}
		})
	}
}

func TestClaimsAreTakenBackIfPagesProveToBeInNoOrder(t *testing.T) {
	for timeout, whole := range map[time.Duration]bool{3 * time.Second: false, time.Minute: true} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.OrderLogs(awstest.AsPut)
			for range 2 { // as from two streams, one after the other
				sourcetest.Stores[sourcetest.GroupSource](w, sourcetest.Calls(1800, time.Hour, 2*time.Second))
			}
			c := w.Config(sourcetest.GroupSource)
			c.Window.From = sourcetest.Ago(time.Hour)
			if got := readFor(w, c, timeout); got.Covers(c.Window.From, sourcetest.Ago(2*time.Minute)) != whole || !whole && len(got.Covered) > 0 {
				t.Errorf("after %v it covers %v", timeout, got.Covered)
			}
		})
	}
}

func TestTheQuickestRecordsDoNotMakeThePresentSeemWhole(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		c, _ := fill(w, unevenly)
		limit := sourcetest.Ago(5 * time.Minute) // 19 in 20 records come within 342 s
		readFor(w, c, time.Minute)
		for _, b := range w.Sent() {
			if b.Covered.To.After(limit) || b.Feed.Watermark.After(limit) {
				t.Fatalf("a batch covers %v, with the watermark %v", b.Covered, b.Feed.Watermark)
			}
		}
	})
}

func TestAWindowFromBefore2024IsNotAskedForNewestFirst(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		c, from := w.Config(sourcetest.GroupSource), time.Date(2023, 12, 31, 23, 50, 0, 0, time.UTC)
		sourcetest.Stores[sourcetest.GroupSource](w, awstest.Series(awstest.Record{Time: from, Action: "ListTasks"}, 20, time.Minute))
		c.Window = model.Span{From: from, To: from.Add(20 * time.Minute)}
		readFor(w, c, time.Minute).WantCalls(t, 20)
		if body := w.Requests("FilterLogEvents")[0].Body; strings.Contains(body, "startFromHead") {
			t.Errorf("it asked %s", body)
		}
	})
}

func TestTheTailGoesOnWhileThePastLoads(t *testing.T) {
	for _, order := range []awstest.LogOrder{awstest.AsAsked, awstest.OldestFirst} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			const past, fresh = 10000, 3
			w.OrderLogs(order)
			sourcetest.Stores[sourcetest.GroupSource](w, sourcetest.Calls(past, past*time.Second, time.Second))
			sourcetest.Stores[sourcetest.GroupSource](w, awstest.Series(awstest.Record{Time: sourcetest.Ago(-time.Second), Action: "ListClusters"}, fresh, time.Second))
			c := w.Config(sourcetest.GroupSource)
			c.Window.From = sourcetest.Ago(past * time.Second)
			w.Follow(c)
			time.Sleep(7 * time.Second)
			got, seen := w.Feed("logs"), 0
			for _, call := range got.Calls {
				if call.Action == "ListClusters" {
					seen++
				}
			}
			if got.Feed.Health != model.Loading || seen != fresh {
				t.Errorf("in order %d it is %q with %d new calls", order, got.Feed.Health, seen)
			}
			time.Sleep(time.Minute)
			w.Feed("logs").WantCalls(t, past+fresh)
		})
	}
}

func TestRunsThatTimeOutEachGetFurtherBack(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		records := sourcetest.Calls(3600, 4*time.Hour, 4*time.Second) // 18 pages
		for _, r := range records {
			w.PutLog(r.JSON(), r.Time.Add(time.Minute), r.Time.Add(time.Minute))
		}
		c := w.Config(sourcetest.GroupSource)
		c.Window = model.Span{From: sourcetest.Ago(4 * time.Hour), To: sourcetest.Ago(20 * time.Minute)}
		c.Held = func(model.Target) (held aws.Held) {
			for _, iv := range w.Feed("logs").Covered {
				held.Read = append(held.Read, aws.HeldSpan{Span: times.SpanOf(iv), Source: sourcetest.GroupSource})
			}
			return held
		}
		for run := range 3 {
			if got := readFor(w, c, 2*time.Second); got.Covers(c.Window.From, c.Window.To) != (run == 2) {
				t.Errorf("after run %d it covers %v", run, got.Covered)
			}
		}
		wantClaimsRead(t, w.Sent(), records)
	})
}
