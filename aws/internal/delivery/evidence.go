// Package delivery judges a source of CloudTrail's records: which time they prove, how late they come,
// and which have been sent before.
package delivery

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/services"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// LongestSilence is how long a working source may have no record of any service. A trail delivers about
// every 5 minutes, and a record can be late by no more than this.
const LongestSilence = LongestDelay

// WritesOnlyDetail is what to tell the user of a source that lacks the reads.
const WritesOnlyDetail = "The trail seems to log only writes: it has no read call (Describe, List, Get) of any service. " +
	"The buckets of read actions are unknown. Add --source cloudtrail to see those calls."

// Evidence is what the records of a log group, queue, bucket or table prove of it. Such a source answers
// with nothing both when ECS is idle and when nobody writes to it, so a finished read alone proves no time.
// It is not safe for concurrent use.
type Evidence struct {
	// Window is the time that is to be proven. Its end may be open.
	Window model.Span
	// Unread is the time of which the reader may have records still to read. What was claimed of it is taken back.
	Unread span.Set

	alive  span.Set
	lost   span.Set // times of which a record could not be read
	seen   model.Shows
	reads  bool
	events bool // a ServiceEvent has come

	claimed   span.Set
	claimedAs model.Shows
	lostSent  span.Set // the part of lost that has been sent as gaps
}

// AliveIn notes that the source worked throughout an interval.
func (e *Evidence) AliveIn(iv span.Interval) { e.alive = times.Bridge(e.alive, iv, LongestSilence) }

// Alive returns the times of its records, and the short silences between them. The caller must not change it.
func (e *Evidence) Alive() span.Set { return e.alive }

// Seen returns the kinds of record that have come.
func (e *Evidence) Seen() model.Shows {
	if e.seen == 0 && e.events {
		return model.ShowsEvents
	}
	return e.seen
}

// HasReads reports whether a call that only reads has come.
func (e *Evidence) HasReads() bool { return e.reads }

// Empty reports whether no record has come, not even a damaged one.
func (e *Evidence) Empty() bool { return len(e.alive)+len(e.lost) == 0 }

// Newest is the end of the newest record's second, or the zero time.
func (e *Evidence) Newest() time.Time { return times.SpanOf(e.alive.Extent()).To }

// Lose notes that records of a span could not be read.
func (e *Evidence) Lose(s model.Span) { e.lost = e.lost.Plus(times.SecondsOf(s)) }

// Withhold keeps a span from being claimed, without making it a gap: other readers speak for it.
func (e *Evidence) Withhold(s model.Span) {
	e.Lose(s)
	e.lostSent = e.lostSent.Plus(times.SecondsOf(s))
}

// CallsIn returns the times that the calls in a delivery can have.
func CallsIn(delivered time.Time) model.Span {
	return model.Span{From: delivered.Add(-LongestDelay), To: delivered.Add(time.Second)}
}

// Learn notes what kinds of record the source carries, by one of them.
func (e *Evidence) Learn(call model.Call) {
	switch call.Kind {
	case model.APICall:
		e.seen |= model.ShowsCalls
		if call.Service != "" {
			e.seen |= model.ShowsOtherServices // its name does not say whether CloudTrail takes it for a read
		} else if services.IsRead(call.Action) {
			e.reads = true
		}
	case model.TaskEvent:
		e.seen |= model.ShowsLaunches
	case model.ServiceEvent:
		e.events = true
	}
}

// Witness learns from a record, and takes it to show that the source worked then.
// The events of services and instances do not: they go on when a trail has stopped.
func (e *Evidence) Witness(call model.Call) {
	if e.Learn(call); call.Kind != model.ServiceEvent {
		e.AliveIn(times.SecondOf(call.Time))
	}
}

// LearnFromTrail takes a CloudTrail record of any service, and reports whether it is a management event.
// Only those show that the trail would have ECS's calls.
func (e *Evidence) LearnFromTrail(record gjson.Result) bool {
	action, category, readOnly := record.Get("eventName"), record.Get("eventCategory").String(), record.Get("readOnly")
	if !action.Exists() || !record.Get("eventSource").Exists() || (category != "" && category != "Management") {
		return false
	}
	e.LearnManagement(readOnly.Bool() || (!readOnly.Exists() && services.IsRead(action.String())))
	return true
}

