package screen

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/quotas"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
)

// helpScreen lists the key map and says how to read the screen.
type helpScreen struct {
	groups []keys.Group
	document
}

func NewHelp(given Setup) Screen { return &helpScreen{groups: given.Keys} }

func (m *helpScreen) Draw(s Scene, a draw.Area) []draw.Line {
	const keysWidth, legendWidth = 39, 76
	p := s.panel(a, "Keys, and how to read the screen")
	width := p.Inner().Width
	var groups []draw.Section
	for _, g := range m.groups {
		groups = append(groups, draw.Section{Title: g.Title, Rows: keyRows(g.Bindings)})
	}
	if width < 2*keysWidth || m.filter.Active() {
		return m.present(p, draw.Sections(append(groups, legend(width)...)...))
	}
	columns := [][]draw.Line{draw.Sections(slices.Concat(groups[:1], groups[3:])...), draw.Sections(groups[2], groups[1])}
	if width < 2*(keysWidth+4)+legendWidth-10 {
		each := draw.Area{Width: min(width/2, keysWidth+8), Height: max(len(columns[0]), len(columns[1])) + 1}
		return m.present(p, append(draw.Beside(each.Block(columns[0]), each.Block(columns[1])), draw.Sections(legend(min(width, legendWidth))...)...))
	}
	each := draw.Area{Width: keysWidth + 4}
	reading := draw.Sections(legend(min(width-2*each.Width, legendWidth+20))...)
	each.Height = max(len(columns[0]), len(columns[1]), len(reading))
	return m.present(p, draw.Beside(each.Block(columns[0]), each.Block(columns[1]), draw.Area{Width: width - 2*each.Width, Height: each.Height}.Block(reading)))
}

func keyRows(bindings []key.Binding) []draw.Line {
	var labels []draw.Line
	var meanings []string
	column := 0
	for _, b := range bindings {
		if !slices.Contains(meanings, b.Help().Desc) {
			labels, meanings = append(labels, nil), append(meanings, b.Help().Desc)
		}
		last := &labels[len(labels)-1]
		*last = draw.Joined(" ", *last, draw.Text(draw.Accent|draw.Bold, b.Help().Key))
		column = max(column, last.Width())
	}
	for y := range labels {
		labels[y] = labels[y].Fit(column+1).Add(draw.Plain, meanings[y])
	}
	return labels
}

func legend(width int) []draw.Section {
	explain := func(sample draw.Line, meaning string) []draw.Line {
		return draw.Hang(sample.Fit(18), draw.Text(draw.Plain, meaning), width)
	}
	example := func(basis model.Basis) draw.Line {
		b := &model.Bucket{Bucket: quotas.Bucket{Limit: quotas.Limit{Capacity: 100}}, State: model.StateOK, Now: model.Level{Tokens: 80, Basis: basis}}
		b.Lowest = model.Figure{Value: 50, Basis: min(basis, model.Observed)}
		return draw.Concat(chart.Gauge(b, 10), draw.Blank(1), figure(tokensNow(b), ""))
	}
	state := func(s model.State, meaning string) []draw.Line { return explain(StatusOf(s).Label(), meaning) }
	term := func(name, meaning string) []draw.Line { return explain(draw.Text(draw.Muted, name), meaning) }
	return []draw.Section{
		{Title: "Gauges", Rows: explain(example(model.Observed), "the full bar ends at the window's lowest level, and the low one at the tokens now. The shorter the full bar, the closer the call")},
		{Title: "How a figure is known", Rows: slices.Concat(
			explain(example(model.Observed), "observed, from the calls themselves"),
			explain(example(model.Projected), "projected by the forecast, since the data is minutes late"),
			explain(draw.Concat(draw.Text(draw.Estimated, "⠤⠤⠒⠒⠒⠉⠉⠒⠤⠤ "), figure(model.Figure{Value: 80, Basis: model.Estimated}, "")),
				"estimated from minute totals, which hide bursts"),
			explain(draw.Text(draw.Muted, "≤").Add(draw.Plain, "80 ").Add(draw.Muted, "≥").Add(draw.Plain, "80"), "at most, at least: part of the window was not read"),
			explain(example(model.Unknown), "unknown: missing data, never zero"))},
		{Title: "States", Rows: slices.Concat(
			state(model.StateThrottled, "calls were refused in this window"),
			state(model.StateAtRisk, "a throttle is forecast, or tokens fell under 10%"),
			state(model.StateUnknown, "the data cannot rule a throttle out"),
			state(model.StateOK, "none seen and none expected"),
			state(model.StateIdle, "no calls"))},
		{Title: "Columns", Rows: slices.Concat(
			term("TOKENS", "the burst that is left, of the capacity. Each call takes one, and the refill puts them back"),
			term("LOW", "the fewest tokens in the window"),
			term("PEAK/REFILL", "calls in the busiest second, or the ~mean, against the tokens added each second"),
			term("HEADROOM", "how many times this traffic the bucket would hold"),
			term("THROTTLED, LOST", "calls refused; ~modelled if the data has no error codes"),
			term("NEXT, WHEN", "time to the next throttle and its chance, or time since the last"),
			term("TOOK, GAVE UP", "tokens that a caller got; calls refused and not tried again"),
			term("START, PULL", "a task's median time to run, and to pull its images"),
			term("USED", "another service's busiest second, against its published rate"),
			term("LOAD", "the share of what a bucket holds that a day's tightest moment took"))},
		{Title: "Charts", Rows: slices.Concat(
			explain(draw.Text(draw.Good, "⠉⠉⠑⢄⡠⠊⠉").Add(draw.Projected, "⠁⠂⠂⠁"),
				"tokens at their lowest, dotted where projected; faint dots are the band that holds the true level"),
			explain(draw.Text(draw.CalmAccent, "▂▃").Add(draw.Warning, "▆").Add(draw.CalmAccent, "▂").Add(draw.Faint, "╌╌╌").Add(draw.Projected, "⣀⣤⣿⣀"),
				"calls in the busiest second, against the dashed refill; amber where they left under 40%"),
			explain(draw.Text(draw.Bad|draw.Bold, "×").Add(draw.Plain, " ").Add(draw.Projected, "▲").Add(draw.Muted, " ?").Add(draw.Faint, " ┊"),
				"throttled, throttle expected, no data, end of complete data"))},
	}
}
