package screen

import (
	"cmp"
	"strings"

	"github.com/headroom/headroom/ui/draw"
)

// headline is the board's state and verdict, with callers in bold. The snapshot speaks
// where there is no board, and overrules the worst one if the input was damaged.
func (s Scene) headline() (Status, draw.Line) {
	if len(s.Snapshot.Boards) == 0 || (s.Board == &s.Snapshot.Boards[0] && s.Snapshot.State != s.Board.State) {
		return StatusOf(s.Snapshot.State), plain(cmp.Or(s.Snapshot.Verdict, "Nothing is known yet."))
	}
	if len(s.Board.Phrases) == 0 {
		return boardStatus(s.Board), plain(s.Board.Verdict)
	}
	var body draw.Line
	for _, phrase := range s.Board.Phrases {
		emphasis := draw.Plain
		if phrase.Caller {
			emphasis = draw.Bold
		}
		body = body.Add(emphasis, phrase.Text)
	}
	return boardStatus(s.Board), body
}

func drawVerdict(s Scene, width int) []draw.Line {
	st, body := s.headline()
	badge := draw.Text(st.Ink|draw.Inverse|draw.Bold, " "+st.glyph+" "+strings.ToUpper(st.Word)+" ")
	if s.Boxed {
		return draw.Hang(draw.Concat(badge, draw.Blank(2)), body, min(width, readingWidth))
	}
	// Narrow screens cannot spare a margin: the sentences run on from the badge.
	return draw.Concat(badge, draw.Blank(1), body).Wrap(width)
}

func warningRows(warnings []string, width int) []draw.Line {
	var rows []draw.Line
	for _, w := range warnings {
		rows = append(rows, draw.Hang(draw.Text(draw.Warning, "▲ "), plain(w), width)...)
	}
	return rows
}
