package screen

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

// Scene is what every pane may read: one snapshot, and how it is being looked at.
type Scene struct {
	Snapshot   *model.Snapshot
	Clock      clock
	Board      *model.Board // in focus; an empty one if there are no boards
	Trend      TrendState
	zoom       time.Duration // how far back charts go
	Widest     time.Duration // and how far one may go to take in a throttle
	Rewound    bool          // the moment on show is not the clock's
	Boxed      bool          // the screen has room for boxes around panels
	RunNotices []string      // what the run costs or consumes, oldest first

	directory func() *directory
}

func NewScene(s *model.Snapshot, zoom time.Duration) Scene {
	board := &model.Board{}
	if s.Focus < len(s.Boards) {
		board = &s.Boards[s.Focus]
	}
	return Scene{
		Snapshot: s, Clock: newClock(s.Zone, s.Window.To), Board: board, zoom: zoom,
		directory: sync.OnceValue(func() *directory { return newDirectory(s.Boards) }),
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
	s.Board = board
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
	return pointers(t.Report.Rows)
}

// givenName is an account's alias, else its profile, else its ID. Two accounts may have the same.
func givenName(b *model.Board) string {
	return cmp.Or(b.Alias, b.Profile, b.Target.Account, "unknown account")
}

// directory finds a snapshot's boards and their names at once, since a list of thousands asks for each.
type directory struct {
	boards    map[model.Target]*model.Board
	namesakes words.Namesakes
}

func newDirectory(boards []model.Board) *directory {
	d := &directory{boards: make(map[model.Target]*model.Board, len(boards))}
	for _, b := range pointers(boards) {
		d.boards[b.Target] = b
		d.namesakes.Add(givenName(b), b.Target.Account)
	}
	return d
}

// boardOf returns nil if the snapshot has no such board.
func (s Scene) boardOf(t model.Target) *model.Board { return s.directory().boards[t] }

func (s Scene) givenName(t model.Target) string {
	if b := s.boardOf(t); b != nil {
		return givenName(b)
	}
	return givenName(&model.Board{Target: t})
}

// AccountName names an account as no other board's is named.
func (s Scene) AccountName(t model.Target) string {
	return s.directory().namesakes.Apart(s.givenName(t), t.Account)
}

// Place names an account and Region in full.
func (s Scene) Place(t model.Target) draw.Line {
	var id draw.Line
	name := s.givenName(t)
	if name != t.Account {
		id = draw.Text(draw.Muted, t.Account)
	}
	return draw.Joined(" · ", draw.Text(draw.Bold, name), id, draw.Text(draw.Bold, cmp.Or(t.Region, "unknown Region")))
}

// heading says whose figures follow, and from when.
func (s Scene) heading(subject string) string {
	return draw.Joined(" · ", draw.Text(draw.Plain, subject), s.Place(s.Board.Target), draw.Text(draw.Plain, s.Clock.On(NoDay).ZonedInterval(s.Snapshot.Window))).String()
}
