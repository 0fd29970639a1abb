package engine

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestLaunchesAreAwaitedOnlyFromAFeedThatAnswers(t *testing.T) {
	for health, want := range map[model.Health]bool{model.Live: true, model.Behind: true, model.Stale: false, model.Denied: false} {
		var meter Meter
		meter.count(0, model.Batch{Feed: model.Feed{Health: health, AwaitsLaunches: true}})
		if got := meter.loading(1, func(model.Feed) bool { return true }); got != want {
			t.Errorf("%s: got %v", health, got)
		}
	}
}
