// Package report writes what headroom has found as text, Markdown, HTML, JSON, CSV or Prometheus metrics.
//
// It chooses what to show and in what order, and takes figures and facts from package present.
// It masks nothing itself: take the snapshot with the [model.Privacy] that the reader should get.
package report

import (
	"io"
	"slices"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/report/internal/page"
)

// Format is one value of --format. It has a function for each thing that it can write, and nil for the others.
type Format struct {
	Name string
	// ForScripts says that its reader may not see the verdict, and OmitsWarnings that it has no place for warnings.
	ForScripts, OmitsWarnings bool
	// Charts, ShortNames and Courses are what the [model.View] of its snapshot must ask for.
	Charts, ShortNames, Courses bool

	Traffic func(io.Writer, Traffic, Options) error
	// Aside, if set, returns what to tell the user apart from that output.
	Aside   func(Traffic) []string
	Trend   func(io.Writer, *trend.Report, Options) error
	Plan    func(io.Writer, Plan, Options) error
	Quotas  func(io.Writer, Quotas, Options) error
	Matches func(io.Writer, Matches, Options) error
}

// formats has the default first. A format for people needs only a [page.Page].
var formats = []Format{
	{
		Name: "text", Traffic: onPage(textPage, trafficInTwoScreens), Trend: onPage(textPage, writeTrend),
		Plan: onPage(textPage, writePlan), Quotas: onPage(textPage, writeQuotas), Matches: onPage(textPage, writeMatches),
	},
	{Name: "markdown", Courses: true, Traffic: onPage(markdownPage, trafficInTwoScreens), Trend: onPage(markdownPage, writeTrend)},
	{Name: "json", ForScripts: true, Traffic: trafficJSON, Trend: trendJSON, Plan: planJSON, Quotas: quotasJSON, Matches: matchesJSON},
	{Name: "csv", ForScripts: true, OmitsWarnings: true, Traffic: trafficCSV, Trend: trendCSV},
	{Name: "html", Charts: true, ShortNames: true, Courses: true, Traffic: trafficHTML, Trend: onPage(htmlPage, writeTrendWithCharts)},
	{Name: "summary", ShortNames: true, Traffic: trafficSummary},
	{Name: "support", ForScripts: true, OmitsWarnings: true, Traffic: trafficForSupport, Aside: adviceOnDrafts},
}

// View returns a view that asks for what the format shows, and no more.
func (f Format) View(v model.View) model.View {
	v.Charts, v.ShortNames, v.Courses = f.Charts, f.ShortNames, f.Courses
	return v
}

// Named returns the format of that name, or the zero Format.
func Named(name string) Format {
	if i := slices.IndexFunc(formats, func(f Format) bool { return f.Name == name }); i >= 0 {
		return formats[i]
	}
	return Format{}
}

// Names returns those of the formats that can write something, with the default first.
func Names(can func(Format) bool) (names []string) {
	for _, f := range formats {
		if can(f) {
			names = append(names, f.Name)
		}
	}
	return names
}

func textPage(o Options) page.Page   { return page.Text(o.Width) }
func markdownPage(Options) page.Page { return page.Markdown() }
func htmlPage(Options) page.Page     { return page.HTML() }

// onPage joins some content to a kind of page.
func onPage[T any](newPage func(Options) page.Page, content func(page.Page, T, Options)) func(io.Writer, T, Options) error {
	return func(w io.Writer, subject T, o Options) error {
		p := newPage(o)
		content(p, subject, o)
		return p.Flush(w)
	}
}
