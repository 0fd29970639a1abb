package cloudtrail_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

func TestHistoryFillsNewestFirstAndPassesOnDuplicates(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		records := sourcetest.Calls(200, 20*time.Minute, time.Second)
		w.Log(append(records, records[7])...)
		w.Log(sourcetest.Calls(2, 30*time.Minute+time.Second, 20*time.Minute+time.Second)...) // just before the window, and at its end
		c := w.Config("cloudtrail")
		c.Window = model.Span{From: sourcetest.Ago(30 * time.Minute), To: sourcetest.Ago(10 * time.Minute)}
		w.MustRead(c)
		got := w.Feed("cloudtrail")
		if len(got.Calls) != 201 || !got.Calls[0].Time.Equal(records[199].Time) {
			t.Errorf("got %d calls, the first at %v", len(got.Calls), got.Calls[0].Time)
		}
	})
}

func TestHistoryMarksWhatTimeDidNotAllow(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		start := time.Now()
		t.Setenv("AWS_MAX_ATTEMPTS", "10") // must not bring back the SDK's unpaced retries
		w.Log(sourcetest.Calls(1800, 30*time.Minute, time.Second)...)
		ctx, cancel := context.WithTimeout(t.Context(), 40*time.Second)
		defer cancel()
		wait := w.Start(ctx, w.Config("cloudtrail"))
		time.Sleep(3 * time.Second)
		w.Fail("LookupEvents", awstest.Always, awstest.Unavailable)
		if err := wait(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		got, read := w.Feed("cloudtrail"), readFor(w, "DescribeTasks")
		if len(read) != 1 || read[0].To != got.Feed.Watermark.Unix() || read[0].From != got.Calls[len(got.Calls)-1].Time.Unix()+1 {
			t.Fatalf("it vouches for %v", read)
		}
		sent := w.Sent()
		gaps := sent[slices.IndexFunc(sent, func(b model.Batch) bool { return len(b.Gaps) > 0 && slices.Contains(b.Actions, "DescribeTasks") })].Gaps
		if want := times.Between(start.Add(-30*time.Minute), time.Unix(read[0].From, 0)); len(gaps) != 1 || times.Length(gaps[0]) != times.Length(want) {
			t.Errorf("the gaps are %v; want %v", gaps, want)
		}
		w.WantLookupsWithinLimit()
	})
}

func TestHistorySurvivesALostToken(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Log(sourcetest.Calls(300, 10*time.Minute, 300*time.Millisecond)...)
		wait := w.Start(t.Context(), w.Config("cloudtrail"))
		time.Sleep(time.Second)
		w.Fail("LookupEvents", 1, awstest.Fault{Status: 400, Code: "InvalidNextTokenException"})
		if err := wait(); err != nil {
			t.Fatal(err)
		}
		w.Feed("cloudtrail").WantCalls(t, 300)
	})
}

// The busiest account that counts as quiet makes a call a second.
func TestQuietAccountShowsLateRecordsWithin30sAndLeavesRoom(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Log(sourcetest.Calls(1500, 17*time.Minute, time.Second)...)
		c := w.Config("cloudtrail")
		c.Window.From = sourcetest.Ago(17 * time.Minute)
		w.Follow(c)
		time.Sleep(20 * time.Second)
		start, before := time.Now(), len(w.Requests("LookupEvents"))
		for _, late := range []time.Duration{900, 890, 600, 300, 90, 899, 895} {
			record := sourcetest.Calls(1, late*time.Second, 0)[0]
			w.Log(record)
			time.Sleep(29 * time.Second)
			found := false
			for _, call := range w.Feed("cloudtrail").Calls {
				found = found || call.EventID == record.ID
			}
			if !found {
				t.Errorf("a record %d s late did not show in time", late)
			}
		}
		if rate := float64(len(w.Requests("LookupEvents"))-before) / time.Since(start).Seconds(); rate > 1.3 {
			t.Errorf("the tail makes %.2f requests a second", rate)
		}
		w.WantLookupsWithinLimit()
	})
}

func TestWatermarkFollowsTheMeasuredDelay(t *testing.T) {
	for _, delay := range []time.Duration{0, 2 * time.Minute, 8 * time.Minute} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.Log(awstest.Series(awstest.Record{Time: sourcetest.Ago(20 * time.Minute), Action: "ListTasks", Delay: delay}, 200, 10*time.Second)...)
			w.Follow(w.Config("cloudtrail"))
			time.Sleep(4 * time.Minute)
			got := w.Feed("cloudtrail")
			if lag := time.Since(got.Feed.Watermark); lag < delay || lag > delay+30*time.Second {
				t.Errorf("with a delay of %v the lag is %v", delay, lag)
			}
			if !got.Covers(sourcetest.Ago(30*time.Minute), got.Feed.Watermark) {
				t.Errorf("with a delay of %v there is a gap before the watermark", delay)
			}
		})
	}
}

