package ui

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// speaksFor reports whether a feed is one of a board's. A profile that could not tell its account has only its name.
func speaksFor(f model.Feed, b *model.Board) bool {
	if f.Target.Account == "" && f.Profile != "" && f.Profile != b.Profile {
		return false
	}
	return cmp.Or(f.Target.Account, b.Target.Account) == b.Target.Account && cmp.Or(f.Target.Region, b.Target.Region) == b.Target.Region
}

func inTrouble(f model.Feed) bool {
	return f.Health == model.Denied || f.Health == model.Stale || f.Health == model.Behind
}

func (s scene) loading() bool {
	return slices.ContainsFunc(s.Feeds, func(f model.Feed) bool { return f.Health == model.Loading && f.Shows != 0 })
}

// fresh reports whether any feed has next to no lag.
func (s scene) fresh() bool {
	return slices.ContainsFunc(s.Feeds, func(f model.Feed) bool { return f.Shows != 0 && s.Now.Sub(f.Watermark) < 5*time.Second })
}

func (s scene) hasBoard(f model.Feed) bool {
	return slices.ContainsFunc(s.Boards, func(b model.Board) bool { return speaksFor(f, &b) })
}

// feedsOf returns a board's feeds, those in trouble first; all of them until there is a board.
func (s scene) feedsOf(board *model.Board) []model.Feed {
	var troubled, others []model.Feed
	for _, f := range s.Feeds {
		switch {
		case len(s.Boards) > 0 && !speaksFor(f, board):
		case inTrouble(f):
			troubled = append(troubled, f)
		default:
			others = append(others, f)
		}
	}
	return append(troubled, others...)
}

func feedStatus(f model.Feed, now time.Time) status {
	lag := now.Sub(f.Watermark)
	behind := func(prefix string) string {
		if f.Watermark.IsZero() {
			return prefix
		}
		return prefix + ", " + duration(lag) + " behind"
	}
	switch f.Health {
	case model.Loading:
		return status{"◌", "loading " + words.Percent(f.Progress), accent}
	case model.Denied:
		if f.Shows == 0 {
			return status{"▲", "denied", warning} // the gauges do not depend on it
		}
		return status{"✖", "denied", bad}
	case model.Stale:
		return status{"✖", behind("stale"), bad}
	case model.Behind:
		return status{"▲", behind("outrun"), warning}
	case model.Done:
		return status{"○", "read", muted}
	}
	if f.Watermark.IsZero() || lag < 2*time.Second {
		return status{"●", "up to date", good}
	}
	return status{"●", duration(lag) + " behind", good}
}

func feedTarget(f model.Feed) string {
	parts := slices.DeleteFunc([]string{f.Profile, f.Target.Account, f.Target.Region}, func(s string) bool { return s == "" })
	return strings.Join(parts, " ")
}

func shows(set model.Shows) string {
	var things []string
	for _, thing := range []struct {
		bit  model.Shows
		name string
	}{
		{model.ShowsCalls, "API calls"}, {model.NoReads, "but no reads"}, {model.OptIn, "of clients that opted in"},
		{model.ShowsLaunches, "task launches"}, {model.ShowsTotals, "minute totals"},
	} {
		if set&thing.bit != 0 {
			things = append(things, thing.name)
		}
	}
	return strings.Join(things, ", ")
}

// feedRows is a feed's condition, and under it what the feed has to say.
func feedRows(f model.Feed, now time.Time, width int) []line {
	st := feedStatus(f, now)
	head := joined(" · ", text(bold, f.Name), text(st.ink, st.word), text(muted, feedTarget(f)), text(muted, shows(f.Shows)))
	rows := hang(st.mark(), head, width)
	if f.Health == model.Loading {
		rows = append(rows, concat(blank(2), meter(f.Progress, accent, muted, min(width-2, 40))))
	}
	return append(rows, hang(blank(2), text(plain, f.Detail), width)...)
}

