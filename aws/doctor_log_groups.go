package aws

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/logs"
	"github.com/headroom/headroom/internal/words"
)

// mostGroups is how many log groups of each content doctor tries. Each that it recommends is polled
// every 5 s, and some Regions allow only 5 requests a second.
var mostGroups = map[logs.Content]int{logs.AnyRecords: 6, logs.EventCapture: 6, logs.ActionLogs: 4}

// findLogGroups adds the log groups that no trail names, and whose own names suggest records for headroom.
func (c Config) findLogGroups(ctx context.Context, s *conn.Session, d *discovery) (summary string, err error) {
	names, err := logs.Search(ctx, s)
	if err != nil && len(names) == 0 { // the names that never vary can be tried without a listing
		names = slices.DeleteFunc(slices.Clone(logs.IntakeGroups), func(name string) bool {
			return logs.Exists(ctx, c.sideJob(Source{Logs, name}, s)) != nil
		})
	}
	count, untried := map[logs.Content]int{}, 0
	for _, name := range names {
		src, holds := Source{Logs, name}, logs.ContentOf(name)
		if slices.Contains(d.sources, src) || c.named(src) {
			continue
		}
		if count[holds]++; count[holds] > mostGroups[holds] {
			untried++
			continue
		}
		d.sources, d.guessed = append(d.sources, src), append(d.guessed, src)
	}
	if len(d.guessed) == 0 {
		return "No other log group is named for CloudTrail, ECS's event capture or Action Logs.", err
	}
	summary = fmt.Sprintf("headroom tried %s that no trail names.", words.Count(len(d.guessed), "log group"))
	if untried > 0 {
		summary += fmt.Sprintf(" It left out %d or more, which you can try with --source logs:GROUP.", untried)
	}
	if count[logs.EventCapture] > mostGroups[logs.EventCapture] {
		summary += " One queue can have every cluster's events: see `headroom setup template`."
	}
	return summary, err
}

// mayHoldCalls is false for a source whose name shows that it has only ECS's own events.
func (s Source) mayHoldCalls() bool {
	return s.Kind != Logs || logs.ContentOf(s.Name) == logs.AnyRecords
}

// eventSources returns the sources that work and have only ECS's own events. A queue makes them needless.
func eventSources(results []result) (sources []Source) {
	if slices.ContainsFunc(results, func(r result) bool { return r.OK && r.source.kind().role == freshest }) {
		return nil
	}
	for _, r := range results {
		if r.OK && r.found.AddsEvents {
			sources = append(sources, r.source)
		}
	}
	return sources
}

// adds is what the source gives beyond another source of calls.
func (s Source) adds() string {
	switch {
	case s.mayHoldCalls():
		return s.kind().adds
	case logs.ContentOf(s.Name) == logs.EventCapture:
		return "a cluster's events, which show its services' launches"
	}
	return "ECS's Action Logs, which show why tasks failed to start"
}
