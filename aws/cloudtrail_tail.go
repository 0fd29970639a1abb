package aws

import (
	"context"
	"maps"
	"time"

	"github.com/headroom/headroom/model"
)

const (
	headEvery   = 5 * time.Second
	settleEvery = 10 * time.Second
	// sweepEvery, with the 19 pages that a call a second makes, finds a late record within 30 s.
	sweepEvery = 22 * time.Second
	// tokenPages is how far a sweep follows page tokens, which may not show what came after the first page.
	tokenPages = 4
	// slowSweep is how long a sweep may take before recent minutes get a re-read of their own.
	slowSweep = 30 * time.Second
)

// lane is one reason to read, with its scan in progress.
type lane struct {
	scan   *scan
	due    time.Time
	served time.Time
}

// tail shares the LookupEvents budget between lanes. Only settle and fill vouch for what they read:
// a span read before its records are due proves nothing.
type tail struct {
	*history
	settle lane // reads each span once, as it passes the delivery delay; goes first
	fill   lane // reads the holes, newest first
	head   lane // reads the newest records, down to one already sent
	sweep  lane // re-reads as far back as a record can be late
	recent lane // re-reads the last few minutes while the sweep is slow

	settled  time.Time     // all before it has been read or is a hole
	settling time.Time     // what settled becomes when settle's scan ends
	holes    []model.Span  // oldest first, not counting the one that fill is reading
	initial  time.Duration // the length of the window at the start
	loaded   bool          // fill has run out of holes once
	outrun   bool          // the account has made holes that are not yet filled
}

func (h *history) tail(ctx context.Context) error {
	h.tailing = time.Now()
	t := &tail{history: h}
	t.settle.due, t.head.due, t.sweep.due = h.tailing.Add(settleEvery), h.tailing.Add(headEvery), h.tailing.Add(sweepEvery/2)
	t.settled = h.delays.watermark(h.tailing)
	whole := until(h.window, roundUp(h.tailing, time.Second))
	t.initial = length(whole)
	t.start(&t.fill, whole, 0)
	for {
		t.plan(time.Now())
		var err error
		if next := t.next(); next != nil {
			err = t.serve(ctx, next)
		} else if err = sleep(ctx, time.Until(earlier(t.settle.due, earlier(t.head.due, t.sweep.due)))); err == nil {
			err = t.publish(model.Batch{})
		}
		if err != nil {
			return err
		}
	}
}

// plan starts the scans that are due.
func (t *tail) plan(now time.Time) {
	ready := func(l *lane) bool { return l.scan == nil && !now.Before(l.due) }
	last := func(d time.Duration) model.Span {
		span := until(t.window, roundUp(now, time.Second))
		return between(later(span.From, now.Add(-d).Truncate(time.Second)), span.To)
	}
	if ready(&t.settle) {
		t.settling = later(t.settled, t.delays.watermark(now))
		span := until(t.window, t.settling)
		if t.start(&t.settle, between(later(span.From, t.settled), span.To), settleEvery); t.settle.scan == nil {
			t.settled = t.settling
		}
	}
	if n := len(t.holes); n > 0 && t.fill.scan == nil {
		t.start(&t.fill, t.holes[n-1], 0)
		t.holes = t.holes[:n-1]
	}
	if ready(&t.head) {
		t.start(&t.head, last(lateReach), headEvery)
	}
	if ready(&t.sweep) {
		t.start(&t.sweep, last(lateReach), sweepEvery)
		oldest := now.Add(-lateReach).Unix()
		maps.DeleteFunc(t.readAt, func(second int64, _ time.Time) bool { return second < oldest })
	}
	if ready(&t.recent) && t.sweep.scan != nil && now.Sub(t.sweep.scan.began) > slowSweep {
		t.start(&t.recent, last(min(t.delays.delay()+2*time.Minute, lateReach/2)), slowSweep)
	}
}

func (t *tail) start(l *lane, span model.Span, every time.Duration) {
	l.due = time.Now().Add(every)
	if length(span) > 0 {
		l.scan = t.newScan(span)
	}
}

// next returns the lane to serve: settle, or else the one that has waited longest.
func (t *tail) next() *lane {
	if t.settle.scan != nil {
		return &t.settle
	}
	var next *lane
	for _, l := range []*lane{&t.fill, &t.head, &t.sweep, &t.recent} {
		if l.scan != nil && (next == nil || l.served.Before(next.served)) {
			next = l
		}
	}
	return next
}

func (t *tail) serve(ctx context.Context, l *lane) error {
	gap := spareGap
	if t.settle.scan != nil && t.settle.scan.pages > 0 || t.fill.scan != nil {
		gap = urgentGap
	}
	s, first := l.scan, t.fill.served.IsZero()
	batch, read, err := t.page(ctx, s, gap)
	if err != nil {
		return err
	}
	if l.served = time.Now(); l == &t.fill {
		t.skipCounted(s)
	}
	finished := length(s.left) == 0
	switch l {
	case &t.fill:
		if first { // its records have improved on the assumed delay
			t.settled = t.delays.watermark(t.tailing)
		}
		batch.Covered = between(read.From, earlier(read.To, t.settled))
	case &t.settle:
		batch.Covered = read
		if !finished && s.pages >= slowPages { // newer calls matter more
			batch.Gaps, finished = []model.Span{s.left}, true
			t.holes, t.outrun = append(t.holes, s.left), true
		}
		if finished {
			t.settled = t.settling
		}
	case &t.sweep:
		if s.pages%tokenPages == 0 && length(read) > 0 {
			t.restart(s)
		}
	case &t.head:
		finished = finished || s.caughtUp || s.pages >= slowPages
	}
	if finished {
		l.scan = nil
	}
	return t.publish(batch)
}

func (t *tail) publish(batch model.Batch) error {
	if t.fill.scan == nil && len(t.holes) == 0 {
		t.loaded, t.outrun = true, false
	}
	t.update(func(f *model.Feed) {
		f.Watermark = earlier(t.settled, t.delays.watermark(time.Now()))
		f.Health, f.Detail, f.Progress = model.Live, "", 1
		switch {
		case t.outrun:
			f.Health, f.Detail = model.Behind, "The account makes calls faster than they can be read. "+fasterFeeds
		case !t.loaded:
			f.Health, f.Progress = model.Loading, 1-share(length(t.fill.scan.left), t.initial)
			if t.fill.scan.pages > slowPages {
				f.Detail = "The window is slow to fill. " + fasterFeeds
			}
		}
	})
	return t.send(batch)
}
