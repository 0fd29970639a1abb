package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui"
	"github.com/headroom/headroom/ui/report"
)

// hasConsole is false in a pipe and on a terminal that cannot move its cursor; those get one plain report.
func (inv *invocation) hasConsole() bool {
	return isTerminal(inv.stdout) && os.Getenv("TERM") != "dumb"
}

// runConsole shows the console, and leaves a summary of its last view on screen.
func (inv *invocation) runConsole(ctx context.Context, t *traffic, opts ui.Options) error {
	export := func(v model.View) *model.Snapshot {
		v.ChartSpan, v.Privacy, v.Charts = 0, inv.exportPrivacy(), false
		return t.engine().Snapshot(v)
	}
	opts.View = t.view
	opts.View.Privacy = inv.screenPrivacy()
	opts.Label = opts.View.Privacy.Text(t.label)
	opts.ASCII, opts.Mouse, opts.Bell = inv.ASCII, inv.Mouse, inv.Bell
	if opts.Trend == nil && t.readPast != nil {
		opts.Trend = func(ctx context.Context, progress func(float64)) (*trend.Report, error) {
			return inv.trendOf(ctx, inv.Regions, func(c *trend.Collector) error { return t.readPast(ctx, progress, c.Add) })
		}
	}
	opts.Lend = func(withTerminal func(use func() error) error) { inv.console.Store(&withTerminal) }
	opts.ParseTime, opts.Notices = inv.parseTime, inv.stderr.notices
	opts.In, opts.Out = inv.stdin, inv.stdout
	opts.Save = func(v model.View) (string, error) { return saveTicket(export(v), inv.page(t.label), time.Now()) }

	release := inv.stderr.hold()
	last, err := ui.Run(ctx, t.engine(), opts)
	release()
	if !isTerminal(inv.stdout) {
		return nil // it was closed, which ends the console as a signal does
	}
	if err != nil {
		return err
	}
	return report.Summary(inv.stdout, export(last), inv.page(t.label))
}

// saveTicket writes a Markdown report to a new file in the working folder.
func saveTicket(s *model.Snapshot, page report.Options, now time.Time) (path string, err error) {
	name := "headroom-" + now.UTC().Format("20060102-150405")
	for n := 1; ; n++ {
		path = name + ".md"
		if n > 1 {
			path = fmt.Sprintf("%s-%d.md", name, n)
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", err
		}
		return path, errors.Join(report.Markdown(file, s, page), file.Close())
	}
}
