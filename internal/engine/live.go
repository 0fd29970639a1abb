package engine

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/headroom/headroom/aws"
	"github.com/headroom/headroom/internal/engine/loop"
	"github.com/headroom/headroom/internal/engine/recorder"
	"github.com/headroom/headroom/internal/history"
	"github.com/headroom/headroom/model"
)

// LiveOptions say where a live run reads, and what it keeps.
type LiveOptions struct {
	// AWS is signed in. With Follow the sources go on until they are stopped, unless the window has an end.
	AWS       aws.Config
	History   *History
	Recording io.Writer // nil for none
}

// Live is a run on the live sources. Call either ReadOnce or Follow, once, and then Close.
type Live struct {
	Traffic *Traffic
	Meter   Meter

	config   aws.Config
	feeds    []loop.Source
	starting int             // how many of the feeds start at once
	past     *history.Engine // nil without a history
	trim     func()
}

// OpenLive joins the sources, the history and the recording to a new mirror. Nothing is read yet.
func OpenLive(ctx context.Context, r Request, o LiveOptions) (l *Live, err error) {
	config := r.aim(o.AWS)
	if config.Window, err = r.Window.Live(config.Now()); err != nil {
		return nil, err
	}
	config.Follow = config.Follow && config.Window.To.IsZero()
	options := loop.Options{Clock: config.Now, Follow: config.Follow}
	if o.Recording != nil {
		options.Record = recorder.New(o.Recording, r.View.Privacy, config.Window, config.Now).Write
	}
	l = &Live{Traffic: NewTraffic(r, config.Window, options), config: config}
	var kept *history.Run
	if kept, l.trim = o.History.begin(ctx, &config, l.Traffic.Loop.Add); kept != nil {
		r.Mirror.Window = config.Window
		l.past = kept.Behind(l.Traffic.Loop, r.Mirror)
	}
	feeds, err := aws.Feeds(ctx, config)
	if err != nil {
		l.Close()
		return nil, err
	}
	if warnings := config.RegionWarnings(); len(warnings) > 0 {
		_ = l.Traffic.Loop.Add(model.Batch{Warnings: warnings}) // the feeds' first batch meets the same error
	}
	l.starting, l.feeds = len(feeds), tap(kept.Keep(append(feeds, aws.LateFeeds(config)...)), l.Meter.count)
	return l, nil
}

// Close notes the run's incidents in the history, and holds that to its limits.
func (l *Live) Close() {
	if l.past != nil {
		l.past.ListIncidents()
	}
	l.trim()
}

// AWS returns the run's sign-in and window, for other reads to share.
func (l *Live) AWS() aws.Config { return l.config }

// WithHistory answers as the run's loop does, but also of times that only the history holds.
func (l *Live) WithHistory() history.Live {
	if l.past == nil {
		return l.Traffic.Loop
	}
	return l.past
}

// Trailing returns the view that was asked for, less what is older than an age by AWS's clock.
func (l *Live) Trailing(age time.Duration) model.View {
	view := l.Traffic.View
	if from := l.config.Now().Add(-age); from.After(view.Window.From) {
		view.Window.From = from
	}
	return view
}

// Loading reports whether any source has yet to catch up.
func (l *Live) Loading() bool {
	return l.Meter.loading(l.starting, func(model.Feed) bool { return true })
}

// LoadingLimitsOrTotals is Loading for the sources that bear on every bucket. The calls of
// the buckets that matter may be read whole long before the rest.
func (l *Live) LoadingLimitsOrTotals() bool {
	return l.Meter.loading(l.starting, func(f model.Feed) bool { return f.Shows&model.ShowsCalls == 0 })
}

// Observe shows each batch, once counted, to see, with the index of its source. Call it before Follow.
func (l *Live) Observe(see func(source int, b model.Batch)) { l.feeds = tap(l.feeds, see) }

// Follow reads the sources for as long as work runs.
func (l *Live) Follow(ctx context.Context, work func(context.Context) error) error {
	return l.Traffic.Loop.RunDuring(ctx, l.feeds, work)
}

// ReadOnce reads the window. If ctx ends first it reports cutOff, and what was read still counts,
// since a queue cannot be read twice. It fails if nothing at all was read.
func (l *Live) ReadOnce(ctx context.Context) (s *model.Snapshot, cutOff bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var ends listeners
	if l.config.Routine { // a report is asked to listen for as long as it may, and a check to answer
		ends.onceRead = stop
	}
	runErr := l.Traffic.Loop.Run(ctx, ends.watch(l.feeds)...)
	if err := l.Traffic.Loop.RecordError(); err != nil {
		return nil, false, err
	}
	if s = l.Traffic.Snapshot(); !readAnything(s) {
		return nil, false, nothingRead(s, runErr)
	}
	return s, ends.cutOff(), nil
}

var errNothingRead = errors.New("no source could be read. Run `headroom doctor` to see what works with your credentials")

func readAnything(s *model.Snapshot) bool {
	return s.Input.Records > 0 || slices.ContainsFunc(s.Feeds, func(f model.Feed) bool {
		return showsTraffic(f) && f.Answers()
	})
}

// nothingRead gives each cause once: expired credentials fail every feed of every Region.
func nothingRead(s *model.Snapshot, runErr error) error {
	reasons := []error{errNothingRead}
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
