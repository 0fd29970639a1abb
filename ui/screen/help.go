package screen

import (
	"slices"

	"charm.land/bubbles/v2/key"

	"github.com/headroom/headroom/ui/draw"
	"github.com/headroom/headroom/ui/keys"
)

// helpScreen lists the key map and says how to read the screen.
type helpScreen struct {
	groups []keys.Group
	document
}

// NewHelp returns the help screen.
func NewHelp(given Setup) Screen { return &helpScreen{groups: given.Keys} }

func (m *helpScreen) Draw(s Scene, a draw.Area) []draw.Line {
	const keysWidth, legendWidth = 39, 76
	p := s.panel(a, "Help: keys, then how to read the screen")
	width := p.Inner().Width
	var groups []draw.Section
	for _, g := range m.groups {
		groups = append(groups, draw.Section{Title: g.Title, Rows: keyRows(g.Bindings)})
	}
	if width < 2*keysWidth || m.filter.Active() {
		return m.show(p, draw.Sections(append(groups, legend(width)...)...))
	}
	columns := [][]draw.Line{draw.Sections(slices.Concat(groups[:1], groups[3:])...), draw.Sections(groups[2], groups[1])}
	if width < 2*(keysWidth+4)+legendWidth-10 {
		each := draw.Area{Width: min(width/2, keysWidth+8), Height: max(len(columns[0]), len(columns[1])) + 1}
		return m.show(p, append(draw.Beside(each.Block(columns[0]), each.Block(columns[1])), draw.Sections(legend(min(width, legendWidth))...)...))
	}
	each := draw.Area{Width: keysWidth + 4}
	reading := draw.Sections(legend(min(width-2*each.Width, legendWidth+20))...)
	each.Height = max(len(columns[0]), len(columns[1]), len(reading))
	return m.show(p, draw.Beside(each.Block(columns[0]), each.Block(columns[1]), draw.Area{Width: width - 2*each.Width, Height: each.Height}.Block(reading)))
}

func keyRows(bindings []key.Binding) []draw.Line {
	var labels []draw.Line
	var meanings []string
	column := 0
	for _, b := range bindings {
		if !slices.Contains(meanings, b.Help().Desc) {
			labels, meanings = append(labels, nil), append(meanings, b.Help().Desc)
		}
		last := &labels[len(labels)-1]
		*last = draw.Joined(" ", *last, draw.Text(draw.Accent|draw.Bold, b.Help().Key))
		column = max(column, last.Width())
	}
	for y := range labels {
		labels[y] = labels[y].Fit(column+1).Add(draw.Plain, meanings[y])
	}
	return labels
}
