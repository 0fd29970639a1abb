package screen

import (
	"cmp"
	"strings"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// headline is the board's state and verdict, with callers in bold. The snapshot speaks
// where there is no board, and overrules the worst one if the input was damaged, or a cause is in many.
func (s Scene) headline() (Status, draw.Line) {
	if len(s.Snapshot.Boards) == 0 || (s.Board == &s.Snapshot.Boards[0] && s.Snapshot.State != s.Board.State) {
		return StatusOf(s.Snapshot.State), plain(cmp.Or(s.Snapshot.Verdict, "Nothing is known yet."))
	}
	if len(s.Board.Phrases) == 0 {
		return boardStatus(s.Board), plain(s.Board.Verdict)
	}
	var body, inAll draw.Line
	phrases := s.Board.Phrases
	switch {
	case s.oneOfMany:
	case s.Board == &s.Snapshot.Boards[0] && len(s.Snapshot.Phrases) > 0:
		phrases = s.Snapshot.Phrases
	case len(s.Board.Incidents) > 0 && s.wideCause(&s.Board.Incidents[0]) != nil:
		inAll = plain(" In all, " + present.InAll(s.wideCause(&s.Board.Incidents[0])).Text.String())
	}
	for _, phrase := range phrases {
		emphasis := draw.Plain
		if phrase.Caller {
			emphasis = draw.Bold
		}
		body = body.Add(emphasis, phrase.Text)
	}
	return boardStatus(s.Board), draw.Concat(body, inAll)
}

// headlineNow leads with the recovery, if a simulated account's trouble is over.
func (s Scene) headlineNow() (Status, draw.Line) {
	st, body := s.headline()
	if !s.Simulated {
		return st, body
	}
	elsewhere := s.Snapshot.Lead != nil && s.Snapshot.Lead.Ongoing // the verdict is of a cause that goes on in other accounts
	status, sentence, over := present.Recovery(s.Board)
	if !over || elsewhere {
		return st, body
	}
	if len(s.Board.Incidents) > 0 { // its fix is no longer advice
		body = plain(s.Board.Incidents[0].Summary)
	}
	return marked(status), draw.Concat(plain(sentence+" "), body)
}

func drawVerdict(s Scene, width int) []draw.Line {
	st, body := s.headlineNow()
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
