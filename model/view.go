package model

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
)

const defaultHorizon = 10 * time.Minute

// viewer takes one snapshot.
type viewer struct {
	*Mirror
	View
	held, window interval
	horizon      int64
}

func (m *Mirror) viewer(view View) *viewer {
	const longestHorizon = 24 * time.Hour
	view.Horizon = min(longestHorizon, cmp.Or(max(0, view.Horizon), defaultHorizon))
	v := &viewer{Mirror: m, View: view, held: m.held(view.Now), horizon: max(1, int64(view.Horizon/time.Second))}
	v.window = v.held
	if !view.Window.To.IsZero() {
		v.window.to = view.Window.To.Unix()
	}
	if !view.Window.From.IsZero() {
		v.window.from = view.Window.From.Unix()
	}
	if v.held.empty() && m.records.empty() && (view.Window.From.IsZero() || v.window.to == 0) {
		v.window.from = v.window.to
	}
	if !view.Now.IsZero() {
		v.window.to = min(v.window.to, v.held.to)
	}
	v.window.from = min(v.window.from, v.window.to)
	return v
}

// held returns all the time that there is data for.
func (m *Mirror) held(now time.Time) interval {
	held := m.records
	// A task's first event follows its creation by seconds. One created long before is only stopping.
	const firstEventDelay = 60
	for _, l := range m.ledgers {
		totals := l.usage.extent
		if m.recorded && minuteOf(totals.from) == minuteOf(m.records.from) {
			totals.from = m.records.from // its totals begin on the minute, and the seconds before its window are no gap
		}
		held = held.join(totals)
		for sec := range l.series[launchSeries].tallies(interval{m.records.from - firstEventDelay, m.records.from}) {
			held.from = min(held.from, sec)
			break
		}
	}
	for _, f := range m.feeds {
		held = held.join(f.covered.extent())
	}
	if !now.IsZero() {
		// The present second is included, or a feed without lag would wait for it to end.
		end := now.Unix()
		if m.records.to > end {
			end++
		}
		held = interval{min(cmp.Or(held.from, end), end), end}
	}
	held.to = min(held.to, m.keep.to)
	held.from = min(held.to, max(held.from, m.minutesFrom, m.keep.from+leadIn))
	return held
}

// shown returns the ledgers to report on, in order of account and Region. A feed with nothing
// to show still has one, so that its silence or its failure is seen.
func (v *viewer) shown() []*ledger {
	var shown []*ledger
	for _, l := range v.ledgers {
		if l.hasCalls() || len(v.savedGaps[l.target]) > 0 || (!l.usage.extent.empty() && v.soleMatch(l) == nil) {
			shown = append(shown, l)
		}
	}
	feeds := slices.Clone(v.feeds)
	slices.SortStableFunc(feeds, func(a, b *feedState) int { return -compareTargets(a.Target, b.Target) }) // whole targets first
	for _, f := range feeds {
		represented := slices.ContainsFunc(shown, func(l *ledger) bool {
			return f.Target.matches(l.target) && (f.Target.Account != "" || f.Profile == "" || v.profileOf(l) == f.Profile)
		})
		if f.Shows != 0 && !represented && v.wants(f.Target) {
			shown = append(shown, cmp.Or(v.ledgers[f.Target], v.newLedger(f.Target)))
		}
	}
	slices.SortFunc(shown, func(a, b *ledger) int { return compareTargets(a.target, b.target) })
	return shown
}

func compareTargets(a, b Target) int {
	return cmp.Or(strings.Compare(a.Account, b.Account), strings.Compare(a.Region, b.Region))
}

// soleMatch returns the one ledger with calls that l's totals could belong to.
// Saved CloudWatch output names no account or Region.
func (v *viewer) soleMatch(l *ledger) (match *ledger) {
	if l.hasCalls() || (l.target.Account != "" && l.target.Region != "") {
		return nil
	}
	for _, other := range v.ledgers {
		if other.hasCalls() && other.target.matches(l.target) {
			if match != nil {
				return nil
			}
			match = other
		}
	}
	return match
}

func (v *viewer) usageOf(l *ledger) *usageBook {
	if l.usage.extent.empty() {
		for _, t := range [...]Target{{Region: l.target.Region}, {}} {
			if other := v.ledgers[t]; other != nil && v.soleMatch(other) == l {
				return &other.usage
			}
		}
	}
	return &l.usage
}

func (v *viewer) profileOf(l *ledger) string {
	profile := ""
	for _, f := range v.feeds {
		if f.Target == l.target && f.Profile != "" {
			return f.Profile
		}
		if f.Target.matches(l.target) && !f.failing() {
			profile = cmp.Or(profile, f.Profile)
		}
	}
	return profile
}

