// Package logs finds and reads log groups in CloudWatch Logs: CloudTrail's, EventBridge's, and those of ECS's Action Logs.
package logs

import (
	"cmp"
	"context"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"github.com/headroom/headroom/aws/internal/conn"
	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/model"
)

const (
	logsEvery   = 5 * time.Second
	logsOverlap = 30 * time.Second
	// A re-read of all that can be late rests for logsSweepEvery, or longer to keep to rereadRate records a second.
	logsSweepEvery = 15 * time.Second
	rereadRate     = 100
	sweepPages     = 4 // between two polls
)

// reader sends a log group's calls. AWS does not say whether a trail stamps a log event with the time of the call
// or of its delivery, so calls are placed by their own time, and both older and later stamps are read.
type reader struct {
	group   *logGroup
	session *conn.Session
	status  *conn.Status
	sender  *conn.Sender
	window  model.Span
	follow  bool
	beside  source.Beside

	began    time.Time
	past     past
	polled   time.Time // all that was delivered by then has been read, apart from the past's unread part
	keepUpAt time.Time // when the load next makes way for a poll, by the machine's clock
	sweep    *filterScan
	swept    time.Time

	sent   delivery.Delivered
	delays delivery.DelayMeter
	// backdated measures how far stamps lie before ingestion, and so how far back each poll must look.
	backdated delivery.DelayMeter
	// delaysKnown says that the past's newest records have shown the delay, so that older ones have no say.
	delaysKnown bool
}

// Prepare guesses from its name what a group holds, until its records tell.
func Prepare(j source.Job, f *model.Feed) {
	switch holds := ContentOf(j.Name); {
	case holds == ActionLogs, onlyAdds(holds, j.Peers.Beside):
		f.Shows = model.ShowsEvents
	case strings.HasPrefix(Locate(j.Name).Name, "/aws/events/"):
		f.Shows = model.ShowsLaunches
	}
}

// onlyAdds reports whether a group leaves it to another source to say which time is read. One cluster is often
// silent, and that must not make a gap in the account's launches.
func onlyAdds(holds Content, beside source.Beside) bool {
	return holds == EventCapture && beside.Newest
}

// Read sends the window, newest first, and in a tail goes on until ctx ends.
func Read(ctx context.Context, j source.Job, status *conn.Status, sender *conn.Sender) error {
	start := j.Session.Now()
	r := &reader{
		group: newLogGroup(j, j.Retrier(sender)), session: j.Session, status: status, sender: sender, window: j.Window, follow: j.Follow, beside: j.Peers.Beside,
		began: start, polled: start, keepUpAt: time.Now().Add(logsEvery), sweep: &filterScan{done: true}, swept: start,
		delays: delivery.DelayMeter{Assumed: delivery.TrailDelay},
	}
	if r.group.holds == EventCapture {
		if err := sender.Send(model.Batch{Warnings: []string{otherClusters}}); err != nil {
			return err
		}
	}
	if err := r.load(ctx, j); err != nil {
		return err
	}
	if err := r.vouch(ctx, false); err != nil || !j.Follow {
		return err
	}
	for {
		if err := times.Sleep(ctx, logsEvery); err != nil {
			return err
		}
		if err := r.poll(ctx); err != nil {
			return err
		}
		if err := r.vouch(ctx, true); err != nil {
			return err
		}
	}
}

// poll reads what has come since the last poll, and a little of the sweep for late records.
func (r *reader) poll(ctx context.Context) error {
	now := r.session.Now()
	if err := r.advance(ctx, r.group.tailScan(r.polled.Add(-logsOverlap-r.backdated.Delay()), now), -1); err != nil {
		return err
	}
	if !r.seenDelays() && r.past.scans[0].goesBack() {
		return nil // it may not have looked back far enough, so the next one starts from the same time
	}
	if rest := max(logsSweepEvery, time.Duration(r.sweep.records)*time.Second/rereadRate); r.sweep.done && now.Sub(r.swept) >= rest {
		// It reaches back from the last poll, so that what came during an outage is found too.
		r.sweep, r.swept = r.group.tailScan(r.polled.Add(-delivery.LateReach), now), now
	}
	r.polled = now
	return r.advance(ctx, r.sweep, sweepPages)
}

