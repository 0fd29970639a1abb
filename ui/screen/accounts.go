package screen

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/widget"
)

// accountsScreen is the overview of every account and Region, worst first.
type accountsScreen struct{ list widget.List[*model.Board] }

func targetID(t model.Target) string { return t.Account + "/" + t.Region }

func NewAccounts(Setup) Screen {
	type board = *model.Board
	return &accountsScreen{list: widget.List[board]{
		Noun: "account",
		ID:   func(b board) string { return targetID(b.Target) },
		Texts: func(b board) []string {
			texts := []string{b.Alias, b.Profile, b.Target.Account, b.Target.Region, boardStatus(b).Word}
			if worst := worstBucket(b); worst != nil {
				texts = append(texts, worst.Name)
			}
			return texts
		},
		Orders: []widget.Order[board]{
			{Name: "worst first"},
			widget.By("by name", func(b board) string { return strings.ToLower(givenName(b)) }),
			widget.By("by Region", func(b board) string { return b.Target.Region }),
			widget.By("by headroom", func(b board) float64 { return rank(listedHeadroom(b), 1) }),
			widget.By("by throttles", func(b board) float64 { return rank(boardLosses(b), -1) }),
		},
	}}
}

// Opened starts at the account in focus, unless that is only the worst.
func (m *accountsScreen) Opened(s Scene) tea.Msg {
	if m.list.Selected = ""; s.Snapshot.Focus > 0 {
		m.list.Selected = targetID(s.Board.Target)
	}
	return nil
}

func (m *accountsScreen) Handle(msg tea.Msg, s Scene) (tea.Msg, bool) {
	open, used := m.list.React(msg, pointers(s.Snapshot.Boards))
	if b, _ := m.list.Current(pointers(s.Snapshot.Boards)); open {
		return Visit{Target: b.Target}, true
	}
	return nil, used
}

func (m *accountsScreen) Typing() bool { return m.list.Filter.Typing }

func (m *accountsScreen) Hints(Scene) []keys.Hint {
	return m.list.Hints(keys.BackHint, keys.HintFor(keys.Open, "switch to it"))
}

func (m *accountsScreen) Copy(shown, masked Scene) (string, []draw.Fact) {
	b, ok := m.list.Current(pointers(shown.Snapshot.Boards))
	if !ok || masked.boardOf(b.Target) == nil {
		return "", nil
	}
	s := masked.withBoard(masked.boardOf(b.Target))
	st, verdict := s.headline()
	return s.heading(strings.ToUpper(st.Word)), []draw.Fact{{Label: "", Value: verdict}, {Label: "Headroom", Value: labelled(boardHeadroom(s.Board), "×", "this traffic, in its tightest bucket")}}
}

func (m *accountsScreen) Draw(s Scene, a draw.Area) []draw.Line {
	if len(s.Snapshot.Boards) == 0 {
		return drawWaiting(s, a)
	}
	p := s.panel(a.WithHeight(a.Height*2/3), "Accounts")
	p.Note = stateCounts(pointers(s.Snapshot.Boards))
	rows := m.list.Table(p, accountColumns(s, a.Width), pointers(s.Snapshot.Boards))
	board, ok := m.list.Current(pointers(s.Snapshot.Boards))
	if !ok {
		return rows
	}
	selected, below := s.withBoard(board), s.panel(a.WithHeight(a.Height-len(rows)), "")
	below.Title = s.Place(board.Target)
	width := below.Inner().Width
	story := drawVerdict(selected, width)
	for _, f := range s.Snapshot.Feeds {
		if InTrouble(f) && (speaksFor(f, board) || !s.hasBoard(f)) {
			story = append(story, feedRows(s, f, width)...)
		}
	}
	if room := below.Inner().Height - len(story) - 2; room >= 2 {
		active := slices.DeleteFunc(pointers(board.Buckets), folds)
		heading, gauges := draw.Table(gaugeColumns(selected, width), active[:min(len(active), room)], width)
		story = slices.Concat(story, []draw.Line{nil, heading}, gauges)
	}
	return slices.Concat(rows, below.DrawCut(story))
}

// ofWorst describes what matters most in a board: trouble with its launches, or else its worst bucket, if any is in use.
func ofWorst(board *model.Board, bucket func(*model.Bucket) draw.Line, launches func(launchRow) draw.Line) draw.Line {
	if trouble := launchTrouble(board); len(trouble) > 0 {
		return launches(trouble[0])
	}
	if worst := worstBucket(board); worst != nil {
		return bucket(worst)
	}
	return nil
}

