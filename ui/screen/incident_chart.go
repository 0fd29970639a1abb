package screen

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// remedyCharts draws an incident's seconds, and beside them the same seconds with a remedy applied, to the same scales.
func remedyCharts(s Scene, in *model.Incident, remedy int, a draw.Area) []draw.Line {
	b := s.bucket(in.Bucket)
	if b == nil || len(in.Points) == 0 {
		return nil
	}
	var fixed []model.Point
	if remedy < len(in.Remedies) {
		fixed = in.Remedies[remedy].Points
	}
	span := time.Duration(max(len(in.Points), len(fixed))) * time.Second
	before := chart.Chart{
		Series: chart.OfPoints(in.Points, in.PointsFrom), Calendar: s.Clock.Calendar,
		Unit: words.Unit(b.ID) + "s", Limit: b.Limit, End: in.PointsFrom.Add(span), Span: span,
	}
	for _, p := range slices.Concat(in.Points, fixed) {
		before.Peak = max(before.Peak, p.Demand)
	}
	left := s.panel(a, "As it happened")
	left.Note = outcome(s.incidentThrottled(in), in.Failed, a.Width/2-left.Title.Width())
	if len(fixed) == 0 {
		return left.Draw(before.Draw(left.Inner()))
	}
	r, after := in.Remedies[remedy], before
	after.Series, after.Limit = chart.OfPoints(fixed, in.PointsFrom), present.LimitWith(b, in, r)
	left.Width /= 2
	right := s.panel(a.WithWidth(a.Width-left.Width), "With fix "+count(remedy+1))
	right.Note = outcome(failures(r.ThrottledAfter), present.Count(r.FailedAfter).Figure, right.Width-right.Title.Width())
	return draw.Beside(left.Draw(before.Draw(left.Inner())), right.Draw(after.Draw(right.Inner())))
}

// outcome counts a whole incident's throttles, and its failures if there is room.
func outcome(throttled draw.Line, failed model.Figure, room int) draw.Line {
	short := throttled.Add(draw.Muted, " throttled")
	if !failed.Known() {
		return short
	}
	const edges = 9
	both := draw.Joined(", ", short, number(present.Failures(failed)))
	return draw.FirstFitting(room-edges, both.Add(draw.Muted, " failed for good"), both.Add(draw.Muted, " lost"), short)
}
