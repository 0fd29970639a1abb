package ui

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

// scene is what every pane may read: one snapshot, and how it is being looked at.
type scene struct {
	*model.Snapshot
	clock
	board      *model.Board  // in focus; an empty one if there are no boards
	trend      []*trend.Row  // none until the trend has been worked out
	zoom       time.Duration // how far back charts go
	widest     time.Duration // and how far one may go to take in a throttle
	rewound    bool          // the moment on show is not the clock's
	boxed      bool          // the screen has room for boxes around panels
	runNotices []string      // what the run costs or consumes, oldest first

	directory func() *directory
}

func newScene(s *model.Snapshot, zoom time.Duration) scene {
	board := &model.Board{}
	if s.Focus < len(s.Boards) {
		board = &s.Boards[s.Focus]
	}
	return scene{
		Snapshot: s, clock: newClock(s.Zone, s.Window.To), board: board, zoom: zoom,
		directory: sync.OnceValue(func() *directory { return newDirectory(s.Boards) }),
	}
}

// at is the moment as of which the board is shown: the cursor's, or the end of the board's own saved data.
func (s scene) at() time.Time { return cmp.Or(s.board.Until, s.Window.To) }

// period is the window's length. It goes with every share of the window, since a verdict gives shares of an incident.
func (s scene) period() string { return estimate(s.at().Sub(s.Window.From)) }

// framing widens the zoom until a throttle is on the chart, with a little time before it.
func (s scene) framing(throttle time.Time) scene {
	const leadIn = 30 * time.Second
	if since := s.at().Sub(throttle); since <= s.widest && since+leadIn > s.zoom {
		s.zoom = min(neighbour(zooms, since+leadIn, 0), s.widest)
	}
	return s
}

func (s scene) withBoard(board *model.Board) scene {
	s.board = board
	return s
}

func (s scene) panel(a draw.Area, title string) draw.Panel {
	return draw.Panel{Area: a, Boxed: s.boxed, Title: draw.Text(draw.Bold, title)}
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
