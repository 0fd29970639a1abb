// Package sqsfeed reads EventBridge's events from an SQS queue, and has the template of that queue.
package sqsfeed

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/fault"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/aws/trail"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

const (
	receiveAction, deleteAction = "sqs:ReceiveMessage", "sqs:DeleteMessage"
	attributesAction            = "sqs:GetQueueAttributes"
	releaseAction               = "sqs:ChangeMessageVisibility"
	sentAttribute               = types.MessageSystemAttributeNameSentTimestamp
	receivesAttribute           = types.MessageSystemAttributeNameApproximateReceiveCount
	// fullBatch is the most messages that one request takes.
	fullBatch = 10
	// mostReceivers, each with ten messages in two round trips, keep up with a storm.
	mostReceivers = 32
	// eventDelay is assumed of EventBridge, for which AWS gives no figure.
	eventDelay = 30 * time.Second
	// idleWait is the long poll of a tail, and quietSpell the time with nothing new that ends a one-off read.
	idleWait, quietSpell = 10 * time.Second, 2 * time.Second
	// busyWait is the long poll of a queue that has just had messages.
	busyWait     = time.Second
	shortestPoll = 250 * time.Millisecond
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
	onlyECSDetail = "Tasks have been launched but no call of another service has come, so the queue cannot show throttling by " +
		"EC2, SSM, ECR or the like. Update its stack from `headroom setup template`."
	silentQueueDetail = "No recent event has come, so nothing shows that the rule and its trail are alive."
)

// queue is the sqs feed: EventBridge's events, which it deletes as they are counted.
type queue struct {
	*link.Link
	client    *sqs.Client
	url       string
	window    model.Span
	wants     func(region string) bool
	settings  queueSettings
	started   time.Time
	receivers *errgroup.Group
	// keepsOld says that events from before the window are consumed too. A history keeps them, and in
	// a tail they would come round again and again, ahead of new events.
	keepsOld  bool
	inHistory bool
	held      span.Set  // what earlier runs have put there of this queue
	heldAt    time.Time // when the last of them was still reading

	// state is held from a batch's sorting until it is counted, so that no claim overtakes its calls.
	state    sync.Mutex
	received delivery.Delivered // by message ID: one that was left, or not deleted, comes again
	receipts int
	consumed int
	pass     pass
	halted   bool // a leftover has made it unsafe to read on
	delays   delivery.DelayMeter
	proof    delivery.Evidence // its window starts where no other reader can have taken messages
	backlog  backlog
	lastNew  time.Time
	lastOld  time.Time // when a new message last came that was sent before the start
	// busyUntil is the time up to which messages that were sent long ago may still come.
	busyUntil time.Time
	caughtUp  time.Time // when the queue last had no backlog
	resumed   time.Time // when its last rest ended
}

// Prepare makes the feed speak for the Region that was named, if one was.
func Prepare(j link.Job, l *link.Link) {
	j.NarrowToRegion(l)
	l.Update(func(f *model.Feed) { f.Pending = j.Window.From })
}

// Read consumes the backlog, and in a tail goes on until ctx ends. It says so only now, as a run may have had to wait for its turn.
func Read(ctx context.Context, j link.Job, l *link.Link) error {
	keeping := "Keep a copy with --record FILE."
	if j.Held != nil {
		keeping = "The history keeps them, and so does --record FILE."
	}
	j.Notify("Reading consumes the ECS events of the queue %s, so nobody else will get them. %s", Locate(j.Name).Name, keeping)
	q := &queue{
		Link: l, client: sqs.NewFromConfig(l.Session.In(Locate(j.Name).Region)), url: j.Name, window: j.Window, wants: j.Wants,
		keepsOld: l.Follow || j.Held != nil, inHistory: j.Held != nil,
		delays: delivery.DelayMeter{Assumed: eventDelay}, received: delivery.Delivered{Keep: redeliveryMemory}, proof: delivery.Evidence{Window: j.Window},
	}
	q.held, q.heldAt = delivery.Held(j, l)
	q.checkSettings(ctx)
	q.started = l.Session.Now()
	q.lastNew, q.lastOld = q.started, q.started
	for {
		if more, err := q.readPass(ctx); err != nil || !more {
			return err
		}
	}
}

// checkSettings keeps what it had if it cannot read them: the feed needs no permission for that.
func (q *queue) checkSettings(ctx context.Context) {
	if settings, err := readSettings(ctx, link.Quiet(q.Session, link.ProbeTimeout), q.client, q.url); err == nil {
		q.settings = settings
	}
}

