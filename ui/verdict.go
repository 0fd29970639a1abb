package ui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/words"
	"github.com/headroom/headroom/model"
)

// readingWidth keeps sentences short enough for the eye to find the next line.
const readingWidth = 150

// drawVerdict is the board's state and its two sentences, with the callers that they name in bold.
func drawVerdict(s scene, width int) []line {
	var names []string
	if len(s.board.Incidents) > 0 {
		worst := s.board.Incidents[0]
		names = append(names, worst.Culprit)
		for _, v := range worst.Victims[:min(len(worst.Victims), 3)] {
			names = append(names, v.Name)
		}
	}
	state, sentences := s.verdict()
	st := statusOf(state)
	if len(s.board.OtherLimits) > 0 && (state == model.StateOK || state == model.StateIdle) {
		st = status{"▲", "other limit", warning} // calls are failing, whatever the buckets say
	}
	badge := text(st.ink|inverse|bold, " "+st.glyph+" "+strings.ToUpper(st.word)+" ")
	body := emphasise(plain, cmp.Or(sentences, "Nothing is known yet."), names...)
	if s.boxed {
		return hang(concat(badge, blank(2)), body, min(width, readingWidth))
	}
	// Narrow screens cannot spare a margin: the sentences run on from the badge.
	return concat(badge, blank(1), body).wrap(width)
}

// caveat is something that the gauges do not show, and the key that tells more.
type caveat struct {
	status status
	text   line
	gist   string // the engine's sentence in it, by which a repeat is known
	more   hint
}

func (c caveat) saidIn(s string) bool { return c.gist != "" && strings.Contains(s, c.gist) }

// caveats lists what qualifies the verdict and is not in it, most serious first.
func caveats(s scene) []caveat {
	var list []caveat
	data := hintFor(keys.sources, "data")
	for _, f := range s.Feeds {
		if inTrouble(f) {
			st := feedStatus(f, s.Now)
			name := joined(" ", text(bold, f.Name), elsewhere(s, f))
			list = append(list, caveat{st, name.add(plain, ": "+cmp.Or(f.Detail, st.word)), f.Detail, data})
		}
	}
	list = append(list, findings(s.board)...)
	if n := len(s.board.Unmapped); n > 0 {
		actions := strings.Join(slices.Sorted(maps.Keys(s.board.Unmapped)), ", ")
		list = append(list, caveat{status{glyph: "?", ink: muted}, text(muted, "Unmapped, so in no gauge: "+actions), "", data})
	}
	if !s.loading() { // until then they tell only of what the header's progress bar shows
		for _, w := range otherWarnings(s, list) {
			list = append(list, caveat{status{glyph: "▲", ink: muted}, text(muted, w), "", data})
		}
	}
	_, verdict := s.verdict()
	return slices.DeleteFunc(list, func(c caveat) bool { return c.saidIn(verdict) })
}

// otherWarnings leaves out the warnings that repeat a caveat, and the name of the board in focus.
func otherWarnings(s scene, said []caveat) []string {
	var warnings []string
	here := words.Place(s.board.Target.Account, s.board.Target.Region) + ": "
	for _, w := range s.Warnings {
		if !slices.ContainsFunc(said, func(c caveat) bool { return c.saidIn(w) }) {
			warnings = append(warnings, strings.TrimPrefix(w, here))
		}
	}
	return warnings
}

// findings are the signs that the buckets are not the whole story: look-alike errors, and limits that do not fit.
func findings(board *model.Board) []caveat {
	var list []caveat
	note := statusOf(model.StateAtRisk)
	for _, other := range board.OtherLimits {
		says := text(bold, count(other.Count)+" "+string(other.Kind)).add(plain, ", not an ECS rate limit. "+other.Advice)
		list = append(list, caveat{note, says, other.Advice, hintFor(keys.incidents, "advice")})
	}
	for i := range board.Buckets {
		if b := &board.Buckets[i]; misfit(b) {
			list = append(list, caveat{note, concat(text(bold, b.Name+": "), fit(b)), b.FitNote, hintFor(keys.sources, "data")})
		}
	}
	return list
}

// elsewhere names a feed's target if that is not the board in focus.
func elsewhere(s scene, f model.Feed) line {
	if len(s.Boards) == 0 || speaksFor(f, s.board) {
		return nil
	}
	return text(plain, "in "+feedTarget(f))
}

// caveatRows fits the caveats in some rows. Rows to spare go to the most serious, to be read whole.
func caveatRows(list []caveat, a area) []line {
	var rows []line
	shown := list[:clamp(a.height, 0, len(list))]
	for i, c := range shown {
		more := c.more.line()
		if hidden := len(list) - len(shown); i == len(shown)-1 && hidden > 0 {
			more = hintFor(keys.sources, "+"+count(hidden)+" more").line()
		}
		width, room := min(a.width, readingWidth), a.height-len(rows)-(len(shown)-1-i)
		if c.status.ink == muted {
			room = 1
		}
		wrapped := hang(c.status.mark(), c.text, width)
		if len(wrapped) > room || (i == len(shown)-1 && len(list) > len(shown)) {
			if wrapped = atMost(room, width, wrapped); room == 1 {
				wrapped[0] = concat(c.status.mark(), c.text) // cut within a word, to show as much as fits
			}
			last := &wrapped[len(wrapped)-1]
			*last = spread(*last, concat(blank(1), more), min(a.width, width+more.width()+2))
		}
		rows = append(rows, wrapped...)
	}
	return rows
}

// otherBoards is one row on the accounts and Regions that are not in focus, worst first.
func otherBoards(s scene, width int) line {
	keysHint := concat(hintFor(keys.nextBoard, "next").line(), blank(2), hintFor(keys.accounts, "all").line())
	row, left := text(muted, "Also"), len(s.Boards)-1
	for i, b := range s.Boards {
		if i == s.Focus {
			continue
		}
		name := joined(" ", text(plain, cmp.Or(b.Profile, b.Target.Account)), text(plain, b.Target.Region))
		next := concat(row, blank(2), concat(statusOf(b.State).mark(), name).onClick(visitMsg{target: b.Target}))
		if next.width()+len("  +99")+keysHint.width() >= width {
			break
		}
		row, left = next, left-1
	}
	if left > 0 {
		row = row.add(muted, "  +"+count(left))
	}
	return spread(row, keysHint, width)
}
