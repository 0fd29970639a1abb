package ui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// findScreen traces a request ID or an error text to its second and bucket.
type findScreen struct {
	query    field
	answered bool          // matches are those of the query as it stands
	asking   bool          // newer ones are on their way
	age      time.Duration // of the matches
	matches  []model.Match
	selected int
}

func newFindScreen(query string, privacy model.Privacy) *findScreen {
	m := &findScreen{query: newField(longestPaste, query)}
	m.query.privacy = privacy // a pasted error holds ARNs
	return m
}

func (m *findScreen) typing() bool { return true }

// answer takes the engine's matches, unless the query has been edited since it was asked.
func (m *findScreen) answer(found foundMsg) {
	// A field turns a paste's line breaks into spaces, so the two are compared as fields.
	if asked := newField(longestPaste, found.query); asked.value() == m.query.value() {
		m.selected = draw.Clamp(m.selected, 0, len(found.matches)-1)
		m.matches, m.answered, m.asking, m.age = found.matches, true, false, 0
	}
}

// findAgainAfter is how long an answer stands in a live run, where the record that is sought may be minutes behind its error.
const findAgainAfter = 3 * time.Second

// due lets time pass, and reports whether the query should be looked up again.
func (m *findScreen) due(elapsed time.Duration) bool {
	if m.age += elapsed; !m.answered || m.asking || m.age < findAgainAfter {
		return false
	}
	m.asking = true
	return true
}

func (m *findScreen) handle(msg tea.Msg, _ scene) (tea.Msg, bool) {
	press, _ := msg.(tea.KeyPressMsg)
	_, isClick := msg.(pickMsg)
	enter := key.Matches(press, keys.open)
	switch {
	case key.Matches(press, keys.back):
		return nil, false
	case len(m.matches) > 0 && (isClick || enter || isVerticalArrow(press)):
		var open bool
		if m.selected, open, _ = choose(msg, m.selected, len(m.matches)); open {
			return visitOf(m.matches[m.selected]), true
		}
	default:
		before := m.query.value()
		_, pasted := msg.(tea.PasteMsg)
		if pasted && m.answered {
			m.query.input.Reset() // it is the next error, not more of the last
		}
		if m.query.edit(msg); m.query.value() != before {
			m.matches, m.answered, m.selected = nil, false, 0
		}
		if (enter || pasted) && strings.TrimSpace(m.query.value()) != "" {
			return searchMsg(m.query.value()), true
		}
	}
	return nil, true
}

// visitOf stops the cursor at the end of the match's second, so that the second is in the window.
func visitOf(match model.Match) visitMsg {
	visit := visitMsg{target: match.Target, bucket: match.Bucket}
	if visit.launch = match.Group; match.Service != "" {
		visit.launch = actionID(match.Service, match.Action)
	}
	if !match.Time.IsZero() {
		visit.at = match.Time.Truncate(time.Second).Add(time.Second)
	}
	return visit
}

func (m *findScreen) hints(scene) []hint {
	if len(m.matches) > 0 {
		return []hint{backHint, hintFor(keys.open, "go there"), selectHint}
	}
	return []hint{backHint, hintFor(keys.open, "find")}
}

func (m *findScreen) draw(s scene, a draw.Area) []draw.Line {
	p := s.panel(a, "Find a request ID or an error")
	width := min(p.Inner().Width, readingWidth)
	rows := []draw.Line{draw.Concat(draw.Text(draw.Accent|draw.Bold, "› "), m.query.line(width-2)), nil}
	switch {
	case !m.answered:
		rows = append(rows, draw.Text(draw.Muted, "Paste or type a request ID, a task's stop reason, or the error as your log has it. "+
			"You get its second and its bucket, or what it is if it is no ECS rate limit.").Wrap(width)...)
	case len(m.matches) == 0:
		rows = append(rows, draw.Text(draw.Warning, "Not found. ").Add(draw.Plain, "No call held has that request ID, and the text names no known error or action. "+
			"The call may be older than the data, or its record may not have arrived yet.").Wrap(width)...)
	}
	const rowsPerMatch = 4
	from, to := around(m.selected, len(m.matches), max((p.Inner().Height-len(rows))/rowsPerMatch, 1))
	for i, match := range m.matches[from:to] {
		var when, where draw.Line
		if !match.Time.IsZero() {
			when = draw.Text(draw.Plain, s.on(s.Now).Zoned(match.Time))
		}
		if match.Target != (model.Target{}) {
			where = draw.Text(draw.Muted, s.accountName(match.Target)+" "+match.Target.Region)
		}
		title := draw.Joined(" · ", draw.Text(draw.Bold, cmp.Or(s.bucketName(match.Bucket), match.Group, match.Action)), when, where)
		if title == nil {
			title = draw.Text(draw.Bold, "Not traced to a call")
		}
		rows = slices.Concat(rows, []draw.Line{listRow(draw.Concat(draw.Blank(1), title), from+i, m.selected, width)},
			draw.Hang(draw.Blank(2), draw.Text(draw.Plain, match.Summary), width), []draw.Line{nil})
	}
	if p.Note = outOfView(from, len(m.matches)-to); m.answered && !s.Now.IsZero() {
		p.Note = draw.Joined(" · ", p.Note, draw.Text(draw.Muted, "looks again as records arrive"))
	}
	return p.Draw(rows)
}
