package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

// namedInSummary is how many of each list a summary names.
const namedInSummary = 3

// trafficSummary writes at most five lines for an incident channel, never wrapped: the verdict, whose data it is
// and how old, the harm, what to do or to expect, and what else there is to know.
func trafficSummary(out io.Writer, t Traffic, o Options) error {
	s := t.Snapshot
	w := newWriter(nil, s, twoScreens)
	data := w.window()
	var harm, culprit string
	var next page.Field
	if len(s.Boards) > 0 {
		board := &s.Boards[0]
		data = fullName(board) + ", " + data
		if s.Lead != nil {
			data = s.Lead.Reach + ", the worst being " + data
		}
		if read := factField(present.ReadUpTo(board, w.calendar.Zoned)); !s.Now.IsZero() && read.Text != "" {
			data += "; " + strings.ToLower(read.Label) + " " + read.Text
		}
		harm, culprit, next = w.summaryHarm(board), w.summaryCulprit(), w.summaryNext(board)
	} else if data == "" {
		data = o.Label
	}
	lines := sentences(strings.ToUpper(s.State.String())+":", s.Verdict) + "\n"
	who := field("Culprit", culprit)
	if harm != "" && culprit != "" { // there is one line for both
		who = field("Harm", harm+" Culprit: "+culprit)
	} else if harm != "" {
		who = field("Harm", harm)
	}
	for _, line := range []page.Field{field("Data", data), who, next, field("Also", w.summaryRest())} {
		if line.Text != "" {
			lines += line.Label + ": " + line.Text + "\n"
		}
	}
	_, err := io.WriteString(out, lines)
	return err
}

// summaryHarm gives the totals of which the verdict names only the worst part.
func (w *writer) summaryHarm(board *model.Board) string {
	var parts, groups []string
	for _, g := range lists.Pointers(board.Launches) {
		if n := present.Unsuccessful(g); n > 0 {
			groups = append(groups, fmt.Sprintf("%s (%d)", present.GroupName(g), n))
		}
	}
	if len(groups) > 1 {
		parts = append(parts, words.Count(present.UnsuccessfulLaunches(board), "launch")+" "+present.LossVerb(board)+": "+strings.Join(andMore(groups, namedInSummary), ", ")+".")
	}
	if in := w.verdictIncident(); in != nil && len(in.Victims) > 1 {
		parts = append(parts, present.Victims(in, namedInSummary).Text.String())
	}
	return sentences(parts...)
}

// verdictIncident is the worst incident, or all those of the cause that leads. It is nil if there is none.
func (w *writer) verdictIncident() *model.Incident {
	if w.s.Lead != nil {
		return &w.s.Lead.Incident
	}
	if all := w.s.Boards[0].Incidents; len(all) > 0 {
		return &all[0]
	}
	return nil
}

// summaryCulprit says how to find the worst incident's culprit. The verdict has its error and its trigger.
func (w *writer) summaryCulprit() string {
	in := w.verdictIncident()
	if in == nil {
		return ""
	}
	if w.s.Lead != nil {
		in = w.s.Lead.Incidents[0]
	}
	return present.WhoInALine(in)
}

// summaryNext gives the forecast or, if that is calm, the advice on a limit that the verdict leaves out.
func (w *writer) summaryNext(board *model.Board) page.Field {
	calm := !slices.ContainsFunc(lists.Pointers(board.Buckets), present.ExpectsThrottle)
	for _, other := range present.OtherLimits(board) {
		if calm && !inVerdict(board, other.Kind) {
			return field("Other limit", present.OtherLimit(other).String())
		}
	}
	return field(forecastLabel, sentences(lists.First(w.forecasts(board), 1)...))
}

func (w *writer) summaryRest() string {
	var parts []string
	if boards := w.s.Boards; len(boards) > 0 {
		if wide := wideCauses(w.s); len(wide) > 1 { // the verdict has the first
			others := lists.Map(wide[1:], func(c *model.Cause) string { return present.CauseInALine(c).String() })
			parts = append(parts, strings.Join(andMore(others, namedInSummary), "; ")+".")
		}
		rest := w.unfolded(&boards[0])
		if w.s.Lead == nil && len(rest) > 0 && rest[0] == &boards[0].Incidents[0] {
			rest = rest[1:]
		}
		if len(rest) > 0 {
			parts = append(parts, fmt.Sprintf("%s here, with %s throttled.", words.Count(len(rest), "more incident"), words.Count(present.Together(rest).Throttled, "call")))
		}
		if others := slices.DeleteFunc(lists.Pointers(boards[1:]), func(b *model.Board) bool { return present.Fine(b.State) || w.allFolded(b) }); len(others) > 0 {
			states := lists.Map(others, func(b *model.Board) string { return w.accounts.Place(b) + " is " + b.State.String() })
			parts = append(parts, strings.Join(andMore(states, namedInSummary), ", ")+".")
		}
	}
	warnings := w.warnings()
	parts = append(parts, lists.First(warnings, 1)...)
	if more := len(warnings) - 1; more > 0 {
		parts = append(parts, "The full report has "+words.Count(more, "more warning")+".")
	}
	return sentences(parts...)
}
