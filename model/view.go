package model

import (
	"cmp"
	"iter"
	"slices"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/order"
	"github.com/headroom/headroom/internal/span"
	"github.com/headroom/headroom/model/internal/call"
	"github.com/headroom/headroom/model/internal/coverage"
	"github.com/headroom/headroom/model/internal/store"
	"github.com/headroom/headroom/quotas"
)

// Snapshot reports on a window.
func (m *Mirror) Snapshot(view View) *Snapshot {
	m.placeUnlisted()
	at := m.frameOf(view)
	s := &Snapshot{Now: view.Now, Window: spanOf(at.window), Held: spanOf(at.held), Horizon: at.horizon, Zone: m.options.Zone, Input: m.input}
	s.Input.Duplicates += m.register.UnnamedRepeats()
	s.Chosen, s.Privacy = len(m.options.Only) > 0, m.privacyAt(view.Privacy)
	var ledgers []*store.Ledger
	if len(m.feeds) > 0 || !view.Now.IsZero() || !at.window.Clip(at.held).Empty() {
		ledgers = slices.DeleteFunc(m.shown(), func(l *store.Ledger) bool { return at.leavesOut(l.Target) })
	}
	if len(m.feeds) == 0 && view.ChartSpan == 0 {
		ledgers = m.within(ledgers, at)
	}
	boards := m.boards(ledgers, view, at)
	focus := func() int {
		return max(0, slices.IndexFunc(boards, func(b madeBoard) bool { return b.Target == view.Focus }))
	}
	if view.ChartSpan > 0 && len(boards) > 1 {
		if view.Causes {
			m.studyOthers(boards, view.Focus, at)
			markExcluded(boards)
			storyOf(boards, causesOf(boards, at)) // for the board that it puts first
		}
		b := &boards[focus()]
		*b = m.board(b.ledger, m.analysesOf(b.ledger), at, inDetail)
		view.Focus = b.Target
		markExcluded(boards)
	}
	causes := causesOf(boards, at)
	story := storyOf(boards, causes)
	s.Focus, s.Causes = focus(), lists.Map(causes, func(c madeCause) Cause { return c.Cause })
	s.Boards = make([]Board, len(boards))
	for i := range boards {
		s.Boards[i] = boards[i].Board
	}
	s.Timeline, s.Worst = timeline(boards, at)
	if view.Courses {
		s.Courses = m.courses(boards, at)
	}
	s.Feeds = m.feedStatuses(at)
	s.State, s.Verdict = m.overall(boards, at)
	if story.findings != nil {
		s.Verdict, s.Phrases = at.phrased(story.findings...)
	}
	if story.lead != nil {
		s.Lead = s.CauseOf(story.lead.Incidents[0])
	}
	if asOf := overallMoment(boards, at); asOf > 0 {
		s.AsOf, s.Moment = moment(asOf), at.say(at.momentOf(asOf))
	}
	s.Notices, s.Warnings = m.notices(s.Feeds, boards, at)
	return s
}

// boards returns one for each ledger, worst first.
func (m *Mirror) boards(ledgers []*store.Ledger, view View, at *frame) []madeBoard {
	// A report on a large estate's saved data is seldom asked for twice, and its analyses would fill a third of the memory.
	const largeEstate = 100
	keepsAnalyses := len(ledgers) < largeEstate || view.ChartSpan > 0 || len(m.feeds) > 0
	boards, kept := make([]madeBoard, len(ledgers)), make([]analyses, len(ledgers))
	for i, l := range ledgers {
		if kept[i] = m.analyses[l]; keepsAnalyses {
			kept[i] = m.analysesOf(l)
		}
	}
	effort := levelsOnly
	if view.ChartSpan == 0 || len(ledgers) == 1 {
		effort = inDetail
	} else if view.Causes {
		effort = knownDiagnoses
	}
	m.options.Each(len(ledgers), func(i int) {
		cached := kept[i]
		if cached == nil {
			cached = analyses{}
		}
		boards[i] = m.board(ledgers[i], cached, at, effort)
	})
	markExcluded(boards)
	slices.SortStableFunc(boards, func(a, b madeBoard) int {
		return cmp.Or(order.TrueFirst(b.Excluded, a.Excluded), b.State.Severity()-a.State.Severity(),
			order.TrueFirst(a.Buckets[0].Ongoing, b.Buckets[0].Ongoing), order.TrueFirst(a.lastLoss > 0, b.lastLoss > 0),
			order.TrueFirst(a.onlyCountQuota(), b.onlyCountQuota()), compareBuckets(&a.Buckets[0], &b.Buckets[0]))
	})
	return boards
}

func (m *Mirror) ledgersInOrder() []*store.Ledger {
	return slices.SortedFunc(slices.Values(m.store.Ledgers), compareLedgers)
}

func compareLedgers(a, b *store.Ledger) int { return a.Target.Compare(b.Target) }

