package screen

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/internal/trend"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/widget"
)

// trendScreen shows where each bucket of each account is heading over the weeks.
type trendScreen struct {
	list  widget.List[*trend.Row]
	story widget.Page
}

// NewTrend returns the screen of headroom over the weeks.
func NewTrend(Setup) Screen {
	type row = *trend.Row
	return &trendScreen{list: widget.List[row]{
		Noun: "bucket",
		ID:   func(r row) string { return targetID(r.Target) + "/" + string(r.Bucket.ID) },
		Texts: func(r row) []string {
			return []string{r.Name, r.Target.Account, r.Target.Region, r.Bucket.Name, string(r.Bucket.ID), string(r.Outlook), r.GrowingCaller}
		},
		Orders: []widget.Order[row]{
			{Name: "soonest trouble first"},
			widget.By("by account", func(r row) string { return strings.ToLower(r.Account()) }),
			widget.By("by bucket", func(r row) string { return strings.ToLower(r.Bucket.Name) }),
			widget.By("by headroom", func(r row) float64 { return rank(r.Now.Headroom, 1) }),
			widget.By("by change", func(r row) float64 { return -r.Change() }),
		},
	}}
}

func (m *trendScreen) Opened(Scene) tea.Msg { return WantTrend{} }

func (m *trendScreen) Alerts(s Scene) int {
	return countOf(s.Trend.rows(), func(r *trend.Row) bool { return r.Outlook.Alarming() })
}

func (m *trendScreen) Handle(msg tea.Msg, s Scene) (tea.Msg, bool) {
	if m.story.Turn(msg) {
		return nil, true
	}
	open, used := m.list.React(msg, s.Trend.rows())
	if used {
		m.story = widget.Page{}
	}
	switch r, _ := m.list.Current(s.Trend.rows()); {
	case !open:
		return nil, used
	case s.Accounts().Board(r.Target) == nil:
		return Say("That account and Region has no data in the window on screen."), true
	default:
		return Visit{Target: r.Target, Bucket: r.Bucket.ID}, true
	}
}

func (m *trendScreen) Typing() bool { return m.list.Filter.Typing }

func (m *trendScreen) Hints(Scene) []keys.Hint {
	return m.list.Hints(keys.BackHint, keys.HintFor(keys.Open, "go to bucket"))
}

func (m *trendScreen) Copy(s, _ Scene) (string, []draw.Fact) {
	r, ok := m.list.Current(s.Trend.rows())
	if !ok {
		return "", nil
	}
	return trendTitle(r).String(), []draw.Fact{fact("", plain(r.Summary))}
}

func trendTitle(r *trend.Row) draw.Line {
	return draw.Joined(" · ", draw.Text(draw.Bold, r.Bucket.Name), plain(r.Account()), plain(r.Target.Region))
}

func (m *trendScreen) Draw(s Scene, a draw.Area) []draw.Line {
	p := s.panel(a, "Headroom by week")
	switch {
	case s.Trend == TrendState{}:
		return p.DrawNote("A trend needs several days of data, and this run has none.",
			"Run `headroom trend` on saved files, a trail's S3 bucket, Athena or CloudWatch.")
	case s.Trend.Working:
		progress := chart.Meter(s.Trend.Progress, draw.Accent, draw.Muted, 30)
		return p.Draw(draw.Centred(p.Inner(), muted("Reading earlier days…"), progress))
	case s.Trend.Failure != "":
		return p.DrawNote("The trend could not be worked out: "+s.Trend.Failure, "Open this screen again to retry.")
	case len(s.Trend.rows()) == 0:
		return p.DrawNote(append([]string{s.Trend.Report.Verdict}, s.Trend.Report.Warnings...)...)
	}
	out := drawTrendVerdict(s.Trend.Report, a.WithHeight(a.Height/4))
	if s.Boxed {
		out = slices.Insert(out, 0, nil)
	}
	p.Height = max((a.Height-len(out))/2, a.Height-len(out)-tallestTrendRow, p.RowsFor(3))
	if s.Trend.Report.Sampled {
		p.Note = muted("from each day's busiest minutes")
	}
	out = append(out, m.list.Table(p, trendColumns(s.Trend.Report), s.Trend.rows())...)
	if r, ok := m.list.Current(s.Trend.rows()); ok {
		out = append(out, m.drawRow(s, r, a.WithHeight(a.Height-len(out)))...)
	}
	return out
}

func drawTrendVerdict(report *trend.Report, a draw.Area) []draw.Line {
	width := min(a.Width-2, readingWidth)
	rows := draw.Hang(trendStatus(&report.Rows[0]).Mark(), plain(report.Verdict), width)
	return draw.Indented(draw.AtMost(a.Height, width, append(rows, warningRows(report.Warnings, width)...)))
}

