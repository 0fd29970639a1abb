package ui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/chart"
	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
	"github.com/headroom/headroom/ui/present"
	"github.com/headroom/headroom/ui/screen"
)

// header says, on every screen, whose data this is, from when, and how fresh.
type header struct {
	scene   screen.Scene
	cursor  cursor
	label   string
	profile string                    // of every board that names none
	tabs    func(width int) draw.Line // nil if there is no room
	overdue bool                      // the moment asked for has not yet been read
}

func (h header) draw(width int) []draw.Line {
	inner := width - 2
	rows := []draw.Line{h.identity(inner)}
	if !h.cursor.replay {
		rows = append(rows, h.freshness(inner))
	}
	if !h.cursor.following() || h.cursor.replay {
		rows = append(rows, h.timeline(inner))
	}
	if h.tabs != nil {
		const namesFrom = 75 // the narrowest bar that names every screen
		// What a source is reading changes length each second, and the screen below must not jump with it.
		steady := !slices.ContainsFunc(h.scene.SourcesOf(h.scene.Board), func(f model.Feed) bool { return f.Reading != "" || f.Remaining > 0 })
		if room := inner - rows[1].Width() - 2; len(rows) == 2 && !h.cursor.replay && steady && room >= namesFrom {
			rows[1] = draw.Spread(rows[1], h.tabs(room), inner)
		} else {
			rows = append(rows, h.tabs(inner))
		}
	}
	return draw.Indented(rows)
}

