package screen

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/query"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// speaksFor reports whether a feed is one of a board's. A profile that could not tell its account has only its name.
func speaksFor(f model.Feed, b *model.Board) bool {
	if f.Target.Account == "" && f.Profile != "" && f.Profile != b.Profile {
		return false
	}
	return query.Within(b.Target, f.Target)
}

func InTrouble(f model.Feed) bool {
	return f.Health == model.Denied || f.Health == model.Stale || f.Health == model.Behind
}

func (s Scene) Loading() bool {
	return slices.ContainsFunc(s.Snapshot.Feeds, func(f model.Feed) bool { return f.Health == model.Loading && f.Shows != 0 })
}

// Fresh reports whether any feed has next to no lag.
func (s Scene) Fresh() bool {
	return slices.ContainsFunc(s.Snapshot.Feeds, func(f model.Feed) bool { return f.Shows != 0 && s.Snapshot.Now.Sub(f.Watermark) < 5*time.Second })
}

func (s Scene) hasBoard(f model.Feed) bool {
	return slices.ContainsFunc(s.Snapshot.Boards, func(b model.Board) bool { return speaksFor(f, &b) })
}

// FeedsOf returns a board's feeds, those in trouble first; all of them until there is a board.
func (s Scene) FeedsOf(board *model.Board) []model.Feed {
	var troubled, others []model.Feed
	for _, f := range s.Snapshot.Feeds {
		switch {
		case len(s.Snapshot.Boards) > 0 && !speaksFor(f, board):
		case InTrouble(f):
			troubled = append(troubled, f)
		default:
			others = append(others, f)
		}
	}
	return append(troubled, others...)
}

func FeedStatus(f model.Feed, now time.Time) status {
	lag := now.Sub(f.Watermark)
	behind := func(prefix string) string {
		if f.Watermark.IsZero() {
			return prefix
		}
		return prefix + ", " + words.Duration(lag) + " behind"
	}
	switch f.Health {
	case model.Loading:
		return status{"◌", "loading " + words.Percent(f.Progress), draw.Accent}
	case model.Denied:
		if f.Shows == 0 {
			return status{"▲", "denied", draw.Warning} // the gauges do not depend on it
		}
		return status{"✖", "denied", draw.Bad}
	case model.Stale:
		return status{"✖", behind("stale"), draw.Bad}
	case model.Behind:
		return status{"▲", behind("outrun"), draw.Warning}
	case model.Done:
		return status{"○", "read", draw.Muted}
	}
	if f.Watermark.IsZero() || lag < 2*time.Second {
		return status{"●", "up to date", draw.Good}
	}
	return status{"●", words.Duration(lag) + " behind", draw.Good}
}

func (s Scene) feedTarget(f model.Feed) string {
	name := f.Profile
	if board := s.boardOf(f.Target); board != nil {
		name = cmp.Or(board.Alias, name)
	}
	return draw.Joined(" ", draw.Text(draw.Plain, name), draw.Text(draw.Plain, f.Target.Account), draw.Text(draw.Plain, f.Target.Region)).String()
}

// Backlog says what a feed is reading, and how long the rest will take.
func Backlog(f model.Feed) draw.Line {
	var reading, left draw.Line
	if f.Reading != "" {
		reading = draw.Text(draw.Muted, "reading ").Add(draw.Plain, f.Reading)
	}
	if f.Remaining > 0 {
		left = draw.Text(draw.Plain, estimate(f.Remaining)).Add(draw.Muted, " left")
	}
	return draw.Joined(" · ", reading, left)
}

func shows(set model.Shows) string {
	var things []string
	for _, thing := range []struct {
		bit  model.Shows
		name string
	}{
		{model.ShowsCalls, "API calls"}, {model.NoReads, "but no reads"}, {model.OptIn, "of clients that opted in"},
		{model.ShowsLaunches, "task launches"}, {model.ShowsOtherServices, "other services"}, {model.ShowsTotals, "minute totals"},
	} {
		if set&thing.bit != 0 {
			things = append(things, thing.name)
		}
	}
	return strings.Join(things, ", ")
}

// feedRows is a feed's condition, and under it what the feed has to say.
func feedRows(s Scene, f model.Feed, width int) []draw.Line {
	st := FeedStatus(f, s.Snapshot.Now)
	head := draw.Joined(" · ", draw.Text(draw.Bold, f.Name), draw.Text(st.Ink, st.Word), draw.Text(draw.Muted, s.feedTarget(f)), draw.Text(draw.Muted, shows(f.Shows)))
	rows := draw.Hang(st.Mark(), head, width)
	if f.Health == model.Loading {
		rows = append(rows, draw.Concat(draw.Blank(2), chart.Meter(f.Progress, draw.Accent, draw.Muted, min(width-2, 40))))
	}
	return slices.Concat(rows, draw.Hang(draw.Blank(2), Backlog(f), width), draw.Hang(draw.Blank(2), draw.Text(draw.Plain, f.Detail), width))
}

// drawWaiting stands in for a screen while there is no board: it says why, feed by feed.
func drawWaiting(s Scene, a draw.Area) []draw.Line {
	width := min(a.Width-4, 90)
	rows := drawVerdict(s, width)
	for _, f := range s.FeedsOf(s.Board) {
		rows = slices.Concat(rows, []draw.Line{nil}, feedRows(s, f, width))
	}
	if len(s.Snapshot.Feeds) == 0 {
		rows = slices.Concat(rows, []draw.Line{nil}, warningRows(s.Snapshot.Warnings, width))
	}
	rows = draw.AtMost(a.Height, width, rows)
	return draw.Centred(a, draw.Area{Width: width, Height: len(rows)}.Block(rows)...)
}
