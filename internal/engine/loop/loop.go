// Package loop runs the sources of data and guards the one mirror that they all add to.
// It knows nothing of where they read, so the tests of any source or view can use it.
package loop

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/headroom/headroom/model"
)

// Source delivers batches until it is done or its context ends. Emit returns once a batch is counted.
type Source = func(ctx context.Context, emit func(model.Batch) error) error

// Options configure a Loop.
type Options struct {
	Clock  func() time.Time // nil for saved data
	Follow bool             // a long run, in which old seconds are rolled up
	// Record, if set, is given each batch less its repeats, before its source hears that it counted.
	Record func(model.Batch) error
}

// Loop owns a mirror. It is safe for concurrent use.
type Loop struct {
	options Options

	mu         sync.Mutex
	mirror     *model.Mirror
	lastExpiry time.Time
	recordErr  error
}

// New returns a Loop that owns the mirror from now on.
func New(m *model.Mirror, o Options) *Loop {
	l := &Loop{options: o, mirror: m}
	if o.Clock != nil {
		l.lastExpiry = o.Clock()
	}
	return l
}

// Add counts a batch and records it. Once recording has failed, it refuses every batch.
func (l *Loop) Add(b model.Batch) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.recordErr != nil {
		return l.recordErr
	}
	if l.options.Clock != nil {
		b.Feed.Heard = l.options.Clock()
	}
	news := l.mirror.Add(b)
	if l.options.Record != nil {
		if len(news.Calls) < len(b.Calls) { // repeats too show what a source holds
			news.Served = append(targetsOf(b.Calls), news.Served...)
		}
		if l.recordErr = l.options.Record(news); l.recordErr != nil {
			return l.recordErr
		}
	}
	if l.options.Follow && l.options.Clock != nil {
		l.expire(b.Feed.Heard)
	}
	return nil
}

func targetsOf(calls []model.Call) (targets []model.Target) {
	for i := range calls {
		if i == 0 || calls[i].Target != calls[i-1].Target {
			targets = append(targets, calls[i].Target)
		}
	}
	return targets
}

// expire rolls up old seconds once a minute, and sooner in a storm.
func (l *Loop) expire(now time.Time) {
	if since := now.Sub(l.lastExpiry); since >= time.Minute || (since >= time.Second && l.mirror.Full()) {
		l.mirror.Expire(now)
		l.lastExpiry = now
	}
}

// Run runs the sources until each has returned. One that fails does not stop the rest, but a
// failure to record does. The end of ctx is no error.
func (l *Loop) Run(ctx context.Context, sources ...Source) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	emit := func(b model.Batch) error {
		err := l.Add(b)
		if err != nil {
			cancel()
		}
		return err
	}
	errs := make([]error, len(sources))
	var running sync.WaitGroup
	for i, source := range sources {
		running.Go(func() {
			if err := source(ctx, emit); ctx.Err() == nil || !errors.Is(err, ctx.Err()) {
				errs[i] = err
			}
		})
	}
	running.Wait()
	return cmp.Or(l.RecordError(), errors.Join(errs...))
}

// RunDuring runs the sources for as long as work runs. A source's own failure shows in the snapshots
// and ends nothing, but a failure to record ends the work.
func (l *Loop) RunDuring(ctx context.Context, sources []Source, work func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	running.Go(func() {
		if _ = l.Run(ctx, sources...); l.RecordError() != nil {
			stop()
		}
	})
	err := work(ctx)
	stop()
	running.Wait()
	return errors.Join(err, l.RecordError())
}

// RecordError returns why recording has failed, if it has. A run must then end, or it would lose what a queue delivers.
func (l *Loop) RecordError() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.recordErr
}

func (l *Loop) withClock(v model.View) model.View {
	if l.options.Clock != nil && v.Now.IsZero() {
		v.Now = l.options.Clock()
	}
	return v
}

// Snapshot reports on a window, as of the loop's clock.
func (l *Loop) Snapshot(v model.View) *model.Snapshot {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.mirror.Snapshot(l.withClock(v))
}

// Seconds yields the window's seconds with demand. Sources wait while it is ranged over.
func (l *Loop) Seconds(v model.View) iter.Seq[model.Second] {
	return func(yield func(model.Second) bool) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.mirror.Seconds(l.withClock(v))(yield)
	}
}

// Find traces a request ID or an error text.
func (l *Loop) Find(text string, p model.Privacy) []model.Match {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.mirror.Find(text, p)
}
