package model_test

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestATargetIsWithinOneThatNamesLess(t *testing.T) {
	target := model.Target{Account: "1", Region: "r"}
	for wider, want := range map[model.Target]bool{
		{}: true, {Account: "1"}: true, {Region: "r"}: true, target: true, {Account: "2"}: false, {Account: "1", Region: "s"}: false,
	} {
		if got := target.Within(wider); got != want {
			t.Errorf("%v: %t", wider, got)
		}
	}
}

func TestAFeedAnswersOnceLoadedUnlessItFails(t *testing.T) {
	for health, want := range map[model.Health]bool{
		model.Loading: false, model.Live: true, model.Behind: true, model.Done: true, model.Stale: false, model.Denied: false,
	} {
		if got := (model.Feed{Health: health}).Answers(); got != want {
			t.Errorf("%s: %t", health, got)
		}
	}
}
