package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// callersScreen lists who calls, across all buckets, and tells the selected one's story.
type callersScreen struct {
	listing[*caller]
	story page
}

func newCallersScreen() *callersScreen {
	return &callersScreen{listing: listing[*caller]{
		noun: "caller",
		id:   func(c *caller) string { return c.name },
		texts: func(c *caller) []string {
			texts := append(c.places(), c.name, c.role().String())
			for _, u := range c.uses {
				texts = append(texts, partNames(*u.CallerStats)...)
			}
			return texts
		},
		orders: []order[*caller]{
			{name: "culprits first"},
			by("by name", func(c *caller) string { return strings.ToLower(c.name) }),
			by("by tokens taken", func(c *caller) int { return -c.took }),
			by("by calls lost", func(c *caller) int { return -c.lost }),
			by("by buckets used", func(c *caller) int { return -len(c.uses) }),
		},
	}}
}

func (m *callersScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	if m.story.turn(msg) {
		return nil, true
	}
	open, used := m.react(msg, callersOf(s.board))
	if used {
		m.story = page{}
	}
	if open {
		return openMsg{&callerScreen{name: m.selected}}, true
	}
	return nil, used
}

func (m *callersScreen) hints(scene) []hint {
	return m.offer(backHint, hintFor(keys.open, "sessions, clusters"))
}

func (m *callersScreen) copy(shown, masked scene) (string, []draw.Fact) {
	if c, ok := m.current(callersOf(shown.board)); ok {
		return copyCaller(masked, c.name)
	}
	return "", nil
}

// standIn finds a caller in a scene with people masked, where a person's part of its name is another.
func standIn(masked scene, name string) *caller {
	all, mask := callersOf(masked.board), masked.Privacy
	maskOf := func(person string) string { return mask.Caller(model.Caller{Person: person}).Person }
	user, _, _ := strings.Cut(name, " ")
	asPerson, asUser := words.ReplacePerson(name, maskOf), maskOf(user)+name[len(user):]
	return cmp.Or(findCaller(all, name), findCaller(all, mask.Text(asPerson)), findCaller(all, mask.Text(name)), findCaller(all, asUser))
}

func copyCaller(masked scene, name string) (string, []draw.Fact) {
	c := standIn(masked, name)
	if c == nil {
		return "", nil
	}
	facts := callerStory(masked, c)
	for _, u := range c.uses {
		facts = append(facts, draw.Fact{Label: u.bucket.Name, Value: draw.Joined(", ", useFact(masked, u), draw.Text(draw.Plain, u.Pattern))})
	}
	for _, part := range c.beyondECS {
		facts = append(facts, draw.Fact{Label: part.Name, Value: draw.Text(draw.Plain, "lost "+count(part.Throttled))})
	}
	return masked.heading(c.name), facts
}

func findCaller(all []*caller, name string) *caller {
	if i := slices.IndexFunc(all, func(c *caller) bool { return c.name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func (m *callersScreen) draw(s scene, a draw.Area) []draw.Line {
	p, all := s.panel(a, "Callers"), callersOf(s.board)
	if len(all) == 0 {
		if s.board.State == model.StateIdle {
			return p.DrawNote("Nobody called in this window.")
		}
		return p.DrawNote("No callers are known. Minute totals name none, and d says what has been read.")
	}
	p.Height = max(a.Height/2, p.RowsFor(3))
	rows := m.table(p, callerColumns(all), all)
	c, ok := m.current(all)
	if !ok {
		return rows
	}
	below := s.panel(a.WithHeight(a.Height-len(rows)), c.name)
	width := below.Inner().Width
	story := draw.Paragraphs(draw.FactRows(callerStory(s, c), min(width, readingWidth)), usesTable(s, c, width), beyondECS(c, width))
	if len(c.uses) > 0 {
		if more := draw.Paragraphs(story, breakdown(c.uses[0].bucket, c.total(), width)); len(story)+4 < below.Inner().Height {
			story = draw.AtMost(below.Inner().Height, width, more) // enter shows it all
		}
	}
	return append(rows, m.story.show(below, story)...)
}

func callerColumns(all []*caller) []draw.Column[*caller] {
	most := max(slices.MaxFunc(all, func(x, y *caller) int { return x.took - y.took }).took, 1)
	return []draw.Column[*caller]{
		{Title: "CALLER", Squeeze: 30, Text: func(c *caller) draw.Line { return draw.Text(draw.Plain, c.name) }},
		{From: 50, Text: (*caller).role},
		{From: 130, Least: 6, Most: 16, Graphic: func(c *caller, w int) draw.Line { return chart.ShareBar(float64(c.took)/float64(most), w) }},
		{Title: "TOOK", Right: true, Text: func(c *caller) draw.Line { return draw.Text(draw.Plain, count(c.took)) }},
		{Title: "LOST", Right: true, Text: (*caller).losses},
		{Title: "GAVE UP", Right: true, From: 96, Text: func(c *caller) draw.Line {
			if c.lost == 0 {
				return nil
			}
			return gaveUp(c.failed)
		}},
		{Title: "BUCKETS", From: 70, Squeeze: 16, Text: func(c *caller) draw.Line {
			places := c.places()
			if len(places) == 0 {
				return nil
			}
			return draw.Joined(" ", draw.Text(draw.Plain, places[0]), plus(len(places)-1))
		}},
		{Title: "PATTERN", From: 140, Squeeze: 16, Text: func(c *caller) draw.Line {
			if len(c.uses) == 0 {
				return nil
			}
			return draw.Text(draw.Muted, c.uses[0].Pattern)
		}},
	}
}

// callerScreen breaks one caller's use of each bucket down by action, cluster and session.
type callerScreen struct {
	name  string
	first quotas.ID // the bucket that it was opened from, if any
	document
}

func (m *callerScreen) copy(_, masked scene) (string, []draw.Fact) {
	return copyCaller(masked, m.name)
}

func (m *callerScreen) draw(s scene, a draw.Area) []draw.Line {
	p, c := s.panel(a, m.name), findCaller(callersOf(s.board), m.name)
	if c == nil {
		return p.DrawNote("This caller made no calls in this window.")
	}
	width := p.Inner().Width
	var blocks [][]draw.Line
	for _, u := range c.uses {
		block := slices.Concat([]draw.Line{draw.Joined(" · ", bucketLabel(s, u.bucket).With(draw.Bold), role(s, u.bucket.ID, c.name))}, draw.FactRows([]draw.Fact{
			{Label: "Use", Value: useFact(s, u)},
			{Label: "Pattern", Value: draw.Text(draw.Plain, u.Pattern)},
			{Label: "Sweep", Value: labelled(u.CallsPerSweep, "", "first attempts")},
			{Label: "Retries", Value: draw.Text(draw.Plain, u.RetryMode)},
			{Label: "Sessions", Value: draw.Text(draw.Plain, count(u.SessionCount))},
		}, width), []draw.Line{nil}, breakdown(u.bucket, u.CallerStats, width))
		if u.bucket.ID == m.first {
			blocks = slices.Insert(blocks, 0, block)
		} else {
			blocks = append(blocks, block)
		}
	}
	return m.present(p, draw.Paragraphs(append(blocks, beyondECS(c, width), draw.FactRows(callerStory(s, c), min(width, readingWidth)))...))
}
