package trail

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/headroom/headroom/model"
)

// Options adjust ReadFiles.
type Options struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress, if not nil, is told often how many bytes of the files have been read.
	// Total is 0 when it is not known. Calls do not overlap.
	Progress func(done, total int64)
}

// progressOf returns what reports the progress through so many bytes, or nil.
func (o Options) progressOf(total int64) func(done int64) {
	if o.Progress == nil {
		return nil
	}
	return func(done int64) {
		if total > 0 {
			done = min(done, total) // the start of a zip is read twice
		}
		o.Progress(done, total)
	}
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
	out := newOutlet(ctx, emit, options.progressOf(totalSize(inputs)))
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		readAll(newReader(out), inputs, options.Stdin)
		out.sendAll(judgeParts(withResults(inputs)))
	}()
	select {
	case <-finished:
	case <-out.ctx.Done(): // a read from a pipe cannot be interrupted, so it is left behind
	}
	if err := out.close(); err != nil {
		return err
	}
	last, err := summarise(withResults(inputs), (*input).name).ofPaths(paths)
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
		in.number = uint32(i)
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

func readAll(r *reader, inputs []*input, stdin io.Reader) {
	var group sync.WaitGroup
	for _, in := range inputs {
		if in.result == nil && r.out.ctx.Err() == nil {
			r.inTurn(&group, func() { in.result = readPath(r, in, stdin) })
		}
	}
	group.Wait()
}

func readPath(r *reader, in *input, stdin io.Reader) *result {
	source := &watchedReader{ctx: r.out.ctx, source: stdin, progress: r.out.advance}
	var whole *io.SectionReader
	if in.path != stdinPath {
		file, err := os.Open(in.path)
		if err != nil {
			return failed(cause(err))
		}
		defer file.Close()
		if source.source = file; in.size >= 0 {
			whole = io.NewSectionReader(watchedFile{file, r.out.advance}, 0, in.size)
		}
	} else if stdin == nil {
		source.source = strings.NewReader("")
	}
	return r.read(in, source, whole, nesting{})
}
