package ui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// incidentsScreen lists the board's incidents and look-alike errors, and tells the selected one's story.
type incidentsScreen struct {
	selected int
	story    page
}

// entry is an incident or, if other is set, a kind of look-alike error.
type entry struct {
	model.Incident
	other   *model.OtherLimitCount
	outside bool // of the window, so it has not been analysed
}

func entries(s scene) []entry {
	var list []entry
	for _, in := range s.board.Incidents {
		list = append(list, entry{Incident: in})
	}
	for i := range s.board.OtherLimits {
		list = append(list, entry{other: &s.board.OtherLimits[i]})
	}
	for _, in := range s.Timeline {
		if in.Target == s.board.Target && (!in.Span.To.After(s.Window.From) || !in.Span.From.Before(s.Window.To)) {
			list = append(list, entry{Incident: in, outside: true})
		}
	}
	return list
}

func (m *incidentsScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	list := entries(s)
	if m.story.turn(msg) || len(list) == 0 {
		return nil, len(list) > 0
	}
	selected, open, used := choose(msg, m.selected, len(list))
	if selected != m.selected {
		m.selected, m.story = selected, page{}
	}
	if e := list[selected]; open && e.other == nil {
		return visitMsg{e.Target, e.Bucket, e.Span.To}, true
	}
	return nil, used
}

func (m *incidentsScreen) hints(scene) []hint {
	return []hint{backHint, selectHint, hintFor(keys.open, "go there"), hintFor(keys.save, "save report")}
}

func (m *incidentsScreen) draw(s scene, a area) []line {
	p, all := s.panel(a, "Incidents"), entries(s)
	if len(all) == 0 {
		says := "No call was throttled in this window, and none failed with an error that looks like throttling."
		if s.board.State == model.StateUnknown || len(s.Boards) == 0 {
			says = "No throttle has been seen, but the data is not complete enough to rule one out."
		}
		return p.draw(centred(p.inner(), text(muted, says).wrap(min(p.inner().width, 60))...))
	}
	m.selected = min(m.selected, len(all)-1)
	p.height = min(p.rowsFor(len(all)+1), max(a.height/3, 4))
	rows, more := list(incidentColumns(s), all, m.selected, p.inner())
	p.note = joined(" · ", more, text(muted, "worst first"))
	return slices.Concat(p.draw(rows), m.drawStory(s, all[m.selected], area{a.width, a.height - p.height}))
}

func incidentColumns(s scene) []column[entry] {
	ofIncident := func(cell func(entry) line) func(entry) line {
		return func(e entry) line {
			if e.other != nil {
				return nil
			}
			return cell(e)
		}
	}
	return []column[entry]{
		{title: "  LIMIT", squeeze: 20, text: func(e entry) line {
			switch {
			case e.other != nil:
				return statusOf(model.StateAtRisk).mark().add(plain, string(e.other.Kind))
			case e.outside:
				return text(muted, "✖ "+s.bucketName(e.Bucket))
			}
			return statusOf(model.StateThrottled).mark().add(plain, s.bucketName(e.Bucket))
		}},
		{title: "LOST", right: true, text: func(e entry) line {
			if e.other != nil {
				return text(warning, count(e.other.Count))
			}
			return lost(incidentLosses(e.Incident))
		}},
		{title: "FROM", text: ofIncident(func(e entry) line { return text(plain, stamp(e.Span.From, s.at())) })},
		{title: "FOR", from: 50, right: true, text: ofIncident(func(e entry) line { return text(plain, duration(e.Span.To.Sub(e.Span.From))) })},
		{title: "PATTERN", from: 76, text: ofIncident(func(e entry) line { return text(plain, patternName(e.Pattern)) })},
		{title: "CULPRIT", from: 56, squeeze: 10, text: func(e entry) line {
			switch {
			case e.other != nil:
				return text(muted, "not an ECS rate limit")
			case e.outside:
				return text(muted, "outside this window")
			}
			return text(plain, e.Culprit)
		}},
		{title: "VICTIMS", from: 130, squeeze: 10, text: func(e entry) line { return victims(e.Victims) }},
	}
}

