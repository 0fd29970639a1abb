package ui

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// bucketsScreen is the main screen: the verdict, a gauge for each bucket, and the selected one's chart and callers.
type bucketsScreen struct {
	selected  quotas.ID // empty follows the worst
	order     int       // index in bucketOrders
	showAll   bool
	filter    field
	filtering bool // keys go to the filter
}

func newBucketsScreen() *bucketsScreen { return &bucketsScreen{filter: newField(maxQueryLength, "")} }

// show selects a bucket, or the worst if the ID is empty, and lifts any filter that might hide it.
func (m *bucketsScreen) show(id quotas.ID) {
	m.selected, m.filter, m.filtering = id, newField(maxQueryLength, ""), false
}

func (m *bucketsScreen) typing() bool { return m.filtering }

// rank puts unknown figures last.
func rank(f model.Figure, scale float64) float64 {
	if !f.Known() {
		return math.Inf(1)
	}
	return f.Value / scale
}

func by[T cmp.Ordered](key func(*model.Bucket) T) func(a, b *model.Bucket) int {
	return func(a, b *model.Bucket) int { return cmp.Compare(key(a), key(b)) }
}

var bucketOrders = []struct {
	name    string
	compare func(a, b *model.Bucket) int
}{
	{"worst first", func(_, _ *model.Bucket) int { return 0 }},
	{"by name", by(func(b *model.Bucket) string { return strings.ToLower(b.Name) })},
	{"by tokens now", by(func(b *model.Bucket) float64 { return rank(tokensNow(b), b.Limit.Capacity) })},
	{"by lowest level", by(func(b *model.Bucket) float64 { return rank(b.Lowest, b.Limit.Capacity) })},
	{"by peak", by(func(b *model.Bucket) float64 { return rank(b.Peak, -b.Limit.Refill) })},
	{"by throttles", by(func(b *model.Bucket) float64 { return rank(throttles(b), -1) })},
}

// folds reports whether a bucket has nothing to show.
func folds(b *model.Bucket) bool {
	return b.Demand == 0 && !b.ID.Fargate() && (b.State == model.StateIdle || b.State == model.StateUnknown)
}

func mentions(b *model.Bucket, query string) bool {
	has := func(s string) bool { return strings.Contains(strings.ToLower(s), query) }
	return has(b.Name) || has(string(b.ID)) || slices.ContainsFunc(b.Actions, has) ||
		slices.ContainsFunc(b.Callers, func(c model.CallerStats) bool { return has(c.Name) })
}

// rows returns the buckets on show in order, and the index of the selected one.
func (m *bucketsScreen) rows(s scene) (rows []*model.Bucket, selected int) {
	query := strings.ToLower(strings.TrimSpace(m.filter.value()))
	for i := range s.board.Buckets {
		b := &s.board.Buckets[i]
		unfolded := m.showAll || !folds(b) || b.ID == m.selected
		if (query == "" && unfolded) || (query != "" && mentions(b, query)) {
			rows = append(rows, b)
		}
	}
	if len(rows) == 0 {
		return nil, 0
	}
	chosen := rows[max(slices.IndexFunc(rows, func(b *model.Bucket) bool { return b.ID == m.selected }), 0)]
	slices.SortStableFunc(rows, bucketOrders[m.order].compare)
	return rows, slices.Index(rows, chosen)
}

func (m *bucketsScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	rows, selected := m.rows(s)
	press, _ := msg.(tea.KeyPressMsg)
	_, clicked := msg.(pickMsg)
	switch {
	case m.filtering && !clicked && !isVerticalArrow(press):
		return m.editFilter(msg, len(rows) == 0), true
	case key.Matches(press, keys.filter):
		m.filtering = true
	case key.Matches(press, keys.sort):
		m.order = (m.order + 1) % len(bucketOrders)
	case key.Matches(press, keys.showAll):
		m.showAll = !m.showAll
	case len(rows) == 0:
		return nil, false
	default:
		next, open, used := choose(msg, selected, len(rows))
		if used {
			m.selected = rows[next].ID
		}
		if open {
			return openMsg{&detailScreen{id: m.selected}}, true
		}
		return nil, used
	}
	return nil, true
}

// editFilter takes text that matches no bucket for a request ID or an error, and looks it up.
func (m *bucketsScreen) editFilter(msg tea.Msg, nothingMatches bool) tea.Msg {
	press, _ := msg.(tea.KeyPressMsg)
	switch query := m.filter.value(); {
	case key.Matches(press, keys.back):
		m.show(m.selected)
	case key.Matches(press, keys.open) && nothingMatches && query != "":
		m.show(m.selected)
		return searchMsg(query)
	case key.Matches(press, keys.open):
		m.filtering = false
	default:
		m.filter.edit(msg)
	}
	return nil
}

func (m *bucketsScreen) hints(s scene) []hint {
	if m.filtering {
		return []hint{hintFor(keys.open, "keep filter"), hintFor(keys.back, "clear"), selectHint}
	}
	hints := []hint{hintFor(keys.open, "detail")}
	if m.filter.value() != "" {
		hints = append(hints, hintFor(keys.back, "clear filter"))
	}
	if !s.boxed {
		hints = append(hints, hintFor(keys.incidents, "incidents"), hintFor(keys.plan, "plan"))
	}
	if s.rewound {
		hints = append(hints, hint{"n N", "incident"}, hint{"< >", "speed"}, hintFor(keys.filter, "filter"))
	} else {
		hints = append(hints, timeHint, hintFor(keys.filter, "filter"), hintFor(keys.pause, "pause"))
	}
	return append(hints, selectHint, hint{"+ -", "zoom"}, hintFor(keys.sort, "sort"), hintFor(keys.save, "save"))
}
