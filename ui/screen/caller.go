package screen

import (
	"slices"

	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// callerScreen breaks one caller's use of each bucket down by action, cluster and session.
type callerScreen struct {
	name  string
	first quotas.ID // the bucket that it was opened from, if any
	document
}

func (m *callerScreen) Copy(_, masked Scene) (string, []draw.Fact) {
	return copyCaller(masked, m.name)
}

func (m *callerScreen) Draw(s Scene, a draw.Area) []draw.Line {
	p, c := s.panel(a, m.name), findCaller(callersOf(s.Board), m.name)
	if c == nil {
		return p.DrawNote("This caller made no calls in this window.")
	}
	width := p.Inner().Width
	var blocks [][]draw.Line
	for _, u := range c.uses {
		block := slices.Concat([]draw.Line{draw.Joined(" · ", bucketLabel(s, u.bucket).With(draw.Bold), role(s, u.bucket.ID, c.name))}, draw.FactRows([]draw.Fact{
			fact("Calls", useFact(s, u)),
			fact("Pattern", plain(u.Pattern)),
			fact("Each sweep", labelled(present.Whole(u.CallsPerSweep), "", "calls, not counting retries")),
			fact("Retry mode", plain(u.RetryMode)),
			fact("Sessions", plain(count(u.SessionCount))),
		}, width), []draw.Line{nil}, breakdown(u.bucket, u.CallerStats, width))
		if u.bucket.ID == m.first {
			blocks = slices.Insert(blocks, 0, block)
		} else {
			blocks = append(blocks, block)
		}
	}
	return m.show(p, draw.Paragraphs(append(blocks, beyondECS(c, width), draw.FactRows(callerStory(s, c), min(width, readingWidth)))...))
}
