package screen

import (
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/lists"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/widget"
)

// incidentsScreen lists incidents and look-alike errors, and tells the selected one's story.
type incidentsScreen struct {
	list       widget.List[entry]
	everywhere bool  // other accounts' incidents are listed too
	chosen     entry // as it was when it was selected
	remedy     int   // of the chosen one
	drafting   bool  // its request to AWS Support takes the place of its story
	story      widget.Page
	request    widget.Page // to AWS Support, where that has a panel of its own
}

// NewIncidents returns the list of incidents and their fixes.
func NewIncidents(Setup) Screen {
	return &incidentsScreen{list: widget.List[entry]{
		Noun: "incident",
		ID:   entry.id,
		Texts: func(e entry) []string {
			texts := []string{e.name, string(e.Bucket), e.account, e.Target.Account, e.Target.Region, e.Culprit, present.PatternName(e.Pattern)}
			if e.other != nil {
				texts = append(texts, string(e.other.Kind)) // as JSON and the manual name it
			}
			for _, v := range e.Victims {
				texts = append(texts, v.Name)
			}
			return texts
		},
		Orders: []widget.Order[entry]{
			{Name: "worst first"},
			widget.By("newest first", func(e entry) int64 { return -e.Span.To.Unix() }),
			widget.By("by throttled calls", func(e entry) int { return -e.size() }),
			widget.By("by length", func(e entry) time.Duration { return -e.length() }),
			widget.By("by name", func(e entry) string { return strings.ToLower(e.name) }),
			widget.By("by culprit", func(e entry) string { return strings.ToLower(e.Culprit) }),
		},
	}}
}

// listed returns the entries, with the selection on the chosen one. If that is gone, its fix and place in the text go too.
func (m *incidentsScreen) listed(s Scene) []entry {
	all := entries(s, m.everywhere)
	if m.list.Selected == "" {
		return all
	}
	if i := slices.IndexFunc(all, m.chosen.same); i >= 0 {
		m.choose(all[i])
	} else {
		m.list.Selected, m.remedy, m.story, m.request = "", 0, widget.Page{}, widget.Page{}
	}
	return all
}

func (m *incidentsScreen) choose(e entry) { m.chosen, m.list.Selected = e, e.id() }

func (m *incidentsScreen) Handle(msg tea.Msg, s Scene) (tea.Msg, bool) {
	all := m.listed(s)
	before, found := m.list.Current(all)
	press, _ := msg.(tea.KeyPressMsg)
	switch {
	case m.list.Filter.Typing:
	case m.story.Turn(msg):
		m.request.Turn(msg)
		return nil, true
	case key.Matches(press, keys.Draft), m.drafting && key.Matches(press, keys.Back):
		m.drafting, m.story = !m.drafting, widget.Page{}
		if !found || before.drafted(s) == nil {
			if m.drafting = false; key.Matches(press, keys.Draft) {
				return Say("Select an incident of this window first. `headroom report --format support` drafts other requests."), true
			}
		}
		return nil, true
	case key.Matches(press, keys.ShowAll):
		m.everywhere = !m.everywhere
		return nil, true
	case key.Matches(press, keys.Remedy):
		if n := int(press.Code - '1'); found && n < len(before.Remedies) {
			m.remedy, m.drafting, m.story = n, false, widget.Page{}
			m.choose(before)
		}
		return nil, true
	}
	open, used := m.list.React(msg, all)
	e, ok := m.list.Current(all)
	if ok && found && e.id() != before.id() {
		m.remedy, m.story, m.request = 0, widget.Page{}, widget.Page{}
	}
	if i := m.list.Index(all, m.list.Selected); i >= 0 {
		m.chosen = all[i]
	}
	switch {
	case open && e.other != nil:
		if hits := groupsHit(s.Board, e.other.Kind); len(hits) > 0 {
			return Visit{Target: e.Target, Launch: hits[0].group.id()}, true
		}
		return keys.Press(LaunchesKey), true
	case open && e.cause != nil:
		e.Incident = e.cause.Incidents[0]
		fallthrough
	case open:
		return Visit{Target: e.Target, Bucket: e.Bucket, At: e.Span.To}, true
	}
	return nil, used
}

func (m *incidentsScreen) Alerts(s Scene) int {
	return len(s.Board.Incidents) + len(present.OtherLimits(s.Board))
}

func (m *incidentsScreen) Typing() bool { return m.list.Filter.Typing }

