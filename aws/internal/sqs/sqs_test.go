package sqs_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

func TestQueueLosesOnlyWhatWasCounted(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		left := []string{"hello", `{"source":"aws.ec2","detail-type":"EC2 Instance State-change Notification","detail":{}}`, sourcetest.Calls(1, time.Hour, 0)[0].Event()}
		w.Send(left...)
		w.Send(sourcetest.Calls(1, time.Minute, 0)[0].Event(), awstest.TaskEvent("a", sourcetest.Ago(time.Minute)))
		w.Fail("DeleteMessageBatch", 2, awstest.Unavailable)
		w.MustRead(w.Config(sourcetest.QueueSource))
		got := w.Feed("sqs")
		if len(got.Calls) != 2 || !slices.Equal(w.Queued(), left) || got.Feed.Shows != model.ShowsCalls|model.ShowsLaunches|model.NoLookBack {
			t.Errorf("got %d calls and %+v, leaving %q", len(got.Calls), got.Feed, w.Queued())
		}
		sourcetest.WantText(t, got.Warnings, "outside the window")
		sourcetest.WantText(t, w.Notices, "--record")
	})
}

func TestUndeletedMessagesCountOnce(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Fail("DeleteMessageBatch", awstest.Always, awstest.Denial)
		w.Send(sourcetest.Calls(1, time.Second, 0)[0].Event())
		w.Follow(w.Config(sourcetest.QueueSource))
		time.Sleep(2 * time.Minute)
		w.Feed("sqs").WantCalls(t, 1)
		sourcetest.WantText(t, w.Feed("sqs").Warnings, "sqs:DeleteMessage")
	})
}

func TestQueueWarnsUntilAReadCallComes(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Send(awstest.Record{Time: time.Now(), Action: "RunTask"}.Event())
		w.Follow(w.Config(sourcetest.QueueSource))
		time.Sleep(2 * time.Second)
		w.Feed("sqs").WantStatus(t, model.Live, "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS")
		before := w.Feed("sqs").Feed
		w.Send(sourcetest.Calls(1, 0, 0)[0].Event())
		time.Sleep(time.Second)
		if after := w.Feed("sqs").Feed; before.Shows&model.NoReads == 0 || after.Shows&model.NoReads != 0 || after.Detail != "" {
			t.Errorf("got %+v, then %+v", before, after)
		}
	})
}

func TestOneOffReadOfABusyQueueEnds(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		go func() {
			for times.Sleep(t.Context(), 200*time.Millisecond) == nil {
				w.Send(sourcetest.Calls(1, 0, 0)[0].Event())
			}
		}()
		start := time.Now()
		w.MustRead(w.Config(sourcetest.QueueSource))
		if got := w.Feed("sqs"); time.Since(start) > 30*time.Second || len(got.Calls) < 90 || !got.Covers(start, start.Add(10*time.Second)) {
			t.Errorf("took %v for %d calls", time.Since(start), len(got.Calls))
		}
	})
}

// distant adds a round trip's time to each request.
type distant struct{ *awstest.Server }

func (d distant) Do(r *http.Request) (*http.Response, error) {
	time.Sleep(100 * time.Millisecond)
	return d.Server.Do(r)
}

func TestStormIsReceivedInParallel(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		for _, r := range sourcetest.Calls(2000, time.Minute, time.Millisecond) {
			w.Send(r.Event())
		}
		c := w.Config(sourcetest.QueueSource)
		c.HTTPClient = distant{w.Server}
		w.Follow(c)
		time.Sleep(3 * time.Second) // one receiver would need 40 s
		w.Feed("sqs").WantCalls(t, 2000)
	})
}

func TestEventsLeftInTheQueueVouchForNothing(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Send(sourcetest.Calls(1, time.Hour, 0)[0].Event(), awstest.Record{Time: sourcetest.Ago(20 * time.Minute), Action: "ListTasks", Region: "eu-west-1"}.Event())
		c := w.Config(sourcetest.QueueSource)
		c.Regions = []string{awstest.Region}
		w.MustRead(c)
		got := w.Feed("sqs")
		if len(w.Queued()) != 2 || got.Covers(sourcetest.Ago(10*time.Minute), sourcetest.Ago(9*time.Minute)) {
			t.Errorf("left %d messages, and covered %v", len(w.Queued()), got.Covered)
		}
		sourcetest.WantText(t, got.Warnings, "other Regions")
	})
}

// backlogOf puts a call on the queue for every ten seconds of the last so long, each sent a moment after it was made.
func backlogOf(w *sourcetest.World, long time.Duration) {
	for _, r := range sourcetest.Calls(int(long/(10*time.Second)), long, 10*time.Second) {
		w.SendAt(r.Time.Add(2*time.Second), r.Event())
	}
}

// readAgain forgets the batches so far, and reads once.
func readAgain(w *sourcetest.World, c aws.Config) sourcetest.Sum {
	w.T.Helper()
	w.Forget()
	w.MustRead(c)
	return w.Feed("sqs")
}

