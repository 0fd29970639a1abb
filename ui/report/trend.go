package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report/internal/page"
)

// How much of a trend a page shows; JSON has the rest.
const (
	sparklineDays    = 28
	fewSparklineDays = 14
	rowsCharted      = 6
	rowsCompared     = 8
	callersCompared  = 5
)

func writeTrendWithCharts(p page.Page, r *trend.Report, o Options) {
	o.ASCII = false // a browser has every character
	writeTrend(p, r, o)
}

func writeTrend(p page.Page, r *trend.Report, o Options) {
	p.Lead("ECS headroom trend", string(r.Outlook), r.Verdict)
	p.Fields(trendFacts(r, o))
	p.List(r.Warnings)
	if len(r.Rows) == 0 {
		return
	}
	p.Charts("", lists.Map(lists.First(r.Rows, rowsCharted), func(row trend.Row) page.Chart { return loadChart(r, row, rowName(row)) })...)
	p.Heading(2, "Buckets, soonest trouble first")
	writeTrendTable(p, r, o)
	if !r.Split.IsZero() {
		writeComparison(p, r)
	}
}

func rowPlace(row trend.Row) string {
	return cmp.Or(words.Place(row.Account(), row.Target.Region), "?")
}

func rowName(row trend.Row) string { return row.Bucket.Name + " in " + rowPlace(row) }

func onePlace(rows []trend.Row) bool {
	return !slices.ContainsFunc(rows, func(row trend.Row) bool { return row.Target != rows[0].Target })
}

func trendFacts(r *trend.Report, o Options) []page.Field {
	rows := []page.Field{field("Data", o.Label)}
	if len(r.Rows) > 0 {
		if onePlace(r.Rows) {
			rows = append(rows, field("Where", rowPlace(r.Rows[0])))
		}
		last := r.Span.To.Add(-time.Second).UTC()
		rows = append(rows, field("Days", fmt.Sprintf("%s to %s (%s, in UTC)",
			r.Span.From.UTC().Format(time.DateOnly), last.Format(time.DateOnly), words.Count(r.DayIndex(last)+1, "day"))))
	}
	rows = append(rows, field("Read", present.Records(r.Input).String()))
	if r.Sampled {
		rows = append(rows, field("Sampled", "Only the minutes that CloudWatch shows to be each day's busiest were read. "+
			"A short burst in a quieter minute can be missed. The throttles and callers are those of the minutes that were read."))
	}
	return rows
}

// writeTrendTable sheds days and then columns to fit a terminal, and says in sentences what those held.
func writeTrendTable(p page.Page, r *trend.Report, o Options) {
	now, compared := "Now", "Now is the least headroom of the last week, not counting one-off spikes. Before is that of the week before."
	if !r.Split.IsZero() {
		now, compared = "After", "Before and After are the least headroom on each side of the split."
	}
	skip := 0
	if onePlace(r.Rows) {
		skip = 1
	}
	headroom := func(p trend.Period) string { return present.PeriodHeadroom(p, timesSign).String() }
	lay := func(days, shed int) [][]string {
		table := [][]string{{"Where", "Bucket", "Before", now, "Load by day", "Runs out", "Growing caller"}}
		for _, row := range r.Rows {
			table = append(table, []string{
				rowPlace(row), string(row.Bucket.ID), headroom(row.Before), headroom(row.Now),
				sparkline(r.DaysOf(&row), days, o.ASCII), row.When(r.Zone), row.GrowingCaller,
			})
		}
		return lists.Map(table, func(cells []string) []string { return cells[skip : len(cells)-shed] })
	}
	table, shed := lay(sparklineDays, 0), 0
	for next := 0; next <= 2 && !p.Fits(table[0], table[1:]); next++ {
		table, shed = lay(fewSparklineDays, next), next
	}
	if shed > 0 {
		var notes []string
		for _, row := range r.Rows[1:] { // the verdict has the first
			if row.Outlook.Alarming() || row.Concern != "" || !row.FullAt.At.IsZero() {
				notes = append(notes, rowPlace(row)+": "+row.Summary)
			}
		}
		p.List(notes)
	}
	p.Table(table[0], table[1:])
	p.Note("Headroom is how many times the traffic would fit. Under 1x, the bucket runs out of tokens. " + compared +
		" Load by day has a bar for each day, and a full bar means no headroom. A ! is a day with throttling, and a dot is a day that was not fully read.")
}

func writeComparison(p page.Page, r *trend.Report) {
	rows := slices.Clone(r.Rows)
	slices.SortStableFunc(rows, func(a, b trend.Row) int { return cmp.Compare(b.Change(), a.Change()) })
	p.Heading(2, "Before and after "+words.Calendar{Zone: r.Zone}.Zoned(r.Split))
	for _, row := range lists.First(rows, rowsCompared) {
		table := [][]string{comparedRow("all", present.BucketUsage(row.Before), present.BucketUsage(row.Now))}
		for _, c := range lists.First(row.Callers, callersCompared) {
			table = append(table, comparedRow(c.Name, present.CallerUsage(row.Before, c.Before), present.CallerUsage(row.Now, c.Now)))
		}
		p.Heading(3, rowName(row))
		p.Table([]string{"Caller", "Load", "Tokens a day", "Throttled"}, table)
		if doubt := row.Doubt(); doubt != "" {
			p.Note(doubt)
		}
	}
	text := "Each figure is before, then after. Load is the share of the limit that was used when the bucket had least headroom."
	if more := len(rows) - rowsCompared; more > 0 {
		text += fmt.Sprintf(" --format json also has the %s that changed less.", words.Count(more, "bucket"))
	}
	p.Note(text)
}

func comparedRow(name string, before, after present.Usage) []string {
	change := func(from, to fmt.Stringer) string { return from.String() + " to " + to.String() }
	return []string{name, change(before.Load, after.Load), change(before.PerDay, after.PerDay), change(before.Throttled, after.Throttled)}
}
