package ui

import (
	"cmp"
	"strings"

	"github.com/headroom/headroom/ui/draw"
)

// readingWidth keeps sentences short enough for the eye to find the next line.
const readingWidth = 150

// headline is the board's state and verdict, with callers in bold. The snapshot speaks
// where there is no board, and overrules the worst one if the input was damaged.
func (s scene) headline() (status, draw.Line) {
	if len(s.Boards) == 0 || (s.board == &s.Boards[0] && s.State != s.board.State) {
		return statusOf(s.State), draw.Text(draw.Plain, cmp.Or(s.Verdict, "Nothing is known yet."))
	}
	if len(s.board.Phrases) == 0 {
		return boardStatus(s.board), draw.Text(draw.Plain, s.board.Verdict)
	}
	var body draw.Line
	for _, phrase := range s.board.Phrases {
		emphasis := draw.Plain
		if phrase.Caller {
			emphasis = draw.Bold
		}
		body = body.Add(emphasis, phrase.Text)
	}
	return boardStatus(s.board), body
}

func drawVerdict(s scene, width int) []draw.Line {
	st, body := s.headline()
	badge := draw.Text(st.ink|draw.Inverse|draw.Bold, " "+st.glyph+" "+strings.ToUpper(st.word)+" ")
	if s.boxed {
		return draw.Hang(draw.Concat(badge, draw.Blank(2)), body, min(width, readingWidth))
	}
	// Narrow screens cannot spare a margin: the sentences run on from the badge.
	return draw.Concat(badge, draw.Blank(1), body).Wrap(width)
}