func trendStatus(r *trend.Row) Status {
	if r.Concern != "" {
		return StatusOf(model.StateUnknown)
	}
	switch r.Outlook {
	case trend.Full:
		return StatusOf(model.StateThrottled)
	case trend.Soon:
		return StatusOf(model.StateAtRisk)
	case trend.Growing:
		return Status{glyph: "↑", Ink: draw.Accent}
	case trend.Steady:
		return StatusOf(model.StateOK)
	}
	return StatusOf(model.StateUnknown)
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
		{Title: "  ACCOUNT", Squeeze: 14, Text: func(r row) draw.Line { return trendStatus(r).Mark().Add(draw.Plain, r.Account()) }},
		{Title: "REGION", From: regionFrom, Text: func(r row) draw.Line { return plain(r.Target.Region) }},
		{Title: "BUCKET", Squeeze: 14, Text: func(r row) draw.Line { return plain(r.Bucket.Name) }},
		{Title: "HEADROOM", Short: "NOW", Right: true, Text: func(r row) draw.Line { return inked(present.PeriodHeadroom(r.Now, "×")) }},
		{Title: "WEEK AGO", From: 64, Right: true, Text: func(r row) draw.Line { return inked(present.PeriodHeadroom(r.Before, "×")) }},
		{Title: "LOAD BY DAY", Short: "LOAD", From: daysFrom, Least: 7, Most: draw.Clamp(days, 11, 35), Graphic: func(r row, w int) draw.Line {
			return chart.DayBars(report.DaysOf(r), draw.Area{Width: w, Height: 1}, 4.0/3)[0] // a gap keeps the rows apart
		}},
		{Title: "RUNS OUT", Squeeze: 25, Text: func(r row) draw.Line {
			if st := trendStatus(r); st.Ink != draw.Good {
				return draw.Text(st.Ink, r.When(report.Zone))
			}
			return draw.Text(draw.Faint, r.When(report.Zone))
		}},
		{Title: "GROWING CALLER", From: callerFrom, Squeeze: 14, Text: func(r row) draw.Line { return plain(r.GrowingCaller) }},
	}
}

// tallestTrendRow is the height past which the days' chart tells no more.
const tallestTrendRow = 24

// drawRow sets a bucket's story beside its days if there is room, and else around them.
func (m *trendScreen) drawRow(s Scene, r *trend.Row, a draw.Area) []draw.Line {
	const twoColumnsFrom, leastChart = 110, 4
	a.Height = min(a.Height, tallestTrendRow)
	p, days := s.panel(a, ""), s.panel(a, "Load by day")
	p.Title = trendTitle(r)
	if slices.ContainsFunc(r.Days, func(d trend.Day) bool { return d.LeftOut != "" && present.KindOfDay(d) != present.DayThrottled }) {
		days.Note = muted("grey days do not count")
	}
	if len(withOutlook(r)) > len(r.Days) {
		days.Note = draw.Joined(" · ", days.Note, draw.Text(draw.Projected|draw.Italic, "projected"))
	}
	if a.Width < twoColumnsFrom {
		width := p.Inner().Width
		summary := plain(r.Summary).Wrap(width)
		bars := chart.Days(withOutlook(r), draw.Area{Width: width, Height: max(p.Inner().Height-len(summary), leastChart)})
		return m.story.Show(p, draw.Paragraphs(append(summary, bars...), trendCallers(r, width)))
	}
	days.Width = a.Width / 2
	p.Width -= days.Width
	story := draw.Paragraphs(plain(r.Summary).Wrap(p.Inner().Width), trendCallers(r, p.Inner().Width))
	return draw.Beside(m.story.Show(p, story), days.Draw(chart.Days(withOutlook(r), days.Inner())))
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

func trendCallers(r *trend.Row, width int) []draw.Line {
	if len(r.Callers) == 0 {
		return nil
	}
	type caller = trend.Caller
	now := func(c caller) present.Usage { return present.CallerUsage(r.Now, c.Now) }
	before := func(c caller) present.Usage { return present.CallerUsage(r.Before, c.Before) }
	heading, rows := draw.Table([]draw.Column[caller]{
		{Title: "CALLER", Squeeze: 16, Text: func(c caller) draw.Line { return plain(c.Name) }},
		{Title: "LOAD", Right: true, Text: func(c caller) draw.Line { return inked(now(c).Load) }},
		{Title: "WAS", Right: true, Text: func(c caller) draw.Line { return muted(before(c).Load.String()) }},
		{Title: "CALLS/DAY", Right: true, From: 50, Text: func(c caller) draw.Line { return number(now(c).PerDay) }},
		{Title: "WAS", Right: true, From: 50, Text: func(c caller) draw.Line { return muted(number(before(c).PerDay).String()) }},
	}, r.Callers, width)
	return slices.Insert(rows, 0, heading)
}
