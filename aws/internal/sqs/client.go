package sqs

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/conn/fault"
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
	// idleWait is the long poll of a tail, and busyWait that of a queue which has just had messages.
	idleWait, busyWait = 10 * time.Second, time.Second
	// hideFor is how long a receive hides its messages, whatever the queue's own timeout. It bounds the harm of a kill.
	hideFor = 30 * time.Second
	// defaultMostReceives is what SQS allows if a redrive policy does not say.
	defaultMostReceives = 10
)

// client makes the requests for one queue. It is safe for concurrent use.
type client struct {
	api   *sqs.Client
	url   string
	quick conn.Retrier
}

func newClient(s *conn.Session, region, url string) client {
	return client{api: sqs.NewFromConfig(s.In(region)), url: url, quick: conn.Quick(s)}
}

// queueSettings are a queue's attributes. The zero value says that they could not be read.
type queueSettings struct {
	known                 bool
	waiting, hidden       int // messages
	visibility, retention time.Duration
	// mostReceives is how often a message can be received before SQS moves it to a dead-letter queue, or 0 if there is none.
	mostReceives int
}

func (c client) settings(ctx context.Context) (queueSettings, error) {
	var attributes map[string]string
	err := c.quick.Do(ctx, conn.Request{Action: attributesAction, Send: func(ctx context.Context) error {
		out, err := c.api.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
			QueueUrl: &c.url, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameAll},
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

// receive asks once for so many messages.
func (c client) receive(ctx context.Context, most int32, wait time.Duration) ([]types.Message, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if wait == busyWait { // only with their receipts can the messages on their way be released
		var cancel context.CancelFunc
		ctx, cancel = conn.Lingering(ctx)
		defer cancel()
	}
	out, err := c.api.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: &c.url, MaxNumberOfMessages: most, WaitTimeSeconds: int32(wait.Seconds()), VisibilityTimeout: int32(hideFor.Seconds()),
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{sentAttribute, receivesAttribute},
	})
	if err != nil {
		return nil, err
	}
	return out.Messages, nil
}

// receivesOf returns how often a message has been received, or 0 if the server does not say.
func receivesOf(m types.Message) int {
	n, _ := strconv.Atoi(m.Attributes[string(receivesAttribute)])
	return n
}

// release makes messages visible again, even as the reader stops.
func (c client) release(ctx context.Context, hidden []types.Message) error {
	ctx, cancel := conn.Lingering(ctx)
	defer cancel()
	var requests errgroup.Group
	requests.SetLimit(mostReceivers)
	for batch := range slices.Chunk(hidden, fullBatch) {
		requests.Go(func() error {
			return c.applyToAll(ctx, releaseAction, batch, func(ctx context.Context, messages []types.Message) ([]types.BatchResultErrorEntry, error) {
				in := &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &c.url}
				for i, m := range messages {
					in.Entries = append(in.Entries, types.ChangeMessageVisibilityBatchRequestEntry{
						Id: new(strconv.Itoa(i)), ReceiptHandle: m.ReceiptHandle, VisibilityTimeout: 0,
					})
				}
				out, err := c.api.ChangeMessageVisibilityBatch(ctx, in)
				if err != nil {
					return nil, err
				}
				return out.Failed, nil
			})
		})
	}
	return requests.Wait()
}

// delete deletes up to a full batch of messages, even as the reader stops, or the next run would count them again.
func (c client) delete(ctx context.Context, messages []types.Message) error {
	ctx, cancel := conn.Lingering(ctx)
	defer cancel()
	return c.applyToAll(ctx, deleteAction, messages, func(ctx context.Context, messages []types.Message) ([]types.BatchResultErrorEntry, error) {
		in := &sqs.DeleteMessageBatchInput{QueueUrl: &c.url}
		for i, m := range messages {
			in.Entries = append(in.Entries, types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: m.ReceiptHandle})
		}
		out, err := c.api.DeleteMessageBatch(ctx, in)
		if err != nil {
			return nil, err
		}
		return out.Failed, nil
	})
}

// applyToAll sends a batch request, whose entries have their index for an ID, and repeats it for those that SQS failed.
func (c client) applyToAll(ctx context.Context, action string, messages []types.Message,
	send func(context.Context, []types.Message) (failed []types.BatchResultErrorEntry, err error),
) error {
	return c.quick.Do(ctx, conn.Request{Action: action, Send: func(ctx context.Context) error {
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
