package screen

import (
	"testing"

	"github.com/headroom/headroom/model"
)

func TestAGroupIsHitOnceByEachKindOfLimit(t *testing.T) {
	board := model.Board{Launches: []model.LaunchGroup{
		{Group: "service:api", Reasons: []model.Reason{{Kind: model.RegistryThrottle, Count: 4}}},
		{Group: "service:web", Reasons: []model.Reason{{Kind: model.RegistryThrottle, Count: 3}, {Count: 2}, {Kind: model.RegistryThrottle, Count: 2}}},
	}}
	hits := groupsHit(&board, model.RegistryThrottle)
	if len(hits) != 2 || hits[0].group.group.Group != "service:web" || hits[0].Count != 5 || hits[1].Count != 4 {
		t.Errorf("the hits are %+v", hits)
	}
}