// accountColumns puts the figures of the whole account before WORST, and after it only those of what it names.
func accountColumns(s Scene, width int) []draw.Column[*model.Board] {
	type board = *model.Board
	nothing := func(launchRow) draw.Line { return nil }
	named := slices.ContainsFunc(s.Snapshot.Boards, func(b model.Board) bool { return b.Alias != "" || b.Profile != "" })
	losesLaunches := slices.ContainsFunc(pointers(s.Snapshot.Boards), func(b board) bool { return lostLaunches(b) > 0 })
	apart := width >= sideBySide // the ID and each kind of loss have their own columns
	name := s.AccountName
	if apart {
		name = s.givenName
	}
	return []draw.Column[board]{
		{Title: "  STATE", Text: func(b board) draw.Line { return s.listedStatus(b).Label() }},
		{Title: "ACCOUNT", Squeeze: 14, Text: func(b board) draw.Line { return draw.Text(draw.Plain, name(b.Target)) }},
		{Title: "ID", From: draw.OnlyIf(apart && named, 0), Text: func(b board) draw.Line { return draw.Text(draw.Muted, b.Target.Account) }},
		{Title: "REGION", Squeeze: 14, Text: func(b board) draw.Line { return draw.Text(draw.Plain, b.Target.Region) }},
		{Title: "LOST", From: draw.OnlyIf(!apart, 0), Right: true, Text: mainLoss},
		{Title: "THROTTLED", From: draw.OnlyIf(apart, 0), Right: true, Text: boardThrottled},
		{Title: "LAUNCHES", From: draw.OnlyIf(apart && losesLaunches, 0), Text: func(b board) draw.Line { return labelledIf(draw.Warning, lostLaunches(b), "lost") }},
		{Title: "WORST", From: 70, Squeeze: 10, Text: func(b board) draw.Line {
			return ofWorst(b, func(worst *model.Bucket) draw.Line { return draw.Text(draw.Plain, worst.Name) }, func(r launchRow) draw.Line { return draw.Text(draw.Warning, r.name()) })
		}},
		{Title: "HEADROOM", From: 70, Right: true, Text: func(b board) draw.Line { return ofWorst(b, headroom, nothing) }},
		{Title: "TOKENS", From: 110, Least: 8, Most: 32, Graphic: func(b board, w int) draw.Line {
			return ofWorst(b, func(worst *model.Bucket) draw.Line { return chart.Gauge(worst, w) }, nothing)
		}},
		{Title: "LOW", From: 140, Right: true, Text: func(b board) draw.Line { return ofWorst(b, lowest, nothing) }},
		{Title: "WHEN", From: 88, Text: func(b board) draw.Line {
			s := s.withBoard(b)
			return ofWorst(b, func(worst *model.Bucket) draw.Line { return when(s, worst) }, func(r launchRow) draw.Line { return s.since(r.lastTrouble()) })
		}},
		{Title: "DATA", From: 160, Squeeze: 16, Text: func(b board) draw.Line { return dataStatus(s.withBoard(b)) }},
	}
}

// mainLoss is for a row with one place for losses, which must not read 0 while anything is lost.
func mainLoss(board *model.Board) draw.Line {
	calls := boardLosses(board)
	if n := lostLaunches(board); float64(n) > calls.Value {
		return draw.Text(draw.Warning, words.Count(n, "launch"))
	}
	if n := otherServiceThrottles(board); n > 0 && calls.Value == 0 {
		return labelledIf(draw.Warning, n, "non-ECS")
	}
	return boardThrottled(board)
}

// listedHeadroom is the one in a board's row.
func listedHeadroom(board *model.Board) model.Figure {
	if worst := worstBucket(board); worst != nil && len(launchTrouble(board)) == 0 {
		return worst.Headroom
	}
	return model.Figure{}
}

// boardHeadroom is that of the tightest bucket. One over 1 stands only if no bucket is unknown.
func boardHeadroom(board *model.Board) (least model.Figure) {
	complete := true
	for _, b := range pointers(board.Buckets) {
		complete = complete && b.State != model.StateUnknown
		if rank(headroomOf(b), 1) < rank(least, 1) {
			least = b.Headroom
		}
	}
	if !complete && least.Value >= 1 {
		return model.Figure{}
	}
	return least
}

// boardLosses is how many calls ECS refused.
func boardLosses(board *model.Board) model.Figure {
	var each []model.Figure
	for _, n := range board.UnmappedThrottled {
		each = append(each, observed(n))
	}
	for _, b := range pointers(board.Buckets) {
		each = append(each, throttles(b))
	}
	return sumOf(each)
}

func boardThrottled(board *model.Board) draw.Line {
	return lostOrMore(boardLosses(board), slices.ContainsFunc(pointers(board.Buckets), partlyRead))
}

// dataStatus is the condition of a board's worst feed, or the end of its saved data.
func dataStatus(s Scene) draw.Line {
	for _, f := range s.FeedsOf(s.Board) {
		if f.Shows != 0 {
			st := FeedStatus(f, s.Snapshot.Now)
			return st.Mark().Add(draw.Muted, f.Name+" "+st.Word)
		}
	}
	return draw.Text(draw.Muted, "until "+s.Clock.Stamp(s.at()))
}
