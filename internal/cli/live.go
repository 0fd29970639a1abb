package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/feed"
	"github.com/headroom/headroom/model"
)

func (inv *invocation) awsConfig() (aws.Config, error) {
	config := aws.Config{
		Profiles: inv.Profiles, Regions: inv.Regions, Notice: inv.tell,
		AthenaWorkgroup: inv.AthenaWorkgroup, AthenaOutput: inv.AthenaOutput,
	}
	for _, text := range inv.Sources {
		source, err := aws.ParseSource(text)
		if err != nil {
			return config, usageError{err}
		}
		config.Sources = append(config.Sources, source)
	}
	if inv.debugFile != "" {
		log, err := os.OpenFile(inv.debugFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return config, fmt.Errorf("--debug: %w", err)
		}
		inv.atExit, config.Debug = append(inv.atExit, log.Close), log
	}
	return config, nil
}

// liveRun is an engine with the AWS feeds that will fill it.
type liveRun struct {
	traffic
	feeds []feed.Source
}

// connect prepares the live sources. With follow they tail until stopped, unless the window has an end.
func (inv *invocation) connect(ctx context.Context, follow bool) (*liveRun, error) {
	now := time.Now()
	asked, err := inv.window(now)
	if err != nil {
		return nil, err
	}
	config, err := inv.awsConfig()
	if err != nil {
		return nil, err
	}
	if config.Window, err = asked.live(now); err != nil {
		return nil, err
	}
	config.Follow = follow && config.Window.To.IsZero()
	feeds, err := aws.Feeds(ctx, config)
	if err != nil {
		return nil, err
	}
	record, err := inv.openRecording()
	if err != nil {
		return nil, err
	}
	loop := feed.New(inv.newMirror(inv.Regions, config.Window), feed.Options{Clock: time.Now, Follow: config.Follow, Record: record})
	run := &liveRun{traffic{Loop: loop, view: inv.exportView(config.Window)}, feeds}
	if record != nil {
		inv.atExit = append(inv.atExit, func() error { return recordGaps(run.snapshot(), record) })
	}
	return run, nil
}

// follow runs the feeds for as long as work runs. A feed's own failure shows in the snapshots and ends nothing.
func follow(ctx context.Context, loop *feed.Loop, feeds []feed.Source, work func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	var recordErr error
	running.Go(func() {
		if err := loop.Run(ctx, feeds...); errors.Is(err, errRecording) {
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
	timed, cancel := context.WithTimeout(ctx, inv.timeout)
	defer cancel()
	run, err := inv.connect(timed, false)
	if err != nil {
		return nil, nil, err
	}
	meter := loadMeter{loading: map[int]float64{}}
	stopProgress := inv.stderr.showProgress(meter.progress)
	err = run.Run(timed, tap(run.feeds, meter.count)...)
	switch {
	case ctx.Err() != nil:
		run.cutShort, inv.status = "Interrupted while the sources were still being read; what they had not delivered is a gap.", exitFailed
	case timed.Err() != nil:
		run.cutShort = fmt.Sprintf("--timeout (%s) ran out while the sources were still being read; what they had not delivered is a gap.",
			(*durationValue)(&inv.timeout))
	}
	stopProgress()
	if errors.Is(err, errRecording) {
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
		return showsTraffic(f) && (f.Health == model.Done || f.Health == model.Live || f.Health == model.Behind)
	})
}

func nothingRead(s *model.Snapshot, runErr error) error {
	reasons := []error{errors.New("no source could be read; `headroom doctor` shows what works")}
	for _, warning := range s.Warnings {
		reasons = append(reasons, errors.New(warning))
	}
	if len(s.Warnings) == 0 {
		reasons = append(reasons, runErr)
	}
	return errors.Join(reasons...)
}
