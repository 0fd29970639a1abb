package trail

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/scan"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

const (
	whatIsRead = "CloudTrail records, ECS events or CloudWatch call counts, as JSON or CSV"
	// maxWarnings is how many are given about damage, over all files.
	maxWarnings = 20
)

// whyNotRead says why nothing of a file was understood, and what to do. It goes after a colon, and has no full stop.
func whyNotRead(r *result) string {
	report := &r.report
	columns, keys := model.ShowPeople.Text(strings.Join(report.Columns, ", ")), model.ShowPeople.Text(strings.Join(report.Keys, ", "))
	switch {
	case report.Unreadable != "" && columns != "":
		return report.Unreadable + ". Its columns are " + columns
	case report.Unreadable != "" && keys != "":
		return report.Unreadable + ". It has keys such as " + keys
	case report.Unreadable != "":
		return report.Unreadable
	case len(report.Faults) > 0 && (report.Familiar || !report.NotData):
		return "at " + report.Faults[0].Place + ", " + report.Faults[0].Reason
	case columns != "":
		return "its columns are " + columns + ". Export whole CloudTrail records, or the columns eventTime, eventSource and eventName"
	case keys != "":
		return "it holds " + words.Count(max(report.Unrelated, 1), unrelatedJSON) + " with keys such as " + keys +
			". Export whole CloudTrail records, or the fields eventTime, eventSource and eventName"
	case len(report.Faults) > 0:
		return "it is text in none of the formats that headroom reads. Give it " + whatIsRead
	}
	return "it holds only " + describe(&r.contents) + ". Give headroom " + whatIsRead
}

// damageWarnings say what could not be read of the file of that name. Each stands alone, since they are shown in any order.
func damageWarnings(name string, r *result) (warnings []string) {
	warn := func(format string, values ...any) {
		warnings = append(warnings, name+" "+fmt.Sprintf(format, values...)+".")
	}
	if !r.understood() {
		warn("was not read: %s", whyNotRead(r))
		return warnings
	}
	if r.report.Unreadable != "" {
		warn("may have been read only in part: %s", r.report.Unreadable)
	}
	if r.shortfall != "" {
		warn("%s", r.shortfall)
	}
	for _, fault := range r.report.Faults {
		warn("was not read at %s: %s", fault.Place, fault.Reason)
	}
	if more := r.report.Malformed - min(len(r.report.Faults), scan.MaxFaults); more > 0 {
		warn("has %s. Only the first %d are listed", words.Count(more, "more damaged record"), scan.MaxFaults)
	}
	if r.report.Unrelated > 0 {
		warn("has %s among its records, which headroom skipped", words.Count(r.report.Unrelated, unrelatedJSON))
	}
	return warnings
}

// caveatWarnings say what the files' formats cannot show. Each is given once, with the first file that it is true of.
func caveatWarnings(files []*input, nameOf func(*input) string) (warnings []string) {
	var caveats []string
	trueOf := map[string][]*input{}
	for _, in := range files {
		for _, caveat := range in.result.caveats() {
			if trueOf[caveat] = append(trueOf[caveat], in); len(trueOf[caveat]) == 1 {
				caveats = append(caveats, caveat)
			}
		}
	}
	for _, caveat := range caveats[:min(len(caveats), maxWarnings)] {
		subject := nameOf(trueOf[caveat][0])
		if others := len(trueOf[caveat]) - 1; others > 0 {
			subject += ", like " + words.Count(others, "other file") + ","
		}
		warnings = append(warnings, subject+" "+caveat)
	}
	return warnings
}

// describe lists what was met other than ECS calls, if anything.
func describe(c *decode.Contents) string {
	const shown = 3
	var parts []string
	if len(c.Sources) > 0 {
		sources := slices.SortedFunc(maps.Keys(c.Sources), func(a, b string) int {
			return cmp.Or(c.Sources[b]-c.Sources[a], cmp.Compare(a, b))
		})
		total, most := 0, []string{}
		for i, source := range sources {
			if total += c.Sources[source]; i < shown {
				most = append(most, fmt.Sprintf("%d from %s", c.Sources[source], model.ShowPeople.Text(source)))
			}
		}
		if len(sources) > shown {
			most = append(most, "the rest from "+words.Count(len(sources)-shown, "more service"))
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", words.Count(total, "other record"), strings.Join(most, ", ")))
	}
	for _, kind := range slices.Sorted(maps.Keys(c.Others)) {
		parts = append(parts, words.Count(c.Others[kind], kind))
	}
	return strings.Join(parts, " and ")
}
