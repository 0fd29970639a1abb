package screen

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// Fresh reports whether any source has next to no lag.
func (s Scene) Fresh() bool {
	return slices.ContainsFunc(s.Snapshot.Feeds, func(f model.Feed) bool { return f.Shows != 0 && s.Snapshot.Now.Sub(f.Watermark) < 5*time.Second })
}

func (s Scene) hasBoard(f model.Feed) bool {
	return slices.ContainsFunc(s.Snapshot.Boards, func(b model.Board) bool { return present.SpeaksFor(f, &b) })
}

// SourcesOf returns the sources of an account and Region, those in trouble first; all of them until an account is known.
func (s Scene) SourcesOf(board *model.Board) []model.Feed {
	var troubled, others []model.Feed
	for _, f := range s.Snapshot.Feeds {
		switch {
		case len(s.Snapshot.Boards) > 0 && !present.SpeaksFor(f, board):
		case present.SourceInTrouble(f):
			troubled = append(troubled, f)
		default:
			others = append(others, f)
		}
	}
	return append(troubled, others...)
}

func (s Scene) sourcePlace(f model.Feed) string {
	name := f.Profile
	if board := s.Accounts().Board(f.Target); board != nil {
		name = cmp.Or(board.Alias, name)
	}
	return draw.Joined(" ", plain(name), plain(f.Target.Account), plain(f.Target.Region)).String()
}

// Backlog says what a source is reading, and after a word such as "reading", and how long the rest will take.
func Backlog(f model.Feed, lead string) draw.Line {
	var reading, left draw.Line
	if f.Reading != "" {
		reading = muted(lead+" ").Add(draw.Plain, f.Reading)
	}
	if f.Remaining > 0 {
		left = plain(estimate(f.Remaining)).Add(draw.Muted, " left")
	}
	return draw.Joined(" · ", reading, left)
}

// sourceRows is a source's condition, and under it what the source has to say.
func sourceRows(s Scene, f model.Feed, width int) []draw.Line {
	st := SourceStatus(f, s.Snapshot.Now)
	head := draw.Joined(" · ", draw.Text(draw.Bold, f.Name), draw.Text(st.Ink, st.Word), muted(s.sourcePlace(f)), muted(shows(f.Shows)))
	rows := draw.Hang(st.Mark(), head, width)
	if f.Health == model.Loading {
		rows = append(rows, draw.Concat(draw.Blank(2), chart.Meter(f.Progress, draw.Accent, draw.Muted, min(width-2, 40))))
	}
	return slices.Concat(rows, draw.Hang(draw.Blank(2), Backlog(f, "reading"), width), draw.Hang(draw.Blank(2), plain(f.Detail), width))
}

// drawWaiting stands in for a screen while there is no account: it says why, source by source.
func drawWaiting(s Scene, a draw.Area) []draw.Line {
	width := min(a.Width-4, 90)
	rows := draw.Paragraphs(slices.Insert(sourcesRows(s, width), 0, drawVerdict(s, width))...)
	if len(s.Snapshot.Feeds) == 0 {
		rows = slices.Concat(rows, []draw.Line{nil}, warningRows(s.Snapshot.Warnings, width))
	}
	rows = draw.AtMost(a.Height, width, rows)
	return draw.Centred(a, draw.Area{Width: width, Height: len(rows)}.Block(rows)...)
}

// SourceStatus is the condition of a source.
func SourceStatus(f model.Feed, now time.Time) Status {
	st := marked(present.SourceStatus(f, now))
	if f.Health == model.Loading {
		st.glyph, st.Ink = "◌", draw.Accent
	}
	return st
}

// shows says what a source gives.
func shows(set model.Shows) string {
	calls := "API calls"
	if set&model.NoReads != 0 {
		calls += " except Describe and List"
	}
	if set&model.OptIn != 0 {
		calls += " of clients that opted in"
	}
	var things []string
	for _, thing := range []struct {
		bit  model.Shows
		name string
	}{
		{model.ShowsCalls, calls}, {model.ShowsLaunches, "task launches"},
		{model.ShowsOtherServices, "other services' calls"}, {model.ShowsTotals, "calls per minute"},
	} {
		if set&thing.bit != 0 {
			things = append(things, thing.name)
		}
	}
	return strings.Join(things, ", ")
}

// sourcesRows describes the sources of the account and Region in focus. One that lacks an optional permission is one quiet line.
func sourcesRows(s Scene, width int) (blocks [][]draw.Line) {
	sources := s.SourcesOf(s.Board)
	for _, f := range sources {
		if !f.NotAllowed {
			blocks = append(blocks, sourceRows(s, f, width))
		}
	}
	for _, says := range present.OptionalPermissions(sources) {
		blocks = append(blocks, draw.Hang(StatusOf(model.StateIdle).Mark(), inked(says), width))
	}
	return blocks
}
