package aws

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/model"
)

const (
	receiveAction, deleteAction = "sqs:ReceiveMessage", "sqs:DeleteMessage"
	attributesAction            = "sqs:GetQueueAttributes"
	// mostReceivers, each with ten messages in two round trips, keep up with a storm.
	mostReceivers = 32
	// eventDelay is assumed of EventBridge, for which AWS gives no figure.
	eventDelay = 30 * time.Second
	// idleWait is the long poll of a tail, and quietSpell the time with nothing new that ends a one-off read.
	idleWait, quietSpell = 10 * time.Second, 2 * time.Second
	// busySpell ends a one-off read of a queue that never falls quiet: so long with nothing sent before the start.
	busySpell = 20 * time.Second
	// redeliveryMemory is several default visibility timeouts. The mirror drops what comes again later.
	redeliveryMemory = 2 * time.Minute
	// freshWait is how long a message may have waited if the queue has no backlog.
	freshWait = 10 * time.Second

	noReadsDetail = "No read calls (Describe, List, Get) have come, so their buckets are unknown. " +
		"EventBridge leaves them out unless the rule's state is ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS."
	noCallsDetail = "ECS events have come but no API calls. Those need a trail that is logging, " +
		"and a rule that matches \"AWS API Call via CloudTrail\" in the state ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS."
)

// queue is the sqs feed: EventBridge's events, which it deletes as they are counted.
type queue struct {
	*link
	client    *sqs.Client
	url       string
	window    model.Span
	regions   []string
	started   time.Time
	receivers *errgroup.Group

	state    sync.Mutex
	received delivered // by message ID: one that was left, or not deleted, comes again
	passes   int
	delays   delayMeter
	oldest   time.Time // of the calls received; the queue vouches for nothing earlier
	lastNew  time.Time
	lastOld  time.Time // when a new message last came that was sent before the start
	caughtUp time.Time // when the queue last had no backlog
	seen     model.Shows
	sawRead  bool
}

func (c Config) readQueue(ctx context.Context, l *link, source Source) error {
	now := time.Now()
	q := &queue{
		link: l, client: sqs.NewFromConfig(l.session.in(source.resource().region)), url: source.Name, window: c.Window, regions: c.Regions,
		started: now, oldest: now, lastNew: now, lastOld: now, delays: delayMeter{assumed: eventDelay},
		received: delivered{keep: redeliveryMemory},
	}
	receivers, receiving := errgroup.WithContext(ctx)
	q.receivers = receivers
	receivers.SetLimit(mostReceivers)
	receivers.Go(func() error { return q.lead(receiving) })
	if err := receivers.Wait(); err != nil {
		return err
	}
	return q.publish(model.Batch{}, true)
}

// lead is the one receiver of a quiet queue.
func (q *queue) lead(ctx context.Context) error {
	wait := time.Second
	for {
		asked := time.Now()
		busy, err := q.receive(ctx, wait)
		if err != nil {
			return err
		}
		q.state.Lock()
		quiet := time.Since(q.lastNew) >= quietSpell && asked.After(q.lastNew)
		q.state.Unlock()
		switch {
		case (quiet && !q.follow) || q.pastBacklog():
			return nil
		case quiet:
			wait = idleWait
		}
		if !busy { // messages that are not ours can make a long poll return at once
			if err := sleep(ctx, time.Until(asked.Add(250*time.Millisecond))); err != nil {
				return err
			}
		}
	}
}

// help receives for as long as there is a backlog.
func (q *queue) help(ctx context.Context) error {
	for {
		if busy, err := q.receive(ctx, time.Second); err != nil || !busy || q.pastBacklog() {
			return err
		}
	}
}

// pastBacklog reports whether a one-off read has long had only what was sent since it began.
func (q *queue) pastBacklog() bool {
	q.state.Lock()
	defer q.state.Unlock()
	return !q.follow && q.caughtUp.Sub(q.lastOld) >= busySpell
}

// receive takes one batch of messages, and reports whether any was new.
func (q *queue) receive(ctx context.Context, wait time.Duration) (busy bool, err error) {
	var out *sqs.ReceiveMessageOutput
	err = q.do(ctx, request{action: receiveAction, wait: wait, send: func(ctx context.Context) (err error) {
		out, err = q.client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
			QueueUrl: &q.url, MaxNumberOfMessages: 10, WaitTimeSeconds: int32(wait.Seconds()),
			MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameSentTimestamp},
		})
		return err
	}})
	if err != nil {
		return false, err
	}
	batch, counted, fresh := q.sort(out.Messages)
	if fresh > 1 {
		q.receivers.TryGo(func() error { return q.help(ctx) })
	}
	if err := q.publish(batch, false); err != nil {
		return false, err
	}
	return fresh > 0, q.remove(ctx, counted)
}

