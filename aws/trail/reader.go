package trail

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/scan"
)

// maxReaders is how many files are read at once. Beyond this the model is the bottleneck, and each costs memory.
const maxReaders = 8

// A zip bomb is an archive whose members hold no record. MaxBarrenMembers bounds the work spent on such members,
// each of which counts as at least leastMemberCost, for opening it.
const (
	maxBarrenMembers = 512 << 20
	leastMemberCost  = 8 << 10
)

var (
	errTooManyLayers = fmt.Errorf("it is nested in more than the limit of %d archives. Unpack them, and name the folder", scan.MaxEnvelopes)
	errEmptyArchive  = errors.New("it is an archive with no files")
	errArchiveCutOff = errors.New("the archive is cut off. Download or copy it again")
	errBarrenArchive = fmt.Errorf("headroom stopped after %d MiB of files in the archive that hold no record. Unpack it, and name only the files with records",
		maxBarrenMembers>>20)
)

// reader reads files of any format on the cores that it has.
type reader struct {
	out *outlet
	// busy has an entry for each goroutine that reads a file.
	busy chan struct{}
}

func newReader(out *outlet) *reader {
	return &reader{out: out, busy: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxReaders))}
}

func (r *reader) spareCores() int { return cap(r.busy) - len(r.busy) }

// inTurn runs work on a core of its own, once one is spare.
func (r *reader) inTurn(group *sync.WaitGroup, work func()) {
	r.busy <- struct{}{}
	r.start(group, work)
}

// alongside runs work on a spare core if there is one, and otherwise at once.
func (r *reader) alongside(group *sync.WaitGroup, work func()) {
	select {
	case r.busy <- struct{}{}:
		r.start(group, work)
	default:
		work()
	}
}

// start runs work on a core that has been taken, and then gives that back.
func (r *reader) start(group *sync.WaitGroup, work func()) {
	group.Go(func() {
		defer func() { <-r.busy }()
		work()
	})
}

// nesting says how a file lies in archives. The zero value is in none.
type nesting struct {
	layers int
	barren *atomic.Int64 // the cost of the outermost archive's members that held no record
}

func (n nesting) givenUp() bool { return n.barren.Load() > maxBarrenMembers }

// read sends a file's calls, and returns its result. Whole, if not nil, has the same bytes as source.
func (r *reader) read(in *input, source io.Reader, whole *io.SectionReader, within nesting) (read *result) {
	defer func() { // for the decoders of archives and of gzip's header; scan contains those of records
		if recover() != nil {
			read = failed(scan.ErrPanic)
		}
	}()
	stream := scan.Open(source)
	defer stream.Close()
	if stream.IsZip() || stream.IsTar() {
		return r.readArchive(in, stream, whole, within)
	}
	file := decode.File{Name: in.path, Mark: crc32.Update(in.number, crc32.IEEETable, []byte(in.path))}
	decoder := decode.ForFile(file, r.out.send)
	report := stream.Scan(decoder, r.spareCores)
	contents, times := decoder.Finish()
	if read = newResult(contents, report); read.isPart() {
		read.part = &times
	} else {
		r.out.sendAll(read.prove(&times))
	}
	return read
}

// readArchive reads each member as a file in a folder. The archive has a result only if there is a fault of its own to report.
func (r *reader) readArchive(in *input, stream *scan.Stream, whole *io.SectionReader, within nesting) *result {
	if within.layers >= scan.MaxEnvelopes {
		return failed(errTooManyLayers)
	}
	inner := nesting{within.layers + 1, cmp.Or(within.barren, new(atomic.Int64))}
	err := r.readMembers(in, stream, whole, inner)
	switch {
	case errors.Is(err, errDocument):
		return passedOver(err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		if last := len(in.members) - 1; last >= 0 && in.members[last].result != nil && in.members[last].result.report.CutOff {
			return nil // that member says so
		}
		return failed(errArchiveCutOff)
	case err != nil:
		return failed(err)
	case within.layers == 0 && inner.givenUp():
		return failed(errBarrenArchive)
	case len(in.members) == 0:
		return passedOver(errEmptyArchive)
	}
	return nil
}

func (r *reader) readMembers(archive *input, stream *scan.Stream, whole *io.SectionReader, within nesting) error {
	var group sync.WaitGroup
	defer group.Wait()
	return eachMember(stream, whole, func(m member) bool {
		if m.open == nil {
			within.barren.Add(leastMemberCost)
		} else {
			in := &input{path: archive.path + "/" + m.name, number: archive.number, found: true}
			archive.members = append(archive.members, in)
			if read := func() { in.result = r.readMember(in, m, within) }; m.detached {
				r.alongside(&group, read)
			} else {
				read()
			}
		}
		return r.out.ctx.Err() == nil && !within.givenUp()
	})
}

func (r *reader) readMember(in *input, m member, within nesting) *result {
	content, err := m.open()
	if err != nil {
		return failed(err)
	}
	defer content.Close()
	read := r.read(in, &watchedReader{ctx: r.out.ctx, source: content}, nil, within)
	if read == nil {
		within.barren.Add(leastMemberCost)
	} else if read.contents.Found == 0 {
		within.barren.Add(max(read.report.Size, leastMemberCost))
	}
	return read
}
