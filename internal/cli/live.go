package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/aws/trail/recording"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/window"
)

func addRecordFlag(cmd *cobra.Command, record *outputFile) {
	*record = outputFile{kind: "an uncompressed recording", isOwn: recording.Is, openPath: recording.Open}
	record.add(cmd, "record", "append what is read from the live sources to `FILE`, for replay or report")
}

// liveSources signs in to AWS and starts a live run, with progress and any questions on the terminal.
type liveSources struct {
	env     environment
	config  aws.Config // not signed in
	scanAll bool
	history *engine.History
	record  *outputFile
}

// newLiveSources also finds any mistake in the window, before anyone is asked for an MFA code.
func newLiveSources(ctx context.Context, env environment, s settings, w window.Window, debug, record *outputFile) (liveSources, error) {
	if _, err := w.Live(time.Now()); err != nil {
		return liveSources{}, err
	}
	config, err := awsConfig(ctx, env, s, debug)
	return liveSources{env, config, s.config.ScanAll, s.history(), record}, err
}

// signInFor signs in, finds the Regions to read, and gets the user's yes to any costly query that reading a window needs.
func (l liveSources) signInFor(w window.Window) signInFunc {
	return func(ctx context.Context, config aws.Config) (aws.Config, error) {
		config, err := aws.SignIn(ctx, config)
		if err == nil {
			config.Window, err = w.Live(config.Now())
		}
		if err == nil {
			config, err = aws.FindRegions(ctx, config)
		}
		if err != nil {
			return config, err
		}
		return allowScans(ctx, config, l.scanAll)
	}
}

func (l liveSources) open(ctx context.Context, request engine.Request, signedIn aws.Config) (*engine.Live, error) {
	recording, err := l.record.open(l.env)
	if err != nil {
		return nil, err
	}
	defer l.env.stderr.showWait(connecting)()
	return engine.OpenLive(ctx, request, engine.LiveOptions{AWS: signedIn, History: l.history, Recording: recording})
}

// openToFollow returns a run that goes on until it is stopped, unless the window has an end.
func (l liveSources) openToFollow(ctx context.Context, request engine.Request) (*engine.Live, error) {
	stopProgress := l.env.stderr.showWait(connecting)
	config, err := l.signInFor(request.Window)(ctx, l.config)
	if stopProgress(); err != nil {
		return nil, err
	}
	config.Follow = true
	return l.open(ctx, request, config)
}

// readOnce reads the window, or as much of it as there is time for.
func (l liveSources) readOnce(ctx context.Context, request engine.Request, timeout time.Duration) (*reading, error) {
	config, deadline, err := signInWithin(ctx, l.env.stderr, timeout, l.config, l.signInFor(request.Window))
	if err != nil {
		return nil, err
	}
	timed, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	live, err := l.open(timed, request, config)
	if err != nil {
		return nil, err
	}
	stopProgress := l.env.stderr.showMeter(&live.Meter, "reports on these")
	snapshot, cutOff, err := live.ReadOnce(timed)
	if stopProgress(); err != nil {
		live.Close()
		return nil, err
	}
	r := &reading{traffic: live.Traffic, snapshot: withRegionNote(snapshot, config), close: live.Close, interrupted: ctx.Err() != nil}
	switch {
	case r.interrupted:
		r.markCutShort("Interrupted before the sources were read to the end. What was not read shows as a gap.")
	case cutOff:
		advice := "Allow more time."
		if len(config.Sources) == 0 || slices.Contains(config.Sources, aws.Source{Kind: aws.CloudTrail}) {
			advice = "Allow more time, or name a --bucket to read first."
		}
		r.markCutShort(fmt.Sprintf("--timeout (%s) ran out before the sources were read to the end. What was not read shows as a gap. %s",
			(*durationValue)(&timeout), advice))
	}
	return r, nil
}