// Snapshot reports on a window.
func (m *Mirror) Snapshot(view View) *Snapshot {
	v := m.viewer(view)
	s := &Snapshot{Now: view.Now, Window: v.window.span(), Held: v.held.span(), Horizon: v.Horizon, Input: m.input}
	var ledgers []*ledger
	if len(m.feeds) > 0 || !view.Now.IsZero() || !v.window.clip(v.held).empty() {
		ledgers = v.shown()
	}
	s.Boards = make([]Board, len(ledgers))
	m.each(len(ledgers), func(i int) { s.Boards[i] = v.board(ledgers[i], view.History == 0 || len(ledgers) == 1) })
	byTarget := map[Target]*ledger{}
	for i, l := range ledgers {
		byTarget[s.Boards[i].Target] = l
	}
	slices.SortStableFunc(s.Boards, func(a, b Board) int {
		return cmp.Or(b.State.Severity()-a.State.Severity(), compareBuckets(&a.Buckets[0], &b.Buckets[0]))
	})
	s.Focus = max(0, slices.IndexFunc(s.Boards, func(b Board) bool { return b.Target == view.Focus }))
	if view.History > 0 && len(ledgers) > 1 {
		s.Boards[s.Focus] = v.board(byTarget[s.Boards[s.Focus].Target], true)
	}
	s.Timeline, s.Worst = v.timeline(ledgers)
	s.Feeds = v.feedStatuses()
	s.State, s.Verdict = v.overall(s)
	s.Warnings = v.allWarnings(s)
	return s
}

// IdleBoard returns the buckets of an account and Region, full and with no traffic.
func (m *Mirror) IdleBoard(t Target) Board {
	board := Board{Target: t, State: StateIdle}
	l := cmp.Or(m.ledgers[t], m.newLedger(t))
	for _, p := range m.layout.places {
		s := l.series[p.series]
		board.Buckets = append(board.Buckets, Bucket{Bucket: s.buckets[p.lane], State: StateIdle, Fit: Untested, Spare: s.limits[p.lane]})
	}
	return board
}

// timeline lists every incident held, and finds the moment most worth opening a replay at.
func (v *viewer) timeline(ledgers []*ledger) (incidents []Incident, worst time.Time) {
	lowest, most, at := 1.0, 0, v.held.to
	for _, l := range ledgers {
		for _, p := range v.layout.places {
			s := l.series[p.series]
			if len(s.blocks)+len(s.rolled[p.lane].minutes) == 0 {
				continue
			}
			for _, key := range incidentsIn(s.everSummaries(p.lane), p.lane) {
				incidents = append(incidents, Incident{
					Target: v.Privacy.target(l.target), Bucket: s.buckets[p.lane].ID, Span: key.span.span(), Throttled: key.refused,
				})
				if key.refused > most {
					most, at = key.refused, key.span.to
				}
			}
			for m := range s.everSummaries(p.lane) {
				end := int64(m.minute)*60 + 60
				if share := float64(m.lowest) / s.buckets[p.lane].Limit.Capacity; most == 0 && share < min(0.9, lowest) && end > v.held.from {
					lowest, at = share, min(end, v.held.to)
				}
			}
		}
	}
	slices.SortStableFunc(incidents, func(a, b Incident) int { return a.Span.From.Compare(b.Span.From) })
	if v.held.empty() {
		return incidents, time.Time{}
	}
	return incidents, moment(at)
}

func (v *viewer) feedStatuses() (feeds []Feed) {
	for _, f := range v.feeds {
		s := f.status(v.Now)
		s.Target = v.Privacy.target(s.Target)
		s.Name, s.Profile, s.Detail = v.Privacy.Text(s.Name), v.Privacy.Text(s.Profile), v.Privacy.Text(s.Detail)
		feeds = append(feeds, s)
	}
	// Feeds of calls come first, whichever answered first.
	slices.SortStableFunc(feeds, func(a, b Feed) int {
		return cmp.Or(compareTargets(a.Target, b.Target), int(b.Shows&ShowsCalls)-int(a.Shows&ShowsCalls), strings.Compare(a.Name, b.Name))
	})
	return feeds
}

// Seconds yields every bucket's seconds with demand in the window, by account and Region, then bucket, then time.
func (m *Mirror) Seconds(view View) iter.Seq[Second] {
	return func(yield func(Second) bool) {
		v := m.viewer(view)
		for _, target := range slices.SortedFunc(maps.Keys(m.ledgers), compareTargets) {
			shown := view.Privacy.target(target)
			for _, p := range m.layout.places {
				s := m.ledgers[target].series[p.series]
				for sec := range s.seconds(v.window, v.window.to) {
					l := &sec.lanes[p.lane]
					row := Second{moment(sec.at), shown, s.buckets[p.lane].ID, l.demand, Figure{}, Figure{float64(l.modelled), Observed}, l.end}
					if l.blind < l.demand {
						row.Observed = Figure{float64(l.observed), Observed}
					}
					if l.demand > 0 && !yield(row) {
						return
					}
				}
			}
		}
	}
}