func TestASecondReadOfAQueueClaimsOnlyWhatCameSince(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		backlogOf(w, time.Hour) // the older half stays in the queue
		if got := readAgain(w, w.Config(sourcetest.QueueSource)); len(span.Of(sourcetest.MinutesAgo(30, 1)).Minus(got.Covered)) > 0 {
			t.Errorf("the first read covers %v", got.Covered)
		}
		time.Sleep(45 * time.Second)
		backlogOf(w, 40*time.Second)
		w.Send(sourcetest.Calls(1, 10*time.Minute, 0)[0].Event()) // late, and alone
		if got := readAgain(w, w.Config(sourcetest.QueueSource)); got.Covered.Overlaps(sourcetest.MinutesAgo(30, 0)) || len(got.Covered) == 0 {
			t.Errorf("the second read covers %v", got.Covered)
		}
	})
}

func TestAQueueGoesOnFromItsHistory(t *testing.T) {
	for name, test := range map[string]struct {
		pause, backlog time.Duration
		joined         bool
	}{
		"at once":                  {time.Second, 0, true},
		"from cron":                {5 * time.Minute, 5*time.Minute - 20*time.Second, true},
		"after a different reader": {10 * time.Minute, time.Minute, false},
	} {
		sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
			var held aws.Held
			c := w.Config(sourcetest.QueueSource)
			c.Held = func(model.Target) aws.Held { return held }
			backlogOf(w, time.Hour)
			first := readAgain(w, c)
			if len(first.Calls) != 360 || len(w.Queued()) > 0 {
				t.Fatalf("%d calls were sent to the history, and %d left in the queue", len(first.Calls), len(w.Queued()))
			}
			if !first.Covers(sourcetest.Ago(59*time.Minute), sourcetest.Ago(time.Minute)) {
				t.Errorf("the old backlog proves only %v", first.Covered)
			}
			held.Read = []aws.HeldSpan{{Span: times.SpanOf(first.Covered.Extent()), At: time.Now(), Source: sourcetest.QueueSource}}
			time.Sleep(test.pause)
			backlogOf(w, test.backlog)
			second := readAgain(w, c)
			whole := span.Interval{From: sourcetest.MinutesAgo(30, 0).From, To: second.Feed.Watermark.Unix()}
			if holes := span.Of(whole).Minus(first.Covered).Minus(second.Covered); (len(holes) == 0) != test.joined {
				t.Errorf("%s: the holes are %v", name, holes)
			}
		})
	}
}

func TestAQueueSaysWhetherItShowsOtherServices(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.Send(sourcetest.Calls(1, time.Minute, 0)[0].Event(), awstest.TaskEvent("a", sourcetest.Ago(time.Minute)))
		if got := readAgain(w, w.Config(sourcetest.QueueSource)).Feed; got.Shows&model.ShowsOtherServices != 0 || !strings.Contains(got.Detail, "headroom setup template") {
			t.Errorf("under the first release's rule it is %+v", got)
		}
		w.Send(sourcetest.Minutely("ssm", "GetParameters", 0, 0)[0].Event(), awstest.TaskEvent("b", time.Now()),
			awstest.Record{Time: time.Now(), Service: "s3", Action: "ListBuckets", ErrorCode: "SlowDown"}.Event())
		if got := readAgain(w, w.Config(sourcetest.QueueSource)).Feed; got.Shows&model.ShowsOtherServices == 0 || got.Detail != "" || len(w.Queued()) > 0 {
			t.Errorf("under the template's it is %+v, leaving %q", got, w.Queued())
		}
	})
}

// forgetful loses the answer to the first receive.
type forgetful struct {
	*awstest.Server
	lost *atomic.Bool
}

func (f forgetful) Do(r *http.Request) (*http.Response, error) {
	answer, err := f.Server.Do(r)
	if r.Header.Get("X-Amz-Target") == "AmazonSQS.ReceiveMessage" && !f.lost.Swap(true) {
		return nil, io.ErrUnexpectedEOF
	}
	return answer, err
}

func TestAQueueWaitsForMessagesWhoseAnswerWasLost(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		backlogOf(w, 10*time.Minute)
		c := w.Config(sourcetest.QueueSource)
		c.HTTPClient = forgetful{w.Server, new(atomic.Bool)}
		readAgain(w, c).WantCalls(t, 60)
	})
}

func TestAShortWindowIsNotProvenByWhatAnotherReaderLeft(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		backlogOf(w, 45*time.Second)
		c := w.Config(sourcetest.QueueSource)
		c.Window.From = sourcetest.Ago(10 * time.Minute)
		if got := readAgain(w, c); len(got.Covered) == 0 || got.Covered.Extent().From < sourcetest.Ago(time.Minute).Unix() {
			t.Errorf("it covers %v", got.Covered)
		}
	})
}
