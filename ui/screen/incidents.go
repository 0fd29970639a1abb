package screen

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/query"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/widget"
)

// incidentsScreen lists incidents and look-alike errors, and tells the selected one's story.
type incidentsScreen struct {
	list       widget.List[entry]
	everywhere bool  // other accounts' incidents are listed too
	chosen     entry // as it was when it was selected
	remedy     int   // of the chosen one
	story      widget.Page
}

// entry is an incident or, if other is set, a kind of look-alike error.
type entry struct {
	*model.Incident
	other         *model.OtherLimitCount
	name, account string
	away          string // why it has not been analysed; empty if it has
}

func (e entry) size() int {
	if e.other != nil {
		return e.other.Count
	}
	return e.Throttled
}

func (e entry) length() time.Duration { return e.Span.To.Sub(e.Span.From) }

// id holds within one moment. From one to the next either end of an incident may move, and same finds it again.
func (e entry) id() string {
	return targetID(e.Target) + "/" + e.name + "/" + strconv.FormatInt(e.Span.From.Unix(), 10)
}

func (e entry) same(o entry) bool {
	return e.Target == o.Target && e.name == o.name && (e.other != nil || (e.Span.From.Before(o.Span.To) && o.Span.From.Before(e.Span.To)))
}

func NewIncidents(Setup) Screen {
	return &incidentsScreen{list: widget.List[entry]{
		Noun: "incident",
		ID:   entry.id,
		Texts: func(e entry) []string {
			texts := []string{e.name, string(e.Bucket), e.account, e.Target.Account, e.Target.Region, e.Culprit, patternName(e.Pattern)}
			for _, v := range e.Victims {
				texts = append(texts, v.Name)
			}
			return texts
		},
		Orders: []widget.Order[entry]{
			{Name: "worst first"},
			widget.By("newest first", func(e entry) int64 { return -e.Span.To.Unix() }),
			widget.By("by throttles", func(e entry) int { return -e.size() }),
			widget.By("by length", func(e entry) time.Duration { return -e.length() }),
			widget.By("by name", func(e entry) string { return strings.ToLower(e.name) }),
			widget.By("by culprit", func(e entry) string { return strings.ToLower(e.Culprit) }),
		},
	}}
}

func (m *incidentsScreen) entries(s Scene) []entry {
	var list []entry
	add := func(in *model.Incident, away string) {
		list = append(list, entry{Incident: in, name: s.bucketName(in.Bucket), account: s.AccountName(in.Target), away: away})
	}
	for _, in := range pointers(s.Board.Incidents) {
		add(in, "")
	}
	for _, other := range pointers(query.OtherLimits(s.Board)) {
		list = append(list, entry{Incident: asIncident(s.Board, other), other: other, name: string(other.Kind), account: s.AccountName(s.Board.Target)})
	}
	for _, in := range slices.Backward(pointers(s.Snapshot.Timeline)) {
		switch {
		case in.Target != s.Board.Target && m.everywhere:
			add(in, "in another account")
		case in.Target == s.Board.Target && (!in.Span.To.After(s.Snapshot.Window.From) || !in.Span.From.Before(s.Snapshot.Window.To)):
			add(in, "outside this window")
		}
	}
	return list
}

// listed returns the entries, with the selection on the chosen one. If that is gone, its fix and place in the text go too.
func (m *incidentsScreen) listed(s Scene) []entry {
	all := m.entries(s)
	if m.list.Selected == "" {
		return all
	}
	if i := slices.IndexFunc(all, m.chosen.same); i >= 0 {
		m.choose(all[i])
	} else {
		m.list.Selected, m.remedy, m.story = "", 0, widget.Page{}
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
		return nil, true
	case key.Matches(press, keys.ShowAll):
		m.everywhere = !m.everywhere
		return nil, true
	case key.Matches(press, keys.Remedy):
		if n := int(press.Code - '1'); found && n < len(before.Remedies) {
			m.remedy, m.story = n, widget.Page{}
			m.choose(before)
		}
		return nil, true
	}
	open, used := m.list.React(msg, all)
	e, ok := m.list.Current(all)
	if ok && found && e.id() != before.id() {
		m.remedy, m.story = 0, widget.Page{}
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
	case open:
		return Visit{Target: e.Target, Bucket: e.Bucket, At: e.Span.To}, true
	}
	return nil, used
}

func (m *incidentsScreen) Alerts(s Scene) int {
	return len(s.Board.Incidents) + len(query.OtherLimits(s.Board))
}

func (m *incidentsScreen) Typing() bool { return m.list.Filter.Typing }

