package trail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/model"
)

const (
	stdinPath   = "-"
	maxReaders  = 8  // beyond this the mirror is the bottleneck, and each costs memory
	maxWarnings = 20 // about damage, over all files
)

// Options adjust ReadFiles.
type Options struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress, if not nil, is told often how many bytes of the files have been read.
	// Total is 0 when it is not known. Calls do not overlap.
	Progress func(done, total int64)
}

// input is one file to read, and then what came of it.
type input struct {
	path  string
	size  int64 // -1 if not known
	found bool  // in a folder, and so perhaps unrelated
	tally *tally
}

// ReadFiles reads files, folders and, for "-", standard input, several files at a time, as
// [Read] does. Calls of emit do not overlap. Unrelated files in a folder are skipped.
// It fails if a path does not exist or nothing at all could be read.
func ReadFiles(ctx context.Context, paths []string, options Options, emit func(model.Batch) error) error {
	inputs, err := listInputs(ctx, paths)
	if err != nil {
		return err
	}
	r := &fileReader{options: options, emit: emit, total: totalSize(inputs)}
	finished := make(chan error, 1)
	go func() { finished <- r.readAll(ctx, inputs) }()
	select {
	case err = <-finished:
	case <-ctx.Done(): // a read from a pipe cannot be interrupted, so it is left behind
		r.stop()
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	summary, err := summarise(paths, inputs)
	if err != nil {
		return err
	}
	return emit(summary)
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
	return inputs, ctx.Err()
}

// listFolder follows links to files but not to folders, which could form a loop.
func listFolder(ctx context.Context, root string) (inputs []*input) {
	// The separator makes the walk enter a root that is itself a link. Only ctx fails the walk.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			inputs = append(inputs, &input{path: path, tally: failed(err)})
		} else if entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			inputs = append(inputs, &input{path: path, size: info.Size(), found: true})
		}
		return ctx.Err()
	})
	return inputs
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

func failed(err error) *tally { return &tally{familiar: true, unreadable: cause(err).Error()} }

// fileReader lets several files share one emit and one progress count.
type fileReader struct {
	options Options
	total   int64

	mutex   sync.Mutex
	emit    func(model.Batch) error
	done    int64
	stopped bool
}

func (r *fileReader) readAll(ctx context.Context, inputs []*input) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for _, in := range inputs {
		if in.tally == nil && ctx.Err() == nil {
			group.Go(func() error { return r.readOne(ctx, in) })
		}
	}
	return group.Wait()
}

func (r *fileReader) readOne(ctx context.Context, in *input) (err error) {
	source := &watchedReader{ctx: ctx, source: r.options.Stdin}
	if r.options.Progress != nil {
		source.progress = r.advance
	}
	if in.path != stdinPath {
		file, err := os.Open(in.path)
		if err != nil {
			in.tally = failed(err)
			return nil
		}
		defer file.Close()
		source.source = file
	} else if source.source == nil {
		source.source = strings.NewReader("")
	}
	in.tally, err = read(in.path, source, r.send)
	return err
}

func (r *fileReader) send(b model.Batch) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.stopped {
		return context.Canceled
	}
	return r.emit(b)
}

func (r *fileReader) advance(bytes int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.done += int64(bytes); !r.stopped {
		r.options.Progress(r.done, r.total)
	}
}

func (r *fileReader) stop() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.stopped = true
}
