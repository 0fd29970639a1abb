package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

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
			items = append(items, fmt.Sprintf("%s, %s. %s", other.Kind, words.Count(other.Count, "time"), other.Advice))
		}
		p.list(items)
	}
	if len(buckets) > 0 {
		writeBuckets(p, s, buckets)
		writeCallers(p, buckets)
	}
}

func boardFacts(s *model.Snapshot, board model.Board, buckets []model.Bucket) []field {
	rows := []field{{"ECS rate limit", rateLimitAnswer(board, buckets)}, {"Outlook", outlook(s, buckets)}}
	if !s.Now.IsZero() && !board.Watermark.IsZero() && board.Watermark.Before(s.Window.To) {
		rows = append(rows, field{"Complete up to", words.Clock(board.Watermark) + " UTC; later calls may still arrive."})
	}
	if board.Coverage.Known() {
		rows = append(rows, field{"Coverage", words.Percent(board.Coverage.Value) + " of the calls that CloudWatch counted."})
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
	for _, action := range slices.Sorted(maps.Keys(board.UnmappedThrottled)) {
		refused += board.UnmappedThrottled[action]
		names = append(names, action+" (unmapped)")
	}
	switch {
	case refused > 0:
		return fmt.Sprintf("Yes: AWS refused %s in %s.", words.Count(refused, "call"), strings.Join(names, ", "))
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
			expected = append(expected, fmt.Sprintf("%s throttles at about %s UTC.", b.Name, words.Clock(b.Forecast.At)))
		}
	}
	switch {
	case len(expected) > 0 || len(buckets) == 0:
		return sentences(expected...)
	case unknown > 0:
		return fmt.Sprintf("No forecast for %d of %s: too few fresh calls to learn from.", unknown, words.Count(len(buckets), "bucket"))
	}
	return forecastLine(s, model.Forecast{Known: true})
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