func (m *incidentsScreen) Hints(s Scene) []keys.Hint {
	hints := []keys.Hint{keys.BackHint, keys.HintFor(keys.Open, "go there")}
	if e, ok := m.list.Current(m.listed(s)); ok && len(e.Remedies) > 1 {
		hints = append(hints, keys.Hint{Key: "1-" + count(min(len(e.Remedies), 9)), Does: "fix"})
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
	all := m.entries(masked)
	i := slices.IndexFunc(all, e.same)
	if i < 0 {
		return "", nil
	}
	e = all[i]
	title := draw.Joined(" · ", draw.Text(draw.Plain, e.name), masked.Place(e.Target)).String()
	switch {
	case e.other != nil:
		return masked.heading(e.name), otherLimitFacts(masked.Board, e.other)
	case e.away != "":
		return title, []draw.Fact{{Label: "Throttled", Value: draw.Text(draw.Plain, count(e.Throttled)+", "+masked.Clock.On(NoDay).ZonedInterval(throttledSeconds(*e.Incident)))}}
	}
	return title, slices.Concat(incidentStory(masked, *e.Incident, m.remedy), supportFacts(masked, *e.Incident))
}

func (m *incidentsScreen) Draw(s Scene, a draw.Area) []draw.Line {
	p, all := s.panel(a, "Incidents"), m.listed(s)
	elsewhere := countOf(pointers(s.Snapshot.Timeline), func(in *model.Incident) bool { return in.Target != s.Board.Target })
	if elsewhere > 0 && !m.everywhere {
		p.Note = keys.HintFor(keys.ShowAll, "+"+count(elsewhere)+" in other accounts").Line()
	}
	if len(all) == 0 {
		says := "No call was throttled in this window, and none failed with an error that looks like throttling."
		switch {
		case s.Board.State == model.StateUnknown || len(s.Snapshot.Boards) == 0:
			says = "No throttle has been seen, but the data is not complete enough to rule one out."
		case s.Board.State == model.StateThrottled || otherServiceThrottles(s.Board) > 0:
			says = "No ECS bucket refused a call in this window, but something else did: b and u say what."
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
	return []draw.Column[entry]{
		{Title: "  LIMIT", Squeeze: 20, Text: func(e entry) draw.Line {
			switch {
			case e.other != nil:
				return StatusOf(model.StateAtRisk).Mark().Add(draw.Plain, e.name)
			case e.away != "":
				return draw.Text(draw.Muted, "✖ "+e.name)
			}
			return StatusOf(model.StateThrottled).Mark().Add(draw.Plain, e.name)
		}},
		{Title: "ACCOUNT", From: draw.OnlyIf(m.everywhere, 0), Squeeze: 12, Text: func(e entry) draw.Line { return draw.Text(draw.Plain, e.account).Add(draw.Muted, " "+e.Target.Region) }},
		{Title: "LOST", Right: true, Text: func(e entry) draw.Line {
			if e.other != nil {
				return draw.Text(draw.Warning, count(e.other.Count))
			}
			return incidentLosses(s, *e.Incident)
		}},
		{Title: "GAVE UP", Right: true, From: 110, Text: ofIncident(func(e entry) draw.Line { return gaveUp(e.Failed) })},
		{Title: "FROM", Text: func(e entry) draw.Line { return draw.Text(draw.Plain, s.Clock.Stamp(e.Span.From)) }},
		{Title: "FOR", From: 50, Text: entry.lasted},
		{Title: "PATTERN", From: 96, Text: ofIncident(func(e entry) draw.Line { return draw.Text(draw.Plain, patternName(e.Pattern)) })},
		{Title: "CULPRIT", From: 56, Squeeze: 10, Text: func(e entry) draw.Line {
			if e.other != nil {
				return whoWasHit(e.Victims)
			}
			return draw.Text(draw.Plain, e.Culprit).Add(draw.Muted, e.away)
		}},
		{Title: "VICTIMS", From: 150, Squeeze: 10, Text: ofIncident(func(e entry) draw.Line {
			if len(e.Victims) == 0 {
				return nil
			}
			return draw.Joined(" ", victim(*e.Incident, e.Victims[0]), plus(len(e.Victims)-1))
		})},
	}
}

func (e entry) lasted() draw.Line {
	if e.Ongoing {
		return draw.Text(draw.Bad|draw.Bold, words.Duration(e.length())+" so far")
	}
	return draw.Text(draw.Plain, words.Duration(e.length()))
}

// drawStory gives the text the rows that it needs, but leaves the charts enough to be read.
func (m *incidentsScreen) drawStory(s Scene, e entry, a draw.Area) []draw.Line {
	if e.other != nil {
		return drawOtherLimit(s, e.other, a, m.story.Show)
	}
	p := s.panel(a, e.name)
	p.Title = draw.Joined(" · ", p.Title, draw.Text(draw.Plain, s.Clock.ZonedInterval(throttledSeconds(*e.Incident))))
	if e.away != "" {
		return p.DrawNote("This incident is " + e.away + ". Enter goes there and analyses it.")
	}
	remedy := draw.Clamp(m.remedy, 0, len(e.Remedies)-1)
	support := s.panel(a.WithWidth(sideWidth(a.Width)), "For AWS Support")
	twoColumns := s.Boxed && a.Width >= sideBySide
	if twoColumns {
		p.Width -= support.Width
	}
	story := draw.FactRows(incidentStory(s, *e.Incident, remedy), p.Inner().Width)
	asks := draw.FactRows(supportFacts(s, *e.Incident), support.Inner().Width)
	if !twoColumns {
		story, asks = slices.Concat(story, []draw.Line{nil, draw.Text(draw.Bold, "For AWS Support")}, draw.FactRows(supportFacts(s, *e.Incident), p.Inner().Width)), nil
	}
	var charts []draw.Line
	if least := max(a.Height/2, p.RowsFor(chart.MinHeight+1)); a.Height-least >= p.RowsFor(3) {
		charts = remedyCharts(s, *e.Incident, remedy, a.WithHeight(max(least, a.Height-p.RowsFor(max(len(story), len(asks))))))
	}
	p.Height, support.Height = a.Height-len(charts), a.Height-len(charts)
	rows := m.story.Show(p, story)
	if twoColumns {
		rows = draw.Beside(rows, support.DrawCut(asks))
	}
	return append(rows, charts...)
}
