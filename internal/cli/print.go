package cli

import (
	"cmp"
	"strings"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report"
)

// plainText is the format of the console's commands in a pipe.
var plainText = report.Named("text")

// tellCaveats is for output that has no place for what limits a snapshot.
func tellCaveats(stderr *messages, s *model.Snapshot) {
	stderr.warn(s.Warnings...)
	for _, line := range present.OptionalPermissions(s.Feeds) {
		stderr.tell(line.String())
	}
}

func printReport(env environment, s settings, format report.Format, r *reading) error {
	if format.OmitsWarnings {
		tellCaveats(env.stderr, r.snapshot)
	} else if !isTerminal(env.stdout) { // otherwise the report puts them on the same screen
		env.stderr.warn(r.snapshot.Warnings...)
	}
	if len(r.snapshot.Boards) == 0 && format.ForScripts {
		env.stderr.tell(r.snapshot.Verdict) // why there are no rows
	}
	traffic := report.Traffic{Snapshot: r.snapshot, Seconds: r.traffic.Loop.Seconds(r.traffic.View)}
	err := format.Traffic(env.stdout, traffic, s.page(env.stdout, r.label))
	if err == nil && format.Aside != nil {
		env.stderr.tell(strings.Join(format.Aside(traffic), "\n"))
	}
	return cmp.Or(err, r.status())
}

func printTrend(env environment, s settings, format report.Format, r *trend.Report, label string) error {
	if format.OmitsWarnings || !isTerminal(env.stdout) {
		env.stderr.warn(r.Warnings...)
	}
	if len(r.Rows) == 0 && format.ForScripts {
		env.stderr.tell(r.Verdict)
	}
	return format.Trend(env.stdout, r, s.page(env.stdout, label))
}
