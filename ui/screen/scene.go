package screen

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/present"
)

// Scene is what every pane may read: one snapshot, and how it is being looked at.
type Scene struct {
	Snapshot   *model.Snapshot
	Clock      Clock
	Board      *model.Board // in focus; an empty one if there are no boards
	Trend      TrendState
	zoom       time.Duration // how far back charts go
	Widest     time.Duration // and how far one may go to take in a throttle
	Rewound    bool          // the moment on show is not the clock's
	Simulated  bool          // the data is the demo's
	Boxed      bool          // the screen has room for boxes around panels
	CanMove    bool          // the picker offers other profiles and Regions
	RunNotices []string      // what the run costs or consumes, oldest first
	oneOfMany  bool          // the Board is a row of a list, and speaks only of itself

	// Accounts finds and names the snapshot's accounts. They are indexed when it is first called.
	Accounts func() *present.Accounts
}

// NewScene looks at a snapshot's account and Region in focus, with charts that go back by zoom.
func NewScene(s *model.Snapshot, zoom time.Duration) Scene {
	board := &model.Board{}
	if s.Focus < len(s.Boards) {
		board = &s.Boards[s.Focus]
	}
	return Scene{
		Snapshot: s, Clock: newClock(s.Zone, s.Window.To), Board: board, zoom: zoom,
		Accounts: sync.OnceValue(func() *present.Accounts { return present.NewAccounts(s.Boards) }),
	}
}

// at is the moment as of which the board is shown: the cursor's, or the end of the board's own saved data.
func (s Scene) at() time.Time { return cmp.Or(s.Board.Until, s.Snapshot.Window.To) }

// period is the window's length. It goes with every share of the window, since a verdict gives shares of an incident.
func (s Scene) period() string { return estimate(s.at().Sub(s.Snapshot.Window.From)) }

// framing widens the zoom until a throttle is on the chart, with a little time before it.
func (s Scene) framing(throttle time.Time) Scene {
	const leadIn = 30 * time.Second
	if since := s.at().Sub(throttle); since <= s.Widest && since+leadIn > s.zoom {
		s.zoom = min(ZoomFor(since+leadIn, 0), s.Widest)
	}
	return s
}

func (s Scene) withBoard(board *model.Board) Scene {
	s.Board, s.oneOfMany = board, true
	return s
}

func (s Scene) panel(a draw.Area, title string) draw.Panel {
	return draw.Panel{Area: a, Boxed: s.Boxed, Title: draw.Text(draw.Bold, title)}
}

// bucket returns a bucket of the board in focus, or nil.
func (s Scene) bucket(id quotas.ID) *model.Bucket { return s.Board.Bucket(id) }

func (s Scene) bucketName(id quotas.ID) string {
	if b := s.bucket(id); b != nil {
		return b.Name
	}
	return string(id)
}

// worstIncident returns a bucket's worst incident in the window, or nil.
func (s Scene) worstIncident(id quotas.ID) *model.Incident {
	if i := slices.IndexFunc(s.Board.Incidents, func(in model.Incident) bool { return in.Bucket == id }); i >= 0 {
		return &s.Board.Incidents[i]
	}
	return nil
}

// TrendState is how far the trend has been worked out. It is zero until it is asked for, and if there are no days to read.
type TrendState struct {
	Working  bool
	Progress float64 // from 0 to 1
	Report   *trend.Report
	Failure  string // why there is no report
}

func (t TrendState) rows() []*trend.Row {
	if t.Report == nil {
		return nil
	}
	return lists.Pointers(t.Report.Rows)
}

// Place names an account and Region in full.
func (s Scene) Place(t model.Target) draw.Line {
	var id draw.Line
	name := present.GivenName(cmp.Or(s.Accounts().Board(t), &model.Board{Target: t}))
	if name != t.Account {
		id = muted(t.Account)
	}
	return draw.Joined(" · ", draw.Text(draw.Bold, name), id, draw.Text(draw.Bold, present.Region(t)))
}

// heading says whose figures follow, and from when.
func (s Scene) heading(subject string) string {
	return draw.Joined(" · ", plain(subject), s.Place(s.Board.Target), plain(s.Clock.On(NoDay).ZonedInterval(s.Snapshot.Window))).String()
}
