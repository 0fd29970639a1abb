package screen

import (
	"context"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/widget"
)

// Menu is what a [Picker] offers at one moment.
type Menu struct {
	Title   string
	Example string   // what may be typed, shown while nothing is
	Notes   []string // shown above the choices
	Problem string   // shown there too, as a warning
	NoMatch string   // shown when no choice matches what is typed
	Choices []Choice // those of a group are together
	// LongAbouts repeats the About of the selected choice under the list, since its row may cut it short.
	LongAbouts bool
}

// Choice is a row of a [Menu]. Its Name and Typed tell it from the others, and its Group may change.
type Choice struct {
	Group, Name string
	Typed       string         // what the user would type for it, if that is not its name
	Status      present.Status // may be zero
	About       string
	Current     bool // it is on screen
	// Open switches to it. It may take long, and ends with ctx.
	Open func(ctx context.Context) error
}

func (c Choice) id() string { return c.Name + "\n" + c.Typed }

// Picker is a list that typing narrows down. It belongs to the terminal and not to a run, so it is given no [Scene].
type Picker struct {
	privacy  model.Privacy
	filter   widget.Filter
	selected string // empty follows the best match

	opening *Choice
	failure string
}

// NewPicker returns a picker with nothing typed.
func NewPicker(privacy model.Privacy) *Picker {
	const longest = 200
	terms := widget.NewField(longest, "")
	terms.Privacy = privacy
	return &Picker{privacy: privacy, filter: widget.Filter{Terms: terms}}
}

// Typed returns the text, with single spaces.
func (m *Picker) Typed() string { return strings.Join(strings.Fields(m.filter.Terms.Value()), " ") }

// Fail says why the choice that was being opened could not be.
func (m *Picker) Fail(err error) {
	m.failure = "Could not switch to " + m.opening.Name + ": " + err.Error()
	m.opening = nil
}

// Resume goes back to the list after a choice was given up.
func (m *Picker) Resume() { m.opening = nil }

// arrange returns the choices that match, and the index of the selected one. If no name matches, the rest of a row may.
func (m *Picker) arrange(menu Menu) (rows []Choice, selected int) {
	rows = slices.DeleteFunc(slices.Clone(menu.Choices), func(c Choice) bool { return !m.filter.Matches([]string{c.Name, c.Typed}) })
	if len(rows) == 0 {
		rows = slices.DeleteFunc(slices.Clone(menu.Choices), func(c Choice) bool { return !m.filter.Matches([]string{c.Name, c.Status.Word, c.About}) })
	}
	typed := m.Typed()
	for _, suits := range []func(Choice) bool{
		func(c Choice) bool { return c.id() == m.selected },
		func(c Choice) bool { return typed != "" && (c.Name == typed || c.Typed == typed) },
		func(c Choice) bool { return strings.EqualFold(c.Name, typed) },
	} {
		if i := slices.IndexFunc(rows, suits); i >= 0 {
			return rows, i
		}
	}
	return rows, 0
}

// Handle applies a key, a paste or a click. It returns the choice that this picks, if any.
func (m *Picker) Handle(msg tea.Msg, menu Menu) *Choice {
	press, _ := msg.(tea.KeyPressMsg)
	if _, clicked := msg.(widget.Pick); !clicked && !keys.IsVerticalArrow(press) && !isPageKey(press) && !key.Matches(press, keys.Open) {
		before := m.Typed()
		if m.filter.Terms.Edit(msg); m.Typed() != before {
			m.selected, m.failure = "", ""
		}
		return nil
	}
	rows, selected := m.arrange(menu)
	if len(rows) == 0 {
		return nil
	}
	selected, open, _ := widget.Choose(msg, selected, len(rows))
	if m.selected = rows[selected].id(); !open {
		return nil
	}
	m.opening, m.failure = &rows[selected], ""
	return m.opening
}

// isPageKey leaves out the control keys that also page, since they edit text.
func isPageKey(press tea.KeyPressMsg) bool {
	return press.Code == tea.KeyPgUp || press.Code == tea.KeyPgDown
}

