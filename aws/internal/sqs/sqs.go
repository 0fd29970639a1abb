// Package sqs reads EventBridge's events from an SQS queue, and has the template of that queue.
package sqs

import (
	"cmp"
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	// quietSpell is the time with nothing new that ends a one-off read.
	quietSpell   = 2 * time.Second
	shortestPoll = 250 * time.Millisecond
	// busySpell ends a one-off read of a queue that never falls quiet: so long with nothing sent before the start.
	busySpell = 20 * time.Second
)

// Prepare makes the source speak for the Region that was named, if one was.
func Prepare(j source.Job, f *model.Feed) { f.Target.Region, f.Pending = j.OnlyRegion(), j.Window.From }

// Read consumes the backlog, and in a tail goes on until ctx ends. It says so only now, as a run may have had to wait for its turn.
func Read(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
	keeping := "To keep a copy, add --record FILE."
	if j.Held != nil {
		keeping = "The history keeps a copy, and so does --record FILE."
	}
	j.Notify("headroom consumes the ECS events in the queue %s: it deletes each one that it reads, so no other reader will get them. %s", Locate(j.Name).Name, keeping)
	q := &queue{
		client: newClient(j.Session, Locate(j.Name).Region, j.Name), session: j.Session, status: status, sender: sender,
		filter: filter{window: j.Window, wants: j.Wants, keepsOld: j.Follow || j.Held != nil}, follow: j.Follow, inHistory: j.Held != nil,
		received: delivery.Delivered{Keep: redeliveryMemory},
	}
	held, heldAt := delivery.Held(j, status.Current().Target)
	q.checkSettings(ctx)
	q.progress = newProgress(q.filter, j.Session.Now(), held, heldAt)
	for r := (receivers{queue: q, retry: j.Retrier(sender)}); ; {
		if more, err := r.readPass(ctx); err != nil || !more {
			return err
		}
	}
}

// receivers bring a queue its messages: one while it is quiet, and more while it has a backlog.
type receivers struct {
	queue *queue
	retry conn.Retrier
	group *errgroup.Group // of the present pass
}

// readPass receives until the read is done or there are leftovers to release, and reports whether to go on.
func (r *receivers) readPass(ctx context.Context) (more bool, err error) {
	q := r.queue
	group, receiving := errgroup.WithContext(ctx)
	r.group, q.pass = group, pass{}
	group.SetLimit(mostReceivers)
	group.Go(func() error { return r.lead(receiving) })
	err = group.Wait()
	released, releaseErr := q.release(ctx)
	if err := cmp.Or(err, releaseErr); err != nil {
		return false, err
	}
	switch p := q.pass; {
	case p.cutShort && len(p.hidden) > max(p.consumed, manyLeftovers):
		return false, stopped(p.kind, "There are too many of them to reach the events behind them")
	case p.cutShort:
		return true, nil
	case !q.follow:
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
	q.progress.resumed = q.session.Now()
	return true, nil
}

// lead is the one receiver of a quiet queue.
func (r *receivers) lead(ctx context.Context) error {
	q, wait := r.queue, busyWait
	for {
		asked := q.session.Now()
		busy, err := r.receive(ctx, wait)
		if err != nil {
			return err
		}
		q.state.Lock()
		quiet := q.session.Now().Sub(q.progress.lastNew) >= quietSpell && asked.After(q.progress.lastNew) && !q.progress.caughtUp.Before(asked)
		holding := len(q.pass.hidden) > 0
		q.state.Unlock()
		switch {
		case (quiet && !q.follow) || q.passIsOver():
			return nil
		case holding:
			wait = busyWait
		case quiet:
			wait = idleWait
		}
		if !busy { // a server need not keep to the long poll, nor hide what it has delivered
			if err := times.Sleep(ctx, asked.Add(shortestPoll).Sub(q.session.Now())); err != nil {
				return err
			}
		}
	}
}

// help receives for as long as there is a backlog.
func (r *receivers) help(ctx context.Context) error {
	for !r.queue.passIsOver() {
		if busy, err := r.receive(ctx, busyWait); err != nil || !busy {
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
	switch clearFor := q.progress.caughtUp.Sub(q.progress.lastOld); {
	case p.over:
	case len(p.hidden) == 0:
		p.over = !q.follow && clearFor >= busySpell
	case clearFor >= busyWait && !q.progress.caughtUp.Before(p.since):
		p.over = true
	case q.session.Now().Sub(p.since) >= longestHold:
		p.over, p.cutShort = true, true
	}
	return p.over
}

// receive takes one batch of messages, and reports whether it got any further.
func (r *receivers) receive(ctx context.Context, wait time.Duration) (busy bool, err error) {
	q := r.queue
	messages, err := conn.Fetch(ctx, r.retry, conn.Request{Action: receiveAction, Wait: wait}, func(ctx context.Context) ([]types.Message, error) {
		messages, err := q.client.receive(ctx, q.batchSize(), wait)
		if err != nil {
			q.doubt(fault.Classify(err, receiveAction, ""))
		}
		return messages, err
	})
	var took taken
	if err == nil {
		took, err = q.count(messages)
	}
	if err != nil {
		q.state.Lock()
		defer q.state.Unlock()
		q.pass.hold(q.session.Now(), messages...)
		return false, err
	}
	if took.fresh > 1 && took.stop == nil {
		r.group.TryGo(func() error { return r.help(ctx) })
	}
	return took.fresh > 0, cmp.Or(q.remove(ctx, took.consumed), took.stop)
}