// readPass receives until the read is done or there are leftovers to release, and reports whether to go on.
func (q *queue) readPass(ctx context.Context) (more bool, err error) {
	receivers, receiving := errgroup.WithContext(ctx)
	q.receivers, q.pass = receivers, pass{}
	receivers.SetLimit(mostReceivers)
	receivers.Go(func() error { return q.lead(receiving) })
	err = receivers.Wait()
	released, releaseErr := q.release(ctx, q.pass)
	if err := cmp.Or(err, releaseErr); err != nil {
		return false, err
	}
	switch p := q.pass; {
	case p.cutShort && len(p.hidden) > max(p.consumed, manyLeftovers):
		return false, stopped(p.kind, "they are too many to read past")
	case p.cutShort:
		return true, nil
	case !q.Follow:
		return false, nil
	}
	rest := q.pass.rest()
	if !released {
		rest += hideFor
	}
	if err := times.Sleep(ctx, rest); err != nil {
		return false, err
	}
	q.checkSettings(ctx) // it may have gained a dead-letter queue
	q.resumed = q.Session.Now()
	return true, nil
}

// lead is the one receiver of a quiet queue.
func (q *queue) lead(ctx context.Context) error {
	wait := busyWait
	for {
		asked := q.Session.Now()
		busy, err := q.receive(ctx, wait)
		if err != nil {
			return err
		}
		q.state.Lock()
		quiet := q.Session.Now().Sub(q.lastNew) >= quietSpell && asked.After(q.lastNew) && !q.caughtUp.Before(asked)
		holding := len(q.pass.hidden) > 0
		q.state.Unlock()
		switch {
		case (quiet && !q.Follow) || q.passIsOver():
			return nil
		case holding:
			wait = busyWait
		case quiet:
			wait = idleWait
		}
		if !busy { // a server need not keep to the long poll, nor hide what it has delivered
			if err := times.Sleep(ctx, asked.Add(shortestPoll).Sub(q.Session.Now())); err != nil {
				return err
			}
		}
	}
}

// help receives for as long as there is a backlog.
func (q *queue) help(ctx context.Context) error {
	for !q.passIsOver() {
		if busy, err := q.receive(ctx, busyWait); err != nil || !busy {
			return err
		}
	}
	return nil
}

// passIsOver reports whether leftovers are due for release, or a one-off read has long had only what was sent since it began.
func (q *queue) passIsOver() bool {
	q.state.Lock()
	defer q.state.Unlock()
	p := &q.pass
	switch clearFor := q.caughtUp.Sub(q.lastOld); {
	case p.over:
	case len(p.hidden) == 0:
		p.over = !q.Follow && clearFor >= busySpell
	case clearFor >= busyWait && !q.caughtUp.Before(p.since):
		p.over = true
	case q.Session.Now().Sub(p.since) >= longestHold:
		p.over, p.cutShort = true, true
	}
	return p.over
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

// receive takes one batch of messages, and reports whether it got any further.
func (q *queue) receive(ctx context.Context, wait time.Duration) (busy bool, err error) {
	var messages []types.Message
	err = q.Do(ctx, session.Request{Action: receiveAction, Wait: wait, Send: func(ctx context.Context) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if wait == busyWait { // only with their receipts can the messages on their way be released
			var cancel context.CancelFunc
			ctx, cancel = link.Lingering(ctx)
			defer cancel()
		}
		out, err := q.client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
			QueueUrl: &q.url, MaxNumberOfMessages: q.batchSize(), WaitTimeSeconds: int32(wait.Seconds()), VisibilityTimeout: int32(hideFor.Seconds()),
			MessageSystemAttributeNames: []types.MessageSystemAttributeName{sentAttribute, receivesAttribute},
		})
		if err != nil {
			q.doubt(fault.Classify(err, receiveAction, ""))
			return err
		}
		messages = out.Messages
		return nil
	}})
	var took taken
	if err == nil {
		took, err = q.count(messages)
	}
	if err != nil {
		q.state.Lock()
		defer q.state.Unlock()
		q.pass.hold(q.Session.Now(), messages...)
		return false, err
	}
	if took.progress > 1 && took.stop == nil {
		q.receivers.TryGo(func() error { return q.help(ctx) })
	}
	return took.progress > 0, cmp.Or(q.remove(ctx, took.consumed), took.stop)
}

// doubt allows for a receive whose answer was lost on the way: its messages stay hidden for a while.
func (q *queue) doubt(f *fault.Fault) {
	if f.Kind != fault.Outage || f.Code != "" || f.Unreachable() {
		return
	}
	q.state.Lock()
	defer q.state.Unlock()
	q.busyUntil = times.Later(q.busyUntil, q.Session.Now().Add(hideFor))
}

// taken is what became of a batch of messages.
type taken struct {
	consumed []types.Message // they may now be deleted
	progress int             // how many this pass had not met
	stop     error           // why the queue must not be read on
}