func TestATailThatFallsBehindSaysSoAndCatchesUp(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		start := time.Now()
		w.Log(sourcetest.Calls(1, time.Second, 0)...)
		w.Log(sourcetest.Calls(5000, -20*time.Second, 4*time.Millisecond)...)
		w.Follow(w.Config("cloudtrail"))
		time.Sleep(90 * time.Second)
		got := w.Feed("cloudtrail")
		got.WantStatus(t, model.Behind, "sqs:QUEUE_URL")
		if storm := start.Add(21 * time.Second); hasRead(w, "DescribeTasks", storm, storm.Add(time.Second)) || got.Feed.Pending.After(storm) ||
			got.Feed.Pending.IsZero() || got.Feed.Remaining < 20*time.Second {
			t.Errorf("it vouches for %v, and is %+v", readFor(w, "DescribeTasks"), got.Feed)
		}
		time.Sleep(70 * time.Second)
		got = w.Feed("cloudtrail")
		got.WantCalls(t, 5001)
		got.WantStatus(t, model.Live, "")
		if !hasRead(w, "DescribeTasks", start, start.Add(time.Minute)) || !got.Feed.Pending.IsZero() {
			t.Error("the gap was not closed")
		}
		w.WantLookupsWithinLimit()
	})
}

// readFor returns the time in which the cloudtrail feed vouches for an action.
func readFor(w *sourcetest.World, action string) (read span.Set) {
	seconds := func(s model.Span) span.Interval { return span.Interval{From: s.From.Unix(), To: s.To.Unix()} }
	for _, b := range w.Sent() {
		if b.Feed.Name != "cloudtrail" || !slices.Contains(b.Actions, action) {
			continue
		}
		read = read.Plus(seconds(b.Covered))
		for _, gap := range b.Gaps {
			read = read.Minus(span.Of(seconds(gap)))
		}
	}
	return read
}

func hasRead(w *sourcetest.World, action string, from, to time.Time) bool {
	return len(span.Of(span.Interval{From: from.Unix(), To: to.Unix()}).Minus(readFor(w, action))) == 0
}

// callsSent returns how many calls to an action the cloudtrail feed has sent.
func callsSent(w *sourcetest.World, action string) (n int) {
	for _, call := range w.Feed("cloudtrail").Calls {
		if call.Action == action {
			n++
		}
	}
	return n
}

// happen shows calls to both CloudTrail and CloudWatch.
func happen(w *sourcetest.World, records ...[]awstest.Record) {
	all := awstest.Metered(slices.Concat(records...))
	w.Log(all...)
	w.Count(all...)
}

// evenly returns calls to an action, so many a second, from that long ago.
func evenly(action string, perSecond float64, start, length time.Duration) []awstest.Record {
	return awstest.Series(awstest.Record{Time: sourcetest.Ago(start), Action: action}, int(perSecond*length.Seconds()), time.Duration(float64(time.Second)/perSecond))
}

func denyTotals(w *sourcetest.World) {
	for _, operation := range []string{"ListMetrics", "GetMetricStatistics", "GetMetricData"} {
		w.Fail(operation, awstest.Always, awstest.Denial)
	}
}

func TestLoadIsExactThroughThrottlingAndExpiry(t *testing.T) {
	for name, test := range map[string]struct {
		fault  awstest.Fault
		lasts  time.Duration
		follow bool
	}{
		"throttled report": {awstest.Throttle, 10 * time.Second, false}, "throttled console": {awstest.Throttle, 10 * time.Second, true},
		"expired console": {awstest.Expired, 65 * time.Second, true},
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				start := time.Now()
				happen(w, sourcetest.Calls(7200, 2*time.Hour, time.Second))
				c := w.Config()
				c.Window.From = sourcetest.Ago(2 * time.Hour)
				time.AfterFunc(2*time.Second, func() { w.Fail("LookupEvents", awstest.Always, test.fault) })
				time.AfterFunc(2*time.Second+test.lasts, w.Heal)
				if test.follow {
					w.Follow(c)
					time.Sleep(test.lasts)
					if pending := w.Feed("cloudtrail").Feed.Pending; !pending.Equal(c.Window.From) {
						t.Errorf("pending from %v", pending)
					}
					time.Sleep(3 * time.Minute)
				} else {
					w.MustRead(c)
				}
				w.Feed("cloudtrail").WantCalls(t, 7200)
				if !hasRead(w, "DescribeTasks", c.Window.From, start.Add(-time.Minute)) {
					t.Errorf("read %v", readFor(w, "DescribeTasks"))
				}
				w.WantLookupsWithinLimit()
			})
		})
	}
}

func TestBrokenPagingIsStaleAndBacksOff(t *testing.T) {
	for name, breakIt := range map[string]func(*sourcetest.World){
		"repeated token": func(w *sourcetest.World) { w.RepeatTokens() },
		"no body":        func(w *sourcetest.World) { w.Fail("LookupEvents", awstest.Always, awstest.NoBody) },
	} {
		t.Run(name, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				start := time.Now()
				w.Log(sourcetest.Calls(300, 10*time.Minute, time.Second)...)
				breakIt(w)
				w.Follow(w.Config("cloudtrail"))
				time.Sleep(2 * time.Minute)
				w.Feed("cloudtrail").WantStatus(t, model.Stale, "LookupEvents")
				if n := len(w.Lookups()); n > 40 || hasRead(w, "DescribeTasks", start.Add(-10*time.Minute), start.Add(-9*time.Minute)) {
					t.Errorf("%d look-ups vouch for %v", n, readFor(w, "DescribeTasks"))
				}
				w.Heal()
				time.Sleep(30 * time.Second)
				w.Feed("cloudtrail").WantCalls(t, 300)
				w.Feed("cloudtrail").WantStatus(t, model.Live, "")
			})
		})
	}
}
