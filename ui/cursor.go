package ui

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/screen"
)

var speeds = []int{1, 2, 5, 10, 30, 60, 300}

const (
	// The chart opens wide enough to reach past CloudTrail's lag, and closes in when the data is fresh.
	wideZoom, closeZoom = 15 * time.Minute, 5 * time.Minute
	// replayWindow is the widest zoom. It bounds the work of a key press, however many days there are.
	replayWindow = 24 * time.Hour
)

// cursor is the moment that the console shows, and how that moves.
type cursor struct {
	replay bool
	asked  model.Span // the window that the user gave; zero ends are open
	reach  model.Span // where the cursor may go
	now    time.Time  // zero for saved data

	at      time.Time // zero follows the clock
	paused  bool
	rewound bool // it was moved, so playing goes on from there instead of returning to now
	speed   int
	zoom    time.Duration
	zoomed  bool // the zoom has been chosen, by the user or to suit the data
	pinned  bool // by the user, so no chart goes past it

	pace float64 // of a simulation's clock; 0 for the real one
	held bool    // that clock has been paused, with the cursor on it
}

func newCursor(opts Options) cursor {
	given := opts.View.ChartSpan > 0
	return cursor{replay: opts.Replay, asked: opts.View.Window, speed: 1, zoom: cmp.Or(opts.View.ChartSpan, wideZoom), zoomed: given, pinned: given}
}

// speedUp plays some steps faster, or slower if they are negative.
func (c *cursor) speedUp(steps int) {
	c.speed = speeds[draw.Clamp(slices.Index(speeds, c.speed)+steps, 0, len(speeds)-1)]
}

func (c *cursor) following() bool { return c.at.IsZero() }

// learn takes the cursor's reach from a snapshot. The first with data opens a replay at its worst moment.
func (c *cursor) learn(s *model.Snapshot) {
	c.now, c.reach.From = s.Now, s.Held.From
	if c.asked.From.After(c.reach.From) {
		c.reach.From = c.asked.From
	}
	c.reachUntil(cmp.Or(s.Now, s.Held.To))
	if c.reach.From.IsZero() {
		c.reach.From = c.reach.To
	}
	if c.replay && c.following() && !s.Held.To.IsZero() {
		c.seek(cmp.Or(s.Worst, c.reach.To))
	}
	if !c.zoomed {
		c.suitZoom(s)
	}
}

func (c *cursor) reachUntil(end time.Time) {
	if c.reach.To = end; !c.asked.To.IsZero() && c.asked.To.Before(end) {
		c.reach.To = c.asked.To
	}
}

// suitZoom frames a replay's worst incident, and lets a short file fill the chart.
func (c *cursor) suitZoom(s *model.Snapshot) {
	switch {
	case c.replay && !c.following():
		span := closeZoom
		for _, in := range s.Timeline {
			if in.Span.To.Equal(c.at) {
				span = draw.Clamp(in.Span.To.Sub(in.Span.From)+time.Minute, span, time.Hour)
			}
		}
		c.zoom, c.zoomed = screen.ZoomFor(min(span, c.at.Sub(c.reach.From)), 0), true
	case screen.NewScene(s, c.zoom).Fresh():
		c.zoom, c.zoomed = closeZoom, true
	}
}

// zoomOut goes some steps on from the zoom of the chart on show.
func (c *cursor) zoomOut(from time.Duration, steps int) {
	c.zoom, c.zoomed, c.pinned = screen.ZoomFor(from, steps), true, true
}

// widestZoom is how far back a chart may go to take in a throttle.
func (c *cursor) widestZoom() time.Duration {
	if c.pinned {
		return c.zoom
	}
	return max(c.zoom, model.LiveWindow)
}

// moment is the end of the window to show.
func (c *cursor) moment() time.Time { return cmp.Or(c.at, c.reach.To).Truncate(time.Second) }

func (c *cursor) window() model.Span {
	w := c.asked
	if !c.following() {
		w.To = c.moment()
	}
	// A start on the hour stays put while the cursor steps, so the incident that it cuts need not be analysed again.
	switch dayBefore := c.moment().Add(-replayWindow).Truncate(time.Hour); {
	case !w.From.IsZero() || c.moment().IsZero():
	case !c.replay:
		w.From = c.moment().Add(-max(model.LiveWindow, c.zoom))
	case dayBefore.After(c.reach.From):
		w.From = dayBefore
	}
	return w
}

// seek pauses at a moment, or at the nearest one that there is data for.
func (c *cursor) seek(to time.Time) {
	if c.reach.To.IsZero() {
		return
	}
	if first := c.reach.From.Add(time.Second); to.Before(first) {
		to = first
	}
	if to.After(c.reach.To) {
		to = c.reach.To
	}
	c.at, c.paused, c.rewound = to, true, true
}

func (c *cursor) step(by time.Duration) {
	if !c.following() || by < 0 {
		c.seek(c.moment().Add(by))
	}
}

// toLatest follows the clock again, or goes to the end of a replay.
func (c *cursor) toLatest() {
	if c.replay {
		c.seek(c.reach.To)
		return
	}
	c.at, c.paused, c.rewound, c.held, c.speed = time.Time{}, false, false, false, 1
}

func (c *cursor) togglePause() {
	switch {
	case !c.paused:
		c.at = c.moment()
		c.paused = !c.following()
	case !c.rewound:
		c.toLatest()
	case c.replay && !c.at.Before(c.reach.To):
		c.seek(c.reach.From)
		c.paused = false
	default:
		c.paused = false
	}
}

func (c *cursor) playing() bool { return !c.following() && !c.paused }

// fallingBehind reports whether the clock runs on while the view stands still. A simulation's waits.
func (c *cursor) fallingBehind() bool { return c.paused && !c.now.IsZero() && c.pace == 0 }

// advance lets some real time pass. A paused view takes no snapshots, so the cursor then keeps the clock itself.
func (c *cursor) advance(elapsed time.Duration) {
	if c.fallingBehind() {
		c.now = c.now.Add(elapsed)
		c.reachUntil(c.now)
	}
	if !c.playing() {
		return
	}
	if c.at = c.at.Add(elapsed * time.Duration(c.speed)); !c.at.Before(c.reach.To) {
		c.toLatest()
	}
}

// adjacentIncident finds the incident that ends next after the cursor, or last before it.
// An incident that is still going on at the end of the data counts as ending there.
func (c *cursor) adjacentIncident(timeline []model.Incident, forward bool) (found model.Incident, ok bool) {
	direction := -1
	if forward {
		direction = 1
	}
	for _, in := range timeline {
		if !in.Span.To.After(c.reach.From) || !in.Span.From.Before(c.reach.To) {
			continue
		}
		if last := c.reach.To.Truncate(time.Second); in.Span.To.After(last) {
			in.Span.To = last
		}
		if in.Span.To.Compare(c.moment()) == direction && (!ok || found.Span.To.Compare(in.Span.To) == direction) {
			found, ok = in, true
		}
	}
	return found, ok
}
