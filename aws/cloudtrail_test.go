package aws

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/awstest"
	"github.com/headroom/headroom/model"
)

func TestHistoryFillsNewestFirstAndPassesOnDuplicates(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		records := calls(200, 20*time.Minute, time.Second)
		w.Log(append(records, records[7])...)
		w.Log(calls(2, 30*time.Minute+time.Second, 20*time.Minute+time.Second)...) // just before the window, and at its end
		c := w.config("cloudtrail")
		c.Window = model.Span{From: ago(30 * time.Minute), To: ago(10 * time.Minute)}
		w.mustRead(c)
		got := w.feed("cloudtrail")
		if len(got.Calls) != 201 || !got.Calls[0].Time.Equal(records[199].Time) {
			t.Errorf("got %d calls, the first at %v", len(got.Calls), got.Calls[0].Time)
		}
	})
}

func TestHistoryMarksWhatTimeDidNotAllow(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		start := time.Now()
		t.Setenv("AWS_MAX_ATTEMPTS", "10") // must not bring back the SDK's unpaced retries
		w.Fail("LookupEvents", 3, awstest.Unavailable)
		w.Log(calls(1800, 30*time.Minute, time.Second)...)
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		if err := w.start(ctx, w.config("cloudtrail"))(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		got := w.feed("cloudtrail")
		got.wantStatus(t, model.Behind, "logs:GROUP")
		gap := got.Gaps[0]
		if !gap.From.Equal(start.Add(-30*time.Minute)) || !got.covers(gap.To, start) || got.covers(gap.To.Add(-time.Second), start) {
			t.Errorf("the gap is %v; covered %v", gap, got.covered)
		}
		w.wantLookupsWithinLimit()
	})
}

func TestHistorySurvivesALostToken(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		w.Log(calls(300, 10*time.Minute, 300*time.Millisecond)...)
		wait := w.start(t.Context(), w.config("cloudtrail"))
		time.Sleep(time.Second)
		w.Fail("LookupEvents", 1, awstest.Fault{Status: 400, Code: "InvalidNextTokenException"})
		if err := wait(); err != nil {
			t.Fatal(err)
		}
		w.feed("cloudtrail").wantCalls(t, 300)
	})
}

// The busiest account that counts as quiet makes a call a second.
func TestQuietAccountShowsLateRecordsWithin30sAndLeavesRoom(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		w.Log(calls(1500, 17*time.Minute, time.Second)...)
		c := w.config("cloudtrail")
		c.Window.From = ago(17 * time.Minute)
		w.follow(c)
		time.Sleep(20 * time.Second)
		start, before := time.Now(), len(w.Requests("LookupEvents"))
		for _, late := range []time.Duration{900, 890, 600, 300, 90, 899, 895} {
			record := calls(1, late*time.Second, 0)[0]
			w.Log(record)
			time.Sleep(29 * time.Second)
			found := false
			for _, call := range w.feed("cloudtrail").Calls {
				found = found || call.EventID == record.ID
			}
			if !found {
				t.Errorf("a record %d s late did not show in time", late)
			}
		}
		if rate := float64(len(w.Requests("LookupEvents"))-before) / time.Since(start).Seconds(); rate > 1.3 {
			t.Errorf("the tail makes %.2f requests a second", rate)
		}
		w.wantLookupsWithinLimit()
	})
}

func TestWatermarkFollowsTheMeasuredDelay(t *testing.T) {
	for _, delay := range []time.Duration{0, 2 * time.Minute, 8 * time.Minute} {
		simulate(t, func(t *testing.T, w *world) {
			w.Log(awstest.Series(awstest.Record{Time: ago(20 * time.Minute), Action: "ListTasks", Delay: delay}, 200, 10*time.Second)...)
			w.follow(w.config("cloudtrail"))
			time.Sleep(4 * time.Minute)
			got := w.feed("cloudtrail")
			if lag := time.Since(got.Feed.Watermark); lag < delay || lag > delay+30*time.Second {
				t.Errorf("with a delay of %v the lag is %v", delay, lag)
			}
			if !got.covers(ago(30*time.Minute), got.Feed.Watermark) {
				t.Errorf("with a delay of %v there is a gap before the watermark", delay)
			}
		})
	}
}

func TestOutrunHistorySaysSoAndCatchesUp(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		start := time.Now()
		w.Log(calls(1, time.Second, 0)...)
		w.Log(calls(5000, -20*time.Second, 4*time.Millisecond)...)
		w.follow(w.config("cloudtrail"))
		time.Sleep(80 * time.Second)
		if got := w.feed("cloudtrail"); len(got.Gaps) == 0 {
			t.Error("no gap is marked")
		} else {
			got.wantStatus(t, model.Behind, "sqs:QUEUE_URL")
		}
		time.Sleep(80 * time.Second)
		got := w.feed("cloudtrail")
		got.wantCalls(t, 5001)
		got.wantStatus(t, model.Live, "")
		if !got.covers(start, start.Add(time.Minute)) {
			t.Error("the gap was not closed")
		}
		w.wantLookupsWithinLimit()
	})
}
