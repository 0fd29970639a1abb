package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

func trafficInTwoScreens(p page.Page, t Traffic, o Options) {
	w := newWriter(p, t.Snapshot, twoScreens)
	w.onScreen = t.OnScreen
	w.report(o)
}

func trafficWithCharts(p page.Page, t Traffic, o Options) {
	w := newWriter(p, t.Snapshot, wholePage)
	w.timeline = newTimeline(t.Snapshot, w.boardsInFull(), t.Seconds)
	w.report(o)
}

func (w *writer) report(o Options) {
	w.opening(o, w.most.warnings)
	w.milestones()
	inFull, wide := w.boardsInFull(), wideCauses(w.s)
	told := lists.First(wide, w.most.causes)
	later := told
	if w.s.Lead != nil { // as in the verdict
		w.cause(told[0])
		later = told[1:]
	}
	for _, board := range inFull {
		w.board(board)
	}
	for _, c := range later {
		w.cause(c)
	}
	w.otherCauses(wide[len(told):])
	w.otherBoards(slices.DeleteFunc(lists.Pointers(w.s.Boards), func(b *model.Board) bool { return slices.Contains(inFull, b) || w.allFolded(b) }))
	for _, c := range told {
		w.causeDrafts(c, inFull)
	}
	if d := w.onScreen.Draft; d != nil {
		w.draft(w.accounts.Board(d.Target), d)
	}
}

// boardsInFull returns the worst, those after it that have trouble of their own, and the one on screen.
func (w *writer) boardsInFull() (boards []*model.Board) {
	for i, b := range lists.Pointers(w.s.Boards) {
		if i > 0 && (len(boards) == w.most.boards || !present.Troubled(b.State)) {
			break
		}
		if i == 0 || !w.allFolded(b) {
			boards = append(boards, b)
		}
	}
	if shown := w.accounts.Board(w.onScreen.Target); shown != nil && w.onScreen != (present.OnScreen{}) && !slices.Contains(boards, shown) {
		boards = append(boards, shown)
	}
	return boards
}

// verdictTells reports whether the report's verdict has told what a board's own would.
func (w *writer) verdictTells(b *model.Board) bool {
	if b != &w.s.Boards[0] || len(w.s.Phrases) == 0 {
		return b.Verdict == w.s.Verdict
	}
	return w.s.Lead == nil || len(b.Incidents) > 0 && w.s.CauseOf(&b.Incidents[0]) == w.s.Lead
}

// board tells all that matters of one account and Region.
func (w *writer) board(board *model.Board) {
	w.page.Heading(2, w.accounts.Place(board)+": "+board.State.String())
	if !w.verdictTells(board) {
		w.page.Paragraph(w.ownVerdict(board))
	}
	buckets := shownBuckets(board)
	w.page.Fields(w.boardFacts(board))
	w.page.Charts("", w.bucketCharts(board, true)...)
	if stoppedByLimits(board) > 0 { // as in the verdict, launches that failed come first
		w.launches(board)
		w.otherServices(board)
		w.incidents(board)
	} else {
		w.incidents(board)
		w.launches(board)
		w.otherServices(board)
	}
	w.otherLimits(board)
	if len(buckets) > 0 {
		w.buckets(board, buckets)
		w.page.Charts("", w.bucketCharts(board, false)...)
	}
	if len(buckets) > 0 && (present.Troubled(buckets[0].State) || otherLimitsAnswer(board) == "") { // else ECS's callers are beside the point
		w.callers(board, buckets)
	}
	w.unlisted(board)
	for _, bucket := range lists.Pointers(board.Buckets) {
		w.advisedDraft(board, bucket)
	}
}

// ownVerdict is a board's verdict or, if a cause has told that, its worst incident of another cause.
func (w *writer) ownVerdict(b *model.Board) string {
	if rest := w.unfolded(b); len(rest) > 0 && w.folded(&b.Incidents[0]) && present.OnlyIncidents(b) {
		return sentences("Besides "+present.Blamed(&b.Incidents[0])+":", rest[0].Summary, rest[0].Fix)
	}
	return b.Verdict
}

// otherBoards gives a verdict for each that needs one, and a line to all the healthy ones.
func (w *writer) otherBoards(boards []*model.Board) {
	if len(boards) == 0 {
		return
	}
	var verdicts, healthy []string
	var least present.Number
	for _, b := range boards {
		if !present.Fine(present.BoardStatus(b).Like) {
			verdicts = append(verdicts, fmt.Sprintf("%s is %s. %s", w.accounts.Place(b), b.State, w.ownVerdict(b)))
			continue
		}
		healthy = append(healthy, w.accounts.Place(b))
		if h := present.BoardHeadroom(b); h.Known() && (!least.Known() || h.Value < least.Value) {
			least = h
		}
	}
	w.page.Heading(2, "Other accounts and Regions, worst first")
	w.page.List(andMore(verdicts, w.most.otherBoards))
	if len(healthy) > 0 {
		line := fmt.Sprintf("%d healthy", len(healthy))
		if least.Known() {
			line += ", with a headroom of " + least.Text(timesSign).String() + " or more"
		}
		w.page.Paragraph(line + ": " + strings.Join(andMore(healthy, w.most.rows/2), ", ") + ".")
	}
}
