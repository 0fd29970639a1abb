package sqs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
)

const (
	// redeliveryMemory is several default visibility timeouts. The model drops what comes again later.
	redeliveryMemory = 2 * time.Minute
	// trialMessages are received one by one from a queue that may have a dead-letter queue.
	trialMessages = 20
)

// queue takes the messages that the receivers bring. It counts and deletes headroom's own, and holds the leftovers.
type queue struct {
	client    client
	session   *conn.Session
	status    *conn.Status
	sender    *conn.Sender
	filter    filter
	follow    bool
	inHistory bool
	settings  queueSettings

	// state is held from a batch's sorting until it is counted, so that no claim overtakes its calls.
	state    sync.Mutex
	received delivery.Delivered // by message ID: one that was left, or not deleted, comes again
	receipts int
	consumed int
	pass     pass
	halted   bool // a leftover has made it unsafe to read on
	progress progress
}

// checkSettings keeps what it had if it cannot read them: reading needs no permission for that.
func (q *queue) checkSettings(ctx context.Context) {
	if settings, err := q.client.settings(ctx); err == nil {
		q.settings = settings
	}
}

// batchSize is how many messages to ask for. Each receive takes a stranger's message a step toward a dead-letter queue.
func (q *queue) batchSize() int32 {
	q.state.Lock()
	defer q.state.Unlock()
	s, onTrial := q.settings, q.consumed+len(q.pass.hidden) < trialMessages
	if s.mostReceives == 1 || (onTrial && (s.mostReceives > 0 || !s.known)) {
		return 1
	}
	return fullBatch
}

// doubt allows for a receive whose answer was lost on the way: its messages stay hidden for a while.
func (q *queue) doubt(f *fault.Fault) {
	if f.Kind != fault.Outage || f.Code != "" || f.Unreachable() {
		return
	}
	q.state.Lock()
	defer q.state.Unlock()
	q.progress.busyUntil = times.Later(q.progress.busyUntil, q.session.Now().Add(hideFor))
}

// taken is what became of a batch of messages.
type taken struct {
	consumed []types.Message // they may now be deleted
	fresh    int             // how many this pass had not met
	stop     error           // why the queue must not be read on
}

// count sends the records in messages not seen before, and holds the leftovers.
func (q *queue) count(messages []types.Message) (took taken, err error) {
	q.state.Lock()
	defer q.state.Unlock()
	now := q.session.Now()
	var batch model.Batch
	for _, m := range messages {
		body := sdk.ToString(m.Body)
		record := trail.Decode([]byte(body))
		calls, left := q.filter.judge(body, record)
		q.receipts++
		isNew := q.received.Add(sdk.ToString(m.MessageId), q.receipts, now)
		if isNew {
			took.fresh++
			record.Calls = slices.DeleteFunc(record.Calls, func(c model.Call) bool { return isShell(c, body) })
			q.progress.note(m, record, now)
			q.add(&batch, record, calls)
		} else if !q.pass.holds(m) {
			took.fresh++
			q.progress.expectMore(now)
		}
		if left == (leftover{}) {
			took.consumed = append(took.consumed, m)
			continue
		}
		q.pass.hold(now, m)
		q.pass.kind = left
		if took.stop = cmp.Or(took.stop, q.objection(left, m)); took.stop == nil && isNew {
			batch.Warnings = append(batch.Warnings, left.warning())
		}
	}
	q.consumed += len(took.consumed)
	q.pass.count(len(took.consumed))
	if len(messages) == fullBatch && len(took.consumed) == 0 {
		q.progress.expectMore(now)
	}
	// From here on nothing shows what waits in the queue, so it proves no more time.
	if q.halted = q.halted || took.stop != nil; q.halted {
		return took, q.sender.Send(batch)
	}
	q.progress.received(now, q.settings.retention)
	return took, q.publish(batch, now)
}

// add puts the calls that count of a new message in a batch.
func (q *queue) add(batch *model.Batch, record model.Batch, counted []model.Call) {
	if record.Calls = counted; len(counted) == 0 {
		record = model.Batch{Input: model.Input{Malformed: record.Input.Malformed}}
	}
	delivery.Merge(batch, record)
	if slices.ContainsFunc(counted, func(c model.Call) bool { return c.Time.Before(q.filter.window.From) }) {
		batch.Warnings = append(batch.Warnings, q.oldEventsWarning())
	}
}

