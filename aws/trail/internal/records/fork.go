package records

import "github.com/headroom/headroom/model"

// Forker makes Decoders for later parts of a stream, one after another. Each goroutine uses a copy of its own.
type Forker struct {
	name                     string
	file                     uint32
	familiar, seenErrorCodes bool
	cache                    *cache
}

// Forker reports false while the meaning of what comes next depends on what lies between.
func (d *Decoder) Forker() (Forker, bool) {
	return Forker{name: d.name, file: d.File, familiar: d.Familiar, seenErrorCodes: d.seenErrorCodes}, d.emit != nil && len(d.undecided) == 0
}

// Fork returns a Decoder that holds its batches. The caller ends with Seal, before the next Fork.
func (f *Forker) Fork() *Decoder {
	if f.cache == nil {
		f.cache = takeCache()
	}
	return &Decoder{
		Contents: Contents{Familiar: f.familiar}, File: f.file, cache: f.cache, name: f.name,
		batch: model.Batch{Calls: takeCalls()}, forked: true, seenErrorCodes: f.seenErrorCodes,
	}
}

// Close hands on what the forks have learned.
func (f *Forker) Close() {
	if f.cache != nil {
		f.cache.release()
	}
}

// Seal ends the work of a fork, and reports whether it can be joined.
func (d *Decoder) Seal() bool {
	d.flush()
	giveCalls(d.batch.Calls)
	return !d.unsettled
}

// Join takes in the sealed fork that read the next part of the stream, as if d had read it.
func (d *Decoder) Join(fork *Decoder) {
	d.flush()
	for _, b := range fork.held {
		d.send(b)
		giveCalls(b.Calls)
	}
	d.Add(&fork.Contents)
	d.extents.Join(&fork.extents)
	d.recorded, d.seenErrorCodes = d.recorded || fork.recorded, d.seenErrorCodes || fork.seenErrorCodes
}
