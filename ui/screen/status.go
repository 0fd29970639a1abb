package screen

import (
	"slices"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// status is a state as it is shown. The glyph and the word each tell it without colour.
type status struct {
	glyph, Word string
	Ink         draw.Ink
}

func StatusOf(state model.State) status {
	return [...]status{
		model.StateUnknown:   {"?", "unknown", draw.Warning},
		model.StateIdle:      {"○", "idle", draw.Muted},
		model.StateOK:        {"●", "ok", draw.Good},
		model.StateAtRisk:    {"▲", "at risk", draw.Warning},
		model.StateThrottled: {"✖", "throttled", draw.Bad},
	}[state]
}

func (st status) Mark() draw.Line  { return draw.Text(st.Ink|draw.Bold, st.glyph+" ") }
func (st status) Label() draw.Line { return st.Mark().Add(st.Ink, st.Word) }

// stillThrottling is how near to the end of the data a throttle counts as going on.
const stillThrottling = 5 * time.Second

// ThrottlingNow measures from the watermark: with late data, the silence since then proves nothing.
func ThrottlingNow(board *model.Board, b *model.Bucket) bool {
	return !b.LastThrottle.IsZero() && board.Watermark.Sub(b.LastThrottle) <= stillThrottling
}

func ExpectsThrottle(b *model.Bucket) bool { return !b.Forecast.At.IsZero() }

// bucketStatus tells a bucket that is throttling from one that throttled earlier in the window.
func (s Scene) bucketStatus(b *model.Bucket) status {
	st := StatusOf(b.State)
	if b.State != model.StateThrottled || b.LastThrottle.IsZero() {
		return st
	}
	ago := roughly(s.at().Sub(b.LastThrottle)) + " ago"
	sinceThen := func(gap model.Span) bool { return gap.To.After(b.LastThrottle) }
	switch {
	case b.Now.Basis == model.Unknown:
		st.Word = "throttled " + ago
	case ThrottlingNow(s.Board, b) && s.at().Sub(b.LastThrottle) > stillThrottling:
		st.Word = "throttling as of " + ago
	case ThrottlingNow(s.Board, b):
		st.Word = "throttling now"
	case b.Ongoing || ExpectsThrottle(b) || !b.Forecast.Known || slices.ContainsFunc(b.Gaps, sinceThen):
		st.Word = "throttled " + ago
	default:
		st.Word, st.Ink = "recovered "+ago, draw.Warning
	}
	return st
}

// listedStatus is a board's state among others, where red is kept for trouble that is not over.
func (s Scene) listedStatus(board *model.Board) status {
	st := boardStatus(board)
	if worst := worstBucket(board); worst != nil && worst.State == model.StateThrottled {
		st.Ink = s.withBoard(board).bucketStatus(worst).Ink
	}
	return st
}

// nextThrottle is the time to a bucket's next throttle.
func (s Scene) nextThrottle(b *model.Bucket) draw.Line {
	switch {
	case ExpectsThrottle(b):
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
	return StatusOf(state)
}

// when is the nearest throttle, past or to come, for a table with room for only one.
func when(s Scene, b *model.Bucket) draw.Line {
	switch since := s.at().Sub(b.LastThrottle); {
	case b.LastThrottle.IsZero():
	case since <= stillThrottling:
		return draw.Text(draw.Bad|draw.Bold, "now")
	case !ExpectsThrottle(b):
		return draw.Text(s.bucketStatus(b).Ink, roughly(since)+" ago")
	}
	return s.nextThrottle(b)
}

// since is the time since some trouble, loud while that goes on. It is empty for the zero time.
func (s Scene) since(last time.Time) draw.Line {
	switch age := s.at().Sub(last); {
	case last.IsZero():
		return nil
	case age <= stillThrottling:
		return draw.Text(draw.Bad|draw.Bold, "now")
	default:
		return draw.Text(draw.Warning, roughly(age)+" ago")
	}
}

// worstBucket returns nil if nothing sets one apart: all are idle, or all are unknown and without calls.
func worstBucket(b *model.Board) *model.Bucket {
	standsOut := func(bucket *model.Bucket) bool { return bucket.State != model.StateUnknown || bucket.Demand > 0 }
	if !slices.ContainsFunc(pointers(b.Buckets), standsOut) || b.Buckets[0].State == model.StateIdle {
		return nil
	}
	return &b.Buckets[0]
}

func needsAttention(b *model.Bucket) bool {
	return b.State == model.StateThrottled || b.State == model.StateAtRisk
}

func bucketLabel(s Scene, b *model.Bucket) draw.Line {
	name := draw.Plain
	if b.State == model.StateIdle {
		name = draw.Muted
	}
	return s.bucketStatus(b).Mark().Add(name, b.Name)
}
