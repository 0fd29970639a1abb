package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/engine/recorder"
	"github.com/headroom/headroom/internal/query"
	"github.com/headroom/headroom/model"
)

// liveRun is an engine with the AWS feeds that will fill it.
type liveRun struct {
	traffic
	feeds  []loop.Source
	config aws.Config       // signed in
	now    func() time.Time // by AWS's clock
}

// trailingView is the view that was asked for, less what is older than an age.
func (r *liveRun) trailingView(age time.Duration) model.View {
	view := r.view
	if from := r.now().Add(-age); from.After(view.Window.From) {
		view.Window.From = from
	}
	return view
}

// connect signs in and prepares the live sources to tail until stopped, unless the window has an end.
func (inv *invocation) connect(ctx context.Context) (*liveRun, error) {
	if _, err := inv.liveWindow(time.Now()); err != nil { // before anyone is asked for a code
		return nil, err
	}
	config, err := inv.signIn(ctx)
	if err != nil {
		return nil, err
	}
	defer inv.stderr.showProgress(connecting)()
	return inv.prepare(ctx, config, true)
}

// signInToRead signs in within --timeout, unless the window is wrong, and returns when that runs out.
func (inv *invocation) signInToRead(ctx context.Context) (aws.Config, time.Time, error) {
	if _, err := inv.liveWindow(time.Now()); err != nil { // before anyone is asked for a code
		return aws.Config{}, time.Time{}, err
	}
	return inv.signInOnTime(ctx)
}

func (inv *invocation) liveWindow(now time.Time) (model.Span, error) {
	asked, err := inv.window(now)
	if err != nil {
		return model.Span{}, err
	}
	return asked.live(now)
}

// prepare joins the feeds, the history and the recording to a new mirror.
func (inv *invocation) prepare(ctx context.Context, config aws.Config, follow bool) (run *liveRun, err error) {
	if config.Window, err = inv.liveWindow(config.Now()); err != nil {
		return nil, err
	}
	config.Follow = follow && config.Window.To.IsZero()
	record, err := inv.openRecording(config.Window, config.Now)
	if err != nil {
		return nil, err
	}
	mirror := inv.mirrorOptions(inv.Regions, config.Window)
	counted := loop.New(model.New(mirror), loop.Options{Clock: config.Now, Follow: config.Follow, Record: record})
	run = &liveRun{traffic: traffic{Loop: counted, view: inv.exportView(config.Window)}, config: config, now: config.Now}
	kept := inv.beginHistory(ctx, &config, counted.Add)
	if kept != nil {
		engine := kept.Behind(counted, mirror)
		inv.atExit = append(inv.atExit, func() error { engine.ListIncidents(); return nil })
		run.withPast = engine
	}
	feeds, err := aws.Feeds(ctx, config)
	run.feeds = kept.Keep(feeds)
	return run, err
}

// follow runs the feeds for as long as work runs. A feed's own failure shows in the snapshots and ends nothing.
func follow(ctx context.Context, counted *loop.Loop, feeds []loop.Source, work func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	var recordErr error
	running.Go(func() {
		if err := counted.Run(ctx, feeds...); errors.Is(err, recorder.ErrWrite) {
			recordErr = err
			stop()
		}
	})
	err := work(ctx)
	stop()
	running.Wait()
	return errors.Join(err, recordErr)
}

// readLive reads the window once. If time runs out or the user interrupts, what was read still
// counts, since a queue cannot be read twice.
func (inv *invocation) readLive(ctx context.Context) (*traffic, *model.Snapshot, error) {
	config, deadline, err := inv.signInToRead(ctx)
	if err != nil {
		return nil, nil, err
	}
	timed, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	run, err := inv.prepare(timed, config, false)
	if err != nil {
		return nil, nil, err
	}
	var meter loadMeter
	stopProgress := inv.stderr.showProgress(meter.progress)
	reading, stopListening := context.WithCancel(timed)
	defer stopListening()
	var ends listeners
	if inv.routine { // a report is asked to listen for as long as it may, and a check to answer
		ends.onceRead = stopListening
	}
	err = run.Run(reading, ends.watch(tap(run.feeds, meter.count))...)
	switch {
	case ctx.Err() != nil:
		run.cutShort, inv.status = "Interrupted while the sources were still being read; what they had not delivered is a gap.", exitFailed
	case timed.Err() != nil && ends.cutOff():
		run.cutShort = fmt.Sprintf("--timeout (%s) ran out while the sources were still being read; what they had not delivered is a gap.", (*durationValue)(&inv.timeout))
		if len(config.Sources) == 0 || slices.Contains(config.Sources, aws.Source{Kind: aws.CloudTrail}) {
			run.cutShort += " --bucket reads one bucket first."
		}
	}
	stopProgress()
	if errors.Is(err, recorder.ErrWrite) {
		return nil, nil, err
	}
	s := run.snapshot()
	if !readAnything(s) {
		return nil, nil, nothingRead(s, err)
	}
	return &run.traffic, s, nil
}

func showsTraffic(f model.Feed) bool {
	return f.Shows&(model.ShowsCalls|model.ShowsLaunches|model.ShowsTotals) != 0
}

func readAnything(s *model.Snapshot) bool {
	return s.Input.Records > 0 || slices.ContainsFunc(s.Feeds, func(f model.Feed) bool {
		return showsTraffic(f) && query.Answers(f)
	})
}

// nothingRead gives each cause once: expired credentials fail every feed of every Region.
func nothingRead(s *model.Snapshot, runErr error) error {
	reasons := []error{errors.New("no source could be read; `headroom doctor` shows what works")}
	told := map[string]bool{}
	for _, n := range s.Notices {
		if n.Topic.Feed != "" {
			i := slices.IndexFunc(s.Feeds, func(f model.Feed) bool {
				return f.Name == n.Topic.Feed && f.Target == n.Target && showsTraffic(f) && !told[f.Detail]
			})
			if i < 0 {
				continue
			}
			told[s.Feeds[i].Detail] = true
		}
		reasons = append(reasons, errors.New(n.Warning))
	}
	if len(reasons) == 1 {
		reasons = append(reasons, runErr)
	}
	return errors.Join(reasons...)
}
