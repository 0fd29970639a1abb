package screen

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/widget"
)

// Find traces a request ID or an error text to its second and bucket.
type Find struct {
	privacy  model.Privacy
	query    widget.Field
	answered bool          // matches are those of the query as it stands
	asking   bool          // newer ones are on their way
	age      time.Duration // of the matches
	matches  []model.Match
	selected int
}

// NewFind returns the screen that looks up a request ID or an error.
func NewFind(given Setup) Screen { return &Find{privacy: given.Privacy} }

// Start forgets the last search, and shows a text that is being looked up.
func (m *Find) Start(query string) {
	*m = Find{query: widget.NewField(widget.LongestPaste, query), privacy: m.privacy}
	m.query.Privacy = m.privacy // a pasted error holds ARNs
}

// Opened starts with an empty search.
func (m *Find) Opened(Scene) tea.Msg {
	m.Start("")
	return nil
}

// Typing implements [Screen].
func (m *Find) Typing() bool { return true }

// Answer takes the engine's matches, unless the query has been edited since it was asked.
func (m *Find) Answer(query string, matches []model.Match) {
	// A field turns a paste's line breaks into spaces, so the two are compared as fields.
	if asked := widget.NewField(widget.LongestPaste, query); asked.Value() == m.query.Value() {
		m.selected = draw.Clamp(m.selected, 0, len(matches)-1)
		m.matches, m.answered, m.asking, m.age = matches, true, false, 0
	}
}

// findAgainAfter is how long an answer stands in a live run, where the record that is sought may be minutes behind its error.
const findAgainAfter = 3 * time.Second

// Due lets time pass, and reports whether the query should be looked up again.
func (m *Find) Due(elapsed time.Duration) bool {
	if m.age += elapsed; !m.answered || m.asking || m.age < findAgainAfter {
		return false
	}
	m.asking = true
	return true
}

// Handle implements [Screen].
func (m *Find) Handle(msg tea.Msg, _ Scene) (tea.Msg, bool) {
	press, _ := msg.(tea.KeyPressMsg)
	_, isClick := msg.(widget.Pick)
	enter := key.Matches(press, keys.Open)
	switch {
	case key.Matches(press, keys.Back):
		return nil, false
	case len(m.matches) > 0 && (isClick || enter || keys.IsVerticalArrow(press)):
		var open bool
		if m.selected, open, _ = widget.Choose(msg, m.selected, len(m.matches)); open {
			return visitOf(m.matches[m.selected]), true
		}
	default:
		before := m.query.Value()
		_, pasted := msg.(tea.PasteMsg)
		if pasted && m.answered {
			m.query.Clear() // it is the next error, not more of the last
		}
		if m.query.Edit(msg); m.query.Value() != before {
			m.matches, m.answered, m.selected = nil, false, 0
		}
		if (enter || pasted) && strings.TrimSpace(m.query.Value()) != "" {
			return Search(m.query.Value()), true
		}
	}
	return nil, true
}

// visitOf stops the cursor at the end of the match's second, so that the second is in the window.
func visitOf(match model.Match) Visit {
	visit := Visit{Target: match.Target, Bucket: match.Bucket}
	if visit.Launch = match.Group; match.Service != "" {
		visit.Launch = actionID(match.Service, match.Action)
	}
	if !match.Time.IsZero() {
		visit.At = match.Time.Truncate(time.Second).Add(time.Second)
	}
	return visit
}

// Hints implements [Screen].
func (m *Find) Hints(Scene) []keys.Hint {
	if len(m.matches) > 0 {
		return []keys.Hint{keys.BackHint, keys.HintFor(keys.Open, "go there"), keys.SelectHint}
	}
	return []keys.Hint{keys.BackHint, keys.HintFor(keys.Open, "find")}
}

// Draw implements [Screen].
func (m *Find) Draw(s Scene, a draw.Area) []draw.Line {
	p := s.panel(a, "Find a request ID or an error")
	width := min(p.Inner().Width, readingWidth)
	rows := []draw.Line{draw.Concat(draw.Text(draw.Accent|draw.Bold, "› "), m.query.Line(width-2)), nil}
	switch {
	case !m.answered:
		rows = append(rows, muted("Paste or type a request ID, a task's stop reason, or an error from your logs. "+
			"headroom finds when it happened and which bucket throttled it, or names the other limit behind it.").Wrap(width)...)
	case len(m.matches) == 0:
		rows = append(rows, draw.Text(draw.Warning, "Not found. ").Add(draw.Plain, "No call in the data has that request ID, and the text names no known error or action. "+
			"The call may be older than the data, or its record may not have arrived yet.").Wrap(width)...)
	}
	const rowsPerMatch = 4
	from, to := widget.Around(m.selected, len(m.matches), max((p.Inner().Height-len(rows))/rowsPerMatch, 1))
	for i, match := range m.matches[from:to] {
		var when, where draw.Line
		if !match.Time.IsZero() {
			when = plain(s.Clock.On(s.Snapshot.Now).Zoned(match.Time))
		}
		if match.Target != (model.Target{}) {
			where = muted(s.Accounts().Name(match.Target) + " " + match.Target.Region)
		}
		title := draw.Joined(" · ", draw.Text(draw.Bold, cmp.Or(s.bucketName(match.Bucket), match.Group, match.Action)), when, where)
		if title == nil {
			title = draw.Text(draw.Bold, "No matching call")
		}
		rows = slices.Concat(rows, []draw.Line{widget.Row(draw.Concat(draw.Blank(1), title), from+i, m.selected, width)},
			draw.Hang(draw.Blank(2), plain(match.Summary), width), []draw.Line{nil})
	}
	if p.Note = widget.OutOfView(from, len(m.matches)-to); m.answered && !s.Snapshot.Now.IsZero() {
		p.Note = draw.Joined(" · ", p.Note, muted("updates as records arrive"))
	}
	return p.Draw(rows)
}
