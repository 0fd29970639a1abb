package aws_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

// wantBackoff checks that a failing feed has slowed to the longest backoff.
func wantBackoff(w *sourcetest.World, operation string) {
	w.T.Helper()
	before := len(w.Requests(operation))
	time.Sleep(time.Minute)
	if n := len(w.Requests(operation)) - before; n > 15 || n == 0 {
		w.T.Errorf("%d %s in a minute", n, operation)
	}
}

func TestARepeatedPageTokenIsStaleUntilItEnds(t *testing.T) {
	for _, f := range callFeeds {
		operation := f.operation
		switch operation {
		case "ReceiveMessage":
			continue
		case "GetObject":
			operation = "ListObjectsV2"
		}
		t.Run(operation, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				const records = 450
				for i := range 1000 { // a page of the bucket's listing
					w.PutObject(fmt.Sprint("_CloudTrail-Digest_", i), nil, time.Now())
				}
				f.deliver(w, sourcetest.Calls(records, 20*time.Minute, time.Second))
				w.RepeatTokens()
				w.Follow(w.Config(f.source))
				time.Sleep(time.Minute)
				wantBackoff(w, operation)
				w.Feed(f.source).WantStatus(t, model.Stale, "")
				w.Heal()
				time.Sleep(time.Minute)
				w.Feed(f.source).WantCalls(t, records)
			})
		})
	}
}

func TestAnAnswerWithNoBodyIsNoEmptyPage(t *testing.T) {
	for _, f := range callFeeds {
		t.Run(f.operation, func(t *testing.T) {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				f.deliver(w, sourcetest.Calls(20, 20*time.Minute, time.Minute))
				w.Fail(f.operation, awstest.Always, awstest.NoBody)
				w.Follow(w.Config(f.source))
				time.Sleep(time.Minute)
				wantBackoff(w, f.operation)
				got := w.Feed(f.source)
				if got.WantStatus(t, model.Stale, ""); len(got.Covered) > 0 {
					t.Errorf("it covers %v", got.Covered)
				}
				w.Heal()
				time.Sleep(time.Minute)
				w.Feed(f.source).WantCalls(t, 20)
			})
		})
	}
}

func TestFeedsGoByTheClockOfAWS(t *testing.T) {
	for _, f := range callFeeds {
		for _, ahead := range []time.Duration{4 * time.Minute, -4 * time.Minute, 20 * time.Minute} {
			sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
				w.SetClock(ahead)
				f.deliver(w, awstest.Series(awstest.Record{Time: w.Now().Add(-29 * time.Minute), Action: "ListTasks"}, 29, time.Minute))
				c, err := aws.SignIn(t.Context(), w.Config(f.source))
				if off := c.Now().Sub(w.Now()); err != nil || off.Abs() > time.Second {
					t.Fatalf("with AWS %v ahead the clock is %v out: %v", ahead, off, err)
				}
				w.MustRead(c)
				got := w.Feed(f.source)
				if len(got.Calls) != 29 || got.Feed.Watermark.After(w.Now()) {
					t.Errorf("%s with AWS %v ahead: %d calls up to %v, and %q", f.source, ahead, len(got.Calls), got.Feed.Watermark, got.Warnings)
				}
				sourcetest.WantText(t, got.Warnings, "clock")
			})
		}
	}
}

func TestWithSTSDownAnAccountIsStillOneTarget(t *testing.T) {
	for _, f := range callFeeds {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			w.Fail("GetCallerIdentity", awstest.Always, awstest.Hang)
			if f.operation != "LookupEvents" {
				w.Fail("LookupEvents", awstest.Always, awstest.Hang)
			}
			f.deliver(w, sourcetest.Calls(20, 20*time.Minute, time.Minute))
			w.SetCallCount("DescribeTasks", sourcetest.Ago(5*time.Minute), 1)
			w.MustRead(w.Config(f.source, "cloudwatch"))
			for _, b := range w.Sent() {
				if b.Feed.Target.Region != "" && b.Feed.Target != sourcetest.Home {
					t.Fatalf("beside %s, %s speaks for %v", f.source, b.Feed.Name, b.Feed.Target)
				}
			}
		})
	}
}