// footRows hold an empty row and a long About.
const footRows = 3

// Draw fills an area with the typed text, the menu's notes and its choices.
func (m *Picker) Draw(menu Menu, a draw.Area, boxed bool) []draw.Line {
	p := draw.Panel{Area: a, Boxed: boxed, Title: draw.Text(draw.Bold, menu.Title)}
	inner := p.Inner()
	field := draw.Concat(draw.Text(draw.Accent|draw.Bold, ": "), m.filter.Terms.Line(inner.Width-2))
	if !m.filter.Active() {
		field = draw.Concat(field, muted(" "+menu.Example)).Clip(inner.Width)
	}
	width := min(inner.Width, readingWidth)
	head := append([]draw.Line{field}, draw.AtMost(inner.Height/2, width, m.notes(menu, width))...)
	rows, selected := m.arrange(menu)
	if len(rows) == 0 {
		return p.Draw(slices.Concat(head, []draw.Line{nil}, draw.Text(draw.Warning, m.privacy.Text(menu.NoMatch)).Wrap(width)))
	}
	room := inner.WithHeight(inner.Height - len(head))
	var foot []draw.Line
	if about := muted(m.privacy.Text(rows[selected].About)); menu.LongAbouts && room.Height >= 3*footRows {
		foot, room.Height = append([]draw.Line{nil}, about.Wrap(width)...), room.Height-footRows
	}
	list, more := m.list(rows, selected, room)
	p.Note = more
	return p.Draw(slices.Concat(head, list, foot))
}

// notes are those of the menu, unless there is news of a switch.
func (m *Picker) notes(menu Menu, width int) (rows []draw.Line) {
	trouble := func(st Status, text string) {
		lead := st.Mark()
		for line := range strings.Lines(text) {
			rows = append(rows, draw.Hang(lead, plain(m.privacy.Text(strings.TrimSpace(line))), width)...)
			lead = draw.Blank(lead.Width())
		}
	}
	switch {
	case m.opening != nil:
		return draw.Text(draw.Accent|draw.Bold, "Switching to "+m.privacy.Text(m.opening.Name)+"…").Wrap(width)
	case m.failure != "":
		trouble(StatusOf(model.StateThrottled), m.failure)
		return rows
	}
	trouble(StatusOf(model.StateAtRisk), menu.Problem)
	for _, note := range menu.Notes {
		rows = append(rows, plain(m.privacy.Text(note)).Wrap(width)...)
	}
	return rows
}

// list draws the choices under the names of their groups, scrolled to keep the selected one in view.
func (m *Picker) list(choices []Choice, selected int, a draw.Area) (rows []draw.Line, more draw.Line) {
	names, nameWidth, statusWidth := make([]draw.Line, len(choices)), 0, 0
	for i, c := range choices {
		if names[i] = plain(m.privacy.Text(c.Name)); c.Current {
			names[i] = names[i].With(draw.Bold).Add(draw.Accent, " (current)")
		}
		nameWidth, statusWidth = max(nameWidth, names[i].Width()), max(statusWidth, len(c.Status.Word))
	}
	var at []int // the row of each choice
	for i, c := range choices {
		if i == 0 || c.Group != choices[i-1].Group {
			rows = append(rows, nil)
			if c.Group != "" {
				rows = append(rows, muted(strings.ToUpper(c.Group)))
			}
		}
		row := draw.Concat(draw.Blank(1), names[i].Fit(min(nameWidth, a.Width*3/5)), draw.Blank(2))
		if c.Status.Word != "" {
			row = draw.Concat(row, marked(c.Status).Label().Fit(statusWidth+4))
		}
		at, rows = append(at, len(rows)), append(rows, widget.Row(draw.Concat(row, muted(m.privacy.Text(c.About))), i, selected, a.Width))
	}
	from, to := widget.Around(at[selected], len(rows), a.Height)
	above, _ := slices.BinarySearch(at, from)
	shown, _ := slices.BinarySearch(at, to)
	return rows[from:to], widget.OutOfView(above, len(choices)-shown)
}
