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
	unrelatedJSON = "unrelated JSON value"
	logMessage    = "other log message"

	whatIsRead   = "CloudTrail records, ECS events or CloudWatch call counts"
	whatIsNeeded = "whole records at any depth, or fields named like eventTime, eventSource and eventName"
)

// result is what was met in a file, apart from its calls.
type result struct {
	contents decode.Contents
	report   scan.Report
	// part has the times of a file that says it is not whole, until the other files show what it proves.
	part      *decode.Times
	shortfall string     // what to say of that file, after its name
	proved    model.Span // from the first record to the last, if the file proves that time
}

func newResult(contents decode.Contents, report scan.Report) *result {
	contents.AddOthers(unrelatedJSON, report.Unrelated)
	contents.AddOthers(logMessage, report.LogMessages)
	return &result{contents: contents, report: report}
}

// failed is the result of a file that could have held records, and cannot be read.
func failed(err error) *result {
	return &result{report: scan.Report{Familiar: true, Unreadable: err.Error()}}
}

// passedOver is the result of a file that is not read, and is a loss only if it is named as data.
func passedOver(why error) *result { return &result{report: scan.Report{Unreadable: why.Error()}} }

// prove returns the batches that say which time the file shows to have been read.
func (r *result) prove(times *decode.Times) []model.Batch {
	r.proved = times.Span()
	return times.Batches(r.report.CutOff)
}

// understood reports whether any of the file was read, if only to find no calls in it.
func (r *result) understood() bool {
	sound := r.report.Malformed == 0 && r.report.Unreadable == "" && r.report.Unrelated == 0
	return r.contents.Found > 0 || sound && (r.report.Familiar || len(r.contents.Others) == 0)
}

// rows is how many of a query's matches the file accounts for.
func (r *result) rows() int {
	return r.contents.Found + r.contents.Grouped + r.report.Malformed + r.report.LogMessages + r.report.Unrelated
}

// isPart reports whether the file says that its query has more rows.
func (r *result) isPart() bool {
	stated := r.report.Stated
	return r.contents.Found > 0 && (stated.Unfinished || stated.Total > r.rows() || stated.OverTotal && stated.Total == r.rows() || r.endsOpen())
}

// hasLoosePage reports whether a file names a next page, and no total by which to tell whether that was read.
func (r *result) hasLoosePage() bool {
	return r.contents.Found > 0 && r.report.Stated.NextPage && r.report.Stated.Total == 0
}

// endsOpen reports whether that page is named after the file's last record.
func (r *result) endsOpen() bool {
	return r.hasLoosePage() && r.report.Stated.TokenAfter == r.contents.Found
}

// whyNot says why nothing was understood.
func (r *result) whyNot() string {
	switch seen := r.namesSeen(); {
	case r.report.Unreadable != "" && seen != "":
		return r.report.Unreadable + " (" + seen + ")"
	case r.report.Unreadable != "":
		return r.report.Unreadable
	case len(r.report.Faults) > 0 && (r.report.Familiar || !r.report.NotData):
		return r.report.Faults[0]
	case seen != "":
		return seen + ", and headroom needs " + whatIsNeeded
	case len(r.report.Faults) > 0:
		return "it is text in none of the formats that headroom reads: " + whatIsRead
	}
	return "it holds " + describe(&r.contents) + ", and no " + whatIsRead
}

func (r *result) namesSeen() string {
	switch {
	case len(r.report.Columns) > 0:
		return "its columns are " + model.ShowPeople.Text(strings.Join(r.report.Columns, ", "))
	case len(r.report.Keys) > 0:
		return "it holds " + words.Count(max(r.report.Unrelated, 1), unrelatedJSON) + " with keys such as " + model.ShowPeople.Text(strings.Join(r.report.Keys, ", "))
	}
	return ""
}

// losses returns how many records were lost, or 1 for a file that is of no use, and warnings that name them.
func (r *result) losses(name string) (malformed int, warnings []string) {
	if !r.understood() {
		malformed = 1
		if r.report.Familiar {
			malformed = max(r.report.Malformed, 1)
		}
		return malformed, []string{fmt.Sprintf("%s was not read: %s.", name, r.whyNot())}
	}
	if r.report.Unreadable != "" {
		malformed, warnings = 1, []string{fmt.Sprintf("%s may not have been read whole: %s.", name, r.report.Unreadable)}
	}
	if r.shortfall != "" {
		warnings = append(warnings, fmt.Sprintf("%s %s.", name, r.shortfall))
	}
	for _, fault := range r.report.Faults {
		warnings = append(warnings, fmt.Sprintf("%s, %s.", name, fault))
	}
	if more := r.report.Malformed - min(len(r.report.Faults), scan.MaxFaults); more > 0 {
		warnings = append(warnings, fmt.Sprintf("%s has %s.", name, words.Count(more, "more damaged record")))
	}
	if r.report.Unrelated > 0 {
		warnings = append(warnings, fmt.Sprintf("%s: skipped %s.", name, words.Count(r.report.Unrelated, unrelatedJSON)))
	}
	return malformed + r.report.Malformed, warnings
}

// describe lists what was met other than ECS calls.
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
				most = append(most, fmt.Sprintf("%s %d", model.ShowPeople.Text(source), c.Sources[source]))
			}
		}
		if len(sources) > shown {
			most = append(most, words.Count(len(sources)-shown, "more source"))
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", words.Count(total, "other record"), strings.Join(most, ", ")))
	}
	for _, kind := range slices.Sorted(maps.Keys(c.Others)) {
		parts = append(parts, words.Count(c.Others[kind], kind))
	}
	return cmp.Or(strings.Join(parts, " and "), "an empty list")
}
