package ui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// launchesScreen says how each service's launches went, and how near the services on their path are to their limits.
type launchesScreen struct {
	listing[launchRow]
	story page
}

// either is a sort key for both tables, largest first.
func either(ofGroup func(*model.LaunchGroup) model.Figure, ofService func(*model.ServiceUse) model.Figure) func(launchRow) float64 {
	return func(r launchRow) float64 {
		if r.group == nil {
			return rank(ofService(r.service), -1)
		}
		return rank(ofGroup(r.group), -1)
	}
}

func newLaunchesScreen() *launchesScreen {
	type group = *model.LaunchGroup
	type service = *model.ServiceUse
	return &launchesScreen{listing: listing[launchRow]{
		noun: "row",
		id:   launchRow.id,
		texts: func(r launchRow) []string {
			texts := []string{r.name()}
			if r.group == nil {
				for _, c := range r.service.Callers {
					texts = append(texts, c.Name)
				}
				return append(texts, r.service.Service)
			}
			for _, reason := range r.group.Reasons {
				texts = append(texts, string(reason.Kind), reason.Example)
			}
			return texts
		},
		part: func(r launchRow) int {
			if r.group == nil {
				return 1
			}
			return 0
		},
		orders: []order[launchRow]{
			{name: "most lost first"},
			by("by name", func(r launchRow) string { return strings.ToLower(r.name()) }),
			by("busiest first", either(func(g group) model.Figure { return observed(g.Launched) }, func(u service) model.Figure { return u.Calls })),
			by("slowest, fullest first", either(func(g group) model.Figure { return g.Start.P95 }, shareOfRate)),
		},
	}}
}

func (m *launchesScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	if m.story.turn(msg) {
		return nil, true
	}
	_, used := m.react(msg, launchRows(s.board))
	if used {
		m.story = page{}
	}
	return nil, used
}

func (m *launchesScreen) hints(scene) []hint {
	return append(m.offer(backHint, selectHint), timeHint, hint{"+ -", "zoom"})
}

func (m *launchesScreen) copy(shown, masked scene) (string, []draw.Fact) {
	if r, ok := m.current(launchRows(shown.board)); ok {
		all := launchRows(masked.board)
		if i := m.index(all, r.id()); i >= 0 {
			return masked.heading(r.name()), all[i].facts(masked)
		}
	}
	return "", nil
}

func (m *launchesScreen) draw(s scene, a draw.Area) []draw.Line {
	all := launchRows(s.board)
	if len(all) == 0 {
		says := []string{"No launch, and no throttle by another service, was seen in this window."}
		if s.board.State == model.StateUnknown || slices.ContainsFunc(pointers(s.board.Buckets), launchesUnknown) {
			says[0] += " The data is not complete enough to rule one out."
		}
		for _, c := range launchCaveats(s) {
			says = append(says, c.text.String())
		}
		return s.panel(a, "Launches").DrawNote(says...)
	}
	notes := draw.Indented(caveatRows(launchCaveats(s), draw.Area{Width: a.Width - 2, Height: draw.Clamp(a.Height/8, 1, 4)}))
	out := slices.Concat(notes, m.drawTables(s, all, a.WithHeight((a.Height-len(notes))*2/3)))
	if r, ok := m.current(all); ok {
		out = append(out, drawLaunchRow(s, r, a.WithHeight(a.Height-len(out)), m.story.show)...)
	}
	return out
}

func launchesUnknown(b *model.Bucket) bool { return b.ID.Fargate() && b.State == model.StateUnknown }

// drawTables shares an area between the launches and the other services. The selection runs on from one to the other.
func (m *launchesScreen) drawTables(s scene, all []launchRow, a draw.Area) (out []draw.Line) {
	rows, selected := m.arrange(all)
	n := countOf(rows, func(r launchRow) bool { return r.group != nil })
	upper, lower := s.panel(a, "Launches"), s.panel(a, "Other services")
	if len(rows) == 0 {
		groups := len(s.board.Launches)
		if groups > 0 {
			out = m.table(upper, nil, all[:groups])
		}
		if groups < len(all) {
			out = append(out, m.table(lower, nil, all[groups:])...)
		}
		return out
	}
	needs := func(n int) int { return min(n, 1) * upper.RowsFor(n+1) }
	upper.Height = min(needs(n), max(a.Height/2, a.Height-needs(len(rows)-n)))
	lower.Height = min(needs(len(rows)-n), a.Height-upper.Height)
	if n > 0 {
		body, more := list(launchColumns(s), rows[:n], 0, selected, upper.Inner())
		out = m.label(upper, n, len(s.board.Launches), more).Draw(body)
	}
	if n < len(rows) {
		body, more := list(serviceColumns(s), rows[n:], n, selected, lower.Inner())
		out = append(out, m.label(lower, len(rows)-n, len(s.board.OtherServices), more).Draw(body)...)
	}
	return out
}

// launchCaveats say what the figures leave out.
func launchCaveats(s scene) (list []caveat) {
	add := func(says string) {
		list = append(list, caveat{status: status{glyph: "?", ink: draw.Warning}, text: draw.Text(draw.Plain, says), more: hintFor(keys.data, "data")})
	}
	for _, b := range s.board.Buckets {
		if b.EstimatedLaunches > 0 {
			add("Up to " + words.Count(b.EstimatedLaunches, "more launch") + ", counted from network interfaces: an upper bound, from an undocumented field.")
		}
	}
	for _, spot := range blindSpots(s) {
		if spot.launchPath {
			add(spot.what)
		}
	}
	return list
}
