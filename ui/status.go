package ui

import (
	"slices"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// status is a state as it is shown. The glyph and the word each tell it without colour.
type status struct {
	glyph, word string
	ink         draw.Ink
}

func statusOf(state model.State) status {
	return [...]status{
		model.StateUnknown:   {"?", "unknown", draw.Warning},
		model.StateIdle:      {"○", "idle", draw.Muted},
		model.StateOK:        {"●", "ok", draw.Good},
		model.StateAtRisk:    {"▲", "at risk", draw.Warning},
		model.StateThrottled: {"✖", "throttled", draw.Bad},
	}[state]
}

func (st status) mark() draw.Line  { return draw.Text(st.ink|draw.Bold, st.glyph+" ") }
func (st status) label() draw.Line { return st.mark().Add(st.ink, st.word) }

// stillThrottling is how near to the end of the data a throttle counts as going on.
const stillThrottling = 5 * time.Second

// throttlingNow measures from the watermark: with late data, the silence since then proves nothing.
func throttlingNow(board *model.Board, b *model.Bucket) bool {
	return !b.LastThrottle.IsZero() && board.Watermark.Sub(b.LastThrottle) <= stillThrottling
}

func expectsThrottle(b *model.Bucket) bool { return !b.Forecast.At.IsZero() }

// bucketStatus tells a bucket that is throttling from one that throttled earlier in the window.
func (s scene) bucketStatus(b *model.Bucket) status {
	st := statusOf(b.State)
	if b.State != model.StateThrottled || b.LastThrottle.IsZero() {
		return st
	}
	ago := roughly(s.at().Sub(b.LastThrottle)) + " ago"
	sinceThen := func(gap model.Span) bool { return gap.To.After(b.LastThrottle) }
	switch {
	case b.Now.Basis == model.Unknown:
		st.word = "throttled " + ago
	case throttlingNow(s.board, b) && s.at().Sub(b.LastThrottle) > stillThrottling:
		st.word = "throttling as of " + ago
	case throttlingNow(s.board, b):
		st.word = "throttling now"
	case b.Ongoing || expectsThrottle(b) || !b.Forecast.Known || slices.ContainsFunc(b.Gaps, sinceThen):
		st.word = "throttled " + ago
	default:
		st.word, st.ink = "recovered "+ago, draw.Warning
	}
	return st
}

// listedStatus is a board's state among others, where red is kept for trouble that is not over.
func (s scene) listedStatus(board *model.Board) status {
	st := boardStatus(board)
	if worst := worstBucket(board); worst != nil && worst.State == model.StateThrottled {
		st.ink = s.withBoard(board).bucketStatus(worst).ink
	}
	return st
}

// nextThrottle is the time to a bucket's next throttle.
func (s scene) nextThrottle(b *model.Bucket) draw.Line {
	switch {
	case expectsThrottle(b):
		return draw.Text(draw.Warning|draw.Italic, countdown(b.Forecast, s.at()))
	case !b.Forecast.Known && b.State != model.StateIdle:
		return draw.Text(draw.Muted, "?")
	}
	return draw.Text(draw.Faint, "-")
}

// boardStatus is not green while calls or launches fail, whatever the buckets say.
func boardStatus(board *model.Board) status {
	state := board.State
	fine := state == model.StateOK || state == model.StateIdle
	if fine && (len(board.OtherLimits) > 0 || otherServiceThrottles(board) > 0) {
		return status{"▲", "other limit", draw.Warning}
	}
	if fine && lostLaunches(board) > 0 {
		return status{"▲", "tasks fail", draw.Warning}
	}
	return statusOf(state)
}

// when is the nearest throttle, past or to come, for a table with room for only one.
func when(s scene, b *model.Bucket) draw.Line {
	switch since := s.at().Sub(b.LastThrottle); {
	case b.LastThrottle.IsZero():
	case since <= stillThrottling:
		return draw.Text(draw.Bad|draw.Bold, "now")
	case !expectsThrottle(b):
		return draw.Text(s.bucketStatus(b).ink, roughly(since)+" ago")
	}
	return s.nextThrottle(b)
}

// since is the time since some trouble, loud while that goes on. It is empty for the zero time.
func (s scene) since(last time.Time) draw.Line {
	switch age := s.at().Sub(last); {
	case last.IsZero():
		return nil
	case age <= stillThrottling:
		return draw.Text(draw.Bad|draw.Bold, "now")
	default:
		return draw.Text(draw.Warning, roughly(age)+" ago")
	}
}
