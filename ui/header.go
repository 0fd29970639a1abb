package ui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// header says, on every screen, whose data this is, from when, and how fresh.
type header struct {
	scene
	cursor cursor
	label  string
	tab    string // the key of the screen on show
}

func (h header) draw(width int) []line {
	inner := width - 2
	rows := []line{h.identity(inner)}
	if !h.cursor.replay {
		rows = append(rows, h.freshness(inner))
	}
	if !h.cursor.following() || h.cursor.replay {
		rows = append(rows, h.timeline(inner))
	}
	if h.boxed {
		last := len(rows) - 1
		if tabs := h.tabs(); last == 1 && !h.cursor.replay && rows[1].width()+tabs.width() < inner {
			rows[1] = spread(rows[1], tabs, inner)
		} else {
			rows = append(rows, tabs.alignRight(inner))
		}
	}
	for y := range rows {
		rows[y] = concat(blank(1), rows[y])
	}
	return rows
}

// identity sheds the name, the profile and the date before the account, the label or the time.
func (h header) identity(width int) line {
	name := text(accent|bold, "headroom")
	var where, profile, others line
	if len(h.Boards) > 0 {
		where, profile = place(h.board.Target), text(plain, h.board.Profile)
	}
	if len(h.Boards) > 1 {
		others = text(muted, fmt.Sprintf("(%d of %d)", h.Focus+1, len(h.Boards)))
	}
	label := func(s string, most int) line {
		if s == "" {
			return nil
		}
		return blank(1).add(plain, s).clip(most).add(plain, " ").with(projected | inverse | bold)
	}
	short := shortLabel(h.label)
	full := joined("  ", name, label(h.label, width), joined(" · ", profile, where), others)

	var when line
	at := h.at()
	if !h.Now.IsZero() && h.Now.Before(at) {
		at = h.Now // the window takes in the second under way
	}
	if !at.IsZero() {
		when = text(bold, words.Clock(at)).add(muted, " UTC")
		dated := concat(text(muted, strings.TrimSuffix(stamp(at, h.Now), words.Clock(at))), when)
		if full.width()+h.mode().width()+dated.width()+4 <= width {
			when = dated
		}
	}
	right := joined("  ", h.mode(), when)
	room := width - right.width() - 1
	return spread(firstFitting(room,
		full,
		joined("  ", name, label(short, width/3), joined(" · ", profile, where), others),
		joined("  ", label(short, width/3), joined(" · ", profile, where), others),
		joined(" ", label(short, max(room-where.width()-2, 6)), where),
	), right, width)
}

// shortLabel drops a path's folders, and then all but the first word of what is still long.
func shortLabel(label string) string {
	const short = 20
	if _, name := filepath.Split(label); name != "" {
		label = name
	}
	if len(label) > short {
		label, _, _ = strings.Cut(label, " ")
	}
	return label
}

// mode never says live while no feed is delivering.
func (h header) mode() line {
	c := h.cursor
	speed := ""
	if c.speed > 1 {
		speed = fmt.Sprintf(" %d×", c.speed)
	}
	switch {
	case c.paused:
		return text(warning|inverse|bold, " PAUSED"+speed+" ")
	case c.playing():
		return text(accent|bold, fmt.Sprintf("▶ PLAYING %d×", c.speed))
	case c.replay || !c.asked.To.IsZero():
		return text(muted, "HISTORY")
	}
	health := func(among ...model.Health) bool {
		return slices.ContainsFunc(h.feedsOf(h.board), func(f model.Feed) bool { return f.Shows != 0 && slices.Contains(among, f.Health) })
	}
	switch {
	case health(model.Live, model.Behind):
		return text(accent|bold, "LIVE")
	case health(model.Stale):
		return text(bad|inverse|bold, " STALE ")
	case health(model.Done):
		return text(muted, "HISTORY")
	case health(model.Denied) && !health(model.Loading):
		return text(bad|inverse|bold, " NO DATA ")
	}
	return text(muted, "LOADING")
}

