package cli

import (
	"cmp"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/ui/report"
)

// tellWhatOutputLacks puts on standard error the warnings that the user would not see on standard output,
// and the verdict if it is all that explains why a script gets no rows.
func tellWhatOutputLacks(env environment, format string, warnings []string, verdict string, empty bool) {
	if format == "csv" || !isTerminal(env.stdout) {
		env.stderr.warn(warnings...)
	}
	if empty && (format == "csv" || format == "json") {
		env.stderr.tell(verdict)
	}
}

func printReport(env environment, s settings, format string, r *reading) (err error) {
	out, snapshot, page := env.stdout, r.snapshot, s.page(env.stdout, r.label)
	tellWhatOutputLacks(env, format, snapshot.Warnings, snapshot.Verdict, len(snapshot.Boards) == 0)
	switch seconds := r.traffic.Loop.Seconds(r.traffic.View); format {
	case "json":
		err = report.JSON(out, snapshot)
	case "csv":
		err = report.CSV(out, seconds)
	case "html":
		err = report.HTML(out, snapshot, seconds, page)
	case "summary":
		err = report.Brief(out, snapshot, page)
	case "markdown":
		err = report.Markdown(out, snapshot, page)
	default:
		err = report.Text(out, snapshot, page)
	}
	return cmp.Or(err, r.status())
}

func printTrend(env environment, s settings, format string, r *trend.Report, label string) error {
	tellWhatOutputLacks(env, format, r.Warnings, r.Verdict, len(r.Rows) == 0)
	page := s.page(env.stdout, label)
	page.ASCII = s.config.ASCII
	switch format {
	case "json":
		return report.TrendJSON(env.stdout, r)
	case "csv":
		return report.TrendCSV(env.stdout, r)
	case "markdown":
		return report.TrendMarkdown(env.stdout, r, page)
	case "html":
		return report.TrendHTML(env.stdout, r, page)
	}
	return report.TrendText(env.stdout, r, page)
}
