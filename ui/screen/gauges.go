package screen

import (
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// notesFrom is the table width from which each bucket's notes stand beside it.
const notesFrom = 180

func gaugeColumns(s Scene, width int) []draw.Column[*model.Bucket] {
	type bucket = *model.Bucket
	tokens, names := "NOW", 23
	if width < 78 {
		names = 21
	}
	if width >= 70 && len(s.Board.Buckets) > 0 && s.Board.Buckets[0].Now.Basis == model.Projected {
		tokens = "*projected"
	}
	rate := "PEAK"
	if len(s.Board.Buckets) > 0 && !s.Board.Buckets[0].Peak.Known() && s.Board.Buckets[0].Mean.Known() {
		rate = "MEAN"
	}
	charted := s.Board == &s.Snapshot.Boards[s.Snapshot.Focus] // only that board has history
	columns := []draw.Column[bucket]{
		{Title: "  BUCKET", Squeeze: min(names+2, width-30), Text: func(b bucket) draw.Line { return bucketLabel(s, b) }},
		{Title: "TOKENS", Least: 8, Most: 32, Graphic: chart.Gauge},
		{Title: "LOW", Right: true, From: 56, Text: lowest},
		{Title: tokens, Right: true, Least: 7, Text: tokensOfCapacity},
		{Title: rate + "/REFILL", Short: rate + "/s", Right: true, From: 88, Text: peakAgainstRefill},
		{Title: "CALLS, " + words.Duration(s.zoom), From: draw.OnlyIf(charted, 108), Least: 10, Most: 45, Graphic: s.sparkline},
		{Title: "HEADROOM", Right: true, From: 72, Text: headroom},
		{Title: "THROTTLED", Short: "LOST", Right: true, Text: throttled},
	}
	if width < 140 {
		return append(columns, draw.Column[bucket]{Title: "WHEN", Least: min(width/8, 9), Text: func(b bucket) draw.Line { return when(s, b) }})
	}
	return append(columns,
		draw.Column[bucket]{Title: "NEXT", Least: 9, Text: func(b bucket) draw.Line {
			if ExpectsThrottle(b) {
				return s.nextThrottle(b).Add(draw.Muted, " "+chance(b.Forecast))
			}
			return s.nextThrottle(b)
		}},
		draw.Column[bucket]{Title: "STATE", Text: func(b bucket) draw.Line { st := s.bucketStatus(b); return draw.Text(st.Ink, st.Word) }},
		draw.Column[bucket]{Title: "NOTES", From: notesFrom + 3, Squeeze: 32, Text: func(b bucket) draw.Line { return bucketNotes(s.Board, b) }},
	)
}

// folds reports whether a bucket has nothing to show.
func folds(b *model.Bucket) bool {
	return b.Demand == 0 && !b.ID.Fargate() && (b.State == model.StateIdle || b.State == model.StateUnknown)
}

// bucketNotes go beside a gauge on a wide screen.
func bucketNotes(board *model.Board, b *model.Bucket) draw.Line {
	var notes []draw.Line
	if b.ID.CountsTasks() {
		notes = append(notes, vCPUs(vCPUOf(board, b.ID)).Add(draw.Muted, " vCPUs"), runTaskOnly(board), toConfirm(*b))
	}
	if b.Origin != quotas.Default {
		notes = append(notes, draw.Text(draw.Muted, string(b.Origin)+" limit"))
	}
	if misfit(b) {
		notes = append(notes, draw.Text(draw.Warning, misfits[b.Fit]))
	}
	if len(b.Gaps) > 0 {
		notes = append(notes, draw.Text(draw.Warning, words.Duration(totalLength(b.Gaps))+" not read"))
	}
	if b.State == model.StateUnknown {
		notes = append(notes, draw.Text(draw.Muted, b.Note))
	}
	return draw.Joined(" · ", notes...)
}