// shown returns the ledgers to report on, in order of account and Region. A feed with nothing
// to show still has one, so that its silence or its failure is seen.
func (m *Mirror) shown() []*store.Ledger {
	var shown []*store.Ledger
	for _, l := range m.store.Ledgers {
		if l.HasCalls() || l.ThrottledElsewhere() || len(m.dropped[l.Target]) > 0 || m.recordedAlone(l) || (!l.Usage.Extent.Empty() && m.soleMatch(l) == nil) {
			shown = append(shown, l)
		}
	}
	feeds := slices.Clone(m.feeds)
	slices.SortStableFunc(feeds, func(a, b *feedState) int { return b.target().Compare(a.target()) }) // whole targets first
	for _, f := range feeds {
		represented := slices.ContainsFunc(shown, func(l *store.Ledger) bool {
			return f.target().Matches(l.Target) && (f.Target.Account != "" || f.Profile == "" || m.profileOfTarget(l.Target) == f.Profile)
		})
		if (f.Shows != 0 || m.unheardOf(f.target())) && !represented && m.wants(f.Target) {
			shown = append(shown, m.store.Peek(f.target()))
		}
	}
	slices.SortFunc(shown, compareLedgers)
	return shown
}

// within leaves out the ledgers whose saved data lies wholly outside the window, unless that of all does.
func (m *Mirror) within(ledgers []*store.Ledger, at *frame) []*store.Ledger {
	inside := slices.DeleteFunc(slices.Clone(ledgers), func(l *store.Ledger) bool {
		data := m.saved.Of(l.Target, nil)
		return reach(l, m.usageOf(l), data.Extent, data.Recorded).Clip(at.window).Empty()
	})
	if len(inside) == 0 {
		return ledgers
	}
	return inside
}

// recordedAlone reports whether a recording speaks of a ledger's time, and no fuller name of it has calls.
func (m *Mirror) recordedAlone(l *store.Ledger) bool {
	open := l.Target.Account == ""
	return len(m.feeds) == 0 && m.saved.Noted(l.Target) && !(open && slices.ContainsFunc(m.store.Ledgers, func(o *store.Ledger) bool {
		return o != l && o.Target.Matches(l.Target) && (o.HasCalls() || m.saved.Noted(o.Target))
	}))
}

// soleMatch returns the one ledger with calls that l's totals could belong to.
// Saved CloudWatch output names no account or Region.
func (m *Mirror) soleMatch(l *store.Ledger) (match *store.Ledger) {
	if l.HasCalls() || (l.Target.Account != "" && l.Target.Region != "") {
		return nil
	}
	for _, other := range m.store.Ledgers {
		if other.HasCalls() && other.Target.Matches(l.Target) {
			if match != nil {
				return nil
			}
			match = other
		}
	}
	return match
}

func (m *Mirror) usageOf(l *store.Ledger) *store.Usage {
	if l.Usage.Extent.Empty() {
		for _, t := range [...]call.Target{{Region: l.Target.Region}, {}} {
			if other := m.store.Find(t); other != nil && m.soleMatch(other) == l {
				return &other.Usage
			}
		}
	}
	return &l.Usage
}

// IdleBoard returns the buckets of an account and Region, full and with no traffic.
func (m *Mirror) IdleBoard(t Target) Board {
	l := m.store.Peek(call.Target(t))
	board := Board{Target: t, State: StateIdle, quotas: l.Values}
	for _, p := range m.store.Places {
		s := l.Series[p.Series]
		board.Buckets = append(board.Buckets, Bucket{Bucket: s.Buckets[p.Member], State: StateIdle, Fit: Untested, Spare: s.Limits[p.Member]})
	}
	return board
}

// Seconds yields every bucket's seconds with demand in the window, by account and Region, then bucket, then time.
func (m *Mirror) Seconds(view View) iter.Seq[Second] {
	return func(yield func(Second) bool) {
		m.placeUnlisted()
		at := m.frameOf(view)
		for _, l := range m.ledgersInOrder() {
			if at.leavesOut(l.Target) {
				continue
			}
			shown := at.shown(l.Target)
			for _, p := range m.store.PlacesIn(l) {
				s := l.Series[p.Series]
				hasLimit := s.Buckets[p.Member].HasLimit()
				if !hasLimit && onlyStrayCalls(s, at.window) {
					continue
				}
				for sec := range s.Seconds(at.window, at.window.To) {
					b := &sec.Members[p.Member]
					row := Second{moment(sec.At), shown, s.Buckets[p.Member].ID, b.Demand, Figure{}, Figure{float64(b.Modelled), Observed}, levelOf(b.End, Observed)}
					if !hasLimit {
						row.Modelled, row.Level = Figure{}, Level{}
					}
					if b.NoOutcome < b.Demand {
						row.Observed = Figure{float64(b.Observed), Observed}
					}
					if b.Demand > 0 && !yield(row) {
						return
					}
				}
			}
		}
	}
}

// Read returns the time in which saved data shows a bucket's calls to have been read whole.
func (m *Mirror) Read(t Target, id quotas.ID) []Span {
	buckets := m.options.Rules.Buckets(t.Account, t.Region, nil)
	i := slices.IndexFunc(buckets, func(b quotas.Bucket) bool { return b.ID == id })
	if i < 0 {
		return nil
	}
	return spansOf(coverage.OfCalls(m.saved.Of(call.Target(t), nil).Finished(0), buckets[i], span.Forever).Covered.Within(m.saved.Active(call.Target(t))))
}
