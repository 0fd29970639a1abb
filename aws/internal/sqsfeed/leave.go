package sqsfeed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/model"
)

const (
	// hideFor is how long a receive hides its messages, whatever the queue's own timeout. It bounds the harm of a kill.
	hideFor = 30 * time.Second
	// longestHold ends a pass while its receipts are still good.
	longestHold = 20 * time.Second
	// manyLeftovers, if they fill a pass that is cut short, would fill every later one too.
	manyLeftovers = 1000
	// A rest keeps the requests that leftovers cost to about one a second.
	restPerRequest, longestRest = time.Second, time.Minute
	// trialMessages are received one by one from a queue that may have a dead-letter queue.
	trialMessages = 20
)

// pass is one reading of the queue to its end. Only while its leftovers are hidden can a receive show that
// nothing waits behind them, so it ends as soon as that is known, and they are released.
type pass struct {
	hidden   map[string]types.Message // the leftovers, by ID
	since    time.Time                // when the first was received
	consumed int                      // since then
	barren   int                      // receives since then that consumed nothing
	kind     leftover                 // of the last
	over     bool
	cutShort bool // by longestHold, before the queue's end
}

func (p *pass) hold(now time.Time, messages ...types.Message) {
	for _, m := range messages {
		if p.hidden == nil {
			p.hidden, p.since = map[string]types.Message{}, now
		}
		p.hidden[sdk.ToString(m.MessageId)] = m
	}
}

func (p *pass) count(consumed int) {
	switch {
	case len(p.hidden) == 0:
	case consumed == 0:
		p.barren++
	default:
		p.consumed += consumed
	}
}

func (p *pass) holds(m types.Message) bool {
	_, held := p.hidden[sdk.ToString(m.MessageId)]
	return held
}

// rest is how long the leftovers are left to their own reader before the next pass.
func (p *pass) rest() time.Duration {
	requests := p.barren + len(p.hidden)/fullBatch
	return min(max(idleWait, time.Duration(requests)*restPerRequest), longestRest)
}

// receivesOf returns how often a message has been received, or 0 if the server does not say.
func receivesOf(m types.Message) int {
	n, _ := strconv.Atoi(m.Attributes[string(receivesAttribute)])
	return n
}

// objection returns why the queue cannot be read on once it has shown a leftover, or nil.
func (q *queue) objection(left leftover, m types.Message) error {
	// A one-off read receives ECS's own events once, which is safe while their next reader has a receive to spare.
	again, most := left == foreign || q.Follow, q.settings.mostReceives
	var harm string
	switch {
	case most > 0 && receivesOf(m) >= most:
		harm = "it has a dead-letter queue, to which SQS will move one that has now had its last receive (redrive it from there)"
	case most > 0 && (again || receivesOf(m) == most-1):
		harm = "more receives would move them to its dead-letter queue"
	case !q.settings.known && again:
		harm = "without " + attributesAction + " nothing shows that more receives would not move them to a dead-letter queue"
	case isFIFO(q.url):
		harm = "in a FIFO queue they block the events behind them"
	default:
		return nil
	}
	return stopped(left, harm)
}

func stopped(left leftover, harm string) error {
	return fault.Refusal("reading has stopped; to go on, %s. The queue holds %s, and %s", left.advice, left.what, harm)
}

func (l leftover) warning() string {
	return fmt.Sprintf("The queue holds %s; they were left in it. To end this, %s.", l.what, l.advice)
}

// release makes a pass's leftovers visible again, even as the feed stops. It reports whether all were.
func (q *queue) release(ctx context.Context, p pass) (done bool, err error) {
	ctx, cancel := link.Lingering(ctx)
	defer cancel()
	var requests errgroup.Group
	requests.SetLimit(mostReceivers)
	for batch := range slices.Chunk(slices.Collect(maps.Values(p.hidden)), fullBatch) {
		requests.Go(func() error {
			return q.applyToAll(ctx, releaseAction, batch, func(ctx context.Context, messages []types.Message) ([]types.BatchResultErrorEntry, error) {
				in := &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &q.url}
				for i, m := range messages {
					in.Entries = append(in.Entries, types.ChangeMessageVisibilityBatchRequestEntry{
						Id: new(strconv.Itoa(i)), ReceiptHandle: m.ReceiptHandle, VisibilityTimeout: 0,
					})
				}
				out, err := q.client.ChangeMessageVisibilityBatch(ctx, in)
				if err != nil {
					return nil, err
				}
				return out.Failed, nil
			})
		})
	}
	if err := requests.Wait(); err != nil {
		warning := fmt.Sprintf("Messages that were left in the queue stay hidden from other readers for up to %.0f s: %v.", hideFor.Seconds(), err)
		return false, q.Send(model.Batch{Warnings: []string{warning}})
	}
	return true, nil
}

// remove deletes messages. One that stays comes again, is known by its ID and is deleted then, so a failure loses nothing.
func (q *queue) remove(ctx context.Context, messages []types.Message) error {
	if len(messages) == 0 {
		return nil
	}
	// What has been counted is deleted even as the feed stops, or the next run would count it again.
	ctx, cancel := link.Lingering(ctx)
	defer cancel()
	err := q.applyToAll(ctx, deleteAction, messages, func(ctx context.Context, messages []types.Message) ([]types.BatchResultErrorEntry, error) {
		in := &sqs.DeleteMessageBatchInput{QueueUrl: &q.url}
		for i, m := range messages {
			in.Entries = append(in.Entries, types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: m.ReceiptHandle})
		}
		out, err := q.client.DeleteMessageBatch(ctx, in)
		if err != nil {
			return nil, err
		}
		return out.Failed, nil
	})
	f, failed := errors.AsType[*fault.Fault](err)
	lasting := failed && (f.Kind == fault.Denied || f.Kind == fault.Refused)
	if !failed || (!lasting && q.Follow) {
		return nil
	}
	var stop error
	if lasting {
		q.state.Lock()
		q.pass.hold(q.Session.Now(), messages...)
		q.pass.kind = undeletable
		stop = q.objection(undeletable, slices.MaxFunc(messages, func(a, b types.Message) int { return receivesOf(a) - receivesOf(b) }))
		q.state.Unlock()
	}
	return errors.Join(q.Send(model.Batch{Warnings: []string{fmt.Sprintf("Counted messages stay in the queue: %v.", f)}}), stop)
}

// applyToAll sends a batch request, whose entries have their index for an ID, and repeats it for those that SQS failed.
func (q *queue) applyToAll(ctx context.Context, action string, messages []types.Message,
	send func(context.Context, []types.Message) (failed []types.BatchResultErrorEntry, err error),
) error {
	return link.Quiet(q.Session, link.ProbeTimeout).Do(ctx, session.Request{Action: action, Send: func(ctx context.Context) error {
		failed, err := send(ctx, messages)
		if err != nil {
			return err
		}
		var remaining []types.Message
		for i, m := range messages {
			// A receipt is our fault once another receiver holds the message, and then that one sees to it.
			if slices.ContainsFunc(failed, func(f types.BatchResultErrorEntry) bool {
				return sdk.ToString(f.Id) == strconv.Itoa(i) && !f.SenderFault
			}) {
				remaining = append(remaining, m)
			}
		}
		if messages = remaining; len(messages) > 0 {
			return &fault.Fault{Kind: fault.Outage, Text: action + " failed for some messages"}
		}
		return nil
	}})
}
