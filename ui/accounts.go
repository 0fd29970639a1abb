package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// accountsScreen is the overview of every account and Region, worst first.
type accountsScreen struct{ listing[*model.Board] }

func targetID(t model.Target) string { return t.Account + "/" + t.Region }

func newAccountsScreen() *accountsScreen {
	type board = *model.Board
	return &accountsScreen{listing[board]{
		noun: "account",
		id:   func(b board) string { return targetID(b.Target) },
		texts: func(b board) []string {
			texts := []string{b.Alias, b.Profile, b.Target.Account, b.Target.Region, boardStatus(b).word}
			if worst := worstBucket(b); worst != nil {
				texts = append(texts, worst.Name)
			}
			return texts
		},
		orders: []order[board]{
			{name: "worst first"},
			by("by name", func(b board) string { return strings.ToLower(givenName(b)) }),
			by("by Region", func(b board) string { return b.Target.Region }),
			by("by headroom", func(b board) float64 { return rank(listedHeadroom(b), 1) }),
			by("by throttles", func(b board) float64 { return rank(boardLosses(b), -1) }),
		},
	}}
}

// enter starts at the account in focus, unless that is only the worst.
func (m *accountsScreen) enter(s scene) {
	if m.selected = ""; s.Focus > 0 {
		m.selected = targetID(s.board.Target)
	}
}

func (m *accountsScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	open, used := m.react(msg, pointers(s.Boards))
	if b, _ := m.current(pointers(s.Boards)); open {
		return visitMsg{target: b.Target}, true
	}
	return nil, used
}

func (m *accountsScreen) hints(scene) []hint {
	return m.offer(backHint, hintFor(keys.open, "switch to it"))
}

func (m *accountsScreen) copy(shown, masked scene) (string, []draw.Fact) {
	b, ok := m.current(pointers(shown.Boards))
	if !ok || masked.boardOf(b.Target) == nil {
		return "", nil
	}
	s := masked.withBoard(masked.boardOf(b.Target))
	st, verdict := s.headline()
	return s.heading(strings.ToUpper(st.word)), []draw.Fact{{Label: "", Value: verdict}, {Label: "Headroom", Value: labelled(boardHeadroom(s.board), "×", "this traffic, in its tightest bucket")}}
}

func (m *accountsScreen) draw(s scene, a draw.Area) []draw.Line {
	if len(s.Boards) == 0 {
		return drawWaiting(s, a)
	}
	p := s.panel(a.WithHeight(a.Height*2/3), "Accounts")
	p.Note = stateCounts(pointers(s.Boards))
	rows := m.table(p, accountColumns(s, a.Width), pointers(s.Boards))
	board, ok := m.current(pointers(s.Boards))
	if !ok {
		return rows
	}
	selected, below := s.withBoard(board), s.panel(a.WithHeight(a.Height-len(rows)), "")
	below.Title = s.place(board.Target)
	width := below.Inner().Width
	story := drawVerdict(selected, width)
	for _, f := range s.Feeds {
		if inTrouble(f) && (speaksFor(f, board) || !s.hasBoard(f)) {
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

// stateCounts says how many boards are in each state, worst first.
func stateCounts(boards []*model.Board) draw.Line {
	var parts []draw.Line
	for _, state := range []model.State{model.StateThrottled, model.StateAtRisk, model.StateUnknown, model.StateOK, model.StateIdle} {
		if n := countOf(boards, func(b *model.Board) bool { return b.State == state }); n > 0 {
			parts = append(parts, draw.Text(statusOf(state).ink, count(n)+" "+statusOf(state).word))
		}
	}
	return draw.Joined(", ", parts...)
}

// worstBucket returns nil if nothing sets one apart: all are idle, or all are unknown and without calls.
func worstBucket(b *model.Board) *model.Bucket {
	standsOut := func(bucket *model.Bucket) bool { return bucket.State != model.StateUnknown || bucket.Demand > 0 }
	if !slices.ContainsFunc(pointers(b.Buckets), standsOut) || b.Buckets[0].State == model.StateIdle {
		return nil
	}
	return &b.Buckets[0]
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
func accountColumns(s scene, width int) []draw.Column[*model.Board] {
	type board = *model.Board
	nothing := func(launchRow) draw.Line { return nil }
	named := slices.ContainsFunc(s.Boards, func(b model.Board) bool { return b.Alias != "" || b.Profile != "" })
	losesLaunches := slices.ContainsFunc(pointers(s.Boards), func(b board) bool { return lostLaunches(b) > 0 })
	apart := width >= sideBySide // the ID and each kind of loss have their own columns
	name := s.accountName
	if apart {
		name = s.givenName
	}
	return []draw.Column[board]{
		{Title: "  STATE", Text: func(b board) draw.Line { return s.listedStatus(b).label() }},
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
func dataStatus(s scene) draw.Line {
	for _, f := range s.feedsOf(s.board) {
		if f.Shows != 0 {
			st := feedStatus(f, s.Now)
			return st.mark().Add(draw.Muted, f.Name+" "+st.word)
		}
	}
	return draw.Text(draw.Muted, "until "+s.stamp(s.at()))
}

// troubledBoards are those out of focus that are not known to be fine, worst first.
func troubledBoards(s scene) []*model.Board {
	return slices.DeleteFunc(pointers(s.Boards), func(b *model.Board) bool {
		return b == s.board || b.State == model.StateOK || b.State == model.StateIdle
	})
}

// otherBoards is one row on the accounts and Regions that are not in focus: those in trouble by name, and a count of the rest.
func otherBoards(s scene, width int) draw.Line {
	keysHint := draw.Concat(hintFor(keys.nextBoard, "next").line(), draw.Blank(2), hintFor(keys.accounts, "all").line())
	rest := slices.DeleteFunc(pointers(s.Boards), func(b *model.Board) bool { return b == s.board })
	row := draw.Text(draw.Muted, "Also")
	for _, b := range troubledBoards(s) {
		name := draw.Text(draw.Plain, s.accountName(b.Target))
		if slices.ContainsFunc(s.Boards, func(o model.Board) bool { return o.Target != b.Target && o.Target.Account == b.Target.Account }) {
			name = draw.Text(draw.Plain, words.Place(s.accountName(b.Target), b.Target.Region))
		}
		next := draw.Concat(row, draw.Blank(2), draw.Concat(s.listedStatus(b).mark(), name).OnClick(visitMsg{target: b.Target}))
		left := slices.DeleteFunc(slices.Clone(rest), func(o *model.Board) bool { return o == b })
		if next.Width()+2+stateCounts(left).Width()+keysHint.Width() >= width {
			break
		}
		row, rest = next, left
	}
	return draw.Spread(draw.Joined("  ", row, stateCounts(rest)), keysHint, width)
}
