package draw

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// cutApart takes the middle out of the names in a column that would look alike with their ends cut off,
// as those that a template made do. It changes cells in place.
func cutApart(cells []Line, width int) {
	const leastWidth = 10 // for a head and a tail that can be read
	alike := map[string][]int{}
	for y, cell := range cells {
		if cell.Width() > width && width >= leastWidth {
			shown := cell.Clip(width).String()
			alike[shown] = append(alike[shown], y)
		}
	}
	for _, rows := range alike {
		first := cells[rows[0]].String()
		shared, longest := first, 0
		for _, y := range rows {
			shared, longest = commonStart(shared, cells[y].String()), max(longest, cells[y].Width())
		}
		differ := ansi.StringWidth(shared)
		// Past a space it is a sentence or a note that differs, and not the name.
		if differ == longest || strings.Contains(ansi.TruncateLeft(shared, width-1, ""), " ") {
			continue
		}
		head := width / 2
		tail := width - head
		for _, y := range rows {
			cells[y] = Concat(cells[y].Clip(head), cells[y].from(min(differ-tail/3, longest-tail)))
		}
	}
}

func commonStart(a, b string) string {
	for i, r := range a {
		if !strings.HasPrefix(b[i:], string(r)) {
			return a[:i]
		}
	}
	return a
}
