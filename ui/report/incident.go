package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

func (w *writer) incidents(board *model.Board) {
	room := w.most.incidents
	if len(board.Incidents) > room {
		room-- // the list of the rest takes the room of one
	}
	var inFull, rest []*model.Incident
	for i, in := range lists.Pointers(board.Incidents) {
		if i < room || w.onScreen.Holds(in) {
			inFull = append(inFull, in)
		} else {
			rest = append(rest, in)
		}
	}
	for i, in := range inFull {
		w.page.Heading(3, fmt.Sprintf("Incident %d: %s, %s", i+1, board.Bucket(in.Bucket).Name, present.IncidentTime(w.calendar, in)))
		w.page.Fields(w.incidentFacts(board, in, i == 0 && stoppedByLimits(board) == 0))
		w.victims(in)
		w.incidentCharts(board, in)
	}
	if len(rest) > 0 {
		w.page.Heading(3, "Other incidents")
		lines := slices.Collect(slices.Chunk(rest, 1))
		if len(lines) > w.most.otherIncidents {
			lines = repeats(rest)
		}
		w.page.List(andMore(lists.Map(lines, func(like []*model.Incident) string { return w.inALine(board, like) }), w.most.otherIncidents))
	}
}

// repeats groups the incidents that have one bucket and cause, so that a job on a timer does not crowd out the rest.
func repeats(incidents []*model.Incident) (groups [][]*model.Incident) {
	type story struct {
		bucket       quotas.ID
		cause        int
		culprit, fix string // of those with no cause
	}
	places := map[story]int{}
	for _, in := range incidents {
		key := story{bucket: in.Bucket, cause: in.Cause}
		if in.Cause == 0 {
			key.culprit, key.fix = in.Culprit, in.Fix
		}
		i, seen := places[key]
		if !seen {
			i, places[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], in)
	}
	return groups
}

func (w *writer) inALine(board *model.Board, like []*model.Incident) string {
	all := present.Together(like)
	line := fmt.Sprintf("%s, %s: %s throttled",
		board.Bucket(all.Bucket).Name, present.IncidentTime(w.calendar, &all), callsInWords(present.IncidentThrottled(board, &all)))
	if len(like) > 1 {
		line += " in " + words.Count(len(like), "incident")
	}
	if blamed := present.Blamed(&all); blamed != "" {
		line += ", caused by " + blamed
	}
	if slices.ContainsFunc(like, func(in *model.Incident) bool { return in.Fix != all.Fix }) {
		all.Fix = w.s.CauseOf(&all).Fix
	}
	return sentences(line+".", all.Fix)
}

// fixLabel tells an incident's own fix from the one that holds in all of its cause's accounts and Regions.
func (w *writer) fixLabel(in *model.Incident) string {
	if w.folded(in) {
		return "Fix here"
	}
	return "Fix"
}

// victimsInALine is how many victims need no table.
const victimsInALine = 2

// incidentFacts opens with the incident's own sentence or, if the verdict has just given that, with its main points.
func (w *writer) incidentFacts(board *model.Board, in *model.Incident, inVerdict bool) []page.Field {
	const requestIDs = 2
	rows := []page.Field{field("Summary", in.Summary)}
	if inVerdict {
		rows = []page.Field{factField(present.Cause(in)), factField(present.Harm(in.Failed))}
	}
	rows = slices.Concat(rows, factFields(present.Why(in)...), factFields(present.Pattern(in), present.Caution(in)))
	label := w.fixLabel(in)
	for _, fix := range lists.First(present.Fixes(in), w.most.remedies) {
		rows, label = append(rows, field(label, fix.String())), "Or"
	}
	if c := w.s.CauseOf(in); c != nil && !w.folded(in) && in == worstOf(c, board) {
		rows = append(rows, factFields(present.InAll(c), present.FixForAll(c, in))...)
	}
	if len(in.Victims) <= victimsInALine {
		rows = append(rows, factField(present.Victims(in, victimsInALine)))
	}
	rows = append(rows, factFields(present.Who(in)...)...)
	b := board.Bucket(in.Bucket).Bucket
	return append(rows,
		factField(present.Stopped(board, in, w.calendar.Zoned)),
		field("Bucket", bucketLine(b)),
		field("Request IDs", strings.Join(lists.First(in.RequestIDs, requestIDs), ", ")))
}

// worstOf returns a cause's worst incident in a board that has some.
func worstOf(c *model.Cause, board *model.Board) *model.Incident {
	return c.Incidents[slices.IndexFunc(c.Incidents, func(in *model.Incident) bool { return in.Target == board.Target })]
}

func (w *writer) victims(in *model.Incident) {
	if len(in.Victims) <= victimsInALine {
		return
	}
	shown := lists.First(in.Victims, w.most.victims)
	rows := lists.Map(shown, func(v model.Victim) []string {
		return []string{strconv.Itoa(v.Throttled), present.VictimName(in, v).String() + present.VictimSessions(in, v).String()}
	})
	if rest := in.Victims[len(shown):]; len(rest) > 0 {
		throttled := 0
		for _, v := range rest {
			throttled += v.Throttled
		}
		rows = append(rows, []string{strconv.Itoa(throttled), fmt.Sprintf("%d more", len(rest))})
	}
	w.page.Table([]string{"Throttled", "Victims"}, rows)
}
