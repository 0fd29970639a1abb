package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

const (
	// leadIn is read on either side of a window: the minute before sets the buckets' levels,
	// and the minute after has the first events of tasks that were created inside it.
	leadIn = 60
	// chunkSize is how many bytes of blocks one core unzips at a time.
	chunkSize = 128 << 10
)

// selection says what to read.
type selection struct {
	Targets []model.Target
	Window  model.Span // a zero end is open
	// MostCalls, if set, stops the read after about so many. The newest hours are read first.
	MostCalls int
}

// proof is what one feed of one run read whole of an account and Region, as far as its blocks are all there.
type proof struct {
	Target model.Target
	Shows  model.Shows
	At     time.Time // when the feed last said so
	source uint64
	writer uint64
	wrote  int64    // when its writer's newest block of any kind was written
	served int      // how many accounts and Regions the feed spoke for
	read   coverage // within the window
	// fromLeadIn also has the minute before it. A queue goes on from where its last run ended, which may be there.
	fromLeadIn span.Set
}

// whole reports whether the feed saw all calls. One that sees only some stands in for no other.
func (p proof) whole() bool {
	return p.Shows&(model.ShowsCalls|model.NoReads|model.OptIn) == model.ShowsCalls
}

// findings are what a read has learned besides its batches.
type findings struct {
	Proofs   []proof
	Damaged  []string // files
	CutShort bool     // by MostCalls
}

// Warnings says what could not be read, if anything.
func (f findings) Warnings() []string {
	switch {
	case len(f.Damaged) > 0:
		return []string{fmt.Sprintf("A file of the history is cut short or damaged (%s). headroom reads that time again, or shows it as a gap if it cannot.", f.Damaged[0])}
	case f.CutShort:
		return []string{"The history has more calls in this window than fit in memory. headroom reads the oldest again, or shows them as a gap. A shorter window avoids this."}
	}
	return nil
}

// reader is one call of read.
type reader struct {
	findings
	window     span.Interval
	callsLeft  int
	decoders   *errgroup.Group
	emit       func(model.Batch) error
	emitting   sync.Mutex
	quotasSent map[model.Target]bool
	lastHeard  map[uint64]int64 // by writer
	lastWrote  map[uint64]int64 // likewise
}

// read streams a window of the history to emit as saved data: calls and totals, and then notes of
// what was read whole. Calls of emit do not overlap. An error comes from ctx or emit.
func (s *Store) read(ctx context.Context, q selection, emit func(model.Batch) error) (findings, error) {
	r := &reader{
		window: span.Interval{From: max(0, q.Window.From.Unix()), To: math.MaxInt64 - leadIn}, callsLeft: cmp.Or(q.MostCalls, math.MaxInt),
		emit: emit, quotasSent: map[model.Target]bool{}, lastHeard: map[uint64]int64{}, lastWrote: map[uint64]int64{},
	}
	if !q.Window.To.IsZero() {
		r.window.To = q.Window.To.Unix()
	}
	r.window.From = max(r.window.From, s.kept().From)
	files := s.files(q.Targets, r.wide())
	places := slices.SortedFunc(maps.Keys(files), func(a, b place) int { return cmp.Compare(b.hour.From, a.hour.From) })

	var decoding context.Context
	r.decoders, decoding = errgroup.WithContext(ctx)
	r.decoders.SetLimit(runtime.GOMAXPROCS(0))
	for _, at := range places {
		if r.CutShort || decoding.Err() != nil {
			break
		}
		r.readPlace(decoding, at, files[at])
	}
	if err := cmp.Or(r.decoders.Wait(), ctx.Err()); err != nil {
		return findings{}, err
	}
	for i, p := range r.Proofs {
		r.Proofs[i].wrote = r.lastWrote[p.writer]
		for _, note := range p.read.notes(model.Feed{Target: p.Target, Shows: p.Shows}) {
			if err := emit(note); err != nil {
				return findings{}, err
			}
		}
	}
	return r.findings, nil
}

func (r *reader) wide() span.Interval {
	return span.Interval{From: r.window.From - leadIn, To: r.window.To + leadIn}
}

// files lists each place's files in the order in which any one writer uses them.
func (s *Store) files(targets []model.Target, within span.Interval) map[place][]string {
	files := map[place][]string{}
	for _, t := range targets {
		if !storable(t) {
			continue
		}
		entries, _ := os.ReadDir(s.folder(t)) // what cannot be listed proves nothing, and writing there will say why
		for _, entry := range entries {
			if hour, ok := hourIn(entry.Name()); ok && !hour.Clip(within).Empty() {
				files[place{t, hour}] = append(files[place{t, hour}], filepath.Join(s.folder(t), entry.Name()))
			}
		}
	}
	return files
}

