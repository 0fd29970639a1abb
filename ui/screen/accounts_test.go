package screen

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestTheOneUnknownBucketIsTheWorst(t *testing.T) {
	if oneUnread := (&model.Board{Buckets: []model.Bucket{{State: model.StateUnknown}, {State: model.StateOK}}}); worstBucket(oneUnread) == nil {
		t.Error("the one bucket that is unknown is not named")
	}
}
