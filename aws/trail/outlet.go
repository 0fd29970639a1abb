package trail

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/model"
)

// outlet lets several goroutines share one emit, and one count of the bytes that they have read.
type outlet struct {
	ctx  context.Context // is cancelled when emit fails
	fail context.CancelCauseFunc
	done atomic.Int64

	mutex    sync.Mutex
	emit     func(model.Batch) error
	progress func(done int64) // may be nil
}

func newOutlet(ctx context.Context, emit func(model.Batch) error, progress func(done int64)) *outlet {
	o := &outlet{emit: emit, progress: progress}
	o.ctx, o.fail = context.WithCancelCause(ctx)
	return o
}

// emitPanic carries a panic of emit past the readers, which would take it for damage to a record.
type emitPanic struct {
	value any
	stack []byte
}

func (p *emitPanic) Error() string { return fmt.Sprintf("%v\n\n%s", p.value, p.stack) }

func (o *outlet) send(b model.Batch) (err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	defer func() {
		if value := recover(); value != nil {
			o.fail(&emitPanic{value, debug.Stack()})
		}
		err = o.ctx.Err()
	}()
	if o.ctx.Err() == nil {
		if err := o.emit(b); err != nil {
			o.fail(err)
		}
	}
	return nil
}

func (o *outlet) sendAll(batches []model.Batch) {
	for _, b := range batches {
		_ = o.send(b) // close returns the error
	}
}

// advance counts bytes that were read. It never waits for emit, which would leave a core idle; a later report then has them.
func (o *outlet) advance(bytes int) {
	if o.done.Add(int64(bytes)); o.progress != nil && o.mutex.TryLock() {
		defer o.mutex.Unlock()
		o.reportProgress()
	}
}

// reportProgress needs the mutex.
func (o *outlet) reportProgress() {
	if o.progress != nil && o.ctx.Err() == nil {
		o.progress(o.done.Load())
	}
}

// close returns the error that ended the reading, if any. Neither emit nor progress is called afterwards.
// If emit panicked, so does close, since what emit was changing can no longer be trusted.
func (o *outlet) close() error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	defer o.fail(nil)
	o.reportProgress()
	err := context.Cause(o.ctx)
	if fatal, ok := errors.AsType[*emitPanic](err); ok {
		panic(fatal)
	}
	return err
}

// watchedReader stops with its context, reports progress, and remembers a failure
// of the source so that it can be told from damaged content.
type watchedReader struct {
	ctx      context.Context
	source   io.Reader
	progress func(bytes int)
	err      error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	if err != nil && err != io.EOF {
		r.err = err
	}
	if r.progress != nil {
		r.progress(n)
	}
	return n, err
}

type watchedFile struct {
	file     *os.File
	progress func(bytes int)
}

func (f watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	f.progress(n)
	return n, err
}