// readPlace has the data of one account, Region and hour decoded, and takes each writer's last coverage
// that follows no missing block.
func (r *reader) readPlace(ctx context.Context, at place, paths []string) {
	next, latest := map[uint64]uint32{}, map[uint64]block{}
	var chunk []byte
	decode := func() {
		if data := chunk; len(data) > 0 {
			r.decoders.Go(func() error { return trail.Read(ctx, "history", bytes.NewReader(data), r.send) })
		}
		chunk = nil
	}
	for _, path := range paths {
		for _, b := range r.blocksOf(path) {
			r.lastWrote[b.Writer] = max(r.lastWrote[b.Writer], b.Written)
			wanted := !b.Coverage && !b.interval().Clip(r.wide()).Empty()
			if r.CutShort = r.CutShort || (wanted && r.callsLeft < int(b.Count)); r.CutShort {
				break
			}
			if b.Serial == next[b.Writer] {
				if next[b.Writer]++; b.Coverage {
					latest[b.Writer] = block{b.label, bytes.Clone(b.data)}
				}
			}
			if wanted {
				r.callsLeft -= int(b.Count)
				if chunk = append(chunk, b.data...); len(chunk) >= chunkSize {
					decode()
				}
			}
		}
	}
	decode()
	for _, b := range latest {
		r.takeProof(ctx, at, b)
	}
}

func (r *reader) blocksOf(path string) []block {
	if r.CutShort {
		return nil
	}
	file, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // another process has just trimmed it
	}
	blocks, damaged := blocksIn(file)
	if damaged {
		// A file that has grown since was in the middle of another process's append.
		info, err := os.Stat(path)
		damaged = err == nil && info.Size() == int64(len(file))
	}
	if damaged || err != nil {
		r.Damaged = append(r.Damaged, path)
	}
	return blocks
}

func (r *reader) takeProof(ctx context.Context, at place, b block) {
	// A tail goes over an hour's last minutes again in the next hour, which has been read before this one.
	r.lastHeard[b.Writer] = max(r.lastHeard[b.Writer], b.Written)
	p := proof{Target: at.target, At: moment(r.lastHeard[b.Writer]), source: b.Source, writer: b.Writer, served: int(b.Count), read: coverage{}}
	err := trail.Read(ctx, "history", bytes.NewReader(b.data), func(note model.Batch) error {
		if note.Feed.Target == at.target {
			p.Shows = note.Feed.Shows
			p.read.add(note)
		}
		return nil
	})
	p.fromLeadIn = p.read[everyAction].Clip(span.New(r.wide().From, r.window.To).Clip(at.hour))
	if p.read = p.read.clip(r.window.Clip(at.hour)); err == nil && len(p.read)+len(p.fromLeadIn) > 0 {
		r.Proofs = append(r.Proofs, p)
	}
}

// send passes on a batch of data, with only the first quotas that are found of each target.
func (r *reader) send(b model.Batch) error {
	r.emitting.Lock()
	defer r.emitting.Unlock()
	b.Covered = model.Span{} // only from a chunk's first record to its last; a recording would keep it as proof
	if b.Quotas != nil {
		if r.quotasSent[b.Feed.Target] {
			b.Quotas = nil
		}
		r.quotasSent[b.Feed.Target] = true
	}
	if b.Input == (model.Input{}) && b.Quotas == nil && len(b.Calls)+len(b.Usage)+len(b.VCPUs)+len(b.Warnings) == 0 {
		return nil // the note that opens each block
	}
	return r.emit(b)
}

// start returns the earliest time that the history has of some targets, or zero.
func (s *Store) start(targets []model.Target) time.Time {
	kept := s.kept()
	files := s.files(targets, kept)
	var extent span.Interval
	for _, at := range slices.SortedFunc(maps.Keys(files), func(a, b place) int { return cmp.Compare(a.hour.From, b.hour.From) }) {
		if !extent.Empty() && extent.From <= at.hour.From {
			break
		}
		for _, b := range new(reader).blocksOf(files[at][0]) {
			extent = extent.Join(b.interval().Clip(kept))
		}
	}
	if extent.Empty() {
		return time.Time{}
	}
	return moment(extent.From)
}
