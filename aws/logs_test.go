package aws

import (
	"testing"
	"time"

	"github.com/headroom/headroom/internal/awstest"
	"github.com/headroom/headroom/model"
)

const groupSource = "logs:" + awstest.LogGroup

func TestLogsStampedAtDeliveryArePlacedByTheirCall(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		for _, r := range calls(60, 2*time.Hour, time.Minute) {
			w.PutLog(r.JSON(), r.Time.Add(7*time.Minute), r.Time.Add(7*time.Minute))
		}
		w.PutLog(`{"eventSource":"s3.amazonaws.com","eventName":"GetObject","eventTime":"2027-01-01T10:20:00Z"}`, ago(100*time.Minute), ago(time.Hour))
		c := w.config(groupSource)
		c.Window = model.Span{From: ago(110 * time.Minute), To: ago(80 * time.Minute)}
		w.mustRead(c)
		w.feed("logs").wantCalls(t, 30)
	})
}

func TestGroupOfEventsDoesNotVouchForCalls(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		w.PutLog(awstest.TaskEvent("a", ago(time.Minute)), ago(time.Minute), ago(time.Minute))
		w.mustRead(w.config(groupSource))
		if got := w.feed("logs"); got.Feed.Shows != model.ShowsLaunches || got.Calls[0].Launch.OnDemand != 1 {
			t.Errorf("got %+v with %+v", got.Feed, got.Calls)
		}
	})
}

func TestGroupIsReadInTheRegionThatHasIt(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		c := w.config(groupSource)
		c.Regions = []string{"eu-west-1", awstest.Region}
		w.mustRead(c)
		w.feed("logs").wantStatus(t, model.Done, "no ECS records")
		wantError(t, w.once(w.config("logs:mistyped")), "logs:mistyped", "does not exist")
	})
}

func TestAOneOffReadMeasuresTheGroupsDelay(t *testing.T) {
	simulate(t, func(t *testing.T, w *world) {
		const delay = 10 * time.Minute
		for _, r := range calls(15, 29*time.Minute, time.Minute) {
			w.PutLog(r.JSON(), r.Time, r.Time.Add(delay))
		}
		want := ago(delay)
		w.mustRead(w.config(groupSource))
		if got := w.feed("logs").Feed.Watermark; !got.Equal(want) {
			t.Errorf("complete up to %v, want %v", got, want)
		}
	})
}