// identity sheds the name, the account's ID and a date that all the data shares before the account, the label or the time.
func (h header) identity(width int) draw.Line {
	name := draw.Text(draw.Accent|draw.Bold, "headroom")
	var where, briefly, others draw.Line
	if len(h.scene.Snapshot.Boards) > 0 {
		t := h.scene.Board.Target
		where = h.scene.Place(t)
		briefly = draw.Joined(" · ", draw.Text(draw.Bold, h.scene.Accounts().Name(t)), draw.Text(draw.Bold, t.Region))
	}
	if len(h.scene.Snapshot.Boards) > 1 {
		others = draw.Text(draw.Muted, fmt.Sprintf("(%d of %d)", h.scene.Snapshot.Focus+1, len(h.scene.Snapshot.Boards)))
	}
	// An alias or the account's ID may have taken the place of the profile's name.
	if profile := cmp.Or(h.scene.Board.Profile, h.profile); profile != "" && profile != present.GivenName(h.scene.Board) {
		others = draw.Joined("  ", draw.Text(draw.Muted, "profile "+profile), others)
	}
	label := func(s string, most int) draw.Line {
		if s == "" {
			return nil
		}
		return draw.Blank(1).Add(draw.Plain, s).Clip(most).Add(draw.Plain, " ").With(draw.Projected | draw.Inverse | draw.Bold)
	}
	short := shortLabel(h.label)
	full := draw.Joined("  ", name, label(h.label, width), where, others)

	var when draw.Line
	at := h.scene.Snapshot.Window.To
	if !h.scene.Snapshot.Now.IsZero() && h.scene.Snapshot.Now.Before(at) {
		at = h.scene.Snapshot.Now // the window takes in the second under way
	}
	if !at.IsZero() {
		when = draw.Text(draw.Bold, h.scene.Clock.In(at).Format(time.TimeOnly)).Add(draw.Muted, " "+h.scene.Clock.ZoneAt(at))
		dated := draw.Concat(draw.Text(draw.Muted, h.scene.Clock.In(at).Format(time.DateOnly)+" "), when)
		roomy := full.Width()+h.mode().Width()+dated.Width()+4 <= width
		if !h.scene.Clock.IsToday(h.cursor.reach.To) || (h.cursor.replay && (roomy || !h.scene.Clock.IsToday(h.cursor.reach.From))) {
			when = dated
		}
	}
	right := draw.Joined("  ", h.mode(), when)
	room := width - right.Width() - 1
	return draw.Spread(draw.FirstFitting(room,
		full,
		draw.Joined("  ", name, label(short, width/3), where, others),
		draw.Joined("  ", label(short, width/3), where, others),
		draw.Joined("  ", label(short, width/3), briefly, others),
		draw.Joined(" ", label(short, max(room-briefly.Width()-2, 6)), briefly),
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

// mode never says live while no source is delivering.
func (h header) mode() draw.Line {
	c := h.cursor
	speed := ""
	if c.following() && c.pace != 0 && c.pace != 1 {
		speed = fmt.Sprintf(" %g×", c.pace)
	} else if c.speed > 1 {
		speed = fmt.Sprintf(" %d×", c.speed)
	}
	switch {
	case h.overdue:
		return draw.Text(draw.Accent|draw.Inverse|draw.Bold, " READING… ")
	case c.paused || c.held && c.following():
		return draw.Text(draw.Warning|draw.Inverse|draw.Bold, " PAUSED"+speed+" ")
	case c.playing():
		return draw.Text(draw.Accent|draw.Bold, fmt.Sprintf("▶ PLAYING %d×", c.speed))
	case c.replay || !c.asked.To.IsZero():
		return draw.Text(draw.Muted, "PAST")
	}
	health := func(among ...model.Health) bool {
		return slices.ContainsFunc(h.scene.SourcesOf(h.scene.Board), func(f model.Feed) bool {
			return f.Shows != 0 && !f.NotAllowed && slices.Contains(among, f.Health)
		})
	}
	switch {
	case health(model.Live, model.Behind):
		return draw.Text(draw.Accent|draw.Bold, "LIVE"+speed)
	case health(model.Stale):
		return draw.Text(draw.Bad|draw.Inverse|draw.Bold, " NO NEW DATA ")
	case health(model.Done):
		return draw.Text(draw.Muted, "PAST")
	case health(model.Denied) && !health(model.Loading):
		return draw.Text(draw.Bad|draw.Inverse|draw.Bold, " NO DATA ")
	}
	return draw.Text(draw.Muted, "LOADING")
}

// freshness lists the sources of the account in focus with their lag, those in trouble first.
func (h header) freshness(width int) draw.Line {
	sources := slices.DeleteFunc(h.scene.SourcesOf(h.scene.Board), func(f model.Feed) bool {
		return f.NotAllowed || (f.Shows == 0 && !present.SourceInTrouble(f))
	})
	if len(sources) == 0 {
		return draw.Text(draw.Muted, "Waiting for the first source to answer")
	}
	choices := []draw.Line{h.chips(sources, inFull), h.chips(sources, withReading)}
	if i := slices.IndexFunc(sources, func(f model.Feed) bool { return f.Reading != "" }); i >= 0 && !slices.ContainsFunc(sources[i+1:], present.SourceInTrouble) {
		// That matters more than the sources which are well.
		choices = append(choices, h.chips(sources[:i+1], withReading), h.chips(sources[:i+1], withPlace))
	}
	return draw.FirstFitting(width, append(choices, h.chips(sources, withTimeLeft), h.chips(sources, bare))...).Clip(width)
}

// verbosity is how much the header says of each source.
type verbosity int

const (
	bare verbosity = iota
	withTimeLeft
	withPlace // what it is reading, in fewer words
	withReading
	inFull
)

func (h header) chips(sources []model.Feed, detail verbosity) draw.Line {
	var parts []draw.Line
	for _, f := range sources {
		st := screen.SourceStatus(f, h.scene.Snapshot.Now)
		if detail < inFull {
			f.Name, _, _ = strings.Cut(f.Name, ":")
		}
		chip := st.Mark().Add(draw.Plain, f.Name+" ").Add(st.Ink, st.Word)
		if f.Health == model.Live {
			chip[2].Ink = draw.Muted
		}
		if f.Health == model.Loading && detail == inFull {
			chip = draw.Concat(chip, draw.Blank(1), chart.Meter(f.Progress, draw.Accent, draw.Muted, 10))
		}
		lead := "reading"
		switch {
		case detail < withPlace:
			f.Reading = ""
		case detail == withPlace:
			lead = "at"
		}
		if detail > bare {
			chip = draw.Joined(" · ", chip, screen.Backlog(f, lead))
		}
		parts = append(parts, chip)
	}
	return draw.Joined("  ", parts...).OnClick(keys.Press(screen.DataKey))
}

// timeline shows where the cursor is among all the time held, and where the incidents are.
func (h header) timeline(width int) draw.Line {
	reach := h.cursor.reach
	if reach.To.IsZero() {
		return draw.Text(draw.Muted, "no data")
	}
	from := h.scene.Clock.On(h.scene.Snapshot.Now).Stamp(reach.From)
	if h.scene.Clock.ZoneAt(reach.From) != h.scene.Clock.ZoneAt(reach.To) {
		from = h.scene.Clock.On(h.scene.Snapshot.Now).Zoned(reach.From)
	}
	left, right := draw.Text(draw.Muted, from+" "), draw.Text(draw.Muted, " "+h.scene.Clock.On(reach.From).Stamp(reach.To))
	if !h.cursor.replay {
		right = draw.Text(draw.Warning, " "+words.Duration(max(h.cursor.now.Sub(h.scene.Snapshot.Window.To), 0))+" before now")
	}
	n, length := width-left.Width()-right.Width(), max(reach.To.Sub(reach.From), time.Second)
	if n < 2 {
		return draw.Concat(left, right)
	}
	cell := func(t time.Time) int { return int(float64(n-1) * float64(t.Sub(reach.From)) / float64(length)) }
	throttled := make([]bool, n)
	for _, in := range h.scene.Snapshot.Timeline {
		for x := max(cell(in.Span.From), 0); x <= min(cell(in.Span.To), n-1); x++ {
			throttled[x] = true
		}
	}
	here, bar := cell(h.scene.Snapshot.Window.To), left
	for x := range n {
		glyph, colour := "─", draw.Faint
		switch {
		case x == here:
			glyph, colour = "◆", draw.Accent|draw.Bold
		case throttled[x]:
			glyph, colour = "×", draw.Bad
		case x < here:
			glyph, colour = "━", draw.Muted
		}
		bar = append(bar, draw.Repeat(colour, glyph, 1).OnClick(seekMsg(reach.From.Add(length/time.Duration(n-1)*time.Duration(x))))...)
	}
	return draw.Concat(bar, right)
}

// seekMsg is a click on the timeline.
type seekMsg time.Time
