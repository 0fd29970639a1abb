package ui

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
)

// trendScreen shows where each bucket of each account is heading over the weeks.
type trendScreen struct {
	listing[*trend.Row]
	work    func(progress func(share float64)) (*trend.Report, error) // nil if there are no days to read
	privacy model.Privacy

	working  bool
	progress atomic.Int64 // in thousandths
	asOf     time.Time
	trendMsg
	story page
}

// trendMsg is the end of the work.
type trendMsg struct {
	report *trend.Report
	err    error
}

// trendLife is how long a trend is shown again before it is worked out anew. It moves by the day.
const trendLife = 10 * time.Minute

func newTrendScreen(ctx context.Context, opts Options) *trendScreen {
	type row = *trend.Row
	m := &trendScreen{privacy: opts.View.Privacy, listing: listing[row]{
		noun: "bucket",
		id:   func(r row) string { return targetID(r.Target) + "/" + string(r.Bucket.ID) },
		texts: func(r row) []string {
			return []string{r.Name, r.Target.Account, r.Target.Region, r.Bucket.Name, string(r.Bucket.ID), string(r.Outlook), r.GrowingCaller}
		},
		orders: []order[row]{
			{name: "soonest trouble first"},
			by("by account", func(r row) string { return strings.ToLower(r.Account()) }),
			by("by bucket", func(r row) string { return strings.ToLower(r.Bucket.Name) }),
			by("by headroom", func(r row) float64 { return rank(r.Now.Headroom, 1) }),
			by("by change", func(r row) float64 { return -r.Change() }),
		},
	}}
	if opts.Trend != nil {
		m.work = func(progress func(float64)) (*trend.Report, error) { return opts.Trend(ctx, progress) }
	}
	return m
}

func (m *trendScreen) enter(s scene) tea.Cmd {
	if m.work == nil || m.working || (m.report != nil && s.Now.Sub(m.asOf) < trendLife) {
		return nil
	}
	m.working, m.asOf = true, s.Now
	m.progress.Store(0)
	return func() tea.Msg {
		report, err := m.work(func(share float64) { m.progress.Store(int64(1000 * share)) })
		return trendMsg{report, err}
	}
}

func (m *trendScreen) answer(msg trendMsg) { m.trendMsg, m.working = msg, false }

func (m *trendScreen) rows() []*trend.Row {
	if m.report == nil {
		return nil
	}
	return pointers(m.report.Rows)
}

func (m *trendScreen) handle(msg tea.Msg, s scene) (tea.Msg, bool) {
	if m.story.turn(msg) {
		return nil, true
	}
	open, used := m.react(msg, m.rows())
	if used {
		m.story = page{}
	}
	switch r, _ := m.current(m.rows()); {
	case !open:
		return nil, used
	case s.boardOf(r.Target) == nil:
		return noticeMsg(draw.Text(draw.Plain, "The window on show holds nothing of that account and Region.")), true
	default:
		return visitMsg{target: r.Target, bucket: r.Bucket.ID}, true
	}
}

func (m *trendScreen) hints(scene) []hint { return m.offer(backHint, hintFor(keys.open, "its gauge")) }

func (m *trendScreen) copy(_, _ scene) (string, []draw.Fact) {
	r, ok := m.current(m.rows())
	if !ok {
		return "", nil
	}
	return trendTitle(r).String(), []draw.Fact{{Label: "", Value: draw.Text(draw.Plain, r.Summary)}}
}

func trendTitle(r *trend.Row) draw.Line {
	return draw.Joined(" · ", draw.Text(draw.Bold, r.Bucket.Name), draw.Text(draw.Plain, r.Account()), draw.Text(draw.Plain, r.Target.Region))
}

