package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// How much a report for people lists; JSON has the rest.
const (
	callersOfTroubledBucket = 6
	callersOfQuietBucket    = 3
	incidentsInFull         = 5
	incidentsListed         = 50
	quietBoardsInFull       = 6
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
	for _, f := range s.Feeds {
		rows = append(rows, field{"Feed", feedLine(s, f)})
	}
	return rows
}

func inputLine(in model.Input) string {
	line := counted(in.Records, "record")
	if in.Duplicates > 0 {
		line += ", " + counted(in.Duplicates, "repeat") + " dropped"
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

func shownBuckets(board model.Board) []model.Bucket {
	return slices.DeleteFunc(slices.Clone(board.Buckets), func(b model.Bucket) bool {
		return b.Demand == 0 && !troubled(b.State)
	})
}

func writeBoard(p page, s *model.Snapshot, board model.Board) {
	name := boardName(board)
	p.heading(2, strings.ToUpper(name[:1])+name[1:]+": "+board.State.String())
	if board.Verdict != s.Verdict {
		p.paragraph(board.Verdict)
	}
	buckets := shownBuckets(board)
	p.fields(boardFacts(s, board, buckets))
	writeIncidents(p, s, board)
	if len(board.OtherLimits) > 0 {
		p.heading(3, "Errors that only look like throttling")
		var items []string
		for _, other := range board.OtherLimits {
			items = append(items, fmt.Sprintf("%s, %s. %s", other.Kind, counted(other.Count, "time"), other.Advice))
		}
		p.list(items)
	}
	if len(buckets) > 0 {
		writeBuckets(p, s, buckets)
		writeCallers(p, buckets)
	}
}

func boardFacts(s *model.Snapshot, board model.Board, buckets []model.Bucket) []field {
	rows := []field{{"ECS rate limit?", rateLimitAnswer(board, buckets)}, {"Outlook", outlook(s, buckets)}}
	if !s.Now.IsZero() && !board.Watermark.IsZero() && board.Watermark.Before(s.Window.To) {
		rows = append(rows, field{"Complete up to", clock(board.Watermark) + " UTC; later calls may still arrive."})
	}
	if board.Coverage.Known() {
		rows = append(rows, field{"Coverage", percent(board.Coverage.Value) + " of the calls that CloudWatch counted."})
	}
	if !board.SeesLaunches && slices.ContainsFunc(buckets, func(b model.Bucket) bool { return b.ID.Fargate() }) {
		rows = append(rows, field{"Launches", "RunTask only: this data does not show the service scheduler's launches."})
	}
	rows = append(rows, field{"On-demand vCPUs", vcpus(board.OnDemandVCPU)}, field{"Spot vCPUs", vcpus(board.SpotVCPU)})
	if len(board.Unmapped) > 0 {
		var actions []string
		for _, action := range slices.Sorted(maps.Keys(board.Unmapped)) {
			actions = append(actions, fmt.Sprintf("%s %d", action, board.Unmapped[action]))
		}
		rows = append(rows, field{"Unmapped actions", strings.Join(actions, ", ") + ". AWS names no bucket for these."})
	}
	return rows
}

func rateLimitAnswer(board model.Board, buckets []model.Bucket) string {
	refused, blind := 0, false
	var names []string
	for _, b := range buckets {
		blind = blind || !b.Observed.Known()
		if b.Observed.Known() && b.Observed.Value > 0 {
			refused += int(b.Observed.Value)
			names = append(names, b.Name)
		}
	}
	switch {
	case refused > 0:
		return fmt.Sprintf("Yes: AWS refused %s in %s.", counted(refused, "call"), strings.Join(names, ", "))
	case blind:
		return "Cannot tell for sure: this data does not show which calls AWS refused."
	case board.State == model.StateUnknown:
		return "Cannot tell: no refusal was seen, but the data is not whole."
	case len(board.OtherLimits) > 0:
		return "No: the errors came from other limits, listed below."
	}
	return "No: AWS refused no call in this data."
}

func outlook(s *model.Snapshot, buckets []model.Bucket) string {
	var expected []string
	unknown := 0
	for _, b := range buckets {
		if !b.Forecast.Known {
			unknown++
		} else if !b.Forecast.At.IsZero() {
			expected = append(expected, fmt.Sprintf("%s throttles at about %s UTC.", b.Name, clock(b.Forecast.At)))
		}
	}
	switch {
	case len(expected) > 0 || len(buckets) == 0:
		return sentences(expected...)
	case unknown > 0:
		return fmt.Sprintf("No forecast for %d of %s: too few fresh calls to learn from.", unknown, counted(len(buckets), "bucket"))
	}
	return fmt.Sprintf("No throttle expected in the %s after the window.", length(s.Horizon))
}

func vcpus(v model.VCPU) string {
	switch {
	case !v.InUse.Known():
		return ""
	case !v.Quota.Known():
		return decimal(v.InUse.Value, 2) + " in use."
	}
	return fmt.Sprintf("%s of %s in use.", decimal(v.InUse.Value, 2), decimal(v.Quota.Value, 2))
}

func writeBuckets(p page, s *model.Snapshot, buckets []model.Bucket) {
	var rows [][]string
	var notes []string
	for _, b := range buckets {
		headroom := figure(b.Headroom, 1)
		if b.Headroom.Known() {
			headroom += "x"
		}
		rows = append(rows, []string{
			string(b.ID), b.State.String(), b.Limit.String(),
			figure(model.Figure{Value: float64(b.Demand), Basis: cmp.Or(b.DemandBasis, model.Observed)}, 0),
			figure(b.Mean, 2), figure(b.Peak, 0), figure(b.Lowest, 0), figure(b.Observed, 0), figure(b.Modelled, 0), headroom,
		})
		if note := bucketNote(s, b); note != "" {
			notes = append(notes, b.Name+": "+note)
		}
	}
	p.heading(3, "Buckets")
	p.table([]string{"Bucket", "State", "Limit", "Demand", "Mean/s", "Peak/s", "Lowest", "Throttled", "Modelled", "Headroom"}, rows)
	p.paragraph("Limit is burst/refill a second. Throttled is what AWS refused, modelled what the limit alone would refuse. " +
		"Headroom is how many times this traffic fits. A ? is not known; a ~ is from minute totals.")
	p.list(notes)
}

func bucketNote(s *model.Snapshot, b model.Bucket) string {
	var parts []string
	if b.Note != "" {
		parts = append(parts, strings.TrimSuffix(b.Note, ".")+".")
	}
	if b.DemandBasis == model.Estimated && b.Trend.Known() {
		parts = append(parts, fmt.Sprintf("The mean rate changes by %+.2f/s each minute.", b.Trend.Value))
	}
	if !b.Forecast.At.IsZero() {
		parts = append(parts, forecastLine(s, b.Forecast))
	}
	parts = append(parts, fitLine(b))
	if b.Inferred > 0 {
		parts = append(parts, fmt.Sprintf("For %s the bucket is inferred, since AWS does not name it.", counted(b.Inferred, "throttled RunTask call")))
	}
	if b.Confirm || b.Origin != quotas.Default {
		parts = append(parts, fmt.Sprintf("Limit %s (%s).", b.Limit, origin(b.Bucket)))
	}
	return sentences(parts...)
}

func fitLine(b model.Bucket) string {
	if b.Fit != model.LimitLooksHigher && b.Fit != model.LimitLooksLower {
		return ""
	}
	line := sentences(fmt.Sprintf("Fit: %s.", b.Fit), b.FitNote)
	if b.Fitted.Capacity > 0 {
		line += fmt.Sprintf(" To try the limit that fits: --quota %s=%s", b.ID, b.Fitted)
	}
	return line
}

func forecastLine(s *model.Snapshot, f model.Forecast) string {
	switch {
	case !f.Known:
		return "Not known: too few fresh calls to learn from."
	case f.At.IsZero():
		return fmt.Sprintf("No throttle expected in the %s after the window.", length(s.Horizon))
	case clock(f.Earliest) == clock(f.Latest):
		return sentences(fmt.Sprintf("Next throttle at about %s UTC.", clock(f.At)), f.Reason)
	}
	return sentences(fmt.Sprintf("Next throttle at about %s UTC (%s to %s).", clock(f.At), clock(f.Earliest), clock(f.Latest)), f.Reason)
}

func writeCallers(p page, buckets []model.Bucket) {
	var rows [][]string
	for _, b := range buckets {
		most := callersOfQuietBucket
		if troubled(b.State) {
			most = callersOfTroubledBucket
		}
		for _, c := range b.Callers[:min(most, len(b.Callers))] {
			throttled := "?"
			if b.Observed.Known() {
				throttled = strconv.Itoa(c.Throttled)
			}
			rows = append(rows, []string{string(b.ID), strconv.Itoa(c.Admitted), percent(c.Share), throttled, callerLine(c)})
		}
		if more := len(b.Callers) - most; more > 0 {
			rows = append(rows, []string{string(b.ID), "", "", "", fmt.Sprintf("and %d more", more)})
		}
	}
	if len(rows) > 0 {
		p.heading(3, "Callers")
		p.table([]string{"Bucket", "Tokens", "Share", "Throttled", "Caller"}, rows)
	}
}

func callerLine(c model.CallerStats) string {
	line := c.Name
	if c.SessionCount > 1 {
		line += ", " + counted(c.SessionCount, "session")
	}
	if c.Pattern != "" {
		line += ": " + c.Pattern
	}
	return line
}