// publish sends a batch with the queue's status, and claims what that proves.
func (q *queue) publish(batch model.Batch, now time.Time) error {
	caughtUp := q.progress.caughtUp.Equal(now)
	if caughtUp {
		q.progress.settle(q.settings)
	}
	mark := q.progress.delays.Watermark(q.progress.caughtUp)
	q.status.Update(func(f *model.Feed) {
		f.Shows, f.Detail = q.progress.proof.Shows(f.Shows), q.progress.caveat(now)
		switch {
		case caughtUp:
			f.Health, f.Progress, f.Watermark, f.Pending = model.Live, 1, q.progress.proof.Watermark(mark, now), now.Add(-delivery.LateReach)
		case q.progress.caughtUp.IsZero():
			f.Progress = float64(q.receipts) / float64(max(q.settings.waiting, q.receipts+1))
		case now.Sub(times.Later(q.progress.caughtUp, q.progress.resumed)) > delivery.BehindAfter:
			f.Health, f.Detail = model.Behind, "The queue fills faster than headroom can read it, so the newest calls show late."
		}
	})
	if err := q.sender.Send(batch); err != nil || !caughtUp {
		return err
	}
	return q.progress.proof.Claim(q.status, q.sender, mark)
}

// oldEventsWarning says what becomes of events from before the window that are consumed.
func (q *queue) oldEventsWarning() string {
	if q.inHistory {
		return "The queue held events from before the window. They were saved in the history. Use an earlier --since to see them."
	}
	return "The queue held events from before the window. They were deleted without being shown. Next time, keep them with --record, or show them with an earlier --since."
}

// objection returns why the queue cannot be read on once it has shown a leftover, or nil.
func (q *queue) objection(left leftover, m types.Message) error {
	// A one-off read receives ECS's own events once, which is safe while their next reader has a receive to spare.
	again, most := left == foreign || q.follow, q.settings.mostReceives
	var harm string
	switch {
	case most > 0 && receivesOf(m) >= most:
		harm = "One of them has now had its last receive, so SQS will move it to the dead-letter queue. Redrive it from there"
	case most > 0 && (again || receivesOf(m) == most-1):
		harm = "Receiving them again would move them to the dead-letter queue"
	case !q.settings.known && again:
		harm = "Receiving them again could move them to a dead-letter queue. Allow " + attributesAction + " so that headroom can check for one"
	case isFIFO(q.client.url):
		harm = "In a FIFO queue they block the events behind them"
	default:
		return nil
	}
	return stopped(left, harm)
}

// remove deletes messages. One that stays comes again, is known by its ID and is deleted then, so a failure loses nothing.
func (q *queue) remove(ctx context.Context, messages []types.Message) error {
	if len(messages) == 0 {
		return nil
	}
	err := q.client.delete(ctx, messages)
	f, failed := errors.AsType[*fault.Fault](err)
	lasting := failed && (f.Kind == fault.Denied || f.Kind == fault.Refused)
	if !failed || (!lasting && q.follow) {
		return nil
	}
	var stop error
	if lasting {
		q.state.Lock()
		q.pass.hold(q.session.Now(), messages...)
		q.pass.kind = undeletable
		stop = q.objection(undeletable, slices.MaxFunc(messages, func(a, b types.Message) int { return receivesOf(a) - receivesOf(b) }))
		q.state.Unlock()
	}
	return errors.Join(q.sender.Send(model.Batch{Warnings: []string{"Some messages were counted but could not be deleted, so they stay in the queue. " + fault.Sentence(f.Text)}}), stop)
}

// release makes the pass's leftovers visible again, and reports whether all were.
func (q *queue) release(ctx context.Context) (done bool, err error) {
	if err := q.client.release(ctx, slices.Collect(maps.Values(q.pass.hidden))); err != nil {
		warning := fmt.Sprintf("Messages that were left in the queue stay hidden from other readers for up to %.0f s. %s", hideFor.Seconds(), fault.Sentence(err.Error()))
		return false, q.sender.Send(model.Batch{Warnings: []string{warning}})
	}
	return true, nil
}
