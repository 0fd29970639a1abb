package ui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
)

// The rows of the plan's form.
const (
	tasksRow = iota
	perCallRow
	capacityRow
	podsRow
	callsRow
	formRows
)

// planScreen works out, as it is typed, how long a job takes on top of the present traffic.
type planScreen struct {
	fields   [formRows]field // capacityRow's is unused
	spot     bool
	selected int
	fresh    bool // the selected number has not been edited, so a digit replaces it
	result   page
}

func newPlanScreen() *planScreen {
	const digits, callsLength = 9, 400
	return &planScreen{fresh: true, fields: [formRows]field{
		tasksRow: newField(digits, "1000"), perCallRow: newField(2, "10"), podsRow: newField(digits, ""), callsRow: newField(callsLength, ""),
	}}
}

func (m *planScreen) typing() bool { return m.selected == callsRow }

func (m *planScreen) handle(msg tea.Msg, _ scene) (tea.Msg, bool) {
	press, isKey := msg.(tea.KeyPressMsg)
	move := func(to int) { m.selected, m.fresh = (to+formRows)%formRows, true }
	switch pick, isClick := msg.(pickMsg); {
	case isClick:
		m.spot = m.spot != (pick == capacityRow)
		move(int(pick))
	case m.result.turn(msg):
	case key.Matches(press, keys.back):
		return nil, false
	case key.Matches(press, keys.open, keys.nextBoard):
		move(m.selected + 1)
	case key.Matches(press, keys.previousBoard):
		move(m.selected - 1)
	case key.Matches(press, keys.up, keys.down) && (isVerticalArrow(press) || !m.typing()):
		move(m.selected + motion(press))
	case m.selected == capacityRow:
		toggles := key.Matches(press, keys.pause, keys.secondBack, keys.secondOn)
		m.spot = m.spot != toggles
		return nil, toggles
	case isKey && !m.typing() && strings.ContainsFunc(press.Text, func(r rune) bool { return !unicode.IsDigit(r) }):
		return nil, false // letters keep their meaning while a number is selected
	default:
		if m.fresh && !m.typing() && (press.Text != "" || !isKey) {
			m.fields[m.selected].input.Reset()
		}
		m.fields[m.selected].edit(msg)
		m.fresh = false
	}
	return nil, true
}

func (m *planScreen) hints(scene) []hint {
	edit := hint{"0-9", "type a number"}
	switch m.selected {
	case capacityRow:
		edit = hintFor(keys.pause, "switch")
	case callsRow:
		edit = hint{"ACTION=N,...", "type the calls"}
	}
	return []hint{backHint, {selectHint.key, "field"}, edit}
}

func (m *planScreen) job() (model.Job, error) {
	job := model.Job{Spot: m.spot, Calls: map[string]int{}}
	for _, n := range []struct {
		row  int
		into *int
	}{{tasksRow, &job.Tasks}, {perCallRow, &job.PerCall}, {podsRow, &job.Pods}} {
		if typed := strings.TrimSpace(m.fields[n.row].value()); typed != "" {
			var err error
			if *n.into, err = strconv.Atoi(typed); err != nil {
				return job, fmt.Errorf("%q is not a whole number", typed)
			}
		}
	}
	for item := range strings.FieldsFuncSeq(m.fields[callsRow].value(), func(r rune) bool { return r == ',' || r == ' ' }) {
		action, typed, _ := strings.Cut(item, "=")
		n, err := strconv.Atoi(typed)
		if err != nil {
			return job, fmt.Errorf("%q is not ACTION=N, such as DescribeTasks=500", item)
		}
		job.Calls[action] += n
	}
	return job, nil
}