// freshness lists the feeds of the board in focus with their lag, those in trouble first.
func (h header) freshness(width int) line {
	feeds := slices.DeleteFunc(h.feedsOf(h.board), func(f model.Feed) bool { return f.Shows == 0 && !inTrouble(f) })
	if len(feeds) == 0 {
		return text(muted, "no feed has reported yet")
	}
	chips := func(brief bool) line {
		var parts []line
		for _, f := range feeds {
			st := feedStatus(f, h.Now)
			if brief {
				f.Name, _, _ = strings.Cut(f.Name, ":")
			}
			chip := st.mark().add(plain, f.Name+" ").add(st.ink, st.word)
			if f.Health == model.Live {
				chip[2].ink = muted
			}
			if f.Health == model.Loading && !brief {
				chip = concat(chip, blank(1), meter(f.Progress, accent, muted, 10))
			}
			parts = append(parts, chip)
		}
		return joined("  ", parts...).onClick(hintFor(keys.sources, "").press())
	}
	return firstFitting(width, chips(false), chips(true)).clip(width)
}

// timeline shows where the cursor is among all the time held, and where the incidents are.
func (h header) timeline(width int) line {
	reach := h.cursor.reach
	if reach.To.IsZero() {
		return text(muted, "no data")
	}
	left, right := text(muted, stamp(reach.From, h.Now)+" "), text(muted, " "+stamp(reach.To, h.at()))
	if !h.cursor.replay {
		right = text(warning, " "+duration(h.Now.Sub(h.at()))+" before now")
	}
	n, length := width-left.width()-right.width(), max(reach.To.Sub(reach.From), time.Second)
	if n < 2 {
		return concat(left, right)
	}
	cell := func(t time.Time) int { return int(float64(n-1) * float64(t.Sub(reach.From)) / float64(length)) }
	throttled := make([]bool, n)
	for _, in := range h.Timeline {
		for x := max(cell(in.Span.From), 0); x <= min(cell(in.Span.To), n-1); x++ {
			throttled[x] = true
		}
	}
	here, bar := cell(h.at()), left
	for x := range n {
		mark := span{text: "─", width: 1, ink: faint, click: seekMsg(reach.From.Add(length / time.Duration(n-1) * time.Duration(x)))}
		switch {
		case x == here:
			mark.text, mark.ink = "◆", accent|bold
		case throttled[x]:
			mark.text, mark.ink = "×", bad
		case x < here:
			mark.text, mark.ink = "━", muted
		}
		bar = append(bar, mark)
	}
	return concat(bar, right)
}

func (h header) tabs() line {
	incidents := "incidents"
	if n := len(h.board.Incidents); n > 0 {
		incidents += " (" + count(n) + ")"
	}
	var parts []line
	for _, tab := range []hint{
		hintFor(keys.buckets, "buckets"), hintFor(keys.incidents, incidents), hintFor(keys.plan, "plan"),
		hintFor(keys.accounts, "accounts"), hintFor(keys.sources, "data"), hintFor(keys.find, "find"),
	} {
		part := concat(blank(1), tab.line(), blank(1))
		if tab.key == h.tab {
			part = text(accent|inverse|bold, " "+tab.key+" "+tab.does+" ")
		}
		parts = append(parts, part)
	}
	return concat(parts...)
}

// tabOf returns the key of the tab that a screen belongs to.
func tabOf(s screen) string {
	var binding key.Binding
	switch s.(type) {
	case *incidentsScreen:
		binding = keys.incidents
	case *planScreen:
		binding = keys.plan
	case *accountsScreen:
		binding = keys.accounts
	case *sourcesScreen:
		binding = keys.sources
	case *findScreen:
		binding = keys.find
	case *helpScreen:
		binding = keys.help
	default:
		binding = keys.buckets
	}
	return binding.Help().Key
}
