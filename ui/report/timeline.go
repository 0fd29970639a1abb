package report

import (
	"slices"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
)

// milestones tells in order how the trouble unfolded, if the snapshot has that.
func (w *writer) milestones() {
	rows := present.Timeline(w.s, w.accounts, w.calendar.Zoned)
	if len(rows) == 0 {
		return
	}
	type row = present.Milestone
	board := func(m row) *model.Board { return w.accounts.Board(m.Course.Target) }
	columns := []column[row]{
		{title: "Event", cell: func(m row) string { return m.Name }},
		{title: "Time", cell: func(m row) string {
			if m.Absent {
				return "-"
			}
			return w.calendar.Zoned(m.At)
		}},
		{title: "Account and Region", cell: func(m row) string { return w.accounts.Place(board(m)) }, need: func(row) bool { return len(w.s.Boards) > 1 }},
		{title: "Bucket", cell: func(m row) string { return board(m).Bucket(m.Course.Bucket).Name }},
		{title: "What happened", cell: func(m row) string { return m.Detail }},
	}
	w.page.Heading(2, "Timeline")
	writeTable(w.page, columns, rows, sentences(w.scopeOfTimeline(), w.meaningOfWarning()))
}

// scopeOfTimeline says so if the rows are drawn from many incidents.
func (w *writer) scopeOfTimeline() string {
	if !slices.ContainsFunc(w.s.Courses, func(c model.Course) bool { return c.Incident != nil && c.End.Kind == model.EndNotAsked }) {
		return ""
	}
	incidents := 0
	for i := range w.s.Boards {
		incidents += len(w.s.Boards[i].Incidents)
	}
	return "This sums up " + words.Count(incidents, "incident") + ": the start of the first, the worst moment of any, and the end of the last."
}

func (w *writer) meaningOfWarning() string {
	if !slices.ContainsFunc(w.s.Courses, func(c model.Course) bool { return !c.Warning.At.IsZero() }) {
		return ""
	}
	return "A first warning is when headroom would have said at risk, given only the calls before it. Live sources deliver those some minutes late."
}