func (m *incidentsScreen) drawStory(s scene, e entry, a area) []line {
	if e.other != nil {
		p := s.panel(a, string(e.other.Kind))
		return m.story.show(p, factRows([]fact{
			{"What", text(plain, words.Count(e.other.Count, "error")+" in this window looked like throttling, but came from no ECS or Fargate rate bucket.")},
			{"Advice", text(good, e.other.Advice)},
		}, min(p.inner().width, readingWidth)))
	}
	p := s.panel(a, s.bucketName(e.Bucket))
	p.title = joined(" · ", p.title, text(plain, throttledSeconds(e.Incident, s.at())+" UTC"))
	if e.outside {
		return p.draw(text(muted, "This incident lies outside the window on show. Enter goes there and analyses it.").wrap(p.inner().width))
	}
	story, b := slices.Insert(incidentFacts(s, e.Incident), 0, fact{"What", text(plain, e.Summary)}), s.bucket(e.Bucket)
	if b != nil {
		st := s.bucketStatus(b) // whether a fix has worked
		story = append(story, fact{"Now", joined(" · ", text(st.ink, st.word), forecast(s, b))})
	}
	if !s.boxed || a.width < sideBySide || b == nil {
		width := p.inner().width
		return m.story.show(p, slices.Concat(
			factRows(story, width), []line{nil, text(bold, "For AWS Support")}, factRows(supportFacts(e.Incident, b), width)))
	}
	support := s.panel(area{sideWidth(a.width), a.height}, "For AWS Support")
	p.width -= support.width
	left, right := factRows(story, p.inner().width), factRows(supportFacts(e.Incident, b), support.inner().width)
	var below []line
	if rest := a.height - p.rowsFor(max(len(left), len(right))); rest >= minPanelChart {
		p.height, support.height = a.height-rest, a.height-rest
		below = chartPanel(s, b, area{a.width, rest})
	}
	return append(beside(m.story.show(p, left), support.draw(right)), below...)
}

// throttledSeconds names an incident's first and last second, as the verdict does.
func throttledSeconds(in model.Incident, ref time.Time) string {
	last := in.Span.To.Add(-time.Second)
	if !last.After(in.Span.From) {
		return stamp(in.Span.From, ref)
	}
	return interval(model.Span{From: in.Span.From, To: last}, ref)
}

func incidentLosses(in model.Incident) model.Figure {
	if in.Modelled {
		return model.Figure{Value: float64(in.Throttled), Basis: model.Estimated}
	}
	return observed(in.Throttled)
}

func patternName(p model.Pattern) string {
	if p == model.FanOut {
		return string(p)
	}
	return strings.ReplaceAll(string(p), "-", " ")
}

func victims(list []model.Victim) line {
	var parts []line
	for _, v := range list {
		parts = append(parts, text(plain, v.Name).add(muted, " lost "+count(v.Throttled)))
	}
	return joined(", ", parts...)
}

// incidentFacts say who did it, who was hurt and what stops it.
func incidentFacts(s scene, in model.Incident) []fact {
	var culprit, fix, pattern line
	if in.Culprit != "" {
		culprit = text(bold, in.Culprit).add(muted, " took "+words.Percent(in.CulpritShare)+" as it drained")
	}
	hurt := victims(in.Victims)
	if hurt == nil && !in.Modelled {
		hurt = text(muted, "no other caller lost a call")
	}
	if in.Pattern != "" {
		pattern = text(plain, patternName(in.Pattern)).add(muted, " since "+stamp(in.Span.From, s.at()))
	}
	if fix = text(good|bold, in.Fix); in.Fix == "" {
		fix = text(muted, "none found that the mirror shows to work")
	}
	facts := []fact{{"Culprit", culprit}, {"Victims", hurt}, {"Pattern", pattern}, {"Fix", fix}}
	for _, other := range in.Alternatives {
		facts = append(facts, fact{"Or", text(plain, other)})
	}
	if in.Modelled {
		facts = append(facts, fact{"Note", text(muted, "The data has no error codes, so these throttles are the mirror's.")})
	}
	return facts
}

// supportFacts are what a request for a higher limit must state.
func supportFacts(in model.Incident, b *model.Bucket) []fact {
	needed := text(muted, "probably not: change the caller first")
	if in.NeedsQuota {
		needed = text(warning, "yes: no change to one caller is enough")
	}
	var present, wanted line
	if b != nil {
		present = concat(text(plain, limit(b.Limit)), blank(1), origin(b))
		if misfit(b) && b.Fitted.Capacity > 0 {
			present = present.add(warning, " but the data fits "+b.Fitted.String())
		}
	}
	if in.Wanted.Capacity > 0 {
		wanted = text(plain, limit(in.Wanted))
	}
	return []fact{
		{"Needed", needed},
		{"Where", text(plain, cmp.Or(in.Target.Account, "unknown account")+", "+cmp.Or(in.Target.Region, "unknown Region"))},
		{"Category", text(plain, string(in.Bucket))},
		{"Present", present},
		{"Wanted", wanted},
		{"Rates", text(plain, number(in.PeakRate)+"/s peak, "+number(in.Sustained)+"/s sustained")},
		{"Window", text(plain, throttledSeconds(in, time.Time{})+" UTC")},
		{"Requests", text(plain, strings.Join(in.RequestIDs, " "))},
	}
}
