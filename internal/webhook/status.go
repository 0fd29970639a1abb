package webhook

import (
	"time"

	"github.com/headroom/headroom/internal/words"
)

// mendedFor is how long the end of a failure is shown.
const mendedFor = time.Minute

// Status is how delivery is going. The zero value is a webhook that has been sent nothing.
type Status struct {
	Waiting                         int // messages, with the one that is being tried
	Delivered, Dropped, FailedTries int // since the start

	fault         *fault    // of the last try
	mended        time.Time // when the last failure ended
	droppedBefore int       // Dropped when that failure began
}

// Failing reports whether the last try failed.
func (s Status) Failing() bool { return s.fault != nil }

func (s *Status) noteTry(f *fault, now time.Time) {
	switch {
	case f != nil && !s.Failing():
		s.droppedBefore = s.Dropped
	case f == nil && s.Failing():
		s.mended = now
	}
	if s.fault = f; f != nil {
		s.FailedTries++
	}
}

// Notice tells of a failure while it lasts, and of its end for a short while. Otherwise it is empty.
func (s Status) Notice(now time.Time) (text string) {
	switch {
	case s.Failing() && s.fault.final:
		text = "The webhook is failing: " + s.fault.reason + ". Check its URL."
	case s.Failing():
		text = "The webhook is failing: " + s.fault.reason + "."
		if s.Waiting == 1 {
			text += " Retrying."
		} else if s.Waiting > 1 {
			text += " Retrying " + words.Count(s.Waiting, "message") + "."
		}
	case !s.mended.IsZero() && now.Sub(s.mended) < mendedFor:
		text = "The webhook works again."
	default:
		return ""
	}
	if lost := s.Dropped - s.droppedBefore; lost > 0 {
		text += " Gave up on " + words.Count(lost, "message") + "."
	}
	return text
}
