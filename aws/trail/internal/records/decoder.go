// Package records turns one record, event or row into calls, and calls back into the lines of a
// recording. It knows what AWS's members mean, and nothing of files or of where a record lies in one.
//
// Strings are decoded without a copy, so whatever outlives a record's text is first copied out of it ("owned").
package records

import (
	"fmt"
	"time"

	"github.com/headroom/headroom/aws/trail/internal/caller"
	"github.com/headroom/headroom/aws/trail/internal/extent"
	"github.com/headroom/headroom/aws/trail/internal/printed"
	"github.com/headroom/headroom/model"
)

// batchSize is how many calls are sent at once, and longestBatch how many may gather while emit is Occupied.
const batchSize, longestBatch = 512, 1024

// Decoder turns the records of one stream into batches. What it sends shares no memory with the text that it is given.
type Decoder struct {
	Contents
	// Occupied, if set, reports whether emit would have to wait its turn. Reading on then keeps the core at work.
	Occupied func() bool
	// File marks the calls that have no ID. Nothing else tells them from another file's copies.
	File uint32

	*cache
	name string
	// emit is nil when the whole result is to stay in batch.
	emit func(model.Batch) error
	err  error // from emit; it ends the reading

	batch   model.Batch
	covered extent.Range // of the records in batch
	extents extent.Log
	target  model.Target // of the last record, copied out of its text
	// recorded says that the stream has a note, so it is a recording, which proves time only by its notes.
	recorded bool

	// undecided are the calls of rows that wait to see whether the stream has error codes.
	undecided      []model.Call
	seenErrorCodes bool
	// A row has been of a schema that gives errors a code; one has failed and has none.
	seenOutcomes, lostErrorCodes bool

	// A fork holds its batches until it is joined, and is of no use if a row's outcome hung on other rows.
	forked, unsettled bool
	held              []model.Batch
}

// NewDecoder returns a Decoder for the file of that name. Emit must not keep a batch's slices.
// The caller ends with Finish.
func NewDecoder(name string, emit func(model.Batch) error) *Decoder {
	d := &Decoder{name: name, emit: emit, cache: takeCache()}
	d.batch.Calls = takeCalls()
	return d
}

// NewMessageDecoder returns a Decoder for one message of a live feed. The caller ends with Batch.
func NewMessageDecoder() *Decoder { return &Decoder{cache: takeCache()} }

// Err returns the first error from emit.
func (d *Decoder) Err() error { return d.err }

// Batch returns all that was in the message.
func (d *Decoder) Batch() model.Batch {
	d.decideOutcomes()
	d.release()
	d.batch.Covered = d.covered.Span()
	return d.batch
}

// Finish sends what is left, and returns the times of the records that show what was read.
func (d *Decoder) Finish() *extent.Log {
	d.decideOutcomes()
	d.flush()
	d.release()
	giveCalls(d.batch.Calls)
	var times extent.Log // a copy lets the decoder go
	if !d.recorded {
		times = d.extents
	}
	return &times
}

// count notes a record that gives no call, and keeps the source. Its time, if not zero, shows what the input covers.
func (d *Decoder) count(source string, target model.Target, when time.Time) {
	d.cover(target, when)
	d.addSource(source, 1)
}

func (d *Decoder) cover(target model.Target, when time.Time) {
	d.Found++
	d.batch.Input.Records++
	if !when.IsZero() {
		d.covered.Add(when.Unix())
		if target != d.target {
			d.target = model.Target{Account: d.intern(target.Account), Region: d.intern(target.Region)}
		}
		d.extents.Add(d.target, when.Unix())
	}
}

// keep takes the result of a conversion.
func (d *Decoder) keep(call model.Call, err error) error {
	if d.Familiar = true; err == nil {
		d.ownNames(&call)
		d.countCall(&call, call.Service+awsDomain)
		d.add(&call)
	}
	return err
}

// countCall counts the record of a call whose names are already the decoder's, and copies the rest out of the text.
func (d *Decoder) countCall(call *model.Call, source string) {
	if d.ownDetails(call); call.EventID == "" && call.RequestID == "" {
		call.File = d.File
	}
	if d.cover(call.Target, call.Time); call.Service == "" {
		d.Kept++
	} else {
		d.addSource(source, 1)
	}
}

func (d *Decoder) add(call *model.Call) {
	d.batch.Calls = append(d.batch.Calls, *call)
	d.flushIfFull()
}

func (d *Decoder) flushIfFull() {
	if n := len(d.batch.Calls); n >= longestBatch || n >= batchSize && (d.Occupied == nil || !d.Occupied()) {
		d.flush()
	}
}

// flush sends what has been collected.
func (d *Decoder) flush() {
	if d.emit == nil && !d.forked || d.batch.Input.Records == 0 && len(d.batch.Calls)+len(d.batch.Usage) == 0 {
		return
	}
	d.batch.Partial, d.batch.Covered = true, d.covered.Span()
	d.send(d.batch)
	d.batch, d.covered = model.Batch{Calls: d.batch.Calls[:0]}, extent.Range{}
	if d.forked {
		d.batch.Calls = takeCalls()
	}
}

func (d *Decoder) send(b model.Batch) {
	if d.forked {
		d.held = append(d.held, b)
	} else if d.err == nil && d.emit != nil {
		defer markEmitPanic()
		d.err = d.emit(b)
	}
}

// emitPanic is a panic of emit. It is no record's fault, and what emit was changing can no longer be trusted.
type emitPanic struct{ value any }

func (p emitPanic) Error() string { return fmt.Sprint(p.value) }

func markEmitPanic() {
	if value := recover(); value != nil {
		panic(emitPanic{value})
	}
}

// Survive takes the result of recover, and reports whether decoding panicked. It passes on a panic of emit.
func Survive(recovered any) bool {
	if _, fatal := recovered.(emitPanic); fatal {
		panic(recovered)
	}
	return recovered != nil
}

// addRecord adds a record's call, which it makes in its place since calls are large.
func (d *Decoder) addRecord(time string, who *caller.Actor, what *operation, how *details) error {
	d.Familiar = true
	when, precise, err := printed.Time(time)
	if d.passOver(when, who, what, how) { // one with no time still counts as read
		return nil
	} else if err != nil {
		return err
	}
	// The batch takes it only once it is whole, so that neither an error nor a panic leaves half a call.
	calls := append(d.batch.Calls, model.Call{Time: when, Precise: precise}) //nolint:gocritic // see above
	if err = d.fill(&calls[len(calls)-1], who, what, how); err == nil {
		d.batch.Calls = calls
	}
	d.flushIfFull()
	return err
}

// passOver counts a record that gives no call, and reports whether this is one.
func (d *Decoder) passOver(when time.Time, who *caller.Actor, what *operation, how *details) bool {
	if what.matters && !how.repeatsCall() {
		return false
	}
	d.count(what.source, how.target(who, what), when)
	return true
}

// fill completes a call that has its time, and counts its record. The call shares the names
// in who and what, and the account in how, so those must not lie in the text.
func (d *Decoder) fill(call *model.Call, who *caller.Actor, what *operation, how *details) error {
	if err := how.fill(call, who, what); err != nil {
		return err
	}
	if x := how.Extra; x != nil && (x.Caller != nil || x.Session != nil || x.Client != nil) {
		d.ownNames(call)
	}
	d.countCall(call, what.source)
	return nil
}
