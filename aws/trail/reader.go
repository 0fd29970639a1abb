package trail

import (
	"context"
	"hash/crc32"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/aws/trail/internal/extent"
	"github.com/headroom/headroom/aws/trail/internal/find"
	"github.com/headroom/headroom/aws/trail/internal/records"
	"github.com/headroom/headroom/model"
)

// maxReaders is how many files are read at once. Beyond this the mirror is the bottleneck, and each costs memory.
const maxReaders = 8

// input is one file to read, and then what came of it.
type input struct {
	path  string
	place uint32 // among the inputs, which tells apart two mentions of one path
	size  int64  // -1 if not known
	found bool   // in a folder or an archive, and so perhaps unrelated
	// tally is nil for an archive that was read to its end.
	tally *tally

	within  *archive // the outermost that holds it
	layers  int      // of archives around it
	members []*input
}

// files returns the inputs, with each archive's members in its place.
func files(inputs []*input) (all []*input) {
	for _, in := range inputs {
		if all = append(all, files(in.members)...); in.tally != nil {
			all = append(all, in)
		}
	}
	return all
}

// reader lets several files share the cores and one emit.
type reader struct {
	ctx  context.Context
	fail context.CancelCauseFunc
	// busy has an entry for each goroutine that reads a file.
	busy chan struct{}

	emitting atomic.Bool
	mutex    sync.Mutex
	emit     func(model.Batch) error
}

func newReader(ctx context.Context, emit func(model.Batch) error) *reader {
	r := &reader{emit: emit, busy: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxReaders))}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	return r
}

// close returns the error that ended the reading, if any. Emit is not called afterwards.
func (r *reader) close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	defer r.fail(nil)
	return context.Cause(r.ctx)
}

func (r *reader) send(b model.Batch) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.emitting.Store(true)
	defer r.emitting.Store(false)
	if r.ctx.Err() == nil {
		if err := r.emit(b); err != nil {
			r.fail(err)
		}
	}
	return r.ctx.Err()
}

func (r *reader) spareCores() int { return cap(r.busy) - len(r.busy) }

// alongside runs work on a spare core if there is one, and otherwise at once.
func (r *reader) alongside(group *sync.WaitGroup, work func()) {
	select {
	case r.busy <- struct{}{}:
		group.Go(func() {
			defer func() { <-r.busy }()
			work()
		})
	default:
		work()
	}
}

// read reads a file of any format. Whole, if not nil, has the same bytes as source.
func (r *reader) read(in *input, source io.Reader, whole *io.SectionReader) {
	defer func() { // for the decoders of archives and of gzip's header; find contains those of records
		if records.Survive(recover()) {
			in.tally = failed(find.ErrPanic)
		}
	}()
	stream := find.Open(source)
	defer stream.Close()
	if stream.IsZip() || stream.IsTar() {
		if stream.Unzipped() {
			whole = nil
		}
		r.readArchive(in, stream, whole)
		return
	}
	decoder := records.NewDecoder(in.path, r.send)
	decoder.Occupied, decoder.File = r.emitting.Load, crc32.Update(in.place, crc32.IEEETable, []byte(in.path))
	report := stream.Scan(decoder, r.spareCores)
	times := decoder.Finish()
	if in.tally = newTally(decoder.Contents, report); in.tally.isPart() {
		in.tally.part = times
	} else {
		r.vouch(in.tally, times)
	}
}

// vouch sends the time that a file shows to have been read.
func (r *reader) vouch(t *tally, times *extent.Log) {
	t.vouched = times.Span()
	r.sendAll(times.Batches(t.CutOff))
}

func (r *reader) sendAll(batches []model.Batch) {
	for _, b := range batches {
		_ = r.send(b) // close returns the error
	}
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
