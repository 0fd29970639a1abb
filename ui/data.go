package ui

import (
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// dataScreen says where the data comes from and what is missing from it.
type dataScreen struct{ document }

func (m *dataScreen) draw(s scene, a area) []line {
	p := s.panel(a, "Data")
	width := min(p.inner().width, readingWidth)
	var feeds, spent, warnings, blind, others []line
	for _, notice := range s.runNotices {
		spent = append(spent, hang(noticeStatus.mark(), text(plain, notice), width)...)
	}
	said := findings(s.board)
	for _, c := range said {
		warnings = append(warnings, hang(c.status.mark(), c.text, width)...)
	}
	for _, f := range s.feedsOf(s.board) {
		feeds, said = append(feeds, feedRows(s, f, width)...), append(said, caveat{topic: model.Topic{Feed: f.Name}})
	}
	for _, f := range s.Feeds {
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
			others = append(others, warningRows([]string{words.Place(s.accountName(n.Target), n.Target.Region) + ": " + n.Text}, width)...)
		}
	}
	for _, spot := range blindSpots(s) {
		blind = append(blind, hang(text(warning, "? "), text(plain, spot.what+" ").add(muted, spot.remedy), width)...)
	}
	return m.present(p, sections(
		section{"Feeds", feeds},
		section{"Notices", spent},
		section{"Warnings", warnings},
		section{"Not read", factRows(gapFacts(s), width)},
		section{"What this data cannot show", blind},
		section{"How the forecast has done here", factRows(recordFacts(s), width)},
		section{"Unmapped actions", unmappedRows(s.board, width)},
		section{"What is held", factRows(dataFacts(s), width)},
		section{"Other accounts and Regions", others},
	))
}

// blindSpot is something that the present feeds cannot show.
type blindSpot struct {
	what, remedy string
	launchPath   bool
}

// blindSpots goes by the feeds that answer. Saved data has none, and tells only by what it holds.
func blindSpots(s scene) (spots []blindSpot) {
	var shown model.Shows
	reads := false
	for _, f := range s.feedsOf(s.board) {
		if f.Health != model.Denied {
			shown, reads = shown|f.Shows, reads || f.Shows&(model.ShowsCalls|model.NoReads|model.OptIn) == model.ShowsCalls
		}
	}
	live := len(s.Feeds) > 0
	for _, check := range []struct {
		blind bool
		blindSpot
	}{
		{live && shown&model.ShowsCalls == 0, blindSpot{"Bursts, throttles and callers are not shown.", "They need a source of calls, such as cloudtrail.", false}},
		{shown&model.ShowsCalls != 0 && !reads, blindSpot{"Not all Describe and List calls are shown.", "Add --source cloudtrail.", false}},
		{!s.board.SeesLaunches, blindSpot{
			"Why tasks fail to start, how long they take and the scheduler's own events are not shown.",
			"They need ECS's events, from --source sqs:QUEUE_URL; `headroom setup` prints the template.", true,
		}},
		{live && shown&model.ShowsOtherServices == 0, blindSpot{
			"The calls and throttles of SSM, EC2, ECR and the other services on a launch's path are not shown.",
			"They need a source with those services' records, such as cloudtrail or a whole trail.", true,
		}},
	} {
		if check.blind && len(s.Boards) > 0 {
			spots = append(spots, check.blindSpot)
		}
	}
	return spots
}

// gapFacts lists what was not read, with the buckets that lack the same time together.
func gapFacts(s scene) (facts []fact) {
	left := slices.DeleteFunc(pointers(s.board.Buckets), func(b *model.Bucket) bool { return len(b.Gaps) == 0 })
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
		who := joined(" ", text(bold, strings.Join(names[:min(len(names), named)], ", ")), andMore(len(names)-named))
		if len(names) == len(s.board.Buckets) {
			who = text(bold, "All buckets")
		}
		facts = append(facts, fact{words.Duration(totalLength(gaps)), joined(": ", who, s.spans(gaps))})
	}
	return facts
}

// recordFacts give the forecast's record over the board's buckets, and on each that throttled or was warned of.
func recordFacts(s scene) []fact {
	var all model.ForecastRecord
	var each []fact
	for _, b := range pointers(s.board.Buckets) {
		r := b.Forecast.Record
		all = model.ForecastRecord{Foreseen: all.Foreseen + r.Foreseen, Missed: all.Missed + r.Missed, FalseAlarms: all.FalseAlarms + r.FalseAlarms, Calm: all.Calm + r.Calm}
		if r.Foreseen+r.Missed+r.FalseAlarms > 0 {
			each = append(each, fact{b.Name, trackRecord(s, r)})
		}
	}
	return slices.Insert(each, 0, fact{"All buckets", trackRecord(s, all)})
}

func unmappedRows(board *model.Board, width int) (rows []line) {
	for _, action := range slices.Sorted(maps.Keys(board.Unmapped)) {
		rows = append(rows, joined("  ",
			text(plain, action), text(muted, words.Count(board.Unmapped[action], "call")), labelledIf(bad, board.UnmappedThrottled[action], "throttled")))
	}
	if rows == nil {
		return nil
	}
	return append(rows, text(muted, "AWS documents no bucket for these. The config file can assign one.").wrap(width)...)
}

func dataFacts(s scene) []fact {
	span := func(span model.Span) line {
		if span.To.IsZero() {
			return nil
		}
		return text(plain, s.on(s.Now).zonedInterval(span))
	}
	var complete, judged, coverage line
	if w := s.board.Watermark; !w.IsZero() {
		complete = text(plain, "up to "+s.stamp(w))
		if len(s.board.Gaps) > 0 {
			complete = complete.add(plain, ", but for the gaps")
		}
		if w.Before(s.at()) {
			complete = complete.add(muted, "; later figures are projected")
		}
	}
	if s.at().Before(s.Window.To) {
		judged = text(plain, "as of "+s.stamp(s.at())).add(muted, ", where the data of this account and Region ends")
	}
	if c := s.board.Coverage; c.Known() {
		coverage = text(plain, words.Percent(c.Value)).add(muted, " of the calls that CloudWatch counted in the time that was read")
	}
	return []fact{
		{"Window", span(s.Window)},
		{"Held", span(s.Held)},
		{"Judged", judged},
		{"Complete", complete},
		{"Coverage", coverage},
		{"Records", joined(", ", labelledIf(plain, s.Input.Records, "read"), labelledIf(plain, s.Input.Duplicates, "repeats dropped"),
			labelledIf(plain, s.Input.Malformed, "malformed"), labelledIf(plain, s.Input.TooLate, "too late to place"))},
	}
}
