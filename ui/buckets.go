package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/draw"
)

// bucketsScreen is the main screen: the verdict, a gauge for each bucket, and the selected one's chart and callers.
type bucketsScreen struct {
	listing[*model.Bucket]
	showAll bool
}

func newBucketsScreen() *bucketsScreen {
	type bucket = *model.Bucket
	return &bucketsScreen{listing: listing[bucket]{
		noun: "bucket",
		id:   func(b bucket) string { return string(b.ID) },
		texts: func(b bucket) []string {
			texts := append([]string{b.Name, string(b.ID), statusOf(b.State).word}, b.Actions...)
			for _, c := range b.Callers {
				texts = append(texts, c.Name)
			}
			return texts
		},
		orders: []order[bucket]{
			{name: "worst first"},
			by("by name", func(b bucket) string { return strings.ToLower(b.Name) }),
			by("by tokens now", func(b bucket) float64 { return rank(tokensNow(b), b.Limit.Capacity) }),
			by("by lowest level", func(b bucket) float64 { return rank(b.Lowest, b.Limit.Capacity) }),
			by("by peak", func(b bucket) float64 { return rank(b.Peak, -b.Limit.Refill) }),
			by("by headroom", func(b bucket) float64 { return rank(headroomOf(b), 1) }),
			by("by throttles", func(b bucket) float64 { return rank(throttles(b), -1) }),
		},
	}}
}

// show selects a bucket, or the worst if the ID is empty, and lifts any filter that might hide it.
func (m *bucketsScreen) show(id quotas.ID) {
	m.selected = string(id)
	m.clearFilter()
}

// folds reports whether a bucket has nothing to show.
func folds(b *model.Bucket) bool {
	return b.Demand == 0 && !b.ID.Fargate() && (b.State == model.StateIdle || b.State == model.StateUnknown)
}

func (m *bucketsScreen) isFolded(b *model.Bucket) bool {
	return folds(b) && !m.showAll && !m.filtered() && string(b.ID) != m.selected
}

func (m *bucketsScreen) items(s scene) []*model.Bucket {
	return slices.DeleteFunc(pointers(s.board.Buckets), m.isFolded)
}

func (m *bucketsScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	press, _ := msg.(tea.KeyPressMsg)
	current, found := m.current(m.items(s))
	switch {
	case m.filtering && m.filtered() && !found && key.Matches(press, keys.open):
		query := m.terms.value() // it may be a request ID or an error
		m.clearFilter()
		return searchMsg(query), true
	case m.filtering:
	case key.Matches(press, keys.showAll):
		m.showAll = !m.showAll
		return nil, true
	case found && key.Matches(press, keys.sort, keys.reverse):
		m.selected = string(current.ID) // the chart stays on the same bucket
	}
	open, used := m.react(msg, m.items(s))
	if open {
		return openMsg{newDetailScreen(quotas.ID(m.selected))}, true
	}
	return nil, used
}

func (m *bucketsScreen) hints(s scene) []hint {
	hints := m.offer(hintFor(keys.open, "detail"))
	if m.filtering {
		return hints
	}
	if s.rewound {
		hints = slices.Insert(hints, 1, hint{"n N", "incident"}, hintFor(keys.goTo, "go to"))
		hints = append(hints, hint{"< >", "speed"}, hintFor(keys.find, "find"))
	} else {
		hints = append(hints, hintFor(keys.find, "find"), timeHint, hintFor(keys.pause, "pause"), hintFor(keys.goTo, "go to"))
	}
	return append(hints, selectHint, hint{"+ -", "zoom"}, hintFor(keys.save, "save"))
}

// copy leaves the summary to be copied until a bucket has been selected.
func (m *bucketsScreen) copy(shown, masked scene) (string, []draw.Fact) {
	if b, ok := m.current(m.items(shown)); ok && (m.selected != "" || m.filtered()) {
		return copyBucket(masked, b.ID)
	}
	return "", nil
}

func copyBucket(s scene, id quotas.ID) (string, []draw.Fact) {
	b := s.bucket(id)
	if b == nil {
		return "", nil
	}
	facts := bucketFacts(s, b)
	if in := s.worstIncident(id); in != nil {
		facts = append(facts, briefIncident(*in)...)
	}
	return s.heading(b.Name), facts
}
