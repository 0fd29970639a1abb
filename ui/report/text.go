package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// How much a report for people lists; JSON has the rest.
const (
	callersOfTroubledBucket = 6
	callersOfQuietBucket    = 3
	incidentsInFull         = 5
	incidentsListed         = 50
	quietBoardsInFull       = 6
	healthyFeedsListed      = 6
	warningsInSummary       = 3
)

// Options shape a report for people.
type Options struct {
	// Label says where the data came from, such as a file's name.
	Label string
	// Width is the column at which text wraps; 0 keeps each sentence on one line. Markdown ignores it.
	Width int
}

// Text writes the whole report as plain text.
func Text(w io.Writer, s *model.Snapshot, o Options) error {
	p := &textPage{width: o.Width}
	p.paragraph(headline(s))
	writeReport(p, s, o)
	return p.flush(w)
}

// Markdown writes the whole report as a ticket.
func Markdown(w io.Writer, s *model.Snapshot, o Options) error {
	p := &markdownPage{}
	p.heading(1, "ECS throttling report: "+s.State.String())
	p.paragraph(s.Verdict)
	writeReport(p, s, o)
	return p.flush(w)
}

// Summary writes the verdict and what it rests on, in a few lines.
func Summary(w io.Writer, s *model.Snapshot, o Options) error {
	p := &textPage{width: o.Width}
	p.paragraph(headline(s))
	p.fields(provenance(s, o))
	p.list(s.Warnings[:min(len(s.Warnings), warningsInSummary)])
	return p.flush(w)
}

func headline(s *model.Snapshot) string {
	return strings.ToUpper(s.State.String()) + ": " + s.Verdict
}

func writeReport(p page, s *model.Snapshot, o Options) {
	p.fields(provenance(s, o))
	if len(s.Warnings) > 0 {
		p.heading(2, "Warnings")
		p.list(s.Warnings)
	}
	if len(s.Boards) > 1 {
		writeOverview(p, s.Boards)
	}
	for i, board := range s.Boards {
		if i < quietBoardsInFull || troubled(board.State) || len(board.OtherLimits) > 0 {
			writeBoard(p, s, board)
		}
	}
}

func troubled(s model.State) bool { return s == model.StateThrottled || s == model.StateAtRisk }

// provenance says whose data this is, and how old and how whole it is.
func provenance(s *model.Snapshot, o Options) []field {
	rows := []field{{"Data", o.Label}}
	if len(s.Boards) > 0 {
		where := boardName(s.Boards[0])
		if more := len(s.Boards) - 1; more > 0 {
			where += fmt.Sprintf(", the worst of %d", more+1)
		}
		rows = append(rows, field{"Where", where})
	}
	if !s.Window.To.IsZero() {
		window := fmt.Sprintf("%s (%s)", span(s.Window), length(s.Window.To.Sub(s.Window.From)))
		if s.Now.IsZero() {
			window += ", from saved data"
		}
		rows = append(rows, field{"Window", window})
	}
	rows = append(rows, field{"Read", inputLine(s.Input)})
	healthy := 0
	for _, f := range s.Feeds {
		if f.Health == model.Live || f.Health == model.Done {
			if healthy++; healthy > healthyFeedsListed {
				continue
			}
		}
		rows = append(rows, field{"Feed", feedLine(s, f)})
	}
	if more := healthy - healthyFeedsListed; more > 0 {
		rows = append(rows, field{"Feed", fmt.Sprintf("and %d more that work.", more)})
	}
	return rows
}

func inputLine(in model.Input) string {
	line := words.Count(in.Records, "record")
	if in.Duplicates > 0 {
		line += ", " + words.Count(in.Duplicates, "repeat") + " dropped"
	}
	if in.TooLate > 0 {
		line += fmt.Sprintf(", %d too late to count", in.TooLate)
	}
	if in.Malformed > 0 {
		line += fmt.Sprintf(", %d unreadable: this report is incomplete", in.Malformed)
	}
	return line
}

func feedLine(s *model.Snapshot, f model.Feed) string {
	line := f.Name
	if len(s.Boards) > 1 && f.Target != (model.Target{}) {
		line += " (" + shortPlace(f.Target) + ")"
	}
	line += ": " + health(f)
	if behind := lag(f, s.Now); behind.Known() {
		line += ", " + length(seconds(behind.Value)) + " behind"
	}
	if slices.ContainsFunc(s.Warnings, func(warning string) bool { return strings.Contains(warning, f.Detail) }) {
		return line + "."
	}
	return sentences(line+".", f.Detail)
}

func boardName(b model.Board) string {
	if b.Profile != "" {
		return fmt.Sprintf("%s (profile %s)", place(b.Target), b.Profile)
	}
	return place(b.Target)
}

func writeOverview(p page, boards []model.Board) {
	var rows [][]string
	for _, board := range boards {
		worst, throttled := "-", "-"
		if shown := shownBuckets(board); len(shown) > 0 {
			worst, throttled = string(shown[0].ID), figure(shown[0].Observed, 0)
		}
		rows = append(rows, []string{
			cmp.Or(board.Target.Account, "?"), cmp.Or(board.Target.Region, "?"), board.State.String(), worst, throttled,
		})
	}
	p.heading(2, "Accounts and Regions, worst first")
	p.table([]string{"Account", "Region", "State", "Worst bucket", "Throttled"}, rows)
}
