package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
)

// accountsScreen is the overview of every account and Region, worst first.
type accountsScreen struct{ selected model.Target }

func (m *accountsScreen) index(s scene) int {
	return max(slices.IndexFunc(s.Boards, func(b model.Board) bool { return b.Target == m.selected }), 0)
}

func (m *accountsScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	if len(s.Boards) == 0 {
		return nil, false
	}
	selected, open, used := choose(msg, m.index(s), len(s.Boards))
	if m.selected = s.Boards[selected].Target; open {
		return visitMsg{target: m.selected}, true
	}
	return nil, used
}

func (m *accountsScreen) hints(scene) []hint {
	return []hint{backHint, selectHint, hintFor(keys.open, "switch to it")}
}

func (m *accountsScreen) draw(s scene, a area) []line {
	if len(s.Boards) == 0 {
		return drawWaiting(s, a)
	}
	boards := make([]scene, len(s.Boards))
	for i := range boards {
		boards[i] = s
		boards[i].board = &s.Boards[i]
	}
	selected := boards[m.index(s)]
	below := s.panel(a, "")
	below.title = place(selected.board.Target)
	story := drawVerdict(selected, below.inner().width)
	for _, f := range s.Feeds {
		if inTrouble(f) && (speaksFor(f, selected.board) || !s.hasBoard(f)) {
			story = append(story, feedRows(f, s.Now, below.inner().width)...)
		}
	}
	p := s.panel(a, "Accounts and Regions")
	p.height = min(p.rowsFor(len(boards)+1), max(a.height-below.rowsFor(len(story)), a.height*3/5))
	rows, more := list(accountColumns(s), boards, m.index(s), p.inner())
	p.note = joined(" · ", more, text(muted, "worst first"))
	below.height -= p.height
	if width := below.inner().width; below.inner().height >= len(story)+4 {
		active, _ := (&bucketsScreen{}).rows(selected)
		heading, gauges := table(gaugeColumns(selected, width), active, width)
		story = slices.Concat(story, []line{nil, heading}, gauges)
	}
	return slices.Concat(p.draw(rows), below.drawCut(story))
}

func accountColumns(s scene) []column[scene] {
	// ofWorst fills a cell from a board's worst bucket, unless all are idle.
	ofWorst := func(cell func(scene, *model.Bucket) line) func(scene) line {
		return func(s scene) line {
			if len(s.board.Buckets) == 0 || s.board.State == model.StateIdle {
				return nil
			}
			return cell(s, &s.board.Buckets[0])
		}
	}
	columns := []column[scene]{
		{title: "  STATE", text: func(s scene) line { return statusOf(s.board.State).label() }},
		{title: "PROFILE", from: 76, squeeze: 8, text: func(s scene) line { return text(plain, s.board.Profile) }},
		{title: "ACCOUNT", text: func(s scene) line { return text(plain, s.board.Target.Account) }},
		{title: "REGION", text: func(s scene) line { return text(plain, s.board.Target.Region) }},
		{title: "WORST BUCKET", from: 70, squeeze: 12, text: ofWorst(func(_ scene, b *model.Bucket) line { return text(plain, b.Name) })},
		{title: "TOKENS NOW", from: 110, least: 10, most: 32, graphic: func(s scene, w int) line {
			return ofWorst(func(_ scene, b *model.Bucket) line { return gauge(b, w) })(s)
		}},
		{from: 110, right: true, text: ofWorst(func(_ scene, b *model.Bucket) line { return tokensOfCapacity(b) })},
		{title: "LOW", from: 110, right: true, text: ofWorst(func(_ scene, b *model.Bucket) line { return lowest(b) })},
		{title: "THROTTLED", short: "LOST", right: true, text: func(s scene) line { return lost(boardLosses(s.board)) }},
		{title: "WHEN", from: 56, text: ofWorst(when)},
		{title: "DATA", from: 96, squeeze: 16, text: worstFeed},
	}
	if !slices.ContainsFunc(s.Boards, func(b model.Board) bool { return b.Profile != "" }) {
		columns = slices.Delete(columns, 1, 2)
	}
	if len(s.Feeds) == 0 {
		columns = columns[:len(columns)-1]
	}
	return columns
}

// boardLosses adds up the buckets that know theirs. A total of none stands only if all do.
func boardLosses(board *model.Board) model.Figure {
	total, complete := observed(0), true
	for i := range board.Buckets {
		f := throttles(&board.Buckets[i])
		complete = complete && f.Known()
		if f.Value > 0 {
			total = model.Figure{Value: total.Value + f.Value, Basis: max(total.Basis, f.Basis)}
		}
	}
	if total.Value == 0 && !complete {
		return model.Figure{}
	}
	return total
}

func worstFeed(s scene) line {
	for _, f := range s.feedsOf(s.board) {
		if f.Shows != 0 {
			st := feedStatus(f, s.Now)
			return st.mark().add(muted, f.Name+" "+st.word)
		}
	}
	return nil
}
