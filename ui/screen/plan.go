package screen

import (
	"errors"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/widget"
)

// planScreen works out, as it is typed, how long a job takes on top of the present traffic.
type planScreen struct {
	form   planForm
	result widget.Page
	// The last plan is kept, since making one replays the traffic and a screen is drawn more often than either changes.
	board *model.Board
	typed string // the form, as it was
	plan  model.Plan
	err   error
}

func NewPlan(Setup) Screen { return &planScreen{form: newPlanForm()} }

func (m *planScreen) Typing() bool { return m.form.typing() }

func (m *planScreen) Handle(msg tea.Msg, _ Scene) (tea.Msg, bool) {
	if press, isKey := msg.(tea.KeyPressMsg); isKey && key.Matches(press, keys.Back) {
		return nil, false
	}
	return nil, m.result.Turn(msg) || m.form.handle(msg)
}

func (m *planScreen) Hints(Scene) []keys.Hint {
	edit := keys.Hint{Key: "0-9", Does: "type a figure"}
	switch {
	case planInputs[m.form.selected].isSwitch():
		edit = keys.HintFor(keys.Pause, "switch")
	case m.Typing():
		edit = keys.Hint{Key: "ACTION=N,...", Does: "type the calls"}
	}
	return []keys.Hint{keys.BackHint, {Key: keys.SelectHint.Key + "←→", Does: "field"}, edit}
}

func (m *planScreen) Draw(s Scene, a draw.Area) []draw.Line {
	form := s.panel(a, "Plan: will this job fit?")
	form.Note, form.Height = draw.Text(draw.Muted, planInputs[m.form.selected].help), form.RowsFor(formRows)
	p := s.panel(a.WithHeight(a.Height-form.Height), "Fastest pace on top of present traffic")
	rows, slowest := m.outcome(s, min(p.Inner().Width, readingWidth))
	var traffic []draw.Line
	if b, rest := s.bucket(slowest), p.Height-p.RowsFor(len(rows)); b != nil && s.Boxed && rest >= minPanelChart {
		p.Height -= rest
		traffic = chartPanel(s, b, a.WithHeight(rest))
	}
	return slices.Concat(form.Draw(m.form.draw(form.Inner().Width)), m.result.Show(p, rows), traffic)
}

func (m *planScreen) planOn(board *model.Board) (model.Plan, error) {
	job, err := m.form.job(board)
	if err != nil {
		return model.Plan{}, err
	}
	if typed := m.form.contents(); board != m.board || typed != m.typed {
		m.board, m.typed = board, typed
		m.plan, m.err = board.Plan(job)
	}
	if mistake, ok := errors.AsType[*model.JobError](m.err); ok {
		return m.plan, errors.New(mistake.Text(labelOf))
	}
	return m.plan, m.err
}

// outcome also names the bucket that takes longest.
func (m *planScreen) outcome(s Scene, width int) (rows []draw.Line, slowest quotas.ID) {
	if len(s.Snapshot.Boards) == 0 {
		return draw.Text(draw.Muted, "There is no traffic to plan on yet.").Wrap(width), ""
	}
	plan, err := m.planOn(s.Board)
	if err != nil {
		return draw.Hang(StatusOf(model.StateUnknown).Mark(), draw.Text(draw.Warning, model.ShowPeople.Text(err.Error())), width), ""
	}
	tone := draw.Accent
	if !plan.Seconds.Known() {
		tone = draw.Bad
	}
	heading, draws := draw.Table(drawColumns(plan), plan.Draws, width-2)
	rows = append(draw.Hang(draw.Blank(2), draw.Text(tone|draw.Bold, plan.Summary).Add(draw.Plain, " "+plan.Advice), width), nil)
	for _, row := range slices.Insert(draws, 0, heading) {
		rows = append(rows, draw.Concat(draw.Blank(2), row))
	}
	rows = append(rows, nil)
	for _, note := range plan.Notes {
		rows = append(rows, draw.Hang(draw.Text(draw.Muted, "· "), draw.Text(draw.Muted, note), width)...)
	}
	if i := slices.IndexFunc(plan.Draws, func(d model.Draw) bool { return !d.Other }); i >= 0 {
		slowest = plan.Draws[i].Bucket.ID
	}
	return rows, slowest
}

func drawColumns(plan model.Plan) []draw.Column[model.Draw] {
	return []draw.Column[model.Draw]{
		{Title: "LIMIT", Squeeze: 16, Text: func(d model.Draw) draw.Line { return draw.Text(draw.Plain, d.Bucket.Name) }},
		{Title: "NEEDS", Right: true, Text: func(d model.Draw) draw.Line { return draw.Text(draw.Plain, count(d.Tokens)) }},
		{Title: "SPARE", Right: true, From: 48, Text: func(d model.Draw) draw.Line { return draw.Text(draw.Plain, words.Allowance(d.Spare, d.Bucket.Limit)) }},
		{Title: "ALLOWS", Right: true, From: 64, Text: func(d model.Draw) draw.Line {
			return draw.Text(draw.Muted, words.Allowance(d.Bucket.Limit, d.Bucket.Limit))
		}},
		{Title: "TAKES", Right: true, Text: func(d model.Draw) draw.Line {
			if !d.Seconds.Known() {
				return draw.Text(draw.Bad|draw.Bold, "never")
			}
			return figure(d.Seconds, "s")
		}},
		{From: 70, Least: 8, Most: 16, Graphic: func(d model.Draw, width int) draw.Line {
			if plan.Seconds.Value == 0 {
				return nil
			}
			return chart.ShareBar(d.Seconds.Value/plan.Seconds.Value, width)
		}},
	}
}
