package sqs

import (
	"time"

	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/span"
)

const (
	// shortPause is a time between messages that gives no reason to think that some were taken from the queue.
	shortPause = 2 * time.Minute
	// A backlog was sent in bulk if its calls span bulkRatio times as long as its sending did.
	bulkRatio = 10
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
