package logs_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/aws/internal/sourcetest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

func TestLogsStampedAtDeliveryArePlacedByTheirCall(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		for _, r := range sourcetest.Calls(60, 2*time.Hour, time.Minute) {
			w.PutLog(r.JSON(), r.Time.Add(7*time.Minute), r.Time.Add(7*time.Minute))
		}
		w.PutLog(`{"eventSource":"s3.amazonaws.com","eventName":"GetObject","eventTime":"2027-01-01T10:20:00Z"}`, sourcetest.Ago(100*time.Minute), sourcetest.Ago(time.Hour))
		c := w.Config(sourcetest.GroupSource)
		c.Window = model.Span{From: sourcetest.Ago(110 * time.Minute), To: sourcetest.Ago(80 * time.Minute)}
		w.MustRead(c)
		w.Feed("logs").WantCalls(t, 30)
	})
}

func TestGroupOfEventsDoesNotVouchForCalls(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		w.PutLog(awstest.TaskEvent("a", sourcetest.Ago(time.Minute)), sourcetest.Ago(time.Minute), sourcetest.Ago(time.Minute))
		w.MustRead(w.Config(sourcetest.GroupSource))
		if got := w.Feed("logs"); got.Feed.Shows != model.ShowsLaunches || got.Calls[0].Launch.OnDemand != 1 {
			t.Errorf("got %+v with %+v", got.Feed, got.Calls)
		}
	})
}

func TestGroupIsReadInTheRegionThatHasIt(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		c := w.Config(sourcetest.GroupSource)
		c.Regions = []string{"eu-west-1", awstest.Region}
		w.MustRead(c)
		w.Feed("logs").WantStatus(t, model.Done, "no ECS records")
		sourcetest.WantError(t, w.Once(w.Config("logs:mistyped")), "logs:mistyped", "does not exist")
	})
}

func TestAOneOffReadMeasuresTheGroupsDelay(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		const delay = 10 * time.Minute
		for _, r := range sourcetest.Calls(20, 29*time.Minute, time.Minute) {
			w.PutLog(r.JSON(), r.Time, r.Time.Add(delay))
		}
		want := sourcetest.Ago(delay)
		w.MustRead(w.Config(sourcetest.GroupSource))
		if got := w.Feed("logs").Feed.Watermark; !got.Equal(want) {
			t.Errorf("complete up to %v, want %v", got, want)
		}
	})
}

func TestSparseRecordsOfAnotherServiceShowThatTheGroupIsAlive(t *testing.T) {
	sourcetest.Simulate(t, func(t *testing.T, w *sourcetest.World) {
		records := awstest.Series(awstest.Record{Time: sourcetest.Ago(41 * time.Minute), Service: "iam", Action: "ListRoles"}, 5, 9*time.Minute)
		sourcetest.Stores[sourcetest.GroupSource](w, records)
		c := w.Config(sourcetest.GroupSource)
		c.Window.From = sourcetest.Ago(50 * time.Minute)
		w.MustRead(c)
		if got := w.Feed(sourcetest.GroupSource); !got.Covers(c.Window.From, sourcetest.Ago(10*time.Minute)) {
			t.Errorf("it covers %v", got.Covered)
		}
	})
}
