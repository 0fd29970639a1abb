package screen

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestAnAccountsHeadroomIsUnknownWhileABucketIs(t *testing.T) {
	board := model.Board{Buckets: []model.Bucket{{State: model.StateOK, Headroom: seen(3)}, {State: model.StateOK, Headroom: seen(2)}, {State: model.StateIdle}}}
	if got := boardHeadroom(&board); got != seen(2) {
		t.Errorf("the headroom is %v", got)
	}
	if board.Buckets[2].State = model.StateUnknown; boardHeadroom(&board).Known() {
		t.Error("an unknown bucket was passed over")
	}
}

func TestAnAccountLostNothingOnlyIfEveryBucketSaysSo(t *testing.T) {
	for _, c := range []struct{ first, second, want model.Figure }{
		{seen(0), seen(0), seen(0)}, {seen(0), model.Figure{}, model.Figure{}}, {seen(3), model.Figure{}, seen(3)},
	} {
		if got := boardLosses(&model.Board{Buckets: []model.Bucket{{Observed: c.first}, {Observed: c.second}}}); got != c.want {
			t.Errorf("%v and %v make %v", c.first, c.second, got)
		}
	}
}

func TestTheOneUnknownBucketIsTheWorst(t *testing.T) {
	if oneUnread := (&model.Board{Buckets: []model.Bucket{{State: model.StateUnknown}, {State: model.StateOK}}}); worstBucket(oneUnread) == nil {
		t.Error("the one bucket that is unknown is not named")
	}
}
