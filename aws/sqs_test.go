package aws

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/headroom/headroom/internal/awstest"
	"github.com/headroom/headroom/model"
)

const queueSource = "sqs:" + awstest.QueueURL

func TestQueueLosesOnlyWhatWasCounted(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		left := []string{"hello", `{"source":"aws.ec2","detail-type":"EC2 Instance State-change Notification","detail":{}}`, calls(1, time.Hour, 0)[0].Event()}
		w.Send(left...)
		w.Send(calls(1, time.Minute, 0)[0].Event(), awstest.TaskEvent("a", ago(time.Minute)))
		w.Fail("DeleteMessageBatch", 2, awstest.Unavailable)
		w.mustRead(w.config(queueSource))
		got := w.feed("sqs")
		if len(got.Calls) != 2 || !slices.Equal(w.Queued(), left) || got.Feed.Shows != model.ShowsCalls|model.ShowsLaunches|model.NoHistory {
			t.Errorf("got %d calls and %+v, leaving %q", len(got.Calls), got.Feed, w.Queued())
		}
		wantText(t, got.Warnings, "outside the window")
		wantText(t, w.notices, "--record")
	})
}

func TestUndeletedMessagesCountOnce(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		w.Fail("DeleteMessageBatch", awstest.Always, awstest.Denial)
		w.Send(calls(1, time.Second, 0)[0].Event())
		w.follow(w.config(queueSource))
		time.Sleep(2 * time.Minute)
		w.feed("sqs").wantCalls(t, 1)
		wantText(t, w.feed("sqs").Warnings, "sqs:DeleteMessage")
	})
}

func TestQueueWarnsUntilAReadCallComes(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		w.Send(awstest.Record{Time: time.Now(), Action: "RunTask"}.Event())
		w.follow(w.config(queueSource))
		time.Sleep(time.Second)
		w.feed("sqs").wantStatus(t, model.Live, "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS")
		before := w.feed("sqs").Feed
		w.Send(calls(1, 0, 0)[0].Event())
		time.Sleep(time.Second)
		if after := w.feed("sqs").Feed; before.Shows&model.NoReads == 0 || after.Shows&model.NoReads != 0 || after.Detail != "" {
			t.Errorf("got %+v, then %+v", before, after)
		}
	})
}

func TestOneOffReadOfABusyQueueEnds(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		go func() {
			for sleep(t.Context(), 200*time.Millisecond) == nil {
				w.Send(calls(1, 0, 0)[0].Event())
			}
		}()
		start := time.Now()
		w.mustRead(w.config(queueSource))
		if got := w.feed("sqs"); time.Since(start) > 30*time.Second || len(got.Calls) < 90 || !got.covers(start, start.Add(busySpell)) {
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
	simulate(t, func(t *testing.T, w *world) {
		for _, r := range calls(2000, time.Minute, time.Millisecond) {
			w.Send(r.Event())
		}
		c := w.config(queueSource)
		c.client = distant{w.Server}
		w.follow(c)
		time.Sleep(3 * time.Second) // one receiver would need 40 s
		w.feed("sqs").wantCalls(t, 2000)
	})
}

func TestEventsLeftInTheQueueVouchForNothing(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		w.Send(calls(1, time.Hour, 0)[0].Event(), awstest.Record{Time: ago(20 * time.Minute), Action: "ListTasks", Region: "eu-west-1"}.Event())
		c := w.config(queueSource)
		c.Regions = []string{awstest.Region}
		w.mustRead(c)
		got := w.feed("sqs")
		if len(w.Queued()) != 2 || got.covers(ago(10*time.Minute), ago(9*time.Minute)) {
			t.Errorf("left %d messages, and covered %v", len(w.Queued()), got.covered)
		}
		wantText(t, got.Warnings, "other Regions")
	})
}
