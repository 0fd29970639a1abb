package cli

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/ui"
)

// stage holds the run that the console shows, and puts others in its place. One is followed at a time,
// so that two never share a recording, a queue or a port. It is safe for concurrent use.
type stage struct {
	// ctx ends when the console should, which a run that cannot be recorded also brings about.
	ctx      context.Context
	end      context.CancelFunc
	env      environment
	settings settings
	subject  atomic.Pointer[ui.Subject]

	changing sync.Mutex
	stop     func() error // the present run's; it returns once that is closed, and says the same if called again
}

// onStage gives use a stage that has no run yet, and then closes whichever it has.
func onStage(ctx context.Context, env environment, s settings, use func(*stage) error) error {
	st := &stage{env: env, settings: s, stop: func() error { return nil }}
	st.ctx, st.end = context.WithCancel(ctx)
	st.subject.Store(subjectOf(st.ctx, env, s, consoleRun{}))
	err := use(st)
	st.end()
	st.changing.Lock()
	defer st.changing.Unlock()
	return errors.Join(err, st.stop())
}

// Current has no engine until a run has been shown.
func (st *stage) Current() *ui.Subject { return st.subject.Load() }

// show opens a run, and only then stops the one before, so that a failure or the end of ctx changes nothing.
// The context that open is given lasts as long as the run.
func (st *stage) show(ctx context.Context, open func(context.Context) (consoleRun, error)) error {
	st.changing.Lock()
	defer st.changing.Unlock()
	life, cancel := context.WithCancel(st.ctx)
	outliveCtx := context.AfterFunc(ctx, cancel)
	run, err := open(life)
	if outliveCtx(); err != nil || ctx.Err() != nil || life.Err() != nil {
		err = cmp.Or(ctx.Err(), life.Err(), err)
	} else {
		err = st.stop()
	}
	if err != nil {
		cancel()
		return err
	}
	st.start(life, cancel, run)
	return nil
}

func (st *stage) start(life context.Context, cancel context.CancelFunc, run consoleRun) {
	st.subject.Store(subjectOf(life, st.env, st.settings, run))
	closed := make(chan error, 1)
	go func() {
		err := run.follow(life, func(shown context.Context) error {
			<-shown.Done()
			cancel()
			return nil
		})
		if err != nil {
			st.end()
		}
		closed <- err
	}()
	st.stop = sync.OnceValue(func() error {
		cancel()
		return <-closed
	})
}

// nothingToFollow is [consoleRun.follow] for data that has all been read.
func nothingToFollow(ctx context.Context, shown func(context.Context) error) error { return shown(ctx) }
