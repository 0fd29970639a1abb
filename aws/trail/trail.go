// Package trail reads ECS calls from whatever was saved of CloudTrail, EventBridge, CloudWatch
// or the SDKs' client-side monitoring, and from headroom's own recordings.
//
// Formats are told apart by content, never by name. Input is streamed, and a damaged record
// is counted, named with its place and passed over. The package makes no network call.
//
// This package deals with files, folders and archives, and with what to say of them. Each package below imports only those after it:
// scan (bytes to records), decode (records to calls), recording (its notes), record (what one record means),
// and then caller, fields and printed.
package trail

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/headroom/headroom/aws/trail/internal/decode"
	"github.com/headroom/headroom/aws/trail/internal/scan"
	"github.com/headroom/headroom/model"
)

// Read sends the contents of one stream, of any format and compressed or not, to emit, which must
// not keep a batch's slices. Calls of emit do not overlap. Batches of records are Partial: a recording
// shows what was read by its notes, and any other file by the Extents that follow its records.
//
// Damage is reported in Input.Malformed and in warnings that begin with name.
// An error comes from ctx, r or emit; what was read before it has been sent.
func Read(ctx context.Context, name string, r io.Reader, emit func(model.Batch) error) error {
	return readStream(ctx, name, r, false, emit)
}

// ReadFound is [Read] for a file that nobody named. It is read as one in a folder is, and so may be skipped as unrelated.
func ReadFound(ctx context.Context, name string, r io.Reader, emit func(model.Batch) error) error {
	return readStream(ctx, name, r, true, emit)
}

func readStream(ctx context.Context, name string, r io.Reader, found bool, emit func(model.Batch) error) error {
	out, in := newOutlet(ctx, emit, nil), &input{path: name, found: found}
	reading, source := newReader(out), &watchedReader{ctx: out.ctx, source: r}
	var group sync.WaitGroup
	reading.inTurn(&group, func() { in.result = reading.read(in, source, nil, nesting{}) })
	group.Wait()
	read := withResults([]*input{in})
	out.sendAll(judgeParts(read))
	if err := out.close(); err != nil {
		return err
	}
	if source.err != nil {
		return fmt.Errorf("cannot read %s: %w", name, source.err)
	}
	s := summarise(read, func(file *input) string {
		if found { // thousands may be read one by one, and each would repeat the caveat under its own name
			return "An export"
		}
		return file.name()
	})
	if len(in.members) == 0 && in.unrelated() { // it may be all that there is, so say why
		s.batch.Warnings = []string{fmt.Sprintf("Skipped %s: %s.", in.name(), whyNotRead(in.result))}
	}
	if found && slices.ContainsFunc(read, (*input).lacksRows) { // the time next to it would pass for idle
		s.batch.Input.Malformed++
		s.warn("headroom cannot add up the pages of an export in S3. Copy them to a folder, and read that folder.")
	}
	if len(s.batch.Warnings) == 0 {
		return nil
	}
	return emit(s.batch)
}

// Decode reads one message: a CloudTrail record, an EventBridge event, bare or in SNS, or a
// client-side monitoring datagram, whose call has no account. Every event from ECS gives a call,
// and so does another service's call that was throttled or lies on the path of a launch.
// Input.Malformed counts damage to a message of a known shape. The batch does not refer to message.
func Decode(message []byte) model.Batch {
	decoder := decode.ForMessage()
	report := scan.Message(string(message), decoder)
	batch := decoder.Batch()
	if report.Familiar {
		batch.Input.Malformed = report.Malformed
	}
	return batch
}
