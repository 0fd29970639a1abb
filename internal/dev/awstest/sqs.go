package awstest

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"slices"
	"strconv"
	"time"
)

const visibilityTimeout = 30 * time.Second

type message struct {
	id, body          string
	sent, hiddenUntil time.Time
	receives          int
}

// queue is the fake's one queue, which answers at QueueURL and FIFOQueueURL.
type queue struct {
	messages     []*message
	mostReceives int // before a message becomes a dead letter; 0 for no redrive policy
	deadLetters  int
}

// SetRedrive gives the queue a dead-letter queue, which takes a message in place of one more receive than these.
func (s *Server) SetRedrive(mostReceives int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue.mostReceives = mostReceives
}

// QueueState is what readers have done to the messages that were not deleted.
type QueueState struct{ Hidden, Received, MostReceives, DeadLetters int }

// QueueState returns that as of now.
func (s *Server) QueueState() QueueState {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := QueueState{DeadLetters: s.queue.deadLetters}
	for _, m := range s.queue.messages {
		if m.receives == 0 {
			continue
		}
		state.Received, state.MostReceives = state.Received+1, max(state.MostReceives, m.receives)
		if s.now().Before(m.hiddenUntil) {
			state.Hidden++
		}
	}
	return state
}

// Send puts messages on the queue at QueueURL.
func (s *Server) Send(bodies ...string) { s.SendAt(s.Now(), bodies...) }

// SendAt is Send at another time. Messages are received in the order given, each once it has been sent.
func (s *Server) SendAt(sent time.Time, bodies ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, body := range bodies {
		s.queue.messages = append(s.queue.messages, &message{id: fmt.Sprint("message-", serial.Add(1)), body: body, sent: sent, hiddenUntil: sent})
	}
}

// Queued returns the bodies of the messages that have not been deleted.
func (s *Server) Queued() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var bodies []string
	for _, m := range s.queue.messages {
		bodies = append(bodies, m.body)
	}
	return bodies
}

type queueInput struct {
	QueueURL                                                string
	MaxNumberOfMessages, WaitTimeSeconds, VisibilityTimeout int
	Entries                                                 []struct {
		ID, ReceiptHandle string
		VisibilityTimeout *int
	}
}

func (in queueInput) exists() bool { return in.QueueURL == QueueURL || in.QueueURL == FIFOQueueURL }

var noQueue = invalid("QueueDoesNotExist", "The specified queue does not exist.")

func (s *Server) receiveMessage(r Request) any {
	in := input[queueInput](r)
	if !in.exists() {
		return noQueue
	}
	deadline := r.Time.Add(time.Duration(in.WaitTimeSeconds) * time.Second)
	for {
		var received []fields
		s.moveDeadLetters()
		for _, m := range s.queue.messages {
			if len(received) == min(max(in.MaxNumberOfMessages, 1), 10) {
				break
			}
			if now := s.now(); !now.Before(m.hiddenUntil) {
				m.hiddenUntil, m.receives = now.Add(cmp.Or(time.Duration(in.VisibilityTimeout)*time.Second, visibilityTimeout)), m.receives+1
				received = append(received, fields{
					"MessageId": m.id, "ReceiptHandle": m.id, "Body": m.body, "MD5OfBody": fmt.Sprintf("%x", md5.Sum([]byte(m.body))),
					"Attributes": fields{"SentTimestamp": strconv.FormatInt(m.sent.UnixMilli(), 10), "ApproximateReceiveCount": strconv.Itoa(m.receives)},
				})
			}
		}
		if len(received) > 0 || !s.now().Before(deadline) || r.http.Context().Err() != nil {
			return fields{"Messages": received}
		}
		s.mu.Unlock()
		select {
		case <-time.After(100 * time.Millisecond):
		case <-r.http.Context().Done():
		}
		s.mu.Lock()
	}
}

func (s *Server) moveDeadLetters() {
	q := &s.queue
	before := len(q.messages)
	q.messages = slices.DeleteFunc(q.messages, func(m *message) bool {
		return q.mostReceives > 0 && m.receives >= q.mostReceives && !s.now().Before(m.hiddenUntil)
	})
	q.deadLetters += before - len(q.messages)
}

var badBatch = invalid("TooManyEntriesInBatchRequest", "A batch has 1 to 10 entries")

func (s *Server) changeVisibilityBatch(r Request) any {
	in := input[queueInput](r)
	if len(in.Entries) == 0 || len(in.Entries) > 10 {
		return badBatch
	}
	changed, failed := []fields{}, []fields{}
	for _, entry := range in.Entries {
		i := slices.IndexFunc(s.queue.messages, func(m *message) bool { return m.id == entry.ReceiptHandle })
		if i < 0 || entry.VisibilityTimeout == nil {
			failed = append(failed, fields{"Id": entry.ID, "Code": "InvalidParameterValue", "SenderFault": true})
			continue
		}
		s.queue.messages[i].hiddenUntil = s.now().Add(time.Duration(*entry.VisibilityTimeout) * time.Second)
		changed = append(changed, fields{"Id": entry.ID})
	}
	return fields{"Successful": changed, "Failed": failed}
}

func (s *Server) deleteMessageBatch(r Request) any {
	in := input[queueInput](r)
	if len(in.Entries) == 0 || len(in.Entries) > 10 {
		return badBatch
	}
	var deleted []fields
	for _, entry := range in.Entries {
		s.queue.messages = slices.DeleteFunc(s.queue.messages, func(m *message) bool { return m.id == entry.ReceiptHandle })
		deleted = append(deleted, fields{"Id": entry.ID})
	}
	return fields{"Successful": deleted, "Failed": []fields{}}
}

func (s *Server) getQueueAttributes(r Request) any {
	if !input[queueInput](r).exists() {
		return noQueue
	}
	var waiting, hidden int
	for _, m := range s.queue.messages {
		switch {
		case !r.Time.Before(m.hiddenUntil):
			waiting++
		case m.receives > 0:
			hidden++
		}
	}
	attributes := fields{
		"ApproximateNumberOfMessages": strconv.Itoa(waiting), "ApproximateNumberOfMessagesNotVisible": strconv.Itoa(hidden),
		"VisibilityTimeout": fmt.Sprint(visibilityTimeout.Seconds()),
	}
	if most := s.queue.mostReceives; most > 0 {
		attributes["RedrivePolicy"] = mustJSON(fields{"deadLetterTargetArn": "arn:aws:sqs:" + Region + ":" + Account + ":dead", "maxReceiveCount": most})
	}
	return fields{"Attributes": attributes}
}
