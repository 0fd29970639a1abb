package cli

import (
	"strings"
	"testing"
	"time"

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
		if n := len(s.Lookups()) - before; n > 2 || !strings.Contains(said, "to search further") {
			t.Errorf("after %d look-ups it says %s", n, said)
		}
	})
}

func TestCheckNamesItsMomentOnce(t *testing.T) {
	end := time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		throttledUntil time.Duration // before the end
		now            time.Time
	}{
		"over":                   {8 * time.Minute, time.Time{}},
		"going on in a file":     {0, time.Time{}},
		"going on now":           {0, end},
		"going on, and left off": {0, end.Add(time.Hour)},
	} {
		batch := model.Batch{Covered: model.Span{From: end.Add(-10 * time.Minute), To: end}}
		for i := range 20 {
			at := end.Add(-c.throttledUntil - time.Duration(i+1)*time.Second - 2*time.Second)
			batch.Calls = append(batch.Calls, model.Call{Time: at, Action: "ListServices", Outcome: model.Throttled})
		}
		mirror := model.New(model.Options{})
		mirror.Add(batch)
		s := mirror.Snapshot(model.View{Window: batch.Covered, Now: c.now})
		if line := answerLine(gate{}.judge(s, ""), s); strings.Count(line, "13:59:59") != 1 {
			t.Errorf("%s: %s", name, line)
		}
	}
}
