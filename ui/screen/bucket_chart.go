package screen

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// drawChart draws a bucket's history, running on into its forecast.
func drawChart(s Scene, b *model.Bucket, a draw.Area) []draw.Line {
	if !hasHistory(b) {
		why := "No calls in this window: the bucket is full."
		if b.State != model.StateIdle {
			why = "Nothing is known of this bucket's calls."
		}
		return draw.Centred(a, draw.Text(draw.Muted, why))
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
	if until := b.Forecast.At.Sub(s.at()); ExpectsThrottle(b) && until < s.zoom {
		thirds += max(until, 0) / third
	}
	return min(time.Duration(len(b.Ahead))*time.Second, thirds*third)
}

func hasHistory(b *model.Bucket) bool {
	return slices.ContainsFunc(b.Points, func(p model.Point) bool { return p.Basis != model.Unknown })
}

func bucketTitle(s Scene, b *model.Bucket) draw.Line {
	st := s.bucketStatus(b)
	title := draw.Joined(" · ", draw.Text(draw.Bold, b.Name), draw.Text(st.Ink, st.Word))
	if b.State == model.StateUnknown {
		return draw.Joined(" · ", title, draw.Text(draw.Muted, b.Note))
	}
	if ExpectsThrottle(b) && !ThrottlingNow(s.Board, b) {
		lead := "throttle "
		if b.State == model.StateThrottled {
			lead = "again "
		}
		return draw.Joined(" · ", title, draw.Concat(draw.Text(draw.Muted, lead), s.nextThrottle(b), draw.Text(draw.Muted, ", "+chance(b.Forecast)+" likely")))
	}
	return title
}

// chartNote says what the chart spans, and which side of its divider is which.
func chartNote(s Scene, b *model.Bucket) draw.Line {
	note := draw.Text(draw.Muted, "last "+words.Duration(s.zoom))
	if len(b.Ahead) > 0 {
		note = note.Add(draw.Faint, " ┊ ").Add(draw.Projected|draw.Italic, "projected")
	}
	return note
}

// minPanelChart is the least height at which a chart is worth adding to a screen that is about something else.
const minPanelChart = 10

func chartPanel(s Scene, b *model.Bucket, a draw.Area) []draw.Line {
	p := draw.Panel{Area: a, Boxed: s.Boxed, Title: bucketTitle(s, b), Note: chartNote(s, b)}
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