func (m *incidentsScreen) Hints(s Scene) []keys.Hint {
	hints := []keys.Hint{keys.BackHint, keys.HintFor(keys.Open, "go there")}
	e, ok := m.list.Current(m.listed(s))
	drafted := ok && e.drafted(s) != nil
	if drafted && m.drafting && !m.list.Filter.Typing {
		return []keys.Hint{keys.BackHint, keys.HintFor(keys.Copy, "copy the request"), keys.HintFor(keys.Save, "save report"), {Key: "pgdn", Does: "more text"}}
	}
	if ok && len(e.Remedies) > 1 && e.away == "" {
		hints = append(hints, keys.Hint{Key: "1-" + count(min(len(e.Remedies), 9)), Does: "pick a fix"})
	}
	if drafted {
		hints = append(hints, keys.HintFor(keys.Draft, "ask AWS"))
	}
	if hints = m.list.Hints(hints...); m.list.Filter.Typing {
		return hints
	}
	if len(s.Snapshot.Boards) > 1 {
		toggle := keys.HintFor(keys.ShowAll, "all accounts")
		if m.everywhere {
			toggle.Does = "this account"
		}
		hints = append(hints, toggle)
	}
	return append(hints, keys.Hint{Key: "pgdn", Does: "more text"}, keys.HintFor(keys.Save, "save report"))
}

func (m *incidentsScreen) Copy(shown, masked Scene) (string, []draw.Fact) {
	e, ok := m.list.Current(m.listed(shown))
	if !ok {
		return "", nil
	}
	all := entries(masked, m.everywhere)
	i := slices.IndexFunc(all, e.same)
	if i < 0 {
		return "", nil
	}
	e = all[i]
	if d := e.draft(masked); m.drafting && d != nil {
		return copiedDraft(d)
	}
	title := draw.Joined(" · ", plain(e.name), masked.Place(e.Target)).String()
	switch {
	case e.other != nil:
		return masked.heading(e.name), otherLimitFacts(masked.Board, e.other)
	case e.cause != nil:
		return "One cause in " + e.cause.Reach + " · " + present.IncidentTime(masked.Clock.On(NoDay).Calendar, e.Incident), causeFacts(e.cause)
	case e.away != "":
		return title, []draw.Fact{fact("Throttled", plain(count(e.Throttled)+", "+present.IncidentTime(masked.Clock.On(NoDay).Calendar, e.Incident)))}
	}
	facts := incidentStory(masked, e.Incident, draw.Clamp(m.remedy, 0, len(e.Remedies)-1))
	if d := e.draft(masked); d != nil {
		facts = slices.Concat(facts, inkedFacts(d.Advice()...), inkedFacts(d.Facts...))
	}
	return title, facts
}

func (m *incidentsScreen) Incident(s Scene) *model.Incident {
	if e, ok := m.list.Current(m.listed(s)); ok {
		return e.drafted(s)
	}
	return nil
}

func (m *incidentsScreen) Draw(s Scene, a draw.Area) []draw.Line {
	p, all := s.panel(a, "Incidents"), m.listed(s)
	if slices.ContainsFunc(all, func(e entry) bool { return e.cause != nil }) {
		p = s.panel(a, "Causes and incidents")
	}
	others := countOf(lists.Pointers(s.Snapshot.Timeline), func(in *model.Incident) bool { return in.Target != s.Board.Target })
	if others > 0 && !m.everywhere {
		p.Note = keys.HintFor(keys.ShowAll, "+"+count(others)+" in other accounts").Line()
	}
	if len(all) == 0 {
		says := "No call was throttled in this window, and none failed with an error that looks like throttling."
		switch {
		case s.Board.State == model.StateUnknown || len(s.Snapshot.Boards) == 0:
			says = "No throttling has been seen, but too little has been read to rule it out. Press " + DataKey + " to see what is missing."
		case s.Board.State == model.StateThrottled || present.ServiceThrottles(s.Board) > 0:
			says = "No ECS bucket throttled a call in this window, but something else did. " +
				"Press esc for the summary, or " + LaunchesKey + " for the other services."
		}
		return p.DrawNote(says)
	}
	p.Height = max(a.Height/4, p.RowsFor(4))
	rows := m.list.Table(p, m.columns(s), all)
	if e, ok := m.list.Current(all); ok {
		rows = append(rows, m.drawStory(s, e, a.WithHeight(a.Height-len(rows)))...)
	}
	return rows
}