func (m *trendScreen) draw(s scene, a draw.Area) []draw.Line {
	p := s.panel(a, "Headroom by week")
	switch {
	case m.work == nil:
		return p.DrawNote("This data has no days behind it to read. `headroom trend` takes files, a trail's bucket, Athena or CloudWatch's totals.")
	case m.working:
		return p.Draw(draw.Centred(p.Inner(), draw.Text(draw.Muted, "Reading the days behind this data"), chart.Meter(float64(m.progress.Load())/1000, draw.Accent, draw.Muted, 30)))
	case m.err != nil:
		return p.DrawNote("The trend could not be worked out: " + m.privacy.Text(m.err.Error()))
	case len(m.rows()) == 0:
		return p.DrawNote(append([]string{m.report.Verdict}, m.report.Warnings...)...)
	}
	out := m.drawVerdict(a.WithHeight(a.Height / 4))
	if s.boxed {
		out = slices.Insert(out, 0, nil)
	}
	p.Height = max((a.Height-len(out))/2, a.Height-len(out)-tallestTrendRow, p.RowsFor(3))
	if m.report.Sampled {
		p.Note = draw.Text(draw.Muted, "from each day's busiest minutes")
	}
	out = append(out, m.table(p, trendColumns(m.report), m.rows())...)
	if r, ok := m.current(m.rows()); ok {
		out = append(out, m.drawRow(s, r, a.WithHeight(a.Height-len(out)))...)
	}
	return out
}

func (m *trendScreen) drawVerdict(a draw.Area) []draw.Line {
	width := min(a.Width-2, readingWidth)
	rows := draw.Hang(trendStatus(&m.report.Rows[0]).mark(), draw.Text(draw.Plain, m.report.Verdict), width)
	return draw.Indented(draw.AtMost(a.Height, width, append(rows, warningRows(m.report.Warnings, width)...)))
}

func trendStatus(r *trend.Row) status {
	if r.Concern != "" {
		return statusOf(model.StateUnknown)
	}
	switch r.Outlook {
	case trend.Full:
		return statusOf(model.StateThrottled)
	case trend.Soon:
		return statusOf(model.StateAtRisk)
	case trend.Growing:
		return status{glyph: "↑", ink: draw.Accent}
	case trend.Steady:
		return statusOf(model.StateOK)
	}
	return statusOf(model.StateUnknown)
}

func trendColumns(report *trend.Report) []draw.Column[*trend.Row] {
	type row = *trend.Row
	days := len(report.DaysOf(&report.Rows[0]))
	// An account in several Regions needs them named at any width, and other columns make way.
	regionFrom, daysFrom, callerFrom := 150, 70, 110
	regions := map[string]string{}
	for _, r := range report.Rows {
		if first, seen := regions[r.Target.Account]; seen && first != r.Target.Region {
			regionFrom, daysFrom, callerFrom = 60, 96, 130
		}
		regions[r.Target.Account] = r.Target.Region
	}
	return []draw.Column[row]{
		{Title: "  ACCOUNT", Squeeze: 14, Text: func(r row) draw.Line { return trendStatus(r).mark().Add(draw.Plain, r.Account()) }},
		{Title: "REGION", From: regionFrom, Text: func(r row) draw.Line { return draw.Text(draw.Plain, r.Target.Region) }},
		{Title: "BUCKET", Squeeze: 14, Text: func(r row) draw.Line { return draw.Text(draw.Plain, r.Bucket.Name) }},
		{Title: "HEADROOM", Short: "NOW", Right: true, Text: func(r row) draw.Line { return periodHeadroom(r.Now) }},
		{Title: "WEEK AGO", Short: "WAS", From: 56, Right: true, Text: func(r row) draw.Line { return periodHeadroom(r.Before) }},
		{Title: "LOAD BY DAY", Short: "LOAD", From: daysFrom, Least: 7, Most: draw.Clamp(days, 11, 35), Graphic: func(r row, w int) draw.Line {
			return chart.DayBars(report.DaysOf(r), draw.Area{Width: w, Height: 1}, 4.0/3)[0] // a gap keeps the rows apart
		}},
		{Title: "REACHES 1", Squeeze: 25, Text: func(r row) draw.Line {
			if st := trendStatus(r); st.ink != draw.Good {
				return draw.Text(st.ink, r.When(report.Zone))
			}
			return draw.Text(draw.Faint, r.When(report.Zone))
		}},
		{Title: "GROWING CALLER", From: callerFrom, Squeeze: 14, Text: func(r row) draw.Line { return draw.Text(draw.Plain, r.GrowingCaller) }},
	}
}

