package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// detailScreen is one bucket in full, with its callers to choose from.
type detailScreen struct {
	id     quotas.ID
	caller string // selected; the first if there is none such
	facts  page
}

func (m *detailScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	if m.facts.turn(msg) {
		return nil, true
	}
	b := s.bucket(m.id)
	if b == nil || len(b.Callers) == 0 {
		return m.facts.handle(msg, s)
	}
	selected, open, used := choose(msg, max(callerIndex(s.callers(b), m.caller), 0), len(b.Callers))
	if used {
		m.caller = s.callers(b)[selected].Name
	}
	if open {
		return openMsg{&callerScreen{id: m.id, name: m.caller}}, true
	}
	return nil, used
}

func (m *detailScreen) hints(scene) []hint {
	return []hint{backHint, {selectHint.key, "caller"}, hintFor(keys.open, "drill down"), timeHint, {"+ -", "zoom"}}
}

func (m *detailScreen) draw(s scene, a area) []line {
	b := s.bucket(m.id)
	if b == nil {
		return drawWaiting(s, a)
	}
	selected := max(callerIndex(s.callers(b), m.caller), 0)
	callers := s.panel(a, "").rowsFor(len(b.Callers) + 1)
	if !s.boxed {
		callers = min(callers, max(a.height/3, 4))
		return slices.Concat(
			m.drawBucket(s, b, area{a.width, a.height - callers}),
			callersPanel(s, b, selected, area{a.width, callers}))
	}
	callers = min(callers, a.height/4)
	var drill []line
	if len(b.Callers) > 0 && a.width >= sideBySide {
		c := &s.callers(b)[selected]
		p := s.panel(a, c.Name)
		rows := breakdown(b, c, p.inner().width)
		p.height = a.height / 4
		drill = p.drawCut(rows)
	}
	return slices.Concat(
		m.drawBucket(s, b, area{a.width, a.height - callers - len(drill)}),
		callersPanel(s, b, selected, area{a.width, callers}), drill)
}

// drawBucket sets the facts beside the chart, or above it on a page that scrolls.
func (m *detailScreen) drawBucket(s scene, b *model.Bucket, a area) []line {
	if s.boxed && a.width >= sideBySide {
		p := s.panel(area{sideWidth(a.width), a.height}, "Facts")
		rows := factRows(bucketFacts(s, b), p.inner().width)
		if in := s.worstIncident(b.ID); in != nil {
			rows = slices.Concat(rows, []line{nil, text(bold, "Incident")}, factRows(incidentFacts(s, *in), p.inner().width))
		}
		return beside(chartPanel(s, b, area{a.width - p.width, a.height}), m.facts.show(p, rows))
	}
	p := s.panel(a, b.Name)
	p.note = text(muted, string(b.ID))
	inner := p.inner()
	rows := factRows(bucketFacts(s, b), inner.width)
	if hasHistory(b) {
		height := inner.height - len(rows)
		if height < minChartHeight {
			height = min(inner.height, 10)
		}
		rows = append(rows, drawChart(s, b, area{inner.width, height})...)
	}
	return m.facts.show(p, rows)
}
