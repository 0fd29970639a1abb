package screen

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/widget"
)

// callersScreen lists who calls, across all buckets, and tells the selected one's story.
type callersScreen struct {
	list  widget.List[*caller]
	story widget.Page
}

// NewCallers returns the list of callers.
func NewCallers(Setup) Screen {
	return &callersScreen{list: widget.List[*caller]{
		Noun: "caller",
		ID:   func(c *caller) string { return c.name },
		Texts: func(c *caller) []string {
			texts := append(c.places(), c.name, c.role().String())
			for _, u := range c.uses {
				texts = append(texts, partNames(*u.CallerStats)...)
			}
			return texts
		},
		Orders: []widget.Order[*caller]{
			{Name: "culprits first"},
			widget.By("by name", func(c *caller) string { return strings.ToLower(c.name) }),
			widget.By("by tokens taken", func(c *caller) int { return -c.took }),
			widget.By("by throttled calls", func(c *caller) int { return -c.throttled }),
			widget.By("by buckets used", func(c *caller) int { return -len(c.uses) }),
		},
	}}
}

func (m *callersScreen) Handle(msg tea.Msg, s Scene) (tea.Msg, bool) {
	if m.story.Turn(msg) {
		return nil, true
	}
	open, used := m.list.React(msg, callersOf(s.Board))
	if used {
		m.story = widget.Page{}
	}
	if open {
		return Open{&callerScreen{name: m.list.Selected}}, true
	}
	return nil, used
}

func (m *callersScreen) Typing() bool { return m.list.Filter.Typing }

func (m *callersScreen) Hints(Scene) []keys.Hint {
	return m.list.Hints(keys.BackHint, keys.HintFor(keys.Open, "details"))
}

func (m *callersScreen) Copy(shown, masked Scene) (string, []draw.Fact) {
	if c, ok := m.list.Current(callersOf(shown.Board)); ok {
		return copyCaller(masked, c.name)
	}
	return "", nil
}

func (m *callersScreen) Draw(s Scene, a draw.Area) []draw.Line {
	p, all := s.panel(a, "Callers"), callersOf(s.Board)
	if len(all) == 0 {
		if s.Board.State == model.StateIdle {
			return p.DrawNote("There were no calls in this window.")
		}
		return p.DrawNote("No callers are known. CloudWatch counts calls, but does not say who made them. Press " + DataKey + " to see what has been read.")
	}
	p.Height = max(a.Height/2, p.RowsFor(3))
	rows := m.list.Table(p, callerColumns(all), all)
	c, ok := m.list.Current(all)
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
	return append(rows, m.story.Show(below, story)...)
}

func callerColumns(all []*caller) []draw.Column[*caller] {
	most := max(slices.MaxFunc(all, func(x, y *caller) int { return x.took - y.took }).took, 1)
	return []draw.Column[*caller]{
		{Title: "CALLER", Squeeze: 30, Text: func(c *caller) draw.Line { return plain(c.name) }},
		{From: 50, Text: (*caller).role},
		{From: 130, Least: 6, Most: 16, Graphic: func(c *caller, w int) draw.Line { return chart.ShareBar(float64(c.took)/float64(most), w) }},
		{Title: "TOKENS", Right: true, Text: func(c *caller) draw.Line { return plain(count(c.took)) }},
		throttledColumn(func(c *caller) draw.Line { return number(c.throttledCalls()) }),
		{Title: "FAILED FOR GOOD", Short: "LOST", Right: true, From: 96, Text: func(c *caller) draw.Line {
			if c.throttled == 0 {
				return nil
			}
			return number(present.Failures(c.failed))
		}},
		{Title: "BUCKETS", From: 70, Squeeze: 16, Text: func(c *caller) draw.Line {
			places := c.places()
			if len(places) == 0 {
				return nil
			}
			return draw.Joined(" ", plain(places[0]), plus(len(places)-1))
		}},
		{Title: "PATTERN", From: 140, Squeeze: 16, Text: func(c *caller) draw.Line {
			if len(c.uses) == 0 {
				return nil
			}
			return muted(c.uses[0].Pattern)
		}},
	}
}