func (m *incidentsScreen) columns(s Scene) []draw.Column[entry] {
	ofIncident := func(cell func(entry) draw.Line) func(entry) draw.Line {
		return func(e entry) draw.Line {
			if e.other != nil {
				return nil
			}
			return cell(e)
		}
	}
	lastedFrom := 50
	if m.everywhere { // the account needs the room
		lastedFrom = 100
	}
	return []draw.Column[entry]{
		{Title: "  BUCKET OR LIMIT", Squeeze: 20, Text: func(e entry) draw.Line {
			switch {
			case e.cause != nil:
				return StatusOf(model.StateThrottled).Mark().Add(draw.Bold, e.name)
			case e.folded && !m.list.Sorted():
				return muted("  · ").Add(draw.Plain, e.name)
			case e.other != nil:
				return StatusOf(model.StateAtRisk).Mark().Add(draw.Plain, e.name)
			case e.away != "":
				return muted("✖ " + e.name)
			}
			return StatusOf(model.StateThrottled).Mark().Add(draw.Plain, e.name)
		}},
		{Title: "ACCOUNT", From: draw.OnlyIf(m.everywhere, 0), Squeeze: 12, Text: func(e entry) draw.Line {
			if e.cause != nil {
				return plain(e.cause.Reach)
			}
			return plain(e.account).Add(draw.Muted, " "+e.Target.Region)
		}},
		throttledColumn(func(e entry) draw.Line {
			if e.other != nil {
				return draw.Text(draw.Warning, words.Count(e.other.Count, "error"))
			}
			if e.cause != nil {
				return number(present.CauseThrottled(e.cause))
			}
			return s.incidentThrottled(e.Incident)
		}),
		{Title: "FAILED FOR GOOD", Short: "LOST", Right: true, From: 110, Text: ofIncident(func(e entry) draw.Line { return number(present.Failures(e.Failed)) })},
		{Title: "START", Text: func(e entry) draw.Line { return plain(s.Clock.Stamp(e.Span.From)) }},
		{Title: "LASTED", From: lastedFrom, Text: func(e entry) draw.Line { return inked(present.IncidentLength(e.Incident)) }},
		{Title: "PATTERN", From: 96, Text: ofIncident(func(e entry) draw.Line { return plain(present.PatternName(e.Pattern)) })},
		{Title: "CULPRIT", From: 56, Squeeze: 10, Text: func(e entry) draw.Line {
			if e.other != nil {
				return whoWasHit(e.Victims)
			}
			if e.Culprit == "" {
				return muted(e.away)
			}
			return plain(present.Blamed(e.Incident))
		}},
		{Title: "VICTIMS", From: 150, Squeeze: 10, Text: ofIncident(func(e entry) draw.Line {
			if len(e.Victims) == 0 {
				return nil
			}
			worst := e.Victims[0]
			return draw.Joined(" ", inked(present.VictimName(e.Incident, worst)), muted("("+count(worst.Throttled)+" throttled)"), plus(len(e.Victims)-1))
		})},
	}
}

// drawStory gives the text the rows that it needs, but leaves the charts enough to be read.
func (m *incidentsScreen) drawStory(s Scene, e entry, a draw.Area) []draw.Line {
	if e.other != nil {
		return drawOtherLimit(s, e.other, a, m.story.Show)
	}
	draft := e.draft(s)
	if p := s.panel(a, draftTitle); m.drafting && draft != nil {
		return m.story.Show(p, wholeDraft(draft, p.Inner().Width))
	}
	p := s.panel(a, e.name)
	p.Title = draw.Joined(" · ", p.Title, plain(present.IncidentTime(s.Clock.Calendar, e.Incident)))
	switch width := p.Inner().Width; {
	case e.cause != nil:
		p.Title = draw.Joined(" · ", draw.Text(draw.Bold, "One cause in "+e.cause.Reach), plain(present.IncidentTime(s.Clock.Calendar, e.Incident)))
		return m.story.Show(p, draw.Paragraphs(draw.FactRows(causeFacts(e.cause), width), placesTable(s, e.cause, width)))
	case e.away != "" && e.Culprit != "":
		return m.story.Show(p, drawElsewhere(s, e.Incident, width))
	case e.away != "":
		return p.DrawNote("This incident is " + e.away + ". Press enter to go there and see its cause and fixes.")
	}
	remedy := draw.Clamp(m.remedy, 0, len(e.Remedies)-1)
	support := s.panel(a.WithWidth(sideWidth(a.Width)), draftTitle)
	twoColumns := s.Boxed && a.Width >= sideBySide
	if twoColumns {
		p.Width -= support.Width
	}
	story := draw.FactRows(incidentStory(s, e.Incident, remedy), p.Inner().Width)
	asks := draftFigures(draft, support.Inner().Width)
	if !twoColumns {
		asks, story = nil, slices.Concat(story, []draw.Line{nil, support.Title}, draftFigures(draft, p.Inner().Width))
	}
	var charts []draw.Line
	if least := max(a.Height/2, p.RowsFor(chart.MinHeight+1)); a.Height-least >= p.RowsFor(3) {
		charts = remedyCharts(s, e.Incident, remedy, a.WithHeight(max(least, a.Height-p.RowsFor(max(len(story), len(asks))))))
	}
	p.Height, support.Height = a.Height-len(charts), a.Height-len(charts)
	rows := m.story.Show(p, story)
	if twoColumns {
		rows = draw.Beside(rows, m.request.Show(support, asks))
	}
	return append(rows, charts...)
}
