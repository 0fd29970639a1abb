package screen

import (
	"errors"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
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

// NewPlan returns the form that plans a job.
func NewPlan(Setup) Screen { return &planScreen{form: newPlanForm()} }

func (m *planScreen) Typing() bool { return m.form.typing() }

func (m *planScreen) Handle(msg tea.Msg, _ Scene) (tea.Msg, bool) {
	if press, isKey := msg.(tea.KeyPressMsg); isKey && key.Matches(press, keys.Back) {
		return nil, false
	}
	return nil, m.result.Turn(msg) || m.form.handle(msg)
}

func (m *planScreen) Hints(Scene) []keys.Hint {
	edit := keys.Hint{Key: "0-9", Does: "type a number"}
	switch {
	case planInputs[m.form.selected].isSwitch():
		edit = keys.HintFor(keys.Pause, "switch")
	case m.Typing():
		edit = keys.Hint{Key: "ACTION=N,...", Does: "type the calls"}
	}
	return []keys.Hint{keys.BackHint, {Key: keys.SelectHint.Key + "←→", Does: "move"}, edit}
}

func (m *planScreen) Draw(s Scene, a draw.Area) []draw.Line {
	form := s.panel(a, "Plan: will this job fit?")
	form.Note, form.Height = muted(planInputs[m.form.selected].help), form.RowsFor(formRows)
	const edges = 7
	form.Title = draw.FirstFitting(a.Width-form.Note.Width()-edges, form.Title, draw.Text(draw.Bold, "Plan"))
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
		return muted("No traffic has been read yet, and the plan needs it. Press " + DataKey + " to see why.").Wrap(width), ""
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
		rows = append(rows, draw.Hang(muted("· "), muted(note), width)...)
	}
	if i := slices.IndexFunc(plan.Draws, func(d model.Draw) bool { return !d.Other }); i >= 0 {
		slowest = plan.Draws[i].Bucket.ID
	}
	return rows, slowest
}

func drawColumns(plan model.Plan) []draw.Column[model.Draw] {
	row := present.PlanRowOf
	return []draw.Column[model.Draw]{
		{Title: "LIMIT", Squeeze: 24, Text: func(d model.Draw) draw.Line { return plain(d.Bucket.Name) }},
		{Title: "JOB NEEDS", Short: "NEEDS", Right: true, Text: func(d model.Draw) draw.Line { return number(row(d).Needs) }},
		{Title: "SPARE", Right: true, From: 48, Text: func(d model.Draw) draw.Line { return plain(row(d).Spare) }},
		{Title: "BURST/REFILL", Right: true, From: 64, Text: func(d model.Draw) draw.Line { return muted(row(d).Allows) }},
		{Title: "TIME", Right: true, Text: func(d model.Draw) draw.Line { return inked(row(d).Takes) }},
		{From: 70, Least: 8, Most: 16, Graphic: func(d model.Draw, width int) draw.Line {
			if plan.Seconds.Value == 0 {
				return nil
			}
			return chart.ShareBar(d.Seconds.Value/plan.Seconds.Value, width)
		}},
	}
}
