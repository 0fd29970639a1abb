package logsfeed_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/aws/internal/feedtest"
	"github.com/headroom/headroom/internal/dev/awstest"
	"github.com/headroom/headroom/model"
)

func TestLogsStampedAtDeliveryArePlacedByTheirCall(t *testing.T) {
	feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
		for _, r := range feedtest.Calls(60, 2*time.Hour, time.Minute) {
			w.PutLog(r.JSON(), r.Time.Add(7*time.Minute), r.Time.Add(7*time.Minute))
		}
		w.PutLog(`{"eventSource":"s3.amazonaws.com","eventName":"GetObject","eventTime":"2027-01-01T10:20:00Z"}`, feedtest.Ago(100*time.Minute), feedtest.Ago(time.Hour))
		c := w.Config(feedtest.GroupSource)
		c.Window = model.Span{From: feedtest.Ago(110 * time.Minute), To: feedtest.Ago(80 * time.Minute)}
		w.MustRead(c)
		w.Feed("logs").WantCalls(t, 30)
	})
}

func TestGroupOfEventsDoesNotVouchForCalls(t *testing.T) {
	feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
		w.PutLog(awstest.TaskEvent("a", feedtest.Ago(time.Minute)), feedtest.Ago(time.Minute), feedtest.Ago(time.Minute))
		w.MustRead(w.Config(feedtest.GroupSource))
		if got := w.Feed("logs"); got.Feed.Shows != model.ShowsLaunches || got.Calls[0].Launch.OnDemand != 1 {
			t.Errorf("got %+v with %+v", got.Feed, got.Calls)
		}
	})
}

func TestGroupIsReadInTheRegionThatHasIt(t *testing.T) {
	feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
		c := w.Config(feedtest.GroupSource)
		c.Regions = []string{"eu-west-1", awstest.Region}
		w.MustRead(c)
		w.Feed("logs").WantStatus(t, model.Done, "no ECS records")
		feedtest.WantError(t, w.Once(w.Config("logs:mistyped")), "logs:mistyped", "does not exist")
	})
}

func TestAOneOffReadMeasuresTheGroupsDelay(t *testing.T) {
	feedtest.Simulate(t, func(t *testing.T, w *feedtest.World) {
		const delay = 10 * time.Minute
		for _, r := range feedtest.Calls(20, 29*time.Minute, time.Minute) {
			w.PutLog(r.JSON(), r.Time, r.Time.Add(delay))
		}
		want := feedtest.Ago(delay)
		w.MustRead(w.Config(feedtest.GroupSource))
		if got := w.Feed("logs").Feed.Watermark; !got.Equal(want) {
			t.Errorf("complete up to %v, want %v", got, want)
		}
	})
}
