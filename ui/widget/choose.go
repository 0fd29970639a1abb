package widget

import (
	"strconv"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
)

// Pick is a click on a row of the present screen's list.
type Pick int

// Choose applies a key or a click to the selection in a list that is not empty.
// Enter opens the selected row, and so does a click on it.
func Choose(msg tea.Msg, selected, length int) (next int, open, used bool) {
	switch msg := msg.(type) {
	case Pick:
		selected, open, used = int(msg), int(msg) == selected, true
	case tea.KeyPressMsg:
		selected, open = selected+keys.Motion(msg), key.Matches(msg, keys.Open)
		used = open || keys.Motion(msg) != 0
	}
	return draw.Clamp(selected, 0, length-1), open, used
}

// Row gives a row of a list its margin, which holds the mark of the selected one.
func Row(row draw.Line, index, selected, width int) draw.Line {
	if index == selected {
		return draw.Concat(draw.Text(draw.Accent|draw.Bold, "›"), row).Fit(width).With(draw.Highlighted).OnClick(Pick(index))
	}
	return draw.Concat(draw.Blank(1), row).Fit(width).OnClick(Pick(index))
}

// mostMeasured is the most rows whose widths set a table's columns. Past it the columns may shift as the list scrolls.
const mostMeasured = 200

// Rows draws a table, scrolled to keep the selected row in view. Its rows are numbered from first.
func Rows[T any](columns []draw.Column[T], items []T, first, selected int, a draw.Area) (rows []draw.Line, note draw.Line) {
	from, to := Around(selected-first, len(items), a.Height-1)
	start, end := Around(from+(to-from)/2, len(items), max(mostMeasured, to-from))
	heading, body := draw.Table(columns, items[start:end], a.Width-1)
	rows = []draw.Line{draw.Concat(draw.Blank(1), heading)}
	for y := from; y < to; y++ {
		rows = append(rows, Row(body[y-start], first+y, selected, a.Width))
	}
	return rows, OutOfView(from, len(items)-to)
}

// Around returns the bounds of a window of a list that keeps one item in view.
func Around(selected, length, room int) (from, to int) {
	room = max(room, 0)
	from = draw.Clamp(selected-room/2, 0, length-room)
	return from, min(from+room, length)
}

// OutOfView counts the rows that are scrolled away. It is empty if there are none.
func OutOfView(above, below int) draw.Line {
	var up, down draw.Line
	if above > 0 {
		up = draw.Text(draw.Muted, "↑ "+strconv.Itoa(above)+" more")
	}
	if below > 0 {
		down = draw.Text(draw.Muted, "↓ "+strconv.Itoa(below)+" more")
	}
	return draw.Joined("  ", up, down)
}