func (m *planScreen) draw(s scene, a area) []line {
	form := s.panel(a, "Plan: will this job fit?")
	form.note, form.height = text(muted, "on top of present traffic"), form.rowsFor(formRows)
	p := s.panel(area{a.width, a.height - form.height}, "Fastest pace that is never throttled")
	rows, slowest := m.outcome(s, min(p.inner().width, readingWidth))
	var traffic []line
	if b, rest := s.bucket(slowest), p.height-p.rowsFor(len(rows)); b != nil && s.boxed && rest >= minPanelChart {
		p.height -= rest
		traffic = chartPanel(s, b, area{a.width, rest})
	}
	return slices.Concat(form.draw(m.form(form.inner().width)), m.result.show(p, rows), traffic)
}

func (m *planScreen) form(width int) []line {
	const labelWidth, valueWidth = 17, 22
	rows := make([]line, formRows)
	for y, row := range [formRows]struct{ label, help string }{
		tasksRow:    {"Fargate tasks", "started with RunTask"},
		perCallRow:  {"Tasks per call", "1 to 10"},
		capacityRow: {"Capacity", "each has its own bucket"},
		podsRow:     {"EKS pods", "they share on-demand"},
		callsRow:    {"API calls", "such as DescribeTasks=500"},
	} {
		var value line
		switch {
		case y == capacityRow:
			value = joined("  ", choice("on-demand", !m.spot), choice("Spot", m.spot))
		case y == m.selected:
			value = m.fields[y].line(width - labelWidth - 1)
		case m.fields[y].value() == "":
			value = text(faint, "-")
		default:
			value = text(plain, model.ShowPeople.Text(m.fields[y].value()))
		}
		if value.width() < valueWidth && width >= 66 {
			value = value.fit(valueWidth).add(muted, row.help)
		}
		rows[y] = listRow(concat(text(muted, " "+row.label).fit(labelWidth), value), y, m.selected, width)
	}
	return rows
}

func choice(name string, chosen bool) line {
	if chosen {
		return text(accent, "● ").add(plain, name)
	}
	return text(muted, "○ "+name)
}

// outcome also names the bucket that takes longest.
func (m *planScreen) outcome(s scene, width int) (rows []line, slowest quotas.ID) {
	if len(s.Boards) == 0 {
		return text(muted, "There is no traffic to plan on yet.").wrap(width), ""
	}
	var plan model.Plan
	job, err := m.job()
	if err == nil {
		plan, err = s.board.Plan(job)
	}
	if err != nil {
		return hang(statusOf(model.StateUnknown).mark(), text(warning, model.ShowPeople.Text(err.Error())), width), ""
	}
	tone := accent
	if !plan.Seconds.Known() {
		tone = bad
	}
	heading, draws := table(drawColumns(plan), plan.Draws, width-2)
	rows = append(hang(blank(2), text(tone|bold, plan.Summary), width), nil)
	for _, row := range slices.Insert(draws, 0, heading) {
		rows = append(rows, concat(blank(2), row))
	}
	rows = append(rows, nil)
	for _, note := range plan.Notes {
		rows = append(rows, hang(text(muted, "· "), text(muted, note), width)...)
	}
	return rows, plan.Draws[0].Bucket.ID
}

func drawColumns(plan model.Plan) []column[model.Draw] {
	return []column[model.Draw]{
		{title: "BUCKET", squeeze: 16, text: func(d model.Draw) line { return text(plain, d.Bucket.Name) }},
		{title: "TOKENS", right: true, text: func(d model.Draw) line { return text(plain, count(d.Tokens)) }},
		{title: "SPARE", right: true, from: 48, text: func(d model.Draw) line {
			return text(plain, number(d.Spare.Capacity)+"/"+number(d.Spare.Refill))
		}},
		{title: "LIMIT", right: true, from: 64, text: func(d model.Draw) line { return text(muted, d.Bucket.Limit.String()) }},
		{title: "TAKES", right: true, text: func(d model.Draw) line {
			if !d.Seconds.Known() {
				return text(bad|bold, "never")
			}
			return figure(d.Seconds, "s")
		}},
		{from: 70, least: 8, most: 16, graphic: func(d model.Draw, width int) line {
			if plan.Seconds.Value == 0 {
				return nil
			}
			return shareBar(d.Seconds.Value/plan.Seconds.Value, width)
		}},
	}
}
