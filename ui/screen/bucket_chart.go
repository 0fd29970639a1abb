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

// drawChart draws a bucket's past, running on into its forecast.
func drawChart(s Scene, b *model.Bucket, a draw.Area) []draw.Line {
	if !hasPoints(b) {
		why := "There were no calls in this window, so the bucket is full."
		if b.State != model.StateIdle {
			why = "This bucket's calls have not been read. Press " + DataKey + " to see why."
		}
		return draw.Centred(a, muted(why))
	}
	c, ahead := s.pastChart(b), lookAhead(s, b)
	c.End, c.Span, c.Cursor = c.End.Add(ahead), c.Span+ahead, s.cursorTick()
	return c.Draw(a)
}

func (s Scene) cursorTick() chart.Tick {
	if s.Rewound {
		return chart.Tick{At: s.at(), Label: s.Clock.Stamp(s.at())}
	}
	return chart.Tick{At: s.at(), Label: "now"}
}

// lookAhead is a third of the zoom, or as many thirds as bring the next throttle into view.
func lookAhead(s Scene, b *model.Bucket) time.Duration {
	third, thirds := s.zoom/3, time.Duration(1)
	if until := b.Forecast.At.Sub(s.at()); present.ExpectsThrottle(b) && until < s.zoom {
		thirds += max(until, 0) / third
	}
	return min(time.Duration(len(b.Ahead))*time.Second, thirds*third)
}

func hasPoints(b *model.Bucket) bool {
	return slices.ContainsFunc(b.Points, func(p model.Point) bool { return p.Basis != model.Unknown })
}

// bucketTitle is for a panel of some width.
func bucketTitle(s Scene, b *model.Bucket, width int) draw.Line {
	st := s.bucketStatus(b)
	title := draw.Joined(" · ", draw.Text(draw.Bold, b.Name), draw.Text(st.Ink, st.Word))
	if b.State == model.StateUnknown {
		return draw.Joined(" · ", title, muted(b.Note))
	}
	if present.ExpectsThrottle(b) && !present.ThrottlingNow(s.Board, b) {
		lead := "throttles "
		if b.State == model.StateThrottled {
			lead = "again "
		}
		const edges = 6
		title = draw.Joined(" · ", title, draw.Concat(muted(lead), s.nextThrottle(b)))
		chance := present.Chance(b.Forecast)
		return draw.FirstFitting(width-edges, title.Add(draw.Muted, " ("+chance+" chance)"), title.Add(draw.Muted, " ("+chance+")"))
	}
	return title
}

// chartNote says what the chart spans, and which side of its divider is which.
func chartNote(s Scene, b *model.Bucket) draw.Line {
	note := muted("last " + words.Duration(s.zoom))
	if len(b.Ahead) > 0 {
		note = note.Add(draw.Faint, " ┊ ").Add(draw.Projected|draw.Italic, "projected")
	}
	return note
}

// minPanelChart is the least height at which a chart is worth adding to a screen that is about something else.
const minPanelChart = 10

func chartPanel(s Scene, b *model.Bucket, a draw.Area) []draw.Line {
	p := draw.Panel{Area: a, Boxed: s.Boxed, Title: bucketTitle(s, b, a.Width), Note: chartNote(s, b)}
	return p.Draw(drawChart(s, b, p.Inner()))
}

// pastChart is a bucket over the zoom, up to the moment on show.
func (s Scene) pastChart(b *model.Bucket) chart.Chart {
	// Time before the data begins is not a gap in it, unless a live run should have it.
	begins := s.Snapshot.Held.From
	if wanted := s.Snapshot.Now.Add(-model.LiveWindow); !s.Snapshot.Now.IsZero() && wanted.Before(begins) {
		begins = wanted
	}
	return chart.Chart{Series: chart.OfBucket(b, begins, s.at()), Calendar: s.Clock.Calendar, Unit: words.Unit(b.ID) + "s", Limit: b.Limit, End: s.at(), Span: s.zoom}
}

func (s Scene) sparkline(b *model.Bucket, width int) draw.Line {
	if b.State == model.StateIdle {
		return draw.Repeat(draw.Faint, "▁", width)
	}
	return s.pastChart(b).Sparkline(width)
}