// sort returns the records in messages not seen before, the messages to delete once those are counted,
// and how many messages were new.
func (q *queue) sort(messages []types.Message) (batch model.Batch, counted []types.Message, fresh int) {
	now := time.Now()
	first := now // when the oldest new message was sent
	for _, m := range messages {
		record := trail.Decode([]byte(sdk.ToString(m.Body)))
		sent := now
		if ms, err := strconv.ParseInt(m.Attributes[string(types.MessageSystemAttributeNameSentTimestamp)], 10, 64); err == nil {
			sent = time.UnixMilli(ms)
		}
		isNew := q.isNew(sdk.ToString(m.MessageId), now)
		if isNew {
			fresh, first = fresh+1, earlier(first, sent)
		}
		ours := len(record.Calls) > 0
		outside := ours && !within(q.window, record.Calls[0].Time)
		switch {
		case !ours:
			if isNew {
				batch.Input.Malformed += record.Input.Malformed
				batch.Warnings = append(batch.Warnings, "The queue holds messages that are not ECS events; they were left in it.")
			}
			continue
		case !q.wants(record.Calls[0].Target.Region):
			batch.Warnings = append(batch.Warnings, "The queue holds events of other Regions; they were left in it. Add them with --region.")
			continue
		case outside && !q.follow:
			batch.Warnings = append(batch.Warnings,
				"The queue holds events from outside the window; they were left in it. Widen --since or --until to count them.")
			continue
		case isNew:
			if outside { // left in the queue, a long backlog would come round again and again, ahead of new events
				batch.Warnings = append(batch.Warnings,
					"The queue held events from before the window. They are not shown; --record keeps them, and --since shows them.")
			}
			merge(&batch, record)
			q.note(record.Calls, sent, now)
		}
		counted = append(counted, m)
	}
	q.state.Lock()
	defer q.state.Unlock()
	if fresh > 0 {
		q.lastNew = now
	}
	if first.Before(q.started) {
		q.lastOld = now
	}
	if now.Sub(first) <= freshWait {
		q.caughtUp = now
	}
	return batch, counted, fresh
}

func (q *queue) wants(region string) bool {
	return len(q.regions) == 0 || region == "" || slices.Contains(q.regions, region)
}

func (q *queue) isNew(id string, now time.Time) bool {
	q.state.Lock()
	defer q.state.Unlock()
	q.passes++
	return q.received.add(id, q.passes, now)
}

// note learns from calls what the queue shows, and how late.
func (q *queue) note(calls []model.Call, sent, now time.Time) {
	q.state.Lock()
	defer q.state.Unlock()
	for _, call := range calls {
		q.seen |= shownBy(call)
		for _, verb := range []string{"Describe", "List", "Get"} {
			q.sawRead = q.sawRead || strings.HasPrefix(call.Action, verb)
		}
		q.delays.bound(now.Sub(call.Time))
		// Only the backlog shows how far back the queue reaches: a new arrival may be a lone late record.
		if sent.After(q.started) {
			q.delays.measure(sent.Sub(call.Time))
		} else {
			q.oldest = earlier(q.oldest, call.Time)
		}
	}
}

// publish sends a batch with the queue's status. A one-off read vouches for nothing until its last.
func (q *queue) publish(batch model.Batch, last bool) error {
	q.state.Lock()
	q.update(func(f *model.Feed) {
		f.Shows, f.Detail = model.ShowsCalls|model.NoHistory|q.seen, ""
		switch {
		case q.seen == model.ShowsLaunches:
			f.Shows, f.Detail = f.Shows&^model.ShowsCalls, noCallsDetail
		case q.seen != 0 && !q.sawRead:
			f.Shows, f.Detail = f.Shows|model.NoReads, noReadsDetail
		}
		if q.caughtUp.IsZero() {
			return
		}
		f.Health, f.Progress, f.Watermark = model.Live, 1, q.delays.watermark(q.caughtUp)
		if time.Since(q.caughtUp) > time.Minute {
			f.Health, f.Detail = model.Behind, "The queue fills faster than it can be read."
		}
		if q.follow || last {
			span := q.vouch(q.window, q.caughtUp, f.Watermark)
			batch.Covered = between(later(span.From, q.oldest.Truncate(time.Second)), span.To)
		}
	})
	q.state.Unlock()
	return q.send(batch)
}

// remove deletes messages. One that stays comes again, is known by its ID and is deleted then,
// so a failure here loses nothing and does not stop the feed.
func (q *queue) remove(ctx context.Context, messages []types.Message) error {
	if len(messages) == 0 {
		return nil
	}
	in := &sqs.DeleteMessageBatchInput{QueueUrl: &q.url}
	for i, m := range messages {
		in.Entries = append(in.Entries, types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: m.ReceiptHandle})
	}
	// What has been counted is deleted even as the feed stops, or the next run would count it again.
	deleting, cancel := lingering(ctx)
	defer cancel()
	err := q.session.quietLink(probeTimeout).do(deleting, request{action: deleteAction, send: func(ctx context.Context) error {
		out, err := q.client.DeleteMessageBatch(ctx, in)
		if err != nil {
			return err
		}
		in.Entries = slices.DeleteFunc(in.Entries, func(entry types.DeleteMessageBatchRequestEntry) bool {
			return !slices.ContainsFunc(out.Failed, func(f types.BatchResultErrorEntry) bool {
				// A receipt is our fault once another receiver holds the message, and then that one deletes it.
				return sdk.ToString(f.Id) == *entry.Id && !f.SenderFault
			})
		})
		if len(in.Entries) > 0 {
			return &fault{kind: outage, text: "SQS failed to delete some messages"}
		}
		return nil
	}})
	if f, ok := errors.AsType[*fault](err); ok && (f.kind == denied || f.kind == refused || !q.follow) {
		return q.send(model.Batch{Warnings: []string{fmt.Sprintf("Counted messages stay in the queue: %v.", f)}})
	}
	return nil
}

// probeQueue returns how many messages wait. It receives none.
func (s *session) probeQueue(ctx context.Context, source Source) (waiting string, err error) {
	client := sqs.NewFromConfig(s.in(source.resource().region))
	err = s.quietLink(probeTimeout).do(ctx, request{action: attributesAction, send: func(ctx context.Context) error {
		name := types.QueueAttributeNameApproximateNumberOfMessages
		out, err := client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
			QueueUrl: &source.Name, AttributeNames: []types.QueueAttributeName{name},
		})
		if err == nil {
			waiting = out.Attributes[string(name)]
		}
		return err
	}})
	return waiting, err
}
