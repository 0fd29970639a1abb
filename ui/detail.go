package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// detailScreen is one bucket in full, with its callers to choose from.
type detailScreen struct {
	listing[model.CallerStats]
	bucket quotas.ID
	facts  page
}

func newDetailScreen(id quotas.ID) *detailScreen {
	type caller = model.CallerStats
	return &detailScreen{bucket: id, listing: listing[caller]{
		noun:  "caller",
		id:    func(c caller) string { return c.Name },
		texts: func(c caller) []string { return append(partNames(c), c.Name) },
		orders: []order[caller]{
			{name: "culprit first"},
			by("by name", func(c caller) string { return strings.ToLower(c.Name) }),
			by("by tokens taken", func(c caller) int { return -c.Admitted }),
			by("by calls lost", func(c caller) int { return -c.Throttled }),
		},
	}}
}

func (m *detailScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	if m.facts.turn(msg) {
		return nil, true
	}
	b := s.bucket(m.bucket)
	if !m.filtering && (b == nil || len(b.Callers) == 0) && m.facts.scroll(msg) {
		return nil, true
	}
	open, used := m.react(msg, s.callers(cmp.Or(b, &model.Bucket{})))
	if open {
		return openMsg{&callerScreen{name: m.selected, first: m.bucket}}, true
	}
	return nil, used
}

func (m *detailScreen) hints(scene) []hint {
	return append(m.offer(backHint, hintFor(keys.open, "caller")), timeHint, hint{"+ -", "zoom"})
}

// copy takes the bucket until a caller has been selected.
func (m *detailScreen) copy(shown, masked scene) (string, []draw.Fact) {
	if b := shown.bucket(m.bucket); b != nil && (m.selected != "" || m.filtered()) {
		if c, ok := m.current(shown.callers(b)); ok {
			return copyCaller(masked, c.Name)
		}
	}
	return copyBucket(masked, m.bucket)
}

func (m *detailScreen) draw(s scene, a draw.Area) []draw.Line {
	b := s.bucket(m.bucket)
	if b == nil {
		return drawWaiting(s, a)
	}
	p := s.panel(a.WithHeight(max(a.Height/3, 4)), "Callers")
	below := m.table(p, bucketCallerColumns(s, b, "SHARE, "+s.period(), a.Width), s.callers(b))
	if len(b.Callers) == 0 {
		below = callersPanel(s, b, a.WithHeight(p.RowsFor(1)))
	}
	if c, ok := m.current(s.callers(b)); ok && s.boxed && a.Width >= sideBySide {
		drill := s.panel(a.WithHeight(a.Height/5), c.Name)
		below = append(below, drill.DrawCut(breakdown(b, &c, drill.Inner().Width))...)
	}
	return append(m.drawBucket(s.framing(b.LastThrottle), b, a.WithHeight(a.Height-len(below))), below...)
}

// drawBucket sets the facts beside the chart, or above it on a page that scrolls.
func (m *detailScreen) drawBucket(s scene, b *model.Bucket, a draw.Area) []draw.Line {
	if s.boxed && a.Width >= sideBySide {
		p := s.panel(a.WithWidth(sideWidth(a.Width)), "Facts")
		rows := draw.FactRows(bucketFacts(s, b), p.Inner().Width)
		if in := s.worstIncident(b.ID); in != nil {
			rows = slices.Concat(rows, []draw.Line{nil, draw.Text(draw.Bold, "Incident")}, draw.FactRows(briefIncident(*in), p.Inner().Width))
		}
		return draw.Beside(chartPanel(s, b, a.WithWidth(a.Width-p.Width)), m.facts.show(p, rows))
	}
	p := s.panel(a, b.Name)
	p.Note = draw.Text(draw.Muted, string(b.ID))
	inner := p.Inner()
	rows := draw.FactRows(bucketFacts(s, b), inner.Width)
	if hasHistory(b) {
		height := inner.Height - len(rows)
		if height < chart.MinHeight {
			height = min(inner.Height, 10)
		}
		rows = append(rows, drawChart(s, b, inner.WithHeight(height))...)
	}
	return m.facts.show(p, rows)
}
