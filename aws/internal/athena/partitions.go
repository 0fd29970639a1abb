package athena

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

var (
	dateKeys   = []string{"timestamp", "date", "dt", "day", "eventdate", "event_date", "partition_date"}
	regionKeys = []string{"region", "aws_region", "region_name"}
	// sortableDate matches the projection formats whose text sorts by day, and captures their separators.
	sortableDate = regexp.MustCompile(`^yyyy([-/]?)MM([-/]?)dd`)
)

// scope is what a query is to read.
type scope struct {
	span     model.Span
	regions  []string       // as the user named them
	signedIn []model.Target // for a table that must be told its accounts or Regions
}

// handover is how much of the newest data is left to other sources, as the table may not have all of it.
const handover = delivery.LongestDelay

// scopeOf returns the window, less what is left to other sources.
func scopeOf(j source.Job, now time.Time) scope {
	end := times.RoundUp(now, time.Second)
	if j.Peers.Beside.Newest {
		end = now.Add(-handover).Truncate(time.Second)
	}
	return scope{span: times.Until(j.Window, end), regions: j.Regions, signedIn: j.Peers.Targets()}
}

// partitionDays returns the first day of the partitions that can hold a span's calls, and the day after the last.
func partitionDays(span model.Span) (first, end time.Time) {
	return span.From.UTC().Truncate(times.Day), times.RoundUp(span.To.UTC().Add(delivery.LateFiles), times.Day)
}

// injectedValues returns the accounts or Regions to give for an injected partition, going by its name.
func injectedValues(name string, in scope) (values []string) {
	for _, target := range in.signedIn {
		var value string
		switch {
		case strings.Contains(name, "account") || strings.Contains(name, "acct"):
			value = target.Account
		case strings.Contains(name, "region"):
			value = target.Region
		}
		if value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// injected returns the names of the injected partitions that the conditions on the date do not settle.
func (s schema) injected() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool {
		return !s[name].injected || slices.Contains(dateKeys, name) || name == "year" || name == "month"
	})
}

// injectedFilters give each injected partition its values.
func (s schema) injectedFilters(in scope) (filters []string, err error) {
	for _, name := range s.injected() {
		values := injectedValues(name, in)
		if len(values) == 0 {
			return nil, fault.Refusal("every query must give a value for the table's injected partition %s, but headroom can give only the accounts "+
				"and Regions that it signed in to. Create a view that sets this partition, and name that in --source", quoteName(name))
		}
		filters = append(filters, equalsAny(name, values))
	}
	return filters, nil
}

// injectionNotes say what part of the table its injected partitions leave to be read.
func (s schema) injectionNotes(in scope) (notes []string) {
	for _, name := range s.injected() {
		if values := injectedValues(name, in); len(values) > 0 {
			notes = append(notes, fmt.Sprintf("The table's partition %s is injected, so only %s is read. Add others with --profile and --region.",
				quoteName(name), strings.Join(values, ", ")))
		}
	}
	return notes
}

func equalsAny(name string, values []string) string {
	if len(values) == 1 {
		return quoteName(name) + " = " + quoteText(values[0])
	}
	return quoteName(name) + " IN " + quoteList(values)
}

// partitionFilters returns conditions that keep a query to the partitions which can hold a span's calls,
// and whether any is known to narrow it by date. Partitions go by delivery, so they reach past the span.
func (s schema) partitionFilters(span model.Span, regions []string) (filters []string, byDate bool) {
	first, end := partitionDays(span)
	if s["year"].partition {
		filters, byDate = append(filters, s.calendarFilter(first, end)), !s["year"].doubtful
	}
	names := slices.Sorted(maps.Keys(s))
	for _, name := range names {
		c := s[name]
		if partOfDate := name == "day" && s["year"].partition; !c.partition || partOfDate {
			continue
		}
		if filter := c.dateFilter(name, first, end); filter != "" {
			filters, byDate = append(filters, filter), byDate || !c.doubtful
		}
	}
	for _, name := range regionKeys {
		if s[name].partition && !s[name].injected && len(regions) > 0 {
			filters = append(filters, quoteName(name)+" IN "+quoteList(regions))
		}
	}
	return filters, byDate
}

// dateFilter bounds a column that holds a whole date. It returns "" for any other.
func (c column) dateFilter(name string, first, end time.Time) string {
	var layouts []string
	literal := ""
	switch m := sortableDate.FindStringSubmatch(c.format); {
	case c.kind == "date":
		layouts, literal = []string{time.DateOnly}, "DATE "
	case !c.textual():
	case m != nil:
		layouts = []string{"2006" + m[1] + "01" + m[2] + "02"}
	case c.format == "" && slices.Contains(dateKeys, name):
		layouts = []string{"2006/01/02", time.DateOnly, "20060102"} // whichever it is
	}
	if c.injected && len(layouts) > 0 { // it takes no range
		var days []string
		for d := first; d.Before(end); d = d.Add(times.Day) {
			for _, layout := range layouts {
				days = append(days, d.Format(layout))
			}
		}
		return equalsAny(name, days)
	}
	var ranges []string
	for _, layout := range layouts {
		ranges = append(ranges, fmt.Sprintf("%[1]s >= %[2]s%[3]s AND %[1]s < %[2]s%[4]s",
			quoteName(name), literal, quoteText(first.Format(layout)), quoteText(end.Format(layout))))
	}
	return anyOf(ranges)
}

// calendarFilter bounds a table partitioned by year, and perhaps by month and day.
func (s schema) calendarFilter(first, end time.Time) string {
	var months []string
	for d := first; d.Before(end); {
		parts := []string{s.among("year", d.Year())}
		if s["month"].partition {
			parts = append(parts, s.among("month", int(d.Month())))
		}
		var days []int
		for month := d.Month(); d.Before(end) && d.Month() == month; d = d.Add(times.Day) {
			days = append(days, d.Day())
		}
		if wholeMonth := days[0] == 1 && d.Day() == 1; s["day"].partition && !wholeMonth {
			parts = append(parts, s.among("day", days...))
		}
		months = append(months, strings.Join(parts, " AND "))
	}
	return anyOf(slices.Compact(months))
}

// among matches numbers in a column, which if it is text may or may not pad them.
func (s schema) among(name string, numbers ...int) string {
	var values []string
	for _, n := range numbers {
		if !s[name].textual() {
			values = append(values, strconv.Itoa(n))
			continue
		}
		values = append(values, quoteText(fmt.Sprintf("%02d", n)), quoteText(strconv.Itoa(n)))
	}
	return quoteName(name) + " IN (" + strings.Join(slices.Compact(values), ", ") + ")"
}

func anyOf(conditions []string) string {
	if len(conditions) == 0 {
		return ""
	}
	return "((" + strings.Join(conditions, ") OR (") + "))"
}
