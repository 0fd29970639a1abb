package conn

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/aws/internal/conn/fault"
	"github.com/headroom/headroom/model"
)

// heartbeat is how long requests may succeed without a batch, as in a long listing.
const heartbeat = 30 * time.Second

// Sender hands on one source's batches, one at a time, each with the source's status and any new warning
// about its session. It is safe for concurrent use.
type Sender struct {
	session *Session
	status  *Status

	mu     sync.Mutex
	emit   func(model.Batch) error
	sentAt time.Time
	warned []string // the session's warnings, as of the last batch
}

// NewSender returns the sender of a source. With no status its batches are saved data.
func NewSender(s *Session, status *Status, emit func(model.Batch) error) *Sender {
	return &Sender{session: s, status: status, emit: emit}
}

// Send returns once the batch has been taken.
func (s *Sender) Send(batch model.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.status != nil {
		batch.Feed = s.status.Current()
	}
	warnings := []string{s.session.assumption(), s.session.ClockWarning()}
	for _, warning := range warnings {
		if warning != "" && !slices.Contains(s.warned, warning) {
			batch.Warnings = append(slices.Clip(batch.Warnings), warning)
		}
	}
	s.sentAt, s.warned = time.Now(), warnings
	return s.emit(batch)
}

// Announce sends the status of a source that is loading, calls read, and sends how that ended.
func (s *Sender) Announce(read func() error) error {
	if err := s.Send(model.Batch{}); err != nil {
		return err
	}
	err := read()
	if err == nil {
		s.status.Update(func(f *model.Feed) { f.Health, f.Progress, f.Pending = model.Done, 1, time.Time{} })
		return s.Send(model.Batch{})
	}
	if f, ok := errors.AsType[*fault.Fault](err); ok {
		return errors.Join(fmt.Errorf("%s: %w", s.status.label(), f), s.showFault(ofRequest, f))
	}
	return err
}

// showFault sets or, with nil, ends a fault, and sends the status if that is news or overdue.
func (s *Sender) showFault(scope faultScope, f *fault.Fault) error {
	changed := s.status.setFault(scope, f)
	s.mu.Lock()
	overdue := time.Since(s.sentAt) > heartbeat
	s.mu.Unlock()
	if !changed && !overdue {
		return nil
	}
	return s.Send(model.Batch{})
}
