package screen

import (
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// asIncident lists another limit among the incidents. Its victims are the groups that it hit, and no record names a culprit.
func asIncident(board *model.Board, other *model.OtherLimitCount) *model.Incident {
	in := &model.Incident{Target: board.Target, Span: board.OtherLimitSpans[other.Kind]}
	for _, hit := range groupsHit(board, other.Kind) {
		in.Victims = append(in.Victims, model.Victim{Name: hit.group.name(), Throttled: hit.Count})
	}
	return in
}

// whoWasHit stands in for the culprit of another limit.
func whoWasHit(victims []model.Victim) draw.Line {
	if len(victims) == 0 {
		return draw.Text(draw.Muted, "?")
	}
	return draw.Joined(" ", draw.Text(draw.Muted, "hit"), draw.Text(draw.Plain, victims[0].Name), plus(len(victims)-1))
}

// drawOtherLimit tells the limit's story through show, and charts the launches of the group that it hit most.
func drawOtherLimit(s Scene, other *model.OtherLimitCount, a draw.Area, show func(draw.Panel, []draw.Line) []draw.Line) []draw.Line {
	charted := launchRow{group: &model.LaunchGroup{}} // has no chart
	if hits := groupsHit(s.Board, other.Kind); len(hits) > 0 {
		charted = hits[0].group
	}
	return drawWithActivity(s, string(other.Kind), otherLimitFacts(s.Board, other), charted, a, show)
}