// LearnManagement notes a trail's management event of any service.
func (e *Evidence) LearnManagement(readOnly bool) {
	e.seen, e.reads = e.seen|model.ShowsCalls|model.ShowsOtherServices, e.reads || readOnly
}

// LacksReads reports whether calls have come, but only such as write.
func (e *Evidence) LacksReads() bool { return e.seen&model.ShowsCalls != 0 && !e.reads }

// Shows corrects what the reader was taken to show by what its records have shown.
func (e *Evidence) Shows(before model.Shows) model.Shows {
	if e.Seen() == 0 {
		return before
	}
	shows := e.Seen() | before&model.NoLookBack
	if e.LacksReads() {
		shows |= model.NoReads
	}
	return shows
}

// proven returns the parts of the window that are whole, once all before mark has been delivered and read.
func (e *Evidence) proven(mark time.Time) span.Set {
	if len(e.alive) == 0 {
		return nil
	}
	alive := times.Bridge(slices.Clone(e.alive), times.SecondOf(e.Window.From.Add(-time.Second)), LongestSilence)
	if to := e.Window.To; !to.IsZero() && !to.After(mark) {
		alive = times.Bridge(alive, times.SecondOf(to), LongestSilence)
	}
	return alive.Within(e.Provable(times.Until(e.Window, mark)))
}

// Provable returns the parts of a span that records could prove, because they are neither lost nor unread.
func (e *Evidence) Provable(s model.Span) span.Set {
	return span.Of(times.SecondsOf(s)).Minus(e.lost).Minus(e.Unread)
}

// TakeProven returns the time before mark that has been proven since it was last taken or claimed.
func (e *Evidence) TakeProven(mark time.Time) span.Set {
	news := e.proven(mark).Minus(e.claimed)
	e.claimed = e.claimed.Plus(news...)
	return news
}

// Watermark holds mark back to the newest record during a short silence, which may yet prove to be the
// source's end. After a long one nothing is on its way, and the gap runs to the present.
func (e *Evidence) Watermark(mark, now time.Time) time.Time {
	switch {
	case !e.Window.To.IsZero() && !e.Window.To.After(mark):
		return mark
	case e.Silent(now):
		return times.Later(mark, now.Truncate(time.Second))
	}
	return times.Earlier(mark, e.Newest())
}

// Silent reports whether the source has had no record for too long, at the window's end.
func (e *Evidence) Silent(now time.Time) bool {
	if !e.Window.To.IsZero() {
		now = times.Earlier(now, e.Window.To)
	}
	return now.Sub(e.Newest()) > LongestSilence
}

// Caveat says what keeps a trail's source from proving its window, if anything does.
func (e *Evidence) Caveat(now time.Time) string {
	switch {
	case len(e.alive) == 0:
		return "This source has no ECS records in the window, and none of any other service. Check that your trail delivers to it, and that it is up to date."
	case e.Silent(now):
		return fmt.Sprintf("This source has had no record of any service since %s. Check that the trail is still logging.", words.Stamp(e.Newest()))
	case e.LacksReads():
		return WritesOnlyDetail
	}
	return ""
}

// Claim sends the source's status, with the time before mark that has been proven, or lost, since the last claim.
func (e *Evidence) Claim(status *conn.Status, sender *conn.Sender, mark time.Time) error {
	var shows model.Shows
	status.Update(func(f *model.Feed) {
		f.Shows = e.Shows(f.Shows)
		shows = f.Shows
	})
	doubted := e.claimed.Within(e.Unread)
	if e.claimed = e.claimed.Minus(doubted); shows != e.claimedAs { // earlier claims spoke for other buckets
		e.claimed, e.claimedAs = nil, shows
	}
	var batch model.Batch
	for _, gap := range e.lost.Minus(e.lostSent).Plus(doubted...) {
		batch.Gaps = append(batch.Gaps, times.SpanOf(gap))
	}
	e.lostSent = e.lost
	news := e.TakeProven(mark)
	if len(news) == 0 {
		return sender.Send(batch)
	}
	for _, iv := range news {
		batch.Covered = times.SpanOf(iv)
		if err := sender.Send(batch); err != nil {
			return err
		}
		batch.Gaps = nil
	}
	return nil
}
