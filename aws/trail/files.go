package trail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/model"
)

const stdinPath = "-"

// Options adjust ReadFiles.
type Options struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress, if not nil, is told often how many bytes of the files have been read.
	// Total is 0 when it is not known. Calls do not overlap.
	Progress func(done, total int64)
}

// ReadFiles reads files, folders and, for "-", standard input, several files at a time, as
// [Read] does. Calls of emit do not overlap. Unrelated files in a folder or an archive are skipped.
// Links in a folder are followed, and what several lead to is read once.
// It fails if a path does not exist or nothing at all could be read.
func ReadFiles(ctx context.Context, paths []string, options Options, emit func(model.Batch) error) error {
	inputs, err := listInputs(ctx, paths)
	if err != nil {
		return err
	}
	r := &fileReader{reader: newReader(ctx, emit), options: options, total: totalSize(inputs)}
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		r.readAll(inputs)
		r.judgeParts(files(inputs))
	}()
	select {
	case <-finished:
	case <-r.ctx.Done(): // a read from a pipe cannot be interrupted, so it is left behind
	}
	if err := r.close(); err != nil {
		return err
	}
	last, err := summarise(files(inputs)).ofPaths(paths)
	if err != nil {
		return err
	}
	return emit(last)
}

func listInputs(ctx context.Context, paths []string) ([]*input, error) {
	var inputs []*input
	for _, path := range paths {
		if path == stdinPath {
			if !slices.ContainsFunc(inputs, func(in *input) bool { return in.path == stdinPath }) {
				inputs = append(inputs, &input{path: path, size: -1})
			}
			continue
		}
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot read %s: %w", model.ShowPeople.Text(path), cause(err))
		case info.IsDir():
			inputs = append(inputs, listFolder(ctx, path)...)
		case info.Mode().IsRegular():
			inputs = append(inputs, &input{path: path, size: info.Size()})
		default:
			inputs = append(inputs, &input{path: path, size: -1})
		}
	}
	for i, in := range inputs {
		in.place = uint32(i)
	}
	return inputs, ctx.Err()
}

func totalSize(inputs []*input) (total int64) {
	for _, in := range inputs {
		if in.size < 0 {
			return 0
		}
		total += in.size
	}
	return total
}

// cause strips the operation and path that the os package puts in front of an error.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }

// fileReader lets several files share one progress count.
type fileReader struct {
	*reader
	options Options
	done    atomic.Int64
	total   int64
}

func (r *fileReader) readAll(inputs []*input) {
	var group sync.WaitGroup
	for _, in := range inputs {
		if in.tally == nil && r.ctx.Err() == nil {
			r.busy <- struct{}{}
			group.Go(func() {
				defer func() { <-r.busy }()
				r.readFile(in)
			})
		}
	}
	group.Wait()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.reportProgress()
}

func (r *fileReader) readFile(in *input) {
	source := &watchedReader{ctx: r.ctx, source: r.options.Stdin, progress: r.advance}
	var whole *io.SectionReader
	if in.path != stdinPath {
		file, err := os.Open(in.path)
		if err != nil {
			in.tally = failed(cause(err))
			return
		}
		defer file.Close()
		if source.source = file; in.size >= 0 {
			whole = io.NewSectionReader(watchedFile{file, r.advance}, 0, in.size)
		}
	} else if source.source == nil {
		source.source = strings.NewReader("")
	}
	r.read(in, source, whole)
}

// advance never waits for emit, which would leave a core idle. A later report then has its bytes.
func (r *fileReader) advance(bytes int) {
	if r.done.Add(int64(bytes)); r.mutex.TryLock() {
		defer r.mutex.Unlock()
		r.reportProgress()
	}
}

// reportProgress needs the mutex.
func (r *fileReader) reportProgress() {
	done := r.done.Load()
	if r.total > 0 {
		done = min(done, r.total) // the start of a zip is read twice
	}
	if r.options.Progress != nil && r.ctx.Err() == nil {
		r.options.Progress(done, r.total)
	}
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
