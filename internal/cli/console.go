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
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/report"
)

// consoleRun is all that belongs to one account, scenario or set of files in the console, and not to the terminal.
type consoleRun struct {
	data ui.Engine
	// opts has the view, the label and whatever is special to the command.
	opts ui.Options
	// follow runs the sources, and all else that lives as long as the run, until shown returns. It then closes the run.
	// It is called at most once, and the run holds nothing open before that.
	follow func(ctx context.Context, shown func(context.Context) error) error
}

// runConsole shows the stage's run and any that are picked after it, and leaves a summary of the last view on screen.
func runConsole(stage *stage, picker ui.Picker) error {
	env, s := stage.env, stage.settings
	release := env.stderr.hold()
	last, err := ui.Run(stage.ctx, stage.Current(), ui.Terminal{
		Picker: picker, In: env.stdin, Out: env.stdout,
		Lend: func(withTerminal func(use func() error) error) { env.stderr.console.Store(&withTerminal) },
	})
	release()
	if !isTerminal(env.stdout) {
		return nil // it was closed, which ends the console as a signal does
	}
	if err != nil || last.Engine == nil {
		return err
	}
	return report.Opening(env.stdout, exported(s, last.Engine, last.View), s.page(env.stdout, last.Label))
}

// subjectOf adds to a run's options those that every command has. The run lasts as long as ctx.
func subjectOf(ctx context.Context, env environment, s settings, run consoleRun) *ui.Subject {
	opts := run.opts
	opts.View.Privacy = s.masks.screen()
	opts.Label = opts.View.Privacy.Text(opts.Label)
	opts.ASCII, opts.Mouse, opts.Bell = s.config.ASCII, s.config.Mouse, s.config.Bell
	opts.ParseTime = func(text string, latest time.Time) (time.Time, error) { return window.ParseTime(text, latest, s.zone) }
	if opts.Notices = env.stderr.notices; run.opts.Notices != nil {
		opts.Notices = func() []string { return append(run.opts.Notices(), env.stderr.notices()...) }
	}
	opts.Save = func(v model.View, shown present.OnScreen) (string, error) {
		return saveTicket(report.Traffic{Snapshot: exported(s, run.data, ticketFormat.View(v)), OnScreen: shown}, s.page(env.stdout, run.opts.Label), time.Now())
	}
	if run.opts.Trend != nil {
		opts.Trend = func(wanted context.Context, progress func(float64)) (*trend.Report, error) {
			wanted, cancel := context.WithCancel(wanted)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			return run.opts.Trend(wanted, progress)
		}
	}
	return &ui.Subject{Engine: run.data, Options: opts}
}

// exported takes a view's snapshot for a report.
func exported(s settings, data ui.Engine, v model.View) *model.Snapshot {
	v.ChartSpan, v.Privacy, v.Charts = 0, s.masks.export(), false
	return data.Snapshot(v)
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

var ticketFormat = report.Named("markdown")

// saveTicket writes a Markdown report to a new file in the working folder.
func saveTicket(traffic report.Traffic, page report.Options, now time.Time) (path string, err error) {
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
		return path, errors.Join(ticketFormat.Traffic(file, traffic, page), file.Close())
	}
}