func periodHeadroom(p trend.Period) draw.Line {
	if p.Idle {
		return draw.Text(draw.Faint, p.Times())
	}
	return headroomText(p.Headroom)
}

// tallestTrendRow is the height past which the days' chart tells no more.
const tallestTrendRow = 24

// drawRow sets a bucket's story beside its days if there is room, and else around them.
func (m *trendScreen) drawRow(s scene, r *trend.Row, a draw.Area) []draw.Line {
	const twoColumnsFrom, leastChart = 110, 4
	a.Height = min(a.Height, tallestTrendRow)
	p, days := s.panel(a, ""), s.panel(a, "Load by day")
	p.Title = trendTitle(r)
	if slices.ContainsFunc(r.Days, func(d trend.Day) bool { return chart.DayInk(d) == draw.Faint }) {
		days.Note = draw.Text(draw.Muted, "grey is left out")
	}
	if len(withOutlook(r)) > len(r.Days) {
		days.Note = draw.Joined(" · ", days.Note, draw.Text(draw.Projected|draw.Italic, "projected"))
	}
	if a.Width < twoColumnsFrom {
		width := p.Inner().Width
		summary := draw.Text(draw.Plain, r.Summary).Wrap(width)
		bars := chart.Days(withOutlook(r), draw.Area{Width: width, Height: max(p.Inner().Height-len(summary), leastChart)})
		return m.story.show(p, draw.Paragraphs(append(summary, bars...), trendCallers(r, width)))
	}
	days.Width = a.Width / 2
	p.Width -= days.Width
	story := draw.Paragraphs(draw.Text(draw.Plain, r.Summary).Wrap(p.Inner().Width), trendCallers(r, p.Inner().Width))
	return draw.Beside(m.story.show(p, story), days.Draw(chart.Days(withOutlook(r), days.Inner())))
}

func trendCallers(r *trend.Row, width int) []draw.Line {
	if len(r.Callers) == 0 {
		return nil
	}
	// Of a week that was not read, nothing is known.
	cell := func(i draw.Ink, week model.Figure, value string) draw.Line {
		if !week.Known() {
			return draw.Text(draw.Muted, "?")
		}
		return draw.Text(i, value)
	}
	perDay := func(u trend.Use) string { return chart.Number(math.Round(u.PerDay)) }
	heading, rows := draw.Table([]draw.Column[trend.Caller]{
		{Title: "CALLER", Squeeze: 16, Text: func(c trend.Caller) draw.Line { return draw.Text(draw.Plain, c.Name) }},
		{Title: "LOAD", Right: true, Text: func(c trend.Caller) draw.Line { return cell(draw.Plain, r.Now.Headroom, words.Percent(c.Now.Load)) }},
		{Title: "WAS", Right: true, Text: func(c trend.Caller) draw.Line {
			return cell(draw.Muted, r.Before.Headroom, words.Percent(c.Before.Load))
		}},
		{Title: "CALLS/DAY", Right: true, From: 50, Text: func(c trend.Caller) draw.Line { return cell(draw.Plain, r.Now.PerDay, perDay(c.Now)) }},
		{Title: "WAS", Right: true, From: 50, Text: func(c trend.Caller) draw.Line { return cell(draw.Muted, r.Before.PerDay, perDay(c.Before)) }},
	}, r.Callers, width)
	return slices.Insert(rows, 0, heading)
}

// withOutlook is a row's days and, if it runs out within as many again, those on a straight line to then.
func withOutlook(r *trend.Row) []trend.Day {
	if r.FullAt.At.IsZero() || len(r.Days) == 0 {
		return r.Days
	}
	last, load := r.Days[len(r.Days)-1].Date, trend.Load(r.Now.Headroom)
	left := int(r.FullAt.At.Sub(last) / (24 * time.Hour))
	if left > len(r.Days) {
		return r.Days
	}
	days := slices.Clip(r.Days)
	for n := 1; n <= left; n++ {
		then := load + (1-load)*float64(n)/float64(left)
		days = append(days, trend.Day{Date: last.AddDate(0, 0, n), Headroom: model.Figure{Value: 1 / then, Basis: model.Projected}})
	}
	return days
}
