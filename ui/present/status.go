package present

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// StateStatus is a state in the words for people.
func StateStatus(state model.State) Status {
	switch state {
	case model.StateIdle:
		return Status{state, "idle", Muted}
	case model.StateOK:
		return Status{state, "ok", Good}
	case model.StateAtRisk:
		return Status{state, "at risk", Warning}
	case model.StateThrottled:
		return Status{state, "throttled", Bad}
	}
	return Status{model.StateUnknown, "unknown", Warning}
}

// Troubled reports whether a state calls for action.
func Troubled(s model.State) bool { return s == model.StateThrottled || s == model.StateAtRisk }

// Fine reports whether a state is known to be good.
func Fine(s model.State) bool { return s == model.StateOK || s == model.StateIdle }

// JustNow is how lately something must have happened to count as going on.
const JustNow = 5 * time.Second

// readUpTo is the end of what is known of an account and Region's calls. Silence after it proves nothing.
func readUpTo(board *model.Board) time.Time { return cmp.Or(board.Watermark, board.Until) }

// ThrottlingNow reports whether a bucket was throttling when its data ended.
func ThrottlingNow(board *model.Board, b *model.Bucket) bool {
	return !b.LastThrottle.IsZero() && recoverySince(b.LastThrottle, board, b) == stillThrottling
}

// recovery is how far a bucket is known to have got over a throttle.
type recovery uint8

const (
	stillThrottling recovery = iota
	tooEarly                 // the calm is too short to mean anything
	notRead                  // some of the time since then
	expectedAgain
	notForecast
	recovered
)

// levelUnread reports whether a bucket has no level now for want of data. One with no limit never has a level.
func levelUnread(b *model.Bucket) bool { return b.Now.Basis == model.Unknown && b.HasLimit() }

// recoverySince is the one answer to "has it stopped?".
func recoverySince(throttle time.Time, board *model.Board, b *model.Bucket) recovery {
	later := func(gap model.Span) bool { return gap.To.After(throttle) }
	switch {
	case readUpTo(board).Sub(throttle) <= JustNow:
		return stillThrottling
	case b.Ongoing:
		return tooEarly
	case levelUnread(b), slices.ContainsFunc(b.Gaps, later), slices.ContainsFunc(board.Gaps, later):
		return notRead
	case ExpectsThrottle(b):
		return expectedAgain
	case !HasForecast(b):
		return notForecast
	}
	return recovered
}

// Calm is the latest stretch in which a bucket is proved not to have throttled. It is zero if there is none, or if
// the throttling goes on. Its From is zero if that holds of the whole window.
func Calm(board *model.Board, b *model.Bucket) model.Span {
	switch {
	case Fine(b.State):
		return model.Span{To: readUpTo(board)}
	case b.Ongoing || levelUnread(b):
		return model.Span{}
	}
	return ReadSince(board, b.LastThrottle, b.Gaps)
}

// ReadSince is the time that was read without a break, from a moment or from the last gap after it.
func ReadSince(board *model.Board, from time.Time, gaps []model.Span) model.Span {
	read := model.Span{From: from, To: board.Watermark}
	for _, gap := range gaps {
		if gap.From.Before(read.To) && gap.To.After(read.From) {
			read.From = gap.To
		}
	}
	return read
}

// BucketStatus is a bucket's state as seen from a moment. It tells one that is throttling from one that throttled earlier.
func BucketStatus(board *model.Board, b *model.Bucket, at time.Time) Status {
	status := StateStatus(b.State)
	if !b.HasLimit() && b.State == model.StateOK { // it is not known to be well within its limit, so it is not green
		return Status{model.StateUnknown, "limit unknown", Muted}
	}
	if b.State != model.StateThrottled || b.LastThrottle.IsZero() {
		return status
	}
	age := at.Sub(b.LastThrottle)
	switch r := recoverySince(b.LastThrottle, board, b); {
	case r == recovered:
		status.Word, status.Tone = "recovered "+Ago(age), Warning
	case r != stillThrottling || levelUnread(b):
		status.Word = "throttled " + Ago(age)
	case age > JustNow:
		status.Word = "throttling as of " + Ago(age)
	default:
		status.Word = "throttling now"
	}
	return status
}

// Stopped tells someone who has made a change whether it ended an incident. It counts only time that was read.
func Stopped(board *model.Board, in *model.Incident, clock Clock) Fact {
	fact, b := Fact{Label: "Stopped?"}, board.Bucket(in.Bucket)
	if b == nil {
		return fact
	}
	last, end := ThrottledSeconds(in).To, readUpTo(board)
	if !b.LastThrottle.Before(in.Span.To) {
		fact.Text = say(Warning, "It throttled again later, last at "+clock(b.LastThrottle)+".")
		return fact
	}
	calm := " Nothing was throttled in the " + words.Duration(end.Sub(in.Span.To)) + " up to " + clock(end)
	switch r := recoverySince(last, board, b); {
	case r == stillThrottling:
		fact.Text = say(Bad, "No.").and(Plain, " It was still throttling where the data ends.")
	case r == tooEarly || in.Ongoing:
		fact.Text = say(Bad, "Too early to tell.").and(Plain, " The data ends only "+words.Duration(end.Sub(in.Span.To))+" after the last throttled call.")
	case r == notRead:
		fact.Text = say(Warning, "Not known.").and(Plain, " No later throttle was seen, but some of the time since then was not read.")
	case r == expectedAgain:
		fact.Text = say(Warning, "Only for now.").and(Plain, calm+", but more throttling is expected.")
	case r == notForecast:
		fact.Text = say(Warning, "For now.").and(Plain, calm+". There is no forecast.")
	default:
		fact.Text = say(Good, "Yes.").and(Plain, calm+".")
	}
	return fact
}

// Ago writes an age in its largest unit, as "3m ago".
func Ago(age time.Duration) string {
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute} {
		if age >= unit {
			return words.Duration(age.Truncate(unit)) + " ago"
		}
	}
	return words.Duration(age) + " ago"
}
