package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/window"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui"
	"github.com/headroom/headroom/ui/report"
)

// consoleRun is all that belongs to one account, scenario or set of files in the console, and not to the terminal.
type consoleRun struct {
	data ui.Engine
	// opts has the view, the label and whatever is special to the command.
	opts ui.Options
	// follow runs the sources, and all else that lives as long as the run, until shown returns. It then closes the run.
	// It is called once.
	follow func(ctx context.Context, shown func(context.Context) error) error
}

// runConsole shows the console, and leaves a summary of its last view on screen.
func runConsole(ctx context.Context, env environment, s settings, run consoleRun) error {
	return run.follow(ctx, func(ctx context.Context) error { return showRun(ctx, env, s, run.data, run.opts) })
}

func showRun(ctx context.Context, env environment, s settings, data ui.Engine, opts ui.Options) error {
	export := func(v model.View) *model.Snapshot {
		v.ChartSpan, v.Privacy, v.Charts = 0, s.masks.export(), false
		return data.Snapshot(v)
	}
	label := opts.Label
	opts.View.Privacy = s.masks.screen()
	opts.Label = opts.View.Privacy.Text(label)
	opts.ASCII, opts.Mouse, opts.Bell = s.config.ASCII, s.config.Mouse, s.config.Bell
	opts.Lend = func(withTerminal func(use func() error) error) { env.stderr.console.Store(&withTerminal) }
	opts.ParseTime = func(text string, latest time.Time) (time.Time, error) { return window.ParseTime(text, latest, s.zone) }
	opts.Notices, opts.In, opts.Out = env.stderr.notices, env.stdin, env.stdout
	opts.Save = func(v model.View) (string, error) {
		return saveTicket(export(v), s.page(env.stdout, label), time.Now())
	}

	release := env.stderr.hold()
	last, err := ui.Run(ctx, data, opts)
	release()
	if !isTerminal(env.stdout) {
		return nil // it was closed, which ends the console as a signal does
	}
	if err != nil {
		return err
	}
	return report.Opening(env.stdout, export(last), s.page(env.stdout, label))
}

// relayProgress passes a meter's share on to the console until it is stopped.
func relayProgress(meter *engine.Meter, progress func(share float64)) (stop func()) {
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(time.Second / 4); ; {
			select {
			case <-done:
				return
			case <-tick:
				progress(max(0, meter.Progress().Share))
			}
		}
	}()
	return func() { close(done) }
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
		return path, errors.Join(report.Named("markdown").Traffic(file, report.Traffic{Snapshot: s}, page), file.Close())
	}
}
