package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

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
	if b.DemandBasis == model.Estimated && b.Trend.Known() && rounded(b.Trend.Value, 2) != 0 {
		parts = append(parts, fmt.Sprintf("The mean rate changes by %+.2f/s each minute.", b.Trend.Value))
	}
	if !b.Forecast.At.IsZero() {
		parts = append(parts, forecastLine(s, b.Forecast))
	}
	if b.Fit == model.LimitLooksHigher || b.Fit == model.LimitLooksLower {
		parts = append(parts, fmt.Sprintf("Fit: %s.", b.Fit), b.FitNote)
	}
	if b.Confirm || b.Origin != quotas.Default {
		parts = append(parts, fmt.Sprintf("Limit %s (%s).", b.Limit, origin(b.Bucket)))
	}
	return sentences(parts...)
}

func forecastLine(s *model.Snapshot, f model.Forecast) string {
	switch {
	case !f.Known:
		return "Not known: too few fresh calls to learn from."
	case f.At.IsZero():
		return fmt.Sprintf("No throttle expected in the %s after the window.", length(s.Horizon))
	case words.Clock(f.Earliest) == words.Clock(f.Latest):
		return sentences(fmt.Sprintf("Next throttle at about %s UTC.", words.Clock(f.At)), f.Reason)
	}
	return sentences(fmt.Sprintf("Next throttle at about %s UTC (%s to %s).", words.Clock(f.At), words.Clock(f.Earliest), words.Clock(f.Latest)), f.Reason)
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
			rows = append(rows, []string{string(b.ID), strconv.Itoa(c.Admitted), words.Percent(c.Share), throttled, callerLine(c)})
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
		line += ", " + words.Count(c.SessionCount, "session")
	}
	if c.Pattern != "" {
		line += ": " + c.Pattern
	}
	return line
}
