package cli

import (
	"strings"
	"testing"

	"github.com/headroom/headroom/model"
)

func TestEnoughHeadroomNeedsEveryCallRead(t *testing.T) {
	times := func(x float64) model.Figure { return model.Figure{Value: x, Basis: model.Observed} }
	unread := []model.Span{{}}
	for name, c := range map[string]struct {
		bucket model.Bucket
		want   int
	}{
		"just enough":             {model.Bucket{Demand: 9, Headroom: times(2)}, checkOK},
		"short":                   {model.Bucket{Demand: 9, Headroom: times(1.99)}, checkAtRisk},
		"short in the part read":  {model.Bucket{Demand: 9, Headroom: times(1.5), Gaps: unread}, checkAtRisk},
		"enough in the part read": {model.Bucket{Demand: 9, Headroom: times(5), Gaps: unread}, checkUnknown},
		"only totals":             {model.Bucket{Demand: 9, Gaps: unread}, checkUnknown},
		"idle by its totals":      {model.Bucket{Gaps: unread}, checkOK},
	} {
		s := &model.Snapshot{State: model.StateOK, Boards: []model.Board{{Buckets: []model.Bucket{c.bucket}}}}
		if got := (gate{minHeadroom: 2}).judge(s, "").status; got != c.want {
			t.Errorf("%s: status %d, want %d", name, got, c.want)
		}
	}
}

func TestARepeatedCheckDoesNotSearchABucketThatIsTooLarge(t *testing.T) {
	simulate(t, func(t *testing.T, s simulation) {
		s.HideIncident("busy", "none", 0)
		s.want(checkOK, "check", "--bucket", "task-definition-modify")
		before := len(s.Lookups())
		_, said := s.want(checkUnknown, "check", "--bucket", "agent-modify")
		if n := len(s.Lookups()) - before; n > 2 || !strings.Contains(said, "searches further") {
			t.Errorf("after %d look-ups it says %s", n, said)
		}
	})
}

func TestHeadroomIsShownAsItIsJudged(t *testing.T) {
	for headroom, want := range map[float64]float64{2.01: 2.01, 1.15: 1.15, 1.999: 1.99} {
		if got := shownHeadroom(headroom); got != want {
			t.Errorf("%v is shown as %v", headroom, got)
		}
	}
}
