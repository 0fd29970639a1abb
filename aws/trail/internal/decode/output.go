package decode

import (
	"sync"
	"time"

	"github.com/headroom/headroom/model"
)

// batchSize is how many calls are sent at once.
const batchSize = 512

var callLists = sync.Pool{New: func() any { return new([batchSize]model.Call) }}

func takeCalls() []model.Call { return callLists.Get().(*[batchSize]model.Call)[:0] }

func giveCalls(calls []model.Call) {
	if cap(calls) == batchSize {
		callLists.Put((*[batchSize]model.Call)(calls[:batchSize]))
	}
}

// output gathers calls into batches, and counts what it is given. It keeps the strings that it is given.
type output struct {
	// emit is nil when the whole result is to stay in batch.
	emit func(model.Batch) error
	// keepsCalls says that emit holds on to a batch's calls, so that the next needs a list of its own.
	keepsCalls bool
	err        error // from emit; it ends the reading

	batch    model.Batch
	covered  timeRange // of the records in batch
	contents Contents
	times    Times
}

func newOutput(emit func(model.Batch) error) output {
	return output{emit: emit, batch: model.Batch{Calls: takeCalls()}}
}

// countRecord counts one record. Its time, if not zero, shows that the target's calls were being read then.
func (o *output) countRecord(target model.Target, when time.Time) {
	o.contents.Found++
	o.batch.Input.Records++
	if !when.IsZero() {
		o.covered.add(when.Unix())
		o.times.add(target, when.Unix())
	}
}

// addDescribed counts and adds a call that shows nothing of the time around it.
func (o *output) addDescribed(call *model.Call) {
	o.countRecord(call.Target, time.Time{})
	o.contents.Kept++
	o.covered.add(call.Time.Unix())
	o.add(call)
}

// add takes a call whose record has been counted.
func (o *output) add(call *model.Call) {
	o.batch.Calls = append(o.batch.Calls, *call)
	o.flushIfFull()
}

// addUsage counts and sends one series of CloudWatch's counts.
func (o *output) addUsage(usage []model.Usage) {
	o.contents.Found++
	o.contents.Kept += len(usage)
	o.batch.Usage = append(o.batch.Usage, usage...)
	o.flush()
}

// addNote sends a recorded note as a batch of its own, in its turn.
func (o *output) addNote(note model.Batch) {
	o.contents.Found++
	o.contents.Kept += len(note.Usage)
	o.contents.Warnings = withNew(o.contents.Warnings, note.Warnings)
	note.Warnings = nil
	o.flush()
	o.send(note)
}

func (o *output) flushIfFull() {
	if len(o.batch.Calls) >= batchSize {
		o.flush()
	}
}

// flush sends what has been gathered.
func (o *output) flush() {
	if o.emit == nil || o.batch.Input.Records == 0 && len(o.batch.Calls)+len(o.batch.Usage) == 0 {
		return
	}
	o.batch.Partial, o.batch.Covered = true, o.covered.span()
	o.send(o.batch)
	o.batch, o.covered = model.Batch{Calls: o.batch.Calls[:0]}, timeRange{}
	if o.keepsCalls {
		o.batch.Calls = takeCalls()
	}
}

func (o *output) send(b model.Batch) {
	if o.err == nil && o.emit != nil {
		o.err = o.emit(b)
	}
}

// close sends what is left.
func (o *output) close() {
	o.flush()
	giveCalls(o.batch.Calls)
}
