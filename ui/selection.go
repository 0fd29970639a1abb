package ui

import (
	"slices"

	"github.com/headroom/headroom/model"
)

// sideBySide is the width from which panels stand in two columns.
const sideBySide = 140

// drawSelection fills what the gauges leave with the selected bucket's chart and callers.
func drawSelection(s scene, b *model.Bucket, a area) []line {
	switch {
	case a.height < 2:
		return nil
	case !s.boxed || a.height < 16:
		return drawSmallSelection(s, b, a)
	}
	lower := clamp(len(b.Callers)+3, min(9, a.height*2/5), a.height*2/5)
	if a.width < sideBySide {
		lower = min(lower, max(len(b.Callers), 1)+3)
		return slices.Concat(
			chartPanel(s, b, area{a.width, a.height - lower}),
			callersPanel(s, b, noSelection, area{a.width, lower}))
	}
	side := sideWidth(a.width)
	return beside(
		slices.Concat(
			chartPanel(s, b, area{a.width - side, a.height - lower}),
			callersPanel(s, b, noSelection, area{a.width - side, lower})),
		drawSide(s, b, area{side, a.height}))
}

func sideWidth(width int) int { return clamp(width/3, 52, 70) }

// drawSide gives the bucket's facts the rows that they need, and its incident the rest.
func drawSide(s scene, b *model.Bucket, a area) []line {
	facts := s.panel(a, "Facts")
	rows := factRows(bucketFacts(s, b), facts.inner().width)
	i := slices.IndexFunc(s.board.Incidents, func(in model.Incident) bool { return in.Bucket == b.ID })
	if i < 0 {
		return facts.draw(atMost(facts.inner().height, facts.inner().width, rows))
	}
	in := s.board.Incidents[i]
	incident := s.panel(a, "Incident")
	incident.note, incident.legend = text(muted, interval(in.Span, s.at())), hintFor(keys.incidents, "all incidents").line()
	story := factRows(incidentFacts(s, in), incident.inner().width)
	facts.height = min(facts.rowsFor(len(rows)), max(a.height-incident.rowsFor(len(story)), a.height/2))
	incident.height -= facts.height
	return slices.Concat(
		facts.draw(atMost(facts.inner().height, facts.inner().width, rows)),
		incident.draw(atMost(incident.inner().height, incident.inner().width, story)))
}

func bucketTitle(s scene, b *model.Bucket) line {
	st := s.bucketStatus(b)
	title := joined(" · ", text(bold, b.Name), text(st.ink, st.word))
	if b.State == model.StateUnknown {
		return joined(" · ", title, text(muted, b.Note))
	}
	if expectsThrottle(b) {
		return joined(" · ", title, concat(text(muted, "next throttle "), s.nextThrottle(b)))
	}
	return title
}

// chartNote says what the chart spans, and which side of its divider is which.
func chartNote(s scene, b *model.Bucket) line {
	note := text(muted, "last "+duration(s.zoom))
	if len(b.Ahead) > 0 {
		note = note.add(faint, " ┊ ").add(projected|italic, "projected")
	}
	return note
}

func chartPanel(s scene, b *model.Bucket, a area) []line {
	p := panel{area: a, boxed: s.boxed, title: bucketTitle(s, b), note: chartNote(s, b), legend: chartLegend()}
	return p.draw(drawChart(s, b, p.inner()))
}

// drawSmallSelection puts the chart and the top callers under one rule. The callers come first if only one fits.
func drawSmallSelection(s scene, b *model.Bucket, a area) []line {
	p := panel{area: a, title: bucketTitle(s, b)}
	inner := p.inner()
	if len(b.Points) == 0 {
		return p.draw(atMost(inner.height, inner.width, factRows(bucketFacts(s, b)[1:], inner.width)))
	}
	callers := min(len(b.Callers), max(inner.height/4, 2))
	var rows []line
	if inner.height-callers >= minChartHeight {
		p.note = chartNote(s, b)
		rows = drawChart(s, b, area{inner.width, inner.height - callers})
	}
	return p.draw(append(rows, briefCallers(b, area{inner.width, inner.height - len(rows)})...))
}
