package trail

import (
	"slices"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/scan"
	"github.com/headroom/headroom/model"
)

// Kinds of things that a file can hold in place of records.
const (
	unrelatedJSON = "unrelated JSON value"
	logMessage    = "other log message"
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

// passedOver is the result of a file that is not read, and counts as damaged only if it is named as data.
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

// malformed is how many records could not be read, with 1 for a file that is of no use.
func (r *result) malformed() int {
	switch understood := r.understood(); {
	case !understood && !r.report.Familiar:
		return 1
	case !understood:
		return max(r.report.Malformed, 1)
	case r.report.Unreadable != "":
		return r.report.Malformed + 1
	}
	return r.report.Malformed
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

// caveats say what the file cannot show, each after its name.
func (r *result) caveats() []string {
	if r.hasLoosePage() {
		return append(slices.Clip(r.contents.Caveats), "says that another page follows it. Calls are missing unless you give headroom every page.")
	}
	return r.contents.Caveats
}

// endsOpen reports whether a next page is named after the file's last record.
func (r *result) endsOpen() bool {
	return r.hasLoosePage() && r.report.Stated.TokenAfter == r.contents.Found
}
