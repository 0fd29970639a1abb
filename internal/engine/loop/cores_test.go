package loop

import (
	"reflect"
	"testing"
	"time"

	"github.com/headroom/headroom/model"
)

func TestBoardsMadeOnEveryCoreAreTheSame(t *testing.T) {
	inTurn, together := model.New(model.Options{}), model.New(model.Options{Each: OnEveryCore})
	now, tr := start, newTraffic(4)
	for range 30 {
		now = now.Add(time.Second)
		b := tr.batch(now, 1000)
		b.Feed.Heard = now
		inTurn.Add(b)
		together.Add(b)
	}
	for _, view := range []model.View{{Now: now}, {Now: now, ChartSpan: time.Minute}} {
		want, got := inTurn.Snapshot(view), together.Snapshot(view)
		if len(want.Boards) != 4 || !reflect.DeepEqual(got, want) {
			t.Errorf("got %q on %d boards, want %q on 4", got.Verdict, len(got.Boards), want.Verdict)
		}
	}
}
