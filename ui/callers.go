package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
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

func (m *callersScreen) copy(shown, masked scene) (string, []fact) {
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

func copyCaller(masked scene, name string) (string, []fact) {
	c := standIn(masked, name)
	if c == nil {
		return "", nil
	}
	facts := callerStory(masked, c)
	for _, u := range c.uses {
		facts = append(facts, fact{u.bucket.Name, joined(", ", useFact(masked, u), text(plain, u.Pattern))})
	}
	for _, part := range c.beyondECS {
		facts = append(facts, fact{part.Name, text(plain, "lost "+count(part.Throttled))})
	}
	return masked.heading(c.name), facts
}

func findCaller(all []*caller, name string) *caller {
	if i := slices.IndexFunc(all, func(c *caller) bool { return c.name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func (m *callersScreen) draw(s scene, a area) []line {
	p, all := s.panel(a, "Callers"), callersOf(s.board)
	if len(all) == 0 {
		if s.board.State == model.StateIdle {
			return p.drawNote("Nobody called in this window.")
		}
		return p.drawNote("No callers are known. Minute totals name none, and d says what has been read.")
	}
	p.height = max(a.height/2, p.rowsFor(3))
	rows := m.table(p, callerColumns(all), all)
	c, ok := m.current(all)
	if !ok {
		return rows
	}
	below := s.panel(area{a.width, a.height - len(rows)}, c.name)
	width := below.inner().width
	story := paragraphs(factRows(callerStory(s, c), min(width, readingWidth)), usesTable(s, c, width), beyondECS(c, width))
	if len(c.uses) > 0 {
		if more := paragraphs(story, breakdown(c.uses[0].bucket, c.total(), width)); len(story)+4 < below.inner().height {
			story = atMost(below.inner().height, width, more) // enter shows it all
		}
	}
	return append(rows, m.story.show(below, story)...)
}

func callerColumns(all []*caller) []column[*caller] {
	most := max(slices.MaxFunc(all, func(x, y *caller) int { return x.took - y.took }).took, 1)
	return []column[*caller]{
		{title: "CALLER", squeeze: 30, text: func(c *caller) line { return text(plain, c.name) }},
		{from: 50, text: (*caller).role},
		{from: 130, least: 6, most: 16, graphic: func(c *caller, w int) line { return shareBar(float64(c.took)/float64(most), w) }},
		{title: "TOOK", right: true, text: func(c *caller) line { return text(plain, count(c.took)) }},
		{title: "LOST", right: true, text: (*caller).losses},
		{title: "GAVE UP", right: true, from: 96, text: func(c *caller) line {
			if c.lost == 0 {
				return nil
			}
			return gaveUp(c.failed)
		}},
		{title: "BUCKETS", from: 70, squeeze: 16, text: func(c *caller) line {
			places := c.places()
			if len(places) == 0 {
				return nil
			}
			return joined(" ", text(plain, places[0]), plus(len(places)-1))
		}},
		{title: "PATTERN", from: 140, squeeze: 16, text: func(c *caller) line {
			if len(c.uses) == 0 {
				return nil
			}
			return text(muted, c.uses[0].Pattern)
		}},
	}
}

// callerScreen breaks one caller's use of each bucket down by action, cluster and session.
type callerScreen struct {
	name  string
	first quotas.ID // the bucket that it was opened from, if any
	document
}

func (m *callerScreen) copy(_, masked scene) (string, []fact) {
	return copyCaller(masked, m.name)
}

func (m *callerScreen) draw(s scene, a area) []line {
	p, c := s.panel(a, m.name), findCaller(callersOf(s.board), m.name)
	if c == nil {
		return p.drawNote("This caller made no calls in this window.")
	}
	width := p.inner().width
	var blocks [][]line
	for _, u := range c.uses {
		block := slices.Concat([]line{joined(" · ", bucketLabel(s, u.bucket).with(bold), role(s, u.bucket.ID, c.name))}, factRows([]fact{
			{"Use", useFact(s, u)},
			{"Pattern", text(plain, u.Pattern)},
			{"Sweep", labelled(u.CallsPerSweep, "", "first attempts")},
			{"Retries", text(plain, u.RetryMode)},
			{"Sessions", text(plain, count(u.SessionCount))},
		}, width), []line{nil}, breakdown(u.bucket, u.CallerStats, width))
		if u.bucket.ID == m.first {
			blocks = slices.Insert(blocks, 0, block)
		} else {
			blocks = append(blocks, block)
		}
	}
	return m.present(p, paragraphs(append(blocks, beyondECS(c, width), factRows(callerStory(s, c), min(width, readingWidth)))...))
}
