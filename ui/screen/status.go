package screen

import (
	"slices"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// Status is a condition as it is shown. The glyph and the word each tell it without colour.
type Status struct {
	glyph, Word string
	Ink         draw.Ink
}

var glyphs = [...]string{
	model.StateUnknown: "?", model.StateIdle: "○", model.StateOK: "●", model.StateAtRisk: "▲", model.StateThrottled: "✖",
}

func marked(st present.Status) Status {
	return Status{glyphs[st.Like], st.Word, inks[st.Tone] & draw.ColourBits}
}

// StatusOf shows a state.
func StatusOf(state model.State) Status { return marked(present.StateStatus(state)) }

// Mark is the glyph and a space.
func (st Status) Mark() draw.Line { return draw.Text(st.Ink|draw.Bold, st.glyph+" ") }

// Label is the glyph and the word.
func (st Status) Label() draw.Line { return st.Mark().Add(st.Ink, st.Word) }

func (s Scene) bucketStatus(b *model.Bucket) Status {
	return marked(present.BucketStatus(s.Board, b, s.at()))
}

func boardStatus(board *model.Board) Status { return marked(present.BoardStatus(board)) }

// listedStatus is an account's state among others, where red is kept for trouble that is not over.
func (s Scene) listedStatus(board *model.Board) Status {
	st := boardStatus(board)
	if worst := worstBucket(board); worst != nil && worst.State == model.StateThrottled {
		st.Ink = s.withBoard(board).bucketStatus(worst).Ink
	}
	return st
}

// nextThrottle is the time to a bucket's next throttle.
func (s Scene) nextThrottle(b *model.Bucket) draw.Line {
	switch {
	case present.ExpectsThrottle(b):
		return draw.Text(draw.Warning|draw.Italic, countdown(b.Forecast, s.at()))
	case !present.HasForecast(b) && b.State != model.StateIdle:
		return muted("?")
	}
	return dash
}

// when is the nearest throttle, past or to come, for a table with room for only one.
func when(s Scene, b *model.Bucket) draw.Line {
	switch since := s.at().Sub(b.LastThrottle); {
	case b.LastThrottle.IsZero():
	case since <= present.JustNow:
		return draw.Text(draw.Bad|draw.Bold, "now")
	case !present.ExpectsThrottle(b):
		return draw.Text(s.bucketStatus(b).Ink, present.Ago(since))
	}
	return s.nextThrottle(b)
}

// since is the time since some trouble, loud while that goes on. It is empty for the zero time.
func (s Scene) since(last time.Time) draw.Line {
	switch age := s.at().Sub(last); {
	case last.IsZero():
		return nil
	case age <= present.JustNow:
		return draw.Text(draw.Bad|draw.Bold, "now")
	default:
		return draw.Text(draw.Warning, present.Ago(age))
	}
}

// worstBucket returns nil if nothing sets one apart: all are idle, or all are unknown and without calls.
func worstBucket(b *model.Board) *model.Bucket {
	standsOut := func(bucket *model.Bucket) bool { return bucket.State != model.StateUnknown || bucket.Demand > 0 }
	if !slices.ContainsFunc(lists.Pointers(b.Buckets), standsOut) || b.Buckets[0].State == model.StateIdle {
		return nil
	}
	return &b.Buckets[0]
}

func needsAttention(b *model.Bucket) bool {
	return present.Troubled(b.State)
}

func bucketLabel(s Scene, b *model.Bucket) draw.Line {
	name := draw.Plain
	if b.State == model.StateIdle {
		name = draw.Muted
	}
	return s.bucketStatus(b).Mark().Add(name, b.Name)
}
