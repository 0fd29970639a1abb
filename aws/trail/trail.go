// Package trail reads ECS calls from whatever was saved of CloudTrail, EventBridge, CloudWatch
// or the SDKs' client-side monitoring, and writes recordings that it can read back.
//
// Formats are told apart by content, never by name. Input is streamed, and a damaged record
// is counted, named with its place and passed over. The package makes no network call.
package trail

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/headroom/headroom/model"
)

// localAccount stands in for the account of saved client-side monitoring.
const localAccount = "local"

// Read sends the contents of one stream, of any format and gzipped or not, to emit, which must
// not keep a batch's slices. Damage is reported in Input.Malformed and in warnings that begin
// with name. An error comes from ctx, r or emit; what was read before it has been sent.
func Read(ctx context.Context, name string, r io.Reader, emit func(model.Batch) error) error {
	source := &watchedReader{ctx: ctx, source: r}
	t, err := read(name, source, emit)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if source.err != nil {
		return fmt.Errorf("read %s: %w", name, source.err)
	}
	malformed, warnings := t.losses(name)
	if warnings = append(warnings, t.caveats...); len(warnings) == 0 {
		return nil
	}
	return emit(model.Batch{Input: model.Input{Malformed: malformed}, Warnings: warnings})
}

// spare is what one stream's collector hands on to the next.
type spare struct {
	calls [batchSize]model.Call
	names map[string]string
}

var spares = sync.Pool{New: func() any { return &spare{names: map[string]string{}} }}

func read(name string, r io.Reader, emit func(model.Batch) error) (*tally, error) {
	c := newCollector(name, emit)
	reused := spares.Get().(*spare)
	defer spares.Put(reused)
	c.localAccount, c.batch.Calls, c.names = localAccount, reused.calls[:0], reused.names
	c.stream(r)
	c.decideOutcomes()
	c.flush()
	t := c.tally // a copy, so that the collector and its window can be freed
	return &t, c.err
}

// Decode reads one message: a CloudTrail record, an EventBridge event, bare or in SNS, or a
// client-side monitoring datagram, whose call has no account. Every event from ECS gives a call,
// so a batch with none means that the message is another service's or cannot be read.
// Input.Malformed counts damage to a message of a known shape. The batch does not refer to message.
func Decode(message []byte) model.Batch {
	c := newCollector("", nil)
	c.outer = textWindow(string(message))
	c.split(c.outer)
	c.decideOutcomes()
	if c.familiar || c.found > 0 {
		c.batch.Input.Malformed = c.malformed
	}
	return c.batch
}

// watchedReader stops with its context, reports progress, and remembers a failure
// of the source so that it can be told from damaged content.
type watchedReader struct {
	ctx      context.Context
	source   io.Reader
	progress func(bytes int)
	err      error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	if err != nil && err != io.EOF {
		r.err = err
	}
	if r.progress != nil {
		r.progress(n)
	}
	return n, err
}
