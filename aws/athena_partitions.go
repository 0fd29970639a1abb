package aws

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/headroom/headroom/model"
)

var (
	dateKeys   = []string{"timestamp", "date", "dt", "day", "eventdate", "event_date", "partition_date"}
	regionKeys = []string{"region", "aws_region", "region_name"}
	// sortableDate matches the projection formats whose text sorts by day, and captures their separators.
	sortableDate = regexp.MustCompile(`^yyyy([-/]?)MM([-/]?)dd`)
)

// partitionFilters returns conditions that keep a query to the partitions which can hold a span's calls,
// and whether any is on the date. Partitions go by delivery, so they reach past the span.
func (s schema) partitionFilters(span model.Span, regions []string) (filters []string, byDate bool) {
	first := span.From.UTC().Truncate(day)
	end := roundUp(span.To.UTC().Add(lateFiles), day)
	if s["year"].partition {
		filters = append(filters, s.calendarFilter(first, end))
	}
	names := slices.Sorted(maps.Keys(s))
	for _, name := range names {
		c := s[name]
		if partOfDate := name == "day" && s["year"].partition; !c.partition || partOfDate {
			continue
		}
		if filter := c.dateFilter(name, first, end); filter != "" {
			filters = append(filters, filter)
		}
	}
	byDate = len(filters) > 0
	for _, name := range regionKeys {
		if s[name].partition && len(regions) > 0 {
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
		for month := d.Month(); d.Before(end) && d.Month() == month; d = d.Add(day) {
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
