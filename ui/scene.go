package ui

import (
	"slices"
	"time"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// scene is what every pane may read: one snapshot, and how it is being looked at.
type scene struct {
	*model.Snapshot
	board   *model.Board  // in focus; an empty one if there are no boards
	zoom    time.Duration // how far back charts go
	rewound bool          // the moment on show is not the clock's
	boxed   bool          // the screen has room for boxes around panels
}

func newScene(s *model.Snapshot, zoom time.Duration) scene {
	board := &model.Board{}
	if s.Focus < len(s.Boards) {
		board = &s.Boards[s.Focus]
	}
	return scene{Snapshot: s, board: board, zoom: zoom}
}

// at is the moment on show.
func (s scene) at() time.Time { return s.Window.To }

// verdict is the board's. The snapshot's own speaks for the worst board, and allows for damaged input.
func (s scene) verdict() (model.State, string) {
	if len(s.Boards) == 0 || s.board == &s.Boards[0] {
		return s.State, s.Verdict
	}
	return s.board.State, s.board.Verdict
}

func (s scene) panel(a area, title string) panel {
	return panel{area: a, boxed: s.boxed, title: text(bold, title)}
}

// bucket returns a bucket of the board in focus, or nil.
func (s scene) bucket(id quotas.ID) *model.Bucket { return s.board.Bucket(id) }

func (s scene) bucketName(id quotas.ID) string {
	if b := s.bucket(id); b != nil {
		return b.Name
	}
	return string(id)
}

// worstIncident returns a bucket's worst incident in the window, or nil.
func (s scene) worstIncident(id quotas.ID) *model.Incident {
	if i := slices.IndexFunc(s.board.Incidents, func(in model.Incident) bool { return in.Bucket == id }); i >= 0 {
		return &s.board.Incidents[i]
	}
	return nil
}

// status is a state as it is shown. The glyph and the word each tell it without colour.
type status struct {
	glyph, word string
	ink         ink
}

func statusOf(state model.State) status {
	return [...]status{
		model.StateUnknown:   {"?", "unknown", warning},
		model.StateIdle:      {"○", "idle", muted},
		model.StateOK:        {"●", "ok", good},
		model.StateAtRisk:    {"▲", "at risk", warning},
		model.StateThrottled: {"✖", "throttled", bad},
	}[state]
}

func (st status) mark() line  { return text(st.ink|bold, st.glyph+" ") }
func (st status) label() line { return st.mark().add(st.ink, st.word) }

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
	case expectsThrottle(b) || !b.Forecast.Known || slices.ContainsFunc(s.board.Gaps, sinceThen):
		st.word = "throttled " + ago
	default:
		st.word, st.ink = "recovered "+ago, warning
	}
	return st
}

// nextThrottle is the time to a bucket's next throttle.
func (s scene) nextThrottle(b *model.Bucket) line {
	switch {
	case expectsThrottle(b):
		return text(warning|italic, countdown(b.Forecast, s.at()))
	case !b.Forecast.Known && b.State != model.StateIdle:
		return text(muted, "?")
	}
	return text(faint, "-")
}

// throttles is how many calls a bucket refused: AWS's count, or the mirror's when the data has no error codes.
func throttles(b *model.Bucket) model.Figure {
	if !b.Observed.Known() && b.Modelled.Known() {
		return model.Figure{Value: b.Modelled.Value, Basis: model.Estimated}
	}
	return b.Observed
}

// lost shows a count of refused calls, loud only when there are any.
func lost(f model.Figure) line {
	l := figure(f, "")
	switch {
	case f.Value > 0:
		l[0].ink = bad | bold
	case f.Basis == model.Observed:
		l[0].ink = muted
	}
	return l
}

func observed(n int) model.Figure { return model.Figure{Value: float64(n), Basis: model.Observed} }
