package screen

import (
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

// dataScreen says where the data comes from and what is missing from it.
type dataScreen struct{ document }

func NewData(Setup) Screen { return &dataScreen{} }

func (m *dataScreen) Draw(s Scene, a draw.Area) []draw.Line {
	p := s.panel(a, "Data")
	width := min(p.Inner().Width, readingWidth)
	var feeds, spent, warnings, blind, others []draw.Line
	for _, notice := range s.RunNotices {
		spent = append(spent, draw.Hang(noticeStatus.Mark(), draw.Text(draw.Plain, notice), width)...)
	}
	said := findings(s.Board)
	for _, c := range said {
		warnings = append(warnings, draw.Hang(c.status.Mark(), c.text, width)...)
	}
	for _, f := range s.FeedsOf(s.Board) {
		feeds, said = append(feeds, feedRows(s, f, width)...), append(said, caveat{topic: model.Topic{Feed: f.Name}})
	}
	for _, f := range s.Snapshot.Feeds {
		if elsewhere(s, f) != nil {
			others = append(others, feedRows(s, f, width)...)
		}
	}
	here, there := s.notices(said)
	for _, n := range here {
		warnings = append(warnings, warningRows([]string{n.Text}, width)...)
	}
	for _, n := range there {
		if n.Topic.Feed == "" {
			others = append(others, warningRows([]string{words.Place(s.AccountName(n.Target), n.Target.Region) + ": " + n.Text}, width)...)
		}
	}
	for _, spot := range blindSpots(s) {
		blind = append(blind, draw.Hang(draw.Text(draw.Warning, "? "), draw.Text(draw.Plain, spot.what+" ").Add(draw.Muted, spot.remedy), width)...)
	}
	return m.present(p, draw.Sections(
		draw.Section{Title: "Feeds", Rows: feeds},
		draw.Section{Title: "Notices", Rows: spent},
		draw.Section{Title: "Warnings", Rows: warnings},
		draw.Section{Title: "Not read", Rows: draw.FactRows(gapFacts(s), width)},
		draw.Section{Title: "What this data cannot show", Rows: blind},
		draw.Section{Title: "How the forecast has done here", Rows: draw.FactRows(recordFacts(s), width)},
		draw.Section{Title: "Unmapped actions", Rows: unmappedRows(s.Board, width)},
		draw.Section{Title: "What is held", Rows: draw.FactRows(dataFacts(s), width)},
		draw.Section{Title: "Other accounts and Regions", Rows: others},
	))
}

// gapFacts lists what was not read, with the buckets that lack the same time together.
func gapFacts(s Scene) (facts []draw.Fact) {
	left := slices.DeleteFunc(pointers(s.Board.Buckets), func(b *model.Bucket) bool { return len(b.Gaps) == 0 })
	for len(left) > 0 {
		gaps := left[0].Gaps
		var names []string
		left = slices.DeleteFunc(left, func(b *model.Bucket) bool {
			same := slices.Equal(b.Gaps, gaps)
			if same {
				names = append(names, b.Name)
			}
			return same
		})
		const named = 4
		who := draw.Joined(" ", draw.Text(draw.Bold, strings.Join(names[:min(len(names), named)], ", ")), andMore(len(names)-named))
		if len(names) == len(s.Board.Buckets) {
			who = draw.Text(draw.Bold, "All buckets")
		}
		facts = append(facts, draw.Fact{Label: words.Duration(totalLength(gaps)), Value: draw.Joined(": ", who, s.spans(gaps))})
	}
	return facts
}

// recordFacts give the forecast's record over the board's buckets, and on each that throttled or was warned of.
func recordFacts(s Scene) []draw.Fact {
	var all model.ForecastRecord
	var each []draw.Fact
	for _, b := range pointers(s.Board.Buckets) {
		r := b.Forecast.Record
		all = model.ForecastRecord{Foreseen: all.Foreseen + r.Foreseen, Missed: all.Missed + r.Missed, FalseAlarms: all.FalseAlarms + r.FalseAlarms, Calm: all.Calm + r.Calm}
		if r.Foreseen+r.Missed+r.FalseAlarms > 0 {
			each = append(each, draw.Fact{Label: b.Name, Value: trackRecord(s, r)})
		}
	}
	return slices.Insert(each, 0, draw.Fact{Label: "All buckets", Value: trackRecord(s, all)})
}

func unmappedRows(board *model.Board, width int) (rows []draw.Line) {
	for _, action := range slices.Sorted(maps.Keys(board.Unmapped)) {
		rows = append(rows, draw.Joined("  ",
			draw.Text(draw.Plain, action), draw.Text(draw.Muted, words.Count(board.Unmapped[action], "call")), labelledIf(draw.Bad, board.UnmappedThrottled[action], "throttled")))
	}
	if rows == nil {
		return nil
	}
	return append(rows, draw.Text(draw.Muted, "AWS documents no bucket for these. The config file can assign one.").Wrap(width)...)
}

func dataFacts(s Scene) []draw.Fact {
	span := func(span model.Span) draw.Line {
		if span.To.IsZero() {
			return nil
		}
		return draw.Text(draw.Plain, s.Clock.On(s.Snapshot.Now).ZonedInterval(span))
	}
	var complete, judged, coverage draw.Line
	if w := s.Board.Watermark; !w.IsZero() {
		complete = draw.Text(draw.Plain, "up to "+s.Clock.Stamp(w))
		if len(s.Board.Gaps) > 0 {
			complete = complete.Add(draw.Plain, ", but for the gaps")
		}
		if w.Before(s.at()) {
			complete = complete.Add(draw.Muted, "; later figures are projected")
		}
	}
	if s.at().Before(s.Snapshot.Window.To) {
		judged = draw.Text(draw.Plain, "as of "+s.Clock.Stamp(s.at())).Add(draw.Muted, ", where the data of this account and Region ends")
	}
	if c := s.Board.Coverage; c.Known() {
		coverage = draw.Text(draw.Plain, words.Percent(c.Value)).Add(draw.Muted, " of the calls that CloudWatch counted in the time that was read")
	}
	return []draw.Fact{
		{Label: "Window", Value: span(s.Snapshot.Window)},
		{Label: "Held", Value: span(s.Snapshot.Held)},
		{Label: "Judged", Value: judged},
		{Label: "Complete", Value: complete},
		{Label: "Coverage", Value: coverage},
		{Label: "Records", Value: draw.Joined(", ", labelledIf(draw.Plain, s.Snapshot.Input.Records, "read"), labelledIf(draw.Plain, s.Snapshot.Input.Duplicates, "repeats dropped"),
			labelledIf(draw.Plain, s.Snapshot.Input.Malformed, "malformed"), labelledIf(draw.Plain, s.Snapshot.Input.TooLate, "too late to place"))},
	}
}
