package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

func writeIncidents(p page, s *model.Snapshot, board model.Board) {
	var rest [][]string
	for i, incident := range board.Incidents[:min(len(board.Incidents), incidentsListed)] {
		if i >= incidentsInFull {
			rest = append(rest, []string{span(incident.Span), string(incident.Bucket), strconv.Itoa(incident.Throttled), incident.Culprit})
			continue
		}
		bucket := *board.Bucket(incident.Bucket)
		p.heading(3, fmt.Sprintf("Incident %d: %s, %s", i+1, bucket.Name, span(incident.Span)))
		p.fields(incidentFacts(s, board, bucket, incident))
	}
	if len(rest) > 0 {
		p.heading(3, fmt.Sprintf("Lesser incidents (%d of %d)", len(rest), len(board.Incidents)-incidentsInFull))
		p.table([]string{"When", "Bucket", "Throttled", "Culprit"}, rest)
	}
	for _, bucket := range board.Buckets {
		writeSupportDraft(p, board, bucket)
	}
}

func incidentFacts(s *model.Snapshot, board model.Board, bucket model.Bucket, in model.Incident) []field {
	rows := []field{{"What", in.Summary}}
	if in.Modelled {
		rows = append(rows, field{"Caution", "This data has no error codes, so these throttles are modelled, not observed."})
	}
	rows = append(rows,
		field{"Bucket", fmt.Sprintf("%s, limit %s (%s), shared by %s.", bucket.ID, bucket.Limit, origin(bucket.Bucket), words.SharedBy(bucket.Bucket))},
		field{"Pattern", strings.ReplaceAll(string(in.Pattern), "-overload", " overload")},
	)
	rows = append(rows, culpritFacts(bucket, in)...)
	rows = append(rows, field{"Victims", victims(in)}, field{"Fix", in.Fix})
	for _, alternative := range in.Alternatives {
		rows = append(rows, field{"Or", alternative})
	}
	rows = append(rows, field{"Since then", aftermath(s, board, bucket, in)}, field{"Forecast", forecastLine(s, bucket.Forecast)})
	if in.PeakRate > 0 {
		rows = append(rows, field{"Demand", rates(in) + "."})
	}
	return append(rows, field{"Request IDs", strings.Join(in.RequestIDs, ", ")})
}

func culpritFacts(bucket model.Bucket, in model.Incident) []field {
	if in.Culprit == "" {
		return []field{{"Culprit", "Not in this data: it shows no caller taking the tokens."}}
	}
	rows := []field{{"Culprit", fmt.Sprintf("%s, with %s of the tokens taken while the bucket drained.", in.Culprit, words.Percent(in.CulpritShare))}}
	i := slices.IndexFunc(bucket.Callers, func(c model.CallerStats) bool { return c.Name == in.Culprit })
	if i < 0 {
		return rows
	}
	c := bucket.Callers[i]
	return append(rows,
		field{"Its traffic", c.Pattern},
		field{"Its actions", busiest(c.Actions, len(c.Actions))},
		field{"Its clusters", busiest(c.Clusters, len(c.Clusters))},
		field{"Its sessions", busiest(c.Sessions, c.SessionCount)},
	)
}

// busiest names the first few parts of a caller's traffic, each with the tokens it took.
func busiest(parts []model.Part, total int) string {
	const most = 3
	var names []string
	for _, part := range parts[:min(most, len(parts))] {
		names = append(names, fmt.Sprintf("%s (%d)", part.Name, part.Admitted))
	}
	if more := total - len(names); more > 0 && len(names) > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

func victims(in model.Incident) string {
	const most = 10
	if len(in.Victims) == 0 {
		return "No other caller was refused."
	}
	var lost []string
	for _, v := range in.Victims[:min(most, len(in.Victims))] {
		lost = append(lost, fmt.Sprintf("%s lost %s", v.Name, words.Count(v.Throttled, "call")))
	}
	if more := len(in.Victims) - most; more > 0 {
		lost = append(lost, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lost, "; ") + "."
}

// aftermath tells someone who has made a change whether it worked. It counts only time with complete data.
func aftermath(s *model.Snapshot, board model.Board, bucket model.Bucket, in model.Incident) string {
	if !bucket.LastThrottle.Before(in.Span.To) {
		return fmt.Sprintf("It throttled again, last at %s UTC.", words.Clock(bucket.LastThrottle))
	}
	end := board.Watermark
	if end.IsZero() {
		end = s.Window.To
	}
	if !end.After(in.Span.To) {
		return "Too early to tell: the throttles run to the end of the complete data."
	}
	if slices.ContainsFunc(board.Gaps, func(gap model.Span) bool { return gap.To.After(in.Span.To) }) {
		return "No later throttle was seen, but the data has a gap."
	}
	return fmt.Sprintf("No throttle in the %s up to %s UTC.", length(end.Sub(in.Span.To)), words.Clock(end))
}

func rates(in model.Incident) string {
	return fmt.Sprintf("%s a second at the peak, %s a second sustained", decimal(in.PeakRate, 1), decimal(in.Sustained, 1))
}

// writeSupportDraft asks once for a limit that holds all the bucket's incidents that no caller can fix.
func writeSupportDraft(p page, board model.Board, bucket model.Bucket) {
	const mostWindows, mostIDs = 10, 5
	var all model.Incident
	var windows []string
	for _, in := range board.Incidents {
		if in.Bucket != bucket.ID || !in.NeedsQuota {
			continue
		}
		all.Wanted = quotas.Limit{Capacity: max(all.Wanted.Capacity, in.Wanted.Capacity), Refill: max(all.Wanted.Refill, in.Wanted.Refill)}
		all.PeakRate, all.Sustained = max(all.PeakRate, in.PeakRate), max(all.Sustained, in.Sustained)
		all.RequestIDs = append(all.RequestIDs, in.RequestIDs...)
		windows = append(windows, fmt.Sprintf("%s (%d throttled)", span(in.Span), in.Throttled))
	}
	if len(windows) == 0 {
		return
	}
	limit := func(l quotas.Limit) string {
		return fmt.Sprintf("burst %s, refill %s a second", decimal(l.Capacity, 2), decimal(l.Refill, 2))
	}
	p.heading(3, "Draft for AWS Support: "+bucket.Name)
	p.verbatim([]string{
		fmt.Sprintf("Subject: Raise the Amazon ECS rate limit %q", bucket.Name),
		"",
		"Account: " + cmp.Or(board.Target.Account, "(fill in)"),
		"Region: " + cmp.Or(board.Target.Region, "(fill in)"),
		fmt.Sprintf("Category: %s, shared by %s", bucket.Name, words.SharedBy(bucket.Bucket)),
		fmt.Sprintf("Present limit: %s (%s)", limit(bucket.Limit), origin(bucket.Bucket)),
		"Wanted limit: " + limit(all.Wanted),
		"Demand: " + rates(all),
		"Throttled: " + strings.Join(windows[:min(mostWindows, len(windows))], "; "),
		"Request IDs: " + cmp.Or(strings.Join(all.RequestIDs[:min(mostIDs, len(all.RequestIDs))], ", "), "(none in this data)"),
		"Already tried: (fill in: caching, batching, slower polling, backoff with jitter)",
		"",
		"Run through a model of the bucket, this traffic still throttles when any one caller is changed.",
	})
}
