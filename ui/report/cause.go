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

// wideCauses are those in many accounts and Regions, the verdict's first.
func wideCauses(s *model.Snapshot) []*model.Cause {
	wide := present.WideCauses(s)
	if i := slices.Index(wide, s.Lead); i > 0 {
		wide = slices.Insert(slices.Delete(wide, i, i+1), 0, s.Lead)
	}
	return wide
}

// folded reports whether an incident is told under its cause.
func (w *writer) folded(in *model.Incident) bool {
	c := w.s.CauseOf(in)
	return c != nil && c.Wide()
}

// unfolded returns a board's incidents that are not.
func (w *writer) unfolded(b *model.Board) []*model.Incident {
	return slices.DeleteFunc(lists.Pointers(b.Incidents), w.folded)
}

// allFolded reports whether the causes tell all of a board's trouble.
func (w *writer) allFolded(b *model.Board) bool {
	return len(w.unfolded(b)) == 0 && present.OnlyIncidents(b)
}

// cause tells once what one caller did in many accounts and Regions, with a row for each.
func (w *writer) cause(c *model.Cause) {
	w.page.Heading(2, fmt.Sprintf("One cause in %s: %s", c.Reach, present.Blamed(&c.Incident)))
	rows := []page.Field{field("Summary", c.Summary)}
	if c == w.s.Lead {
		rows = factFields(slices.Concat([]present.Fact{present.Cause(&c.Incident)}, present.Why(&c.Incident), []present.Fact{present.Harm(c.Failed)})...)
		rows = slices.Insert(rows, 0, field("Throttled", callsInWords(present.CauseThrottled(c))+", "+present.IncidentTime(w.calendar, &c.Incident)))
	}
	w.page.Fields(slices.Concat(rows, factFields(present.Caution(&c.Incident)), []page.Field{field("Fix", present.Fixes(&c.Incident)[0].String())},
		factFields(present.Victims(&c.Incident, w.most.victims), present.Pattern(&c.Incident)), factFields(present.Who(&c.Incident)...)))

	places := present.Places(c)
	shown := lists.First(places, w.most.places)
	writeTable(w.page, w.placeColumns(c), shown, notShown(len(places)-len(shown), "more place"))
}

// otherCauses gives a line to each of those for which there is no room.
func (w *writer) otherCauses(causes []*model.Cause) {
	if len(causes) > 0 {
		w.page.Heading(2, "Other causes in several accounts or Regions")
		w.page.List(andMore(lists.Map(causes, func(c *model.Cause) string { return sentences(c.Summary, c.Fix) }), w.most.otherBoards))
	}
}

func (w *writer) placeColumns(c *model.Cause) []column[present.Place] {
	type place = present.Place
	board := func(p place) *model.Board { return w.accounts.Board(p.Target) }
	return []column[place]{
		{title: "Account and Region", cell: func(p place) string { return w.accounts.Place(board(p)) }},
		{title: "Throttled", cell: func(p place) string { return p.Throttled(board(p)).String() }},
		{title: "Lost", cell: func(p place) string { return present.Failures(p.Failed).String() }, need: func(p place) bool { return p.Failed.Value >= 1 },
			meaning: "Lost is the calls that failed for good."},
		{title: "Time", cell: func(p place) string {
			if p.Ongoing {
				return "from " + w.calendar.Zoned(p.Span.From) + ", still going on"
			}
			return present.IncidentTime(w.calendar, &p.Incident)
		}},
		{title: "Buckets", cell: func(p place) string { return strings.Join(p.Buckets(board(p)), ", ") }, need: func(place) bool { return len(c.Buckets) > 1 }},
		{title: "Caller", cell: func(p place) string { return p.Culprit }, need: func(p place) bool { return p.Culprit != c.Culprit }},
	}
}

// causeDrafts gives each account and Region of a cause its own request, since AWS raises a limit in one at a time.
func (w *writer) causeDrafts(c *model.Cause, inFull []*model.Board) {
	boards := lists.Map(lists.First(c.Targets, w.most.places), w.accounts.Board)
	boards = slices.DeleteFunc(boards, func(b *model.Board) bool { return slices.Contains(inFull, b) })
	if !c.NeedsQuota || len(boards) == 0 {
		return
	}
	w.page.Heading(2, "Drafts for the other accounts and Regions of "+present.Blamed(&c.Incident))
	for _, board := range boards {
		w.advisedDraft(board, board.Bucket(c.Bucket))
	}
}
