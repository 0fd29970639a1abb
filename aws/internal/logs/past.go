package logs

import (
	"context"
	"slices"
	"time"

	"github.com/headroom/headroom/aws/internal/delivery"
	"github.com/headroom/headroom/aws/internal/source"
	"github.com/headroom/headroom/aws/internal/times"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model"
)

const (
	// backfillAge is how long before the start a record must have been ingested for its delay to count.
	// A newer one may be a backfill, which says nothing of the usual delay.
	backfillAge = time.Minute
	// Between two polls the load gets loadShare times as long as the last took, since a busy group's polls overlap by many pages.
	loadShare       = 6
	longestLoadTurn = 30 * time.Second
)

// past is the scans that load a window, newest first.
type past struct {
	scans   []*filterScan
	length  time.Duration // of them all, at first
	skipped []model.Span  // the calls that are left to the history
}

// planPast leaves out what the history holds, so that runs which time out each get further back.
func (g *logGroup) planPast(j source.Job, own model.Target, start time.Time) (p past) {
	g.proof.Window = delivery.Unheld(j, own)
	p.skipped = []model.Span{times.Between(j.Window.From, g.proof.Window.From)}
	rest := g.stamps(g.proof.Window.From, start)
	held, _ := delivery.Held(j, own)
	for _, iv := range slices.Backward(held.Clip(times.SecondsOf(times.Until(g.proof.Window, start)))) {
		// Its first stamps may be those of earlier calls, and its last minutes can have gained late records.
		calls := times.SpanOf(iv)
		if calls.To = calls.To.Add(-delivery.LongestDelay); times.Length(calls) > delivery.LongestDelay {
			p.add(g.pastScan(times.Between(calls.To, rest.To)))
			rest.To, p.skipped = calls.From.Add(delivery.LongestDelay), append(p.skipped, calls)
			g.proof.Withhold(calls)
		}
	}
	p.add(g.pastScan(rest))
	return p
}

func (p *past) add(s *filterScan) {
	p.scans, p.length = append(p.scans, s), p.length+times.Length(s.span)
}

func (p *past) progress() float64 {
	left := time.Duration(0)
	for _, s := range p.scans {
		left += times.Length(s.unread())
	}
	return times.Share(p.length-left, p.length)
}

// unread returns the times of the calls that may be still to come. A stamp is its call's time, or up to LongestDelay after.
func (p *past) unread() (calls span.Set) {
	for _, s := range p.scans {
		if stamps := s.unread(); !s.done {
			calls = calls.Plus(times.SecondsOf(model.Span{From: delivery.CallsIn(stamps.From).From, To: delivery.CallsIn(stamps.To).To}))
		}
	}
	return calls
}

// load reads the window. A tail goes on with its polls meanwhile.
func (r *reader) load(ctx context.Context, j source.Job) error {
	own := r.status.Current().Target
	r.past = r.group.planPast(j, own, r.began)
	r.status.Update(func(f *model.Feed) { f.Pending = r.window.From })
	for _, s := range r.past.scans {
		if err := r.loadScan(ctx, s); err != nil {
			return err
		}
	}
	// A record that came very late may be stamped with its call's time, in what was skipped.
	for _, skipped := range r.past.skipped {
		if err := r.loadScan(ctx, r.group.pastScan(delivery.Contradicted(ctx, j, own, skipped))); err != nil {
			return err
		}
	}
	r.group.sampled = time.Time{} // only the part that was read has been looked into
	return nil
}

func (r *reader) loadScan(ctx context.Context, s *filterScan) error {
	for !s.done {
		if err := r.advance(ctx, s, 1); err != nil {
			return err
		}
		if err := r.reportLoad(); err != nil {
			return err
		}
		if !s.done && !time.Now().Before(r.keepUpAt) {
			if err := r.keepUp(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepUp does what cannot wait for the end of a long load.
func (r *reader) keepUp(ctx context.Context) error {
	start := time.Now()
	defer func() { r.keepUpAt = time.Now().Add(min(max(loadShare*time.Since(start), logsEvery), longestLoadTurn)) }()
	if r.follow {
		if err := r.poll(ctx); err != nil {
			return err
		}
	}
	if !r.seenDelays() {
		return nil
	}
	return r.group.gatherEvidence(ctx, r.delays.Watermark(r.polled), r.polled)
}

// seenDelays reports whether the load has met records old enough to show how late they come. Of the newest calls
// only the quickest have arrived, so by those alone the present would seem whole too soon.
func (r *reader) seenDelays() bool {
	newest := r.past.scans[0]
	if !newest.done && !newest.goesBack() {
		return newest.goesForward() || r.delaysKnown
	}
	return newest.done || r.delaysKnown || r.began.Sub(newest.last) >= backfillAge+r.delays.Delay()*3/2
}

// reportLoad claims the time that has been read whole so far.
func (r *reader) reportLoad() error {
	proof := &r.group.proof
	proof.Unread = r.past.unread()
	var mark time.Time
	if r.seenDelays() {
		r.delaysKnown = r.delaysKnown || r.past.scans[0].goesBack() && r.delays.Measured()
		// A last silence will hold the watermark back, and a recording takes all before any watermark as due.
		mark = times.Earlier(r.delays.Watermark(r.polled), times.Later(proof.Newest(), r.polled.Add(-delivery.LongestSilence)))
	}
	r.status.Update(func(f *model.Feed) { f.Progress = r.past.progress() })
	return r.claim(mark, mark)
}
