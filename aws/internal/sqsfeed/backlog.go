package sqsfeed

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/link"
	"github.com/headroom/headroom/aws/internal/session"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/span"
)

const (
	// shortPause is a time between messages that gives no reason to think that some were taken from the queue.
	shortPause = 2 * time.Minute
	// A backlog was sent in bulk if its calls span bulkRatio times as long as its sending did.
	bulkRatio = 10
	// defaultMostReceives is what SQS allows if a redrive policy does not say.
	defaultMostReceives = 10
)

// backlog is the messages that waited in a queue at the start, and that nobody had received before.
type backlog struct {
	sent  span.Set // when they were sent, with short pauses
	calls span.Set // the times of their calls, likewise
}

func (b *backlog) add(sent, called time.Time) {
	b.sent, b.calls = times.Bridge(b.sent, times.SecondOf(sent), shortPause), times.Bridge(b.calls, times.SecondOf(called), shortPause)
}

// reach returns the time from which the backlog, and what is sent after the start, has every call. An old call may be
// a late one whose peers an earlier reader took, so that goes by the times of sending, unless the backlog came
// all at once, as after a redrive or an outage of EventBridge.
func (b *backlog) reach(start time.Time) time.Time {
	if len(b.sent) == 0 {
		return times.RoundUp(start, time.Second)
	}
	sending := times.SpanOf(b.sent.Extent())
	for _, run := range b.calls {
		if calls := times.SpanOf(run); times.Length(calls) > max(shortPause, bulkRatio*times.Length(sending)) {
			return times.Earlier(calls.From, sending.From)
		}
	}
	return sending.From
}

// longestPause is the longest time between two of its messages, and at least shortPause.
func (b *backlog) longestPause() time.Duration {
	longest := shortPause
	for i := 1; i < len(b.sent); i++ {
		longest = max(longest, time.Duration(b.sent[i].From-b.sent[i-1].To)*time.Second)
	}
	return min(longest, delivery.LongestSilence)
}

// queueSettings are a queue's attributes. The zero value says that they could not be read.
type queueSettings struct {
	known                 bool
	waiting, hidden       int // messages
	visibility, retention time.Duration
	// mostReceives is how often a message can be received before SQS moves it to a dead-letter queue, or 0 if there is none.
	mostReceives int
}

func readSettings(ctx context.Context, l *link.Link, client *sqs.Client, url string) (queueSettings, error) {
	var attributes map[string]string
	err := l.Do(ctx, session.Request{Action: attributesAction, Send: func(ctx context.Context) error {
		out, err := client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
			QueueUrl: &url, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameAll},
		})
		if err == nil {
			attributes = out.Attributes
		}
		return err
	}})
	number := func(name types.QueueAttributeName) int {
		n, _ := strconv.Atoi(attributes[string(name)]) // 0 if it is missing
		return n
	}
	settings := queueSettings{
		known:      err == nil,
		waiting:    number(types.QueueAttributeNameApproximateNumberOfMessages),
		hidden:     number(types.QueueAttributeNameApproximateNumberOfMessagesNotVisible),
		visibility: time.Duration(number(types.QueueAttributeNameVisibilityTimeout)) * time.Second,
		retention:  time.Duration(number(types.QueueAttributeNameMessageRetentionPeriod)) * time.Second,
	}
	if policy := attributes[string(types.QueueAttributeNameRedrivePolicy)]; policy != "" {
		settings.mostReceives = cmp.Or(int(gjson.Get(policy, "maxReceiveCount").Int()), defaultMostReceives) // a number, or one in quotes
	}
	return settings, err
}

// settle finds how far back this reader and the history have every message, once all of the backlog has been received.
func (q *queue) settle() {
	from := q.backlog.reach(q.started)
	// What was sent since the history's last run is in the backlog, unless that run was killed and left
	// messages hidden, or another reader has taken them, which a long pause suggests.
	unhidden := q.settings.hidden == 0 || q.caughtUp.Sub(q.started) > max(q.settings.visibility, hideFor)
	if unhidden && from.Sub(q.heldAt) <= q.backlog.longestPause() && len(q.held) > 0 {
		last := times.SpanOf(q.held.Extent()).To.Add(-time.Second)
		q.proof.AliveIn(times.SecondOf(last))
		from = times.Earlier(from, last)
	}
	if !q.keepsOld {
		from = times.Later(from, q.window.From)
	}
	q.proof.Window.From = from
}