// drawWaiting stands in for a screen while there is no board: it says why, feed by feed.
func drawWaiting(s scene, a area) []line {
	width := min(a.width-4, 90)
	rows := drawVerdict(s, width)
	for _, f := range s.feedsOf(s.board) {
		rows = slices.Concat(rows, []line{nil}, feedRows(f, s.Now, width))
	}
	if len(s.Feeds) == 0 {
		rows = slices.Concat(rows, []line{nil}, warningRows(s.Warnings, width))
	}
	rows = atMost(a.height, width, rows)
	return centred(a, area{width, len(rows)}.block(rows)...)
}

func warningRows(warnings []string, width int) []line {
	var rows []line
	for _, w := range warnings {
		rows = append(rows, hang(text(warning, "▲ "), text(plain, w), width)...)
	}
	return rows
}

// sourcesScreen says where the data comes from and what is missing from it.
type sourcesScreen struct{ page }

func (m *sourcesScreen) draw(s scene, a area) []line {
	p := s.panel(a, "Data")
	width := min(p.inner().width, readingWidth)
	var feeds, others, unmapped []line
	for _, f := range s.feedsOf(s.board) {
		feeds = append(feeds, feedRows(f, s.Now, width)...)
	}
	for _, f := range s.Feeds {
		if elsewhere(s, f) != nil {
			others = append(others, feedRows(f, s.Now, width)...)
		}
	}
	var warnings []line
	said := findings(s.board)
	for _, c := range said {
		warnings = append(warnings, hang(c.status.mark(), c.text, width)...)
	}
	for _, f := range s.Feeds {
		said = append(said, caveat{gist: f.Detail})
	}
	warnings = append(warnings, warningRows(otherWarnings(s, said), width)...)
	for _, action := range slices.Sorted(maps.Keys(s.board.Unmapped)) {
		row := text(plain, action).add(muted, "  "+words.Count(s.board.Unmapped[action], "call"))
		if n := s.board.UnmappedThrottled[action]; n > 0 {
			row = row.add(statusOf(model.StateThrottled).ink, "  "+count(n)+" throttled")
		}
		unmapped = append(unmapped, row)
	}
	if unmapped != nil {
		unmapped = append(unmapped, text(muted, "AWS documents no bucket for these. The config file can assign one.").wrap(width)...)
	}
	return m.show(p, sections(
		section{"Feeds", feeds},
		section{"Warnings", warnings},
		section{"Unmapped actions", unmapped},
		section{"What is held", factRows(dataFacts(s), width)},
		section{"Feeds of other accounts and Regions", others},
	))
}

func dataFacts(s scene) []fact {
	spans := func(list ...model.Span) line {
		var parts []line
		for _, span := range list {
			if !span.To.IsZero() {
				parts = append(parts, text(plain, interval(span, s.Now)))
			}
		}
		return joined(", ", parts...)
	}
	var complete, coverage line
	if w := s.board.Watermark; !w.IsZero() {
		complete = text(plain, "up to "+stamp(w, s.at()))
		if w.Before(s.at()) {
			complete = complete.add(muted, "; later figures are projected")
		}
	}
	if c := s.board.Coverage; c.Known() {
		coverage = text(plain, words.Percent(c.Value)).add(muted, " of the calls that CloudWatch counted")
	}
	tally := func(n int, what string) line {
		if n == 0 {
			return nil
		}
		return text(plain, count(n)).add(muted, " "+what)
	}
	return []fact{
		{"Window", spans(s.Window)},
		{"Held", spans(s.Held)},
		{"Complete", complete},
		{"Gaps", spans(s.board.Gaps...)},
		{"Coverage", coverage},
		{"Records", joined(", ", tally(s.Input.Records, "read"), tally(s.Input.Duplicates, "repeats dropped"),
			tally(s.Input.Malformed, "malformed"), tally(s.Input.TooLate, "too late to place"))},
	}
}