// count sends the records in messages not seen before, and holds the leftovers.
func (q *queue) count(messages []types.Message) (took taken, err error) {
	q.state.Lock()
	defer q.state.Unlock()
	now := q.Session.Now()
	var batch model.Batch
	for _, m := range messages {
		body := sdk.ToString(m.Body)
		record := trail.Decode([]byte(body))
		calls, left := q.judge(body, record)
		q.receipts++
		isNew := q.received.Add(sdk.ToString(m.MessageId), q.receipts, now)
		if isNew {
			took.progress++
			record.Calls = slices.DeleteFunc(record.Calls, func(c model.Call) bool { return isShell(c, body) })
			q.note(m, record, now)
			q.add(&batch, record, calls)
		} else if !q.pass.holds(m) {
			took.progress++
			q.expectMore(now)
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
		q.expectMore(now)
	}
	// From here on nothing shows what waits in the queue, so it proves no more time.
	if q.halted = q.halted || took.stop != nil; q.halted {
		return took, q.Send(batch)
	}
	if !now.Before(q.busyUntil) {
		if expired := times.Between(q.caughtUp, now.Add(-q.settings.retention)); q.settings.retention > 0 && !q.caughtUp.IsZero() {
			q.proof.Lose(expired)
		}
		q.caughtUp = now
	}
	return took, q.publish(batch, now)
}

// add puts the calls that count of a new message in a batch.
func (q *queue) add(batch *model.Batch, record model.Batch, counted []model.Call) {
	if record.Calls = counted; len(counted) == 0 {
		record = model.Batch{Input: model.Input{Malformed: record.Input.Malformed}}
	}
	delivery.Merge(batch, record)
	if slices.ContainsFunc(counted, func(c model.Call) bool { return c.Time.Before(q.window.From) }) {
		batch.Warnings = append(batch.Warnings, q.oldEventsWarning())
	}
}

// expectMore notes a sign of a backlog. SQS keeps no order, so one fresh batch after it proves nothing.
func (q *queue) expectMore(now time.Time) { q.busyUntil = times.Later(q.busyUntil, now.Add(busyWait)) }

// note learns from a new message what the queue shows, how late, and whether it has a backlog.
func (q *queue) note(m types.Message, record model.Batch, now time.Time) {
	sent := now
	if len(record.Calls) > 0 {
		sent = record.Calls[0].Time // for an SQS-compatible server that gives no attributes
	}
	if ms, err := strconv.ParseInt(m.Attributes[string(sentAttribute)], 10, 64); err == nil {
		sent = time.UnixMilli(ms)
	}
	waited := !sent.After(q.started)
	if q.lastNew = now; waited {
		q.lastOld = now
	}
	if waited || now.Sub(sent) > freshWait {
		q.expectMore(now)
	}
	if record.Input.Malformed > 0 {
		q.proof.Lose(delivery.CallsIn(sent))
	}
	// A message that was received before is one of several, of which the others may be gone.
	receives := receivesOf(m)
	for _, call := range record.Calls {
		if !q.wants(call.Target.Region) {
			continue // the rule may be that Region's alone
		}
		if q.proof.Learn(call); call.Service != "" {
			q.proof.LearnFromTrail(gjson.Get(sdk.ToString(m.Body), "detail"))
		}
		q.delays.Bound(now.Sub(call.Time))
		switch {
		case !waited:
			q.delays.Measure(sent.Sub(call.Time))
		case receives <= 1:
			q.backlog.add(sent, call.Time)
		}
		q.proof.AliveIn(times.SecondOf(call.Time))
	}
}

// publish sends a batch with the queue's status, and claims what that proves.
func (q *queue) publish(batch model.Batch, now time.Time) error {
	caughtUp := q.caughtUp.Equal(now)
	if caughtUp {
		q.settle()
	}
	mark := q.delays.Watermark(q.caughtUp)
	q.Update(func(f *model.Feed) {
		f.Shows, f.Detail = q.proof.Shows(f.Shows), q.caveat(now)
		switch {
		case caughtUp:
			f.Health, f.Progress, f.Watermark, f.Pending = model.Live, 1, q.proof.Watermark(mark, now), now.Add(-delivery.LateReach)
		case q.caughtUp.IsZero():
			f.Progress = float64(q.receipts) / float64(max(q.settings.waiting, q.receipts+1))
		case now.Sub(times.Later(q.caughtUp, q.resumed)) > delivery.BehindAfter:
			f.Health, f.Detail = model.Behind, "The queue fills faster than it can be read."
		}
	})
	if err := q.Send(batch); err != nil || !caughtUp {
		return err
	}
	return q.proof.Claim(q.Link, mark)
}

// caveat says what the queue cannot show, as far as its messages tell.
func (q *queue) caveat(now time.Time) string {
	switch seen := q.proof.Seen(); {
	case seen == model.ShowsLaunches:
		return noCallsDetail
	case q.proof.LacksReads():
		return noReadsDetail
	case seen&model.ShowsLaunches != 0 && seen&model.ShowsOtherServices == 0:
		return onlyECSDetail
	case !q.caughtUp.IsZero() && q.proof.Silent(now):
		return silentQueueDetail
	}
	return ""
}
