package decode

import (
	"github.com/headroom/headroom/model"
)

// Forker makes Forks for later parts of a stream, one after another. Each goroutine uses a copy of its own.
type Forker struct {
	file           File
	seenErrorCodes bool
	cache          *cache
}

// Forker reports false while the meaning of what comes next depends on what lies between.
func (d *Decoder) Forker() (Forker, bool) {
	return Forker{file: d.file, seenErrorCodes: d.outcomes.seenErrorCodes}, len(d.outcomes.held) == 0
}

// Fork reads one part of a stream ahead of its turn, and holds the batches until they are joined.
type Fork struct {
	Decoder *Decoder
	batches []model.Batch
}

// Fork begins the next part. The caller ends it with Seal, before it asks for another.
func (f *Forker) Fork() *Fork {
	if f.cache == nil {
		f.cache = takeCache()
	}
	fork := new(Fork)
	out := newOutput(func(b model.Batch) error {
		fork.batches = append(fork.batches, b)
		return nil
	})
	out.keepsCalls = true
	fork.Decoder = &Decoder{file: f.file, cache: f.cache, out: out, outcomes: rowOutcomes{seenErrorCodes: f.seenErrorCodes}}
	return fork
}

// Close hands on what the forks have learned.
func (f *Forker) Close() {
	if f.cache != nil {
		f.cache.release()
	}
}

// Seal ends the part, and reports whether it can be joined. It cannot if a row's outcome hung on other rows.
func (f *Fork) Seal() bool {
	f.Decoder.out.close()
	return !f.Decoder.outcomes.everHeld
}

// Join takes in the sealed fork that read the next part of the stream, as if d had read it.
func (d *Decoder) Join(fork *Fork) {
	d.out.flush()
	for _, b := range fork.batches {
		d.out.send(b)
		giveCalls(b.Calls)
	}
	next := fork.Decoder
	d.out.contents.Add(&next.out.contents)
	d.out.times.join(&next.out.times)
	d.recorded = d.recorded || next.recorded
	d.outcomes.seenErrorCodes = d.outcomes.seenErrorCodes || next.outcomes.seenErrorCodes
}