// advance reads so many pages of a scan, or with -1 all.
func (r *reader) advance(ctx context.Context, s *filterScan, pages int) error {
	for ; !s.done && pages != 0; pages-- {
		events, err := r.group.fetch(ctx, s)
		if err != nil {
			return err
		}
		if err := r.sender.Send(r.decode(events, s)); err != nil {
			return err
		}
	}
	return nil
}

// vouch reports that everything delivered by the last poll, or else by the start, has been read.
func (r *reader) vouch(ctx context.Context, tailing bool) error {
	proof, mark := &r.group.proof, r.delays.Watermark(r.polled)
	if err := r.group.gatherEvidence(ctx, mark, r.polled); err != nil {
		return err
	}
	r.status.Update(func(f *model.Feed) {
		f.Health, f.Progress, f.Detail, f.Pending = model.Live, 1, r.caveat(), r.polled.Add(-delivery.LateReach)
		if tailing && r.session.Now().Sub(r.polled) > delivery.BehindAfter {
			f.Health, f.Detail = model.Behind, "The log group fills faster than headroom can read it. Use --source sqs:QUEUE_URL, which is read in parallel."
		}
	})
	return r.claim(mark, proof.Watermark(mark, r.polled))
}

// caveat says what the group lacks, unless that is expected of it and another source has it.
func (r *reader) caveat() string {
	const addCalls = " Add --source cloudtrail to see those."
	holds, seen := r.group.holds, r.group.proof.Seen()
	onlyEvents := seen == model.ShowsLaunches || seen == model.ShowsEvents
	switch {
	case holds != AnyRecords && r.beside.Newest, onlyEvents && r.beside.CloudTrail:
		return ""
	case holds != AnyRecords:
		return holds.detail() + addCalls
	case onlyEvents:
		return onlyEventsDetail + addCalls
	}
	return r.group.proof.Caveat(r.polled)
}

// claim sends the status with a watermark, and the time before mark that has been proven.
func (r *reader) claim(mark, watermark time.Time) error {
	if onlyAdds(r.group.holds, r.beside) {
		mark, watermark = time.Time{}, time.Time{}
	}
	r.status.Update(func(f *model.Feed) { f.Watermark = watermark })
	return r.group.proof.Claim(r.status, r.sender, mark)
}

// decode returns the records that no earlier pass has sent.
func (r *reader) decode(events []types.FilteredLogEvent, s *filterScan) (batch model.Batch) {
	now := r.session.Now()
	rereadFrom := r.began.Add(-delivery.LateReach - logsOverlap) // a tail reads nothing older again, so that needs no remembering
	for _, event := range events {
		text, stamp := sdk.ToString(event.Message), stampOf(event)
		if !stamp.Before(rereadFrom) && !r.sent.Add(cmp.Or(sdk.ToString(event.EventId), text), s.pass, now) {
			continue
		}
		record := r.group.witness(text)
		if record.Input.Malformed > 0 {
			r.group.proof.Lose(delivery.CallsIn(stamp))
		}
		if len(record.Calls) == 1 && record.Calls[0].Kind == model.APICall && !times.Within(r.window, record.Calls[0].Time) {
			continue // delivered in the window, but made outside it
		}
		delivery.Merge(&batch, record)
		ingested := now
		if event.IngestionTime != nil {
			ingested = time.UnixMilli(*event.IngestionTime)
		}
		for _, call := range record.Calls {
			r.delays.Bound(now.Sub(call.Time))
			if arrived := s.tails && !ingested.Before(r.began); arrived || !r.delaysKnown && r.began.Sub(ingested) > backfillAge {
				r.delays.Measure(ingested.Sub(call.Time))
				r.backdated.Measure(ingested.Sub(stamp))
			}
		}
	}
	return batch
}
